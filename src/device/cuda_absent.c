/* A build without the toolkit: no CUDA device, and so never a meter. */
#include "device/sources.h"

int gltap_cuda_devices(gltap_device *devices) {
    (void)devices;
    return 0;
}

gltap_status gltap_device_check_cuda(void) {
    return FAIL(GLTAP_ERR_UNSUPPORTED, "gltap was built without CUDA; to measure an NVIDIA GPU, "
                                       "build it with the CUDA toolkit and -DGLTAP_CUDA=ON");
}

gltap_status gltap_meter_open(const gltap_device *device, gltap_meter **meter) {
    if (meter)
        *meter = NULL;
    if (!device || !meter)
        return FAIL(GLTAP_ERR_ARGUMENT, "gltap_meter_open needs `device` and `meter`");
    return gltap_device_check_cuda();
}

void gltap_meter_close(gltap_meter *meter) {
    (void)meter;
}

static gltap_status refuse(const gltap_meter *meter, gltap_timing *timing) {
    (void)meter;
    if (timing)
        *timing = (gltap_timing){0};
    return FAIL(GLTAP_ERR_ARGUMENT, "this call needs a meter, and a build without CUDA has none");
}

gltap_status gltap_meter_transfer(gltap_meter *meter, gltap_direction direction,
                                  gltap_host_memory memory, size_t size, gltap_timing *timing) {
    (void)direction;
    (void)memory;
    (void)size;
    return refuse(meter, timing);
}

gltap_status gltap_meter_copy(gltap_meter *meter, gltap_copier copier, gltap_timing *timing) {
    (void)copier;
    return refuse(meter, timing);
}

gltap_status gltap_meter_face(gltap_meter *meter, gltap_face face, gltap_face_copier copier,
                              bool on_stream, gltap_timing *timing) {
    (void)face;
    (void)copier;
    (void)on_stream;
    return refuse(meter, timing);
}

gltap_status gltap_meter_link(gltap_meter *meter, gltap_link *link) {
    (void)link;
    return refuse(meter, NULL);
}
