#include "base/text.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

void text_make_printable(char *text)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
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
        }
        text += length;
        remaining -= length;
    }
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
}
