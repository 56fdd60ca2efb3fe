/* OFF, the Object File Format of Geomview: a keyword, counts, and a line for each vertex and face.
 */
#include "import/mesh/cursor.h"
#include "import/mesh/polygons.h"

/* A vertex with everything has a position of 4, a normal of 3, a colour of 4 and 2 coordinates. */
#define MAX_NUMBERS 13
#define LEAST_LINE_BYTES 4

typedef struct OffReader {
    const Import *import;
    Cursor cursor;
    Polygons polygons;
    /* From the letters before "OFF", which are ST, C, N, 4 and n. */
    bool has_uvs, has_colors, has_normals, is_homogeneous, has_dimension;
} OffReader;

#define off_fail(reader, ...) error_set((reader)->import->error, HELIO_BAD_INPUT, __VA_ARGS__)

static bool find_content(Cursor *cursor)
{
    while (!cursor_is_done(cursor) && !cursor_has_word(cursor))
        cursor_next_line(cursor);
    return !cursor_is_done(cursor);
}

static bool take_prefix(Cursor *cursor, const char *prefix)
{
    const bool is_there = strncmp(cursor->at, prefix, strlen(prefix)) == 0;
    cursor->at += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* In many of ModelNet's files, the first count follows the keyword with nothing between. */
static bool read_keyword(OffReader *reader)
{
    Cursor *cursor = &reader->cursor;
    find_content(cursor);
    reader->has_uvs = take_prefix(cursor, "ST");
    reader->has_colors = take_prefix(cursor, "C");
    reader->has_normals = take_prefix(cursor, "N");
    reader->is_homogeneous = take_prefix(cursor, "4");
    reader->has_dimension = take_prefix(cursor, "n");
    return take_prefix(cursor, "OFF") &&
           (is_blank(*cursor->at) || is_digit(*cursor->at) || !cursor_has_word(cursor));
}

bool off_recognises(Bytes bytes)
{
    return read_keyword(&(OffReader){.cursor = cursor_over(bytes)});
}

static bool read_whole_number(OffReader *reader, uint32_t *out)
{
    double number = 0.0;
    if (!cursor_any_number(&reader->cursor, &number, reader->import->error))
        return false;
    if (!(number >= 0.0 && number <= MAX_ELEMENTS && number == floor(number)))
        return off_fail(reader, "%g is not a whole number from 0 to %u", number, MAX_ELEMENTS);
    *out = (uint32_t)number;
    return true;
}

static bool require_content(OffReader *reader)
{
    return find_content(&reader->cursor) || off_fail(reader, CUT_SHORT_MESSAGE);
}

/* Reads the rest of the line, and keeps the first MAX_NUMBERS. */
static bool read_numbers(OffReader *reader, double numbers[MAX_NUMBERS], size_t *count)
{
    for (*count = 0; *count < MAX_NUMBERS && cursor_has_word(&reader->cursor); ++*count) {
        if (!cursor_any_number(&reader->cursor, &numbers[*count], reader->import->error))
            return false;
    }
    return true;
}

static Vec3 vec3_at(const double *numbers)
{
    float parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = (float)fmin(fmax(numbers[i], -MAX_NUMBER), MAX_NUMBER);
    return vec3(parts[0], parts[1], parts[2]);
}

static bool read_vertex(OffReader *reader)
{
    const Import *import = reader->import;
    Polygons *polygons = &reader->polygons;
    double numbers[MAX_NUMBERS + 1] = {0};
    size_t count = 0;
    if (!require_content(reader) || !read_numbers(reader, numbers, &count))
        return false;
    const size_t normal_at = reader->is_homogeneous ? 4 : 3;
    const size_t color_at = normal_at + (reader->has_normals ? 3 : 0);
    const size_t least = color_at + (reader->has_uvs ? 2 : 0);
    if (count < least)
        return off_fail(reader, "a vertex needs %zu numbers, and this has %zu", least, count);
    const Point position =
        point_scale(point_from_array(numbers), reader->is_homogeneous ? 1.0 / numbers[3] : 1.0);
    const Vec3 color = count >= least + 3 ? vec3_at(numbers + color_at) : vec3_splat(-1.0f);
    const Vec3 uv = vec3_at(numbers + count - 2);
    return import_push(import, &polygons->positions, position) &&
           (!reader->has_normals ||
            import_push(import, &polygons->normals, vec3_at(numbers + normal_at))) &&
           (!reader->has_colors || import_push(import, &polygons->colors, color)) &&
           (!reader->has_uvs || import_push(import, &polygons->uvs, vec2(uv.x, uv.y)));
}

static bool read_corners(OffReader *reader, uint32_t count, CornerList *list)
{
    const size_t vertex_count = reader->polygons.positions.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = 0;
        if (!cursor_has_word(&reader->cursor))
            return off_fail(reader, "a face has %u of its %u corners; the file may be cut short", i,
                            count);
        if (!read_whole_number(reader, &index))
            return false;
        if (index >= vertex_count)
            return off_fail(reader, "a face names vertex %u, but they run from 0 to below %zu",
                            index, vertex_count);
        const Corner corner = {index, index, index, reader->has_colors ? index : NO_INDEX};
        if (!import_push(reader->import, list, corner))
            return false;
    }
    return true;
}

/* A face of one corner is a point, and one of two is a line. A colour of a single number is an
 * index into a table that the file does not hold. */
static bool read_face(OffReader *reader)
{
    Polygons *polygons = &reader->polygons;
    FaceGroup *group = polygons->groups.items;
    uint32_t corner_count = 0;
    if (!require_content(reader) || !read_whole_number(reader, &corner_count))
        return false;
    CornerList *const lists[] = {&group->points, &group->points, &group->line_ends,
                                 &group->corners};
    CornerList *list = lists[min_uint(corner_count, 3)];
    const size_t first = list->count;
    double color[MAX_NUMBERS];
    size_t color_count = 0;
    if (!read_corners(reader, corner_count, list) || !read_numbers(reader, color, &color_count))
        return false;
    for (size_t i = first; color_count >= 3 && i < list->count; i++)
        list->items[i].color = (uint32_t)polygons->colors.count;
    return (color_count < 3 || import_push(reader->import, &polygons->colors, vec3_at(color))) &&
           (corner_count < 3 || polygons_end_face(reader->import, group, first, 0));
}

static bool read_counts(OffReader *reader, uint32_t *vertex_count, uint32_t *face_count)
{
    Cursor *cursor = &reader->cursor;
    read_keyword(reader);
    if (cursor_has_word(cursor) && take_prefix(cursor, "BINARY"))
        return off_fail(reader, "binary OFF is not supported; save it as text");
    uint32_t dimension = 3;
    if (reader->has_dimension &&
        !(require_content(reader) && read_whole_number(reader, &dimension)))
        return false;
    if (dimension != 3)
        return off_fail(reader, "its vertices have %u dimensions, and only 3 are drawn", dimension);
    if (!require_content(reader) || !read_whole_number(reader, vertex_count) ||
        !require_content(reader) || !read_whole_number(reader, face_count))
        return false;
    if ((size_t)*vertex_count + *face_count > reader->import->bytes.size / LEAST_LINE_BYTES + 1)
        return off_fail(reader, "it promises %u vertices and %u faces, so " CUT_SHORT_MESSAGE,
                        *vertex_count, *face_count);
    return true;
}

static bool read_lines(OffReader *reader)
{
    uint32_t vertex_count = 0;
    uint32_t face_count = 0;
    bool ok = read_counts(reader, &vertex_count, &face_count);
    for (uint32_t i = 0; ok && i < vertex_count + face_count; i++) {
        cursor_next_line(&reader->cursor);
        ok = i < vertex_count ? read_vertex(reader) : read_face(reader);
    }
    if (!ok)
        return false;
    cursor_next_line(&reader->cursor);
    if (find_content(&reader->cursor))
        import_warn(reader->import, "line %zu and the rest are past its counts, and are ignored",
                    reader->cursor.line);
    return true;
}

bool off_read(const Import *import)
{
    OffReader reader = {.import = import, .cursor = cursor_over(import->bytes)};
    const bool ok =
        import_push(import, &reader.polygons.groups, (FaceGroup){.material = NO_INDEX}) &&
        (read_lines(&reader) ||
         error_prefix(import->error, "%s: line %zu: ", import->path, reader.cursor.line)) &&
        polygons_add_to_scene(import, &reader.polygons);
    polygons_free(&reader.polygons);
    return ok;
}
