/* Recognising a scene file, and the checks on its JSON as a whole. */
#include "import/native/native.h"

#include "import/model.h"

#define MARKER "heliograph"

/* A key that looks like a misspelling of the marker, or NULL. */
static const char *find_misspelt_marker(const json_t *root)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)root, key, value)
    {
        const bool is_alike = strcasestr(key, "helio") || strcasestr(key, "ograph");
        if (is_alike && !json_is_object(value) && !json_is_array(value))
            return key;
    }
    return NULL;
}

/* The course's objects have a type where ours have a shape or a model. */
static bool has_native_object(const json_t *objects)
{
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        if ((json_object_get(object, "shape") || json_object_get(object, "model")) &&
            !json_object_get(object, "TYPE") && !json_object_get(object, "type"))
            return true;
    }
    return false;
}

/* A file that only lacks the marker is recognised too, so that it can be told so. */
bool native_json_recognises(const json_t *root)
{
    if (json_object_get(root, MARKER))
        return true;
    if (gltf_recognises(root))
        return false;
    const json_t *objects = json_object_get(root, "objects");
    if (course_json_recognises(root))
        return has_native_object(objects);
    return json_is_array(objects) || find_misspelt_marker(root);
}

static bool check_marker(const Import *import, const json_t *root)
{
    const json_t *version = json_object_get(root, MARKER);
    if (json_is_string(version))
        return import_fail(import, MARKER ": must be the number 1, not a string; write \"" MARKER
                                          "\": 1, with no quotation marks round the 1");
    if (version)
        return json_number_value(version) == 1.0 ||
               import_fail(import, MARKER ": must be the number 1, the only version that this "
                                          "program reads; write \"" MARKER "\": 1");
    const char *misspelt = find_misspelt_marker(root);
    if (misspelt)
        return import_fail(import,
                           "lacks \"" MARKER "\": 1, which marks a scene file; write that in place "
                           "of \"%.60s\"",
                           misspelt);
    return import_fail(import, "lacks \"" MARKER "\": 1, which marks a scene file; add it after "
                               "the first {");
}

/* In valid JSON, each colon outside a string follows a key. */
static size_t count_keys_in_text(Bytes text)
{
    size_t count = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t letter = text.data[i];
        is_in_string ^= letter == '"';
        count += letter == ':' && !is_in_string;
        i += letter == '\\';
    }
    return count;
}

/* The parser has limited the depth. */
static size_t count_keys_in_value(json_t *value)
{
    size_t count = json_object_size(value);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        count += count_keys_in_value(json_object_iter_value(at));
    for (size_t i = 0; i < json_array_size(value); i++)
        count += count_keys_in_value(json_array_get(value, i));
    return count;
}

/* The opening quotation mark of the key whose closing one is at `last`. */
static const char *start_of_key(const char *text, const char *last)
{
    const char *at = last - 1;
    while (at > text && (*at != '"' || at[-1] == '\\'))
        at--;
    return at;
}

/* The loader's parse keeps the last of two equal keys, as other formats need. Counting shows
 * whether it dropped any, and only then is the file parsed again to find the place. */
static bool check_keys_differ(const Import *import, json_t *root)
{
    if (count_keys_in_text(import->bytes) == count_keys_in_value(root))
        return true;
    json_error_t failure;
    bool lacked_memory = false;
    json_decref(import_try_json(import->bytes, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL,
                                &failure, &lacked_memory));
    if (lacked_memory)
        return error_out_of_memory(import->error);
    if (json_error_code(&failure) != json_error_duplicate_key || failure.position < 2)
        return import_fail(import, "has a duplicate key; keep only one of the two");
    const char *text = (const char *)import->bytes.data;
    const char *last = text + failure.position - 1;
    const char *first = start_of_key(text, last);
    return import_fail(import,
                       "line %d: duplicate key \"%.*s\"; an object may have it only once, so merge "
                       "the two or remove one",
                       failure.line, (int)min_float((float)(last - first - 1), 100.0f), first + 1);
}

bool native_check_document(const Import *import, json_t *root)
{
    return check_marker(import, root) && check_keys_differ(import, root);
}
