#include "fuzz/json_mutator.h"

#include "base/array.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

static const json_int_t integers[] = {
    -1,   255,  256,     5120,    5121,       5122,       5123,       5125,      5126,
    4096, 1000, 1 << 16, 1 << 22, 0x7fffffff, 0x80000000, 0xffffffff, 1LL << 32, INT64_MAX,
};
static const double reals[] = {0,   0.5,  1,    90,   180,   1e-7,   1e-20, 1e-40,
                               1e6, 1e15, 1e18, 3e38, 1e100, 1e-320, 1e308, 0.999999};

static json_t *words;
static json_t *spare; /* A member of an earlier input, as [key, value], to graft onto a later. */
static unsigned short random_state[3];

/* Where a value is: at `key` in an object, or else at `index` in an array. */
typedef struct Place {
    json_t *parent, *value;
    const char *key;
    size_t index;
} Place;

static size_t below(size_t count)
{
    return count > 0 ? (size_t)nrand48(random_state) % count : 0;
}

void json_mutator_read_words(const char *path)
{
    words = json_pack("[s]", "");
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file)
        return;
    for (char line[256]; fgets(line, sizeof line, file);)
        json_array_append_new(words, json_loads(line, JSON_DECODE_ANY, NULL));
    fclose(file);
}

static const char *any_word(void)
{
    return json_string_value(json_array_get(words, below(json_array_size(words))));
}

/* Reservoir sampling: each value under `parent` is equally likely. */
static void choose_under(json_t *parent, size_t *seen, Place *chosen)
{
    Place place = {.parent = parent};
    json_object_foreach(parent, place.key, place.value)
    {
        if (below(++*seen) == 0)
            *chosen = place;
        choose_under(place.value, seen, chosen);
    }
    json_array_foreach(parent, place.index, place.value)
    {
        if (below(++*seen) == 0)
            *chosen = place;
        choose_under(place.value, seen, chosen);
    }
}

static Place any_place(json_t *root)
{
    Place chosen = {0};
    choose_under(root, &(size_t){0}, &chosen);
    return chosen;
}

static json_t *any_number(void)
{
    switch (below(4)) {
    case 0:
        return json_integer(integers[below(COUNT_OF(integers))]);
    case 1:
        return json_real(reals[below(COUNT_OF(reals))] * (below(4) == 0 ? -1 : 1));
    default:
        return json_integer((json_int_t)below(1 + below(12)));
    }
}

static json_t *any_value(void)
{
    switch (below(8)) {
    case 0:
        return json_string(any_word());
    case 1:
        return json_boolean(below(2));
    case 2:
        return json_null();
    case 3:
        return json_pack("{so}", any_word(), any_value());
    case 4: {
        json_t *list = json_array();
        for (size_t left = below(5); left > 0; left--)
            json_array_append_new(list, any_number());
        return list;
    }
    default:
        return any_number();
    }
}

static json_t *value_like(const json_t *value)
{
    if (json_is_number(value))
        return any_number();
    return json_is_string(value) ? json_string(any_word()) : any_value();
}

/* Takes `value`. NULL removes what is there. */
static void replace(Place place, json_t *value)
{
    if (place.key && value)
        json_object_set_new(place.parent, place.key, value);
    else if (place.key)
        json_object_del(place.parent, place.key);
    else if (value)
        json_array_set_new(place.parent, place.index, value);
    else
        json_array_remove(place.parent, place.index);
}

/* Takes `value`. */
static void add_beside(Place place, const char *key, json_t *value)
{
    if (place.key)
        json_object_set_new(place.parent, key, value);
    else
        json_array_insert_new(place.parent, place.index, value);
}

static void edit(json_t *root)
{
    const Place place = any_place(root);
    const Place other = any_place(root);
    if (!place.value)
        return;
    json_t *graft = spare;
    spare = json_pack("[so]", other.key ? other.key : any_word(), json_deep_copy(other.value));
    switch (below(10)) {
    case 0:
        replace(place, NULL);
        break;
    case 1:
        replace(place, any_value());
        break;
    case 2:
        add_beside(place, any_word(), json_deep_copy(place.value));
        break;
    case 3:
        add_beside(place, any_word(), any_value());
        break;
    case 4:
    case 5:
        add_beside(place, json_string_value(json_array_get(graft, 0)),
                   json_incref(json_array_get(graft, 1)));
        break;
    default:
        replace(place, value_like(place.value));
    }
    json_decref(graft);
}

/* Edits `length` bytes at `start`, pads them to whole words, and moves what follows. Gives their
 * new length, or 0. */
static size_t edit_span(uint8_t *start, size_t length, size_t following, size_t capacity)
{
    json_t *root = json_loadb((const char *)start, length, 0, NULL);
    if (!root)
        return 0;
    edit(root);
    char *text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(root);
    const size_t text_length = text ? strlen(text) : 0;
    const size_t padded = (text_length + 3) / 4 * 4;
    const bool fits = text && padded + following <= capacity;
    if (fits) {
        memmove(start + padded, start + length, following);
        memset(mempcpy(start, text, text_length), ' ', padded - text_length);
    }
    free(text);
    return fits ? padded : 0;
}

size_t json_mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    memcpy(&random_state[1], &seed, sizeof seed);
    struct {
        uint32_t magic, version, size, json_size, json_type;
    } header;
    if (size < sizeof header || memcmp(data, "glTF", 4) != 0)
        return edit_span(data, size, 0, capacity);
    memcpy(&header, data, sizeof header);
    if (header.json_size > size - sizeof header)
        return 0;
    const size_t following = size - sizeof header - header.json_size;
    header.json_size = (uint32_t)edit_span(data + sizeof header, header.json_size, following,
                                           capacity - sizeof header);
    if (header.json_size == 0)
        return 0;
    header.size = (uint32_t)(sizeof header + header.json_size + following);
    memcpy(data, &header, sizeof header);
    return header.size;
}
