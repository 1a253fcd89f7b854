/* Somebody else's program, which records one frame of four pixels to standard output. */
#include <gltap/record.h>

#include <stdio.h>

int main(void) {
    const gltap_frame frame = {
        .width = 4,
        .height = 1,
        .format = GLTAP_FORMAT_RGB8,
        .planes = {{.data = (const uint8_t *)"RGB then rgb", .stride = 12}},
    };
    gltap_writer *writer;
    if (gltap_writer_open("-", &(gltap_record_config){.container = "rgb"}, &writer) == GLTAP_OK &&
        gltap_writer_write(writer, &frame, NULL, NULL) == GLTAP_OK &&
        gltap_writer_close(writer, NULL) == GLTAP_OK)
        return 0;
    fprintf(stderr, "%s\n", gltap_last_error());
    return 1;
}
