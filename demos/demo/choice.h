/* The --device option of our programs. */
#ifndef GLTAP_DEMO_CHOICE_H
#define GLTAP_DEMO_CHOICE_H

#include <gltap/device.h>

enum { CHOICE_MAX_DEVICES = 64 };

/* `text` is "best", or a number from the first column of `gltap devices`. On bad text, or with
 * `needs_egl` for a device that EGL does not see, it says so on standard error and returns false.
 */
bool choice_of_device(const char *text, bool needs_egl, gltap_device *device);

#endif
