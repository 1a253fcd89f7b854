/* Where each thread's last error is kept. Only libgltap has this file. */
#include "platform/error.h"

#include <string.h>

static _Thread_local char last_error[ERROR_SIZE];

const char *gltap_last_error(void) {
    return last_error;
}

void gltap_set_last_error(const char *message) {
    message = message ? message : "";
    size_t length = strnlen(message, sizeof last_error - 1);
    /* The message may be a part of the last error itself. */
    memmove(last_error, message, length);
    last_error[length] = '\0';
}
