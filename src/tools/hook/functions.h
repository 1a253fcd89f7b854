/* The functions that the hook gets in front of. */
#ifndef GLTAP_HOOK_FUNCTIONS_H
#define GLTAP_HOOK_FUNCTIONS_H

#include "tools/hook/symbols.h"

/* NULL if the hook does not watch a function of this name. `name` may be NULL. */
struct hooked *functions_find(const char *name);

#endif
