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

static void write_head(FILE *out, const results *all) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n",
          out);
    write_between(out, "<title>gltap bench: ", all->renderer.bytes, "</title>\n");
    fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", (const char *)style);
    write_between(out, "<h1>Reading frames back on ", all->renderer.bytes, "</h1>\n");
    write_between(out, "<p class=\"faint\">", tables_conditions(all).bytes, "<br/>");
    write_between(out, "OpenGL ", all->version.bytes, ", ");
    write_between(out, "gltap ", gltap_version(), "</p>\n");
}

static void write_verdict(FILE *out, const results *all) {
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (at->state != ROW_FAILED && at->state != ROW_WRONG)
            continue;
        write_between(out, "<p class=\"bad\"><b>", at->name, ":</b> ");
        write_between(out, "", tables_remark(at).bytes, "</p>\n");
    }
    write_between(out, "<p class=\"good\"><b>Recommendation:</b> ", all->advice.bytes, "</p>\n");
    for (int i = 0; i < all->warning_count; i++)
        write_between(out, "<p class=\"bad\"><b>Warning:</b> ", all->warnings[i].bytes, "</p>\n");
}

static void begin_section(FILE *out, const char *title, const char *introduction) {
    write_between(out, "<h2>", title, "</h2>\n");
    write_between(out, "<p class=\"faint\">", introduction, "</p>\n<div class=\"wide\">\n");
}

static void write_plots(FILE *out, const results *all) {
    if (all->rounds > 0) {
        begin_section(out, "The methods against the limit",
                      "What capture costs the application, and how many frames it can deliver. "
                      "Formats smaller than RGBA8, and delta transfer, can pass the limit: they "
                      "send fewer bytes.");
        plot_methods(out, all, false);
        fputs("</div>\n", out);
    }
    if (!plot_has_latency(all))
        return;
    begin_section(out, "Latency, frame by frame",
                  "Milliseconds from submit to pixels at 60 Hz, with the rounds end to end. Each "
                  "panel has its own scale, and a gap is a dropped frame.");
    plot_latency_by_frame(out, all);
    fputs("</div>\n", out);
    begin_section(out, "The distribution of latency",
                  "The same frames on one scale. Each histogram is scaled to its fullest bin.");
    plot_latency_distribution(out, all);
    fputs("</div>\n", out);
}

static const char *edge_of(const column *which) {
    return which->group ? " class=\"first\"" : "";
}

static void write_table(FILE *out, const table *which, const results *all) {
    begin_section(out, which->title, which->explanation);
    fputs("<table>\n<thead>\n<tr><td></td>", out);
    for (const column *at = which->columns; at->title; at += column_span(at))
        fprintf(out, "<th colspan=\"%d\" class=\"first\">%s</th>", column_span(at), at->group);
    fputs("</tr>\n<tr><td></td>", out);
    for (const column *at = which->columns; at->title; at++)
        fprintf(out, "<th%s>%s</th>", edge_of(at), at->title);
    fputs("</tr>\n</thead>\n<tbody>\n", out);
    for (const row *line = all->rows; line < all->rows + all->row_count; line++) {
        if (!table_has_row(which, line))
            continue;
        write_between(out, line == all->recommended ? "<tr class=\"chosen\"><th>" : "<tr><th>",
                      line->name, "</th>");
        for (const column *at = which->columns; at->title; at++)
            fprintf(out, "<td%s>%s</td>", edge_of(at), cell_of(line, at).bytes);
        fputs("</tr>\n", out);
    }
    fputs("</tbody>\n</table>\n</div>\n", out);
}

static void write_remarks(FILE *out, const results *all) {
    const char *opening = "<h2>Notes</h2>\n<dl>\n", *closing = "";
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        const text remark = tables_remark(at);
        if (!remark.bytes[0])
            continue;
        fputs(opening, out);
        write_between(out, "<dt>", at->name, "</dt>");
        write_between(out, "<dd>", remark.bytes, "</dd>\n");
        opening = "";
        closing = "</dl>\n";
    }
    fputs(closing, out);
}

void report_html(FILE *out, const results *all) {
    write_head(out, all);
    write_verdict(out, all);
    write_plots(out, all);
    for (int i = 0; i < TABLE_COUNT; i++) {
        if (!table_is_empty(&tables[i], all))
            write_table(out, &tables[i], all);
    }
    write_remarks(out, all);
    fputs("</body>\n</html>\n", out);
}

void report_svg(FILE *out, const results *all) {
    plot_methods(out, all, true);
}
