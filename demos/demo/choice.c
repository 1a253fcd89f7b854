#include "choice.h"

#include "common/options.h"

#include <ctype.h>
#include <err.h>
#include <string.h>

static const char *best_or_number(int choice) {
    return choice == 0 ? "best" : choice == 1 ? "a number from `gltap devices`" : "unknown";
}

static bool refuse(const char *cause) {
    warnx("--device: %s", cause);
    return false;
}

bool choice_of_device(const char *text, bool needs_egl, gltap_device *device) {
    if (!isdigit((unsigned char)text[strspn(text, " ")])) {
        int choice;
        if (!option_choice("--device", text, best_or_number, &choice))
            return false;
        return gltap_device_best(&(gltap_criteria){.needs_egl = needs_egl}, device) == GLTAP_OK ||
               refuse(gltap_last_error());
    }
    gltap_device devices[CHOICE_MAX_DEVICES];
    int count;
    if (gltap_device_list(devices, CHOICE_MAX_DEVICES, &count) != GLTAP_OK)
        return refuse(gltap_last_error());
    if (count == 0)
        return refuse("this machine shows no device; install your GPU's driver, or Mesa");
    int64_t number;
    if (!option_count("--device", text, 0, count - 1, &number))
        return refuse("`gltap devices` lists the numbers");
    *device = devices[number];
    return !needs_egl || device->egl_device ||
           refuse("EGL does not see that device, so GL cannot run on it; `gltap devices` shows "
                  "which it does see");
}
