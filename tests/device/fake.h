/* A made-up machine, put under the library by the linker's --wrap.
 *
 *   GPU       PCI address    CUDA   EGL (after the real ones)   known to EGL by
 *   GTX 960   0000:0b:00.0   0      +2                          its UUID
 *   GTX 770   0000:02:00.0   1      +1 (and +0, Mesa's double)  its CUDA number
 *
 * Both sit on PCIe 3 x16. Copies are real, and their times come from a clock of the fake's own.
 * $FAKE lists what is amiss, and $FAKE_SYSFS names the sysfs tree. */
#ifndef TEST_DEVICE_FAKE_H
#define TEST_DEVICE_FAKE_H

#include <stdbool.h>

typedef void (*procedure)(void);

/* GPU 0's UUID is 16 bytes of this, and GPU 1's of the next. */
enum { FAKE_UUID_BYTE = 0xa0 };

bool fake_has(const char *fault);

/* The CUDA driver's functions, by name; NULL for any other. */
procedure fake_driver_function(const char *name);

extern void *fake_context; /* the current one */
extern int fake_live_contexts;
extern bool fake_link_busy; /* copies to the host are in flight */

#endif
