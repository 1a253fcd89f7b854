/* The reports, read back with other people's parsers. */
#include "fixture.h"

#include "tools/bench/reports.h"

#include <jansson.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include <stdlib.h>
#include <string.h>

#define AWKWARD "=GPU \"é\", <script>alert('&amp;')</script> %s ]]> \\"

static char *write_report(struct results *results, void (*report)(FILE *, const struct results *)) {
    text_add(&results->renderer, "%s", AWKWARD);
    text_add(&results->version, "4.6\r\n\033[2J\xc2\x9b");
    text_add(&results->vendor, "caf\xe9");
    text_add(&fixture_row(results, "cuda-map")->reason, "%s", AWKWARD);
    fixture_conclude(results);
    char *bytes = NULL;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    report(out, results);
    assert_int_equal(fclose(out), 0);
    return bytes;
}

static void text_is_cut_to_valid_utf8(void **state) {
    (void)state;
    text long_one = {"ab"};
    for (int i = 0; i < 1000; i++)
        text_add(&long_one, "é");
    assert_int_equal(strlen(long_one.bytes), sizeof long_one.bytes - 1);
    assert_string_equal(long_one.bytes + sizeof long_one.bytes - 4, "é?");
}

static void json_holds_the_figures_and_the_text(void **state) {
    char *bytes = write_report(*state, report_json);
    json_t *report = json_loads(bytes, JSON_REJECT_DUPLICATES, NULL), *rows, *missing;
    const char *renderer, *vendor, *recommended, *used, *reason, *standing;
    assert_int_equal(json_unpack(report, "{s{ss ss} so s{ss}}", "machine", "renderer", &renderer,
                                 "vendor", &vendor, "rows", &rows, "recommendation", "row",
                                 &recommended),
                     0);
    assert_string_equal(renderer, AWKWARD);
    assert_string_equal(vendor, "caf?");
    assert_string_equal(recommended, "auto");
    assert_int_equal(json_array_size(rows), 10);

    double added, most, p95, worst, share;
    assert_int_equal(json_unpack(json_array_get(rows, 0), "{ss s{s{sF sF}} s{s{sF sF}} s{sF}}",
                                 "method_used", &used, "busy", "added_ms", "median", &added, "most",
                                 &most, "paced", "latency_ms", "p95", &p95, "worst", &worst,
                                 "unpaced", "percent_of_limit", &share),
                     0);
    assert_string_equal(used, "cuda-shared");
    assert_near(added, 0.03, 1e-9);
    assert_near(most, 0.033, 1e-9);
    assert_near(p95, 0.12 * 1.189, 0.0003); /* the 190th of 200 */
    assert_near(worst, 0.12 * 1.199, 1e-9);
    assert_near(share, 95, 1e-9);

    assert_int_equal(
        json_unpack(json_array_get(rows, 2), "{ss ss}", "state", &standing, "reason", &reason), 0);
    assert_string_equal(standing, "unavailable");
    assert_string_equal(reason, AWKWARD);
    missing = json_object_get(json_array_get(rows, 9), "busy");
    assert_true(json_is_null(missing));
    json_decref(report);
    free(bytes);
}

static void csv_has_a_line_a_frame(void **state) {
    frame_time *lost = &fixture_row(*state, "auto")->paced.frames[2];
    lost->dropped = true;
    lost->latency_ns = -1;
    char *bytes = write_report(*state, report_csv);
#define START "\"auto\",\"cuda-shared\",\"rgba8\",1000,1000,\"paced\","
#define END ",\"'=GPU \"\"é\"\", <script>alert('&amp;')</script> %s ]]> \\\"\n"
    static const char wanted[] =
        "stream,method,format,width,height,pacing,frame,submit_ms,call_ms,latency_ms,dropped,"
        "renderer\n" START "0,0.000000,0.020000,0.120000,0" END START
        "1,16.000000,0.020000,0.120120,0" END START "2,32.000000,0.020000,,1" END;
    assert_memory_equal(bytes, wanted, strlen(wanted));
    int lines = 0;
    for (const char *at = bytes; *at; at++)
        lines += *at == '\n';
    assert_int_equal(lines, 1 + (9 + 7) * FIXTURE_FRAMES); /* the copies have no busy scene */
    free(bytes);
}

static xmlDocPtr parse_markup(char *bytes) {
    xmlDocPtr document = xmlReadMemory(bytes, (int)strlen(bytes), NULL, "utf-8", XML_PARSE_NONET);
    assert_non_null(document);
    assert_null(strstr(bytes, "nan"));
    free(bytes);
    return document;
}

/* The result lasts until the next call. */
static const char *query(xmlDocPtr document, const char *path) {
    static char answer[1024];
    xmlXPathContextPtr context = xmlXPathNewContext(document);
    xmlXPathObjectPtr found = xmlXPathEvalExpression((const xmlChar *)path, context);
    assert_non_null(found);
    xmlChar *words = xmlXPathCastToString(found);
    snprintf(answer, sizeof answer, "%s", (const char *)words);
    xmlFree(words);
    xmlXPathFreeObject(found);
    xmlXPathFreeContext(context);
    return answer;
}

static double query_number(xmlDocPtr document, const char *path) {
    return strtod(query(document, path), NULL);
}

static void page_stands_alone_and_keeps_text_as_text(void **state) {
    xmlDocPtr page = parse_markup(write_report(*state, report_html));
    assert_string_equal(query(page, "//title"), "gltap bench: " AWKWARD);
    assert_string_equal(query(page, "//dt[.='cuda-map']/following::dd"), "not measured: " AWKWARD);
    assert_string_equal(query(page, "count(//script | //link | //@src | //@href)"), "0");
    assert_string_equal(query(page, "count(//*[local-name()='svg'])"), "3");
    assert_string_equal(query(page, "//tr[th='libplacebo']/td[1]"), "0.620");
    xmlFreeDoc(page);
}

static void bars_are_to_scale(void **state) {
    xmlDocPtr plot = parse_markup(write_report(*state, report_svg));
    /* Each panel has five bars of ours. The references have two, and then four. */
    const double persistent = query_number(plot, "/*/*[@class='ours'][3]/@width");
    const double bare = query_number(plot, "/*/*[@class='theirs'][1]/@width");
    assert_near(bare / persistent, 2.4 / 0.2, 0.1);
    const double start = query_number(plot, "/*/*[@class='ours'][6]/@x");
    const double length = query_number(plot, "/*/*[@class='ours'][6]/@width");
    assert_near(length / (query_number(plot, "/*/*[@class='limit']/@x1") - start), 0.95, 0.002);
    assert_non_null(strstr(query(plot, "/*/*[last() - 1]"), AWKWARD));
    xmlFreeDoc(plot);
}

static void a_label_stands_at_its_median(void **state) {
    fixture_row(*state, "persistent")->added_ms = (series){3, {0.1, 0.5, 2}};
    xmlDocPtr plot = parse_markup(write_report(*state, report_svg));
    const double bar_end = query_number(plot, "/*/*[@class='ours'][3]/@x") +
                           query_number(plot, "/*/*[@class='ours'][3]/@width");
    assert_near(query_number(plot, "/*/*[.='0.500']/@x"), bar_end + 6, 0.2);
    /* Its whisker goes much further, and passes below the label's baseline. */
    assert_true(query_number(plot, "/*/*[.='0.500']/following::*[1]/@x2") > bar_end + 100);
    assert_true(query_number(plot, "/*/*[.='0.500']/following::*[1]/@y1") >
                query_number(plot, "/*/*[.='0.500']/@y") + 3);
    /* This label crosses the line of the link's limit, and still stays at its bar. */
    const double rate_end = query_number(plot, "/*/*[@class='ours'][6]/@x") +
                            query_number(plot, "/*/*[@class='ours'][6]/@width");
    assert_near(query_number(plot, "/*/*[.='9500']/@x"), rate_end + 6, 0.2);
    xmlFreeDoc(plot);
}

static char *write_unsteady(struct results *results,
                            void (*report)(FILE *, const struct results *)) {
    fixture_row(results, "auto")->added_ms = (series){3, {0.01, 0.03, 0.07}};
    return write_report(results, report);
}

static void unsteady_rounds_show_in_the_terminal(void **state) {
    char *bytes = write_unsteady(*state, report_terminal);
    assert_non_null(strstr(bytes, "\nWarning: Some added frame times are rough."));
    free(bytes);
}

static void unsteady_rounds_show_on_the_page(void **state) {
    xmlDocPtr page = parse_markup(write_unsteady(*state, report_html));
    assert_non_null(strstr(query(page, "//p[@class='bad']"), "threefold in: auto."));
    assert_non_null(strstr(query(page, "//p[@class='good']"), "gave 0.010 to 0.070"));
    xmlFreeDoc(page);
}

static void unsteady_rounds_show_in_json(void **state) {
    char *bytes = write_unsteady(*state, report_json);
    json_t *report = json_loads(bytes, 0, NULL);
    const char *warning;
    int first, second;
    assert_int_equal(json_unpack(report, "{s[s!] s[{s{sb}} {s{sb}}]}", "warnings", &warning, "rows",
                                 "busy", "unsteady", &first, "busy", "unsteady", &second),
                     0);
    assert_non_null(strstr(warning, "threefold in: auto."));
    assert_true(first && !second);
    json_decref(report);
    free(bytes);
}

static void rows_with_one_cause_share_a_note(void **state) {
    static const char *const names[] = {"persistent", "pbo-copy"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        struct row *row = fixture_row(*state, names[i]);
        row->state = ROW_UNAVAILABLE;
        text_add(&row->reason, "%s has no buffers", names[i]);
    }
    xmlDocPtr page = parse_markup(write_report(*state, report_html));
    assert_string_equal(query(page, "count(//dd[contains(., 'no buffers')])"), "1");
    assert_string_equal(query(page, "//dt[.='persistent, pbo-copy']/following::dd"),
                        "not measured: it has no buffers");
    xmlFreeDoc(page);
}

static void a_run_with_no_figures_still_makes_a_page(void **state) {
    struct results *results = *state;
    for (int i = 0; i < results->row_count; i++)
        results->rows[i].state = ROW_FAILED;
    xmlDocPtr page = parse_markup(write_report(results, report_html));
    assert_string_equal(query(page, "count(//table)"), "0");
    assert_string_equal(query(page, "count(//p[@class='bad'])"), "10");
    xmlFreeDoc(page);
}

static void terminal_gets_no_control_character_and_ends_in_advice(void **state) {
    char *bytes = write_report(*state, report_terminal);
    assert_null(strpbrk(bytes, "\r\033\x9b"));
    assert_non_null(strstr(bytes, "\n  libplacebo      |  0.620  0.558  0.682 |"));
    const char *advice = strstr(bytes, "\n\nRecommendation: Keep the default method");
    assert_non_null(advice);
    assert_null(strstr(advice + 1, "\n\n"));
    free(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_cut_to_valid_utf8),
        WITH_RESULTS(json_holds_the_figures_and_the_text),
        WITH_RESULTS(csv_has_a_line_a_frame),
        WITH_RESULTS(page_stands_alone_and_keeps_text_as_text),
        WITH_RESULTS(bars_are_to_scale),
        WITH_RESULTS(a_label_stands_at_its_median),
        WITH_RESULTS(unsteady_rounds_show_in_the_terminal),
        WITH_RESULTS(unsteady_rounds_show_on_the_page),
        WITH_RESULTS(unsteady_rounds_show_in_json),
        WITH_RESULTS(rows_with_one_cause_share_a_note),
        WITH_RESULTS(a_run_with_no_figures_still_makes_a_page),
        WITH_RESULTS(terminal_gets_no_control_character_and_ends_in_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
