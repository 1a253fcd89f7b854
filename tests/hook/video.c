#include "video.h"

#include "picture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

long number_after(const child *run, const char *text) {
    return strtol(child_said(run, text), NULL, 10);
}

const video *video_decode(const char *path) {
    static video film;
    const child *probe = child_run(
        0,
        "ffmpeg -nostdin -v error -y -i '%s' -fps_mode passthrough -enc_time_base 1:1000000 "
        "-autoscale 0 -pix_fmt rgb24 -f rawvideo decoded && "
        "ffprobe -v error -show_entries frame=width,height,pts_time '%s' | tail -n 8",
        path, path);
    film.width = (int)number_after(probe, "width=");
    film.height = (int)number_after(probe, "height=");
    const char *time = child_said(probe, "pts_time=");
    for (const char *later; (later = strstr(time, "pts_time="));)
        time = later + strlen("pts_time=");
    film.seconds = strtod(time, NULL);

    struct stat status;
    assert_int_equal(stat("decoded", &status), 0);
    const long frame_size = 3L * film.width * film.height;
    assert_int_equal(status.st_size % frame_size, 0);
    film.frames = (int)(status.st_size / frame_size);
    free(film.pixels);
    film.pixels = malloc(status.st_size);
    FILE *file = fopen("decoded", "r");
    assert_int_equal(fread(film.pixels, frame_size, film.frames, file), film.frames);
    fclose(file);
    return &film;
}

const uint8_t *video_pixel(const video *film, int frame, int x, int y) {
    assert_true(frame >= 0 && frame < film->frames);
    return film->pixels + (((size_t)frame * film->height + y) * film->width + x) * 3;
}

int video_number(const video *film, int frame) {
    return picture_read(video_pixel(film, frame, 0, 0), film->width, film->height, 3);
}

void video_expect_count(int count) {
    const video *film = video_decode("out.mkv");
    assert_int_equal(film->frames, count);
    for (int frame = 0; frame < count; frame++)
        assert_int_equal(video_number(film, frame), frame);
}
