/* A program whose wild pointers have found the shared memory. `hook-vandal SEED` sends one true
 * frame of 64x48 RGBA, all bytes 99, then false reports, and then writes noise over the header.
 *
 * `hook-vandal hoard [PROGRAM...]` instead takes every slot, as if its frames were on their way.
 * It then exits, or becomes that program. */
#include "tools/hook/channel.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FRAME_SIZE = 64 * 48 * 4 };

static struct channel *channel;

static void post(struct channel_report report) {
    const uint64_t ticket = channel->next_ticket++;
    channel->cells[ticket % CHANNEL_REPORTS].report = report;
    channel->cells[ticket % CHANNEL_REPORTS].stamp = ticket + 1;
}

#define POST_WITH(field, value)                                                                    \
    (report = sound, report.slot = 1, report.field = value, post(report))

static void send_reports(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const int64_t now = clock.tv_sec * INT64_C(1000000000) + clock.tv_nsec;
    const struct channel_report sound = {
        .submit_ns = now, .ready_ns = now, .size = FRAME_SIZE, .width = 64, .height = 48};
    struct channel_report report;
    POST_WITH(size, UINT64_MAX);
    POST_WITH(width, 32768);
    channel->next_ticket++; /* as a sender that died would leave it */
    post(sound);
    POST_WITH(slot, -2);
    POST_WITH(slot, CHANNEL_MOST_SLOTS);
    POST_WITH(width, 65);
    POST_WITH(height, -48);
    POST_WITH(submit_ns, INT64_MAX);
    POST_WITH(submit_ns, INT64_MIN);
    POST_WITH(ready_ns, INT64_MIN);
    POST_WITH(call_ns, -1);
    POST_WITH(tap, 1);
    POST_WITH(tap, -1);
    POST_WITH(size, FRAME_SIZE + 1);
    while (channel->next_to_read != channel->next_ticket)
        usleep(10000);
}

static int hoard(char **program) {
    for (int slot = 0; slot < CHANNEL_MOST_SLOTS; slot++)
        channel->slot_taken[slot] = (uint32_t)getpid();
    return *program ? execvp(*program, program) : 0;
}

int main(int argc, char **argv) {
    const char *address = getenv(CHANNEL_VARIABLE);
    const int descriptor = argc >= 2 && address ? open(strchr(address, '/'), O_RDWR) : -1;
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        errx(2, "give a SEED, under gltap record");
    if ((status.st_mode & 0777) != 0600 || status.st_nlink != 0)
        errx(1, "the memory has a name, or is open to others");
    if (ftruncate(descriptor, 0) == 0)
        errx(1, "the memory can be shrunk");
    uint8_t *memory = mmap(NULL, CHANNEL_SLOTS_OFFSET + FRAME_SIZE, PROT_READ | PROT_WRITE,
                           MAP_SHARED, descriptor, 0);
    channel = (struct channel *)memory;
    if (strcmp(argv[1], "hoard") == 0)
        return hoard(argv + 2);
    memset(memory + CHANNEL_SLOTS_OFFSET, 99, FRAME_SIZE);
    send_reports();

    unsigned seed = (unsigned)strtol(argv[1], NULL, 10);
    for (int round = 0; round < 30; round++) {
        for (size_t i = 0; i < sizeof *channel; i++)
            memory[i] = (uint8_t)rand_r(&seed);
        usleep(10000);
    }
    return 0;
}
