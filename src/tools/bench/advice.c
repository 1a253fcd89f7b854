#include "tools/bench/advice.h"

#include "tools/bench/statistics.h"

#include <math.h>
#include <string.h>

/* Every comparison here is false for NAN, so a figure that is missing decides nothing. */

static const row *reference(const results *all, int method) {
    return results_find(all, method, GLTAP_FORMAT_RGBA8, false);
}

static bool reads_into_pbo(const row *candidate) {
    const int method = candidate->method_used;
    return candidate->state == ROW_MEASURED &&
           (method == GLTAP_METHOD_PBO_COPY || method == GLTAP_METHOD_PERSISTENT ||
            method == METHOD_LIBPLACEBO);
}

/* The median read waits for the busy scene, or lasts like a transfer. */
static bool usually_blocks(const results *all, const row *measured) {
    const double longest_plain_call_ms = 0.25;
    const figures *own = &measured->figures;
    const row *bare = reference(all, METHOD_BARE_READPIXELS);
    const double transfer_ms =
        fmin(own->latency_ms.median, bare ? bare->figures.call_ms.median : NAN);
    const double scene_ms = series_spread(&all->scene_ms).median;
    return (own->call_ms.median > longest_plain_call_ms && own->call_ms.median > transfer_ms / 2) ||
           (own->busy_call_ms.median > longest_plain_call_ms &&
            own->busy_call_ms.median > scene_ms / 2);
}

/* How many calls waited for the busy scene; 0 if so few that the scheduler may be the cause. */
static int count_stalls(const results *all, const row *measured) {
    enum { FEWEST = 2, RAREST_ONE_IN = 25 };
    const double stall_ns = 1e6 * fmax(1, series_spread(&all->scene_ms).median / 2);
    const frame_log *log = &measured->busy;
    int stalls = 0;
    for (int i = 0; i < log->count; i++)
        stalls += (double)log->frames[i].call_ns > stall_ns;
    return stalls >= FEWEST && stalls * RAREST_ONE_IN >= log->count ? stalls : 0;
}

static text *next_warning(results *all) {
    return &all->warnings[all->warning_count++];
}

static void warn_of_blocking(results *all) {
    text *warning = NULL;
    for (row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (!reads_into_pbo(at))
            continue;
        const bool usually = usually_blocks(all, at);
        const int stalls = count_stalls(all, at);
        at->blocks = usually || stalls > 0;
        if (!at->blocks)
            continue;
        if (warning) {
            text_add(warning, ", %s", at->name);
        } else {
            warning = next_warning(all);
            text_add(warning, "A PBO read blocks here, so the render thread waits for it in: %s",
                     at->name);
        }
        if (!usually)
            text_add(warning, " (%d of %d calls in the busy scene)", stalls, at->busy.count);
    }
    if (warning)
        text_add(warning, ".");
}

void advice_warn(results *all) {
    if (all->software)
        text_add(next_warning(all), "This is a software renderer: there is no link to cross, and "
                                    "these figures say nothing about a GPU.");
    warn_of_blocking(all);
    if (all->asked.load_ms > 0 && all->rounds > 0 && all->scene_ms.count == 0)
        text_add(next_warning(all),
                 "The busy scene needs OpenGL 4.3, so added frame time was not measured.");
    if (all->cpu_clock_step_ms >= 1)
        text_add(next_warning(all),
                 "The CPU clock here moves in steps of %.0f ms, so CPU time is rough: see its "
                 "error, and raise --frames to narrow it.",
                 all->cpu_clock_step_ms);
    if (all->rounds < all->rounds_planned)
        text_add(next_warning(all), "Only %d of %d rounds ran: %s.", all->rounds,
                 all->rounds_planned,
                 all->interrupted ? "the run was interrupted"
                                  : "time was up. With --frames there is no time limit");
}

/* "Clearly" is in every one of several rounds, and by enough to matter. */
static bool clearly_faster(const row *one, const row *other) {
    const spread rate = one->figures.frames_per_second;
    const spread other_rate = other->figures.frames_per_second;
    return one->frames_per_second.count >= FEWEST_ROUNDS && rate.least > other_rate.most &&
           rate.median > 1.1 * other_rate.median;
}

static bool clearly_beats(const row *one, const row *other) {
    const spread added = one->figures.added_ms, other_added = other->figures.added_ms;
    if (isnan(added.median) || isnan(other_added.median))
        return clearly_faster(one, other);
    return one->added_ms.count >= FEWEST_ROUNDS && added.most < other_added.least &&
           added.median < 0.9 * other_added.median - 0.01;
}

/* Rows come best first, auto at the head, so a tie goes to the earlier. */
static const row *choose(const results *all) {
    const row *best = NULL;
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (at->state != ROW_MEASURED || !method_is_gltap(at->method) || at->delta ||
            at->frames_per_second.count == 0)
            continue;
        if (!best || (at->format == best->format && at->method_used != best->method_used &&
                      clearly_beats(at, best)))
            best = at;
    }
    return best;
}

static void describe_cost(results *all, const row *best) {
    text *advice = &all->advice;
    const figures *own = &best->figures;
    text_add(advice, " It delivers %.0f %s frames a second", own->frames_per_second.median,
             gltap_format_name(best->format));
    if (!isnan(own->percent_of_limit))
        text_add(advice, " (%.0f%% of the link's limit)", own->percent_of_limit);
    if (!isnan(own->added_ms.median)) {
        text_add(advice, " and adds %.3f ms to a %.1f ms frame", own->added_ms.median,
                 series_spread(&all->scene_ms).median);
        for (int method = METHOD_BARE_READPIXELS; method <= METHOD_LIBPLACEBO; method++) {
            const row *peer = reference(all, method);
            if (peer && !isnan(peer->figures.added_ms.median))
                text_add(advice, "; %s adds %.3f ms", peer->name, peer->figures.added_ms.median);
        }
    }
    text_add(advice, ".");
    if (all->asked.window)
        text_add(advice, " That rate includes the bench's own blit into the window.");
}

/* More frames may cost the application more, which the reader must hear too. */
static void describe_variant(text *advice, const row *variant, const row *best) {
    const figures *own = &variant->figures;
    text_add(advice, " With %s%s, it delivers %.1f times as many frames",
             gltap_format_name(variant->format), variant->delta ? " and delta transfer" : "",
             own->frames_per_second.median / best->figures.frames_per_second.median);
    if (!isnan(own->added_ms.median))
        text_add(advice, " and adds %.3f ms", own->added_ms.median);
    text_add(advice, ".");
}

static void describe_alternatives(results *all, const row *best) {
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (at->state != ROW_MEASURED || at == best)
            continue;
        const bool peer = at->method == METHOD_BARE_READPIXELS || at->method == METHOD_LIBPLACEBO;
        if (peer && clearly_beats(at, best))
            text_add(&all->advice, " Here %s does better than gltap.", at->name);
        else if (at->method == best->method && clearly_faster(at, best))
            describe_variant(&all->advice, at, best);
    }
}

void advice_recommend(results *all) {
    const row *best = all->recommended = choose(all);
    text *advice = &all->advice;
    if (!best) {
        text_add(advice, "None, since none of gltap's methods was measured.");
        return;
    }
    const char *name = method_name(best->method_used);
    /* The variable replaces auto, whose own choice is then unknown. */
    if (best->method == GLTAP_METHOD_AUTO && !strstr(best->reason.bytes, "GLTAP_METHOD"))
        text_add(advice, "Keep the default method, auto, which picks %s here.", name);
    else
        text_add(advice, "Of those measured, use %s: set gltap_config.method, or GLTAP_METHOD=%s.",
                 name, name);
    describe_cost(all, best);
    describe_alternatives(all, best);
}
