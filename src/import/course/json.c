/* The course's JSON format, in use since 2024. */
#include "import/course/course.h"

#include <jansson.h>

typedef bool (*EntrySetter)(Course *course, const Entry *entry);

static json_t *find_member(const json_t *object, const char *spellings)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value)
    {
        if (word_is(key, spellings))
            return value;
    }
    return NULL;
}

bool course_json_recognises(const json_t *root)
{
    return find_member(root, "OBJECTS") && find_member(root, "CAMERA");
}

static Place member_place(const Place *parent, const char *key)
{
    return place_create(parent->import, "%s.%s", parent->name, key);
}

static Place item_place(const Place *parent, size_t index)
{
    return place_create(parent->import, "%s[%zu]", parent->name, index);
}

static Entry make_entry(Place place, const char *key, const json_t *value)
{
    Entry entry = {.place = place, .keyword = key, .text = ""};
    if (json_is_string(value))
        entry.text = json_string_value(value);
    if (json_is_number(value) || json_is_boolean(value))
        entry.numbers[entry.number_count++] = json_is_true(value) ? 1.0 : json_number_value(value);
    for (size_t i = 0; i < COUNT_OF(entry.numbers) && json_is_number(json_array_get(value, i)); i++)
        entry.numbers[entry.number_count++] = json_number_value(json_array_get(value, i));
    return entry;
}

static bool check_object(const Place *place, const json_t *value)
{
    return json_is_object(value) || place_fail(place, "must be an object, in { }");
}

static bool check_list(const Place *place, const json_t *value)
{
    return json_is_array(value) || place_fail(place, "must be a list, in [ ]");
}

/* Passes every member to `set`, except the one named `skipped`. */
static bool read_block(Course *course, const Place *place, json_t *block, EntrySetter set,
                       const char *skipped)
{
    if (!check_object(place, block))
        return false;
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(block, key, value)
    {
        const Entry entry = make_entry(member_place(place, key), key, value);
        if (!word_is(key, skipped) && !set(course, &entry))
            return false;
    }
    return true;
}

static bool read_materials(Course *course, const Place *place, json_t *materials)
{
    if (!check_object(place, materials))
        return false;
    const char *name = NULL;
    json_t *block = NULL;
    json_object_foreach(materials, name, block)
    {
        const Place here = member_place(place, name);
        if (!course_open_material(course, &here, name))
            return false;
        course->materials.items[course->materials.count - 1].type = COURSE_DIFFUSE;
        if (!read_block(course, &here, block, course_set_material, ""))
            return false;
    }
    return true;
}

/* FRAMES are poses at times T, all within one exposure. */
static bool read_frames(Course *course, const Place *place, const json_t *frames)
{
    if (!check_list(place, frames))
        return false;
    course->objects.items[course->objects.count - 1].blur = HELIO_SWITCH_ON;
    for (size_t i = 0; i < json_array_size(frames); i++) {
        json_t *frame = json_array_get(frames, i);
        const Place here = item_place(place, i);
        const json_t *time = find_member(frame, "T");
        Entry start = make_entry(member_place(&here, "T"), "FRAME", time);
        if (!time)
            start.numbers[start.number_count++] = (double)i;
        if (!course_set_object(course, &start) ||
            !read_block(course, &here, frame, course_set_object, "T"))
            return false;
    }
    return true;
}

static bool read_objects(Course *course, const Place *place, const json_t *objects)
{
    if (!check_list(place, objects))
        return false;
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *block = json_array_get(objects, i);
        const Place here = item_place(place, i);
        if (!course_open_object(course, &here) ||
            !read_block(course, &here, block, course_set_object, "FRAMES"))
            return false;
        const json_t *frames = find_member(block, "FRAMES");
        const Place frames_place = member_place(&here, "FRAMES");
        if (frames && !read_frames(course, &frames_place, frames))
            return false;
    }
    return true;
}

static bool read_section(Course *course, const char *key, json_t *value)
{
    const Place place = place_create(course->import, "%s", key);
    if (word_is(key, "MATERIALS"))
        return read_materials(course, &place, value);
    if (word_is(key, "OBJECTS"))
        return read_objects(course, &place, value);
    if (word_is(key, "CAMERA"))
        return course_open_camera(course, &place) &&
               read_block(course, &place, value, course_set_camera, "");
    const json_t *wrapped = find_member(value, "FILE FILENAME PATH RGB");
    const Entry entry = make_entry(place, key, wrapped ? wrapped : value);
    return course_is_sky(&entry) ? course_set_sky(course, &entry)
                                 : entry_unknown(&entry, "the scene");
}

bool course_json_read(const Import *import, json_t *root)
{
    Course course = course_begin(import);
    bool ok = true;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(root, key, value)
    {
        ok = ok && read_section(&course, key, value);
    }
    return course_finish(&course, ok);
}
