/* Checks that dlsym answers a plug-in as it would with no hook. It is built as the plug-in, and as
 * the program that loads it, with RTLD_LOCAL, from the path that it is given. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    errx(1, "not so: %s", #condition)

#ifdef PLUG_IN
__attribute__((visibility("default"))) int only_in_the_plug_in;

__attribute__((visibility("default"))) void check_from_plug_in(void) {
    EXPECT(dlsym(RTLD_DEFAULT, "only_in_the_plug_in") == &only_in_the_plug_in);
    EXPECT(!dlsym(RTLD_NEXT, "only_in_the_plug_in"));
    /* Only the plug-in links GLX. */
    EXPECT(dlsym(RTLD_NEXT, "glXChooseVisual"));
    EXPECT(dlsym(RTLD_DEFAULT, "glXSwapBuffers") && !dlerror());
}
#else
int main(int argc, char **argv) {
    EXPECT(argc == 2);
    void *self = dlopen(NULL, RTLD_LAZY);
    EXPECT(!dlsym(RTLD_DEFAULT, "eglSwapBuffers") && dlerror());
    EXPECT(!dlsym(self, "glXGetProcAddress") && dlerror());
    EXPECT(!dlsym(dlopen("libm.so.6", RTLD_LAZY), "glXSwapBuffers") && dlerror());
    EXPECT(dlsym(RTLD_NEXT, "abs") && !dlerror());

    void *plug_in = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    EXPECT(plug_in && !dlsym(RTLD_DEFAULT, "only_in_the_plug_in"));
    EXPECT(dlsym(plug_in, "glXSwapBuffers") && !dlerror());
    for (int i = 0; i < 20; i++)
        EXPECT(dlsym(plug_in, "glXSwapBuffers") == dlsym(plug_in, "glXSwapBuffers"));
    (__extension__(void (*)(void)) dlsym(plug_in, "check_from_plug_in"))();
    puts("every look-up was right");
    return 0;
}
#endif
