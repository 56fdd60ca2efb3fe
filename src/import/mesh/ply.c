/* Stanford PLY meshes, lines and point clouds, as text and in both byte orders. */
#include "base/large_array.h"
#include "import/mesh/ply_header.h"
#include "import/mesh/polygons.h"
#include "import/place.h"

#include <limits.h>

typedef ARRAY(double) List;

/* The functions that take this leave the location out of their errors, and read_element adds it. */
typedef struct PlyReader {
    const Import *import;
    PlyHeader header;
    Cursor cursor;
    Polygons polygons; /* One group for each texture file, or just one. */
    bool has_faces, has_vertex_colors, has_short_colors;
    bool has_alpha_above_0, has_alpha_below_1;
    /* The record last read. */
    double values[PLY_ROLE_COUNT];
    List indices, corner_uvs;
} PlyReader;

bool ply_recognises(Bytes bytes)
{
    Cursor cursor = cursor_over(bytes);
    return span_is(cursor_word(&cursor), "ply") && !cursor_has_word(&cursor);
}

static double value_from_bits(uint64_t bits, const PlyType *type)
{
    if (type->is_real && type->size == sizeof(float))
        return float_from_bits((uint32_t)bits);
    if (type->is_real) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type->is_signed && type->size == 1)
        return (int8_t)bits;
    if (type->is_signed && type->size == 2)
        return (int16_t)bits;
    if (type->is_signed && type->size == 4)
        return (int32_t)bits;
    return (double)(int64_t)bits;
}

static bool read_value(PlyReader *reader, const PlyType *type, double *value)
{
    if (reader->header.encoding == PLY_TEXT)
        return cursor_any_number(&reader->cursor, value, reader->import->error);
    if ((size_t)(reader->cursor.end - reader->cursor.at) < type->size)
        return error_set(reader->import->error, HELIO_BAD_INPUT, CUT_SHORT_MESSAGE);
    const uint8_t *bytes = (const uint8_t *)reader->cursor.at;
    const bool is_big_endian = reader->header.encoding == PLY_BIG_ENDIAN;
    uint64_t bits = 0;
    for (size_t i = 0; i < type->size; i++)
        bits = bits << 8 | bytes[is_big_endian ? i : type->size - 1 - i];
    reader->cursor.at += type->size;
    *value = value_from_bits(bits, type);
    return true;
}

static bool is_index_below(double value, size_t limit)
{
    return value >= 0.0 && value < (double)limit && value == (uint32_t)value;
}

static bool read_list(PlyReader *reader, const PlyProperty *property)
{
    double length = 0.0;
    if (!read_value(reader, property->count_type, &length))
        return false;
    if (!is_index_below(length, MAX_ELEMENTS))
        return error_set(reader->import->error, HELIO_BAD_INPUT, "a list of %g values", length);
    List *list = property->role == PLY_INDICES ? &reader->indices : &reader->corner_uvs;
    for (uint32_t i = 0; i < (uint32_t)length; i++) {
        double value = 0.0;
        if (!read_value(reader, property->type, &value) ||
            (property->role != PLY_UNUSED && !import_push(reader->import, list, value)))
            return false;
    }
    return true;
}

static bool read_scalar(PlyReader *reader, const PlyProperty *property)
{
    const PlyType *type = property->type;
    double *value = &reader->values[property->role];
    if (!read_value(reader, type, value))
        return false;
    if (property->role < PLY_RED || property->role > PLY_ALPHA || type->is_real)
        return true;
    if (*value < 0.0) /* A signed byte, meant as an unsigned one. */
        *value += 256.0;
    reader->has_short_colors |= type->size == 2;
    *value /= type->size == 2 ? UINT16_MAX : UINT8_MAX;
    return true;
}

static bool read_record(PlyReader *reader, const PlyElement *element)
{
    Cursor *cursor = &reader->cursor;
    const bool is_text = reader->header.encoding == PLY_TEXT;
    while (is_text && !cursor_has_word(cursor) && !cursor_is_done(cursor))
        cursor_next_line(cursor);
    reader->indices.count = 0;
    reader->corner_uvs.count = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        if (!(property->count_type ? read_list(reader, property) : read_scalar(reader, property)))
            return false;
    }
    if (is_text && cursor_has_word(cursor)) {
        import_warn(reader->import, "ignored values that the header does not declare");
        while (!is_line_end(*cursor->at))
            cursor->at++;
    }
    return true;
}

static bool has_vector(const PlyElement *element, PlyRole first)
{
    return element->has[first] && element->has[first + 1] && element->has[first + 2];
}

static Point record_point(const PlyReader *reader, PlyRole first)
{
    return (Point){reader->values[first], reader->values[first + 1], reader->values[first + 2]};
}

static bool add_vertex(PlyReader *reader, const PlyElement *element)
{
    Polygons *polygons = &reader->polygons;
    const Vec2 uv = vec2((float)reader->values[PLY_U], (float)reader->values[PLY_V]);
    bool ok = array_push(&polygons->positions, record_point(reader, PLY_X));
    if (reader->has_faces && has_vector(element, PLY_NORMAL_X))
        ok =
            ok && array_push(&polygons->normals, point_to_vec3(record_point(reader, PLY_NORMAL_X)));
    if (has_vector(element, PLY_RED))
        ok = ok && array_push(&polygons->colors, point_to_vec3(record_point(reader, PLY_RED)));
    if (element->has[PLY_U] && element->has[PLY_V])
        ok = ok && array_push(&polygons->uvs, uv);
    return ok || error_out_of_memory(reader->import->error);
}

static bool add_corner(PlyReader *reader, CornerList *corners, double index)
{
    if (!is_index_below(index, reader->header.vertex_count))
        return error_set(reader->import->error, HELIO_BAD_INPUT,
                         "there is no vertex %.15g; the file has %u, numbered from 0", index,
                         reader->header.vertex_count);
    const uint32_t vertex = (uint32_t)index;
    return import_push(reader->import, corners, (Corner){vertex, vertex, vertex, vertex});
}

static bool add_face(PlyReader *reader, const PlyElement *element)
{
    Polygons *polygons = &reader->polygons;
    const double texture = reader->values[PLY_TEXTURE_NUMBER];
    const bool has_texture = is_index_below(texture, polygons->groups.count);
    FaceGroup *group = &polygons->groups.items[has_texture ? (size_t)texture : 0];
    const size_t first_corner = group->corners.count;
    /* Vertex colours win: MeshLab writes plain white faces beside them. */
    const bool has_color = has_vector(element, PLY_RED) && !reader->has_vertex_colors;
    if (has_color && !array_push(&polygons->colors, point_to_vec3(record_point(reader, PLY_RED))))
        return error_out_of_memory(reader->import->error);
    for (size_t i = 0; i < reader->indices.count; i++) {
        if (!add_corner(reader, &group->corners, reader->indices.items[i]))
            return false;
        Corner *corner = &group->corners.items[first_corner + i];
        if (has_color)
            corner->color = (uint32_t)polygons->colors.count - 1;
        if (!element->has[PLY_CORNER_UVS])
            continue;
        corner->uv = NO_INDEX;
        if (reader->corner_uvs.count == 2 * reader->indices.count) {
            const double *uv = &reader->corner_uvs.items[2 * i];
            corner->uv = (uint32_t)polygons->uvs.count;
            if (!array_push(&polygons->uvs, vec2((float)uv[0], (float)uv[1])))
                return error_out_of_memory(reader->import->error);
        }
    }
    return polygons_end_face(reader->import, group, first_corner, 0);
}

/* An index of -1 ends one strip and begins the next. */
static bool add_strips(PlyReader *reader)
{
    FaceGroup *group = reader->polygons.groups.items;
    const double *indices = reader->indices.items;
    size_t strip_length = 0;
    for (size_t i = 0; i < reader->indices.count; i++) {
        strip_length = indices[i] == -1.0 ? 0 : strip_length + 1;
        if (strip_length < 3)
            continue;
        const size_t first_corner = group->corners.count;
        const size_t swap = strip_length % 2 == 0;
        if (!add_corner(reader, &group->corners, indices[i - 2 + swap]) ||
            !add_corner(reader, &group->corners, indices[i - 1 - swap]) ||
            !add_corner(reader, &group->corners, indices[i]) ||
            !polygons_end_face(reader->import, group, first_corner, 0))
            return false;
    }
    return true;
}

/* An edge has two ends, or else a list of the vertices that it runs through. */
static bool add_edge(PlyReader *reader, const PlyElement *element)
{
    Polygons *polygons = &reader->polygons;
    CornerList *ends = &polygons->groups.items->line_ends;
    const bool has_ends = element->has[PLY_LINE_START] && element->has[PLY_LINE_END];
    const double *indices = has_ends ? &reader->values[PLY_LINE_START] : reader->indices.items;
    const size_t first_end = ends->count;
    for (size_t i = 1; i < (has_ends ? 2 : reader->indices.count); i++) {
        if (!add_corner(reader, ends, indices[i - 1]) || !add_corner(reader, ends, indices[i]))
            return false;
    }
    if (!has_vector(element, PLY_RED))
        return true;
    for (size_t i = first_end; i < ends->count; i++)
        ends->items[i].color = (uint32_t)polygons->colors.count;
    return import_push(reader->import, &polygons->colors,
                       point_to_vec3(record_point(reader, PLY_RED)));
}

static bool add_record(PlyReader *reader, const PlyElement *element)
{
    if (element->has[PLY_ALPHA] && element->kind != PLY_OTHER_ELEMENT) {
        reader->has_alpha_above_0 |= reader->values[PLY_ALPHA] > 0.0;
        reader->has_alpha_below_1 |= reader->values[PLY_ALPHA] < 1.0;
    }
    if (element->kind == PLY_VERTEX)
        return add_vertex(reader, element);
    if (element->kind == PLY_FACE)
        return add_face(reader, element);
    if (element->kind == PLY_EDGE)
        return add_edge(reader, element);
    return element->kind != PLY_STRIPS || add_strips(reader);
}

/* Reserves memory only if the file is long enough for its count, at four bytes or more a record. */
static bool reserve_records(PlyReader *reader, const PlyElement *element)
{
    Polygons *polygons = &reader->polygons;
    FaceGroup *group = polygons->groups.items;
    const size_t count = element->count;
    if (count > reader->import->bytes.size / 4)
        return true;
    if (element->kind == PLY_VERTEX)
        return array_reserve_large(&polygons->positions, count) &&
               (!has_vector(element, PLY_RED) ||
                array_reserve_large(&polygons->colors, polygons->colors.count + count));
    return element->kind != PLY_FACE || (array_reserve_large(&group->faces, count) &&
                                         array_reserve_large(&group->corners, 3 * count));
}

static bool read_element(PlyReader *reader, const PlyElement *element)
{
    const Import *import = reader->import;
    if (!reserve_records(reader, element))
        return error_out_of_memory(import->error);
    memset(reader->values, 0, sizeof reader->values);
    for (uint32_t i = 0; i < element->count && element->properties.count > 0; i++) {
        if (read_record(reader, element) && add_record(reader, element))
            continue;
        error_prepend(import->error, "%.*s %u of %u: ", SPAN_ARGUMENTS(element->name), i + 1,
                      element->count);
        if (reader->header.encoding == PLY_TEXT)
            error_prepend(import->error, "line %zu: ", reader->cursor.line);
        return error_prefix(import->error, "%s: ", import->path);
    }
    return true;
}

static bool add_group(PlyReader *reader, const Span *texture_file)
{
    const Import *import = reader->import;
    FaceGroup group = {.material = NO_INDEX};
    uint32_t image = NO_INDEX;
    if (texture_file) {
        char reference[PATH_MAX];
        span_copy(*texture_file, reference, sizeof reference);
        if (!import_image_file(import, reference, &image))
            return false;
    }
    group.has_color_map = image != NO_INDEX;
    Material material = material_for_bare_mesh(true);
    if (image != NO_INDEX &&
        !(import_set_texture(import, &material, SLOT_COLOR, texture_of_image(image, true)) &&
          import_add_material(import, material, &group.material)))
        return false;
    return import_push(import, &reader->polygons.groups, group);
}

/* Converters from laser scans often keep 8-bit colours in 16-bit properties, which would be black.
 */
static void widen_byte_colors(PlyReader *reader)
{
    Polygons *polygons = &reader->polygons;
    float largest = 0.0f;
    for (size_t i = 0; reader->has_short_colors && i < polygons->colors.count; i++)
        largest = max_float(largest, vec3_max_component(polygons->colors.items[i]));
    if (largest == 0.0f || largest > 255.5f / UINT16_MAX)
        return;
    for (size_t i = 0; i < polygons->colors.count; i++)
        polygons->colors.items[i] =
            vec3_scale(polygons->colors.items[i], (float)UINT16_MAX / UINT8_MAX);
    import_warn(reader->import, "its 16-bit colours are all under 256, so they are read as 8-bit");
    reader->import->scene->change_since_v1 =
        "8-bit colours in 16-bit properties are no longer black";
}

static bool read_body(PlyReader *reader)
{
    const PlyHeader *header = &reader->header;
    reader->has_faces = ply_has_faces(header);
    bool ok = header->texture_files.count > 0 || add_group(reader, NULL);
    for (size_t i = 0; ok && i < header->texture_files.count; i++)
        ok = add_group(reader, &header->texture_files.items[i]);
    for (size_t i = 0; i < header->elements.count; i++) {
        const PlyElement *element = &header->elements.items[i];
        if (element->kind == PLY_VERTEX && has_vector(element, PLY_RED))
            reader->has_vertex_colors = true;
    }
    for (size_t i = 0; ok && i < header->elements.count; i++)
        ok = read_element(reader, &header->elements.items[i]);
    widen_byte_colors(reader);
    /* Scanners and painting tools keep confidences and masks in alpha, which would make holes. */
    if (reader->has_alpha_above_0 && reader->has_alpha_below_1)
        import_warn(reader->import,
                    "drawn opaque, as a PLY's alpha is seldom opacity; if it is, export glTF");
    return ok;
}

bool ply_read(const Import *import)
{
    PlyReader reader = {.import = import, .cursor = cursor_over(import->bytes)};
    const bool ok = ply_read_header(import, &reader.cursor, &reader.header) && read_body(&reader) &&
                    polygons_add_to_scene(import, &reader.polygons);
    ply_header_free(&reader.header);
    polygons_free(&reader.polygons);
    array_free(&reader.indices);
    array_free(&reader.corner_uvs);
    return ok;
}
