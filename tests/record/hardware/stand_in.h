/* A made-up GPU, behind stand-ins for NVIDIA's libraries and for libva. FFmpeg's real encoders run
 * on it. A test sets what the GPU is like, and reads what it was given. */
#ifndef TEST_RECORD_HARDWARE_STAND_IN_H
#define TEST_RECORD_HARDWARE_STAND_IN_H

#include <ffnvcodec/nvEncodeAPI.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STAND_IN_MOST_WIDTH = 4096 };

enum fault {
    FAULT_NONE,
    FAULT_NO_GPU,
    FAULT_OLD_DRIVER, /* NVENC only */
    FAULT_NO_ENCODER,
    FAULT_FIRST_FRAME, /* it opens, and then encodes nothing */
};

extern struct stand_in {
    struct {
        enum fault fault;
        bool other_version; /* FFmpeg was built for another version of the API than this was */
        GUID preset;
        NV_ENC_CONFIG config;
        int device_frames; /* how many came from CUDA's memory */
    } nvenc;
    struct {
        enum fault fault;
        unsigned modes, mode; /* VA_RC_ flags: those that it has, and the one that was chosen */
        int quantiser, quality_factor;
        unsigned bits_a_second;
        uint16_t first_samples[3]; /* Y, U and V at the top left of the last 10-bit frame */
    } vaapi;
    _Atomic int alive; /* contexts, sessions, surfaces and buffers that are not yet destroyed */
} stand_in;

/* Zeroed memory that counts in `alive`. */
void *stand_in_make(size_t size);
void stand_in_destroy(void *object);

/* H.264 whose macroblocks are all I_PCM: a decoder gives back exactly the samples that went in. */
struct pcm_picture {
    const uint8_t *nv12; /* the chroma follows `height` rows of luma */
    int width, height, pitch;
    int order;      /* its place in the order of showing; 0 is the key frame */
    int references; /* how many pictures that are not B-frames were coded before it */
    bool b_frame;
};

/* These return the end of what they wrote. */
uint8_t *pcm_write_headers(uint8_t *to, int width, int height, bool reorders);
uint8_t *pcm_write_picture(uint8_t *to, const struct pcm_picture *picture);

/* Room for the headers and a picture. */
static inline size_t pcm_most_bytes(int width, int height) {
    return 256 + 3 * (size_t)(width + 16) * (height + 16);
}

#endif
