#include "tools/device/fits.h"

#include "tools/device/judgement.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const gltap_format fits_formats[FITS_FORMAT_COUNT] = {GLTAP_FORMAT_RGBA8, GLTAP_FORMAT_RGB8,
                                                      GLTAP_FORMAT_NV12, GLTAP_FORMAT_P010,
                                                      GLTAP_FORMAT_RGBA16F};

struct fit fits_calculate(const struct speeds *speeds, int column, int width, int height) {
    struct fit fit = {.conversion_ms = speeds->conversion_ms_per_pixel[column] * width * height};
    const gltap_format format = fits_formats[column];
    gltap_frame_bytes(format, width, height, &fit.frame_bytes);
    gltap_frame_bytes(speeds->converted_on_cpu ? GLTAP_FORMAT_RGBA8 : format, width, height,
                      &fit.transferred_bytes);
    fit.ms = 1e3 * (double)fit.transferred_bytes / speeds->rate + fit.conversion_ms;
    fit.frame_rate = judge_frame_rate(fit.ms);
    return fit;
}

static void add_row(FILE *out, json_t *frames, const struct speeds *speeds, int width, int height) {
    fprintf(out, "  %5dx%-5d", width, height);
    for (int column = 0; column < FITS_FORMAT_COUNT; column++) {
        const struct fit fit = fits_calculate(speeds, column, width, height);
        fprintf(out, " | %6.*f ms %4s", fit.ms < 1 ? 2 : 1, fit.ms,
                fit.frame_rate ? text_of_figure(fit.frame_rate, 0).bytes : "no");
        json_array_append_new(
            frames,
            json_pack("{si si ss sI sI sf sf si}", "width", width, "height", height, "format",
                      gltap_format_name(fits_formats[column]), "bytes", (json_int_t)fit.frame_bytes,
                      "transferred_bytes", (json_int_t)fit.transferred_bytes, "conversion_ms",
                      fit.conversion_ms, "ms", fit.ms, "fits_fps", fit.frame_rate));
    }
    fputc('\n', out);
}

void fits_report(struct report *report, const struct speeds *speeds, int width, int height) {
    static const int sizes[][2] = {
        {1280, 720}, {1920, 1080}, {2560, 1440}, {3840, 2160}, {7680, 4320}};
    FILE *out = report->out;
    text_write_wrapped(
        out,
        "Calculated from %s of %.2f GB/s (%.2f GiB/s): a frame's time, and the greatest of "
        "30, 60 and 120 frames a second that fits",
        speeds->description, speeds->rate / 1e9, speeds->rate / (1 << 30));
    fprintf(out, "%13s", "");
    for (int column = 0; column < FITS_FORMAT_COUNT; column++)
        fprintf(out, " | %9s  fps", gltap_format_name(fits_formats[column]));
    fputc('\n', out);
    json_t *frames = json_array();
    bool listed = false;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        add_row(out, frames, speeds, sizes[i][0], sizes[i][1]);
        listed |= sizes[i][0] == width && sizes[i][1] == height;
    }
    if (!listed)
        add_row(out, frames, speeds, width, height);
    if (speeds->converted_on_cpu)
        text_write_wrapped(out,
                           "The CPU converts frames here. So each time is the transfer of an rgba8 "
                           "source, plus the conversion as measured at %dx%d.",
                           width, height);
    report_set(report, "fits",
               json_pack("{sb ss sf sb so}", "calculated", true, "basis", speeds->basis,
                         "gigabytes_per_second", speeds->rate / 1e9, "converted_on_cpu",
                         speeds->converted_on_cpu, "frames", frames));
}

static bool is_one_of(const char *unit, const char *const *spellings) {
    while (*spellings && strcasecmp(unit, *spellings) != 0)
        spellings++;
    return *spellings != NULL;
}

const char *fits_parse_rate(const char *input, double *rate) {
    static const char usage[] =
        "is not a rate with a unit; write it as 2.5GiB/s, 6GB/s or 22Gbit/s";
    static const char prefixes[] = "kmgt";
    input += strspn(input, " ");
    char *end;
    double value = strtod(input, &end);
    if (end == input || end != input + strspn(input, "0123456789."))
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
