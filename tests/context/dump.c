#include "dump.h"

#include "support/unit.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LAST_ENUM = 0x97ff,
    MAX_NAMES = 2048,
    MAX_ENTRIES = 16384,
    ANSWER_WORDS = 4096, /* the longest answers are lists of formats */
    KEPT_WORDS = 16,
    INDICES = 8,
};

struct entry {
    const char *kind;
    GLenum name;
    GLuint index;
    GLint words[KEPT_WORDS];
};

struct dump {
    int count;
    struct entry entries[MAX_ENTRIES];
};

struct query {
    const char *kind;
    void (*ask)(GLenum name, GLuint index, GLint *answer);
    bool discovered;
    int count;
    GLenum names[MAX_NAMES];
};

static void ask_integers(GLenum name, GLuint index, GLint *answer) {
    (void)index;
    glGetIntegerv(name, answer);
}

static void ask_floats(GLenum name, GLuint index, GLint *answer) {
    (void)index;
    glGetFloatv(name, (GLfloat *)answer);
}

static void ask_texture(GLenum name, GLuint index, GLint *answer) {
    (void)index;
    glGetTexParameteriv(GL_TEXTURE_2D, name, answer);
}

static void ask_indexed(GLenum name, GLuint index, GLint *answer) {
    glGetInteger64i_v(name, index, (GLint64 *)answer);
}

static void ask_active_query(GLenum name, GLuint index, GLint *answer) {
    (void)index;
    glGetQueryiv(name, GL_CURRENT_QUERY, answer);
}

static void ask_attachment(GLenum name, GLuint index, GLint *answer) {
    (void)index;
    glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, name,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, answer);
}

static struct query integers = {.kind = "integer, with the active unit at", .ask = ask_integers};
static struct query floats = {.kind = "float", .ask = ask_floats};
static struct query indexed = {.kind = "indexed", .ask = ask_indexed};
static struct query active_queries = {.kind = "active query", .ask = ask_active_query};
static struct query parameters = {.kind = "parameter of texture", .ask = ask_texture};
static struct query attachments = {.kind = "attachment of framebuffer", .ask = ask_attachment};

static bool is_state(GLenum name) {
    static const GLenum others[][2] = {
        {GL_TIMESTAMP, GL_TIMESTAMP},
        {0x8fbb, 0x8fbb}, /* whether the clock has jumped */
        {0x87fb, 0x87fd}, /* free memory, in ATI's terms */
        {0x9047, 0x904b}, /* and in NVIDIA's */
        {0x95a9, 0x95a9}, /* how many memory objects NVIDIA has seen deleted */
        {0x9596, 0x959a}, /* the device's identity, which llvmpipe crashes on */
    };
    for (size_t range = 0; range < TEST_COUNT(others); range++)
        if (name >= others[range][0] && name <= others[range][1])
            return false;
    return true;
}

static _Alignas(8) GLint answer[ANSWER_WORDS];

static void discover(struct query *query) {
    for (GLenum name = 1; name <= LAST_ENUM && query->count < MAX_NAMES; name++) {
        if (!is_state(name))
            continue;
        query->ask(name, 0, answer);
        if (glGetError() == GL_NO_ERROR)
            query->names[query->count++] = name;
    }
    query->discovered = true;
}

static GLint *add(struct dump *dump, const char *kind, GLenum name, GLuint index) {
    assert_in_range(dump->count, 0, MAX_ENTRIES - 1);
    struct entry *entry = &dump->entries[dump->count++];
    *entry = (struct entry){kind, name, index, {0}};
    return entry->words;
}

static void add_all(struct dump *dump, struct query *query, GLuint index) {
    if (!query->discovered)
        discover(query);
    for (int name = 0; name < query->count; name++) {
        memset(answer, 0, KEPT_WORDS * sizeof *answer);
        query->ask(query->names[name], index, answer);
        memcpy(add(dump, query->kind, query->names[name], index), answer,
               KEPT_WORDS * sizeof *answer);
    }
}

static GLuint current(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return (GLuint)value;
}

GLuint dump_unit(int number) {
    GLuint end =
        number < DUMP_UNITS / 2 ? DUMP_UNITS : current(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS);
    return end - DUMP_UNITS + (GLuint)number;
}

static void add_textures(struct dump *dump, const GLuint *textures) {
    GLuint active = current(GL_ACTIVE_TEXTURE);
    add_all(dump, &integers, active - GL_TEXTURE0);
    for (int unit = 0; unit < DUMP_UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + dump_unit(unit));
        add_all(dump, &integers, dump_unit(unit));
    }
    glActiveTexture(active);
    GLuint bound = current(GL_TEXTURE_BINDING_2D);
    for (; *textures; textures++) {
        glBindTexture(GL_TEXTURE_2D, *textures);
        add_all(dump, &parameters, *textures);
    }
    glBindTexture(GL_TEXTURE_2D, bound);
}

static void add_framebuffers(struct dump *dump, const GLuint *framebuffers) {
    GLuint read = current(GL_READ_FRAMEBUFFER_BINDING);
    GLuint draw = current(GL_DRAW_FRAMEBUFFER_BINDING);
    /* The zero that ends the list is the window. */
    do {
        glBindFramebuffer(GL_FRAMEBUFFER, *framebuffers);
        GLint *buffers = add(dump, "read and draw buffers of framebuffer", 0, *framebuffers);
        buffers[0] = (GLint)current(GL_READ_BUFFER);
        buffers[1] = (GLint)current(GL_DRAW_BUFFER0);
        buffers[2] = (GLint)current(GL_DRAW_BUFFER1);
        if (*framebuffers)
            add_all(dump, &attachments, *framebuffers);
    } while (*framebuffers++);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, read);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, draw);
}

static void add_buffer_contents(struct dump *dump, GLuint buffer) {
    GLuint bound = current(GL_ARRAY_BUFFER_BINDING);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    const GLint *words = glMapBufferRange(GL_ARRAY_BUFFER, 0, DUMP_BUFFER_BYTES, GL_MAP_READ_BIT);
    assert_non_null(words);
    GLint *folded = add(dump, "contents of buffer", 0, buffer);
    for (size_t word = 0; words && word < DUMP_BUFFER_BYTES / sizeof *words; word++)
        folded[word % KEPT_WORDS] |= words[word];
    glUnmapBuffer(GL_ARRAY_BUFFER);
    glBindBuffer(GL_ARRAY_BUFFER, bound);
}

static void add_program(struct dump *dump) {
    GLuint program = current(GL_CURRENT_PROGRAM);
    GLint *words = add(dump, "life and first subroutine of program", 0, program);
    words[0] = glIsProgram(program);
    GLint subroutines = 0;
    if (program && glGetProgramStageiv)
        glGetProgramStageiv(program, GL_FRAGMENT_SHADER, GL_ACTIVE_SUBROUTINE_UNIFORMS,
                            &subroutines);
    if (subroutines)
        glGetUniformSubroutineuiv(GL_FRAGMENT_SHADER, 0, (GLuint *)&words[1]);
}

struct dump *dump_take(const struct dump_objects *objects) {
    struct dump *dump = malloc(sizeof *dump);
    if (!dump)
        abort();
    dump->count = 0;
    add_textures(dump, objects->textures);
    add_all(dump, &floats, 0);
    for (GLuint index = 0; index < INDICES; index++)
        add_all(dump, &indexed, index);
    add_all(dump, &active_queries, 0);
    add_framebuffers(dump, objects->framebuffers);
    add_buffer_contents(dump, objects->buffer);
    add_program(dump);
    /* Some indices are past the end of their arrays. */
    while (glGetError() != GL_NO_ERROR) {
    }
    return dump;
}

int dump_count_changes(const struct dump *before, const struct dump_objects *objects) {
    struct dump *after = dump_take(objects);
    int changes = after->count != before->count;
    for (int index = 0; index < before->count && index < after->count; index++) {
        const struct entry *was = &before->entries[index];
        const GLint *is = after->entries[index].words;
        int word = 0;
        while (word < KEPT_WORDS && was->words[word] == is[word])
            word++;
        if (word < KEPT_WORDS && changes++ < 12)
            print_error("0x%04x (%s %u), word %d: was 0x%x, is 0x%x\n", was->name, was->kind,
                        was->index, word, (unsigned)was->words[word], (unsigned)is[word]);
    }
    free(after);
    return changes;
}
