#include "arguments.h"

#include "tools/common/choice.h"
#include "tools/scene/samples.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char help[] =
    "Usage: gltap-demo [OPTION]...\n"
    "Draws an animated scene with OpenGL, captures every frame with gltap and reports the cost.\n"
    "\n"
    "  --size SIZE      3840x2160, 1080p, 8K and so on (default 4K)\n"
    "  --fps RATE       60, 59.94, 30000/1001 (default 60); a frame with no free slot is dropped.\n"
    "                   0: as fast as possible, and none is dropped\n"
    "  --frames N       stop after N frames; 0: on Ctrl-C only\n"
    "                   (default 600, or 10 seconds' worth on a software renderer)\n"
    "  --source NAME    texture (default), or window: the back buffer of a window of --size\n"
    "                   (default 720p)\n"
    "  --method NAME    auto (default), cuda-shared, cuda-map, persistent, pbo-copy, readpixels\n"
    "  --format NAME    rgba8 (default), bgra8, rgb8, bgr8, nv12, i420, i444, p010, rgba16f,\n"
    "                   rgba32f, jpeg, jpeg444. With --out only the last two, which mean mjpeg\n"
    "  --quality N      1 to 100: of --out (default 70), or else of JPEG frames (default 90)\n"
    "  --slot-count N   frames in gltap's ring, 1 to 64 (default 4, and more with --out)\n"
    "  --out FILE       record to .mp4, .mkv, .webm, .mov, .y4m, .mjpeg, numbered .png or .jpg,\n"
    "                   or raw frames; - is Y4M on standard output\n"
    "  --encoder NAME   for --out: hardware, or one of FFmpeg's, such as libx265\n"
    "                   mjpeg: the GPU's own JPEGs, for almost no CPU but large files\n"
    "  --lossless       for --out: keep every bit\n"
    "  --tone           for --out: add sound, a 440 Hz tone\n"
    "  --overwrite      for --out: replace a file that exists\n"
    "  --png FILE       save the last frame, as gltap delivers it; a JPEG is decoded, unless FILE\n"
    "                   ends in .jpg\n"
    "  --verify         draw a test pattern instead, and check every pixel of every frame\n"
    "  --device best|N  run headless on this GPU: the one with the most memory bandwidth, or a\n"
    "                   number from `gltap devices`\n"
    "  --headless       open no window, even where there is a display\n"
    "  --help           show this\n"
    "\n"
    "Exit status: 0 for success, 1 for a wrong pixel or a failure, 2 for a bad command line.\n";

enum { SIZE = 256, FPS, FRAMES, SOURCE, METHOD, FORMAT, SLOT_COUNT, PNG, VERIFY, HEADLESS };
enum { OUT = 512, ENCODER, LOSSLESS, OVERWRITE, DEVICE, QUALITY, TONE };

static const struct option options[] = {
    {"size", required_argument, NULL, SIZE},
    {"fps", required_argument, NULL, FPS},
    {"frames", required_argument, NULL, FRAMES},
    {"source", required_argument, NULL, SOURCE},
    {"method", required_argument, NULL, METHOD},
    {"format", required_argument, NULL, FORMAT},
    {"quality", required_argument, NULL, QUALITY},
    {"slot-count", required_argument, NULL, SLOT_COUNT},
    {"out", required_argument, NULL, OUT},
    {"encoder", required_argument, NULL, ENCODER},
    {"lossless", no_argument, NULL, LOSSLESS},
    {"tone", no_argument, NULL, TONE},
    {"overwrite", no_argument, NULL, OVERWRITE},
    {"png", required_argument, NULL, PNG},
    {"verify", no_argument, NULL, VERIFY},
    {"device", required_argument, NULL, DEVICE},
    {"headless", no_argument, NULL, HEADLESS},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool read_colour_format(const char *text, gltap_format *format) {
    if (!option_format("--format", text, format))
        return false;
    if (samples_are_colour(*format) || option_format_is_jpeg(*format))
        return true;
    warnx("--format: %s is for depth and data, and the demo draws colour; try rgba8 or nv12",
          gltap_format_name(*format));
    return false;
}

static bool apply(struct arguments *arguments, int option, const char *text) {
    switch (option) {
    case SIZE:
        arguments->size_given = true;
        return option_size("--size", text, &arguments->width, &arguments->height);
    case FPS:
        if (!option_rate("--fps", text, &arguments->rate))
            return false;
        arguments->fps = (double)arguments->rate.numerator / arguments->rate.denominator;
        return true;
    case FRAMES:
        arguments->frames_given = true;
        return option_count("--frames", text, 0, INT32_MAX, &arguments->frames);
    case SOURCE:
        return option_source("--source", text, &arguments->window);
    case METHOD:
        return option_method("--method", text, &arguments->method);
    case FORMAT:
        arguments->format_given = true;
        return read_colour_format(text, &arguments->format);
    case QUALITY:
        return option_positive("--quality", text, 100, &arguments->quality);
    case SLOT_COUNT:
        return option_positive("--slot-count", text, 64, &arguments->slot_count);
    case OUT:
        arguments->out = text;
        return true;
    case ENCODER:
        arguments->encoder = text;
        return true;
    case LOSSLESS:
        arguments->lossless = true;
        return true;
    case TONE:
        arguments->tone = true;
        return true;
    case OVERWRITE:
        arguments->overwrite = true;
        return true;
    case PNG:
        arguments->png = text;
        return true;
    case VERIFY:
        arguments->verify = true;
        return true;
    case DEVICE:
        return choice_of_egl_device(text, &arguments->device);
    case HEADLESS:
        arguments->headless = true;
        return true;
    case 'h':
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    default:
        warnx("--help lists the options");
        return false;
    }
}

static void check_jpeg(struct arguments *arguments) {
    const bool jpeg = option_format_is_jpeg(arguments->format);
    if (arguments->quality && !jpeg && !arguments->out)
        errx(EXIT_USAGE, "--quality is for JPEG or a recording; add --format jpeg or --out");
    if (!jpeg)
        return;
    if (arguments->verify)
        errx(EXIT_USAGE,
             "--verify checks the exact value of every pixel, and JPEG is lossy; verify "
             "another format, or look at a JPEG frame with --png");
    if (arguments->out && arguments->encoder && strcasecmp(arguments->encoder, "mjpeg") != 0)
        errx(EXIT_USAGE, "JPEG frames are for the encoder mjpeg; leave out --format or --encoder");
    if (arguments->out)
        arguments->encoder = "mjpeg";
}

static void check_recording(struct arguments *arguments) {
    if (arguments->out && arguments->format_given && !option_format_is_jpeg(arguments->format))
        errx(EXIT_USAGE, "with --out the file picks the format; leave out --format, or name a raw "
                         "file such as frames.nv12");
    if (arguments->out && (arguments->verify || arguments->png))
        errx(EXIT_USAGE, "--out goes with neither --verify nor --png; run them separately");
    if (!arguments->out && (arguments->encoder || arguments->lossless || arguments->overwrite))
        errx(EXIT_USAGE, "--encoder, --lossless and --overwrite are for a recording; add --out");
    if (!arguments->out && arguments->tone)
        errx(EXIT_USAGE, "--tone is the sound of a recording; add --out");
    if (!arguments->out && !arguments->slot_count)
        arguments->slot_count = 4;
}

struct arguments arguments_parse(int argc, char **argv) {
    struct arguments arguments = {
        .width = 3840, .height = 2160, .rate = {60, 1}, .fps = 60, .frames = 600};
    argv[0] = program_invocation_short_name; /* getopt's messages then start as ours do */
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (!apply(&arguments, option, optarg))
            exit(EXIT_USAGE);
    }
    if (optind < argc)
        errx(EXIT_USAGE, "'%s' is not an option; --help lists them", argv[optind]);
    if (arguments.window && arguments.device)
        errx(EXIT_USAGE, "--source window needs a window, whose GPU the window system chooses; "
                         "leave out --device");
    arguments.headless |= arguments.device != NULL;
    if (arguments.window && arguments.headless)
        errx(EXIT_USAGE, "--source window needs a window; leave out --headless");
    if (arguments.window && !arguments.size_given) {
        arguments.width = 1280;
        arguments.height = 720;
    }
    check_jpeg(&arguments);
    check_recording(&arguments);
    return arguments;
}
