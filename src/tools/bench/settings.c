#include "tools/bench/settings.h"

#include "tools/common/choice.h"
#include "tools/common/options.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char help[] =
    "Usage: gltap bench [OPTION]...\n"
    "Measures what each way of reading frames back costs on this machine, and recommends one.\n"
    "\n"
    "  --size SIZE        3840x2160, 1080p, 8K and so on (default 4K; 720p on a software "
    "renderer)\n"
    "  --format LIST      rgba8 (default), bgra8, rgb8, bgr8, nv12, i420, i444, p010, rgba16f,\n"
    "                     rgba32f, jpeg, jpeg444. JPEG is measured on the demo's scene, and on\n"
    "                     that scene with grain\n"
    "  --quality N        of JPEG, 1 to 100 (default 90)\n"
    "  --method LIST      default: all of them. gltap's: auto, cuda-shared, cuda-map, persistent,\n"
    "                     pbo-copy, readpixels. References for rgba8: bare-readpixels, "
    "libplacebo,\n"
    "                     bare-blit (of a window), memcpy-pageable, memcpy-pinned (the link's\n"
    "                     limit, which is always measured). For JPEG: nvjpeg, libjpeg-turbo\n"
    "  --source NAME      texture (default), or window: the back buffer of an off-screen surface\n"
    "  --frames N         frames timed at 60 Hz for each row, 1 to 100000 (default 60); the other\n"
    "                     measurements grow with it\n"
    "  --slot-count N     frames in each ring, 1 to 64 (default 4)\n"
    "  --load-ms MS       GPU work a frame in the busy scene, up to 100 (default 3); 0 skips it\n"
    "  --changed PERCENT  redraw only that share of the rows, and add a row for delta transfer\n"
    "  --device best|N    the GPU with the most memory bandwidth, or a number from `gltap "
    "devices`\n"
    "  --at-once          measure instead a frame that is needed at once, from 84x84 to 4K, and\n"
    "                     a tap's start. It takes --size, --frames, --slot-count, --device, "
    "--json\n"
    "  --json FILE        write every figure\n"
    "  --csv FILE         write a line for each frame\n"
    "  --html FILE        write one page with the tables and plots\n"
    "  --svg FILE         write the page's first plot alone\n"
    "  --help             show this\n"
    "\n"
    "A LIST has commas between its names. A FILE of - is standard output.\n"
    "Exit status: 0 for success, 1 for a wrong pixel or a failure, 2 for a bad command line.\n";

enum {
    SIZE = 256,
    FORMAT,
    QUALITY,
    METHOD,
    SOURCE,
    FRAMES,
    SLOT_COUNT,
    LOAD,
    CHANGED,
    DEVICE,
    AT_ONCE,
    FIRST_REPORT
};

static const struct option options[] = {
    {"size", required_argument, NULL, SIZE},
    {"format", required_argument, NULL, FORMAT},
    {"quality", required_argument, NULL, QUALITY},
    {"method", required_argument, NULL, METHOD},
    {"source", required_argument, NULL, SOURCE},
    {"frames", required_argument, NULL, FRAMES},
    {"slot-count", required_argument, NULL, SLOT_COUNT},
    {"load-ms", required_argument, NULL, LOAD},
    {"changed", required_argument, NULL, CHANGED},
    {"device", required_argument, NULL, DEVICE},
    {"at-once", no_argument, NULL, AT_ONCE},
    {"json", required_argument, NULL, FIRST_REPORT + REPORT_JSON},
    {"csv", required_argument, NULL, FIRST_REPORT + REPORT_CSV},
    {"html", required_argument, NULL, FIRST_REPORT + REPORT_HTML},
    {"svg", required_argument, NULL, FIRST_REPORT + REPORT_SVG},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const char *method_or_all(int choice) {
    if (choice == 0)
        return "all";
    return method_at(choice - 1) ? method_at(choice - 1)->name : "unknown";
}

/* The command line so far. "all" is expanded last, since what it means depends on --source. */
typedef struct parse {
    struct settings settings;
    bool some_method, all_methods, some_jpeg;
    const char *not_for_sweep; /* an option that was given, and that --at-once cannot take */
} parse;

static bool add_method(parse *state, const char *word) {
    int choice;
    if (!option_choice("--method", word, method_or_all, &choice))
        return false;
    state->some_method = true;
    if (choice == 0)
        state->all_methods = true;
    else
        state->settings.methods[choice - 1] = true;
    return true;
}

static bool add_format(parse *state, const char *word) {
    struct settings *settings = &state->settings;
    gltap_format format;
    if (!option_format("--format", word, &format))
        return false;
    if (!samples_are_colour(format) && !option_format_is_jpeg(format)) {
        warnx("--format: %s is for depth and data, and the bench draws colour; try rgba8 or nv12",
              gltap_format_name(format));
        return false;
    }
    state->some_jpeg |= option_format_is_jpeg(format);
    for (int i = 0; i < settings->format_count; i++) {
        if (settings->formats[i] == format)
            return true;
    }
    settings->formats[settings->format_count++] = format;
    return true;
}

static bool add_each(parse *state, char *list, bool (*add)(parse *, const char *)) {
    char *rest;
    const char *word = strtok_r(list, ", ", &rest);
    if (!word)
        return add(state, list); /* fails, with a message that lists the names */
    while (word && add(state, word))
        word = strtok_r(NULL, ", ", &rest);
    return !word;
}

/* A decimal from 0 to 100, which its unit may follow. */
static bool read_amount(const char *option, const char *word, const char *unit, double *amount) {
    if (!option_is_unambiguous(option, word))
        return false;
    const char *end = word;
    double value;
    const bool plain = option_take_decimal(&end, &value);
    if (!plain || value > 100 || (*end && strcasecmp(end, unit) != 0)) {
        warnx("%s: '%s' is not a number from 0 to 100; write it as 10, 2.5 or 10%s", option, word,
              unit);
        return false;
    }
    *amount = value;
    return true;
}

static bool apply(parse *state, int option, char *word) {
    struct settings *settings = &state->settings;
    switch (option) {
    case SIZE:
        return option_size("--size", word, &settings->width, &settings->height);
    case FORMAT:
        return add_each(state, word, add_format);
    case QUALITY:
        return option_positive("--quality", word, 100, &settings->quality);
    case METHOD:
        return add_each(state, word, add_method);
    case SOURCE:
        return option_source("--source", word, &settings->window);
    case FRAMES:
        settings->frames_given = true;
        return option_positive("--frames", word, 100000, &settings->frames);
    case SLOT_COUNT:
        return option_positive("--slot-count", word, MAX_SLOTS, &settings->slot_count);
    case LOAD:
        return read_amount("--load-ms", word, "ms", &settings->load_ms);
    case CHANGED:
        settings->delta = true;
        return read_amount("--changed", word, "%", &settings->changed_percent);
    case DEVICE:
        return choice_of_egl_device(word, &settings->device);
    case AT_ONCE:
        settings->at_once = true;
        return true;
    case 'h':
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    case '?':
        warnx("`gltap bench --help` lists the options");
        return false;
    default:
        if (strncmp(word, "--", 2) == 0) {
            warnx("a FILE is missing before '%s'; for a file of that name, write ./%s", word, word);
            return false;
        }
        settings->paths[option - FIRST_REPORT] = word;
        return true;
    }
}

static bool suits_sweep(int option) {
    return option == AT_ONCE || option == SIZE || option == FRAMES || option == SLOT_COUNT ||
           option == DEVICE || option == FIRST_REPORT + REPORT_JSON;
}

static void settle_jpeg(parse *state) {
    struct settings *settings = &state->settings;
    if (state->some_jpeg && settings->delta)
        errx(EXIT_USAGE,
             "--changed measures delta transfer, which JPEG cannot have; measure JPEG in "
             "a run of its own");
    if (state->some_jpeg) {
        settings->quality = settings->quality ? settings->quality : 90;
        return;
    }
    if (settings->quality)
        errx(EXIT_USAGE, "--quality is for JPEG, so add --format jpeg");
    for (int i = 0; method_at(i); i++) {
        if (settings->methods[i] && method_at(i)->compresses)
            errx(EXIT_USAGE, "--method: %s makes JPEG, so add --format jpeg", method_at(i)->name);
    }
}

struct settings settings_parse(int argc, char **argv) {
    parse state = {
        .settings = {.frames = 60, .slot_count = 4, .load_ms = 3, .changed_percent = 100}};
    struct settings *settings = &state.settings;
    argv[0] = program_invocation_short_name; /* getopt's messages then start as ours do */
    for (int option, index = 0; (option = getopt_long(argc, argv, "h", options, &index)) != -1;) {
        if (!apply(&state, option, optarg))
            exit(EXIT_USAGE);
        if (!suits_sweep(option))
            state.not_for_sweep = options[index].name;
    }
    if (settings->at_once && state.not_for_sweep)
        errx(EXIT_USAGE, "--at-once does not take --%s; leave out one of them",
             state.not_for_sweep);
    if (optind < argc)
        errx(EXIT_USAGE,
             "'%s' is not an option (a list takes commas); `gltap bench --help` has them",
             argv[optind]);
    settle_jpeg(&state);
    for (int i = 0; method_at(i); i++) {
        const bool can_run = settings->window || !method_at(i)->needs_window;
        if (settings->methods[i] && !can_run)
            errx(EXIT_USAGE, "--method: %s copies the window, so add --source window",
                 method_at(i)->name);
        settings->methods[i] |= can_run && (state.all_methods || !state.some_method);
    }
    if (settings->format_count == 0)
        settings->formats[settings->format_count++] = GLTAP_FORMAT_RGBA8;
    return *settings;
}
