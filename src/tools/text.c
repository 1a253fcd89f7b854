#include "tools/text.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

static bool is_utf8(const char *bytes) {
    json_t *string = json_string(bytes);
    const bool valid = string != NULL;
    json_decref(string);
    return valid;
}

/* The length of the character at `at` if a terminal would obey it or XML forbids it; else 0. */
static size_t control_length(const unsigned char *at) {
    if (at[0] < ' ' || at[0] == 0x7f)
        return 1;
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
        return 2;
    return at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe ? 3 : 0;
}

static void make_safe(char *bytes) {
    const bool valid = is_utf8(bytes);
    for (unsigned char *at = (unsigned char *)bytes; *at; at++) {
        if (!valid && *at >= 0x80)
            *at = '?';
        memset(at, ' ', control_length(at));
    }
}

void text_add(text *to, const char *format, ...) {
    const size_t used = strlen(to->bytes);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->bytes + used, sizeof to->bytes - used, format, arguments);
    va_end(arguments);
    make_safe(to->bytes + used);
}

void text_add_to_list(text *list, const char *item) {
    text_add(list, "%s%s", list->bytes[0] ? ", " : "", item);
}

void text_write_wrapped(FILE *out, const char *format, ...) {
    enum { LINE_WIDTH = 100 };
    char paragraph[2 * sizeof(text)]; /* a full text may follow a heading */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(paragraph, sizeof paragraph, format, arguments);
    va_end(arguments);
    make_safe(paragraph);

    int used = 0;
    for (const char *word = paragraph; *(word += strspn(word, " "));) {
        const int length = (int)strcspn(word, " ");
        if (used > 0 && used + 1 + length > LINE_WIDTH)
            used = fprintf(out, "\n ") - 1;
        used += fprintf(out, "%s%.*s", used > 0 ? " " : "", length, word);
        word += length;
    }
    fputc('\n', out);
}

void text_write_markup(FILE *out, const char *bytes) {
    for (; *bytes; bytes++) {
        if (strchr("<>&\"'", *bytes))
            fprintf(out, "&#%d;", *bytes);
        else
            fputc(*bytes, out);
    }
}

/* Spreadsheets look past any white space or control character, and some take full-width signs. */
static bool is_formula(const char *bytes) {
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    while (*bytes && (unsigned char)*bytes <= ' ')
        bytes++;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (strncmp(bytes, signs[i], strlen(signs[i])) == 0)
            return true;
    }
    return false;
}

void text_write_csv(FILE *out, const char *bytes) {
    fputs(is_formula(bytes) ? "\"'" : "\"", out);
    for (; *bytes; bytes++) {
        if (*bytes == '"')
            fputc('"', out);
        fputc(*bytes, out);
    }
    fputc('"', out);
}
