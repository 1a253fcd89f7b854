/* Which glReadPixels format and type keep an image's values. */
#ifndef GLTAP_SOURCE_READING_H
#define GLTAP_SOURCE_READING_H

#include "core/gl/driver.h"
#include "core/source/image.h"

/* GLTAP_ERR_UNSUPPORTED if this context cannot make a frame of that model out of these texels. */
gltap_status gltap_choose_reading(const struct driver *driver, const struct texel *texel,
                                  enum model model, struct reading *reading);

#endif
