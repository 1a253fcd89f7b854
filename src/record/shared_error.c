/* A shared core keeps its gltap_set_error to itself, so this one takes the public way in. */
#include "platform/error.h"

#include <stdarg.h>
#include <stdio.h>

void gltap_set_error(const char *format, ...) {
    char message[ERROR_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    gltap_set_last_error(message);
}
