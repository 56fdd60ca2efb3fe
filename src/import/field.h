/* Checked reading of JSON that people write by hand.
 *
 * A field knows its JSON path, for messages. A getter gives its `fallback` when the field is absent
 * or wrong. Once the import has failed, every field is absent and every list and object is empty,
 * so a caller may read on and call import_failed at the end. */
#pragma once

#include "import/diagnostic.h"

#include <jansson.h>

/* Products of a few such numbers still fit a float. */
#define LARGEST_NUMBER 1e12

typedef struct Field {
    Place place;
    json_t *value; /* NULL when absent. */
} Field;

/* A JSON object with fixed keys. It notes those asked for, to warn of the rest. */
typedef struct Record {
    Field field;
    const char *known_keys[64];
    size_t known_count;
} Record;

typedef struct NumberRange {
    double low, high;
    bool open; /* Leaves out both ends. */
} NumberRange;

#define ANY_NUMBER ((NumberRange){-LARGEST_NUMBER, LARGEST_NUMBER, false})
#define NOT_NEGATIVE ((NumberRange){0.0, LARGEST_NUMBER, false})
#define POSITIVE ((NumberRange){0.0, LARGEST_NUMBER, true})
#define UNIT_RANGE ((NumberRange){0.0, 1.0, false})

/* Lists of choices end with a NULL name. */
typedef struct NamedValue {
    const char *name;
    int value;
} NamedValue;

#define field_warn(field, ...) place_warn(&(field).place, __VA_ARGS__)
#define field_fail(field, ...) place_fail(&(field).place, __VA_ARGS__)

/* Fails when the field is absent. `what` says what it should hold. */
Field field_required(Field field, const char *what);

Record record_open(Field field);
Field record_get(Record *record, const char *key);
/* The same as field_number on what record_get gives. */
double record_number(Record *record, const char *key, NumberRange range, double fallback);
/* Warns of each key that was not asked for, but "comment". */
void record_close(const Record *record);

/* The key of an object that follows `key`, or its first key if `key` is NULL. NULL at the end. */
const char *field_next_key(Field map, const char *key);
Field field_member(Field map, const char *key);

/* The length of an array; 0 when absent. */
size_t field_length(Field list);
Field field_item(Field list, size_t index);

bool field_bool(Field field, bool fallback);
double field_number(Field field, NumberRange range, double fallback);
uint64_t field_whole(Field field, uint64_t low, uint64_t high, uint64_t fallback);
const char *field_text(Field field, const char *fallback);
int field_choice(Field field, const NamedValue *choices, int fallback);
/* As field_choice, but gives -1 and no error for anything else. */
int field_match(Field field, const NamedValue *choices);

/* An array of exactly `count` numbers. `out` is left alone when the field is absent. */
void field_numbers(Field field, NumberRange range, size_t count, double *out);
/* The same, or one number that stands for all. */
void field_spread(Field field, NumberRange range, size_t count, double *out);

Point field_point(Field field, Point fallback);
/* [x, y, z], not all zero. */
Point field_direction(Field field, Point fallback);
/* A grey level or [r, g, b], both linear, or "#rrggbb" or "#rgb" in sRGB. */
Vec3 field_color(Field field, NumberRange range, Vec3 fallback);
