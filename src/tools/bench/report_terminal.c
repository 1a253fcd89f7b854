#include "tools/bench/reports.h"

#include "tools/bench/tables.h"

#include <string.h>

enum { GAP = 2 };

static int widest(int width, const char *words) {
    const int length = (int)strlen(words);
    return length > width ? length : width;
}

static int group_width(const int *widths, int span) {
    int width = -GAP;
    for (int i = 0; i < span; i++)
        width += widths[i] + GAP;
    return width;
}

static int measure_columns(const table *which, const results *all, int widths[MAX_COLUMNS]) {
    int count = 0;
    for (; which->columns[count].title; count++) {
        widths[count] = widest(0, which->columns[count].title);
        for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
            if (table_has_row(which, at))
                widths[count] = widest(widths[count], cell_of(at, &which->columns[count]).bytes);
        }
    }
    for (int i = 0; i < count; i += column_span(&which->columns[i])) {
        const int width = group_width(&widths[i], column_span(&which->columns[i]));
        widths[i] += widest(width, which->columns[i].group) - width;
    }
    return count;
}

static void write_table(FILE *out, const table *which, const results *all, int name_width) {
    const column *columns = which->columns;
    int widths[MAX_COLUMNS] = {0};
    const int count = measure_columns(which, all, widths);
    fprintf(out, "\n%s\n  %*s", which->title, name_width, "");
    for (int i = 0; i < count; i += column_span(&columns[i])) {
        const int span = column_span(&columns[i]);
        fprintf(out, " | %-*s", i + span < count ? group_width(&widths[i], span) : 0,
                columns[i].group);
    }
    fprintf(out, "\n  %*s", name_width, "");
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%*s", columns[i].group ? " | " : "  ", widths[i], columns[i].title);
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (!table_has_row(which, at))
            continue;
        fprintf(out, "\n  %-*s", name_width, at->name);
        for (int i = 0; i < count; i++)
            fprintf(out, "%s%*s", columns[i].group ? " | " : "  ", widths[i],
                    cell_of(at, &columns[i]).bytes);
    }
    fputc('\n', out);
}

void report_terminal(FILE *out, const results *all) {
    fprintf(out, "gltap %s on %s, OpenGL %s\n%s\n", gltap_version(), all->renderer.bytes,
            all->version.bytes, tables_conditions(all).bytes);
    int name_width = 0;
    for (const row *at = all->rows; at < all->rows + all->row_count; at++)
        name_width = at->state == ROW_MEASURED ? widest(name_width, at->name) : name_width;
    for (int i = 0; i < TABLE_COUNT; i++) {
        if (!table_is_empty(&tables[i], all))
            write_table(out, &tables[i], all, name_width);
    }
    fputc('\n', out);
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        const text remark = tables_remark(at);
        if (remark.bytes[0])
            text_write_wrapped(out, "%s: %s", at->name, remark.bytes);
    }
    for (int i = 0; i < all->warning_count; i++)
        text_write_wrapped(out, "Warning: %s", all->warnings[i].bytes);
    fputc('\n', out);
    text_write_wrapped(out, "Recommendation: %s", all->advice.bytes);
}
