#include "shots.h"

struct jfif_picture picture_of(const struct image *image) {
    return (struct jfif_picture){
        .width = image->width, .height = image->height, .pixels = image->texels};
}

gltap_source shot_upload(struct rig *rig, const struct image *image) {
    scene_resize(&rig->scene, image->width, image->height);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, image->width, image->height, GL_RGBA, GL_UNSIGNED_BYTE,
                    image->texels);
    return (gltap_source){.texture = rig->scene.texture, .top_down = true};
}

void assert_right_file(const gltap_frame *frame, const gltap_config *config,
                       const struct jfif_picture *picture, bool by_shader) {
    assert_int_equal(frame->format, config->format);
    assert_int_equal(frame->bottom_up, config->bottom_up);
    const char *fault = jfif_fault(frame, picture, config->quality);
    if (fault)
        fail_msg("%s of %dx%d at quality %d: %s", gltap_format_name(config->format), picture->width,
                 picture->height, config->quality, fault);
    assert_int_equal(jfif_is_shaders(frame), by_shader);
}

static uint64_t bytes_due(const struct test_route *route, const gltap_frame *frame) {
    if (route->memory == GLTAP_MEMORY_CUDA)
        return 0;
    return route->gpu ? frame->size : 4 * (uint64_t)frame->width * frame->height;
}

gltap_frame *shot_take(struct rig *rig, const gltap_config *config, const struct image *image) {
    gltap_source source = shot_upload(rig, image);
    struct jfif_picture picture = picture_of(image);
    uint64_t bytes = rig_stats(rig).bytes_transferred;
    gltap_frame *frame = NULL;
    gltap_frame layout;
    watchdog_feed();
    assert_ok(test_capture(rig->tap, &source, &frame));
    assert_right_file(frame, config, &picture, rig->route->gpu);
    assert_int_equal(frame->memory, rig->route->memory);
    assert_int_equal(rig_stats(rig).bytes_transferred - bytes, bytes_due(rig->route, frame));
    assert_ok(gltap_frame_layout(config, image->width, image->height, NULL, &layout));
    assert_in_range(frame->size, 1, layout.size);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return frame;
}
