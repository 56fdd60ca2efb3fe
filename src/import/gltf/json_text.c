/* Slips in a document's text, which the JSON parser refuses. */
#include "import/model.h"

#include <jansson.h>
#include <strings.h>

enum {
    ESCAPE_LENGTH = 6, /* Of \uXXXX. */
};

typedef struct Mender {
    const char *at, *end;
    char *out;
    const char *slip; /* What was mended last, or NULL. */
} Mender;

static void copy_text(Mender *mender, size_t length)
{
    mender->out = mempcpy(mender->out, mender->at, length);
    mender->at += length;
}

static void replace_text(Mender *mender, size_t length, const char *text, const char *slip)
{
    mender->out = stpcpy(mender->out, text);
    mender->at += length;
    mender->slip = slip;
}

/* The code unit of the escape \uXXXX at `offset`, or -1 if there is none. */
static long escaped_unit(const Mender *mender, size_t offset)
{
    char digits[ESCAPE_LENGTH + 1] = "";
    if ((size_t)(mender->end - mender->at) >= offset + ESCAPE_LENGTH)
        memcpy(digits, mender->at + offset, ESCAPE_LENGTH);
    const bool is_escape =
        digits[0] == '\\' && digits[1] == 'u' && strspn(digits + 2, "0123456789abcdefABCDEF") == 4;
    return is_escape ? strtol(digits + 2, NULL, 16) : -1;
}

/* A NUL is replaced and not cut off, so that a URI that has one cannot name another file. */
static void mend_escape(Mender *mender)
{
    const long unit = escaped_unit(mender, 0);
    if ((unit & ~0x3ffL) == 0xd800 && (escaped_unit(mender, ESCAPE_LENGTH) & ~0x3ffL) == 0xdc00)
        copy_text(mender, 2 * (size_t)ESCAPE_LENGTH);
    else if (unit == 0 || (unit & ~0x7ffL) == 0xd800)
        replace_text(mender, ESCAPE_LENGTH, "\\ufffd",
                     "a string holds a NUL or half a surrogate pair, which is read as U+FFFD");
    else
        copy_text(mender, mender->end - mender->at > 1 ? 2 : 1);
}

static void mend_string(Mender *mender)
{
    copy_text(mender, 1);
    while (mender->at < mender->end && *mender->at != '"') {
        if (*mender->at == '\\')
            mend_escape(mender);
        else if ((uint8_t)*mender->at < ' ')
            replace_text(mender, 1, " ",
                         "a string holds a control character, which is read as a space");
        else
            copy_text(mender, 1);
    }
    copy_text(mender, mender->at < mender->end);
}

/* Python and C write these. They become what JavaScript writes for NaN, and more than any float. */
static bool mend_number(Mender *mender)
{
    static const char *const words[][2] = {{"-nan(ind)", "null"},
                                           {"-nan", "null"},
                                           {"nan", "null"},
                                           {"infinity", "1e39"},
                                           {"inf", "1e39"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const size_t length = strlen(words[i][0]);
        if ((size_t)(mender->end - mender->at) >= length &&
            strncasecmp(mender->at, words[i][0], length) == 0) {
            replace_text(mender, length, words[i][1],
                         "it has NaN or Infinity, which JSON does not allow");
            return true;
        }
    }
    return false;
}

json_t *gltf_parse_mended(const Import *import, Bytes text, bool *lacked_memory)
{
    char *mended = memory_allocate(text.size + text.size / 3 + 1); /* Three letters become four. */
    *lacked_memory = !mended;
    Mender mender = {(const char *)text.data, (const char *)text.data + text.size, .out = mended};
    while (mended && mender.at < mender.end) {
        if (*mender.at == '"')
            mend_string(&mender);
        else if (!strchr("-nNiI", *mender.at) || !mend_number(&mender))
            copy_text(&mender, 1);
    }
    json_error_t failure;
    json_t *root = NULL;
    if (mender.slip)
        root = import_try_json((Bytes){(uint8_t *)mended, (size_t)(mender.out - mended)},
                               JSON_DECODE_INT_AS_REAL, &failure, lacked_memory);
    free(mended);
    if (gltf_recognises(root)) {
        import_warn(import, "%s", mender.slip);
        return root;
    }
    json_decref(root);
    return NULL;
}
