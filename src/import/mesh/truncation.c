#include "import/mesh/truncation.h"

#include <ctype.h>

#define MAY_BE_CUT "so it may be cut short; fetch or export it again"

enum {
    FEWEST_LOST_BYTES = 16,    /* Some exporters end a whole file with a few zero bytes. */
    FEWEST_LOST_VERTICES = 16, /* Whole files often have a few that no face uses. */
    FEWEST_FIXED_DECIMALS = 3,
    LOOK_BACK_BYTES = 2048, /* How much of the end of a file is searched for signs. */
};

void truncation_explain_error(const Cursor *cursor, HelioError *error)
{
    if (error->status != HELIO_BAD_INPUT || cursor->at[strcspn(cursor->at, "\r\n")] != '\0')
        return;
    const HelioError cause = *error;
    error_write(error, HELIO_BAD_INPUT, "%s; the file ends within this line, " MAY_BE_CUT,
                cause.message);
}

/* A download that reserves the file's whole size leaves zeros where nothing arrived. */
static bool has_lost_bytes(Bytes text)
{
    static const uint8_t zeros[FEWEST_LOST_BYTES] = {0};
    const uint8_t *first = memchr(text.data, 0, text.size);
    return first && memmem(first, text.size - (size_t)(first - text.data), zeros, sizeof zeros);
}

/* What follows the last line end, without any zero bytes at the end of the file. */
static Cursor open_line(Bytes text)
{
    const char *start = (const char *)text.data;
    const char *end = start + text.size;
    while (end > start && end[-1] == '\0')
        end--;
    const char *at = end;
    while (at > start && !is_line_end(at[-1]))
        at--;
    return (Cursor){at, end, 0};
}

/* A line's keyword, its first value and its last three, the very last one first. */
typedef struct LineEnd {
    Span keyword, first_value, last[3];
    size_t value_count;
} LineEnd;

static LineEnd read_line_end(Cursor line)
{
    LineEnd end = {.keyword = cursor_word(&line)};
    for (Span word = cursor_word(&line); word.length > 0; word = cursor_word(&line)) {
        if (end.value_count++ == 0)
            end.first_value = word;
        end.last[2] = end.last[1];
        end.last[1] = end.last[0];
        end.last[0] = word;
    }
    return end;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static size_t count_decimals(Span number)
{
    const char *point = memchr(number.text, '.', number.length);
    return point ? count_digits(point + 1) : 0;
}

/* An exporter that keeps a zero at the end of a fraction always prints the same decimals. */
static bool prints_fixed_decimals(Bytes text, const char *end, size_t decimals)
{
    const char *start = (const char *)text.data;
    for (const char *at = end; at > start && end - at < LOOK_BACK_BYTES; at--) {
        if (*at == '.' && count_digits(at + 1) == decimals && at[decimals] == '0')
            return true;
    }
    return false;
}

/* Whether a line of three or more numbers ends within the last. */
static bool ends_within_number(Bytes text, const LineEnd *end)
{
    if (end->value_count < 3)
        return false;
    const Span last = end->last[0];
    if (strchr("+-eE", last.text[last.length - 1]))
        return true;
    const size_t decimals = count_decimals(end->last[1]);
    return decimals >= FEWEST_FIXED_DECIMALS && count_decimals(end->last[2]) == decimals &&
           count_decimals(last) < decimals && prints_fixed_decimals(text, last.text, decimals);
}

/* A count that a comment states. */
typedef struct StatedCount {
    bool is_stated;
    double count;
} StatedCount;

/* Whether the comment is one of `forms`, which have only its letters, and # for its number. */
static bool read_count(Span comment, const char *const *forms, size_t form_count, double *count)
{
    char form[32];
    size_t length = 0;
    *count = 0.0;
    for (const char *at = comment.text; at < comment.text + comment.length; at++) {
        if (length == sizeof form)
            return false;
        if (is_digit(*at))
            *count = 10.0 * *count + (*at - '0');
        if (is_digit(*at) ? !is_digit(at[1]) : isalpha((unsigned char)*at) != 0)
            form[length++] = (char)(is_digit(*at) ? '#' : *at);
    }
    return span_index((Span){form, length}, forms, form_count) >= 0;
}

/* Looks in the comments that come before the first `keyword` statement. */
static StatedCount find_stated_count(Bytes text, const char *keyword, const char *const *forms,
                                     size_t form_count)
{
    for (Cursor cursor = cursor_over(text); !cursor_is_done(&cursor); cursor_next_line(&cursor)) {
        if (span_is(cursor_word(&cursor), keyword))
            break;
        double count = 0.0;
        if (*cursor.at == '#' &&
            read_count((Span){cursor.at, strcspn(cursor.at, "\r\n")}, forms, form_count, &count))
            return (StatedCount){true, count};
    }
    return (StatedCount){0};
}

/* It is always true, since the model is still drawn. */
static bool warn_of_cut(const Import *import, const char *sign)
{
    import_warn(import, "%s, " MAY_BE_CUT, sign);
    return true;
}

#define LOST_BYTES "it has a run of zero bytes, as a failed download leaves"
#define OPEN_LINE "it ends in the middle of a statement"

static size_t count_slashes(Span corner)
{
    size_t count = 0;
    for (size_t i = 0; i < corner.length; i++)
        count += corner.text[i] == '/';
    return count;
}

static bool ends_within_obj_statement(Bytes text)
{
    const LineEnd end = read_line_end(open_line(text));
    if (span_is(end.keyword, "v") || span_is(end.keyword, "vn") || span_is(end.keyword, "vt"))
        return ends_within_number(text, &end);
    if (!span_is(end.keyword, "f"))
        return false;
    if (end.value_count < 3)
        return true;
    const Span first = end.first_value;
    const Span last = end.last[0];
    return count_slashes(last) < count_slashes(first) ||
           (last.text[last.length - 1] == '/' && first.text[first.length - 1] != '/');
}

/* Whether a statement other than a face uses the vertices. This reads the file again, so it is
 * asked last. */
static bool has_other_elements(Bytes text)
{
    static const char *const keywords[] = {"p", "l", "curv", "surf"};
    for (Cursor cursor = cursor_over(text); !cursor_is_done(&cursor); cursor_next_line(&cursor)) {
        if (span_index(cursor_word(&cursor), keywords, COUNT_OF(keywords)) >= 0)
            return true;
    }
    return false;
}

/* Whether the last of `count` items come after the `used` that faces reach. */
static bool has_unused_tail(size_t count, size_t used)
{
    return used > 0 && count >= used + FEWEST_LOST_VERTICES;
}

static size_t used_with(size_t used, uint32_t index)
{
    return index != NO_INDEX && index >= used ? (size_t)index + 1 : used;
}

/* The first word of the last line that has a statement, if that is near the end. */
static Span last_keyword(Bytes text)
{
    const size_t size = text.size;
    for (;;) {
        Cursor line = open_line(text);
        const size_t line_start = (size_t)(line.at - (const char *)text.data);
        const Span keyword = cursor_word(&line);
        if (keyword.length > 0 || line_start == 0 || size - line_start > LOOK_BACK_BYTES)
            return keyword;
        text.size = line_start - 1;
    }
}

/* Unused vertices at the end have most likely lost their faces, if the file also stops within a
 * line, or among normals or texture coordinates. */
static bool has_lost_last_faces(Bytes text, const Polygons *polygons)
{
    const Cursor line = open_line(text);
    const Span keyword = last_keyword(text);
    if (cursor_is_done(&line) && !span_is(keyword, "vn") && !span_is(keyword, "vt"))
        return false;
    size_t positions = 0;
    size_t uvs = 0;
    size_t normals = 0;
    for (size_t i = 0; i < polygons->groups.count; i++) {
        const CornerList *corners = &polygons->groups.items[i].corners;
        for (size_t corner = 0; corner < corners->count; corner++) {
            positions = used_with(positions, corners->items[corner].position);
            uvs = used_with(uvs, corners->items[corner].uv);
            normals = used_with(normals, corners->items[corner].normal);
        }
    }
    return (has_unused_tail(polygons->positions.count, positions) ||
            has_unused_tail(polygons->uvs.count, uvs) ||
            has_unused_tail(polygons->normals.count, normals)) &&
           !has_other_elements(text);
}

/* Exporters count either the faces or the triangles that they make. */
static bool lacks_stated_faces(const Polygons *polygons, StatedCount stated, size_t face_count)
{
    size_t corner_count = 0;
    for (size_t i = 0; i < polygons->groups.count; i++)
        corner_count += polygons->groups.items[i].corners.count;
    return stated.count > (double)face_count &&
           stated.count != (double)(corner_count - 2 * face_count);
}

/* Why a file of vertices with no faces cannot be a point cloud, or NULL. Clouds do have normals. */
static const char *sign_of_mesh(Bytes text, const Polygons *polygons, StatedCount faces)
{
    if (has_lost_bytes(text))
        return LOST_BYTES;
    if (faces.count > 0.0)
        return "its header counts some";
    return polygons->uvs.count > 0 && !faces.is_stated ? "it has texture coordinates" : NULL;
}

bool truncation_check_obj(const Import *import, const Polygons *polygons, bool names_library)
{
    static const char *const face_forms[] = {"faces#", "facecount#", "#faces", "triangles#",
                                             "#triangles"};
    static const char *const vertex_forms[] = {"vertices#", "vertexcount#", "#vertices"};
    const Bytes text = import->bytes;
    const StatedCount faces = find_stated_count(text, "v", face_forms, COUNT_OF(face_forms));
    const StatedCount vertices = find_stated_count(text, "v", vertex_forms, COUNT_OF(vertex_forms));
    size_t face_count = 0;
    for (size_t i = 0; i < polygons->groups.count; i++)
        face_count += polygons->groups.items[i].faces.count;
    const char *mesh_sign = face_count == 0 ? sign_of_mesh(text, polygons, faces) : NULL;
    if (mesh_sign && !has_other_elements(text))
        return import_fail(import, "has vertices but no faces, and %s: " CUT_SHORT_MESSAGE,
                           mesh_sign);
    if (has_lost_bytes(text))
        return warn_of_cut(import, LOST_BYTES);
    if (ends_within_obj_statement(text))
        return warn_of_cut(import, OPEN_LINE);
    if (lacks_stated_faces(polygons, faces, face_count) ||
        vertices.count > (double)polygons->positions.count)
        return warn_of_cut(import, "its header counts more faces or vertices than it has");
    if (face_count > 0 && has_lost_last_faces(text, polygons))
        return warn_of_cut(import, "no face uses its last vertices");
    /* Blender names a library for a whole point cloud too, so these are no errors. */
    const size_t normal_count = polygons->normals.count;
    const bool has_odd_normals = normal_count > 0 && normal_count != polygons->positions.count;
    if (face_count == 0 && !faces.is_stated && (names_library || has_odd_normals) &&
        !has_other_elements(text))
        return warn_of_cut(import, "it has no faces for its materials or normals");
    return true;
}

/* Whether a map's line holds a point, a letter and two more characters, as ".png" is. */
static bool has_whole_file_name(Cursor line)
{
    for (const char *at = line.at; at + 3 < line.end; at++) {
        if (*at == '.' && isalpha((unsigned char)at[1]))
            return true;
    }
    return false;
}

static bool ends_within_mtl_statement(Bytes text)
{
    const Cursor line = open_line(text);
    const LineEnd end = read_line_end(line);
    if (end.keyword.length == 0 || !isalpha((unsigned char)*end.keyword.text))
        return false;
    if (end.value_count == 0)
        return true;
    const size_t prefix_length = strlen("map_");
    if (end.keyword.length > prefix_length &&
        span_is((Span){end.keyword.text, prefix_length}, "map_"))
        return !has_whole_file_name(line);
    const bool is_color = end.keyword.length == 2 && strchr("KkTt", *end.keyword.text);
    return is_color && (end.value_count == 2 || ends_within_number(text, &end));
}

void truncation_check_mtl(const Import *import, Bytes text, size_t material_count)
{
    static const char *const forms[] = {"materialcount#"};
    const Cursor line = open_line(text);
    if (has_lost_bytes(text))
        warn_of_cut(import, LOST_BYTES);
    else if (ends_within_mtl_statement(text))
        warn_of_cut(import, OPEN_LINE);
    else if (!cursor_is_done(&line) &&
             find_stated_count(text, "newmtl", forms, COUNT_OF(forms)).count >
                 (double)material_count)
        warn_of_cut(import, "its header counts more materials than it has");
}
