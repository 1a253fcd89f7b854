/* The tables that the terminal and the page both show. */
#ifndef GLTAP_BENCH_TABLES_H
#define GLTAP_BENCH_TABLES_H

#include "tools/bench/results.h"

enum { TABLE_COUNT = 4, MAX_COLUMNS = 10 };

typedef struct column {
    const char *group; /* heads this column and the next ones, up to the next that has one */
    const char *title; /* NULL after the last column */
    size_t offset;     /* in `figures` */
    int decimals;
} column;

typedef struct table {
    const char *title, *explanation;
    column columns[MAX_COLUMNS + 1];
} table;

extern const table tables[TABLE_COUNT];

typedef struct cell {
    char bytes[24];
} cell;

/* "-" for NAN. */
cell cell_of_number(double value, int decimals);
cell cell_of(const row *measured, const column *which);

/* How many columns the group that starts at `first` has. */
int column_span(const column *first);

/* Whether the row has a figure in the table's first column. */
bool table_has_row(const table *which, const row *candidate);
bool table_is_empty(const table *which, const results *all);

/* The run's conditions, in one line. */
text tables_conditions(const results *all);

/* What there is to say of a row beside its figures; empty if nothing. */
text tables_remark(const row *about);

#endif
