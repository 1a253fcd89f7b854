/* The names that GLAD 1 defines and GLAD 2 does not. The glad_gl* pointers and GLAD_GL_* flags are
 * the same in both, so they come from a GLAD 2 whose gladLoadGL is renamed. */
#include <stdlib.h>

struct gladGLversionStruct {
    int major, minor;
} GLVersion;

int load_as_glad2(void (*(*load)(const char *name))(void));

int gladLoadGLLoader(void (*(*load)(const char *name))(void)) {
    int version = load_as_glad2(load);
    GLVersion = (struct gladGLversionStruct){version / 10000, version % 10000};
    return version != 0;
}

/* GLAD 2's function of this name takes an argument. Nobody may call this one in its place. */
int gladLoadGL(void) {
    abort();
}
