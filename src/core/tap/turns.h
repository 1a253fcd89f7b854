/* Has submit and the worker take turns at GL. A driver has one lock for contexts that share. If
 * both make calls at once, each call puts the other thread to sleep, and all take three times as
 * long.
 *
 * This is only for speed, and guards no data. So each side spins briefly, and then goes ahead. */
#ifndef GLTAP_TAP_TURNS_H
#define GLTAP_TAP_TURNS_H

#include "platform/system.h"

struct turns {
    _Atomic int64_t submitting_until; /* 0 outside a submit */
    _Atomic bool pumping;
};

void gltap_turns_begin_submit(struct turns *turns);
void gltap_turns_end_submit(struct turns *turns);

void gltap_turns_await_submit(struct turns *turns);
/* These enclose a few quick GL calls of the pump's. */
void gltap_turns_begin_pump(struct turns *turns);
void gltap_turns_end_pump(struct turns *turns);

#endif
