/* libnvidia-encode.so.1. It takes NV12, and orders B-frames as the real one does: their bitstream
 * buffers wait for the next P-frame, and are then filled in the order of decoding. */
#include "stand_in.h"

#include <string.h>

enum { MOST_WAITING = 8 };

struct output {
    size_t size;
    uint64_t time;
    NV_ENC_PIC_TYPE type;
    uint8_t bytes[];
};

struct input {
    uint8_t *nv12;
    int pitch;
    uint8_t own[]; /* unless it is CUDA's */
};

struct session {
    int width, height, b_frames;
    int coded, references;
    NV_ENC_PIC_PARAMS waiting[MOST_WAITING];
    int waiting_count;
};

static NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS *asked, void **session) {
    if (stand_in.nvenc.fault == FAULT_NO_ENCODER)
        return NV_ENC_ERR_UNSUPPORTED_DEVICE;
    *session = stand_in_make(sizeof(struct session));
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS destroy_session(void *session) {
    stand_in_destroy(session);
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS count_formats(void *session, uint32_t *count) {
    *count = 1;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS list_formats(void *session, GUID *formats, uint32_t room, uint32_t *count) {
    *formats = NV_ENC_CODEC_H264_GUID;
    return count_formats(session, count);
}

static NVENCSTATUS get_ability(void *session, GUID format, NV_ENC_CAPS_PARAM *asked, int *value) {
    const NV_ENC_CAPS ability = asked->capsToQuery;
    *value = ability != NV_ENC_CAPS_SUPPORT_10BIT_ENCODE;
    if (ability == NV_ENC_CAPS_WIDTH_MAX || ability == NV_ENC_CAPS_HEIGHT_MAX)
        *value = STAND_IN_MOST_WIDTH;
    if (ability == NV_ENC_CAPS_NUM_MAX_BFRAMES)
        *value = 4;
    return NV_ENC_SUCCESS;
}

/* Its presets have three B-frames. */
static NVENCSTATUS get_preset(void *session, GUID format, GUID preset, NV_ENC_TUNING_INFO tuning,
                              NV_ENC_PRESET_CONFIG *config) {
    config->presetCfg.frameIntervalP = 4;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS initialize(void *user, NV_ENC_INITIALIZE_PARAMS *asked) {
    struct session *session = user;
    session->width = (int)asked->encodeWidth;
    session->height = (int)asked->encodeHeight;
    session->b_frames = asked->encodeConfig->frameIntervalP - 1;
    stand_in.nvenc.preset = asked->presetGUID;
    stand_in.nvenc.config = *asked->encodeConfig;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS set_streams(void *session, NV_ENC_CUSTREAM_PTR in, NV_ENC_CUSTREAM_PTR out) {
    return NV_ENC_SUCCESS;
}

static const char *get_error(void *session) {
    return "the stand-in refused";
}

static NVENCSTATUS get_headers(void *user, NV_ENC_SEQUENCE_PARAM_PAYLOAD *asked) {
    const struct session *session = user;
    uint8_t *start = asked->spsppsBuffer;
    *asked->outSPSPPSPayloadSize =
        pcm_write_headers(start, session->width, session->height, session->b_frames > 0) - start;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS create_input(void *session, NV_ENC_CREATE_INPUT_BUFFER *asked) {
    if (asked->bufferFmt != NV_ENC_BUFFER_FORMAT_NV12)
        return NV_ENC_ERR_UNSUPPORTED_PARAM;
    const size_t pitch = asked->width + 42; /* unlike any of gltap's strides */
    struct input *input = stand_in_make(sizeof *input + pitch * asked->height * 3 / 2);
    input->nv12 = input->own;
    input->pitch = (int)pitch;
    asked->inputBuffer = input;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS lock_input(void *session, NV_ENC_LOCK_INPUT_BUFFER *asked) {
    const struct input *input = asked->inputBuffer;
    asked->bufferDataPtr = input->nv12;
    asked->pitch = input->pitch;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS register_input(void *session, NV_ENC_REGISTER_RESOURCE *asked) {
    if (asked->bufferFormat != NV_ENC_BUFFER_FORMAT_NV12)
        return NV_ENC_ERR_UNSUPPORTED_PARAM;
    struct input *input = asked->registeredResource = stand_in_make(sizeof *input);
    input->nv12 = asked->resourceToRegister;
    input->pitch = (int)asked->pitch;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS map_input(void *session, NV_ENC_MAP_INPUT_RESOURCE *asked) {
    asked->mappedResource = asked->registeredResource;
    asked->mappedBufferFmt = NV_ENC_BUFFER_FORMAT_NV12;
    stand_in.nvenc.device_frames++;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS create_output(void *user, NV_ENC_CREATE_BITSTREAM_BUFFER *asked) {
    const struct session *session = user;
    asked->bitstreamBuffer =
        stand_in_make(sizeof(struct output) + pcm_most_bytes(session->width, session->height));
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS lock_output(void *session, NV_ENC_LOCK_BITSTREAM *asked) {
    struct output *output = asked->outputBitstream;
    asked->bitstreamBufferPtr = output->bytes;
    asked->bitstreamSizeInBytes = output->size;
    asked->outputTimeStamp = output->time;
    asked->pictureType = output->type;
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS unlock_buffer(void *session, void *buffer) {
    return NV_ENC_SUCCESS;
}

static NVENCSTATUS destroy_buffer(void *session, void *buffer) {
    stand_in_destroy(buffer);
    return NV_ENC_SUCCESS;
}

/* The newest frame is coded first, and the others are B-frames. */
static void code_waiting(struct session *session) {
    for (int place = 0; place < session->waiting_count; place++) {
        const int index = (place ? place : session->waiting_count) - 1;
        const struct input *input = session->waiting[index].inputBuffer;
        const struct pcm_picture picture = {.nv12 = input->nv12,
                                            .width = session->width,
                                            .height = session->height,
                                            .pitch = input->pitch,
                                            .order = session->coded + index,
                                            .references = session->references,
                                            .b_frame = place > 0};
        struct output *output = session->waiting[place].outputBitstream;
        output->size = pcm_write_picture(output->bytes, &picture) - output->bytes;
        output->time = session->waiting[index].inputTimeStamp;
        output->type = place ? NV_ENC_PIC_TYPE_B : NV_ENC_PIC_TYPE_P;
        if (picture.order == 0)
            output->type = NV_ENC_PIC_TYPE_IDR;
        session->references += !picture.b_frame;
    }
    session->coded += session->waiting_count;
    session->waiting_count = 0;
}

static NVENCSTATUS encode(void *user, NV_ENC_PIC_PARAMS *asked) {
    struct session *session = user;
    if (stand_in.nvenc.fault == FAULT_FIRST_FRAME)
        return NV_ENC_ERR_GENERIC;
    if (!(asked->encodePicFlags & NV_ENC_PIC_FLAG_EOS)) {
        session->waiting[session->waiting_count++] = *asked;
        if (session->coded > 0 && session->waiting_count <= session->b_frames)
            return NV_ENC_ERR_NEED_MORE_INPUT;
    }
    code_waiting(session);
    return NV_ENC_SUCCESS;
}

/* It claims any version, so that it gets to see which one FFmpeg was built for. */
NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t *version) {
    *version = stand_in.nvenc.fault == FAULT_OLD_DRIVER ? 0 : UINT32_MAX;
    return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST *functions) {
    stand_in.nvenc.other_version = functions->version != NV_ENCODE_API_FUNCTION_LIST_VER;
    if (stand_in.nvenc.other_version)
        return NV_ENC_ERR_INVALID_VERSION;
    functions->nvEncOpenEncodeSessionEx = open_session;
    functions->nvEncDestroyEncoder = destroy_session;
    functions->nvEncGetEncodeGUIDCount = count_formats;
    functions->nvEncGetEncodeGUIDs = list_formats;
    functions->nvEncGetEncodeCaps = get_ability;
    functions->nvEncGetEncodePresetConfigEx = get_preset;
    functions->nvEncInitializeEncoder = initialize;
    functions->nvEncSetIOCudaStreams = set_streams;
    functions->nvEncGetLastErrorString = get_error;
    functions->nvEncGetSequenceParams = get_headers;
    functions->nvEncCreateInputBuffer = create_input;
    functions->nvEncLockInputBuffer = lock_input;
    functions->nvEncUnlockInputBuffer = unlock_buffer;
    functions->nvEncDestroyInputBuffer = destroy_buffer;
    functions->nvEncRegisterResource = register_input;
    functions->nvEncMapInputResource = map_input;
    functions->nvEncUnmapInputResource = unlock_buffer;
    functions->nvEncUnregisterResource = destroy_buffer;
    functions->nvEncCreateBitstreamBuffer = create_output;
    functions->nvEncLockBitstream = lock_output;
    functions->nvEncUnlockBitstream = unlock_buffer;
    functions->nvEncDestroyBitstreamBuffer = destroy_buffer;
    functions->nvEncEncodePicture = encode;
    return NV_ENC_SUCCESS;
}
