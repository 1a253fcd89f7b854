/* The tables that the terminal and the page both show. */
#ifndef GLTAP_BENCH_TABLES_H
#define GLTAP_BENCH_TABLES_H

#include "tools/bench/results.h"

enum { TABLE_COUNT = 5, MAX_COLUMNS = 10 };

struct column {
    const char *group; /* heads this column and the next ones, up to the next that has one */
    const char *title; /* NULL after the last column */
    size_t offset;     /* in `figures` */
    int decimals;
};

struct table {
    const char *title, *explanation;
    struct column columns[MAX_COLUMNS + 1];
};

extern const struct table tables[TABLE_COUNT];

typedef struct cell {
    char bytes[24];
} cell;

/* "-" for NAN. */
cell cell_of_number(double value, int decimals);
cell cell_of(const struct row *row, const struct column *column);

/* How many columns the group that starts at `first` has. */
int column_span(const struct column *first);

/* Whether the row has a figure in the table's first column. */
bool table_has_row(const struct table *table, const struct row *row);
bool table_is_empty(const struct table *table, const struct results *results);

/* The run's conditions, in one line. */
text tables_conditions(const struct results *results);

/* For any state but ROW_MEASURED. */
const char *tables_state_words(row_state state);

/* What there is to say of a row beside its figures; empty if nothing. */
text tables_remark(const struct row *row);

/* A note gives a remark once, under the names of all the rows that share it. Returns false if this
 * row has no remark, or if it belongs to the note of an earlier row. */
bool tables_note(const struct results *results, const struct row *first, text *names, text *remark);

#endif
