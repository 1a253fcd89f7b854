/* gltap bandwidth: across the link, within the device, and with strides. */
#include "tools/commands.h"
#include "tools/common/choice.h"
#include "tools/common/options.h"
#include "tools/device/judgement.h"
#include "tools/device/scene.h"

#include <math.h>

static const char help[] =
    "Usage: gltap bandwidth [OPTION]...\n"
    "Measures copies between the host and the GPU, from 4 KiB to 256 MiB, and within the GPU.\n"
    "\n"
    "  --device best|N  the GPU, by its number in `gltap devices` (default: the first that CUDA\n"
    "                   sees)\n"
    "  --strided        measure the faces of a 3D array, and a crop, instead\n" REPORT_HELP;

static const struct option options[] = {{"device", required_argument, NULL, OPTION_DEVICE},
                                        {"strided", no_argument, NULL, OPTION_OWN},
                                        REPORT_OPTIONS};

enum { LEAST_BYTES = 4096, SIZE_COUNT = 17, MEMORY_COUNT = 3, COLUMN_COUNT = 2 * MEMORY_COUNT };

/* Failures wait for the end of their table. */
typedef struct fault {
    gltap_status status;
    text what, reason;
} fault;

/* Returns where to say what failed, for the first failure only. */
static text *note_fault(fault *first, gltap_status status) {
    if (status == GLTAP_OK || first->status != GLTAP_OK)
        return NULL;
    first->status = status;
    text_add(&first->reason, "%s", gltap_last_error());
    return &first->what;
}

static void report_faults(report *self, const fault *faults, int count) {
    for (const fault *at = faults; at < faults + count; at++) {
        if (at->status != GLTAP_OK)
            report_missing(self, at->what.bytes, at->status, at->reason.bytes);
    }
}

static text text_of_size(uint64_t bytes) {
    text words = {"-"};
    if (bytes > 0)
        snprintf(words.bytes, sizeof words.bytes, "%d %s",
                 (int)(bytes >> (bytes < 1 << 20 ? 10 : 20)), bytes < 1 << 20 ? "KiB" : "MiB");
    return words;
}

/* ---- Across the link ---- */

static gltap_direction direction_of(int column) {
    return column < MEMORY_COUNT ? GLTAP_DIRECTION_TO_DEVICE : GLTAP_DIRECTION_TO_HOST;
}

static gltap_host_memory memory_of(int column) {
    static const gltap_host_memory order[] = {GLTAP_HOST_PAGEABLE, GLTAP_HOST_PINNED,
                                              GLTAP_HOST_WRITE_COMBINED};
    return order[column % MEMORY_COUNT];
}

static void print_cell(report *self, int column, const char *words) {
    fprintf(self->out, "%s%*s%s", column % MEMORY_COUNT ? "  " : " | ",
            memory_of(column) == GLTAP_HOST_WRITE_COMBINED ? 14 : 8, words,
            column == COLUMN_COUNT - 1 ? "\n" : "");
}

static json_t *finish_column(report *self, int column, const gltap_timing *timings) {
    const gltap_timing *fill = judge_fill(timings, SIZE_COUNT);
    print_cell(self, column, text_of_size(fill ? fill->bytes : 0).bytes);
    json_t *sizes = json_array();
    for (int i = 0; i < SIZE_COUNT && timings[i].repeats; i++)
        json_array_append_new(sizes, json_of_timing(&timings[i]));
    return json_pack("{ss ss so so}", "direction", gltap_direction_name(direction_of(column)),
                     "memory", gltap_host_memory_name(memory_of(column)), "fills_at_bytes",
                     fill ? json_integer((json_int_t)fill->bytes) : json_null(), "sizes", sizes);
}

/* Returns the greatest rate to pinned host memory. */
static double measure_transfers(report *self, gltap_meter *meter) {
    gltap_timing timings[COLUMN_COUNT][SIZE_COUNT] = {{{0}}};
    fault faults[COLUMN_COUNT] = {{0}};
    double pinned_rate = 0;
    fprintf(self->out, "\nAcross the link, GB/s\n%10s | %-34s | %s\n%10s", "", "host to device",
            "device to host", "size");
    for (int column = 0; column < COLUMN_COUNT; column++)
        print_cell(self, column, gltap_host_memory_name(memory_of(column)));
    for (int row = 0; row < SIZE_COUNT; row++) {
        const size_t size = (size_t)LEAST_BYTES << row;
        fprintf(self->out, "%10s", text_of_size(size).bytes);
        for (int column = 0; column < COLUMN_COUNT; column++) {
            const gltap_direction direction = direction_of(column);
            const gltap_host_memory memory = memory_of(column);
            gltap_timing *timing = &timings[column][row];
            fault *first = &faults[column];
            if (first->status == GLTAP_OK &&
                note_fault(first, gltap_meter_transfer(meter, direction, memory, size, timing)))
                text_add(&first->what, "%s %s, from %s up", gltap_host_memory_name(memory),
                         gltap_direction_name(direction), text_of_size(size).bytes);
            print_cell(self, column, text_of_figure(timing->rate / 1e9, 2).bytes);
            /* Small copies never fill a link, so they cannot stand for it. */
            if (direction == GLTAP_DIRECTION_TO_HOST && memory == GLTAP_HOST_PINNED &&
                size >= 8 << 20)
                pinned_rate = fmax(pinned_rate, timing->rate);
        }
    }
    fprintf(self->out, "%10s", "fills at");
    json_t *list = report_set(self, "transfers", json_array());
    for (int column = 0; column < COLUMN_COUNT; column++)
        json_array_append_new(list, finish_column(self, column, timings[column]));
    text_write_wrapped(self->out, "A column fills at the first size that has 90%% of its best.");
    report_faults(self, faults, COLUMN_COUNT);
    return pinned_rate;
}

/* ---- Within the device ---- */

static void measure_copies(report *self, gltap_meter *meter, const gltap_device *device) {
    static const char *const names[] = {"cudaMemcpy", "gltap's copy kernel"};
    fputs("\nWithin the device, counting bytes read and written\n", self->out);
    if (device->peak_rate > 0)
        fprintf(self->out, "  %-20s %7.1f GB/s  calculated: %d bits at %.0f MHz, twice a clock\n",
                "peak", device->peak_rate / 1e9, device->bus_bits, device->memory_clock_khz / 1e3);
    json_t *copies = report_set(self, "copies", json_object());
    double best = 0;
    for (gltap_copier copier = GLTAP_COPIER_MEMCPY; copier <= GLTAP_COPIER_KERNEL; copier++) {
        gltap_timing timing;
        if (report_check(self, names[copier], gltap_meter_copy(meter, copier, &timing)))
            fprintf(self->out, "  %-20s %7.1f GB/s  between buffers of %s\n", names[copier],
                    timing.rate / 1e9, text_of_size(timing.bytes / 2).bytes);
        json_object_set_new(copies, gltap_copier_name(copier), json_of_timing(&timing));
        best = fmax(best, timing.rate);
    }
    gltap_verdict verdict;
    gltap_judge_copy(best, device->peak_rate, &verdict);
    report_set(self, "copy_verdict", report_verdict(self, &verdict));
}

static void measure_contiguous(report *self, gltap_meter *meter, const gltap_device *device) {
    report_set(self, "transfers", json_array());
    report_set(self, "link", json_null());
    report_set(self, "link_verdict", json_null());
    report_set(self, "copies", json_null());
    report_set(self, "copy_verdict", json_null());
    if (!device)
        return;
    const double pinned_rate = meter ? measure_transfers(self, meter) : 0;
    gltap_link link;
    const gltap_status status =
        meter ? gltap_meter_link(meter, &link) : gltap_device_link(device, NULL, NULL, &link);
    fputc('\n', self->out);
    report_link(self, status, &link, pinned_rate);
    if (meter)
        measure_copies(self, meter, device);
}

/* Without CUDA, what GL can tell of the way to the host. */
static void measure_readback(report *self, const gltap_device *device) {
    scene view;
    reading ours;
    fputc('\n', self->out);
    if (scene_open(&view, self, device, 3840, 2160) &&
        scene_measure(&view, self, READ_TAP, view.whole, &ours)) {
        const double rate = (double)region_bytes(view.whole) / ours.transfer_ms / 1e6;
        text_write_wrapped(self->out,
                           "Through GL, gltap reads a 4K rgba8 frame back from %s at %.2f GB/s.",
                           (const char *)glGetString(GL_RENDERER), rate);
        report_set(self, "gl_readback_gigabytes_per_second", json_of_figure(rate));
    }
    scene_close(&view);
}

/* ---- With strides ---- */

static void measure_faces(report *self, gltap_meter *meter, json_t *list) {
    static const char *const pieces[] = {"65536 x 8 B", "256 x 2 KiB", "1 x 512 KiB"};
    fault faults[COLUMN_COUNT] = {{0}};
    fprintf(self->out,
            "\nOne face of 256^3 doubles (512 KiB) to pinned memory, in microseconds\n"
            "%22s | %-19s | %-19s | %s\n  %-8s %11s",
            "", "cudaMemcpy3D", "cudaMemcpy2D", "gather, then copy", "face", "pieces");
    for (int column = 0; column < COLUMN_COUNT; column += 2)
        fprintf(self->out, " | %9s %9s", "blocking", "on stream");
    for (gltap_face face = GLTAP_FACE_X_FIRST; face <= GLTAP_FACE_Z_LAST; face++) {
        fprintf(self->out, "\n  %-8s %11s", gltap_face_name(face), pieces[face / 2]);
        for (int column = 0; column < COLUMN_COUNT; column++) {
            const gltap_face_copier copier = (gltap_face_copier)(column / 2);
            const bool on_stream = column % 2;
            gltap_timing timing;
            text *what = note_fault(&faults[column],
                                    gltap_meter_face(meter, face, copier, on_stream, &timing));
            if (what)
                text_add(what, "%s by %s%s", gltap_face_name(face), gltap_face_copier_name(copier),
                         on_stream ? " on a stream" : "");
            fprintf(self->out, "%s%9s", on_stream ? " " : " | ",
                    text_of_figure((double)timing.median_ns / 1e3, 1).bytes);
            json_array_append_new(list,
                                  json_pack("{ss ss sb so}", "face", gltap_face_name(face),
                                            "copier", gltap_face_copier_name(copier), "on_stream",
                                            on_stream, "timing", json_of_timing(&timing)));
        }
    }
    fputc('\n', self->out);
    text_write_wrapped(self->out,
                       "Each copy that has a time matched the array byte for byte. A copy pays for "
                       "every piece, so gather small pieces on the GPU first.");
    report_faults(self, faults, COLUMN_COUNT);
}

static void measure_crop(report *self, const gltap_device *device) {
    static const region part = {1283, 721, 1280, 720};
    report_set(self, "crop", json_null());
    scene view;
    fputc('\n', self->out);
    if (scene_open(&view, self, device, 3840, 2160)) {
        reading ours, rows;
        scene_measure(&view, self, READ_TAP, part, &ours);
        scene_measure(&view, self, READ_ROWS, part, &rows);
        const char *renderer = (const char *)glGetString(GL_RENDERER);
        text_write_wrapped(self->out,
                           "A %dx%d crop of a 4K rgba8 texture on %s, every byte checked",
                           part.width, part.height, renderer);
        fprintf(self->out, "  gltap crop            %8s ms\n  glReadPixels a row    %8s ms\n",
                text_of_figure(ours.transfer_ms, 2).bytes,
                text_of_figure(rows.transfer_ms, 2).bytes);
        report_set(self, "crop",
                   json_pack("{so si si so so}", "renderer", json_of_text(renderer), "width",
                             part.width, "height", part.height, "gltap_ms",
                             json_of_figure(ours.transfer_ms), "row_by_row_ms",
                             json_of_figure(rows.transfer_ms)));
    }
    scene_close(&view);
}

/* The first that CUDA sees, or else the first of all. */
static bool find_default(report *self, gltap_device *device) {
    gltap_device devices[CHOICE_MAX_DEVICES];
    int count = 0;
    report_check(self, "the devices", gltap_device_list(devices, CHOICE_MAX_DEVICES, &count));
    for (int i = 0; i < count; i++) {
        if (i == 0 || (device->cuda_index < 0 && devices[i].cuda_index >= 0))
            *device = devices[i];
    }
    return count > 0;
}

int bandwidth_main(int argc, char **argv) {
    report self = {.command = "bandwidth"};
    gltap_device found;
    bool named = false, strided = false;
    for (int option; (option = report_next_option(&self, argc, argv, options, help)) != -1;) {
        if (option == OPTION_DEVICE && !choice_of_device(optarg, &found))
            return EXIT_USAGE;
        named |= option == OPTION_DEVICE;
        strided |= option == OPTION_OWN;
    }
    report_begin(&self);
    const gltap_device *device = named || find_default(&self, &found) ? &found : NULL;
    report_set(&self, "device", device ? json_of_device(device) : json_null());
    if (device)
        text_write_wrapped(self.out, "Device: %s", text_of_device(device).bytes);
    gltap_meter *meter = NULL;
    const bool has_meter =
        report_check(&self, strided ? "the faces of an array" : "CUDA's copies",
                     device ? gltap_meter_open(device, &meter) : gltap_device_check_cuda());

    /* GL names its renderer, so it may pick one itself unless the user has. */
    const gltap_device *for_gl = device && (named || device->egl_device) ? device : NULL;
    if (strided) {
        json_t *faces = report_set(&self, "faces", json_array());
        if (has_meter)
            measure_faces(&self, meter, faces);
    } else {
        measure_contiguous(&self, meter, device);
        report_set(&self, "gl_readback_gigabytes_per_second", json_null());
    }
    gltap_meter_close(meter);
    if (strided)
        measure_crop(&self, for_gl);
    else if (!has_meter)
        measure_readback(&self, for_gl);
    return report_end(&self);
}
