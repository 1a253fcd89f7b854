/* The functions of libva that FFmpeg's encoders call. They hide the real library's.
 *
 * Its H.264 is like some of Mesa's: it takes no headers from FFmpeg, and puts its own in the first
 * packet. Its HEVC is like Intel's in that it takes FFmpeg's headers, but it adds no picture. */
#include "stand_in.h"

#include <va/va.h>
#include <va/va_drm.h>

#include <stdlib.h>
#include <string.h>

enum { MOST_OBJECTS = 1024, PADDING = 44 };

/* A configuration, a context, a surface or a buffer. */
static struct object {
    VAProfile profile;
    VABufferType type;
    unsigned fourcc;
    int width, height, pitch, coded;
    size_t size;
    uint8_t *bytes;
    VACodedBufferSegment segment;
} * objects[MOST_OBJECTS];

/* The picture that is being made. */
static struct {
    struct object *surface, *output;
    uint8_t headers[1024];
    size_t headers_size;
} current;

static struct object *make(VAGenericID *id, size_t size) {
    for (*id = 1; objects[*id]; ++*id)
        if (*id == MOST_OBJECTS - 1)
            abort();
    struct object *object = objects[*id] = stand_in_make(sizeof *object + size);
    object->bytes = (uint8_t *)(object + 1);
    object->size = size;
    return object;
}

static VAStatus destroy(VAGenericID id) {
    stand_in_destroy(objects[id]);
    objects[id] = NULL;
    return VA_STATUS_SUCCESS;
}

VADisplay vaGetDisplayDRM(int descriptor) {
    return stand_in_make(1);
}

VAStatus vaInitialize(VADisplay display, int *major, int *minor) {
    *major = VA_MAJOR_VERSION;
    *minor = VA_MINOR_VERSION;
    return stand_in.vaapi.fault == FAULT_NO_GPU ? VA_STATUS_ERROR_UNKNOWN : VA_STATUS_SUCCESS;
}

VAStatus vaTerminate(VADisplay display) {
    stand_in_destroy(display);
    return VA_STATUS_SUCCESS;
}

VAMessageCallback vaSetErrorCallback(VADisplay display, VAMessageCallback callback, void *user) {
    return NULL;
}

VAMessageCallback vaSetInfoCallback(VADisplay display, VAMessageCallback callback, void *user) {
    return NULL;
}

/* QSV asks for Intel's driver by name. Its runtime must never be given this display. */
VAStatus vaSetDriverName(VADisplay display, char *name) {
    return VA_STATUS_ERROR_INVALID_PARAMETER;
}

const char *vaQueryVendorString(VADisplay display) {
    return "stand-in";
}

int vaMaxNumImageFormats(VADisplay display) {
    return 2;
}

VAStatus vaQueryImageFormats(VADisplay display, VAImageFormat *formats, int *count) {
    formats[0] = (VAImageFormat){.fourcc = VA_FOURCC_NV12};
    formats[1] = (VAImageFormat){.fourcc = VA_FOURCC_P010};
    *count = 2;
    return VA_STATUS_SUCCESS;
}

int vaMaxNumProfiles(VADisplay display) {
    return 3;
}

VAStatus vaQueryConfigProfiles(VADisplay display, VAProfile *profiles, int *count) {
    profiles[0] = VAProfileH264High;
    profiles[1] = VAProfileHEVCMain;
    profiles[2] = VAProfileHEVCMain10;
    *count = 3;
    return VA_STATUS_SUCCESS;
}

int vaMaxNumEntrypoints(VADisplay display) {
    return 1;
}

VAStatus vaQueryConfigEntrypoints(VADisplay display, VAProfile profile, VAEntrypoint *entries,
                                  int *count) {
    *entries = stand_in.vaapi.fault == FAULT_NO_ENCODER ? VAEntrypointVLD : VAEntrypointEncSlice;
    *count = 1;
    return VA_STATUS_SUCCESS;
}

static unsigned attribute_of(VAProfile profile, VAConfigAttribType type) {
    const unsigned headers = VA_ENC_PACKED_HEADER_SEQUENCE | VA_ENC_PACKED_HEADER_SLICE;
    switch (type) {
    case VAConfigAttribRTFormat:
        return VA_RT_FORMAT_YUV420 | VA_RT_FORMAT_YUV420_10;
    case VAConfigAttribRateControl:
        return stand_in.vaapi.modes;
    case VAConfigAttribEncMaxRefFrames:
        return 1; /* and none for B-frames */
    case VAConfigAttribEncPackedHeaders:
        return profile == VAProfileH264High ? VA_ENC_PACKED_HEADER_NONE : headers;
    default:
        return VA_ATTRIB_NOT_SUPPORTED;
    }
}

VAStatus vaGetConfigAttributes(VADisplay display, VAProfile profile, VAEntrypoint entry,
                               VAConfigAttrib *attributes, int count) {
    for (int i = 0; i < count; i++)
        attributes[i].value = attribute_of(profile, attributes[i].type);
    return VA_STATUS_SUCCESS;
}

VAStatus vaCreateConfig(VADisplay display, VAProfile profile, VAEntrypoint entry,
                        VAConfigAttrib *attributes, int count, VAConfigID *id) {
    make(id, 0)->profile = profile;
    for (int i = 0; i < count; i++)
        if (attributes[i].type == VAConfigAttribRateControl)
            stand_in.vaapi.mode = attributes[i].value;
    return VA_STATUS_SUCCESS;
}

VAStatus vaDestroyConfig(VADisplay display, VAConfigID id) {
    return destroy(id);
}

VAStatus vaQuerySurfaceAttributes(VADisplay display, VAConfigID config, VASurfaceAttrib *attributes,
                                  unsigned *count) {
    if (attributes)
        *attributes = (VASurfaceAttrib){.type = VASurfaceAttribMaxWidth,
                                        .value.value.i = STAND_IN_MOST_WIDTH};
    *count = 1;
    return VA_STATUS_SUCCESS;
}

VAStatus vaCreateContext(VADisplay display, VAConfigID config, int width, int height, int flags,
                         VASurfaceID *surfaces, int count, VAContextID *id) {
    make(id, 0)->profile = objects[config]->profile;
    return VA_STATUS_SUCCESS;
}

VAStatus vaDestroyContext(VADisplay display, VAContextID id) {
    return destroy(id);
}

VAStatus vaCreateSurfaces(VADisplay display, unsigned format, unsigned width, unsigned height,
                          VASurfaceID *ids, unsigned count, VASurfaceAttrib *attributes,
                          unsigned attribute_count) {
    const bool deep = format == VA_RT_FORMAT_YUV420_10;
    const size_t pitch = (width << deep) + PADDING;
    for (unsigned i = 0; i < count; i++) {
        struct object *surface = make(&ids[i], pitch * height * 3 / 2);
        surface->fourcc = deep ? VA_FOURCC_P010 : VA_FOURCC_NV12;
        surface->width = (int)width;
        surface->height = (int)height;
        surface->pitch = (int)pitch;
    }
    return VA_STATUS_SUCCESS;
}

VAStatus vaDestroySurfaces(VADisplay display, VASurfaceID *ids, int count) {
    for (int i = 0; i < count; i++)
        destroy(ids[i]);
    return VA_STATUS_SUCCESS;
}

VAStatus vaSyncSurface(VADisplay display, VASurfaceID id) {
    return VA_STATUS_SUCCESS;
}

VAStatus vaSyncBuffer(VADisplay display, VABufferID id, uint64_t timeout_ns) {
    return VA_STATUS_SUCCESS;
}

/* The image's buffer is the surface itself. */
VAStatus vaDeriveImage(VADisplay display, VASurfaceID id, VAImage *image) {
    const struct object *surface = objects[id];
    *image = (VAImage){.image_id = id,
                       .buf = id,
                       .format.fourcc = surface->fourcc,
                       .num_planes = 2,
                       .pitches = {surface->pitch, surface->pitch},
                       .offsets = {0, surface->pitch * surface->height}};
    return VA_STATUS_SUCCESS;
}

VAStatus vaDestroyImage(VADisplay display, VAImageID id) {
    return VA_STATUS_SUCCESS;
}

VAStatus vaCreateBuffer(VADisplay display, VAContextID context, VABufferType type, unsigned size,
                        unsigned count, void *data, VABufferID *id) {
    struct object *buffer = make(id, (size_t)size * count);
    buffer->type = type;
    if (data)
        memcpy(buffer->bytes, data, buffer->size);
    return VA_STATUS_SUCCESS;
}

VAStatus vaDestroyBuffer(VADisplay display, VABufferID id) {
    return destroy(id);
}

VAStatus vaMapBuffer(VADisplay display, VABufferID id, void **address) {
    struct object *buffer = objects[id];
    *address = buffer->type == VAEncCodedBufferType ? (void *)&buffer->segment : buffer->bytes;
    return VA_STATUS_SUCCESS;
}

/* FFmpeg calls this one if its libva has it. */
VAStatus vaMapBuffer2(VADisplay display, VABufferID id, void **address, uint32_t flags) {
    return vaMapBuffer(display, id, address);
}

VAStatus vaUnmapBuffer(VADisplay display, VABufferID id) {
    return VA_STATUS_SUCCESS;
}

VAStatus vaBeginPicture(VADisplay display, VAContextID context, VASurfaceID surface) {
    current.surface = objects[surface];
    current.headers_size = 0;
    return VA_STATUS_SUCCESS;
}

static void read_buffer(const struct object *buffer, bool h264) {
    const VAEncPictureParameterBufferH264 *avc = (const void *)buffer->bytes;
    const VAEncPictureParameterBufferHEVC *hevc = (const void *)buffer->bytes;
    const VAEncMiscParameterBuffer *other = (const void *)buffer->bytes;
    if (buffer->type == VAEncPictureParameterBufferType) {
        current.output = objects[h264 ? avc->coded_buf : hevc->coded_buf];
        stand_in.vaapi.quantiser = h264 ? avc->pic_init_qp : hevc->pic_init_qp;
    } else if (buffer->type == VAEncPackedHeaderDataBufferType) {
        memcpy(current.headers + current.headers_size, buffer->bytes, buffer->size);
        current.headers_size += buffer->size;
    } else if (buffer->type == VAEncMiscParameterBufferType &&
               other->type == VAEncMiscParameterTypeRateControl) {
        const VAEncMiscParameterRateControl *rate = (const void *)other->data;
        stand_in.vaapi.bits_a_second = rate->bits_per_second;
        stand_in.vaapi.quality_factor = (int)rate->ICQ_quality_factor;
    }
}

VAStatus vaRenderPicture(VADisplay display, VAContextID context, VABufferID *ids, int count) {
    for (int i = 0; i < count; i++)
        read_buffer(objects[ids[i]], objects[context]->profile == VAProfileH264High);
    return VA_STATUS_SUCCESS;
}

static uint8_t *code_h264(uint8_t *to, const struct object *surface, int order) {
    if (order == 0)
        to = pcm_write_headers(to, surface->width, surface->height, false);
    return pcm_write_picture(to, &(struct pcm_picture){.nv12 = surface->bytes,
                                                       .width = surface->width,
                                                       .height = surface->height,
                                                       .pitch = surface->pitch,
                                                       .order = order,
                                                       .references = order});
}

static uint8_t *code_hevc(uint8_t *to, const struct object *surface) {
    uint16_t *samples = stand_in.vaapi.first_samples;
    memcpy(samples, surface->bytes, sizeof *samples);
    memcpy(samples + 1, surface->bytes + surface->pitch * surface->height, 2 * sizeof *samples);
    return mempcpy(to, current.headers, current.headers_size);
}

VAStatus vaEndPicture(VADisplay display, VAContextID id) {
    if (stand_in.vaapi.fault == FAULT_FIRST_FRAME)
        return VA_STATUS_ERROR_UNKNOWN;
    struct object *context = objects[id];
    uint8_t *start = current.output->bytes;
    const uint8_t *end = context->profile == VAProfileH264High
                             ? code_h264(start, current.surface, context->coded++)
                             : code_hevc(start, current.surface);
    current.output->segment = (VACodedBufferSegment){.size = end - start, .buf = start};
    return VA_STATUS_SUCCESS;
}
