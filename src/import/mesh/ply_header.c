#include "import/mesh/ply_header.h"

#include "import/limit.h"
#include "import/mesh/polygons.h"
#include "import/mesh/truncation.h"

static const PlyType types[] = {
    {"char", "int8", 1, true, false},    {"uchar", "uint8", 1, false, false},
    {"short", "int16", 2, true, false},  {"ushort", "uint16", 2, false, false},
    {"int", "int32", 4, true, false},    {"uint", "uint32", 4, false, false},
    {"long", "int64", 8, true, false},   {"ulong", "uint64", 8, false, false},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true},
};

static const char *const role_names[PLY_ROLE_COUNT][4] = {
    [PLY_X] = {"x"},
    [PLY_Y] = {"y"},
    [PLY_Z] = {"z"},
    [PLY_NORMAL_X] = {"nx", "normal_x"},
    [PLY_NORMAL_Y] = {"ny", "normal_y"},
    [PLY_NORMAL_Z] = {"nz", "normal_z"},
    [PLY_U] = {"u", "s", "texture_u", "texture_s"},
    [PLY_V] = {"v", "t", "texture_v", "texture_t"},
    [PLY_RED] = {"red", "r", "diffuse_red"},
    [PLY_GREEN] = {"green", "g", "diffuse_green"},
    [PLY_BLUE] = {"blue", "b", "diffuse_blue"},
    [PLY_ALPHA] = {"alpha", "a", "diffuse_alpha"},
    [PLY_TEXTURE_NUMBER] = {"texnumber"},
    [PLY_LINE_START] = {"vertex1", "v1", "vertex_index1"},
    [PLY_LINE_END] = {"vertex2", "v2", "vertex_index2"},
    [PLY_SPLAT] = {"rot_3", "packed_rotation"},
    [PLY_INDICES] = {"vertex_indices", "vertex_index"},
    [PLY_CORNER_UVS] = {"texcoord"},
};

static const char *const encoding_names[] = {
    [PLY_TEXT] = "ascii",
    [PLY_LITTLE_ENDIAN] = "binary_little_endian",
    [PLY_BIG_ENDIAN] = "binary_big_endian",
};

static const char *const element_names[] = {
    [PLY_OTHER_ELEMENT] = "",   [PLY_VERTEX] = "vertex", [PLY_FACE] = "face",
    [PLY_STRIPS] = "tristrips", [PLY_EDGE] = "edge",
};

static const PlyType *find_type(Span name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (span_is(name, types[i].name) || span_is(name, types[i].other_name))
            return &types[i];
    }
    return NULL;
}

static PlyRole find_role(Span name, bool is_list)
{
    for (PlyRole role = 0; role < PLY_ROLE_COUNT; role++) {
        if (is_list == (role > PLY_UNUSED) &&
            span_index(name, role_names[role], COUNT_OF(role_names[role])) >= 0)
            return role;
    }
    return PLY_UNUSED;
}

static bool read_format(Cursor *cursor, PlyHeader *header, HelioError *error)
{
    const Span name = cursor_word(cursor);
    const int encoding = span_index(name, encoding_names, COUNT_OF(encoding_names));
    header->encoding = (PlyEncoding)encoding;
    return encoding >= 0 ||
           error_set(error, HELIO_BAD_INPUT, "unknown format \"%.*s\"", SPAN_ARGUMENTS(name));
}

static bool read_element(Cursor *cursor, PlyHeader *header, HelioError *error)
{
    PlyElement element = {.name = cursor_word(cursor)};
    double count = 0.0;
    if (!cursor_number(cursor, &count) || count < 0.0 || count > MAX_ELEMENTS ||
        count != floor(count))
        return error_set(error, HELIO_BAD_INPUT, "an element needs a name and a count up to %u",
                         MAX_ELEMENTS);
    element.count = (uint32_t)count;
    const int kind = span_index(element.name, element_names, COUNT_OF(element_names));
    element.kind = kind < 0 ? PLY_OTHER_ELEMENT : (PlyElementKind)kind;
    if (element.kind == PLY_VERTEX && header->vertex_count > 0)
        return error_set(error, HELIO_BAD_INPUT, "a second vertex element");
    if (element.kind == PLY_VERTEX)
        header->vertex_count = element.count;
    return array_push(&header->elements, element) || error_out_of_memory(error);
}

static bool read_property(Cursor *cursor, PlyHeader *header, HelioError *error)
{
    if (header->elements.count == 0)
        return error_set(error, HELIO_BAD_INPUT, "a property comes before any element");
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    PlyProperty property = {0};
    Span type = cursor_word(cursor);
    const bool is_list = span_is(type, "list");
    if (is_list) {
        type = cursor_word(cursor);
        property.count_type = find_type(type);
        type = property.count_type ? cursor_word(cursor) : type;
    }
    property.type = find_type(type);
    if (!property.type)
        return error_set(error, HELIO_BAD_INPUT, "unknown type \"%.*s\"", SPAN_ARGUMENTS(type));
    property.role = find_role(cursor_word(cursor), is_list);
    if (element->has[property.role])
        property.role = PLY_UNUSED;
    element->has[property.role] = true;
    return array_push(&element->properties, property) || error_out_of_memory(error);
}

/* A line that begins with any other word is taken for a comment without its keyword. */
static bool read_header_line(Cursor *cursor, Span keyword, PlyHeader *header, HelioError *error)
{
    if (span_is(keyword, "format"))
        return read_format(cursor, header, error);
    if (span_is(keyword, "element"))
        return read_element(cursor, header, error);
    if (span_is(keyword, "property"))
        return read_property(cursor, header, error);
    if (span_is(keyword, "comment") && span_is(cursor_word(cursor), "TextureFile"))
        return array_push(&header->texture_files, cursor_rest(cursor)) ||
               error_out_of_memory(error);
    /* Taken for a comment, such a line would shift all the columns after its own. */
    const char *no_break_space = memmem(keyword.text, keyword.length, "\xc2\xa0", 2);
    const Span start = {keyword.text, no_break_space ? (size_t)(no_break_space - keyword.text) : 0};
    return !(span_is(start, "property") || span_is(start, "element") || span_is(start, "format")) ||
           error_set(error, HELIO_BAD_INPUT, "has a no-break space; use plain ones");
}

bool ply_has_faces(const PlyHeader *header)
{
    for (size_t i = 0; i < header->elements.count; i++) {
        const PlyElement *element = &header->elements.items[i];
        if (element->count > 0 && (element->kind == PLY_FACE || element->kind == PLY_STRIPS))
            return true;
    }
    return false;
}

static bool check_elements(const Import *import, const PlyHeader *header)
{
    const bool is_cloud = !ply_has_faces(header);
    for (size_t i = 0; i < header->elements.count; i++) {
        const PlyElement *element = &header->elements.items[i];
        if (element->count == 0 || element->kind == PLY_OTHER_ELEMENT)
            continue;
        const bool *has = element->has;
        const bool is_vertex = element->kind == PLY_VERTEX;
        if (is_vertex && is_cloud && has[PLY_SPLAT])
            return import_fail(import, "holds Gaussian splats, which are not drawn; export them as "
                                       "a mesh, or as a point cloud with red, green and blue");
        if ((!is_vertex || is_cloud) && !limit_check(import, LIMIT_TRIANGLES, element->count))
            return false;
        if (element->kind == PLY_EDGE)
            continue;
        if (is_vertex ? !(has[PLY_X] && has[PLY_Y] && has[PLY_Z]) : !has[PLY_INDICES])
            return import_fail(import, "the %.*s element needs %s", SPAN_ARGUMENTS(element->name),
                               is_vertex ? "x, y and z" : "a vertex_indices list");
    }
    return true;
}

bool ply_read_header(const Import *import, Cursor *cursor, PlyHeader *header)
{
    const char *first_line_end = cursor->at + strcspn(cursor->at, "\r\n");
    const bool lines_end_in_cr = first_line_end[0] == '\r' && first_line_end[1] != '\n';
    for (; !cursor_is_done(cursor); cursor_next_line(cursor)) {
        const Span keyword = cursor_word(cursor);
        if (span_is(keyword, "end_header")) {
            cursor_next_line(cursor);
            /* After a bare CR, a line feed is the first byte of binary data. */
            if (lines_end_in_cr && cursor->at[-2] == '\r' && cursor->at[-1] == '\n')
                cursor->at--;
            return check_elements(import, header);
        }
        if (read_header_line(cursor, keyword, header, import->error))
            continue;
        truncation_explain_error(cursor, import->error);
        return error_prefix(import->error, "%s: line %zu: ", import->path, cursor->line);
    }
    return import_fail(import, "cut short before end_header");
}

void ply_header_free(PlyHeader *header)
{
    for (size_t i = 0; i < header->elements.count; i++)
        array_free(&header->elements.items[i].properties);
    array_free(&header->elements);
    array_free(&header->texture_files);
}
