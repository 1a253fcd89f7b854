/* Linked into the programs in sanitized builds, so that they report only leaks and races of ours.
 */
#include <dlfcn.h>

/* Mesa unloads its driver with the display, which turns the driver's globals into leaks and leaves
 * the suppressions no name to match. */
__attribute__((visibility("default"))) int dlclose(void *handle) {
    (void)handle;
    return 0;
}

/* SDL loses a block in D-Bus, which gltap never calls. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libdbus-1.so";
}
