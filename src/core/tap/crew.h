/* A few threads that share a large copy with the caller. One core copies at a fifth of the link's
 * speed, so the copy is most of what a read into ordinary memory takes. */
#ifndef GLTAP_TAP_CREW_H
#define GLTAP_TAP_CREW_H

#include <stddef.h>

struct crew;

/* A smaller copy is over before another thread could help. */
enum { SMALLEST_SHARED_COPY = 256 << 10 };

/* NULL if the process has no CPUs to spare, or no memory. Every call below takes NULL. */
struct crew *gltap_crew_start(void);
void gltap_crew_stop(struct crew *crew);

/* Between these two the threads are awake, and watch for copies. One thread at a time calls them.
 */
void gltap_crew_stand_by(struct crew *crew);
void gltap_crew_stand_down(struct crew *crew);
void gltap_crew_copy(struct crew *crew, void *to, const void *from, size_t size);

#endif
