/* The course's JSON format, in use since 2024. */
#include "import/course/course.h"
#include "import/field.h"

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

/* The member that is called `name`, in any spelling. */
static Field find_field(Field block, const char *name)
{
    return (Field){field_member(block, name).place, find_member(block.value, name)};
}

static Entry make_entry(Field field, const char *key)
{
    const json_t *value = field.value;
    Entry entry = {.place = field.place, .keyword = key, .text = ""};
    if (json_is_string(value))
        entry.text = json_string_value(value);
    if (json_is_number(value) || json_is_boolean(value))
        entry.numbers[entry.number_count++] = json_is_true(value) ? 1.0 : json_number_value(value);
    for (size_t i = 0; i < COUNT_OF(entry.numbers) && json_is_number(json_array_get(value, i)); i++)
        entry.numbers[entry.number_count++] = json_number_value(json_array_get(value, i));
    return entry;
}

/* Passes every member to `set`, except the one named `skipped`. */
static void read_block(Course *course, Field block, EntrySetter set, const char *skipped)
{
    for (const char *key = NULL; (key = field_next_key(block, key));) {
        const Entry entry = make_entry(field_member(block, key), key);
        if (!word_is(key, skipped))
            set(course, &entry);
    }
}

static void read_materials(Course *course, Field materials)
{
    for (const char *name = NULL; (name = field_next_key(materials, name));) {
        const Field block = field_member(materials, name);
        if (course_open_material(course, &block.place, name))
            course->materials.items[course->materials.count - 1].type = COURSE_DIFFUSE;
        read_block(course, block, course_set_material, "");
    }
}

/* FRAMES are poses at times T, all within one exposure. */
static void read_frames(Course *course, Field frames)
{
    if (frames.value)
        course->objects.items[course->objects.count - 1].blur = HELIO_SWITCH_ON;
    for (size_t i = 0; i < field_length(frames); i++) {
        const Field frame = field_item(frames, i);
        const Field time = find_field(frame, "T");
        Entry start = make_entry(time, "FRAME");
        if (!time.value)
            start.numbers[start.number_count++] = (double)i;
        course_set_object(course, &start);
        read_block(course, frame, course_set_object, "T");
    }
}

static void read_objects(Course *course, Field objects)
{
    for (size_t i = 0; i < field_length(objects); i++) {
        const Field block = field_item(objects, i);
        if (!course_open_object(course, &block.place))
            return;
        read_block(course, block, course_set_object, "FRAMES");
        read_frames(course, find_field(block, "FRAMES"));
    }
}

static void read_section(Course *course, Field section, const char *key)
{
    if (word_is(key, "MATERIALS")) {
        read_materials(course, section);
    } else if (word_is(key, "OBJECTS")) {
        read_objects(course, section);
    } else if (word_is(key, "CAMERA")) {
        course_open_camera(course, &section.place);
        read_block(course, section, course_set_camera, "");
    } else {
        json_t *wrapped = find_member(section.value, "FILE FILENAME PATH RGB");
        const Entry entry = make_entry(wrapped ? (Field){section.place, wrapped} : section, key);
        if (course_is_sky(&entry))
            course_set_sky(course, &entry);
        else
            entry_unknown(&entry, "the scene");
    }
}

bool course_json_read(const Import *import, json_t *root)
{
    Course course = course_begin(import);
    const Field top = {{import, ""}, root};
    for (const char *key = NULL; (key = field_next_key(top, key));)
        read_section(&course, field_member(top, key), key);
    return course_finish(&course);
}
