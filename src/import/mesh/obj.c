/* Wavefront OBJ geometry. */
#include "import/mesh/obj_materials.h"
#include "import/mesh/truncation.h"

#include <ctype.h>

/* A face may come before its vertices, so the largest index is checked at the end. */
typedef struct LargestIndex {
    size_t index; /* From 1. */
    size_t line;
} LargestIndex;

/* The functions that take this leave the location out of their errors, and read_lines adds it. */
typedef struct ObjReader {
    const Import *import;
    Cursor cursor;
    Polygons polygons;
    ObjMaterials materials;
    FaceGroup *group;
    uint32_t smoothing_group;
    Span name;             /* Of the present object or group. */
    bool has_object_names; /* They are used in place of those of groups. */
    LargestIndex largest_position, largest_uv, largest_normal;
    bool has_warned_of_number;
} ObjReader;

bool obj_recognises(Bytes bytes)
{
    for (Cursor cursor = cursor_over(bytes); !cursor_is_done(&cursor); cursor_next_line(&cursor)) {
        if (!span_is(cursor_word(&cursor), "v"))
            continue;
        const Span word = cursor_word(&cursor);
        if (word.length > 0 && (is_digit(*word.text) || strchr("+-.", *word.text)))
            return true;
    }
    return false;
}

/* Exporters print NaN in many ways, so a word that is not a number spoils only its own vertex. A
 * comma is an error, because it means that the whole file uses decimal commas. */
static bool read_odd_number(ObjReader *reader, double *number)
{
    const Import *import = reader->import;
    const Span word = cursor_word(&reader->cursor);
    if (*number_advice(word))
        return error_set(import->error, HELIO_BAD_INPUT, "\"%.*s\" is not a number%s",
                         SPAN_ARGUMENTS(word), number_advice(word));
    if (!reader->has_warned_of_number)
        import_warn(import, "line %zu: \"%.*s\" is not a number", reader->cursor.line,
                    SPAN_ARGUMENTS(word));
    reader->has_warned_of_number = true;
    *number = NAN;
    return true;
}

/* Returns how many numbers were read, or 0 on failure. */
static size_t read_numbers(ObjReader *reader, double *numbers, size_t fewest, size_t most)
{
    size_t count = 0;
    for (; count < most && cursor_has_word(&reader->cursor); count++) {
        if (!cursor_number(&reader->cursor, &numbers[count]) &&
            !read_odd_number(reader, &numbers[count]))
            return 0;
    }
    if (count >= fewest)
        return count;
    error_write(reader->import->error, HELIO_BAD_INPUT, "has %zu of the %zu numbers it needs",
                count, fewest);
    return 0;
}

/* Colours share the positions' indices, so a vertex without a colour gets a negative one. */
static bool set_color(Polygons *polygons, size_t position, Vec3 color)
{
    while (polygons->colors.count < position) {
        if (!array_push(&polygons->colors, vec3_splat(-1.0f)))
            return false;
    }
    return array_push(&polygons->colors, color);
}

/* x y z, then a weight that only curves use, or r g b. */
static bool read_position(ObjReader *reader)
{
    Polygons *polygons = &reader->polygons;
    double numbers[6] = {0};
    const size_t count = read_numbers(reader, numbers, 3, 6);
    if (count == 0)
        return false;
    const Vec3 color = vec3((float)numbers[3], (float)numbers[4], (float)numbers[5]);
    if (count == 6 && polygons->colors.count <= polygons->positions.count &&
        !set_color(polygons, polygons->positions.count, color))
        return error_out_of_memory(reader->import->error);
    return import_push(reader->import, &polygons->positions,
                       (Point){numbers[0], numbers[1], numbers[2]});
}

static bool read_uv(ObjReader *reader)
{
    double numbers[2] = {0};
    return read_numbers(reader, numbers, 1, 2) > 0 &&
           import_push(reader->import, &reader->polygons.uvs,
                       vec2((float)numbers[0], (float)numbers[1]));
}

static bool read_normal(ObjReader *reader)
{
    double numbers[3] = {0};
    if (read_numbers(reader, numbers, 3, 3) == 0)
        return false;
    const Vec3 normal = vec3((float)numbers[0], (float)numbers[1], (float)numbers[2]);
    return import_push(reader->import, &reader->polygons.normals, normal);
}

/* ZBrush writes its vertex colours in comments, as hexadecimal MMRRGGBB where MM is a mask. */
static bool read_polypaint(ObjReader *reader)
{
    const char *marker = "#MRGB ";
    if (strncmp(reader->cursor.at, marker, strlen(marker)) != 0)
        return true;
    reader->cursor.at += strlen(marker);
    const Span digits = cursor_word(&reader->cursor);
    for (size_t i = 0; i + 8 <= digits.length; i += 8) {
        char entry[9];
        span_copy((Span){digits.text + i, 8}, entry, sizeof entry);
        const unsigned long bits = strtoul(entry, NULL, 16);
        const Vec3 color = vec3((float)(bits >> 16 & 0xff) / 255.0f,
                                (float)(bits >> 8 & 0xff) / 255.0f, (float)(bits & 0xff) / 255.0f);
        if (!array_push(&reader->polygons.colors, color))
            return error_out_of_memory(reader->import->error);
    }
    return true;
}

/* Reads an index from 1, or a negative one that counts back from the latest of `count` items.
 * One that is absent or 0 leaves `index` alone. False when it points before the first item. */
static bool read_index(Cursor *cursor, size_t count, LargestIndex *largest, uint32_t *index)
{
    const bool counts_back = *cursor->at == '-';
    cursor->at += counts_back || *cursor->at == '+';
    size_t value = 0;
    for (; is_digit(*cursor->at); cursor->at++)
        value = value < MAX_ELEMENTS ? value * 10 + (size_t)(*cursor->at - '0') : value;
    if (value == 0)
        return true;
    if (counts_back && value > count)
        return false;
    if (!counts_back && value > largest->index)
        *largest = (LargestIndex){value, cursor->line};
    *index = (uint32_t)(counts_back ? count - value : value - 1);
    return true;
}

static bool skip_slash(Cursor *cursor)
{
    const bool is_slash = *cursor->at == '/';
    cursor->at += is_slash;
    return is_slash;
}

/* v, v/vt, v//vn or v/vt/vn. */
static bool read_corner(ObjReader *reader, Corner *corner)
{
    Cursor *cursor = &reader->cursor;
    const Polygons *polygons = &reader->polygons;
    const char *start = cursor->at;
    *corner = (Corner){NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX};
    bool ok =
        read_index(cursor, polygons->positions.count, &reader->largest_position, &corner->position);
    if (ok && skip_slash(cursor))
        ok = read_index(cursor, polygons->uvs.count, &reader->largest_uv, &corner->uv);
    if (ok && skip_slash(cursor))
        ok = read_index(cursor, polygons->normals.count, &reader->largest_normal, &corner->normal);
    corner->color = corner->position;
    const char next = *cursor->at;
    if (ok && corner->position != NO_INDEX &&
        (is_blank(next) || is_line_end(next) || next == '#' || next == '\\'))
        return true;
    cursor->at = start;
    const Span word = cursor_word(cursor);
    return error_set(reader->import->error, HELIO_BAD_INPUT,
                     "\"%.*s\" names no vertex; they count from 1, or back from -1",
                     SPAN_ARGUMENTS(word));
}

static FaceGroup *named_group(const ObjReader *reader)
{
    FaceGroup *group = reader->group;
    if (!group->name && reader->name.length > 0)
        group->name =
            scene_keep_name(reader->import->scene, reader->name.text, reader->name.length);
    return group;
}

static bool read_face(ObjReader *reader)
{
    FaceGroup *group = named_group(reader);
    const size_t first_corner = group->corners.count;
    while (cursor_has_word(&reader->cursor)) {
        Corner corner;
        if (!read_corner(reader, &corner) || !import_push(reader->import, &group->corners, corner))
            return false;
    }
    return polygons_end_face(reader->import, group, first_corner, reader->smoothing_group);
}

/* A "p" statement lists points, and an "l" statement the vertices that a line runs through. */
static bool read_points_or_line(ObjReader *reader, bool is_line)
{
    FaceGroup *group = named_group(reader);
    CornerList *list = is_line ? &group->line_ends : &group->points;
    Corner previous = {0};
    for (size_t count = 0; cursor_has_word(&reader->cursor); count++) {
        Corner corner;
        if (!read_corner(reader, &corner))
            return false;
        const bool ends_line = is_line && count > 0;
        if ((ends_line && !import_push(reader->import, list, previous)) ||
            ((ends_line || !is_line) && !import_push(reader->import, list, corner)))
            return false;
        previous = corner;
    }
    return true;
}

static void read_smoothing_group(ObjReader *reader)
{
    double number = 0.0;
    if (cursor_number(&reader->cursor, &number))
        reader->smoothing_group = (uint32_t)fmin(fabs(number), UINT32_MAX);
    else
        reader->smoothing_group = span_is(cursor_word(&reader->cursor), "on");
}

static bool use_material(ObjReader *reader, Span name)
{
    reader->group = obj_materials_group(&reader->materials, name, &reader->polygons);
    return reader->group || error_out_of_memory(reader->import->error);
}

/* Objects and groups only give names, and the statements that are left out change nothing. */
static bool read_rare_statement(ObjReader *reader, Span keyword)
{
    const Import *import = reader->import;
    if (span_is(keyword, "usemtl"))
        return use_material(reader, cursor_rest(&reader->cursor));
    if (span_is(keyword, "mtllib"))
        return import_push(import, &reader->materials.library_lines, cursor_rest(&reader->cursor));
    if (span_is(keyword, "p") || span_is(keyword, "l"))
        return read_points_or_line(reader, span_is(keyword, "l"));
    reader->has_object_names |= span_is(keyword, "o");
    if (span_is(keyword, reader->has_object_names ? "o" : "g"))
        reader->name = cursor_rest(&reader->cursor);
    if (span_is(keyword, "s"))
        read_smoothing_group(reader);
    if (span_is(keyword, "surf") || span_is(keyword, "curv")) {
        import_warn(import, "skipped free-form curves and surfaces; export them as polygons");
        reader->polygons.has_skipped_surfaces = true;
    }
    return true;
}

static bool read_statement(ObjReader *reader)
{
    const Span keyword = cursor_word(&reader->cursor);
    if (keyword.length == 0)
        return read_polypaint(reader);
    const int first = tolower((unsigned char)keyword.text[0]);
    const int last = tolower((unsigned char)keyword.text[keyword.length - 1]);
    if (keyword.length == 1 && first == 'f')
        return read_face(reader);
    if (keyword.length == 1 && first == 'v')
        return read_position(reader);
    if (keyword.length == 2 && first == 'v' && last == 't')
        return read_uv(reader);
    if (keyword.length == 2 && first == 'v' && last == 'n')
        return read_normal(reader);
    return read_rare_statement(reader, keyword);
}

static bool read_lines(ObjReader *reader)
{
    const Import *import = reader->import;
    for (; !cursor_is_done(&reader->cursor); cursor_next_line(&reader->cursor)) {
        if (read_statement(reader))
            continue;
        truncation_explain_error(&reader->cursor, import->error);
        return error_prefix(import->error, "%s: line %zu: ", import->path, reader->cursor.line);
    }
    return true;
}

static bool check_largest(const Import *import, LargestIndex largest, size_t count,
                          const char *keyword)
{
    return largest.index <= count ||
           import_fail(import,
                       "line %zu: a face uses \"%s\" number %zu, but the file has %zu, so it may "
                       "be cut short; fetch or export it again",
                       largest.line, keyword, largest.index, count);
}

/* Some exporters write v/vt/vn though they write no vt or vn lines at all. */
static bool check_indices(const ObjReader *reader)
{
    const Import *import = reader->import;
    const Polygons *polygons = &reader->polygons;
    return check_largest(import, reader->largest_position, polygons->positions.count, "v") &&
           (polygons->uvs.count == 0 ||
            check_largest(import, reader->largest_uv, polygons->uvs.count, "vt")) &&
           (polygons->normals.count == 0 ||
            check_largest(import, reader->largest_normal, polygons->normals.count, "vn"));
}

bool obj_read(const Import *import)
{
    ObjReader reader = {.import = import, .cursor = cursor_over(import->bytes)};
    const bool ok =
        use_material(&reader, (Span){"", 0}) && read_lines(&reader) && check_indices(&reader) &&
        truncation_check_obj(import, &reader.polygons, reader.materials.library_lines.count > 0) &&
        obj_materials_assign(import, &reader.materials, &reader.polygons) &&
        polygons_add_to_scene(import, &reader.polygons);
    obj_materials_free(&reader.materials);
    polygons_free(&reader.polygons);
    return ok;
}
