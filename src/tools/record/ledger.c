#include "tools/record/ledger.h"

#include "tools/frame_csv.h"

#include <inttypes.h>

static void write_line(const ledger *book, const struct channel_report *report) {
    const frame_stream stream = {.name = book->program,
                                 .method = gltap_method_name((gltap_method)report->method),
                                 .pacing = "program",
                                 .renderer = book->renderer.bytes,
                                 .format = book->format,
                                 .width = report->width,
                                 .height = report->height};
    const frame_time time = {.index = (int64_t)report->number,
                             .submit_ns = report->submit_ns - book->start_ns,
                             .call_ns = report->call_ns,
                             .latency_ns =
                                 report->dropped ? -1 : report->ready_ns - report->submit_ns,
                             .dropped = report->dropped};
    frame_csv_write(book->csv, &stream, &time);
}

/* No report has a width of 0, so that marks a free place. */
static struct channel_report *place_of(ledger *book, uint64_t number) {
    return &book->waiting[number % LEDGER_WAITING];
}

static void advance(ledger *book) {
    struct channel_report *next = place_of(book, book->next_number++);
    if (next->width)
        write_line(book, next);
    next->width = 0;
}

void ledger_flush(ledger *book) {
    for (int i = 0; book->csv && i < LEDGER_WAITING; i++)
        advance(book);
}

static void write_in_order(ledger *book, const struct channel_report *report) {
    if (report->number < book->next_number) {
        write_line(book, report);
        return;
    }
    /* Gives up on frames that were lost. */
    for (int i = 0; i < LEDGER_WAITING && report->number - book->next_number >= LEDGER_WAITING; i++)
        advance(book);
    if (report->number - book->next_number >= LEDGER_WAITING)
        book->next_number = report->number;
    *place_of(book, report->number) = *report;
    while (place_of(book, book->next_number)->width)
        advance(book);
}

void ledger_add(ledger *book, const struct channel_report *report) {
    timings_add(&book->calls, report->call_ns);
    if (report->dropped) {
        book->dropped++;
    } else {
        book->frames++;
        timings_add(&book->latencies, report->ready_ns - report->submit_ns);
    }
    book->last = *report;
    if (book->csv)
        write_in_order(book, report);
}

static void print_times(const char *name, const timings *all) {
    fprintf(stderr, "%-9smedian %.3f ms, p99 %.3f ms, worst %.3f ms\n", name,
            (double)timings_percentile(all, 50) / 1e6, (double)timings_percentile(all, 99) / 1e6,
            (double)all->worst_ns / 1e6);
}

void ledger_summarise(const ledger *book, uint64_t lost) {
    fprintf(stderr, "source   %dx%d %s by %s, from %s\n", book->last.width, book->last.height,
            gltap_format_name(book->format), gltap_method_name((gltap_method)book->last.method),
            book->renderer.bytes);
    fprintf(stderr, "frames   %" PRIu64 " captured, %" PRIu64 " dropped", book->frames,
            book->dropped);
    if (lost)
        fprintf(stderr, ", %" PRIu64 " lost on the way", lost);
    fputc('\n', stderr);
    print_times("call", &book->calls);
    print_times("latency", &book->latencies);
}
