/* The --device option of our programs. */
#ifndef GLTAP_COMMON_CHOICE_H
#define GLTAP_COMMON_CHOICE_H

#include <gltap/device.h>

enum { CHOICE_MAX_DEVICES = 64 };

/* `text` is "best", or a number from the first column of `gltap devices`. On bad text it says what
 * is wrong on standard error and returns false. */
bool choice_of_device(const char *text, gltap_device *device);

/* Likewise, for a program that draws: gives an EGLDeviceEXT. */
bool choice_of_egl_device(const char *text, void **egl_device);

#endif
