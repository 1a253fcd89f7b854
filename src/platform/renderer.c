#include "platform/renderer.h"

#include <string.h>

bool gltap_renderer_is_software(const char *renderer) {
    static const char *const names[] = {"llvmpipe",
                                        "softpipe",
                                        "swrast",
                                        "Software Rasterizer",
                                        "SWR",
                                        "SwiftShader",
                                        "Microsoft Basic Render"};
    for (size_t i = 0; renderer && i < sizeof names / sizeof *names; i++)
        if (strstr(renderer, names[i]))
            return true;
    return false;
}
