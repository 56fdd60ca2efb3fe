/* The course's text format, used from 2012 to 2023. A block runs until the next one opens. The
 * course's own loaders count lines instead, so each student's loader reads only its own variant. */
#include "import/course/course.h"
#include "import/course/lines.h"

#include <stdio.h>

enum {
    RECOGNITION_BYTES = 16384
};

typedef struct TextReader {
    Course course;
    bool (*set)(Course *course, const Entry *entry); /* For the open block, or NULL. */
    size_t materials_in_sequence;
} TextReader;

static void read_numbers(Entry *entry)
{
    const char *word = entry->text;
    while (*word && entry->number_count < (int)COUNT_OF(entry->numbers)) {
        char *end = NULL;
        const double number = strtod(word, &end);
        if (end == word)
            return;
        entry->numbers[entry->number_count++] = number;
        const size_t tail = strcspn(end, BLANKS);
        if (tail > 1 && end[0] == ',') {
            entry->flaw = NUMBERS_WITH_COMMA;
            return;
        }
        if (tail > 0 && end[0] != ',')
            entry->flaw = NUMBERS_WITH_TAIL;
        word = end + tail + strspn(end + tail, BLANKS);
    }
}

static Entry split_line(char *line, Place place)
{
    char *end = line + strcspn(line, BLANKS);
    Entry entry = {.place = place, .keyword = line, .text = end + strspn(end, BLANKS)};
    *end = '\0';
    read_numbers(&entry);
    return entry;
}

static bool opens_numbered_block(const Entry *entry)
{
    return entry_is(entry, "MATERIAL OBJECT") && entry->number_count > 0;
}

bool course_text_recognises(Bytes bytes)
{
    char head[RECOGNITION_BYTES];
    snprintf(head, sizeof head, "%.*s", (int)sizeof head - 1, (const char *)bytes.data);
    Lines lines = {.rest = head};
    for (char *line = lines_next(&lines); line; line = lines_next(&lines)) {
        const Entry entry = split_line(line, (Place){0});
        if (opens_numbered_block(&entry) || (entry_is(&entry, "CAMERA") && !entry.text[0]))
            return true;
    }
    return false;
}

/* Whether the line is a path alone, perhaps with spaces in it. */
static bool is_bare_mesh_path(const char *line)
{
    char first_word[16];
    snprintf(first_word, sizeof first_word, "%.*s", (int)strcspn(line, BLANKS), line);
    char extension[8];
    snprintf(extension, sizeof extension, "%s", path_extension(line));
    extension[strcspn(extension, "\"")] = '\0';
    return word_is(extension, ".OBJ .GLTF .GLB .PLY .STL") &&
           !course_is_mesh_keyword(&(Entry){.keyword = first_word});
}

static void note_dialect(Course *course, const Entry *entry)
{
    if (strcmp(entry->keyword, "BACKGROUND_COLOR") == 0 ||
        (entry_is(entry, "MATERIAL") && entry->numbers[0] == -1.0))
        course->dialect = DIALECT_ROUGHNESS;
    if (entry_is(entry, "GLTF") || strcmp(entry->keyword, "FOCALLENGTH") == 0)
        course->dialect = DIALECT_FLAGS;
}

/* An object's first MATERIAL line names its material, whatever its letter case. */
static bool awaits_material(const TextReader *reader)
{
    const Course *course = &reader->course;
    return reader->set == course_set_object &&
           !course->objects.items[course->objects.count - 1].material;
}

static bool read_material_line(TextReader *reader, Entry entry)
{
    Course *course = &reader->course;
    double id = 0.0;
    if (!entry_number(&entry, &id))
        return false;
    char name[32];
    snprintf(name, sizeof name, "%.15g", id);
    if (awaits_material(reader)) {
        entry.text = name;
        return course_set_object(course, &entry);
    }
    reader->set = course_set_material;
    if (!course_open_material(course, &entry.place, name))
        return false;
    if (id == (double)reader->materials_in_sequence) {
        course->materials.items[course->materials.count - 1].is_in_sequence = true;
        reader->materials_in_sequence++;
    }
    return true;
}

static bool read_line(TextReader *reader, char *line, Place place)
{
    Course *course = &reader->course;
    if (reader->set == course_set_object && is_bare_mesh_path(line))
        return course_set_object(course, &(Entry){.place = place, .keyword = "FILE", .text = line});
    const Entry entry = split_line(line, place);
    note_dialect(course, &entry);
    if (entry_is(&entry, "MATERIAL"))
        return read_material_line(reader, entry);
    if (entry_is(&entry, "OBJECT")) {
        reader->set = course_set_object;
        return course_open_object(course, &place);
    }
    if (entry_is(&entry, "CAMERA")) {
        reader->set = course_set_camera;
        return course_open_camera(course, &place);
    }
    if (course_is_sky(&entry))
        return course_set_sky(course, &entry);
    return reader->set ? reader->set(course, &entry) : entry_unknown(&entry, "the scene");
}

bool course_text_read(const Import *import)
{
    char *text = lines_copy_text(import);
    if (!text)
        return false;
    TextReader reader = {.course = course_begin(import)};
    Lines lines = {.rest = text};
    bool ok = true;
    for (char *line = lines_next(&lines); ok && line; line = lines_next(&lines))
        ok = read_line(&reader, line, lines_place(&lines, import));
    ok = course_finish(&reader.course);
    free(text);
    return ok;
}
