/* Stands between the bench and the library, and spoils pbo-copy's frames as $FAULT says:
 *   top, bottom  one bit of that row is wrong in the third frame, during the warm-up
 *   timed        likewise in the bottom row of every frame after the warm-up
 *   lost         the third frame never comes
 *   stalled      no frame comes unless the bench waits long for it
 *   slow         each submit takes 50 ms longer
 *   unread       gltap_read leaves its memory as it was, from the third call on
 * And for JPEG, after the warm-up unless it says otherwise:
 *   cut          the file lacks its last 40 bytes
 *   padded       a byte follows its end
 *   stale        it is the file that its slot held before
 *   spot         a square of 3 pixels is white in the source, from the start
 *   coarse       the tap has quality 30
 *   sampling     the tap has the other sampling */
#include "tools/commands.h"

#include "tools/common/graphics.h"

#include <gltap/gltap.h>

#include <stdlib.h>
#include <string.h>
#include <time.h>

gltap_status __real_gltap_create(const gltap_config *config, gltap **tap);
void __real_gltap_release(gltap *tap, const gltap_frame *frame);
gltap_status __real_gltap_submit(gltap *tap, const gltap_source *source);
gltap_status __real_gltap_acquire(gltap *tap, int64_t timeout_ns, const gltap_frame **frame);
gltap_status __real_gltap_read(gltap *tap, const gltap_part *parts, int count, gltap_frame *frames);

static bool is_asked(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static bool is_fault(gltap *tap, const char *name) {
    gltap_stats stats;
    return is_asked(name) && gltap_get_stats(tap, &stats) == GLTAP_OK &&
           stats.method == GLTAP_METHOD_PBO_COPY;
}

gltap_status __wrap_gltap_create(const gltap_config *config, gltap **tap) {
    gltap_config changed = *config;
    if (config->method == GLTAP_METHOD_PBO_COPY && is_asked("coarse"))
        changed.quality = 30;
    if (config->method == GLTAP_METHOD_PBO_COPY && is_asked("sampling"))
        changed.format = GLTAP_FORMAT_JPEG444;
    return __real_gltap_create(&changed, tap);
}

static void paint_spot(GLuint texture) {
    uint8_t white[3 * 3 * 4];
    memset(white, 255, sizeof white);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 20, 2, 3, 3, GL_RGBA, GL_UNSIGNED_BYTE, white);
}

/* The bench gets a copy of the frame, whose bytes and size can change. */
static gltap_frame spoiled;
static const gltap_frame *original;

static void spoil_jpeg(gltap *tap, const gltap_frame **frame) {
    enum { SLOTS = 4 };
    static struct file {
        uint8_t bytes[1 << 16];
        size_t size;
    } files[2][SLOTS]; /* each scene has a tap */
    static const gltap *first_tap;
    const bool stale = is_fault(tap, "stale"), cut = is_fault(tap, "cut");
    if (!stale && !cut && !is_fault(tap, "padded"))
        return;
    original = *frame;
    first_tap = first_tap ? first_tap : tap;
    struct file *file = &files[tap != first_tap][original->index % SLOTS];
    if (original->index <= 8 || !stale)
        memcpy(file->bytes, original->data, file->size = original->size);
    if (original->index > 8 && !stale)
        file->size = cut ? file->size - 40 : file->size + 1;
    spoiled = *original;
    spoiled.data = file->bytes;
    spoiled.size = file->size;
    *frame = &spoiled;
}

void __wrap_gltap_release(gltap *tap, const gltap_frame *frame) {
    __real_gltap_release(tap, frame == &spoiled ? original : frame);
}

gltap_status __wrap_gltap_submit(gltap *tap, const gltap_source *source) {
    if (is_fault(tap, "slow"))
        nanosleep(&(struct timespec){0, 50000000}, NULL);
    if (is_fault(tap, "spot"))
        paint_spot(source->texture);
    return __real_gltap_submit(tap, source);
}

gltap_status __wrap_gltap_read(gltap *tap, const gltap_part *parts, int count,
                               gltap_frame *frames) {
    static int calls;
    if (is_fault(tap, "unread") && ++calls >= 3)
        return GLTAP_OK;
    return __real_gltap_read(tap, parts, count, frames);
}

gltap_status __wrap_gltap_acquire(gltap *tap, int64_t timeout_ns, const gltap_frame **frame) {
    if (timeout_ns < 1000000000 && is_fault(tap, "stalled"))
        return GLTAP_AGAIN;
    const gltap_status status = __real_gltap_acquire(tap, timeout_ns, frame);
    if (status != GLTAP_OK)
        return status;
    const uint64_t index = (*frame)->index;
    const gltap_plane *plane = &(*frame)->planes[0];
    uint8_t *bytes = (uint8_t *)plane->data; /* pbo-copy's frames are plain memory */
    if (index == 2 && is_fault(tap, "top"))
        bytes[5 * 4 + 2] ^= 1;
    if ((index == 2 && is_fault(tap, "bottom")) || (index > 8 && is_fault(tap, "timed")))
        bytes[(size_t)(plane->rows - 1) * plane->stride] ^= 1;
    if (index == 2 && is_fault(tap, "lost")) {
        gltap_release(tap, *frame);
        return __real_gltap_acquire(tap, timeout_ns, frame);
    }
    spoil_jpeg(tap, frame);
    return status;
}

/* The first argument is "bench", as for gltap. */
int main(int argc, char **argv) {
    return bench_main(argc - 1, argv + 1);
}
