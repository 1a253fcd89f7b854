#include "video.h"

#include "picture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

long number_after(const child *run, const char *text) {
    return strtol(child_said(run, text), NULL, 10);
}

/* Any live recording has them if the machine is busy enough. */
static void take_repeats_out(struct video *video, size_t frame_size) {
    FILE *times = fopen("times", "r");
    const int count = video->frames;
    video->frames = 0;
    for (int frame = 0; frame < count; frame++) {
        char line[64];
        assert_non_null(fgets(line, sizeof line, times));
        const double seconds = strtod(line, NULL);
        const uint8_t *pixels = video->pixels + frame * frame_size;
        uint8_t *next = video->pixels + video->frames * frame_size;
        if (!frame || seconds - video->seconds < 0.098 ||
            memcmp(pixels, next - frame_size, frame_size) != 0) {
            memmove(next, pixels, frame_size);
            video->frames++;
        }
        video->seconds = seconds;
    }
    video->repeats = count - video->frames;
    fclose(times);
}

const struct video *video_decode(const char *path) {
    static struct video video;
    const child *probe = child_run(
        0,
        "ffmpeg -nostdin -v error -y -i '%s' -fps_mode passthrough -enc_time_base 1:1000000 "
        "-autoscale 0 -pix_fmt rgb24 -f rawvideo decoded && "
        "ffprobe -v error -select_streams v -show_entries frame=width,height,pts_time '%s' "
        ">probed && "
        "sed -n s/^pts_time=//p probed >times && tail -n 8 probed",
        path, path);
    video.width = (int)number_after(probe, "width=");
    video.height = (int)number_after(probe, "height=");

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
    take_repeats_out(&video, frame_size);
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
