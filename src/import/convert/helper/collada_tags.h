/* Finding tags and attributes in text that need not be sound XML. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct Text {
    const char *start, *end;
} Text;

static inline size_t length_of(Text text)
{
    return (size_t)(text.end - text.start);
}

static inline Text trim(Text text)
{
    while (text.start < text.end && isspace((unsigned char)*text.start))
        text.start++;
    while (text.start < text.end && isspace((unsigned char)text.end[-1]))
        text.end--;
    return text;
}

/* The next tag, from "<" to after ">". It is empty at the end of the text. */
static inline Text find_tag(Text rest)
{
    const char *start = rest.start < rest.end ? memchr(rest.start, '<', length_of(rest)) : NULL;
    const char *last = start ? memchr(start, '>', (size_t)(rest.end - start)) : NULL;
    return (Text){start ? start : rest.end, last ? last + 1 : rest.end};
}

static inline bool opens(Text tag, const char *name)
{
    const size_t length = strlen(name);
    return length_of(tag) > length + 1 && memcmp(tag.start + 1, name, length) == 0 &&
           isspace((unsigned char)tag.start[length + 1]);
}

static inline bool is_tag(Text tag, const char *text)
{
    return length_of(tag) == strlen(text) && memcmp(tag.start, text, length_of(tag)) == 0;
}

static inline bool is_element(Text tag, const char *name)
{
    const size_t length = strlen(name);
    return opens(tag, name) ||
           (length_of(tag) == length + 2 && memcmp(tag.start + 1, name, length) == 0);
}

static inline bool closes(Text tag, const char *name)
{
    return length_of(tag) > 2 && tag.start[1] == '/' &&
           is_element((Text){tag.start + 1, tag.end}, name);
}

/* The value between the quotes. Its start is NULL if the tag has no such attribute. */
static inline Text find_attribute(Text tag, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = tag.start + 1; at + length + 2 < tag.end; at++) {
        if (!isspace((unsigned char)at[-1]) || memcmp(at, name, length) != 0 || at[length] != '=')
            continue;
        const char *value = at + length + 2;
        if (value[-1] != '"' && value[-1] != '\'')
            continue;
        const char *end = memchr(value, value[-1], (size_t)(tag.end - value));
        return (Text){end ? value : NULL, end};
    }
    return (Text){0};
}

static inline size_t number_in(Text tag, const char *name)
{
    const Text number = find_attribute(tag, name);
    return number.start ? strtoul(number.start, NULL, 10) : 0;
}
