/* Which sizes and formats fit a link, at which frame rate. */
#ifndef GLTAP_TOOLS_DEVICE_FITS_H
#define GLTAP_TOOLS_DEVICE_FITS_H

#include "tools/device/report.h"

enum { FITS_FORMAT_COUNT = 5 };

/* The table's columns. */
extern const gltap_format fits_formats[FITS_FORMAT_COUNT];

/* What the table is calculated from. */
struct speeds {
    const char *basis, *description; /* where `rate` comes from: for JSON, and for people */
    double rate;                     /* bytes a second */
    /* If so, an rgba8 source crosses the link as it is, whatever format is asked for. */
    bool converted_on_cpu;
    double conversion_ms_per_pixel[FITS_FORMAT_COUNT];
};

struct fit {
    size_t frame_bytes, transferred_bytes;
    double conversion_ms;
    double ms;      /* the transfer and the conversion together */
    int frame_rate; /* the greatest of 120, 60 and 30 that fits; or 0 */
};

struct fit fits_calculate(const struct speeds *speeds, int column, int width, int height);

/* Prints the table and sets "fits". The usual sizes have a row each, and so has this one. */
void fits_report(struct report *report, const struct speeds *speeds, int width, int height);

/* Reads "2.5GiB/s", "22Gbit/s" and so on as bytes a second. Returns what is wrong, or NULL. */
const char *fits_parse_rate(const char *input, double *rate);

#endif
