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

static _Atomic bool recorder_gone;
static _Atomic int64_t next_check_ns;

static bool recorder_is_there(void) {
    struct stat status;
    return stat(place.path, &status) == 0 && status.st_dev == place.device &&
           status.st_ino == place.inode;
}

void *sender_map(size_t offset, size_t size) {
    const int descriptor = recorder_is_there() ? open(place.path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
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
    channel = sender_map(0, sizeof *channel);
    if (!channel)
        return NULL;
    if (channel->magic != CHANNEL_MAGIC) {
        munmap(channel, sizeof *channel);
        return NULL;
    }
    order = channel->order;
    return channel;
}

bool sender_may_wait(void) {
    return order.taps[0].when_full == GLTAP_FULL_BLOCK;
}

/* A running recorder reads its reports at once, so we look for it only when they pile up or when
 * we may be waiting for it. */
bool sender_wanted(void) {
    enum { SUSPICIOUS = 2 };
    if (recorder_gone || channel->stopped)
        return false;
    if (sender_may_wait() || channel->next_ticket - channel->next_to_read > SUSPICIOUS) {
        const int64_t now = gltap_now_ns();
        if (now >= next_check_ns) {
            next_check_ns = now + SECOND / 4;
            if (!recorder_is_there())
                recorder_gone = true;
        }
    }
    return !recorder_gone;
}

bool sender_send(const struct channel_report *report) {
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
