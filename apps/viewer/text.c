#include "text.h"

#include <ctype.h>
#include <string.h>

bool fail_for_memory(HelioError *error)
{
    return fail(error, HELIO_OUT_OF_MEMORY, "out of memory");
}

json_t *text_to_json(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *mended = strdup(text);
    for (char *letter = mended; letter && *letter; letter++)
        if (!isascii((unsigned char)*letter))
            *letter = '?';
    json_t *result = json_string(mended);
    free(mended);
    return result;
}
