/* gltap bench: from the command line to the reports. */
#include "tools/bench/reports.h"
#include "tools/bench/session.h"
#include "tools/commands.h"
#include "tools/common/options.h"
#include "tools/output.h"

#include <err.h>
#include <stdlib.h>

static const struct {
    const char *option;
    void (*write)(FILE *out, const results *all);
} reports[REPORT_COUNT] = {
    [REPORT_JSON] = {"--json", report_json},
    [REPORT_CSV] = {"--csv", report_csv},
    [REPORT_HTML] = {"--html", report_html},
    [REPORT_SVG] = {"--svg", report_svg},
};

static int open_files(output files[REPORT_COUNT], const settings *asked) {
    for (int i = 0; i < REPORT_COUNT; i++) {
        if (asked->paths[i] && !output_open(&files[i], reports[i].option, asked->paths[i]))
            return EXIT_FAILURE;
        for (int earlier = 0; earlier < i; earlier++) {
            if (output_clashes(&files[earlier], &files[i])) {
                warnx("%s and %s would both write to '%s'; give each a file of its own",
                      reports[earlier].option, reports[i].option, asked->paths[i]);
                return EXIT_USAGE;
            }
        }
    }
    return EXIT_SUCCESS;
}

/* The files go first, so that a closed pipe on standard output cannot lose them. */
static bool write_reports(output files[REPORT_COUNT], const results *all) {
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
            reports[i].write(files[i].file, all);
        written = begun && output_end(&files[i]) && written;
    }
    report_terminal(terminal, all);
    return fflush(terminal) == 0 && written;
}

static int measure(output files[REPORT_COUNT], results *all) {
    session *run = session_open(all);
    if (!run)
        return EXIT_FAILURE;
    session_measure(run);
    bool sound = false;
    if (all->interrupted && all->rounds == 0) {
        warnx("interrupted in the first round, so there is nothing to report");
    } else {
        results_conclude(all);
        sound = write_reports(files, all) && results_are_sound(all);
    }
    session_close(run);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

int bench_main(int argc, char **argv) {
    const settings asked = settings_parse(argc, argv);
    results *all = results_create(&asked);
    if (!all)
        errx(EXIT_FAILURE, "out of memory; lower --frames");
    output files[REPORT_COUNT] = {{0}};
    int status = open_files(files, &asked);
    if (status == EXIT_SUCCESS)
        status = measure(files, all);
    for (int i = 0; i < REPORT_COUNT; i++)
        output_abandon(&files[i]);
    results_destroy(all);
    return status;
}
