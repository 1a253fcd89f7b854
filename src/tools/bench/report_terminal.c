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

static int measure_columns(const struct table *table, const struct results *results,
                           int widths[MAX_COLUMNS]) {
    int count = 0;
    for (; table->columns[count].title; count++) {
        widths[count] = widest(0, table->columns[count].title);
        for (const struct row *row = results->rows; row < results->rows + results->row_count;
             row++) {
            if (table_has_row(table, row))
                widths[count] = widest(widths[count], cell_of(row, &table->columns[count]).bytes);
        }
    }
    for (int i = 0; i < count; i += column_span(&table->columns[i])) {
        const int width = group_width(&widths[i], column_span(&table->columns[i]));
        widths[i] += widest(width, table->columns[i].group) - width;
    }
    return count;
}

static void write_table(FILE *out, const struct table *table, const struct results *results,
                        int name_width) {
    const struct column *columns = table->columns;
    int widths[MAX_COLUMNS] = {0};
    const int count = measure_columns(table, results, widths);
    fprintf(out, "\n%s\n  %*s", table->title, name_width, "");
    for (int i = 0; i < count; i += column_span(&columns[i])) {
        const int span = column_span(&columns[i]);
        fprintf(out, " | %-*s", i + span < count ? group_width(&widths[i], span) : 0,
                columns[i].group);
    }
    fprintf(out, "\n  %*s", name_width, "");
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%*s", columns[i].group ? " | " : "  ", widths[i], columns[i].title);
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (!table_has_row(table, row))
            continue;
        fprintf(out, "\n  %-*s", name_width, row->name);
        for (int i = 0; i < count; i++)
            fprintf(out, "%s%*s", columns[i].group ? " | " : "  ", widths[i],
                    cell_of(row, &columns[i]).bytes);
    }
    fputc('\n', out);
}

void report_terminal(FILE *out, const struct results *results) {
    fprintf(out, "gltap %s on %s, OpenGL %s\n%s\n", gltap_version(), results->renderer.bytes,
            results->version.bytes, tables_conditions(results).bytes);
    int name_width = 0;
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++)
        name_width = row->state == ROW_MEASURED ? widest(name_width, row->name) : name_width;
    for (int i = 0; i < TABLE_COUNT; i++) {
        if (!table_is_empty(&tables[i], results))
            write_table(out, &tables[i], results, name_width);
    }
    fputc('\n', out);
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        text names, remark;
        if (tables_note(results, row, &names, &remark))
            text_write_wrapped(out, "%s: %s", names.bytes, remark.bytes);
    }
    for (int i = 0; i < results->warning_count; i++)
        text_write_wrapped(out, "Warning: %s", results->warnings[i].bytes);
    fputc('\n', out);
    text_write_wrapped(out, "Recommendation: %s", results->advice.bytes);
}
