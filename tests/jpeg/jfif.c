#include "jfif.h"

#include "dct.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum { SOF0 = 0xc0, DHT = 0xc4, SOI = 0xd8, EOI = 0xd9, SOS = 0xda, DQT = 0xdb, DRI = 0xdd };

static _Thread_local char fault_text[256];
#define FAULT(...) (snprintf(fault_text, sizeof fault_text, __VA_ARGS__), fault_text)

/* ---- Markers ---- */

struct header {
    uint8_t markers[16]; /* from the one after SOI up to SOS, with repeats left out */
    size_t size;         /* 0 if the segments do not lead to coded data */
};

static struct header read_header(const uint8_t *file, size_t size) {
    struct header header = {0};
    size_t count = 0;
    for (size_t at = 2; at + 4 <= size && file[at] == 0xff && count + 1 < sizeof header.markers;) {
        uint8_t marker = file[at + 1];
        if (!count || header.markers[count - 1] != marker)
            header.markers[count++] = marker;
        at += 2 + 256 * file[at + 2] + file[at + 3];
        if (marker == SOS) {
            header.size = at < size ? at : 0;
            break;
        }
    }
    return header;
}

bool jfif_is_shaders(const gltap_frame *frame) {
    struct header header = read_header(frame->data, frame->size);
    return memchr(header.markers, DRI, sizeof header.markers);
}

static const char *marker_fault(const gltap_frame *frame) {
    static const uint8_t plain[16] = {JPEG_APP0, DQT, SOF0, DHT, SOS};
    static const uint8_t restarting[16] = {JPEG_APP0, DQT, SOF0, DHT, DRI, SOS};
    struct header header = read_header(frame->data, frame->size);
    if (!header.size || frame->data[0] != 0xff || frame->data[1] != SOI)
        return "the file has no whole header";
    if (memcmp(header.markers, jfif_is_shaders(frame) ? restarting : plain, sizeof plain) != 0)
        return "the segments are not those of a baseline JFIF file, in order";
    if (frame->data[frame->size - 2] != 0xff || frame->data[frame->size - 1] != EOI)
        return "the file does not end with EOI";
    return NULL;
}

/* ---- libjpeg ---- */

struct codec {
    struct jpeg_error_mgr errors; /* first, so that libjpeg's pointer to it is ours too */
    jmp_buf on_error;
    struct jpeg_decompress_struct reader;
    struct jpeg_compress_struct writer;
    unsigned char *written;
    unsigned long written_size;
};

static void leave(j_common_ptr jpeg) {
    jpeg->err->format_message(jpeg, fault_text);
    longjmp(((struct codec *)jpeg->err)->on_error, 1);
}

static void leave_on_warning(j_common_ptr jpeg, int level) {
    if (level < 0)
        leave(jpeg);
}

/* An error ends the process, unless reading_fault is there to report it. */
static void stop_process(j_common_ptr jpeg) {
    jpeg->err->output_message(jpeg);
    abort();
}

static struct codec *codec_open(void) {
    struct codec *codec = calloc(1, sizeof *codec);
    if (!codec)
        abort();
    codec->reader.err = codec->writer.err = jpeg_std_error(&codec->errors);
    codec->errors.error_exit = stop_process;
    jpeg_create_decompress(&codec->reader);
    jpeg_create_compress(&codec->writer);
    jpeg_mem_dest(&codec->writer, &codec->written, &codec->written_size);
    codec->writer.in_color_space = JCS_EXT_RGBX;
    codec->writer.input_components = 4;
    jpeg_set_defaults(&codec->writer);
    return codec;
}

static void codec_close(struct codec *codec) {
    jpeg_destroy_decompress(&codec->reader);
    jpeg_destroy_compress(&codec->writer);
    free(codec->written);
    free(codec);
}

static void start_reading(struct codec *codec, const gltap_frame *frame) {
    jpeg_mem_src(&codec->reader, frame->data, frame->size);
    jpeg_read_header(&codec->reader, TRUE);
}

static int luma_sampling(gltap_format format) {
    return format == GLTAP_FORMAT_JPEG ? 2 : 1;
}

/* ---- Judging ---- */

static const char *description_fault(const gltap_frame *frame, const struct jfif_picture *picture) {
    if (frame->width != picture->width || frame->height != picture->height || frame->layers != 1)
        return FAULT("the frame is %dx%dx%d", frame->width, frame->height, frame->layers);
    if (frame->matrix != GLTAP_MATRIX_BT601 || !frame->full_range)
        return "the frame does not say BT.601 at full range";
    if (frame->plane_count || frame->planes[0].data)
        return "the frame has planes";
    return NULL;
}

static const char *header_fault(struct codec *codec, const gltap_frame *frame, int quality) {
    const struct jpeg_decompress_struct *reader = &codec->reader;
    if (!reader->saw_JFIF_marker || reader->X_density != reader->Y_density)
        return "the file is not JFIF with square pixels";
    if ((int)reader->image_width != frame->width || (int)reader->image_height != frame->height)
        return FAULT("the file is %ux%u", reader->image_width, reader->image_height);
    if (reader->num_components != 3 || reader->comps_in_scan != 3 || reader->data_precision != 8)
        return "the file is not one scan of three 8-bit components";
    jpeg_set_quality(&codec->writer, quality, TRUE);
    for (int index = 0; index < 3; index++) {
        const jpeg_component_info *component = &reader->comp_info[index];
        int sampling = index ? 1 : luma_sampling(frame->format);
        if (component->h_samp_factor != sampling || component->v_samp_factor != sampling)
            return FAULT("component %d has the wrong sampling", index);
        if (memcmp(component->quant_table->quantval,
                   codec->writer.quant_tbl_ptrs[index > 0]->quantval, sizeof(UINT16[64])) != 0)
            return FAULT("component %d lacks libjpeg's quantisers for quality %d", index, quality);
    }
    return NULL;
}

/* Quantising moves each coefficient by up to half a step. What is left over comes from inexact
 * samples, and the transform keeps energy: so this is the least RMS error of the samples. */
static double sample_error(const JCOEF *block, const UINT16 *steps, const double exact[64]) {
    double energy = 0;
    for (int index = 0; index < 64; index++) {
        double excess = fabs(block[index] * steps[index] - exact[index]) - steps[index] / 2.0;
        energy += excess > 0 ? excess * excess : 0;
    }
    return sqrt(energy / 64);
}

/* T.81's samples are bytes, so the shader may round them once. The CPU rounds three times: to RGB,
 * to YCbCr, and in the mean. */
static const char *component_fault(struct codec *codec, jvirt_barray_ptr blocks,
                                   const struct dct_component *component) {
    const jpeg_component_info *info = &codec->reader.comp_info[component->index];
    double allowed = codec->reader.restart_interval ? 0.51 : 1.5;
    for (JDIMENSION row = 0; row < info->height_in_blocks; row++) {
        JBLOCKROW read = *codec->reader.mem->access_virt_barray((j_common_ptr)&codec->reader,
                                                                blocks, row, 1, FALSE);
        for (JDIMENSION column = 0; column < info->width_in_blocks; column++) {
            double exact[64];
            dct_block(component, (int)column, (int)row, exact);
            double error = sample_error(read[column], info->quant_table->quantval, exact);
            if (error > allowed)
                return FAULT("block (%u, %u) of component %d is off by %.3f a sample; its DC is "
                             "%d, for %.2f",
                             column, row, component->index, error,
                             read[column][0] * info->quant_table->quantval[0], exact[0]);
        }
    }
    return NULL;
}

/* Decoders forgive spare bytes and wrong padding. But with the standard Huffman tables there is
 * only one way to code given coefficients, so libjpeg must come to the very same bytes. */
static const char *coding_fault(struct codec *codec, const gltap_frame *frame,
                                jvirt_barray_ptr *blocks) {
    struct jpeg_compress_struct *writer = &codec->writer;
    JDIMENSION side = 8 * luma_sampling(frame->format);
    jpeg_copy_critical_parameters(&codec->reader, writer);
    writer->restart_interval = codec->reader.restart_interval;
    /* Whole MCUs, or libjpeg would make up the blocks that lie outside the picture. */
    writer->image_width = (writer->image_width + side - 1) / side * side;
    writer->image_height = (writer->image_height + side - 1) / side * side;
#if JPEG_LIB_VERSION >= 70
    writer->jpeg_width = writer->image_width;
    writer->jpeg_height = writer->image_height;
#endif
    jpeg_write_coefficients(writer, blocks);
    jpeg_finish_compress(writer);

    size_t start = read_header(frame->data, frame->size).size;
    size_t expected_start = read_header(codec->written, codec->written_size).size;
    size_t size = codec->written_size - expected_start;
    if (frame->size - start != size)
        return FAULT("the coded data has %zu bytes, not %zu", frame->size - start, size);
    if (memcmp(frame->data + start, codec->written + expected_start, size) != 0)
        return "the coded data is not libjpeg's for the same coefficients";
    return NULL;
}

static const char *content_fault(struct codec *codec, const gltap_frame *frame,
                                 const struct jfif_picture *picture, int quality) {
    start_reading(codec, frame);
    jvirt_barray_ptr *blocks = jpeg_read_coefficients(&codec->reader);
    const char *fault = header_fault(codec, frame, quality);
    for (int index = 0; index < 3 && !fault; index++) {
        struct dct_component component = {.picture = picture,
                                          .index = index,
                                          .step = index ? luma_sampling(frame->format) : 1,
                                          .repeats_samples = !codec->reader.restart_interval};
        fault = component_fault(codec, blocks[index], &component);
    }
    return fault ? fault : coding_fault(codec, frame, blocks);
}

static const char *reading_fault(struct codec *codec, const gltap_frame *frame,
                                 const struct jfif_picture *picture, int quality) {
    codec->errors.error_exit = leave;
    codec->errors.emit_message = leave_on_warning;
    if (setjmp(codec->on_error))
        return fault_text;
    return content_fault(codec, frame, picture, quality);
}

const char *jfif_fault(const gltap_frame *frame, const struct jfif_picture *picture, int quality) {
    const char *fault = description_fault(frame, picture);
    if (!fault)
        fault = marker_fault(frame);
    if (fault)
        return fault;
    struct codec *codec = codec_open();
    fault = reading_fault(codec, frame, picture, quality ? quality : JFIF_DEFAULT_QUALITY);
    codec_close(codec);
    return fault;
}

/* ---- libjpeg's own results ---- */

static JSAMPROW picture_row(const struct jfif_picture *picture, JDIMENSION row) {
    return (JSAMPROW)picture->pixels + 4 * (size_t)picture->width * row;
}

gltap_frame *jfif_compress(const struct jfif_picture *picture, gltap_format format, int quality) {
    struct codec *codec = codec_open();
    struct jpeg_compress_struct *writer = &codec->writer;
    writer->image_width = picture->width;
    writer->image_height = picture->height;
    writer->comp_info[0].h_samp_factor = writer->comp_info[0].v_samp_factor = luma_sampling(format);
    jpeg_set_quality(writer, quality, TRUE);
    jpeg_start_compress(writer, TRUE);
    while (writer->next_scanline < writer->image_height)
        jpeg_write_scanlines(writer, &(JSAMPROW){picture_row(picture, writer->next_scanline)}, 1);
    jpeg_finish_compress(writer);

    gltap_frame *frame = malloc(sizeof *frame + codec->written_size);
    if (!frame)
        abort();
    *frame = (gltap_frame){.width = picture->width,
                           .height = picture->height,
                           .layers = 1,
                           .format = format,
                           .matrix = GLTAP_MATRIX_BT601,
                           .full_range = true,
                           .data = memcpy(frame + 1, codec->written, codec->written_size),
                           .size = codec->written_size};
    codec_close(codec);
    return frame;
}

double jfif_psnr(const gltap_frame *frame, const struct jfif_picture *picture) {
    struct codec *codec = codec_open();
    struct jpeg_decompress_struct *reader = &codec->reader;
    start_reading(codec, frame);
    jpeg_start_decompress(reader);
    JSAMPARRAY decoded =
        reader->mem->alloc_sarray((j_common_ptr)reader, JPOOL_IMAGE, 3 * reader->output_width, 1);
    double energy = 0;
    while (reader->output_scanline < reader->output_height) {
        const uint8_t *row = picture_row(picture, reader->output_scanline);
        jpeg_read_scanlines(reader, decoded, 1);
        for (int sample = 0; sample < 3 * picture->width; sample++) {
            int error = decoded[0][sample] - row[sample / 3 * 4 + sample % 3];
            energy += error * error;
        }
    }
    codec_close(codec);
    return 10 * log10(255.0 * 255 * 3 * picture->width * picture->height / energy);
}
