#include "import/mesh/cursor.h"

#include "base/error.h"

#include <stdlib.h>
#include <strings.h>

enum {
    MAX_EXACT_DIGITS = 19, /* In 64 bits. */
    MAX_EXACT_POWER = 22,  /* Of ten, in a double. */
};

Cursor cursor_over(Bytes text)
{
    const char *start = (const char *)text.data;
    return (Cursor){start, start + text.size, 1};
}

void cursor_next_line(Cursor *cursor)
{
    const char *at = cursor->at;
    while (!is_line_end(*at))
        at++;
    if (at[0] == '\r' && at[1] == '\n')
        at++;
    cursor->at = at < cursor->end ? at + 1 : at;
    cursor->line++;
}

bool cursor_join_lines(Cursor *cursor)
{
    const char *next = cursor->at + 1;
    while (is_blank(*next))
        next++;
    if (!is_line_end(*next))
        return false;
    cursor_next_line(cursor);
    return true;
}

Span cursor_word(Cursor *cursor)
{
    return cursor_has_word(cursor) ? cursor_any_word(cursor) : (Span){cursor->at, 0};
}

Span cursor_any_word(Cursor *cursor)
{
    cursor_has_word(cursor);
    const char *start = cursor->at;
    while (!is_blank(*cursor->at) && !is_line_end(*cursor->at))
        cursor->at++;
    return (Span){start, (size_t)(cursor->at - start)};
}

Span cursor_rest(Cursor *cursor)
{
    cursor_has_word(cursor);
    Span rest = {cursor->at, 0};
    for (; !is_line_end(*cursor->at); cursor->at++) {
        const char *at = cursor->at;
        if (is_blank(at[0]) && at[1] == '#' && is_blank(at[2]))
            break;
        if (!is_blank(at[0]))
            rest.length = (size_t)(at + 1 - rest.text);
    }
    return rest;
}

static const char *read_digits(const char *at, uint64_t *value)
{
    for (; is_digit(*at); at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Returns `at` unchanged unless a complete exponent is there. */
static const char *read_exponent(const char *at, ptrdiff_t *exponent)
{
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
    ptrdiff_t size = 0;
    const char *end = digits;
    for (; is_digit(*end); end++)
        size = size < 1000 ? size * 10 + (*end - '0') : size;
    *exponent += at[1] == '-' ? -size : size;
    return end > digits ? end : at;
}

/* A '#' after a point does not start a comment: old Windows programs print NaN as "1.#QNAN". */
static bool ends_number(const char *at)
{
    return is_blank(*at) || is_line_end(*at) || *at == '\\' || (*at == '#' && is_digit(at[-1]));
}

/* Multiplies the digits by an exact power of ten (Clinger 1990), at a tenth of the cost of strtod.
 * With more than 15 digits, the last bit of the double may be wrong. */
bool cursor_number(Cursor *cursor, double *number)
{
    static const double powers[MAX_EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    cursor_has_word(cursor);
    const char *start = cursor->at;
    const char *whole = start + (*start == '-' || *start == '+');
    uint64_t digits = 0;
    const char *at = read_digits(whole, &digits);
    ptrdiff_t digit_count = at - whole;
    ptrdiff_t exponent = 0;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = read_digits(fraction, &digits);
        exponent = fraction - at;
        digit_count += at - fraction;
    }
    at = read_exponent(at, &exponent);
    if (digit_count == 0 || !ends_number(at))
        return false;
    cursor->at = at;
    if (digit_count > MAX_EXACT_DIGITS || labs(exponent) > MAX_EXACT_POWER) {
        *number = strtod(start, NULL);
        return true;
    }
    const double size =
        exponent < 0 ? (double)digits / powers[-exponent] : (double)digits * powers[exponent];
    *number = *start == '-' ? -size : size;
    return true;
}

bool cursor_any_number(Cursor *cursor, double *number, HelioError *error)
{
    if (cursor_number(cursor, number))
        return true;
    const Span word = cursor_word(cursor);
    char *end = NULL;
    *number = word.length > 0 ? strtod(word.text, &end) : 0.0;
    if (end == word.text + word.length)
        return true;
    if (*cursor->at == '\0') /* The end of the text, or the zeros that a failed download leaves. */
        return error_set(error, HELIO_BAD_INPUT, CUT_SHORT_MESSAGE);
    if (word.length == 0)
        return error_set(error, HELIO_BAD_INPUT, "too few values");
    return error_set(error, HELIO_BAD_INPUT, "\"%.*s\" is not a number%s", SPAN_ARGUMENTS(word),
                     number_advice(word));
}

bool span_is(Span span, const char *word)
{
    return span.length == strlen(word) && strncasecmp(span.text, word, span.length) == 0;
}

int span_index(Span span, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count && words[i]; i++) {
        if (span_is(span, words[i]))
            return (int)i;
    }
    return -1;
}

void span_copy(Span span, char *out, size_t size)
{
    const size_t length = span.length < size ? span.length : size - 1;
    memcpy(out, span.text, length);
    out[length] = '\0';
}

const char *number_advice(Span word)
{
    return memchr(word.text, ',', word.length) ? "; use decimal points, and spaces between numbers"
                                               : "";
}
