/* Which sizes and formats fit a link, at which frame rate. */
#ifndef GLTAP_TOOLS_DEVICE_FITS_H
#define GLTAP_TOOLS_DEVICE_FITS_H

#include "tools/device/judgement.h"
#include "tools/device/report.h"

enum { FITS_FORMAT_COUNT = 5 };

/* The table's columns. */
extern const gltap_format fits_formats[FITS_FORMAT_COUNT];

/* What JPEG costs. Index 0 is for the demo's scene, and 1 for that scene with grain. */
enum { FITS_SCENE_COUNT = 2, FITS_QUALITY = 90 };
struct jpeg_costs {
    int width, height; /* at which they were measured here; 0 for the typical ones */
    bool made_on_cpu;  /* if so, an rgba8 source crosses the link as it is */
    double bytes_per_pixel[FITS_SCENE_COUNT]; /* 0 if JPEG could not be measured */
    double ms_per_pixel[FITS_SCENE_COUNT];    /* to compress */
};

/* For a link that is only stated: the sizes at 4K, from a GPU that takes no time. */
extern const struct jpeg_costs fits_typical_jpeg;

/* What the table is calculated from. */
struct speeds {
    const char *basis, *description; /* where `rate` comes from: for JSON, and for people */
    double rate;                     /* bytes a second */
    /* If so, an rgba8 source crosses the link as it is, whatever format is asked for. */
    bool converted_on_cpu;
    double conversion_ms_per_pixel[FITS_FORMAT_COUNT];
    struct jpeg_costs jpeg;
};

struct fit {
    size_t frame_bytes, transferred_bytes;
    double conversion_ms;
    double ms;      /* the transfer and the conversion together */
    int frame_rate; /* the greatest of 120, 60 and 30 that fits; or 0 */
};

/* JPEG's columns, one for each scene, come after those of fits_formats. */
struct fit fits_calculate(const struct speeds *speeds, int column, int width, int height);

struct frame_rates fits_frame_rates(const struct speeds *speeds, int width, int height);

/* Prints the tables and sets "fits". The usual sizes have a row each, and so has this one. */
void fits_report(struct report *report, const struct speeds *speeds, int width, int height);

/* Reads "2.5GiB/s", "22Gbit/s" and so on as bytes a second. Returns what is wrong, or NULL. */
const char *fits_parse_rate(const char *input, double *rate);

#endif
