#include "import/gltf/fields.h"

#include <float.h>

#define MAX_SIZE 0x1p48

/* A value's JSON path is searched for only when an error needs it, so readers need not track it.
 * `path` is built from its end, as the recursion returns. */
static bool find_path(json_t *value, const json_t *target, HelioError *path)
{
    if (value == target)
        return true;
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (find_path(json_array_get(value, i), target, path)) {
            error_prepend(path, "[%zu]", i);
            return true;
        }
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        if (find_path(json_object_iter_value(at), target, path)) {
            error_prepend(path, ".%s", json_object_iter_key(at));
            return true;
        }
    }
    return false;
}

void gltf_report(Gltf *gltf, const json_t *owner, const char *key, const char *format, ...)
{
    if (gltf_failed(gltf))
        return;
    HelioError path = {0};
    if (key)
        error_prepend(&path, ".%s", key);
    find_path(gltf->root, owner, &path);
    va_list arguments;
    va_start(arguments, format);
    import_diagnose(gltf->import, SEVERITY_ERROR, path.message + 1, format, arguments);
    va_end(arguments);
}

bool gltf_out_of_memory(Gltf *gltf)
{
    return error_out_of_memory(gltf->import->error);
}

bool gltf_pass_on(Gltf *gltf, const json_t *owner, const char *key, const HelioError *why)
{
    return why->status == HELIO_OUT_OF_MEMORY ? gltf_out_of_memory(gltf)
                                              : gltf_fail(gltf, owner, key, "%s", why->message);
}

bool gltf_has(const json_t *owner, const char *key)
{
    const json_t *value = json_object_get(owner, key);
    return value && !json_is_null(value);
}

bool gltf_require(Gltf *gltf, const json_t *owner, const char *key)
{
    return gltf_has(owner, key) || gltf_fail(gltf, owner, key, "is missing");
}

static json_t *typed_field(Gltf *gltf, const json_t *owner, const char *key, json_type type,
                           const char *type_name)
{
    json_t *value = json_object_get(owner, key);
    if (!value || json_is_null(value))
        return NULL;
    if (json_typeof(value) == type)
        return value;
    gltf_report(gltf, owner, key, "must be %s", type_name);
    return NULL;
}

json_t *gltf_object(Gltf *gltf, const json_t *owner, const char *key)
{
    return typed_field(gltf, owner, key, JSON_OBJECT, "an object");
}

json_t *gltf_array(Gltf *gltf, const json_t *owner, const char *key)
{
    return typed_field(gltf, owner, key, JSON_ARRAY, "an array");
}

const char *gltf_string(Gltf *gltf, const json_t *owner, const char *key)
{
    return json_string_value(typed_field(gltf, owner, key, JSON_STRING, "a string"));
}

json_t *gltf_extension(Gltf *gltf, const json_t *owner, const char *name)
{
    return gltf_object(gltf, gltf_object(gltf, owner, "extensions"), name);
}

const char *gltf_name(Gltf *gltf, const json_t *owner)
{
    return import_keep_name(gltf->import, json_string_value(json_object_get(owner, "name")));
}

bool gltf_flag(Gltf *gltf, const json_t *owner, const char *key)
{
    return !json_is_false(json_object_get(owner, key)) &&
           typed_field(gltf, owner, key, JSON_TRUE, "true or false");
}

static bool is_float(const json_t *value)
{
    return json_is_number(value) && fabs(json_number_value(value)) <= FLT_MAX;
}

static bool is_size(const json_t *value)
{
    const double number = json_number_value(value);
    return json_is_number(value) && number >= 0.0 && number <= MAX_SIZE && number == floor(number);
}

double gltf_number(Gltf *gltf, const json_t *owner, const char *key, double fallback)
{
    const json_t *value = json_object_get(owner, key);
    /* Exporters write the largest float for infinity, and often round it up, so it is clamped. */
    if (json_is_number(value))
        return fmin(fmax(json_number_value(value), -FLT_MAX), FLT_MAX);
    if (gltf_has(owner, key))
        gltf_report(gltf, owner, key, "must be a number");
    return fallback;
}

void gltf_numbers(Gltf *gltf, const json_t *owner, const char *key, double *numbers, size_t count)
{
    const json_t *array = gltf_array(gltf, owner, key);
    for (size_t i = 0; array && i < count; i++) {
        if (json_array_size(array) == count && is_float(json_array_get(array, i)))
            numbers[i] = json_number_value(json_array_get(array, i));
        else
            gltf_report(gltf, owner, key, "must be %zu finite numbers", count);
    }
}

uint64_t gltf_size(Gltf *gltf, const json_t *owner, const char *key, uint64_t fallback)
{
    const json_t *value = json_object_get(owner, key);
    if (is_size(value))
        return (uint64_t)json_number_value(value);
    if (gltf_has(owner, key))
        gltf_report(gltf, owner, key, "must be a whole number from 0 to 2^48");
    return fallback;
}

size_t gltf_count(const Gltf *gltf, const char *list)
{
    return json_array_size(json_object_get(gltf->root, list));
}

json_t *gltf_entry(const Gltf *gltf, const char *list, size_t index)
{
    return json_array_get(json_object_get(gltf->root, list), index);
}

static uint32_t checked_index(Gltf *gltf, const json_t *value, const json_t *owner, const char *key,
                              const char *list)
{
    const size_t count = gltf_count(gltf, list);
    if (!is_size(value))
        gltf_report(gltf, owner, key, "must be an index into \"%s\"", list);
    else if (json_number_value(value) >= (double)count)
        gltf_report(gltf, owner, key, "there is no %s[%.0f]; the list has %zu", list,
                    json_number_value(value), count);
    else
        return (uint32_t)json_number_value(value);
    return NO_INDEX;
}

uint32_t gltf_index(Gltf *gltf, const json_t *owner, const char *key, const char *list)
{
    if (!gltf_has(owner, key))
        return NO_INDEX;
    return checked_index(gltf, json_object_get(owner, key), owner, key, list);
}

uint32_t gltf_index_at(Gltf *gltf, const json_t *array, size_t position, const char *list)
{
    return checked_index(gltf, json_array_get(array, position), array, NULL, list);
}

json_t *gltf_follow(Gltf *gltf, const json_t *owner, const char *key, const char *list)
{
    return gltf_entry(gltf, list, gltf_index(gltf, owner, key, list));
}

json_t *gltf_follow_within(Gltf *gltf, const json_t *owner, const char *key, const json_t *list)
{
    gltf_require(gltf, owner, key);
    json_t *entry = json_array_get(list, gltf_size(gltf, owner, key, 0));
    if (!json_is_object(entry))
        gltf_report(gltf, owner, key, "must be the index of an object, in a list that has %zu",
                    json_array_size(list));
    return gltf_failed(gltf) ? NULL : entry;
}
