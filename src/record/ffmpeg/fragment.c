/* ISO/IEC 14496-12, clause 8.8, defines the boxes. */
#include "record/ffmpeg/fragment.h"

#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>

/* The size of each box, with the boxes inside it. */
enum { MFHD = 16, TFHD = 16, TFDT = 20, TRUN = 32, BOX = 8 };
enum { TRAF = BOX + TFHD + TFDT + TRUN, MOOF = BOX + MFHD + TRAF };

enum {
    VERSION_1 = 1 << 24,
    BASE_IS_MOOF = 0x20000,
    HAS_OFFSET_DURATION_SIZE_FLAGS = 0x701,
    DEPENDS_ON_NO_OTHER = 2 << 24,
};

void gltap_fragment_header(const struct fragment *fragment, uint8_t header[FRAGMENT_HEADER_SIZE]) {
    const uint32_t track = 1, sample_count = 1, offset = FRAGMENT_HEADER_SIZE;
    const uint32_t time_high = (uint32_t)(fragment->time >> 32),
                   time_low = (uint32_t)fragment->time;
    /* clang-format off */
    const uint32_t words[] = {
        MOOF, MKBETAG('m', 'o', 'o', 'f'),
            MFHD, MKBETAG('m', 'f', 'h', 'd'), 0, fragment->number,
            TRAF, MKBETAG('t', 'r', 'a', 'f'),
                TFHD, MKBETAG('t', 'f', 'h', 'd'), BASE_IS_MOOF, track,
                TFDT, MKBETAG('t', 'f', 'd', 't'), VERSION_1, time_high, time_low,
                TRUN, MKBETAG('t', 'r', 'u', 'n'), HAS_OFFSET_DURATION_SIZE_FLAGS, sample_count,
                    offset, fragment->duration, fragment->size, DEPENDS_ON_NO_OTHER,
        BOX + fragment->size, MKBETAG('m', 'd', 'a', 't'),
    };
    /* clang-format on */
    _Static_assert(sizeof words == MOOF + BOX && sizeof words == FRAGMENT_HEADER_SIZE,
                   "the boxes' sizes do not add up");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        AV_WB32(header + 4 * i, words[i]);
}
