/* Judges JPEG frames, by libjpeg-turbo's reading of them and by T.81's arithmetic in double
 * precision. It needs no GL, and any thread may use it. */
#ifndef TEST_JFIF_H
#define TEST_JFIF_H

#include <gltap/gltap.h>

enum { JFIF_DEFAULT_QUALITY = 90 };

/* What a file should show: tight rows of RGBA, in the file's order. */
struct jfif_picture {
    int width, height;
    const void *pixels;
    bool floats; /* not yet clamped; otherwise bytes */
};

/* NULL if a frame in host memory is the right file for this picture and quality. Otherwise what is
 * wrong, valid until this thread's next call. */
const char *jfif_fault(const gltap_frame *frame, const struct jfif_picture *picture, int quality);

/* Only the shader's files have restart intervals. */
bool jfif_is_shaders(const gltap_frame *frame);

/* The frame that libjpeg-turbo itself makes of a picture of bytes. free() it. */
gltap_frame *jfif_compress(const struct jfif_picture *picture, gltap_format format, int quality);

/* In dB, of the decoded R, G and B against a picture of bytes. */
double jfif_psnr(const gltap_frame *frame, const struct jfif_picture *picture);

#endif
