#include "platform/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[ERROR_SIZE];

void gltap_set_error(const char *format, ...) {
    char message[ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

const char *gltap_last_error(void) {
    return last_error;
}

void gltap_set_last_error(const char *message) {
    gltap_set_error("%s", message ? message : "");
}
