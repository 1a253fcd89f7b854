#include "record/png.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

bool gltap_png_encode(void (*take)(void *user, void *bytes, int size), void *user, int width,
                      int height, int channels, const void *pixels, int stride) {
    return stbi_write_png_to_func(take, user, width, height, channels, pixels, stride) != 0;
}
