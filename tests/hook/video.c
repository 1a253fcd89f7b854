#include "video.h"

#include "picture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

long number_after(const child *run, const char *text) {
    return strtol(child_said(run, text), NULL, 10);
}

const struct video *video_decode(const char *path) {
    static struct video video;
    const child *probe = child_run(
        0,
        "ffmpeg -nostdin -v error -y -i '%s' -fps_mode passthrough -enc_time_base 1:1000000 "
        "-autoscale 0 -pix_fmt rgb24 -f rawvideo decoded && "
        "ffprobe -v error -show_entries frame=width,height,pts_time '%s' | tail -n 8",
        path, path);
    video.width = (int)number_after(probe, "width=");
    video.height = (int)number_after(probe, "height=");
    const char *time = child_said(probe, "pts_time=");
    for (const char *later; (later = strstr(time, "pts_time="));)
        time = later + strlen("pts_time=");
    video.seconds = strtod(time, NULL);

    struct stat status;
    assert_int_equal(stat("decoded", &status), 0);
    const long frame_size = 3L * video.width * video.height;
    assert_int_equal(status.st_size % frame_size, 0);
    video.frames = (int)(status.st_size / frame_size);
    free(video.pixels);
    video.pixels = malloc(status.st_size);
    FILE *file = fopen("decoded", "r");
    assert_int_equal(fread(video.pixels, frame_size, video.frames, file), video.frames);
    fclose(file);
    return &video;
}

const uint8_t *video_pixel(const struct video *video, int frame, int x, int y) {
    assert_true(frame >= 0 && frame < video->frames);
    return video->pixels + (((size_t)frame * video->height + y) * video->width + x) * 3;
}

int video_number(const struct video *video, int frame) {
    return picture_read(video_pixel(video, frame, 0, 0), video->width, video->height, 3);
}

void video_expect_count(int count) {
    const struct video *video = video_decode("out.mkv");
    assert_int_equal(video->frames, count);
    for (int frame = 0; frame < count; frame++)
        assert_int_equal(video_number(video, frame), frame);
}
