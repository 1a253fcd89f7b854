/* device.h on fake.h's machine. */
#include "demo/child.h"
#include "fake.h"

#include <gltap/device.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GTX_770, GTX_960, UNDRIVEN, DEVICE_COUNT };

static gltap_device devices[DEVICE_COUNT + 1];

static void add_pci_device(const char *path, const char *class, const char *speed, int width) {
    child_run(0,
              "d=$PWD/sys/devices/pci0000:00/%s; mkdir -p $d sys/bus/pci/devices;"
              "ln -s $d sys/bus/pci/devices/; cd $d; echo %s >class; echo 0x1002 >vendor;"
              "echo 0x73bf >device; echo '%s' >current_link_speed; echo %d >current_link_width;"
              "echo '16.0 GT/s PCIe' >max_link_speed; echo 16 >max_link_width",
              path, class, speed, width);
}

static int make_sysfs(void **state) {
    child_enter_folder(state);
    add_pci_device("0000:00:01.0", "0x060400", "2.5 GT/s PCIe", 8);
    add_pci_device("0000:00:01.0/0000:02:00.0", "0x030000", "8.0 GT/s PCIe", 16);
    add_pci_device("0000:00:02.0", "0x030200", "Unknown", 255);
    child_run(0, "mkdir -p sys/class/drm/card7; cd sys/class/drm/card7;"
                 "ln -s ../../../bus/pci/devices/0000:02:00.0 device");
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json", 1);
    return setenv("FAKE_SYSFS", "sys", 1);
}

static int list_with(const char *faults) {
    setenv("FAKE", faults, 1);
    int count = 0;
    assert_int_equal(gltap_device_list(devices, DEVICE_COUNT + 1, &count), GLTAP_OK);
    return count;
}

static void devices_are_matched_by_identity(void **state) {
    (void)state;
    assert_int_equal(list_with(""), DEVICE_COUNT);
    assert_string_equal(devices[GTX_770].name, "GTX 770");
    assert_int_equal(devices[GTX_770].cuda_index, 1);
    assert_int_equal(devices[GTX_770].egl_index, 1);
    assert_string_equal(devices[GTX_960].pci_address, "0000:0b:00.0");
    assert_int_equal(devices[GTX_960].cuda_index, 0);
    assert_int_equal(devices[GTX_960].egl_index, 2);
    assert_string_equal(devices[UNDRIVEN].name, "AMD device 1002:73bf");
    assert_int_equal(devices[GTX_770].pci_vendor, 0x10de);
    assert_int_equal(devices[UNDRIVEN].pci_vendor, 0x1002);
    assert_int_equal(devices[UNDRIVEN].index, UNDRIVEN);
    assert_null(devices[UNDRIVEN].egl_device);
    assert_int_equal(fake_live_contexts, 0);

    int count = 0;
    devices[1].index = 99;
    assert_int_equal(gltap_device_list(devices, 1, &count), GLTAP_OK);
    assert_true(count == DEVICE_COUNT && devices[1].index == 99);
    assert_int_equal(gltap_device_list(NULL, 0, &count), GLTAP_OK);
    assert_int_equal(gltap_device_list(NULL, 1, &count), GLTAP_ERR_ARGUMENT);
}

static void a_number_does_not_overrule_a_uuid(void **state) {
    (void)state;
    assert_int_equal(list_with("stranger"), DEVICE_COUNT + 1);
    assert_true(devices[0].egl_index == 1 && devices[0].cuda_index == -1);
    assert_string_equal(devices[1].name, "GTX 770");
    assert_int_not_equal(devices[1].egl_index, 1);
}

static void one_call_picks_the_best(void **state) {
    (void)state;
    const gltap_criteria measured = {.measured = true};
    gltap_device best;
    list_with("throttled");
    assert_int_equal(gltap_device_best(NULL, &best), GLTAP_OK);
    assert_true(best.index == GTX_770 && best.measured_rate == 0);
    assert_int_equal(gltap_device_best(&measured, &best), GLTAP_OK);
    assert_int_equal(best.index, GTX_960);
    assert_in_range(best.measured_rate / 1e9, 88, 90);
    list_with("corrupt");
    assert_int_equal(gltap_device_best(&measured, &best), GLTAP_ERR_DEVICE);
    list_with("no-cuda");
    assert_int_equal(gltap_device_best(&measured, &best), GLTAP_ERR_UNSUPPORTED);
    assert_non_null(strstr(gltap_last_error(), "CUDA does not start"));
    assert_int_equal(gltap_device_best(NULL, &best), GLTAP_OK);
    assert_int_equal(best.cuda_index, -1);
    assert_int_equal(fake_live_contexts, 0);
}

static void assert_link(const gltap_link *link, const char *source, int generation, int width) {
    assert_string_equal(link->source, source);
    assert_int_equal(link->generation, generation);
    assert_int_equal(link->width, width);
}

static void nvml_reads_the_link_under_load(void **state) {
    (void)state;
    gltap_link link;
    gltap_meter *meter;
    list_with("");
    assert_int_equal(gltap_device_link(&devices[GTX_960], NULL, NULL, &link), GLTAP_OK);
    assert_link(&link, "nvml", 1, 16);
    assert_false(link.under_load);
    devices[GTX_960].pci_address[0] = '\0'; /* so that it must be found by its UUID */
    assert_int_equal(gltap_meter_open(&devices[GTX_960], &meter), GLTAP_OK);
    assert_int_equal(gltap_meter_link(meter, &link), GLTAP_OK);
    gltap_meter_close(meter);
    assert_link(&link, "nvml", 3, 16);
    assert_true(link.under_load && !fake_link_busy);
}

static void a_narrow_slot_does_not_hide_the_gpus_lanes(void **state) {
    (void)state;
    gltap_link link;
    list_with("x8-slot");
    assert_int_equal(gltap_device_link(&devices[GTX_770], NULL, NULL, &link), GLTAP_OK);
    assert_link(&link, "nvml", 1, 8);
    assert_true(link.max_generation == 4 && link.max_width == 16);
}

static void sysfs_tells_the_slowest_hop(void **state) {
    (void)state;
    static const char *const faults[] = {"no-nvml", "shy-nvml"};
    gltap_link link;
    for (size_t i = 0; i < TEST_COUNT(faults); i++) {
        list_with(faults[i]);
        assert_int_equal(gltap_device_link(&devices[GTX_770], NULL, NULL, &link), GLTAP_OK);
        assert_link(&link, "sysfs", 1, 8);
        assert_true(link.max_generation == 4 && link.max_width == 16 && !link.external);
        assert_int_equal(gltap_device_link(&devices[GTX_960], NULL, NULL, &link),
                         GLTAP_ERR_UNSUPPORTED);
        assert_null(link.source);
        assert_non_null(strstr(gltap_last_error(), i ? "NVML refuses" : "not installed"));
    }
    gltap_device_link(&devices[UNDRIVEN], NULL, NULL, &link);
    assert_link(&link, "sysfs", 0, 0);
    child_run(0, "echo removable >sys/bus/pci/devices/0000:02:00.0/removable");
    assert_int_equal(gltap_device_link(&devices[GTX_770], NULL, NULL, &link), GLTAP_OK);
    assert_link(&link, "sysfs", 3, 16);
    assert_true(link.external);
}

struct hop {
    unsigned vendor;
    int generation, width, max_generation, max_width;
};

/* Reads the link of a GPU at the end of these hops, which begin at the root port. */
static gltap_link link_through(const struct hop *hops, int count) {
    static const char *const speeds[] = {"", "2.5", "5.0", "8.0", "16.0"};
    gltap_device device = {.cuda_index = -1};
    char path[256] = "";
    child_run(0, "rm -rf sys/devices/pci0001:00 sys/bus/pci/devices/0001:*");
    for (int index = 0; index < count; index++) {
        const struct hop *hop = &hops[index];
        snprintf(device.pci_address, sizeof device.pci_address, "0001:%02d:00.0", index);
        snprintf(path + strlen(path), sizeof path - strlen(path), "/%s", device.pci_address);
        child_run(
            0,
            "d=$PWD/sys/devices/pci0001:00%s; mkdir -p $d; ln -s $d sys/bus/pci/devices/; cd $d;"
            "echo 0x%x >vendor; echo '%s GT/s PCIe' >current_link_speed; echo %d "
            ">current_link_width;"
            "echo '%s GT/s PCIe' >max_link_speed; echo %d >max_link_width",
            path, hop->vendor, speeds[hop->generation], hop->width, speeds[hop->max_generation],
            hop->max_width);
    }
    gltap_link link;
    assert_int_equal(gltap_device_link(&device, NULL, NULL, &link), GLTAP_OK);
    child_run(0, "rm -rf sys/devices/pci0001:00 sys/bus/pci/devices/0001:*");
    link.under_load = true;
    return link;
}

static void a_cards_own_switch_is_no_part_of_its_link(void **state) {
    (void)state;
    enum { ATI = 0x1002, AMD = 0x1022, INTEL = 0x8086, PLX = 0x10b5 };
    static const struct {
        struct hop hops[4], card;
        gltap_grade grade;
    } machines[] = {
        /* An Arc. */
        {{{INTEL, 4, 16, 4, 16}, {INTEL, 4, 16, 4, 16}, {INTEL, 1, 1, 1, 1}, {INTEL, 1, 1, 1, 1}},
         {INTEL, 4, 16, 4, 16},
         GLTAP_GRADE_NORMAL},
        /* A Radeon that is built with 8 lanes. */
        {{{AMD, 4, 8, 4, 16}, {ATI, 4, 8, 4, 8}, {ATI, 4, 16, 4, 16}, {ATI, 4, 16, 4, 16}},
         {ATI, 4, 8, 4, 8},
         GLTAP_GRADE_NORMAL},
        /* One with 4 lanes, in a PCIe 3 slot. */
        {{{INTEL, 3, 4, 3, 16}, {ATI, 3, 4, 4, 4}, {ATI, 4, 16, 4, 16}, {ATI, 4, 16, 4, 16}},
         {ATI, 3, 4, 4, 4},
         GLTAP_GRADE_REDUCED},
        /* The board's switch does count, on either side. */
        {{{AMD, 4, 16, 4, 16}, {PLX, 4, 16, 4, 16}, {PLX, 4, 8, 4, 8}, {ATI, 4, 8, 4, 16}},
         {ATI, 4, 8, 4, 16},
         GLTAP_GRADE_REDUCED},
        {{{AMD, 3, 8, 3, 8}, {PLX, 3, 8, 4, 16}, {PLX, 4, 16, 4, 16}, {ATI, 4, 16, 4, 16}},
         {ATI, 3, 8, 4, 16},
         GLTAP_GRADE_REDUCED},
    };
    list_with("no-nvml");
    for (size_t index = 0; index < TEST_COUNT(machines); index++) {
        const struct hop *card = &machines[index].card;
        gltap_link link = link_through(machines[index].hops, 4);
        assert_link(&link, "sysfs", card->generation, card->width);
        assert_int_equal(link.max_generation, card->max_generation);
        assert_int_equal(link.max_width, card->max_width);
        assert_false(link.external);
        /* Three quarters of 1 GB/s a lane at generation 3, and of twice that at 4. */
        double rate = 0.75e9 * card->width * (card->generation == 4 ? 2 : 1);
        gltap_verdict verdict;
        assert_int_equal(gltap_judge_link(&link, rate, &verdict), GLTAP_OK);
        assert_int_equal(verdict.grade, machines[index].grade);
    }
}

/* With "corrupt", each copy spoils its last byte. */
static void measure_everything(gltap_meter *meter, gltap_status expected) {
    gltap_timing timing;
    for (int i = 0; i < 6; i++) {
        assert_int_equal(gltap_meter_transfer(meter, i % 2, i / 2, (8 << 20) + 8, &timing),
                         expected);
        assert_int_equal(timing.bytes, expected == GLTAP_OK ? (8 << 20) + 8 : 0);
    }
    for (int i = 0; i < 36; i++) {
        assert_int_equal(gltap_meter_face(meter, i / 6, i / 2 % 3, i % 2, &timing), expected);
        assert_int_equal(timing.repeats >= 3, expected == GLTAP_OK);
    }
    for (int i = 0; i < 2; i++) {
        assert_int_equal(gltap_meter_copy(meter, i, &timing), expected);
        assert_int_equal(timing.rate > 170e9, expected == GLTAP_OK);
    }
}

static void a_meter_checks_its_copies_and_leaves_the_context(void **state) {
    (void)state;
    int own_context;
    gltap_meter *meter;
    list_with("");
    fake_context = &own_context;
    assert_int_equal(gltap_meter_open(&devices[GTX_770], &meter), GLTAP_OK);
    assert_ptr_equal(fake_context, &own_context);
    measure_everything(meter, GLTAP_OK);
    setenv("FAKE", "corrupt", 1);
    measure_everything(meter, GLTAP_ERR_DEVICE);
    gltap_meter_close(meter);
    assert_ptr_equal(fake_context, &own_context);
    assert_int_equal(fake_live_contexts, 0);
    fake_context = NULL;
}

static void a_meter_refuses_bad_arguments(void **state) {
    (void)state;
    gltap_meter *meter;
    gltap_timing timing;
    list_with("");
    assert_int_equal(gltap_meter_open(&devices[UNDRIVEN], &meter), GLTAP_ERR_UNSUPPORTED);
    assert_null(meter);
    assert_int_equal(gltap_meter_open(&(gltap_device){.cuda_index = 5}, &meter), GLTAP_ERR_DEVICE);
    assert_int_equal(gltap_meter_open(&devices[GTX_770], &meter), GLTAP_OK);
    const gltap_status statuses[] = {
        gltap_meter_transfer(meter, 0, 0, 0, &timing),
        gltap_meter_transfer(meter, 0, 0, 12, &timing),
        gltap_meter_transfer(meter, 0, 0, (1 << 30) + 8, &timing),
        gltap_meter_transfer(meter, 2, 0, 8, &timing),
        gltap_meter_transfer(meter, 0, 3, 8, &timing),
        gltap_meter_copy(meter, 2, &timing),
        gltap_meter_copy(NULL, 0, &timing),
        gltap_meter_face(meter, 6, 0, false, &timing),
        gltap_meter_face(meter, 0, 0, false, NULL),
        gltap_meter_link(meter, NULL),
        gltap_device_measure(NULL),
    };
    for (size_t i = 0; i < TEST_COUNT(statuses); i++)
        assert_int_equal(statuses[i], GLTAP_ERR_ARGUMENT);
    gltap_meter_close(meter);
    gltap_meter_close(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_are_matched_by_identity),
        cmocka_unit_test(a_number_does_not_overrule_a_uuid),
        cmocka_unit_test(one_call_picks_the_best),
        cmocka_unit_test(nvml_reads_the_link_under_load),
        cmocka_unit_test(a_narrow_slot_does_not_hide_the_gpus_lanes),
        cmocka_unit_test(sysfs_tells_the_slowest_hop),
        cmocka_unit_test(a_cards_own_switch_is_no_part_of_its_link),
        cmocka_unit_test(a_meter_checks_its_copies_and_leaves_the_context),
        cmocka_unit_test(a_meter_refuses_bad_arguments),
    };
    return cmocka_run_group_tests(tests, make_sysfs, child_leave_folder);
}
