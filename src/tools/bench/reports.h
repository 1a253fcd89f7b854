/* Concluded results, written out. Errors of writing are left in the stream. */
#ifndef GLTAP_BENCH_REPORTS_H
#define GLTAP_BENCH_REPORTS_H

#include "tools/bench/sweep.h"

void report_terminal(FILE *out, const struct results *results);
void report_json(FILE *out, const struct results *results);
void report_csv(FILE *out, const struct results *results);
void report_html(FILE *out, const struct results *results);
void report_svg(FILE *out, const struct results *results);

void report_sweep_terminal(FILE *out, const struct sweep *sweep);
void report_sweep_json(FILE *out, const struct sweep *sweep);

#endif
