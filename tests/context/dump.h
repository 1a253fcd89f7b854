/* Everything that the current context will tell about its state. No list says what to ask: every
 * enum is tried once, and those that the driver answers are asked from then on. */
#ifndef TEST_DUMP_H
#define TEST_DUMP_H

#include <glad/gl.h>

/* The application's objects, whose own state counts too. Zeros end the lists. */
struct dump_objects {
    GLuint textures[8]; /* GL_TEXTURE_2D */
    GLuint framebuffers[4];
    GLuint buffer; /* of at least DUMP_BUFFER_BYTES, and not mapped */
};
enum { DUMP_BUFFER_BYTES = 16384 };

/* The texture units that a library is likely to borrow: the first two and the last two. */
enum { DUMP_UNITS = 4 };
GLuint dump_unit(int number);

struct dump;

/* Leaves the state as it was, but takes any pending error. The first call must come before the
 * test sets any state, and every later context must be of that one's kind. free() the result. */
struct dump *dump_take(const struct dump_objects *objects);
/* Prints each difference from the state now, and returns how many there are. */
int dump_count_changes(const struct dump *before, const struct dump_objects *objects);

#endif
