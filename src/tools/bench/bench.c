/* gltap bench: from the command line to the reports. */
#include "tools/bench/advice.h"
#include "tools/bench/reports.h"
#include "tools/bench/session.h"
#include "tools/commands.h"
#include "tools/common/options.h"
#include "tools/output.h"

#include <err.h>
#include <stdlib.h>

static const struct {
    const char *option;
    void (*write)(FILE *out, const struct results *results);
} reports[REPORT_COUNT] = {
    [REPORT_JSON] = {"--json", report_json},
    [REPORT_CSV] = {"--csv", report_csv},
    [REPORT_HTML] = {"--html", report_html},
    [REPORT_SVG] = {"--svg", report_svg},
};

static int open_files(output files[REPORT_COUNT], const struct settings *settings) {
    for (int i = 0; i < REPORT_COUNT; i++) {
        if (settings->paths[i] && !output_open(&files[i], reports[i].option, settings->paths[i]))
            return EXIT_FAILURE;
        for (int earlier = 0; earlier < i; earlier++) {
            if (output_clashes(&files[earlier], &files[i])) {
                warnx("%s and %s would both write to '%s'; give each a file of its own",
                      reports[earlier].option, reports[i].option, settings->paths[i]);
                return EXIT_USAGE;
            }
        }
    }
    return EXIT_SUCCESS;
}

/* The files go first, so that a closed pipe on standard output cannot lose them. */
static bool write_reports(output files[REPORT_COUNT], const struct results *results) {
    const output standard = {.file = stdout};
    FILE *terminal = stdout;
    bool written = true;
    for (int i = 0; i < REPORT_COUNT; i++) {
        if (!files[i].file)
            continue;
        if (output_clashes(&files[i], &standard))
            terminal = stderr;
        const bool begun = output_begin(&files[i]);
        if (begun)
            reports[i].write(files[i].file, results);
        written = begun && output_end(&files[i]) && written;
    }
    report_terminal(terminal, results);
    return fflush(terminal) == 0 && written;
}

static int compare_methods(output files[REPORT_COUNT], const struct settings *settings) {
    struct results *results = results_create(settings);
    if (!results) {
        warnx("out of memory; lower --frames");
        return EXIT_FAILURE;
    }
    struct session *session = session_open(results);
    if (!session) {
        results_destroy(results);
        return EXIT_FAILURE;
    }
    session_measure(session);
    bool sound = false;
    if (results->interrupted && results->rounds == 0) {
        warnx("interrupted in the first round, so there is nothing to report");
    } else {
        results_compute_figures(results);
        advice_add(results);
        sound = write_reports(files, results) && results_are_sound(results);
    }
    session_close(session);
    results_destroy(results);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int sweep_sizes(output *json, const struct settings *settings) {
    struct sweep sweep;
    if (!sweep_measure(&sweep, settings))
        return EXIT_FAILURE;
    FILE *terminal =
        json->file && output_clashes(json, &(output){.file = stdout}) ? stderr : stdout;
    bool written = !json->file;
    if (json->file && output_begin(json)) {
        report_sweep_json(json->file, &sweep);
        written = output_end(json);
    }
    report_sweep_terminal(terminal, &sweep);
    return fflush(terminal) == 0 && written && sweep_is_sound(&sweep) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int bench_main(int argc, char **argv) {
    const struct settings settings = settings_parse(argc, argv);
    output files[REPORT_COUNT] = {{0}};
    int status = open_files(files, &settings);
    if (status == EXIT_SUCCESS)
        status = settings.at_once ? sweep_sizes(&files[REPORT_JSON], &settings)
                                  : compare_methods(files, &settings);
    for (int i = 0; i < REPORT_COUNT; i++)
        output_abandon(&files[i]);
    return status;
}
