/* The page. It needs no other file and no script, and is well-formed XML as well as HTML. */
#include "tools/bench/reports.h"

#include "tools/bench/plots.h"
#include "tools/bench/tables.h"

static const unsigned char style[] = {
#include "page.css.inc"
};

static void write_between(FILE *out, const char *before, const char *words, const char *after) {
    fputs(before, out);
    text_write_markup(out, words);
    fputs(after, out);
}

static void write_head(FILE *out, const struct results *results) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n",
          out);
    write_between(out, "<title>gltap bench: ", results->renderer.bytes, "</title>\n");
    fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", (const char *)style);
    write_between(out, "<h1>Reading frames back on ", results->renderer.bytes, "</h1>\n");
    write_between(out, "<p class=\"faint\">", tables_conditions(results).bytes, "<br/>");
    write_between(out, "OpenGL ", results->version.bytes, ", ");
    write_between(out, "gltap ", gltap_version(), "</p>\n");
}

static void write_verdict(FILE *out, const struct results *results) {
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (row->state != ROW_FAILED && row->state != ROW_WRONG)
            continue;
        write_between(out, "<p class=\"bad\"><b>", row->name, ":</b> ");
        write_between(out, "", tables_remark(row).bytes, "</p>\n");
    }
    write_between(out, "<p class=\"good\"><b>Recommendation:</b> ", results->advice.bytes,
                  "</p>\n");
    for (int i = 0; i < results->warning_count; i++)
        write_between(out, "<p class=\"bad\"><b>Warning:</b> ", results->warnings[i].bytes,
                      "</p>\n");
}

static void begin_section(FILE *out, const char *title, const char *introduction) {
    write_between(out, "<h2>", title, "</h2>\n");
    write_between(out, "<p class=\"faint\">", introduction, "</p>\n<div class=\"wide\">\n");
}

static void write_plots(FILE *out, const struct results *results) {
    if (results->rounds > 0) {
        begin_section(out, "The methods against the limit",
                      "What capture costs the application, and how many frames it can deliver. "
                      "Formats smaller than RGBA8, and delta transfer, can pass the limit: they "
                      "send fewer bytes.");
        plot_methods(out, results, false);
        fputs("</div>\n", out);
    }
    if (!plot_has_latency(results))
        return;
    begin_section(out, "Latency, frame by frame",
                  "Milliseconds from submit to pixels at 60 Hz, with the rounds end to end. Each "
                  "panel has its own scale, and a gap is a dropped frame.");
    plot_latency_by_frame(out, results);
    fputs("</div>\n", out);
    begin_section(out, "The distribution of latency",
                  "The same frames on one scale. Each histogram is scaled to its fullest bin.");
    plot_latency_distribution(out, results);
    fputs("</div>\n", out);
}

static const char *edge_of(const struct column *column) {
    return column->group ? " class=\"first\"" : "";
}

static void write_table(FILE *out, const struct table *table, const struct results *results) {
    begin_section(out, table->title, table->explanation);
    fputs("<table>\n<thead>\n<tr><td></td>", out);
    for (const struct column *column = table->columns; column->title; column += column_span(column))
        fprintf(out, "<th colspan=\"%d\" class=\"first\">%s</th>", column_span(column),
                column->group);
    fputs("</tr>\n<tr><td></td>", out);
    for (const struct column *column = table->columns; column->title; column++)
        fprintf(out, "<th%s>%s</th>", edge_of(column), column->title);
    fputs("</tr>\n</thead>\n<tbody>\n", out);
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (!table_has_row(table, row))
            continue;
        write_between(out, row == results->recommended ? "<tr class=\"chosen\"><th>" : "<tr><th>",
                      row->name, "</th>");
        for (const struct column *column = table->columns; column->title; column++)
            fprintf(out, "<td%s>%s</td>", edge_of(column), cell_of(row, column).bytes);
        fputs("</tr>\n", out);
    }
    fputs("</tbody>\n</table>\n</div>\n", out);
}

static void write_remarks(FILE *out, const struct results *results) {
    const char *opening = "<h2>Notes</h2>\n<dl>\n", *closing = "";
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        text names, remark;
        if (!tables_note(results, row, &names, &remark))
            continue;
        fputs(opening, out);
        write_between(out, "<dt>", names.bytes, "</dt>");
        write_between(out, "<dd>", remark.bytes, "</dd>\n");
        opening = "";
        closing = "</dl>\n";
    }
    fputs(closing, out);
}

void report_html(FILE *out, const struct results *results) {
    write_head(out, results);
    write_verdict(out, results);
    write_plots(out, results);
    for (int i = 0; i < TABLE_COUNT; i++) {
        if (!table_is_empty(&tables[i], results))
            write_table(out, &tables[i], results);
    }
    write_remarks(out, results);
    fputs("</body>\n</html>\n", out);
}

void report_svg(FILE *out, const struct results *results) {
    plot_methods(out, results, true);
}
