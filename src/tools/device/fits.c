#include "tools/device/fits.h"

#include "tools/common/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const gltap_format fits_formats[FITS_FORMAT_COUNT] = {GLTAP_FORMAT_RGBA8, GLTAP_FORMAT_RGB8,
                                                      GLTAP_FORMAT_NV12, GLTAP_FORMAT_P010,
                                                      GLTAP_FORMAT_RGBA16F};

const struct jpeg_costs fits_typical_jpeg = {.bytes_per_pixel = {0.09, 0.33}};

enum { RGBA8_COLUMN = 0, NV12_COLUMN = 2, JPEG_COLUMN = FITS_FORMAT_COUNT };

static bool has_jpeg(const struct speeds *speeds) {
    return speeds->jpeg.bytes_per_pixel[0] > 0;
}

struct fit fits_calculate(const struct speeds *speeds, int column, int width, int height) {
    const double pixels = (double)width * height;
    const bool jpeg = column >= JPEG_COLUMN;
    struct fit fit = {0};
    if (jpeg) {
        const int scene = column - JPEG_COLUMN;
        /* gltap_frame_bytes would give the worst case, which no real picture comes near. */
        fit.frame_bytes = (size_t)llround(speeds->jpeg.bytes_per_pixel[scene] * pixels);
        fit.conversion_ms = speeds->jpeg.ms_per_pixel[scene] * pixels;
    } else {
        gltap_frame_bytes(fits_formats[column], width, height, &fit.frame_bytes);
        fit.conversion_ms = speeds->conversion_ms_per_pixel[column] * pixels;
    }
    fit.transferred_bytes = fit.frame_bytes;
    if (jpeg ? speeds->jpeg.made_on_cpu : speeds->converted_on_cpu)
        gltap_frame_bytes(GLTAP_FORMAT_RGBA8, width, height, &fit.transferred_bytes);
    fit.ms = 1e3 * (double)fit.transferred_bytes / speeds->rate + fit.conversion_ms;
    fit.frame_rate = judge_frame_rate(fit.ms);
    return fit;
}

struct frame_rates fits_frame_rates(const struct speeds *speeds, int width, int height) {
    struct frame_rates rates = {
        .width = width,
        .height = height,
        .rgba8 = fits_calculate(speeds, RGBA8_COLUMN, width, height).frame_rate,
        .nv12 = fits_calculate(speeds, NV12_COLUMN, width, height).frame_rate,
    };
    if (has_jpeg(speeds)) {
        rates.jpeg = fits_calculate(speeds, JPEG_COLUMN, width, height).frame_rate;
        rates.grainy_jpeg = fits_calculate(speeds, JPEG_COLUMN + 1, width, height).frame_rate;
    }
    return rates;
}

/* ---- The tables ---- */

struct fit_table {
    FILE *out;
    const struct speeds *speeds;
    int first_column, end_column;
};

static const char *format_of(int column) {
    return gltap_format_name(column < JPEG_COLUMN ? fits_formats[column] : GLTAP_FORMAT_JPEG);
}

static void add_row(const struct fit_table *table, json_t *frames, int width, int height) {
    fprintf(table->out, "  %5dx%-5d", width, height);
    for (int column = table->first_column; column < table->end_column; column++) {
        const struct fit fit = fits_calculate(table->speeds, column, width, height);
        fprintf(table->out, " | %6.*f ms %4s", fit.ms < 1 ? 2 : 1, fit.ms,
                fit.frame_rate ? text_of_figure(fit.frame_rate, 0).bytes : "no");
        const char *scene = column == JPEG_COLUMN ? "demo" : "grain";
        json_array_append_new(
            frames,
            json_pack("{si si ss ss* sI sI sf sf si}", "width", width, "height", height, "format",
                      format_of(column), "scene", column < JPEG_COLUMN ? NULL : scene, "bytes",
                      (json_int_t)fit.frame_bytes, "transferred_bytes",
                      (json_int_t)fit.transferred_bytes, "conversion_ms", fit.conversion_ms, "ms",
                      fit.ms, "fits_fps", fit.frame_rate));
    }
    fputc('\n', table->out);
}

/* Returns the same figures as JSON. */
static json_t *write_table(const struct fit_table *table, int width, int height) {
    static const int sizes[][2] = {
        {1280, 720}, {1920, 1080}, {2560, 1440}, {3840, 2160}, {7680, 4320}};
    fprintf(table->out, "%13s", "");
    for (int column = table->first_column; column < table->end_column; column++)
        fprintf(table->out, " | %9s  fps", column > JPEG_COLUMN ? "grainy" : format_of(column));
    fputc('\n', table->out);
    json_t *frames = json_array();
    bool listed = false;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        add_row(table, frames, sizes[i][0], sizes[i][1]);
        listed |= sizes[i][0] == width && sizes[i][1] == height;
    }
    if (!listed)
        add_row(table, frames, width, height);
    return frames;
}

static const char *how_jpeg_is_made(const struct jpeg_costs *jpeg) {
    if (jpeg->width == 0)
        return "This assumes a GPU with compute shaders, and leaves out its time to compress. "
               "Without them, whole rgba8 frames cross the link, and the CPU compresses.";
    if (jpeg->made_on_cpu)
        return "The CPU compresses here, so JPEG spares the link nothing. Each time is the "
               "transfer of an rgba8 source, plus the compression.";
    return "A shader compresses here. Each time is the compression, plus the transfer of the file.";
}

static json_t *write_jpeg(FILE *out, const struct speeds *speeds, int width, int height) {
    const struct jpeg_costs *jpeg = &speeds->jpeg;
    if (!has_jpeg(speeds))
        return json_null();
    text source = {"typical at 4K"};
    if (jpeg->width > 0) {
        source = (text){""};
        text_add(&source, "measured at %dx%d", jpeg->width, jpeg->height);
    }
    fputc('\n', out);
    text_write_wrapped(
        out,
        "JPEG's size depends on the picture. At quality %d, the demo's scene takes %.2f "
        "bytes a pixel, and a grainy one %.2f (%s)",
        FITS_QUALITY, jpeg->bytes_per_pixel[0], jpeg->bytes_per_pixel[1], source.bytes);
    const struct fit_table table = {out, speeds, JPEG_COLUMN, JPEG_COLUMN + FITS_SCENE_COUNT};
    json_t *frames = write_table(&table, width, height);
    text_write_wrapped(out, "%s", how_jpeg_is_made(jpeg));
    return json_pack("{si ss sb s{sf sf} so}", "quality", FITS_QUALITY, "basis",
                     jpeg->width > 0 ? "measured" : "typical", "converted_on_cpu",
                     jpeg->made_on_cpu, "bytes_per_pixel", "demo", jpeg->bytes_per_pixel[0],
                     "grain", jpeg->bytes_per_pixel[1], "frames", frames);
}

void fits_report(struct report *report, const struct speeds *speeds, int width, int height) {
    FILE *out = report->out;
    text_write_wrapped(
        out,
        "Calculated from %s of %.2f GB/s (%.2f GiB/s): a frame's time, and the greatest of "
        "30, 60 and 120 frames a second that fits",
        speeds->description, speeds->rate / 1e9, speeds->rate / (1 << 30));
    json_t *frames = write_table(&(struct fit_table){out, speeds, 0, JPEG_COLUMN}, width, height);
    if (speeds->converted_on_cpu)
        text_write_wrapped(out,
                           "The CPU converts frames here. So each time is the transfer of an rgba8 "
                           "source, plus the conversion as measured at %dx%d.",
                           width, height);
    json_t *jpeg = write_jpeg(out, speeds, width, height);
    report_set(report, "fits",
               json_pack("{sb ss sf sb so so}", "calculated", true, "basis", speeds->basis,
                         "gigabytes_per_second", speeds->rate / 1e9, "converted_on_cpu",
                         speeds->converted_on_cpu, "frames", frames, "jpeg", jpeg));
}

/* ---- A stated rate ---- */

static bool is_one_of(const char *unit, const char *const *spellings) {
    while (*spellings && strcasecmp(unit, *spellings) != 0)
        spellings++;
    return *spellings != NULL;
}

const char *fits_parse_rate(const char *input, double *rate) {
    static const char usage[] =
        "is not a rate with a unit; write it as 2.5GiB/s, 6GB/s or 22Gbit/s";
    static const char prefixes[] = "kmgt";
    const char *end = input;
    double value;
    if (!option_take_decimal(&end, &value))
        return usage;
    char packed[16] = "";
    for (size_t used = 0; *end; end++) {
        if (used + 1 == sizeof packed)
            return usage;
        if (*end != ' ')
            packed[used++] = *end;
    }
    const char *unit = packed;
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (!prefix)
        return usage;
    const bool binary = tolower((unsigned char)unit[1]) == 'i';
    const bool capital_prefix = isupper((unsigned char)*unit);
    value *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    unit += binary ? 2 : 1;

    if (is_one_of(unit, (const char *[]){"bit/s", "bits/s", "bit/sec", "bits/sec", "bitps", "bit",
                                         NULL}) ||
        strcmp(unit, "bps") == 0)
        value /= 8;
    else if (!is_one_of(unit,
                        (const char *[]){"B/s", "B/sec", "byte/s", "bytes/s", "Bps", "B", NULL}))
        return usage;
    else if (*unit == 'b' && unit[1] != 'y' && capital_prefix)
        return "could be bits or bytes; write Gbit/s or GB/s";
    if (value < 1e6 || value > 1e13)
        return "is out of range; a link may be from 1 MB/s to 10 TB/s";
    *rate = value;
    return NULL;
}
