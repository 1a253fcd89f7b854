#include "consumer.h"

static void check(consumer *sink, const gltap_frame *frame) {
    pattern_fault fault = {"it came twice, or out of order"};
    bool in_order = frame->tag != FRAME_COUNTED || frame->pts >= sink->next_number;
    if (in_order && pattern_check(sink->expected, frame, (uint32_t)frame->pts, &fault))
        return;
    if (sink->wrong++ == 0) {
        sink->first_wrong = frame->pts;
        sink->first_fault = fault;
    }
}

void consumer_take(const gltap_frame *frame, void *user) {
    consumer *sink = user;
    const int64_t start_ns = gltap_now_ns();
    if (sink->expected)
        check(sink, frame);
    if (frame->tag == FRAME_COUNTED) {
        timings_add(&sink->check, gltap_now_ns() - start_ns);
        timings_add(&sink->call, frame->call_ns);
        timings_add(&sink->latency, frame->ready_ns - frame->submit_ns);
        sink->next_number = frame->pts + 1;
        sink->received++;
    } else if (gltap_retain(sink->tap, frame) == GLTAP_OK) {
        sink->held[sink->held_count++] = frame;
    }
}

void consumer_release(consumer *sink) {
    while (sink->held_count > 0)
        gltap_release(sink->tap, sink->held[--sink->held_count]);
}
