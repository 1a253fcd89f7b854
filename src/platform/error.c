#include "platform/error.h"

#include <stdarg.h>
#include <stdio.h>

void gltap_set_error(const char *format, ...) {
    char message[ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gltap_set_last_error(message);
}
