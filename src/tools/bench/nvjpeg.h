/* The little of nvJPEG 12 and 13 that the bench calls. A CUDA toolkit may come without nvJPEG's
 * header, so it is declared here, and the library is loaded at run time. */
#ifndef GLTAP_BENCH_NVJPEG_H
#define GLTAP_BENCH_NVJPEG_H

#include <cuda_runtime_api.h>

enum { NVJPEG_STATUS_SUCCESS = 0, NVJPEG_STATUS_ALLOCATOR_FAILURE = 5 };
enum { NVJPEG_STATUS_ARCH_MISMATCH = 7 };
enum { NVJPEG_CSS_444 = 0, NVJPEG_CSS_420 = 2 };
enum { NVJPEG_INPUT_RGBI = 5 };

struct nvjpegHandle;
struct nvjpegEncoderState;
struct nvjpegEncoderParams;

typedef struct nvjpeg_image {
    unsigned char *channel[4];
    size_t pitch[4];
} nvjpeg_image;

/* Each function with its parameters. They all return a status. */
#define NVJPEG_FUNCTIONS(X)                                                                        \
    X(nvjpegCreateSimple, struct nvjpegHandle **)                                                  \
    X(nvjpegDestroy, struct nvjpegHandle *)                                                        \
    X(nvjpegEncoderStateCreate, struct nvjpegHandle *, struct nvjpegEncoderState **, cudaStream_t) \
    X(nvjpegEncoderStateDestroy, struct nvjpegEncoderState *)                                      \
    X(nvjpegEncoderParamsCreate, struct nvjpegHandle *, struct nvjpegEncoderParams **,             \
      cudaStream_t)                                                                                \
    X(nvjpegEncoderParamsDestroy, struct nvjpegEncoderParams *)                                    \
    X(nvjpegEncoderParamsSetQuality, struct nvjpegEncoderParams *, int, cudaStream_t)              \
    X(nvjpegEncoderParamsSetOptimizedHuffman, struct nvjpegEncoderParams *, int, cudaStream_t)     \
    X(nvjpegEncoderParamsSetSamplingFactors, struct nvjpegEncoderParams *, int, cudaStream_t)      \
    X(nvjpegEncodeImage, struct nvjpegHandle *, struct nvjpegEncoderState *,                       \
      struct nvjpegEncoderParams *, const nvjpeg_image *, int, int, int, cudaStream_t)             \
    X(nvjpegEncodeRetrieveBitstream, struct nvjpegHandle *, struct nvjpegEncoderState *,           \
      unsigned char *, size_t *, cudaStream_t)

#endif
