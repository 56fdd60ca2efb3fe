#include "escape.h"

#include "json_output.h"

#include <stdlib.h>
#include <string.h>

enum {
    ESCAPE_LENGTH = 3,
    LONGEST_CHARACTER = 4,
};

static bool starts_escape(const char *text)
{
    if (strncmp(text, "%25", ESCAPE_LENGTH) == 0)
        return true;
    return text[0] == '%' && strspn(text + 1, "89ABCDEF") > 0 &&
           strspn(text + 2, "0123456789ABCDEF") > 0;
}

/* The length of the first character, or 0 if it is not UTF-8. */
static size_t character_length(const char *text)
{
    if ((unsigned char)text[0] < 0x80)
        return 1;
    for (size_t length = 2; length <= LONGEST_CHARACTER && text[length - 1]; length++) {
        if (json_output_is_utf8(text, length))
            return length;
    }
    return 0;
}

json_t *escape_text(const char *bytes)
{
    char *text = malloc(ESCAPE_LENGTH * strlen(bytes) + 1);
    if (!text)
        return NULL;
    char *end = text;
    while (*bytes) {
        const size_t length = starts_escape(bytes) ? 0 : character_length(bytes);
        if (length == 0)
            end += sprintf(end, "%%%02X", (unsigned char)*bytes++);
        end = mempcpy(end, bytes, length);
        bytes += length;
    }
    json_t *string = json_stringn(text, (size_t)(end - text));
    free(text);
    return string;
}

HelioPath unescape_text(const char *text)
{
    HelioPath path = {0};
    for (size_t i = 0; *text && i + 1 < sizeof path.text; i++) {
        if (starts_escape(text)) {
            path.text[i] = (char)strtoul((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += ESCAPE_LENGTH;
        } else {
            path.text[i] = *text++;
        }
    }
    return path;
}

static const char *text_or_empty(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *text_at(const json_t *list, size_t index)
{
    return text_or_empty(json_array_get(list, index));
}

const char *text_of(const json_t *object, const char *key)
{
    return text_or_empty(json_object_get(object, key));
}

bool text_is_in(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(text_at(list, i), text) == 0)
            return true;
    return false;
}

size_t byte_order_mark_length(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}
