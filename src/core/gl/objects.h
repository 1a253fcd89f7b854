/* The few objects that every tap has in its context. They also tell that context from a later one,
 * to which the window system may give the same handle. */
#ifndef GLTAP_GL_OBJECTS_H
#define GLTAP_GL_OBJECTS_H

#include "core/gl/driver.h"

/* After a failure the two below are still due. */
gltap_status gltap_objects_create(struct driver *driver);
/* Deletes what contexts share, on any context of the share group. */
void gltap_objects_delete_shared(struct driver *driver);
/* Deletes the rest, on the application's context. */
void gltap_objects_delete_unshared(struct driver *driver);

enum presence {
    CONTEXT_CURRENT,
    CONTEXT_ELSEWHERE, /* this thread has none, or another */
    CONTEXT_GONE,      /* its handle is current, but its objects are not there */
};
enum presence gltap_context_presence(struct driver *driver);
/* Whether it is CONTEXT_CURRENT. It is safe to ask before the objects have been made. */
bool gltap_context_is_ours(struct driver *driver);

#endif
