/* libjpeg-turbo on one core, from pixels that are already in host memory. */
#include "tools/bench/contender.h"

#include "tools/bench/libjpeg.h"

static gltap_status open_encoder(struct contender *contender) {
    struct row *row = contender->row;
    if (!libjpeg_version())
        return CONTENDER_FAIL(contender, GLTAP_ERR_UNSUPPORTED,
                              "this program was built without it; install libjpeg-dev and rebuild");
    contender->state =
        libjpeg_encoder_create(&contender->stage->pictures, row->format, row->quality);
    if (!contender->state)
        return CONTENDER_FAIL(contender, GLTAP_ERR_MEMORY, "out of host memory");
    contender->slot_count = 1;
    text_add(&row->reason, "It is libjpeg-turbo %s on one core, from pixels in host memory.",
             libjpeg_version());
    return GLTAP_OK;
}

static gltap_status submit(struct contender *contender) {
    const struct stage *stage = contender->stage;
    jpeg_file file;
    if (!libjpeg_encode(contender->state, contender->row->scene,
                        pictures_index(&stage->pictures, stage->number), &file, &contender->error))
        return GLTAP_ERR_MEMORY;
    contender->last = (struct arrival){stage->number, gltap_now_ns(), file.data, file.size, NULL};
    return GLTAP_OK;
}

static int64_t transferred(struct contender *contender) {
    (void)contender;
    return 0;
}

static void close_encoder(struct contender *contender) {
    libjpeg_encoder_destroy(contender->state);
}

const contender_calls contender_libjpeg = {
    .open = open_encoder,
    .submit = submit,
    .receive = contender_receive_last,
    .close = close_encoder,
    .transferred = transferred,
};
