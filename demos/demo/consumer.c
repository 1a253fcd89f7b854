#include "consumer.h"

static void check(struct consumer *consumer, const gltap_frame *frame) {
    pattern_fault fault = {"it came twice, or out of order"};
    bool in_order = frame->tag != FRAME_COUNTED || frame->pts >= consumer->next_number;
    if (in_order && pattern_check(consumer->expected, frame, (uint32_t)frame->pts, &fault))
        return;
    if (consumer->wrong++ == 0) {
        consumer->first_wrong = frame->pts;
        consumer->first_fault = fault;
    }
}

void consumer_take(const gltap_frame *frame, void *user) {
    struct consumer *consumer = user;
    const int64_t start_ns = gltap_now_ns();
    if (consumer->expected)
        check(consumer, frame);
    if (frame->tag == FRAME_COUNTED) {
        timings_add(&consumer->check, gltap_now_ns() - start_ns);
        timings_add(&consumer->call, frame->call_ns);
        timings_add(&consumer->latency, frame->ready_ns - frame->submit_ns);
        consumer->next_number = frame->pts + 1;
        consumer->received++;
    } else if (gltap_retain(consumer->tap, frame) == GLTAP_OK) {
        consumer->held = frame;
    }
}
