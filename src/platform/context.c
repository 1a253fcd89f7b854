#include "platform/context.h"
#include "platform/error.h"

gltap_status gltap_context_find(struct context **context) {
    static const struct context_system *const systems[] = {&gltap_egl, &gltap_glx, NULL};
    *context = NULL;
    for (int i = 0; systems[i]; i++) {
        gltap_status status = systems[i]->find_current(context);
        if (status != GLTAP_OK || *context)
            return status;
    }
    return FAIL(GLTAP_ERR_CONTEXT, "no EGL or GLX context is current on this thread; make the "
                                   "application's context current first");
}
