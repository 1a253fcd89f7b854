#include "core/frame/format.h"

#define UINT GLTAP_SAMPLE_UINT
#define FLOAT GLTAP_SAMPLE_FLOAT

static const struct format formats[] = {
    [GLTAP_FORMAT_RGBA8] = {"rgba8", MODEL_RGB, .samples = {4, 1, UINT}},
    [GLTAP_FORMAT_BGRA8] = {"bgra8", MODEL_RGB, .samples = {4, 1, UINT}, .blue_first = true},
    [GLTAP_FORMAT_RGB8] = {"rgb8", MODEL_RGB, .samples = {3, 1, UINT}},
    [GLTAP_FORMAT_BGR8] = {"bgr8", MODEL_RGB, .samples = {3, 1, UINT}, .blue_first = true},
    [GLTAP_FORMAT_NV12] = {"nv12", MODEL_YUV, .samples = {1, 1, UINT}, .chroma_planes = 1,
                           .subsampled = true, .code_bits = 8},
    [GLTAP_FORMAT_I420] = {"i420", MODEL_YUV, .samples = {1, 1, UINT}, .chroma_planes = 2,
                           .subsampled = true, .code_bits = 8},
    [GLTAP_FORMAT_I444] = {"i444", MODEL_YUV, .samples = {1, 1, UINT}, .chroma_planes = 2,
                           .code_bits = 8},
    [GLTAP_FORMAT_P010] = {"p010", MODEL_YUV, .samples = {1, 2, UINT}, .chroma_planes = 1,
                           .subsampled = true, .code_bits = 10},
    [GLTAP_FORMAT_RGBA16F] = {"rgba16f", MODEL_RGB, .samples = {4, 2, FLOAT}},
    [GLTAP_FORMAT_RGBA32F] = {"rgba32f", MODEL_RGB, .samples = {4, 4, FLOAT}},
    [GLTAP_FORMAT_DEPTH32F] = {"depth32f", MODEL_DEPTH, .samples = {1, 4, FLOAT}},
    [GLTAP_FORMAT_RAW] = {"raw", .model = MODEL_RAW},
    [GLTAP_FORMAT_JPEG] = {"jpeg", MODEL_JPEG, .subsampled = true},
    [GLTAP_FORMAT_JPEG444] = {"jpeg444", .model = MODEL_JPEG},
};

int gltap_format_count(void) {
    return sizeof formats / sizeof *formats;
}

const struct format *gltap_format_find(gltap_format format) {
    return (int)format >= 0 && (int)format < gltap_format_count() ? &formats[format] : NULL;
}
