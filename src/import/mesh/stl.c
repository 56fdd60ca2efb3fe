/* STL meshes, as text and binary. Stored normals are often zero or wrong, so none is used. */
#include "import/limit.h"
#include "import/mesh/cursor.h"
#include "import/mesh/polygons.h"
#include "scene/weld.h"

/* A binary file has a title, a count and records: a normal, three corners and a 16-bit word. */
enum {
    TITLE_BYTES = 80,
    HEADER_BYTES = 84,
    RECORD_BYTES = 50,
    CORNERS_AT = 12,
    COLOR_AT = 48,
    RECORDS_TO_SNIFF = 16,
};

#define COLOR_FLAG 0x8000U

/* Until they are welded, each corner has a position of its own. */
typedef struct StlReader {
    const Import *import;
    Polygons polygons;
    FaceGroup *group;
} StlReader;

static const uint8_t *record_at(Bytes bytes, size_t index)
{
    return bytes.data + HEADER_BYTES + index * RECORD_BYTES;
}

static size_t records_held(Bytes bytes)
{
    return (bytes.size - HEADER_BYTES) / RECORD_BYTES;
}

static size_t records_promised(Bytes bytes)
{
    return read_le32(bytes.data + TITLE_BYTES);
}

static bool ends_with_a_record(Bytes bytes)
{
    return (bytes.size - HEADER_BYTES) % RECORD_BYTES == 0;
}

static double coordinate(const uint8_t *record, size_t index)
{
    return float_from_bits(read_le32(record + CORNERS_AT + 4 * index));
}

/* Binary STL has no signature, and its title often begins with "solid". Unless its count matches
 * its size, a file needs a zero byte in that count, and plausible numbers at its start. */
static bool is_binary(Bytes bytes)
{
    if (bytes.size < HEADER_BYTES)
        return false;
    if (ends_with_a_record(bytes) && records_promised(bytes) == records_held(bytes))
        return true;
    if (!memchr(bytes.data + TITLE_BYTES, 0, HEADER_BYTES - TITLE_BYTES))
        return false;
    double largest = 0.0;
    for (size_t i = 0; i < 9 * records_held(bytes) && i / 9 < RECORDS_TO_SNIFF; i++) {
        const double size = fabs(coordinate(record_at(bytes, i / 9), i % 9));
        if (!(size < 1e9))
            return false;
        largest = fmax(largest, size);
    }
    return largest > 1e-9;
}

bool stl_recognises(Bytes bytes)
{
    if (is_binary(bytes))
        return true;
    Cursor cursor = cursor_over(bytes);
    while (!cursor_has_word(&cursor) && !cursor_is_done(&cursor))
        cursor_next_line(&cursor);
    return span_is(cursor_word(&cursor), "solid");
}

static bool add_corner(StlReader *reader, Point position, uint32_t color)
{
    Polygons *polygons = &reader->polygons;
    const Corner corner = {(uint32_t)polygons->positions.count, NO_INDEX, NO_INDEX, color};
    return (array_push(&polygons->positions, position) &&
            array_push(&reader->group->corners, corner)) ||
           error_out_of_memory(reader->import->error);
}

/* A face's colour has five bits a channel. Materialise puts "COLOR=" and the object's colour in the
 * title, has red lowest, and clears the flag for a face's own colour. VisCAM and SolidView have
 * blue lowest and set the flag. The result is negative when there is no colour. */
static Vec3 face_color(uint32_t word, const uint8_t *object_color, bool faces_have_colors)
{
    const Vec3 low_first = vec3_scale(
        vec3((float)(word & 31), (float)(word >> 5 & 31), (float)(word >> 10 & 31)), 1.0f / 31.0f);
    if (!object_color)
        return word & COLOR_FLAG ? vec3(low_first.z, low_first.y, low_first.x) : vec3_splat(-1.0f);
    if (faces_have_colors && !(word & COLOR_FLAG))
        return low_first;
    return vec3_scale(vec3(object_color[0], object_color[1], object_color[2]), 1.0f / 255.0f);
}

static bool read_records(StlReader *reader, size_t count)
{
    const Import *import = reader->import;
    Polygons *polygons = &reader->polygons;
    if (!limit_check(import, LIMIT_TRIANGLES, (double)count))
        return false;
    const uint8_t *marker = memmem(import->bytes.data, TITLE_BYTES - 4, "COLOR=", strlen("COLOR="));
    const uint8_t *object_color = marker ? marker + strlen("COLOR=") : NULL;
    bool faces_have_colors = false; /* If every word is zero, they are unused, not black. */
    for (size_t i = 0; i < count && !faces_have_colors; i++)
        faces_have_colors = read_le16(record_at(import->bytes, i) + COLOR_AT) != 0;
    uint32_t last_word = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *record = record_at(import->bytes, i);
        const uint32_t word = read_le16(record + COLOR_AT);
        if (word != last_word &&
            !array_push(&polygons->colors, face_color(word, object_color, faces_have_colors)))
            return error_out_of_memory(import->error);
        last_word = word;
        for (size_t first = 0; first < 9; first += 3) {
            const Point position = {coordinate(record, first), coordinate(record, first + 1),
                                    coordinate(record, first + 2)};
            if (!add_corner(reader, position, (uint32_t)polygons->colors.count - 1))
                return false;
        }
        if (!polygons_end_face(import, reader->group, 3 * i, 0))
            return false;
    }
    return true;
}

/* Writers that stream their triangles leave the count wrong, but still end with a whole record. */
static bool read_binary(StlReader *reader)
{
    const Import *import = reader->import;
    const size_t promised = records_promised(import->bytes);
    const size_t held = records_held(import->bytes);
    if (promised != held && (ends_with_a_record(import->bytes) || promised == 0)) {
        import_warn(import, "its header counts %zu triangles; read the %zu that it holds", promised,
                    held);
        return read_records(reader, held);
    }
    if (promised > held)
        return import_fail(import, "triangle %zu of %zu: " CUT_SHORT_MESSAGE, held + 1, promised);
    return read_records(reader, promised);
}

static bool read_text_vertex(StlReader *reader, Cursor *cursor)
{
    double numbers[3];
    for (int i = 0; i < 3; i++) {
        if (!cursor_any_number(cursor, &numbers[i], reader->import->error))
            return false;
    }
    return add_corner(reader, (Point){numbers[0], numbers[1], numbers[2]}, NO_INDEX);
}

/* Only the words that matter are looked for, so any layout and any number of solids will do. */
static bool read_text(StlReader *reader, Cursor *cursor)
{
    const Import *import = reader->import;
    size_t first_corner = 0;
    bool is_in_facet = false;
    bool is_in_solid = false;
    while (!cursor_is_done(cursor)) {
        const Span word = cursor_word(cursor);
        if (span_is(word, "vertex")) {
            is_in_facet = true;
            if (!read_text_vertex(reader, cursor))
                return false;
        } else if (is_in_facet && (span_is(word, "endloop") || span_is(word, "endfacet"))) {
            if (!polygons_end_face(import, reader->group, first_corner, 0))
                return false;
            first_corner = reader->group->corners.count;
            is_in_facet = false;
        } else if (span_is(word, "solid") || span_is(word, "endsolid")) {
            is_in_solid = span_is(word, "solid");
            cursor_next_line(cursor); /* Its name may hold any word. */
        } else if (word.length == 0) {
            cursor_next_line(cursor);
        }
    }
    if (is_in_facet)
        return error_set(import->error, HELIO_BAD_INPUT, CUT_SHORT_MESSAGE);
    if (is_in_solid)
        import_warn(import, "has no endsolid, so it may be cut short");
    return true;
}

/* STL repeats each vertex about six times, so equal positions are merged. */
static bool weld_corners(StlReader *reader)
{
    const Polygons *polygons = &reader->polygons;
    uint32_t *firsts = weld_equal_items(polygons->positions.items,
                                        (uint32_t)polygons->positions.count, sizeof(Point));
    if (!firsts)
        return error_out_of_memory(reader->import->error);
    for (size_t i = 0; i < reader->group->corners.count; i++) {
        Corner *corner = &reader->group->corners.items[i];
        corner->position = firsts[corner->position];
    }
    free(firsts);
    return true;
}

bool stl_read(const Import *import)
{
    StlReader reader = {.import = import};
    if (!array_push(&reader.polygons.groups, (FaceGroup){.material = NO_INDEX}))
        return error_out_of_memory(import->error);
    reader.group = reader.polygons.groups.items;
    /* The format names no up axis, but CAD programs and 3D printers agree on Z. */
    import->scene->settings.render.world.up_axis = HELIO_UP_Z;
    Cursor cursor = cursor_over(import->bytes);
    bool ok = is_binary(import->bytes)
                  ? read_binary(&reader)
                  : read_text(&reader, &cursor) ||
                        error_prefix(import->error, "%s: line %zu: ", import->path, cursor.line);
    ok = ok && weld_corners(&reader) && polygons_add_to_scene(import, &reader.polygons);
    polygons_free(&reader.polygons);
    return ok;
}
