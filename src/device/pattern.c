/* The data that is copied, and the proof that it arrived. */
#include "device/meter.h"

void gltap_pattern_write(uint64_t *words, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++)
        words[i] = pattern_word(first + i);
}

gltap_status gltap_pattern_check(const uint64_t *words, size_t first, size_t count) {
    uint64_t difference = 0;
    for (size_t i = 0; i < count; i++)
        difference |= words[i] ^ pattern_word(first + i);
    if (difference == 0)
        return GLTAP_OK;
    return FAIL(GLTAP_ERR_DEVICE, "the copied data is wrong; suspect the GPU's memory, an "
                                  "overclock, or the riser or cable");
}

gltap_status gltap_meter_move(const gltap_meter *meter, void *target, const void *source,
                              size_t size, enum cudaMemcpyKind kind) {
    TRY(RUNTIME_CALL(cudaMemcpyAsync, target, source, size, kind, meter->cuda.stream));
    return RUNTIME_CALL(cudaStreamSynchronize, meter->cuda.stream);
}

gltap_status gltap_meter_clear(const gltap_meter *meter, void *memory, size_t size) {
    TRY(RUNTIME_CALL(cudaMemsetAsync, memory, 0, size, meter->cuda.stream));
    return RUNTIME_CALL(cudaStreamSynchronize, meter->cuda.stream);
}

static size_t next_piece(size_t done, size_t size) {
    return size - done < STAGING_BYTES ? size - done : STAGING_BYTES;
}

gltap_status gltap_meter_fill(const gltap_meter *meter, void *memory, size_t size) {
    for (size_t done = 0; done < size; done += STAGING_BYTES) {
        const size_t piece = next_piece(done, size);
        gltap_pattern_write(meter->staging, done / 8, piece / 8);
        TRY(gltap_meter_move(meter, (uint8_t *)memory + done, meter->staging, piece,
                             cudaMemcpyHostToDevice));
    }
    return GLTAP_OK;
}

gltap_status gltap_meter_check(const gltap_meter *meter, const void *memory, size_t size) {
    for (size_t done = 0; done < size; done += STAGING_BYTES) {
        const size_t piece = next_piece(done, size);
        TRY(gltap_meter_move(meter, meter->staging, (const uint8_t *)memory + done, piece,
                             cudaMemcpyDeviceToHost));
        TRY(gltap_pattern_check(meter->staging, done / 8, piece / 8));
    }
    return GLTAP_OK;
}
