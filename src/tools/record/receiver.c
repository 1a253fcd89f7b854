#include "tools/record/receiver.h"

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

enum { SECOND = 1000000000 };

/* `ulimit -f` binds a memfd too. */
static uint64_t room_for_slots(uint64_t wanted) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur <= CHANNEL_SLOTS_OFFSET)
        return wanted;
    const uint64_t room = limit.rlim_cur - CHANNEL_SLOTS_OFFSET;
    return room < wanted ? room : wanted;
}

static bool make_memory(receiver *end) {
    end->descriptor = memfd_create("gltap-record", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* Unsealed, the program could shrink it, and our next read would be a SIGBUS. */
    if (end->descriptor < 0 || fchmod(end->descriptor, S_IRUSR | S_IWUSR) != 0 ||
        ftruncate(end->descriptor, (off_t)(CHANNEL_SLOTS_OFFSET + end->order.slots_bytes)) != 0 ||
        fcntl(end->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return false;
    void *memory =
        mmap(NULL, sizeof *end->channel, PROT_READ | PROT_WRITE, MAP_SHARED, end->descriptor, 0);
    end->channel = memory == MAP_FAILED ? NULL : memory;
    return end->channel != NULL;
}

/* Tries the way that the hook will take, since the hook cannot report a failure there. */
static bool find_address(receiver *end) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), end->descriptor);
    struct stat status;
    const int again = stat(path, &status) == 0 ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (again < 0) {
        warn("recording needs /proc, but cannot open %s", path);
        return false;
    }
    close(again);
    snprintf(end->address, sizeof end->address, "%llu:%llu:%s", (unsigned long long)status.st_dev,
             (unsigned long long)status.st_ino, path);
    return true;
}

bool receiver_open(receiver *end, const struct channel_order *order) {
    *end = (receiver){.order = *order, .opened_ns = gltap_now_ns()};
    end->order.slots_bytes = room_for_slots(order->slots_bytes);
    if (!make_memory(end)) {
        warn("cannot make shared memory (see `ulimit -f` and `ulimit -v`)");
        return false;
    }
    end->channel->magic = CHANNEL_MAGIC;
    end->channel->order = end->order;
    return find_address(end);
}

void receiver_close(receiver *end) {
    if (end->slots)
        munmap((void *)end->slots, end->layout.stride * (size_t)end->layout.count);
    if (end->channel)
        munmap(end->channel, sizeof *end->channel);
    if (end->descriptor >= 0)
        close(end->descriptor);
}

void receiver_wait(receiver *end, int64_t timeout_ns) {
    const struct timespec timeout = {timeout_ns / SECOND, timeout_ns % SECOND};
    syscall(SYS_futex, &end->channel->bell, FUTEX_WAIT, end->bell, &timeout, NULL, 0);
    end->bell = end->channel->bell;
}

void receiver_wake(receiver *end) {
    end->channel->bell++;
    syscall(SYS_futex, &end->channel->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* Works out where docs/frames.md puts the planes. The size is 0 for a format that no file takes. */
static void lay_out(receiver *end, int width, int height) {
    static const struct {
        int planes, pixel_bytes, chroma_bytes, chroma_shift;
    } formats[GLTAP_FORMAT_RAW + 1] = {
        [GLTAP_FORMAT_RGBA8] = {1, 4, 0, 0},   [GLTAP_FORMAT_BGRA8] = {1, 4, 0, 0},
        [GLTAP_FORMAT_RGB8] = {1, 3, 0, 0},    [GLTAP_FORMAT_BGR8] = {1, 3, 0, 0},
        [GLTAP_FORMAT_NV12] = {2, 1, 2, 1},    [GLTAP_FORMAT_I420] = {3, 1, 1, 1},
        [GLTAP_FORMAT_I444] = {3, 1, 1, 0},    [GLTAP_FORMAT_P010] = {2, 2, 4, 1},
        [GLTAP_FORMAT_RGBA16F] = {1, 8, 0, 0}, [GLTAP_FORMAT_RGBA32F] = {1, 16, 0, 0},
    };
    const gltap_config *tap = &end->order.tap;
    const size_t align = tap->row_align ? (size_t)tap->row_align : 1;
    gltap_frame *shape = &end->shape;
    *shape = (gltap_frame){.width = width,
                           .height = height,
                           .layers = 1,
                           .format = tap->format,
                           .matrix = tap->matrix,
                           .full_range = tap->full_range,
                           .bottom_up = tap->bottom_up,
                           .cuda_device = -1,
                           .plane_count = formats[tap->format].planes};
    for (int i = 0; i < shape->plane_count; i++) {
        const int shift = i ? formats[tap->format].chroma_shift : 0;
        const int bytes = i ? formats[tap->format].chroma_bytes : formats[tap->format].pixel_bytes;
        gltap_plane *plane = &shape->planes[i];
        plane->rows = (height + shift) >> shift;
        plane->row_bytes = (size_t)((width + shift) >> shift) * (size_t)bytes;
        plane->stride = (plane->row_bytes + align - 1) / align * align;
        end->plane_offsets[i] = shape->size;
        shape->size += plane->stride * (size_t)plane->rows;
    }
}

static bool map_slots(receiver *end, const struct channel_report *report) {
    lay_out(end, report->width, report->height);
    end->layout = channel_slots(&end->order, end->shape.size);
    if (!end->shape.size || end->shape.size != report->size || !end->layout.count)
        return false;
    void *memory = mmap(NULL, end->layout.stride * (size_t)end->layout.count, PROT_READ, MAP_SHARED,
                        end->descriptor, CHANNEL_SLOTS_OFFSET);
    end->slots = memory == MAP_FAILED ? NULL : memory;
    return end->slots != NULL;
}

static parcel *unpack(receiver *end, const struct channel_report *report) {
    if ((!end->slots && !map_slots(end, report)) || report->width != end->shape.width ||
        report->height != end->shape.height || report->slot < 0 ||
        report->slot >= end->layout.count || end->parcels[report->slot].held)
        return NULL;
    parcel *pixels = &end->parcels[report->slot];
    pixels->held = 1;
    pixels->from = end;
    pixels->slot = report->slot;
    pixels->frame = end->shape;
    pixels->frame.data = end->slots + end->layout.stride * (size_t)report->slot;
    for (int i = 0; i < end->shape.plane_count; i++)
        pixels->frame.planes[i].data = pixels->frame.data + end->plane_offsets[i];
    return pixels;
}

void receiver_release(void *pixels) {
    parcel *done = pixels;
    _Atomic uint32_t *taken = &done->from->channel->slot_taken[done->slot];
    if (--done->held == 0)
        *taken = 0;
}

/* A time in the future would have a Y4M file filled with repeats until then. */
static bool makes_sense(const receiver *end, const struct channel_report *report) {
    const int64_t now = gltap_now_ns();
    return report->submit_ns >= end->opened_ns && report->submit_ns <= now &&
           report->call_ns >= 0 && report->call_ns <= now - end->opened_ns &&
           (report->dropped ||
            (report->ready_ns >= report->submit_ns && report->ready_ns <= now)) &&
           report->width >= 1 && report->width <= OPTION_MAX_SIDE && report->height >= 1 &&
           report->height <= OPTION_MAX_SIDE && report->number < INT64_MAX;
}

/* A sender that died between taking its ticket and stamping must not hold up the next one. */
static bool is_abandoned(receiver *end, bool last_call) {
    const uint64_t waiting = end->channel->next_ticket - end->next_ticket;
    if (waiting == 0 || waiting > CHANNEL_REPORTS)
        return false;
    if (!end->stuck_since_ns)
        end->stuck_since_ns = gltap_now_ns();
    return last_call || gltap_now_ns() - end->stuck_since_ns > SECOND;
}

bool receiver_take(receiver *end, bool last_call, struct channel_report *report, parcel **pixels) {
    for (int tries = 0; tries < CHANNEL_REPORTS; tries++) {
        const struct channel_cell *cell = &end->channel->cells[end->next_ticket % CHANNEL_REPORTS];
        const bool stamped = cell->stamp == end->next_ticket + 1;
        if (!stamped && !is_abandoned(end, last_call))
            break;
        *report = *(const volatile struct channel_report *)&cell->report;
        end->channel->next_to_read = ++end->next_ticket;
        end->stuck_since_ns = 0;
        if (!stamped)
            continue;
        const bool sound = makes_sense(end, report);
        const bool bare = report->dropped || !end->order.slots_bytes;
        *pixels = sound && !bare ? unpack(end, report) : NULL;
        if (sound && (bare || *pixels))
            return true;
        end->refused++;
        if (report->slot >= 0 && report->slot < CHANNEL_MOST_SLOTS &&
            !end->parcels[report->slot].held)
            end->channel->slot_taken[report->slot] = 0;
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

bool receiver_complaint(receiver *end, text *message) {
    return read_text(&end->channel->complaint, &end->complaint_edition, message);
}

bool receiver_renderer(receiver *end, text *name) {
    return read_text(&end->channel->renderer, &end->renderer_edition, name);
}

bool receiver_has_sender(const receiver *end) {
    const pid_t process = (pid_t)(end->channel->owner >> 32);
    return process > 0 && kill(process, 0) == 0;
}
