/* Reading lines of words and numbers, fast. The text must be followed by a zero byte. Lines end in
 * LF, CRLF or CR, and a backslash before the end joins two. */
#pragma once

#include "base/file.h"

#include <string.h>

typedef struct Cursor {
    const char *at, *end;
    size_t line; /* From 1. */
} Cursor;

/* Part of the text, with no zero byte after it. */
typedef struct Span {
    const char *text;
    size_t length;
} Span;

#define CUT_SHORT_MESSAGE "the file is cut short; fetch or export it again"

/* For "%.*s" in a message. */
#define SPAN_ARGUMENTS(span) (int)((span).length < 200 ? (span).length : 200), (span).text

Cursor cursor_over(Bytes text);

static inline bool cursor_is_done(const Cursor *cursor)
{
    return cursor->at >= cursor->end;
}

static inline bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static inline bool is_line_end(char letter)
{
    return letter == '\n' || letter == '\r' || letter == '\0';
}

static inline bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Call this at a backslash. It steps to the next line if nothing else follows on this one. */
bool cursor_join_lines(Cursor *cursor);

/* Skips blanks, and tells whether the line has more than a comment left. */
static inline bool cursor_has_word(Cursor *cursor)
{
    do {
        while (is_blank(*cursor->at))
            cursor->at++;
    } while (*cursor->at == '\\' && cursor_join_lines(cursor));
    return !is_line_end(*cursor->at) && *cursor->at != '#';
}

void cursor_next_line(Cursor *cursor);

/* Reads the next word, which is empty at the end of the line. */
Span cursor_word(Cursor *cursor);

/* The same, but a '#' is part of a word. */
Span cursor_any_word(Cursor *cursor);

/* The rest of the line, trimmed. A '#' starts a comment only between blanks: "Material #2" is a
 * name. */
Span cursor_rest(Cursor *cursor);

/* Reads a word that is a decimal number. It returns false and stays before any other word. */
bool cursor_number(Cursor *cursor, double *number);

/* The same, but it also takes "nan" and "inf", and a failure sets an error that has no location. */
bool cursor_any_number(Cursor *cursor, double *number, HelioError *error);

/* Compares without regard to letter case. */
bool span_is(Span span, const char *word);

/* The index of the first of `words` that the span is, or -1. A NULL word ends the list early. */
int span_index(Span span, const char *const *words, size_t count);

/* Copies the span as a string, truncated to fit. */
void span_copy(Span span, char *out, size_t size);

/* What to add to a message about a word that is not a number. */
const char *number_advice(Span word);
