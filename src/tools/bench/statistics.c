#include "tools/bench/statistics.h"

#include "platform/median.h"
#include "tools/common/timings.h"

#include <math.h>

void series_add(series *values, double value) {
    if (values->count < MAX_ROUNDS)
        values->values[values->count++] = value;
}

spread series_spread(const series *values) {
    if (values->count == 0)
        return (spread){NAN, NAN, NAN};
    series sorted = *values;
    const double median = gltap_sort_for_median(sorted.values, sorted.count);
    return (spread){median, sorted.values[0], sorted.values[sorted.count - 1]};
}

static estimate series_mean(const series *values) {
    const int count = values->count;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++)
        sum += values->values[i];
    const double mean = count > 0 ? sum / count : NAN;
    for (int i = 0; i < count; i++)
        squares += pow(values->values[i] - mean, 2);
    return (estimate){mean, count > 1 ? sqrt(squares / (count - 1) / count) : NAN};
}

estimate series_difference(const series *with, const series *without) {
    const estimate more = series_mean(with), less = series_mean(without);
    return (estimate){more.mean - less.mean, hypot(more.error, less.error)};
}

double psnr_db(double squared_error) {
    return 10 * log10(255 * 255 / squared_error);
}

static percentiles percentiles_of(const frame_log *log, bool latency) {
    timings all = {0};
    for (int i = 0; i < log->count; i++) {
        const frame_time *frame = &log->frames[i];
        const int64_t time_ns = latency ? frame->latency_ns : frame->call_ns;
        if (!frame->dropped && time_ns >= 0)
            timings_add(&all, time_ns);
    }
    const double unit = all.count ? 1e6 : NAN;
    return (percentiles){
        (double)timings_percentile(&all, 50) / unit,
        (double)timings_percentile(&all, 95) / unit,
        (double)timings_percentile(&all, 99) / unit,
        (double)timings_percentile(&all, 100) / unit,
    };
}

percentiles log_call_ms(const frame_log *log) {
    return percentiles_of(log, false);
}

percentiles log_latency_ms(const frame_log *log) {
    return percentiles_of(log, true);
}
