#include "import/field.h"

#include "base/text.h"
#include "settings/hex_color.h"

#include <stdio.h>

enum {
    NAME_LIST_SIZE = 768
};

Field field_member(Field map, const char *key)
{
    Field member = {map.place,
                    import_failed(map.place.import) ? NULL : json_object_get(map.value, key)};
    /* This runs for every key of a scene file, so it avoids printf, which is slow. */
    char *name = member.place.name;
    strncat(name, name[0] ? "." : "", sizeof map.place.name - 1 - strlen(name));
    strncat(name, key, sizeof map.place.name - 1 - strlen(name));
    return member;
}

Field field_item(Field list, size_t index)
{
    return (Field){place_create(list.place.import, "%s[%zu]", list.place.name, index),
                   import_failed(list.place.import) ? NULL : json_array_get(list.value, index)};
}

/* True when the field is there and `fits`. */
static bool expect(const Field *field, bool fits, const char *what)
{
    return field->value && !import_failed(field->place.import) &&
           (fits || field_fail(*field, "must be %s", what));
}

Field field_required(Field field, const char *what)
{
    if (!field.value)
        field_fail(field, "is missing; give %s", what);
    return field;
}

const char *field_next_key(Field map, const char *key)
{
    if (!expect(&map, json_is_object(map.value), "an object, in { }"))
        return NULL;
    return json_object_iter_key(key ? json_object_iter_next(map.value, json_object_key_to_iter(key))
                                    : json_object_iter(map.value));
}

size_t field_length(Field list)
{
    return expect(&list, json_is_array(list.value), "a list, in [ ]") ? json_array_size(list.value)
                                                                      : 0;
}

Record record_open(Field field)
{
    expect(&field, json_is_object(field.value), "an object, in { }");
    return (Record){.field = field};
}

Field record_get(Record *record, const char *key)
{
    assert(record->known_count < COUNT_OF(record->known_keys));
    if (text_index(key, record->known_keys, record->known_count) < 0)
        record->known_keys[record->known_count++] = key;
    return field_member(record->field, key);
}

double record_number(Record *record, const char *key, NumberRange range, double fallback)
{
    return field_number(record_get(record, key), range, fallback);
}

static void list_append(char list[NAME_LIST_SIZE], const char *name)
{
    const size_t length = strlen(list);
    snprintf(list + length, NAME_LIST_SIZE - length, "%s%s", length ? ", " : "", name);
}

void record_close(const Record *record)
{
    for (const char *key = NULL; (key = field_next_key(record->field, key));) {
        if (text_index(key, record->known_keys, record->known_count) >= 0 ||
            strcmp(key, "comment") == 0)
            continue;
        char known[NAME_LIST_SIZE] = "";
        for (size_t i = 0; i < record->known_count; i++)
            list_append(known, record->known_keys[i]);
        const Field unknown = field_member(record->field, key);
        field_warn(unknown, "unknown key, ignored; the keys here are %s", known);
    }
}

bool field_bool(Field field, bool fallback)
{
    const bool given = expect(&field, json_is_boolean(field.value), "true or false");
    return given ? json_is_true(field.value) : fallback;
}

double field_number(Field field, NumberRange range, double fallback)
{
    if (!expect(&field, json_is_number(field.value), "a number"))
        return fallback;
    const double number = json_number_value(field.value);
    if (range.open && !(number > range.low && number < range.high))
        field_fail(field, "must be above %g and below %g, not %g", range.low, range.high, number);
    else if (!(number >= range.low && number <= range.high))
        field_fail(field, "must be from %g to %g, not %g", range.low, range.high, number);
    return import_failed(field.place.import) ? fallback : number;
}

uint64_t field_whole(Field field, uint64_t low, uint64_t high, uint64_t fallback)
{
    if (!field.value)
        return fallback;
    const double number = json_number_value(field.value);
    if (json_is_number(field.value) && number == floor(number) && number >= (double)low &&
        number <= (double)high)
        return (uint64_t)number;
    field_fail(field, "must be a whole number from %ju to %ju", (uintmax_t)low, (uintmax_t)high);
    return fallback;
}

const char *field_text(Field field, const char *fallback)
{
    const bool given = expect(&field, json_is_string(field.value), "text, in quotes");
    return given ? json_string_value(field.value) : fallback;
}

int field_match(Field field, const NamedValue *choices)
{
    const char *name = json_string_value(field.value);
    for (const NamedValue *choice = choices; name && choice->name; choice++) {
        if (strcmp(choice->name, name) == 0)
            return choice->value;
    }
    return -1;
}

int field_choice(Field field, const NamedValue *choices, int fallback)
{
    const int value = field_match(field, choices);
    if (value >= 0)
        return value;
    if (field.value) {
        char names[NAME_LIST_SIZE] = "";
        for (const NamedValue *choice = choices; choice->name; choice++)
            list_append(names, choice->name);
        field_fail(field, "must be one of %s", names);
    }
    return fallback;
}

void field_numbers(Field field, NumberRange range, size_t count, double *out)
{
    if (field.value && json_array_size(field.value) != count)
        field_fail(field, "must be a list of %zu numbers", count);
    for (size_t i = 0; field.value && i < count; i++)
        out[i] = field_number(field_item(field, i), range, out[i]);
}

void field_spread(Field field, NumberRange range, size_t count, double *out)
{
    if (json_is_number(field.value)) {
        for (size_t i = 0; i < count; i++)
            out[i] = field_number(field, range, out[i]);
    } else if (field.value && json_array_size(field.value) != count) {
        field_fail(field, "must be a number, or a list of %zu numbers", count);
    } else {
        field_numbers(field, range, count, out);
    }
}

Point field_point(Field field, Point fallback)
{
    double xyz[3] = {fallback.x, fallback.y, fallback.z};
    field_numbers(field, ANY_NUMBER, 3, xyz);
    return point_from_array(xyz);
}

Point field_direction(Field field, Point fallback)
{
    const Point direction = field_point(field, fallback);
    if (point_length(direction) > 0.0)
        return direction;
    field_fail(field, "has no length; give a direction such as [0, 1, 0]");
    return fallback;
}

Vec3 field_color(Field field, NumberRange range, Vec3 fallback)
{
    const char *text = json_string_value(field.value);
    const bool fits = json_is_number(field.value) || json_array_size(field.value) == 3;
    double rgb[3] = {fallback.x, fallback.y, fallback.z};
    if (!(text && hex_color_parse(text, rgb)) &&
        expect(&field, fits, "a colour: a grey level, [r, g, b] or \"#rrggbb\""))
        field_spread(field, range, 3, rgb);
    return vec3((float)rgb[0], (float)rgb[1], (float)rgb[2]);
}
