/* The paths of a zip file's members. */
#include "base/error.h"
#include "import/files/unpack.h"

#include <iconv.h>
#include <utf8proc.h>

#define MAX_DEPTH 32

static bool is_utf8(const char *text)
{
    return utf8proc_decompose((const uint8_t *)text, 0, NULL, 0, UTF8PROC_NULLTERM) >= 0;
}

/* The format's other encoding is code page 437. */
static void convert_old_name(char name[ZIP_NAME_BYTES])
{
    char converted[ZIP_NAME_BYTES] = {0};
    char *from = name, *to = converted;
    size_t unread = strlen(name), room = sizeof converted - 1;
    iconv_t converter = iconv_open("UTF-8", "IBM437");
    if ((intptr_t)converter == -1)
        return;
    if (iconv(converter, &from, &unread, &to, &room) == 0)
        memcpy(name, converted, sizeof converted);
    iconv_close(converter);
}

bool zip_tidy_name(char name[ZIP_NAME_BYTES], char tidy[ZIP_NAME_BYTES], HelioError *error)
{
    if (!is_utf8(name))
        convert_old_name(name);
    size_t length = 0, depth = 0;
    bool is_skipped = !*name || strchr("/\\", name[strlen(name) - 1]);
    bool climbs = !is_skipped &&
                  (strchr("/\\", name[0]) || (name[1] == ':' && name[2] && strchr("/\\", name[2])));
    tidy[0] = '\0';
    for (const char *part = name; *part; part += strspn(part, "/\\")) {
        const size_t size = strcspn(part, "/\\");
        climbs |= size == 2 && strncmp(part, "..", size) == 0;
        is_skipped |= strncmp(part, "__MACOSX/", size + 1) == 0 || strncmp(part, "._", 2) == 0;
        if (size > 1 || (size == 1 && *part != '.'))
            length += (size_t)snprintf(tidy + length, ZIP_NAME_BYTES - length, "%s%.*s",
                                       depth++ ? "/" : "", (int)size, part);
        part += size;
    }
    if (climbs)
        return error_set(error, HELIO_BAD_INPUT,
                         "the path \"%.200s\" climbs out of the archive; pack it again without it",
                         name);
    if (is_skipped)
        tidy[0] = '\0';
    return depth <= MAX_DEPTH ||
           error_set(error, HELIO_BAD_INPUT, "its folders are over %d deep; unpack it", MAX_DEPTH);
}
