#include "tools/hook/sender.h"

#include "platform/system.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    unsigned long long device, inode;
    char path[64];
} place;
static struct channel *channel;
static struct channel_order order;

static uint8_t *_Atomic slots;
static _Atomic size_t slots_size;
static _Atomic bool recorder_gone;
static _Atomic int64_t next_check_ns;

static bool recorder_is_there(void) {
    struct stat status;
    return stat(place.path, &status) == 0 && status.st_dev == place.device &&
           status.st_ino == place.inode;
}

static void *map(off_t offset, size_t size) {
    const int descriptor = recorder_is_there() ? open(place.path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    close(descriptor);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

struct channel *sender_open(const char *address) {
    char *rest;
    place.device = strtoull(address, &rest, 10);
    place.inode = *rest == ':' ? strtoull(rest + 1, &rest, 10) : 0;
    if (*rest != ':')
        return NULL;
    snprintf(place.path, sizeof place.path, "%s", rest + 1);
    channel = map(0, sizeof *channel);
    if (!channel)
        return NULL;
    if (channel->magic != CHANNEL_MAGIC) {
        munmap(channel, sizeof *channel);
        return NULL;
    }
    order = channel->order;
    return channel;
}

static bool may_wait(void) {
    return order.taps[0].when_full == GLTAP_FULL_BLOCK;
}

/* A running recorder reads its reports at once, so we look for it only when they pile up or when
 * we may be waiting for it. */
bool sender_wanted(void) {
    enum { SUSPICIOUS = 2 };
    if (recorder_gone || channel->stopped)
        return false;
    if (may_wait() || channel->next_ticket - channel->next_to_read > SUSPICIOUS) {
        const int64_t now = gltap_now_ns();
        if (now >= next_check_ns) {
            next_check_ns = now + SECOND / 4;
            if (!recorder_is_there())
                recorder_gone = true;
        }
    }
    return !recorder_gone;
}

static bool post(const struct channel_report *report) {
    uint64_t ticket;
    do {
        const uint64_t first_unread = channel->next_to_read;
        ticket = channel->next_ticket;
        if (ticket - first_unread >= CHANNEL_REPORTS)
            return false;
    } while (!atomic_compare_exchange_weak(&channel->next_ticket, &ticket, ticket + 1));
    struct channel_cell *cell = &channel->cells[ticket % CHANNEL_REPORTS];
    cell->report = *report;
    cell->stamp = ticket + 1;
    channel->bell++;
    syscall(SYS_futex, &channel->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
    return true;
}

void sender_send_report(const struct channel_report *report) {
    post(report);
}

static bool map_slots(struct channel_slots layout) {
    const size_t size = layout.stride * (size_t)layout.count;
    if (!size) {
        sender_complain("the frames do not fit the shared memory, which is 4 GiB or `ulimit -f`; "
                        "give a smaller --size");
        return false;
    }
    size_t first_size = 0;
    if (atomic_compare_exchange_strong(&slots_size, &first_size, size)) {
        slots = map(CHANNEL_SLOTS_OFFSET, size);
        if (!slots)
            sender_complain("the program cannot map the shared memory; raise its `ulimit -v`");
    }
    return slots && slots_size == size;
}

static int take_slot(int count) {
    for (;;) {
        for (int slot = 0; slot < count; slot++) {
            if (!channel->slot_taken[slot] && !atomic_exchange(&channel->slot_taken[slot], 1))
                return slot;
        }
        if (!may_wait() || !sender_wanted())
            return CHANNEL_NO_SLOT;
        gltap_sleep(MILLISECOND);
    }
}

void sender_send_frame(const gltap_frame *frame, gltap_method method, int tap) {
    if (!sender_wanted())
        return;
    struct channel_report report = {.number = frame->tag,
                                    .submit_ns = frame->submit_ns,
                                    .call_ns = frame->call_ns,
                                    .ready_ns = frame->ready_ns,
                                    .size = frame->size,
                                    .width = frame->width,
                                    .height = frame->height,
                                    .method = (int32_t)method,
                                    .tap = tap,
                                    .slot = CHANNEL_NO_SLOT};
    gltap_frame fullest;
    if (order.slots_bytes && channel_lay_out(&order, &report, NULL, &fullest)) {
        const struct channel_slots layout = channel_slots(&order, fullest.size);
        if (map_slots(layout))
            report.slot = take_slot(layout.count);
        report.dropped = report.slot == CHANNEL_NO_SLOT;
        if (!report.dropped)
            memcpy(slots + layout.stride * (size_t)report.slot, frame->data, frame->size);
    }
    if (!post(&report) && report.slot != CHANNEL_NO_SLOT)
        channel->slot_taken[report.slot] = 0;
}

static void set_text(struct channel_text *text, const char *bytes) {
    if (strncmp(text->bytes, bytes, sizeof text->bytes - 1) == 0)
        return;
    snprintf(text->bytes, sizeof text->bytes, "%s", bytes);
    text->edition++;
}

void sender_set_renderer(const char *renderer) {
    set_text(&channel->renderer, renderer);
}

void sender_complain(const char *message) {
    set_text(&channel->complaint, message);
}

void sender_unmap_slots(void) {
    uint8_t *memory = atomic_exchange(&slots, NULL);
    if (memory)
        munmap(memory, slots_size);
}
