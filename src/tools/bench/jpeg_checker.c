#include "tools/bench/jpeg_checker.h"

#include "tools/bench/statistics.h"
#include "tools/common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Damage to a small part hardly moves the whole picture's error, so each tile is judged as well.
 * The last tile of a row or column also takes the pixels that are left over. */
enum { TILE = 16 };

/* Mean squared errors. */
typedef struct errors {
    double whole;
    float *tiles;
} errors;

struct jpeg_checker {
    const struct pictures *pictures;
    gltap_format format;
    int across, down; /* tiles */
    double tile_slack;
    uint8_t *decoded;
    errors found, expected[SCENE_COUNT][MAX_PICTURES];
};

static int tile_end(int tile, int count, int side) {
    return tile == count - 1 ? side : (tile + 1) * TILE;
}

/* Alpha is 255 in both, and so adds nothing. */
static uint32_t sum_squares(const uint8_t *one, const uint8_t *other, int size) {
    uint32_t sum = 0;
    for (int i = 0; i < size; i++)
        sum += (uint32_t)((one[i] - other[i]) * (one[i] - other[i]));
    return sum;
}

static void compare(const struct jpeg_checker *checker, bench_scene scene, int index, errors *out) {
    const int width = checker->pictures->width, height = checker->pictures->height;
    const uint8_t *wanted = checker->pictures->of[scene][index].pixels;
    double total = 0;
    for (int tile = 0; tile < checker->across * checker->down; tile++) {
        const int column = tile % checker->across, row = tile / checker->across;
        const int columns = tile_end(column, checker->across, width) - column * TILE;
        const int rows = tile_end(row, checker->down, height) - row * TILE;
        uint32_t sum = 0;
        for (int y = row * TILE; y < row * TILE + rows; y++) {
            const size_t at =
                ((size_t)(height - 1 - y) * (size_t)width + (size_t)column * TILE) * 4;
            sum += sum_squares(checker->decoded + at, wanted + at, 4 * columns);
        }
        out->tiles[tile] = (float)sum / (float)(3 * columns * rows);
        total += sum;
    }
    out->whole = total / (3.0 * width * height);
}

static bool decode(const struct jpeg_checker *checker, jpeg_file file, text *fault) {
    return libjpeg_decode(file, checker->format, checker->pictures->width,
                          checker->pictures->height, checker->decoded, fault);
}

static bool allocate(const struct jpeg_checker *checker, errors *out) {
    out->tiles =
        (float *)memory_allocate((size_t)(checker->across * checker->down) * sizeof(float));
    return out->tiles != NULL;
}

static bool learn_expected(struct jpeg_checker *checker, struct libjpeg_encoder *encoder) {
    for (bench_scene scene = SCENE_DEMO; scene < SCENE_COUNT; scene++) {
        for (int index = 0; index < checker->pictures->count; index++) {
            errors *expected = &checker->expected[scene][index];
            jpeg_file file;
            text ignored = {""}; /* only memory can be lacking */
            if (!allocate(checker, expected) ||
                !libjpeg_encode(encoder, scene, index, &file, &ignored) ||
                !decode(checker, file, &ignored))
                return false;
            compare(checker, scene, index, expected);
        }
    }
    return true;
}

/* Two sound encoders may round a block's mean colour to neighbouring steps. The slack is the square
 * of 4 codes plus one such step, which is an eighth of the quantiser's. */
static double tile_slack_at(int quality) {
    const double percent = quality < 50 ? 5000.0 / quality : 200 - 2 * quality;
    return pow(4 + fmin(17 * percent / 100, 255) / 8, 2);
}

struct jpeg_checker *jpeg_checker_create(const struct pictures *pictures, gltap_format format,
                                         int quality) {
    struct jpeg_checker *checker = calloc(1, sizeof *checker);
    if (!checker || !libjpeg_version())
        return checker;
    *checker = (struct jpeg_checker){
        .pictures = pictures,
        .format = format,
        .across = pictures->width < TILE ? 1 : pictures->width / TILE,
        .down = pictures->height < TILE ? 1 : pictures->height / TILE,
        .tile_slack = tile_slack_at(quality),
        .decoded = memory_allocate((size_t)pictures->width * (size_t)pictures->height * 4),
    };
    struct libjpeg_encoder *encoder = libjpeg_encoder_create(pictures, format, quality);
    const bool ready = encoder && checker->decoded && allocate(checker, &checker->found) &&
                       learn_expected(checker, encoder);
    libjpeg_encoder_destroy(encoder);
    if (ready)
        return checker;
    jpeg_checker_destroy(checker);
    return NULL;
}

void jpeg_checker_destroy(struct jpeg_checker *checker) {
    if (!checker)
        return;
    for (int scene = 0; scene < SCENE_COUNT; scene++) {
        for (int index = 0; index < MAX_PICTURES; index++)
            free(checker->expected[scene][index].tiles);
    }
    free(checker->found.tiles);
    free(checker->decoded);
    free(checker);
}

/* Whether the decoded file is near enough to this picture. */
static bool shows(struct jpeg_checker *checker, bench_scene scene, int index, text *fault) {
    const errors *found = &checker->found, *expected = &checker->expected[scene][index];
    compare(checker, scene, index, &checker->found);
    if (found->whole > 2 * expected->whole + 1) {
        text_add(fault, "the JPEG is far from the picture: %.1f dB, where libjpeg-turbo gets %.1f",
                 psnr_db(found->whole), psnr_db(expected->whole));
        return false;
    }
    for (int tile = 0; tile < checker->across * checker->down; tile++) {
        if (found->tiles[tile] <= 4 * expected->tiles[tile] + checker->tile_slack)
            continue;
        text_add(fault,
                 "the JPEG is far from the picture in the tile at row %d, column %d: %.1f dB, "
                 "where libjpeg-turbo gets %.1f",
                 tile / checker->across * TILE, tile % checker->across * TILE,
                 psnr_db(found->tiles[tile]), psnr_db(expected->tiles[tile]));
        return false;
    }
    return true;
}

static bool has_markers(jpeg_file file, text *fault) {
    if (file.size >= 4 && memcmp(file.data, "\xff\xd8", 2) == 0 &&
        memcmp(file.data + file.size - 2, "\xff\xd9", 2) == 0)
        return true;
    text_add(fault, "it does not begin and end as a JPEG does");
    return false;
}

bool jpeg_checker_accepts(struct jpeg_checker *checker, bench_scene scene, int index,
                          jpeg_file file, double *squared_error, text *fault) {
    *squared_error = NAN;
    if (!libjpeg_version())
        return has_markers(file, fault);
    if (!decode(checker, file, fault))
        return false;
    text mismatch = {""}, ignored = {""};
    if (shows(checker, scene, index, &mismatch)) {
        *squared_error = checker->found.whole;
        return true;
    }
    bool stale = false;
    for (int other = 0; other < checker->pictures->count && !stale; other++)
        stale = shows(checker, scene, other, &ignored);
    text_add(fault, "%s", stale ? "the JPEG is stale: it shows another frame" : mismatch.bytes);
    return false;
}
