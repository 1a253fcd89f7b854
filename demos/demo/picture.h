/* Saves a frame as a PNG file, or a JPEG frame as it is if the path ends in .jpg or .jpeg. Both
 * calls say why on standard error if they fail. */
#ifndef GLTAP_DEMO_PICTURE_H
#define GLTAP_DEMO_PICTURE_H

#include <gltap/gltap.h>

/* Finds out before the run whether picture_save can work. It leaves no file changed or made. */
bool picture_can_save(const char *path, int width, int height);

bool picture_save(const char *path, const gltap_frame *frame);

#endif
