#include "scene.h"

#include "jpeg/jfif.h"
#include "support/capture.h"
#include "support/objects.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void scene_colour(uint8_t *pixel, int x, int y, uint64_t serial) {
    uint32_t bits = (uint32_t)x * 0x9e3779b1U + (uint32_t)y * 0x85ebca6bU +
                    (uint32_t)(serial + 1) * 0xc2b2ae35U;
    pixel[0] = (uint8_t)(bits >> 24);
    pixel[1] = (uint8_t)(bits >> 16);
    pixel[2] = (uint8_t)(bits >> 8);
    pixel[3] = 255;
}

static uint8_t *make_pixels(int width, int height, uint64_t serial, bool bottom_up) {
    uint8_t *pixels = malloc((size_t)width * (size_t)height * 4);
    if (!pixels)
        abort();
    uint8_t *pixel = pixels;
    for (int row = 0; row < height; row++)
        for (int x = 0; x < width; x++, pixel += 4)
            scene_colour(pixel, x, bottom_up ? row : height - 1 - row, serial);
    return pixels;
}

void scene_create(struct scene *scene, int width, int height) {
    *scene = (struct scene){.width = width, .height = height};
    scene->texture = test_texture_rgba8(width, height, NULL);
    scene->framebuffer = test_framebuffer(scene->texture);
}

void scene_resize(struct scene *scene, int width, int height) {
    scene->width = width;
    scene->height = height;
    glBindTexture(GL_TEXTURE_2D, scene->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

gltap_source scene_paint(const struct scene *scene, uint64_t serial) {
    uint8_t *pixels = make_pixels(scene->width, scene->height, serial, true);
    glBindTexture(GL_TEXTURE_2D, scene->texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, scene->width, scene->height, GL_RGBA, GL_UNSIGNED_BYTE,
                    pixels);
    free(pixels);
    return (gltap_source){.texture = scene->texture, .tag = serial};
}

void scene_destroy(struct scene *scene) {
    glDeleteFramebuffers(1, &scene->framebuffer);
    glDeleteTextures(1, &scene->texture);
}

static bool file_matches(const gltap_frame *frame) {
    uint8_t *pixels = make_pixels(frame->width, frame->height, frame->tag, frame->bottom_up);
    const char *fault =
        jfif_fault(frame, &(struct jfif_picture){frame->width, frame->height, pixels, false},
                   JFIF_DEFAULT_QUALITY);
    if (fault)
        fprintf(stderr, "frame %" PRIu64 " (tag %" PRIu64 "): %s\n", frame->index, frame->tag,
                fault);
    free(pixels);
    return !fault;
}

static bool host_frame_matches(const gltap_frame *frame) {
    if (frame->format == GLTAP_FORMAT_JPEG || frame->format == GLTAP_FORMAT_JPEG444)
        return file_matches(frame);
    for (int row = 0; row < frame->height; row++)
        for (int x = 0; x < frame->width; x++) {
            uint8_t expected[4];
            scene_colour(expected, x, frame->bottom_up ? row : frame->height - 1 - row, frame->tag);
            const uint8_t *got = test_pixel(&frame->planes[0], x, row);
            if (memcmp(got, expected, sizeof expected) == 0)
                continue;
            fprintf(stderr,
                    "frame %" PRIu64 " (tag %" PRIu64 ", %dx%d), column %d, row %d: "
                    "%d %d %d %d, not %d %d %d %d\n",
                    frame->index, frame->tag, frame->width, frame->height, x, row, got[0], got[1],
                    got[2], got[3], expected[0], expected[1], expected[2], expected[3]);
            return false;
        }
    return frame->width > 0 && frame->height > 0;
}

bool scene_matches(const gltap_frame *frame) {
    if (frame->memory == GLTAP_MEMORY_HOST)
        return host_frame_matches(frame);
    gltap_frame *copy = test_frame_copy(frame);
    bool matches = copy && host_frame_matches(copy);
    free(copy);
    return matches;
}
