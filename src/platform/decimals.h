/* The C library reads and prints decimals as the application's locale has them. Files, and other
 * libraries' options, need a point whatever that is. */
#ifndef GLTAP_PLATFORM_DECIMALS_H
#define GLTAP_PLATFORM_DECIMALS_H

#include <locale.h>

struct plain_decimals {
    locale_t plain, before;
};

/* Gives this thread, and no other, the C locale until plain_decimals_end. */
static inline struct plain_decimals plain_decimals_begin(void) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (struct plain_decimals){plain, uselocale(plain)};
}

static inline void plain_decimals_end(struct plain_decimals decimals) {
    uselocale(decimals.before);
    if (decimals.plain)
        freelocale(decimals.plain);
}

#endif
