/* The two passes that make a JPEG file. shaders/jpeg.glsl says how they share the work. */
#ifndef GLTAP_SNAPSHOT_JPEG_H
#define GLTAP_SNAPSHOT_JPEG_H

#include "core/gl/buffer.h"
#include "core/snapshot/pass.h"

/* The parts of a capture may have this many formats and sizes before tables are made again. */
enum { JPEG_TABLE_SETS = 4 };

struct jpeg_buffers {
    struct scratch_buffer intervals;
    struct jpeg_tables {
        GLuint buffer;
        /* What they were filled in for. A tap's quality never changes. */
        gltap_format format;
        int width, height;
        size_t header_bytes;
    } sets[JPEG_TABLE_SETS];
    int prepared, newest;
};

gltap_status gltap_jpeg_prepare(struct guard *guard, struct jpeg_buffers *buffers,
                                const struct recipe *recipe);
void gltap_jpeg_delete(const struct guard *guard, struct jpeg_buffers *buffers);

/* The first needs its input bound, and adds to the parameters. The second needs those, and its
 * output and trailer bound. */
void gltap_jpeg_code(struct guard *guard, const struct jpeg_buffers *buffers,
                     const struct recipe *recipe, GLuint program, struct parameters *parameters);
void gltap_jpeg_join(struct guard *guard, GLuint program, const struct parameters *parameters);

#endif
