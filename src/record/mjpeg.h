/* The encoder "mjpeg", where it has nothing to encode: the frames are JPEG files already, and they
 * go into the container as they are. */
#ifndef GLTAP_RECORD_MJPEG_H
#define GLTAP_RECORD_MJPEG_H

#include <gltap/record.h>

/* What a recording's config says about JPEG frames. */
struct mjpeg {
    bool possible;   /* the config asks for nothing that needs FFmpeg's encoder */
    bool has_format; /* the option pix_fmt has chosen `format` */
    gltap_format format;
    char primaries[32], transfer[32]; /* the options color_primaries and color_trc; or empty */
};

bool gltap_mjpeg_is_named(const char *encoder);
/* Reads the encoder's options, whatever its name. */
struct mjpeg gltap_mjpeg_read(const gltap_record_config *config);

/* From a recording's scale to libjpeg's. */
int gltap_mjpeg_quality(int quality);
/* FFmpeg's name for what such a frame decodes to. */
const char *gltap_mjpeg_pixel_format(gltap_format format);

/* Refuses a frame whose bytes are not a JPEG of its width and height. */
gltap_status gltap_mjpeg_check(const gltap_frame *frame);

#endif
