#include "import/gltf/fields.h"

#include <float.h>
#include <strings.h>

#define MAX_SIZE 0x1p48
#define MAX_WARNINGS_OF_A_KIND 3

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

/* An exporter repeats its slip throughout a file, and each path takes a search to find. */
static bool is_worth_a_warning(Gltf *gltf, const char *format, const char *consequence)
{
    const char *const kind[] = {format, consequence};
    size_t *count = map_find_bytes(&gltf->warning_counts, (const char *)kind, sizeof kind);
    if (count)
        return ++*count <= MAX_WARNINGS_OF_A_KIND;
    return import_check_memory(
        gltf->import, map_set_bytes(&gltf->warning_counts, (const char *)kind, sizeof kind, 1));
}

void gltf_diagnose(Gltf *gltf, GltfSeverity severity, const json_t *owner, const char *key,
                   const char *format, ...)
{
    if (gltf_failed(gltf))
        return;
    const char *consequence = severity == GLTF_FAULT ? gltf->optional.consequence : NULL;
    const bool is_warning = severity == GLTF_SLIP || consequence;
    gltf->optional.has_failed = consequence != NULL;
    if (is_warning && !is_worth_a_warning(gltf, format, consequence))
        return;
    HelioError path = {0};
    if (key)
        error_prepend(&path, ".%s", key);
    find_path(gltf->root, owner, &path);
    char message[sizeof path.message];
    va_list arguments;
    va_start(arguments, format);
    message_format(message, sizeof message, format, arguments);
    va_end(arguments);
    import_report(gltf->import, is_warning ? SEVERITY_WARNING : SEVERITY_ERROR, path.message + 1,
                  "%s%s%s", message, consequence ? "; " : "", consequence ? consequence : "");
}

GltfOptional gltf_begin_optional(Gltf *gltf, const char *consequence)
{
    const GltfOptional outer = gltf->optional;
    gltf->optional.consequence = consequence;
    return outer;
}

bool gltf_end_optional(Gltf *gltf, GltfOptional outer)
{
    const bool ok = !gltf_failed(gltf);
    gltf->optional = outer;
    return ok;
}

bool gltf_out_of_memory(Gltf *gltf)
{
    return error_out_of_memory(gltf->import->error);
}

bool gltf_pass_on(Gltf *gltf, const json_t *owner, const char *key, const HelioError *why)
{
    return why->status == HELIO_OUT_OF_MEMORY ? gltf_out_of_memory(gltf)
                                              : gltf_refuse(gltf, owner, key, "%s", why->message);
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
    /* Lua and PHP cannot tell an empty list from an empty object. */
    const bool is_empty = (json_is_array(value) || json_is_object(value)) &&
                          json_array_size(value) + json_object_size(value) == 0;
    if (json_typeof(value) == type || (is_empty && type != JSON_STRING))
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

static bool is_word(const json_t *value, const char *word)
{
    return json_is_string(value) && strcasecmp(json_string_value(value), word) == 0;
}

bool gltf_is_true(const json_t *value)
{
    return json_is_true(value) || json_number_value(value) == 1.0 || is_word(value, "true");
}

bool gltf_flag(Gltf *gltf, const json_t *owner, const char *key)
{
    const json_t *value = json_object_get(owner, key);
    const bool is_plain = gltf_is_true(value) || is_word(value, "false") ||
                          (json_is_number(value) && json_number_value(value) == 0.0);
    if (is_plain && !json_is_boolean(value))
        gltf_warn(gltf, owner, key, "should be a plain true or false");
    else if (gltf_has(owner, key) && !json_is_boolean(value))
        gltf_report(gltf, owner, key, "must be true or false");
    return gltf_is_true(value);
}

int gltf_keyword(Gltf *gltf, const json_t *owner, const char *key, const char *const *words,
                 size_t count)
{
    const char *text = gltf_string(gltf, owner, key);
    for (size_t i = 0; text && i < count; i++) {
        if (strcasecmp(text, words[i]) != 0)
            continue;
        if (strcmp(text, words[i]) != 0)
            gltf_warn(gltf, owner, key, "should be spelled %s", words[i]);
        return (int)i;
    }
    return -1;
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
    for (size_t i = 0; json_array_size(array) > 0 && i < count; i++) {
        if (json_array_size(array) == count && is_float(json_array_get(array, i)))
            numbers[i] = json_number_value(json_array_get(array, i));
        else
            gltf_report(gltf, owner, key, "must be %zu finite numbers", count);
    }
}

void gltf_color(Gltf *gltf, const json_t *owner, const char *key, double *numbers, size_t count)
{
    const size_t given = json_array_size(json_object_get(owner, key));
    if (given == count || (given != 3 && given != 4)) {
        gltf_numbers(gltf, owner, key, numbers, count);
        return;
    }
    gltf_warn(gltf, owner, key, "should be %zu numbers; its red, green and blue are used", count);
    double color[4] = {0};
    gltf_numbers(gltf, owner, key, color, given);
    memcpy(numbers, color, 3 * sizeof *numbers);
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
    else if (!json_is_object(gltf_entry(gltf, list, (size_t)json_number_value(value))))
        gltf_report(gltf, gltf->root, list, "entry %.0f must be an object",
                    json_number_value(value));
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

uint32_t gltf_index_if_listed(Gltf *gltf, const json_t *owner, const char *key, const char *list)
{
    if (gltf_count(gltf, list) > 0)
        return gltf_index(gltf, owner, key, list);
    if (gltf_has(owner, key))
        gltf_warn(gltf, owner, key, "is ignored, since the file has no %s", list);
    return NO_INDEX;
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

const json_t *gltf_peek(const Gltf *gltf, const json_t *owner, const char *key, const char *list)
{
    const json_t *index = json_object_get(owner, key);
    return is_size(index) ? gltf_entry(gltf, list, (size_t)json_number_value(index)) : NULL;
}

const json_t *gltf_peek_extension(const json_t *owner, const char *name)
{
    const json_t *extensions = json_object_get(owner, "extensions");
    return gltf_has(extensions, name) ? json_object_get(extensions, name) : NULL;
}
