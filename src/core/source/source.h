/* Asks GL about a source. Everything is checked here, before GL could raise an error over it, and
 * before any reading starts. */
#ifndef GLTAP_SOURCE_SOURCE_H
#define GLTAP_SOURCE_SOURCE_H

#include "core/gl/guard.h"
#include "core/source/image.h"
#include "core/source/probe.h"

/* Describes the source for a frame of this model. A texture stays bound until the guard ends.
 * GLTAP_SKIPPED for a window with no area, or one that has lost its picture in a resize. */
gltap_status gltap_describe_source(struct guard *guard, struct probe *probe,
                                   const gltap_source *source, enum model model,
                                   struct image *image);

#endif
