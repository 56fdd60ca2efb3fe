/* Reading the text in image files, whatever the locale. */
#pragma once

#include "base/bytes.h"

typedef struct ByteCursor {
    const uint8_t *at, *end;
} ByteCursor;

static inline ByteCursor cursor_of(Bytes bytes)
{
    return (ByteCursor){bytes.data, bytes.data + bytes.size};
}

static inline size_t cursor_remaining(const ByteCursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline bool cursor_at_space(const ByteCursor *cursor)
{
    return cursor->at < cursor->end &&
           (*cursor->at == ' ' || (*cursor->at >= '\t' && *cursor->at <= '\r'));
}

static inline bool cursor_at_digit(const ByteCursor *cursor)
{
    return cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';
}

/* Steps over `text` if it comes next. */
static inline bool cursor_take(ByteCursor *cursor, const char *text)
{
    const size_t length = strlen(text);
    if (cursor_remaining(cursor) < length || memcmp(cursor->at, text, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static inline void cursor_skip_line(ByteCursor *cursor)
{
    const uint8_t *newline = memchr(cursor->at, '\n', cursor_remaining(cursor));
    cursor->at = newline ? newline + 1 : cursor->end;
}

/* Steps over white space, and comments from # to the end of their line. */
static inline void cursor_skip_space(ByteCursor *cursor)
{
    for (;;) {
        if (cursor_at_space(cursor))
            cursor->at++;
        else if (cursor_take(cursor, "#"))
            cursor_skip_line(cursor);
        else
            return;
    }
}

/* Reads a decimal number after any white space. One that is too large becomes UINT32_MAX. */
static inline bool cursor_take_number(ByteCursor *cursor, uint32_t *out)
{
    cursor_skip_space(cursor);
    if (!cursor_at_digit(cursor))
        return false;
    uint64_t number = 0;
    while (cursor_at_digit(cursor)) {
        number = number * 10 + (*cursor->at++ - '0');
        if (number > UINT32_MAX)
            number = UINT32_MAX;
    }
    *out = (uint32_t)number;
    return true;
}
