#include "tools/record/frame_log.h"

#include "tools/frame_csv.h"

#include <inttypes.h>

static void write_line(const struct frame_log *frame_log, const struct channel_report *report) {
    const frame_stream stream = {.name = frame_log->program.bytes,
                                 .method = gltap_method_name((gltap_method)report->method),
                                 .pacing = "program",
                                 .renderer = frame_log->renderer.bytes,
                                 .format = frame_log->format,
                                 .width = report->width,
                                 .height = report->height};
    const frame_time time = {.index = (int64_t)report->number,
                             .submit_ns = report->submit_ns - frame_log->start_ns,
                             .call_ns = report->call_ns,
                             .latency_ns =
                                 report->dropped ? -1 : report->ready_ns - report->submit_ns,
                             .dropped = report->dropped};
    frame_csv_write(frame_log->csv, &stream, &time);
}

/* No report has a width of 0, so that marks a free place. */
static struct channel_report *place_of(struct frame_log *frame_log, uint64_t number) {
    return &frame_log->waiting[number % FRAME_LOG_WAITING];
}

static void advance(struct frame_log *frame_log) {
    struct channel_report *next = place_of(frame_log, frame_log->next_number++);
    if (next->width)
        write_line(frame_log, next);
    next->width = 0;
}

void frame_log_flush(struct frame_log *frame_log) {
    for (int i = 0; frame_log->csv && i < FRAME_LOG_WAITING; i++)
        advance(frame_log);
}

static void write_in_order(struct frame_log *frame_log, const struct channel_report *report) {
    if (report->number < frame_log->next_number) {
        write_line(frame_log, report);
        return;
    }
    /* Stop waiting for frames that are too far behind; they were lost. */
    for (int i = 0;
         i < FRAME_LOG_WAITING && report->number - frame_log->next_number >= FRAME_LOG_WAITING; i++)
        advance(frame_log);
    if (report->number - frame_log->next_number >= FRAME_LOG_WAITING)
        frame_log->next_number = report->number;
    *place_of(frame_log, report->number) = *report;
    while (place_of(frame_log, frame_log->next_number)->width)
        advance(frame_log);
}

void frame_log_add(struct frame_log *frame_log, const struct channel_report *report) {
    timings_add(&frame_log->calls, report->call_ns);
    if (report->dropped) {
        frame_log->dropped++;
    } else {
        frame_log->frames++;
        timings_add(&frame_log->latencies, report->ready_ns - report->submit_ns);
    }
    frame_log->last = *report;
    if (frame_log->csv)
        write_in_order(frame_log, report);
}

static void print_times(const char *name, const timings *times) {
    fprintf(stderr, "%-*smedian %.3f ms, p99 %.3f ms, worst %.3f ms\n", FRAME_LOG_LABEL_WIDTH, name,
            (double)timings_percentile(times, 50) / 1e6,
            (double)timings_percentile(times, 99) / 1e6, (double)times->worst_ns / 1e6);
}

void frame_log_summarise(const struct frame_log *frame_log, uint64_t lost) {
    fprintf(stderr, "source   %dx%d %s by %s, from %s\n", frame_log->last.width,
            frame_log->last.height, gltap_format_name(frame_log->format),
            gltap_method_name((gltap_method)frame_log->last.method), frame_log->renderer.bytes);
    fprintf(stderr, "frames   %" PRIu64 " captured, %" PRIu64 " dropped", frame_log->frames,
            frame_log->dropped);
    if (lost)
        fprintf(stderr, ", %" PRIu64 " lost on the way", lost);
    fputc('\n', stderr);
    print_times("call", &frame_log->calls);
    print_times("latency", &frame_log->latencies);
}
