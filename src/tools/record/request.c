#include "tools/record/request.h"

#include "tools/hook/channel.h"
#include "tools/record/mixer.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: gltap record [OPTION]... -- PROGRAM [ARGUMENT]...\n"
    "Runs a GLX or EGL program as it is, and records its window.\n"
    "\n"
    "  -o, --output FILE   .mp4, .mkv, .webm, .mov, .y4m, .mjpeg, numbered .png or .jpg, or bare\n"
    "                      frames (.rgba, .nv12 and so on); - is Y4M on standard output\n"
    "  --stream URL        send it to an rtmp://, srt://, rtsp:// or udp:// URL, with -o or "
    "without\n"
    "  --replay TIME       keep the last TIME in memory; SIGUSR1 saves it to a new file\n"
    "  --replay-memory MIB the most memory that this may take (default 512)\n"
    "  --csv FILE          write each frame's times; without -o, only measure\n"
    "  --overwrite         replace files that exist\n"
    "  --frames N          stop after N frames, and end the program\n"
    "  --duration TIME     likewise, after 10, 2.5s, 500ms, 1m30s or 1:30 from the first frame\n"
    "  --keep-running      leave the program alive when the recording ends\n"
    "  --paused            start paused; SIGUSR2 to gltap pauses and resumes\n"
    "  --fps RATE          record at most so many frames a second (default: every swap); also\n"
    "                      the rate of Y4M, bare frames and the offline clock (default 60)\n"
    "  --constant-rate     repeat or leave out frames so that all are one length, for editors\n"
    "  --clock NAME        live (default): real time, and a slow encoder costs drops; offline:\n"
    "                      one step a swap, and the program waits for a slow encoder\n"
    "  --audio WHAT        record sound: program (with its children), desktop, or a source's name\n"
    "  --size SIZE         1920x1080, 720p, 4K and so on (default: the first window's)\n"
    "  --stretch           fill that size; by default the picture keeps its aspect\n"
    "  --window TEXT       record the window with TEXT in its title (default: the largest on "
    "show)\n"
    "  --any-window        let hidden windows, menus and tool windows be recorded too\n"
    "  --method NAME       auto (default), cuda-shared, cuda-map, persistent, pbo-copy, "
    "readpixels\n"
    "  --format NAME       what to read back without -o: rgba8 (default), nv12, jpeg and so on\n"
    "\n"
    "  --container NAME    in place of FILE's extension\n"
    "  --encoder NAME      hardware (the GPU's H.264), or FFmpeg's name, such as libx265\n"
    "                      mjpeg: the GPU's own JPEGs, for almost no CPU but large files;\n"
    "                      --encoder-option pix_fmt=yuvj444p gives them full chroma\n"
    "  --encoder-option NAME=VALUE   may be repeated\n"
    "  --quality N         1 to 100 (default 70); with --format jpeg, libjpeg's (default 90)\n"
    "  --lossless          the very RGB that was drawn\n"
    "  --ten-bit           10 bits a sample\n"
    "  --alpha             keep the window's alpha\n"
    "  --unpremultiply     with --alpha: divide colour by alpha, for a see-through window\n"
    "  --matrix NAME       bt709 (default), bt601 or bt2020\n"
    "  --full-range        YUV in full range\n"
    "  --help              show this\n"
    "\n"
    "Ctrl-C finishes the file. The exit status is the program's, or 128 plus its signal; but 0\n"
    "when --frames or --duration ends it, 1 if the recording failed, 2 for a bad command line,\n"
    "and 126 or 127 if the program cannot be run or found.\n";

enum {
    CSV = 256,
    STREAM,
    REPLAY,
    REPLAY_MEMORY,
    OVERWRITE,
    FRAMES,
    DURATION,
    FPS,
    CLOCK,
    SIZE,
    STRETCH,
    WINDOW,
    ANY_WINDOW,
    PAUSED,
    KEEP_RUNNING,
    METHOD,
    FORMAT,
    MATRIX,
    FULL_RANGE,
    ALPHA,
    UNPREMULTIPLY,
    CONTAINER, /* from here on they need -o */
    AUDIO,
    ENCODER,
    ENCODER_OPTION,
    QUALITY,
    CONSTANT_RATE,
    LOSSLESS,
    TEN_BIT
};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"csv", required_argument, NULL, CSV},
    {"stream", required_argument, NULL, STREAM},
    {"replay", required_argument, NULL, REPLAY},
    {"replay-memory", required_argument, NULL, REPLAY_MEMORY},
    {"overwrite", no_argument, NULL, OVERWRITE},
    {"frames", required_argument, NULL, FRAMES},
    {"duration", required_argument, NULL, DURATION},
    {"fps", required_argument, NULL, FPS},
    {"clock", required_argument, NULL, CLOCK},
    {"size", required_argument, NULL, SIZE},
    {"stretch", no_argument, NULL, STRETCH},
    {"window", required_argument, NULL, WINDOW},
    {"any-window", no_argument, NULL, ANY_WINDOW},
    {"paused", no_argument, NULL, PAUSED},
    {"keep-running", no_argument, NULL, KEEP_RUNNING},
    {"method", required_argument, NULL, METHOD},
    {"format", required_argument, NULL, FORMAT},
    {"matrix", required_argument, NULL, MATRIX},
    {"full-range", no_argument, NULL, FULL_RANGE},
    {"alpha", no_argument, NULL, ALPHA},
    {"unpremultiply", no_argument, NULL, UNPREMULTIPLY},
    {"container", required_argument, NULL, CONTAINER},
    {"audio", required_argument, NULL, AUDIO},
    {"encoder", required_argument, NULL, ENCODER},
    {"encoder-option", required_argument, NULL, ENCODER_OPTION},
    {"quality", required_argument, NULL, QUALITY},
    {"constant-rate", no_argument, NULL, CONSTANT_RATE},
    {"lossless", no_argument, NULL, LOSSLESS},
    {"ten-bit", no_argument, NULL, TEN_BIT},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* A URL may hold a stream key, so a message must not quote one, wherever it was put. */
static bool is_url(const char *word) {
    char folder[16];
    const int length = (int)strcspn(word, ":/");
    snprintf(folder, sizeof folder, "%.*s:", length, word);
    return strncmp(word + length, "://", 3) == 0 && access(folder, F_OK) != 0;
}

static bool is_option(const char *word) {
    for (const struct option *option = options; option->name; option++) {
        if (strncmp(word, "--", 2) == 0 && strcmp(word + 2, option->name) == 0)
            return true;
    }
    return strcmp(word, "-o") == 0;
}

/* Refuses a word that cannot be meant as this option's value. */
static bool check_value(const struct option *option, const char *word) {
    if (is_option(word) && option->val != CSV) {
        warnx("--%s: a value is missing before '%s'", option->name, word);
        return false;
    }
    if (is_url(word) && option->val != STREAM && option->val != WINDOW) {
        warnx("--%s takes no URL; give that to --stream", option->name);
        return false;
    }
    return true;
}

static bool read_path(const char *option, const char *word, const char **path) {
    if (strncmp(word, "--", 2) == 0) {
        warnx("%s: a FILE is missing before '%s'; for a file of that name, write ./%s", option,
              word, word);
        return false;
    }
    if (*path && is_url(*path)) {
        warnx("%s takes no URL; give that to --stream", option);
        return false;
    }
    if (*path && strcmp(*path, word) != 0)
        warnx("%s is given twice, so '%s' is not written; the last one counts", option, *path);
    *path = word;
    return true;
}

/* The URL holds a secret, so it is wiped from the command line that `ps` shows. */
static bool read_stream(gltap_record_config *video, char *word) {
    if (video->stream_url) {
        warnx("--stream is given twice, but a recording has one stream");
        return false;
    }
    video->stream_url = strdup(word);
    if (!video->stream_url)
        err(EXIT_FAILURE, "--stream");
    memset(word, '*', strlen(word));
    return true;
}

static bool read_title(const char *word, const char **title) {
    enum { LONGEST = CHANNEL_TITLE - 4 };
    if (!*word || strcmp(word, "--") == 0 || strlen(word) > LONGEST) {
        warnx("--window: give a part of the window's title, of at most %d bytes", LONGEST);
        return false;
    }
    *title = word;
    return true;
}

static bool read_audio(struct request *request, const char *word) {
    if (strncmp(word, "--", 2) == 0) {
        warnx("--audio: write program, desktop or a source's name before '%s'", word);
        return false;
    }
    if (request->audio && strcmp(request->audio, word) != 0) {
        warnx("--audio is given twice; choose '%s' or '%s'", request->audio, word);
        return false;
    }
    request->audio = word;
    request->video.audio_rate = MIXER_RATE;
    request->video.audio_channels = MIXER_CHANNELS;
    return true;
}

static bool add_encoder_option(struct request *request, const char *word) {
    for (int i = 0; i < MOST_ENCODER_OPTIONS; i++) {
        if (!request->encoder_options[i]) {
            request->encoder_options[i] = word;
            return true;
        }
    }
    warnx("--encoder-option: there may be %d at most", MOST_ENCODER_OPTIONS);
    return false;
}

static const char *clock_name(int clock) {
    return (const char *[]){"live", "offline", "unknown"}[clock];
}

static const char *matrix_name(int matrix) {
    return gltap_matrix_name((gltap_matrix)matrix);
}

static bool apply_to_video(gltap_record_config *video, int option, const char *word) {
    int choice = 0;
    int64_t count = 0;
    bool valid = true;
    switch (option) {
    case SIZE:
        return option_size("--size", word, &video->width, &video->height);
    case CLOCK:
        valid = option_choice("--clock", word, clock_name, &choice);
        video->clock = (gltap_clock)choice;
        break;
    case MATRIX:
        valid = option_choice("--matrix", word, matrix_name, &choice);
        video->matrix = (gltap_matrix)choice;
        break;
    case QUALITY:
        valid = option_count("--quality", word, 1, 100, &count);
        video->quality = (int)count;
        break;
    case REPLAY:
        return option_duration("--replay", word, &video->replay_ns);
    case REPLAY_MEMORY:
        valid = option_count("--replay-memory (in MiB)", word, 1, 1 << 20, &count);
        video->replay_bytes = (uint64_t)count << 20;
        break;
    case CONTAINER:
        video->container = word;
        break;
    case ENCODER:
        video->encoder = word;
        break;
    default:
        video->overwrite |= option == OVERWRITE;
        video->stretch |= option == STRETCH;
        video->full_range |= option == FULL_RANGE;
        video->alpha |= option == ALPHA;
        video->unpremultiply |= option == UNPREMULTIPLY;
        video->constant_rate |= option == CONSTANT_RATE;
        video->lossless |= option == LOSSLESS;
        video->ten_bit |= option == TEN_BIT;
    }
    return valid;
}

static bool apply(struct request *request, int option, char *word) {
    switch (option) {
    case 'o':
        return read_path("-o", word, &request->video_path);
    case CSV:
        return read_path("--csv", word, &request->csv_path);
    case STREAM:
        return read_stream(&request->video, word);
    case FRAMES:
        return option_count("--frames", word, 1, INT32_MAX, &request->frames);
    case DURATION:
        return option_duration("--duration", word, &request->duration_ns);
    case FPS:
        return option_rate("--fps", word, &request->rate);
    case WINDOW:
        return read_title(word, &request->title);
    case ANY_WINDOW:
        request->any_window = true;
        return true;
    case PAUSED:
        request->paused = true;
        return true;
    case KEEP_RUNNING:
        request->keep_running = true;
        return true;
    case METHOD:
        return option_method("--method", word, &request->method);
    case FORMAT:
        return option_format("--format", word, &request->format);
    case AUDIO:
        return read_audio(request, word);
    case ENCODER_OPTION:
        return add_encoder_option(request, word);
    case 'h':
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    case '?':
        warnx("`gltap record --help` lists the options; the program's own go after its name");
        return false;
    default:
        return apply_to_video(&request->video, option, word);
    }
}

/* Exits if one option needs another, or rules it out. */
static void check_pairs(const struct request *request) {
    if (request->video.replay_bytes && !request->video.replay_ns)
        errx(EXIT_USAGE, "--replay-memory is for a replay; add --replay TIME");
    if (request->video.unpremultiply && !request->video.alpha)
        errx(EXIT_USAGE, "--unpremultiply is for a recording that keeps alpha; add --alpha");
    if (request->audio && request->video.clock == GLTAP_CLOCK_OFFLINE)
        errx(EXIT_USAGE, "--audio records in real time, so leave out --clock offline");
}

/* Like getopt_long, but it does not let that quote a URL. */
static int next_option(int argc, char **argv, int *index) {
    const char *word = optind < argc ? argv[optind] : "";
    opterr = !strstr(word, "://");
    const int option = getopt_long(argc, argv, "+ho:", options, index);
    if (option == '?' && !opterr)
        warnx("'%.*s' is not an option for a URL; write --stream URL", (int)strcspn(word, "=:"),
              word);
    if (option >= CSV && optarg && !check_value(&options[*index], optarg))
        exit(EXIT_USAGE);
    return option;
}

void request_parse(struct request *request, int argc, char **argv) {
    *request = (struct request){.video.encoder_options = request->encoder_options};
    const char *for_video = NULL;
    bool format_given = false;
    argv[0] = program_invocation_short_name; /* getopt's messages then start as ours do */
    for (int option, index; (option = next_option(argc, argv, &index)) != -1;) {
        if (!apply(request, option, optarg))
            exit(EXIT_USAGE);
        if (option >= CONTAINER && option != QUALITY)
            for_video = options[index].name;
        format_given |= option == FORMAT;
    }
    request->command = argv + optind;
    if (optind == argc)
        errx(EXIT_USAGE, "name the program to run, as in `gltap record -o out.mp4 -- glxgears`");
    if (is_url(argv[optind]))
        errx(EXIT_USAGE, "a URL stands where the program's name should; write --stream URL");
    if (!request_has_output(request) && !request->csv_path)
        errx(EXIT_USAGE,
             "give -o FILE, --stream URL, --replay TIME or --csv FILE, before the program's name");
    if (request->video.quality && !option_format_is_jpeg(request->format))
        for_video = "quality";
    if (for_video && !request_has_output(request))
        errx(EXIT_USAGE, "--%s is for the video file; add -o FILE", for_video);
    if (request_has_output(request) && option_format_is_jpeg(request->format))
        errx(EXIT_USAGE,
             "--format is for measuring without -o; to record JPEG, use --encoder mjpeg, "
             "and for full chroma add --encoder-option pix_fmt=yuvj444p");
    if (!request_has_output(request) && option_format_is_jpeg(request->format) &&
        (request->video.alpha || request->video.matrix == GLTAP_MATRIX_BT2020))
        errx(EXIT_USAGE, "JPEG is always opaque and BT.601; leave out --alpha and --matrix");
    check_pairs(request);
    if (format_given && request_has_output(request))
        errx(EXIT_USAGE, "--format is for measuring without -o; a file's extension picks its own");
    if (request->rate.numerator) {
        request->video.rate_numerator = request->rate.numerator;
        request->video.rate_denominator = request->rate.denominator;
    } else {
        request->video.rate_numerator = 60;
        request->video.rate_denominator = 1;
    }
}
