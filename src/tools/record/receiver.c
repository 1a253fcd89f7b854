#include "tools/record/receiver.h"

#include "platform/system.h"
#include "tools/common/options.h"

#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* `ulimit -f` also limits the size of a memfd. */
static uint64_t room_for_slots(uint64_t wanted) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur <= CHANNEL_SLOTS_OFFSET)
        return wanted;
    const uint64_t room = limit.rlim_cur - CHANNEL_SLOTS_OFFSET;
    return room < wanted ? room : wanted;
}

static bool make_memory(struct receiver *receiver) {
    receiver->descriptor = memfd_create("gltap-record", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* Unsealed, the program could shrink it, and our next read would be a SIGBUS. */
    if (receiver->descriptor < 0 || fchmod(receiver->descriptor, S_IRUSR | S_IWUSR) != 0 ||
        ftruncate(receiver->descriptor,
                  (off_t)(CHANNEL_SLOTS_OFFSET + receiver->order.slots_bytes)) != 0 ||
        fcntl(receiver->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return false;
    void *memory = mmap(NULL, sizeof *receiver->channel, PROT_READ | PROT_WRITE, MAP_SHARED,
                        receiver->descriptor, 0);
    receiver->channel = memory == MAP_FAILED ? NULL : memory;
    return receiver->channel != NULL;
}

/* Opens the memory as the hook will, because the hook could not report a failure to do so. */
static bool find_address(struct receiver *receiver) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), receiver->descriptor);
    struct stat status;
    const int again = stat(path, &status) == 0 ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (again < 0) {
        warn("recording needs /proc, but cannot open %s", path);
        return false;
    }
    close(again);
    snprintf(receiver->address, sizeof receiver->address, "%llu:%llu:%s",
             (unsigned long long)status.st_dev, (unsigned long long)status.st_ino, path);
    return true;
}

bool receiver_open(struct receiver *receiver, const struct channel_order *order) {
    *receiver = (struct receiver){.order = *order, .opened_ns = gltap_now_ns()};
    receiver->order.slots_bytes = room_for_slots(order->slots_bytes);
    if (!make_memory(receiver)) {
        warn("cannot make shared memory (see `ulimit -f` and `ulimit -v`)");
        return false;
    }
    receiver->channel->magic = CHANNEL_MAGIC;
    receiver->channel->order = receiver->order;
    return find_address(receiver);
}

static void unmap_slots(struct receiver *receiver) {
    if (receiver->slots)
        munmap((void *)receiver->slots, receiver->layout.stride * (size_t)receiver->layout.count);
    receiver->slots = NULL;
}

void receiver_close(struct receiver *receiver) {
    unmap_slots(receiver);
    if (receiver->channel)
        munmap(receiver->channel, sizeof *receiver->channel);
    if (receiver->descriptor >= 0)
        close(receiver->descriptor);
}

void receiver_wait(struct receiver *receiver, int64_t timeout_ns) {
    const struct timespec timeout = {timeout_ns / SECOND, timeout_ns % SECOND};
    syscall(SYS_futex, &receiver->channel->bell, FUTEX_WAIT, receiver->bell, &timeout, NULL, 0);
    receiver->bell = receiver->channel->bell;
}

void receiver_wake(struct receiver *receiver) {
    receiver->channel->bell++;
    syscall(SYS_futex, &receiver->channel->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static bool fits(const struct channel_report *report, const gltap_frame *layout) {
    return option_format_is_jpeg(layout->format) ? report->size <= layout->size
                                                 : report->size == layout->size;
}

static bool map_slots(struct receiver *receiver, const struct channel_report *report) {
    gltap_frame frame;
    if (!channel_lay_out(&receiver->order, report, NULL, &frame) || !fits(report, &frame))
        return false;
    receiver->tap = report->tap;
    receiver->width = frame.width;
    receiver->height = frame.height;
    receiver->layout = channel_slots(&receiver->order, frame.size);
    if (!receiver->layout.count)
        return false;
    void *memory = mmap(NULL, receiver->layout.stride * (size_t)receiver->layout.count, PROT_READ,
                        MAP_SHARED, receiver->descriptor, CHANNEL_SLOTS_OFFSET);
    receiver->slots = memory == MAP_FAILED ? NULL : memory;
    return receiver->slots != NULL;
}

static struct parcel *unpack(struct receiver *receiver, const struct channel_report *report) {
    if (receiver->size_is_open &&
        (report->width != receiver->width || report->height != receiver->height))
        unmap_slots(receiver);
    if (!receiver->slots && !map_slots(receiver, report))
        return NULL;
    if (report->width != receiver->width || report->height != receiver->height ||
        report->tap != receiver->tap || report->slot < 0 || report->slot >= receiver->layout.count)
        return NULL;
    struct parcel *parcel = &receiver->parcels[report->slot];
    const uint8_t *memory = receiver->slots + receiver->layout.stride * (size_t)report->slot;
    if (parcel->held || !channel_lay_out(&receiver->order, report, memory, &parcel->frame) ||
        !fits(report, &parcel->frame))
        return NULL;
    parcel->frame.size = (size_t)report->size;
    parcel->held = true;
    parcel->taken = &receiver->channel->slot_taken[report->slot];
    return parcel;
}

void receiver_open_size(struct receiver *receiver) {
    if (!receiver->order.taps[0].width &&
        atomic_compare_exchange_strong(&receiver->channel->frame_sides, &(uint64_t){0},
                                       CHANNEL_SIDES_OPEN))
        receiver->size_is_open = true;
}

bool receiver_fix_size(struct receiver *receiver, const struct parcel *parcel) {
    const int width = parcel->frame.width, height = parcel->frame.height;
    const uint64_t sides = channel_sides(width, height);
    if (receiver->size_is_open && receiver->slots && width == receiver->width &&
        height == receiver->height &&
        atomic_compare_exchange_strong(&receiver->channel->frame_sides,
                                       &(uint64_t){sides | CHANNEL_SIDES_OPEN}, sides))
        receiver->size_is_open = false;
    return !receiver->size_is_open;
}

void receiver_release(void *user) {
    struct parcel *parcel = user;
    /* Read it first, because the parcel may be refilled as soon as it is not held. */
    _Atomic uint32_t *taken = parcel->taken;
    parcel->held = false;
    *taken = 0;
}

/* Times are checked too: one in the future would fill a Y4M file with repeats until then. */
static bool makes_sense(const struct receiver *receiver, const struct channel_report *report) {
    const int64_t now = gltap_now_ns();
    return report->submit_ns >= receiver->opened_ns && report->submit_ns <= now &&
           report->call_ns >= 0 && report->call_ns <= now - receiver->opened_ns &&
           (report->dropped ||
            (report->ready_ns >= report->submit_ns && report->ready_ns <= now)) &&
           report->width >= 1 && report->width <= OPTION_MAX_SIDE && report->height >= 1 &&
           report->height <= OPTION_MAX_SIDE && report->number < INT64_MAX && report->tap >= 0 &&
           report->tap < receiver->order.tap_count;
}

/* A sender that died between taking its ticket and stamping must not hold up the next one. */
static bool is_abandoned(struct receiver *receiver, bool last_call) {
    const uint64_t waiting = receiver->channel->next_ticket - receiver->next_ticket;
    if (waiting == 0 || waiting > CHANNEL_REPORTS)
        return false;
    if (!receiver->stuck_since_ns)
        receiver->stuck_since_ns = gltap_now_ns();
    return last_call || gltap_now_ns() - receiver->stuck_since_ns > SECOND;
}

bool receiver_take(struct receiver *receiver, bool last_call, struct channel_report *report,
                   struct parcel **parcel) {
    for (int tries = 0; tries < CHANNEL_REPORTS; tries++) {
        const struct channel_cell *cell =
            &receiver->channel->cells[receiver->next_ticket % CHANNEL_REPORTS];
        const bool stamped = cell->stamp == receiver->next_ticket + 1;
        if (!stamped && !is_abandoned(receiver, last_call))
            break;
        *report = *(const volatile struct channel_report *)&cell->report;
        receiver->channel->next_to_read = ++receiver->next_ticket;
        receiver->stuck_since_ns = 0;
        if (!stamped)
            continue;
        const bool valid = makes_sense(receiver, report);
        const bool bare = report->dropped || !receiver->order.slots_bytes;
        *parcel = valid && !bare ? unpack(receiver, report) : NULL;
        if (valid && (bare || *parcel))
            return true;
        receiver->refused++;
        if (report->slot >= 0 && report->slot < CHANNEL_MOST_SLOTS &&
            !receiver->parcels[report->slot].held)
            receiver->channel->slot_taken[report->slot] = 0;
    }
    return false;
}

static bool read_text(const struct channel_text *shared, uint32_t *edition, text *to) {
    const uint32_t latest = shared->edition;
    if (latest == *edition)
        return false;
    *edition = latest;
    char bytes[CHANNEL_TEXT + 1] = "";
    memcpy(bytes, shared->bytes, CHANNEL_TEXT);
    *to = (text){0};
    text_add(to, "%s", bytes);
    return true;
}

bool receiver_complaint(struct receiver *receiver, text *message) {
    return read_text(&receiver->channel->complaint, &receiver->complaint_edition, message);
}

bool receiver_renderer(struct receiver *receiver, text *name) {
    return read_text(&receiver->channel->renderer, &receiver->renderer_edition, name);
}

bool receiver_has_sender(const struct receiver *receiver) {
    const pid_t process = (pid_t)(receiver->channel->owner >> 32);
    return process > 0 && kill(process, 0) == 0;
}
