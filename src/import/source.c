/* From a file's bytes to UTF-8 text and to JSON. */
#include "base/hash.h"
#include "base/text.h"
#include "import/model.h"

#include <errno.h>
#include <iconv.h>
#include <jansson.h>

static bool convert_utf16(const char *path, Bytes *bytes, HelioError *error)
{
    const size_t capacity = bytes->size / 2 * 3;
    char *utf8 = calloc(capacity + 1, 1);
    if (!utf8)
        return error_out_of_memory(error);
    char *from = (char *)bytes->data;
    char *to = utf8;
    size_t unread = bytes->size;
    size_t room = capacity;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &unread, &to, &room);
        iconv_close(converter);
    }
    bytes_free(bytes);
    *bytes = (Bytes){(uint8_t *)utf8, capacity - room};
    return unread == 0 ||
           error_set(error, HELIO_BAD_INPUT, "%s: unreadable UTF-16; save it as UTF-8", path);
}

bool text_is_utf16(Bytes text)
{
    return bytes_start_with(text, "\xff\xfe") || bytes_start_with(text, "\xfe\xff");
}

Bytes text_after_mark(Bytes text)
{
    return bytes_start_with(text, "\xef\xbb\xbf") ? (Bytes){text.data + 3, text.size - 3} : text;
}

bool import_read_bytes(const Import *import, const char *path, Bytes *out, HelioError *error)
{
    if (!import_fetch(import, path, MODEL_FILE_LIMIT, out, error))
        return false;
    import_note_content(import, path, hash_bytes(0, out->data, out->size));
    return true;
}

bool import_read_file(const Import *import, const char *path, Bytes *out, HelioError *error)
{
    Bytes bytes = {0};
    if (!import_read_bytes(import, path, &bytes, error))
        return false;
    const Bytes text = text_after_mark(bytes);
    if (text.size < bytes.size)
        bytes = (Bytes){memmove(bytes.data, text.data, text.size + 1), text.size};
    if (text_is_utf16(bytes) && !convert_utf16(path, &bytes, error)) {
        bytes_free(&bytes);
        return false;
    }
    *out = bytes;
    return true;
}

/* Replaces bytes that are not UTF-8. ASCII is untouched, so lines and columns do not move. */
static void replace_stray_bytes(Bytes text)
{
    for (size_t start = 0; start < text.size; start++) {
        size_t end = start;
        while (end < text.size && text.data[end] >= 0x80)
            end++;
        if (end == start || end == text.size)
            continue;
        const uint8_t next = text.data[end];
        text.data[end] = 0;
        text_make_printable((char *)text.data + start);
        text.data[end] = next;
        start = end;
    }
}

/* When memory runs out, Jansson reports bad text or silently drops letters of a string. Only errno
 * shows this, and parsing the next number clears it. The text is therefore fed in pieces that end
 * at each quotation mark, and errno is checked between them. */
typedef struct JsonFeed {
    Bytes rest;
    bool lacked_memory;
} JsonFeed;

static size_t feed_json(void *buffer, size_t room, void *context)
{
    JsonFeed *feed = context;
    feed->lacked_memory |= errno == ENOMEM;
    if (feed->lacked_memory)
        return 0;
    size_t size = room < feed->rest.size ? room : feed->rest.size;
    const uint8_t *quote = memchr(feed->rest.data, '"', size);
    if (quote)
        size = (size_t)(quote + 1 - feed->rest.data);
    memcpy(buffer, feed->rest.data, size);
    feed->rest.data += size;
    feed->rest.size -= size;
    return size;
}

static json_t *parse_json(Bytes text, size_t flags, json_error_t *failure, bool *lacked_memory)
{
    JsonFeed feed = {.rest = text};
    errno = 0;
    json_t *root = json_load_callback(feed_json, &feed, flags, failure);
    *lacked_memory = feed.lacked_memory || errno == ENOMEM;
    if (!*lacked_memory)
        return root;
    json_decref(root);
    return NULL;
}

json_t *import_try_json(Bytes text, size_t flags, json_error_t *failure, bool *lacked_memory)
{
    json_t *root = parse_json(text, flags, failure, lacked_memory);
    /* Retry, since malloc can set errno and yet succeed. */
    return *lacked_memory ? parse_json(text, flags, failure, lacked_memory) : root;
}

json_t *import_parse_json(const Import *import, Bytes text)
{
    replace_stray_bytes(text);
    json_error_t failure;
    bool lacked_memory = false;
    json_t *root = import_try_json(text, 0, &failure, &lacked_memory);
    /* JavaScript writes large reals as whole numbers. */
    if (!root && !lacked_memory && json_error_code(&failure) == json_error_numeric_overflow)
        root = parse_json(text, JSON_DECODE_INT_AS_REAL, &failure, &lacked_memory);
    if (!root && !lacked_memory)
        root = gltf_parse_mended(import, text, &lacked_memory);
    if (root)
        return root;
    if (lacked_memory) {
        error_write(import->error, HELIO_OUT_OF_MEMORY, "%s: out of memory", import->path);
        return NULL;
    }
    const bool is_cut = json_error_code(&failure) == json_error_premature_end_of_input;
    error_write(import->error, HELIO_BAD_INPUT, "%s: line %d, column %d: not valid JSON: %s%s",
                import->path, failure.line, failure.column, failure.text,
                is_cut ? "; the file is cut short" : "");
    return NULL;
}
