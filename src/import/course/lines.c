#include "import/course/lines.h"

#include <ctype.h>

/* Text that was pasted from a web page often has no-break spaces. */
static void replace_no_break_spaces(char *text)
{
    static const char no_break_space[] = "\xc2\xa0";
    for (char *at = strstr(text, no_break_space); at; at = strstr(at, no_break_space))
        memset(at, ' ', strlen(no_break_space));
}

char *lines_copy_text(const Import *import)
{
    const char *text = (const char *)import->bytes.data;
    if (strlen(text) != import->bytes.size) {
        (void)import_fail(import,
                          "byte %zu is zero, so the file is damaged or not text; save it as UTF-8",
                          strlen(text));
        return NULL;
    }
    char *copy = strdup(text);
    if (copy)
        replace_no_break_spaces(copy);
    else
        (void)error_out_of_memory(import->error);
    return copy;
}

/* Inside a word, "//" and "#" may be part of a path, and then start no comment. */
static bool starts_comment(const char *line, const char *at)
{
    const bool starts_word = at == line || strchr(BLANKS, at[-1]);
    if (at[0] == '/' && at[1] == '/')
        return starts_word || isdigit((unsigned char)at[-1]);
    return at[0] == '#' && starts_word;
}

static char *strip(char *line)
{
    line += strspn(line, BLANKS);
    char *end = line;
    while (*end && !starts_comment(line, end))
        end++;
    while (end > line && strchr(BLANKS, end[-1]))
        end--;
    *end = '\0';
    return line;
}

char *lines_next(Lines *lines)
{
    while (lines->rest) {
        char *line = lines->rest;
        char *end = line + strcspn(line, "\r\n");
        lines->rest = *end ? end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1) : NULL;
        lines->number++;
        *end = '\0';
        line = strip(line);
        if (*line)
            return line;
    }
    return NULL;
}

Place lines_place(const Lines *lines, const Import *import)
{
    return place_create(import, "line %zu", lines->number);
}
