#include "stand_in.h"

#include <stdlib.h>

struct stand_in stand_in;

void *stand_in_make(size_t size) {
    stand_in.alive++;
    return calloc(1, size);
}

void stand_in_destroy(void *object) {
    stand_in.alive -= object != NULL;
    free(object);
}
