#include "base/text.h"

#include "heliograph.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Never freed: opening it reads a file, and freeing it takes locks that ThreadSanitizer misses. */
static locale_t utf8;

static void open_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* These end the line or turn the rest of it round, so that a name can pose as another. */
static bool changes_layout(wchar_t letter)
{
    return (letter >= 0x2028 && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

static void replace_controls(char *text, bool keeps_layout)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_utf8);
    const locale_t previous = uselocale(utf8);
    size_t remaining = strlen(text);
    while (remaining > 0) {
        mbstate_t state = {0};
        wchar_t letter = 0;
        size_t length = mbrtowc(&letter, text, remaining, &state);
        const int is_control = letter < 0x20 || (letter >= 0x7f && letter < 0xa0);
        if (length > remaining || is_control || letter > 0x10ffff) {
            *text = '?';
            length = 1;
        } else if (!keeps_layout && changes_layout(letter)) {
            memset(text, '?', length);
        }
        text += length;
        remaining -= length;
    }
    uselocale(previous);
}

void text_make_printable(char *text)
{
    replace_controls(text, true);
}

void helio_text_make_printable(char *text)
{
    if (text)
        replace_controls(text, false);
}

int text_index(const char *text, const char *const *names, size_t count)
{
    for (size_t i = 0; text && i < count; i++) {
        if (strcmp(text, names[i]) == 0)
            return (int)i;
    }
    return -1;
}

size_t text_decode_percent(const char *text, uint8_t *decoded)
{
    size_t size = 0;
    while (*text) {
        if (text[0] == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2])) {
            const char digits[] = {text[1], text[2], '\0'};
            decoded[size++] = (uint8_t)strtoul(digits, NULL, 16);
            text += 3;
        } else {
            decoded[size++] = (uint8_t)*text++;
        }
    }
    decoded[size] = 0;
    return size;
}
