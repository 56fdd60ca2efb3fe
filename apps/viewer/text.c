#include "text.h"

#include <ctype.h>
#include <string.h>

bool fail_for_memory(HelioError *error)
{
    return fail(error, HELIO_OUT_OF_MEMORY, "out of memory");
}

bool text_is_utf8(const char *text)
{
    json_t *checked = json_string(text);
    const bool is_valid = checked != NULL;
    json_decref(checked);
    return is_valid;
}

json_t *text_to_json(const char *text)
{
    if (text_is_utf8(text))
        return json_string(text);
    char *mended = strdup(text);
    for (char *letter = mended; letter && *letter; letter++)
        if (!isascii((unsigned char)*letter))
            *letter = '?';
    json_t *result = json_string(mended);
    free(mended);
    return result;
}
