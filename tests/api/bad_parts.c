/* Parts that are refused, by submit and by read alike, before any byte is written. */
#include "batch.h"
#include "support/objects.h"

#include <math.h>
#include <stdio.h>

static struct batch *batch;
/* The one that each test spoils. The others would have been written by the time it is reached. */
static gltap_part *last;

static struct rig *begin(void **state, const gltap_config *config) {
    struct rig *rig = rig_start(state);
    batch = batch_of(rig, 3);
    last = &batch->parts[2];
    rig_open(rig, config);
    return rig;
}

/* The tap has lost nothing, not even an index. */
static void end(struct rig *rig) {
    assert_ok(gltap_flush(rig->tap));
    assert_true(batch_is_blank(batch));
    assert_counts(rig, .submitted = rig->serial, .delivered = rig->serial);
    rig_pass(rig);
    rig_close(rig);
    batch_destroy(batch);
}

#define refuse_parts(rig, parts, count, word)                                                      \
    (assert_refused(gltap_submit_parts((rig)->tap, parts, count), GLTAP_ERR_ARGUMENT, word),       \
     assert_refused(gltap_read((rig)->tap, parts, count, NULL), GLTAP_ERR_ARGUMENT, word))
#define refuse_batch(rig, word) refuse_parts(rig, batch->parts, batch->count, word)

static void a_count_out_of_range_or_a_null_pointer(void **state) {
    struct rig *rig = begin(state, NULL);
    refuse_parts(rig, batch->parts, 0, "256");
    refuse_parts(rig, batch->parts, -1, "256");
    refuse_parts(rig, batch->parts, GLTAP_MAX_PARTS + 1, "256");
    refuse_parts(rig, NULL, 1, "NULL");
    refuse_parts(&(struct rig){0}, batch->parts, 1, "NULL");
    end(rig);
}

static void memory_that_is_too_small_with_both_sizes(void **state) {
    struct rig *rig = begin(state, NULL);
    /* RGB8, from (2, 2) on: 35 by 21 by 3. */
    last->size = 2204;
    refuse_batch(rig, "2205");
    assert_mentions(gltap_last_error(), "2204");
    last->size = 0;
    refuse_batch(rig, "2205");
    last->size = 2205;
    last->memory = NULL;
    refuse_batch(rig, "memory");
    end(rig);
}

static void a_jpeg_with_less_than_the_most_that_it_can_take(void **state) {
    const struct test_fixture *fixture = *state;
    skip_unless(rig_route_compresses(fixture->route), "built without libjpeg");
    struct rig *rig = begin(state, NULL);
    gltap_frame described;
    char size[24];
    last->format = GLTAP_FORMAT_JPEG;
    last->source.width = last->source.height = 1;
    assert_ok(gltap_describe(rig->tap, last, &described));
    last->size = described.size - 1;
    snprintf(size, sizeof size, "%zu", described.size);
    refuse_batch(rig, size);
    end(rig);
}

static void parts_that_overlap_by_a_byte(void **state) {
    struct rig *rig = begin(state, NULL);
    const gltap_part *first = batch->parts;
    gltap_part *second = &batch->parts[1];
    uint8_t *own = last->memory;
    last->memory = (uint8_t *)second->memory + second->size - 1;
    refuse_batch(rig, "overlap");
    last->memory = first->memory;
    refuse_batch(rig, "overlap");
    last->memory = (uint8_t *)first->memory + 8;
    refuse_batch(rig, "overlap");
    last->memory = own;
    second->memory = own - second->size + 1;
    refuse_batch(rig, "overlap");
    assert_true(batch_is_blank(batch));

    /* Parts that only touch are fine. */
    second->memory = own - second->size;
    assert_ok(batch_read(batch, rig, NULL));
    assert_true(batch_is_right(batch));
    batch_blank(batch);
    end(rig);
}

static void memory_that_a_pending_capture_has(void **state) {
    struct rig *rig = begin(state, NULL);
    struct batch *pending = batch_of(rig, 2);
    assert_ok(batch_submit(pending, rig));
    last->memory = (uint8_t *)pending->parts[1].memory + 4;
    refuse_batch(rig, "overlap");
    assert_ok(gltap_release(rig->tap, batch_take(pending, rig, 0)));
    batch_destroy(pending);
    end(rig);
}

static void memory_on_a_tap_that_may_evict_it(void **state) {
    struct rig *rig = begin(state, &(gltap_config){.when_full = GLTAP_FULL_DROP_OLDEST});
    batch->parts[0].memory = NULL;
    batch->parts[0].size = 0;
    assert_refused(batch_submit(batch, rig), GLTAP_ERR_ARGUMENT, "oldest");
    end(rig);
}

static void a_read_with_a_part_that_names_no_memory(void **state) {
    struct rig *rig = begin(state, NULL);
    last->memory = NULL;
    last->size = 0;
    assert_refused(batch_read(batch, rig, NULL), GLTAP_ERR_ARGUMENT, "memory");
    end(rig);
}

static void refuse_last(struct rig *rig, const gltap_part *spoilt, const char *word) {
    gltap_frame described;
    gltap_part good = *last;
    *last = *spoilt;
    last->memory = good.memory;
    last->size = good.size;
    refuse_batch(rig, word);
    assert_refused(gltap_describe(rig->tap, last, &described), GLTAP_ERR_ARGUMENT, word);
    *last = good;
}

static void unknown_values_and_sources(void **state) {
    struct rig *rig = begin(state, NULL);
    const gltap_source good = last->source;
    gltap_part reserved = {.source = good};
    reserved.source.reserved[7] = 1;
    refuse_last(rig, &reserved, "reserved");
    refuse_last(rig, &(gltap_part){.source = good, .reserved[0] = 1}, "reserved");
    refuse_last(rig, &(gltap_part){.source = good, .reserved[7] = 1}, "reserved");
    refuse_last(rig, &(gltap_part){.source = good, .format = GLTAP_FORMAT_JPEG444 + 1}, "format");
    refuse_last(rig, &(gltap_part){.source = good, .format = (gltap_format)-1}, "format");
    refuse_last(rig, &(gltap_part){.source.texture = 999}, "999");
    refuse_last(rig, &(gltap_part){.source = {.texture = good.texture, .x = RIG_WIDTH}}, "");
    end(rig);
}

static void planes_that_no_camera_has(void **state) {
    static const float planes[][2] = {
        {0, 10},  {-1, 10},  {10, 10},
        {20, 10}, {NAN, 10}, {1, NAN},
        {1, -1},  {1, 0},    {INFINITY, INFINITY},
    };
    struct rig *rig = begin(state, NULL);
    gltap_frame described;
    gltap_part part = {
        .source.texture =
            test_texture(GL_DEPTH_COMPONENT32F, 4, 4, GL_DEPTH_COMPONENT, GL_FLOAT, NULL),
        .format = GLTAP_FORMAT_DEPTH32F,
        .depth_near = 1,
        .depth_far = INFINITY,
    };
    assert_ok(gltap_describe(rig->tap, &part, &described));
    for (size_t pair = 0; pair < TEST_COUNT(planes); pair++) {
        part.depth_near = planes[pair][0];
        part.depth_far = planes[pair][1];
        refuse_last(rig, &part, "depth_");
    }
    end(rig);
}

static void the_wrong_context_or_a_stream_that_has_ended(void **state) {
    struct rig *rig = begin(state, NULL);
    gltap_frame described;
    test_context_release();
    const gltap_status statuses[] = {
        gltap_submit_parts(rig->tap, batch->parts, 3),
        gltap_read(rig->tap, batch->parts, 3, NULL),
        gltap_describe(rig->tap, last, &described),
        gltap_prepare(rig->tap, &last->source),
    };
    test_context_make_current(rig->context);
    for (size_t call = 0; call < TEST_COUNT(statuses); call++)
        assert_status(statuses[call], GLTAP_ERR_CONTEXT);
    for (int cancel = 0; cancel < 2; cancel++) {
        const char *word = cancel ? "cancel" : "finish";
        assert_ok((cancel ? gltap_cancel : gltap_finish)(rig->tap));
        assert_refused(batch_submit(batch, rig), GLTAP_ERR_STATE, word);
        assert_refused(batch_read(batch, rig, NULL), GLTAP_ERR_STATE, word);
        assert_refused(gltap_prepare(rig->tap, &last->source), GLTAP_ERR_STATE, word);
        rig_close(rig);
        rig_open(rig, NULL);
    }
    end(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    return !rig_route_compresses(fixture->route);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_out_of_range_or_a_null_pointer),
        cmocka_unit_test(memory_that_is_too_small_with_both_sizes),
        cmocka_unit_test(a_jpeg_with_less_than_the_most_that_it_can_take),
        cmocka_unit_test(parts_that_overlap_by_a_byte),
        cmocka_unit_test(memory_that_a_pending_capture_has),
        cmocka_unit_test(memory_on_a_tap_that_may_evict_it),
        cmocka_unit_test(a_read_with_a_part_that_names_no_memory),
        cmocka_unit_test(unknown_values_and_sources),
        cmocka_unit_test(planes_that_no_camera_has),
        cmocka_unit_test(the_wrong_context_or_a_stream_that_has_ended),
    };
    struct test_context_options options = rig_options(argc, argv);
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
