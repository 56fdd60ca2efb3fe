/* COLLADA's text is written again in the form that assimp reads rightly. This goes by tags and not
 * through an XML parser, which would refuse the stray bytes that assimp forgives. */
#include "import/convert/helper/collada_tags.h"
#include "import/convert/helper/conversion.h"
#include "kernel/kinds.h"

#include <ctype.h>
#include <stdio.h>

typedef struct Mender {
    ARRAY(char) out;
    Map bound_sets;   /* From the name by which textures ask for UVs to the set bound to that. */
    size_t first_set; /* The lowest number that the file gives to a set of UVs. */
    const char *model;
    Text parameter; /* The name of the last <newparam>. */
    Map wrap_modes; /* From a sampler's name to a WrapMode in each of two bytes. */
    size_t stride;  /* The number of indices for a corner, in the last <polygons>. */
    bool is_in_image, is_orthographic, has_holes;
} Mender;

static void survey_tag(Mender *mender, Text tag)
{
    const bool is_binding = opens(tag, "bind_vertex_input");
    if (!is_binding && !opens(tag, "input"))
        return;
    const Text semantic = find_attribute(tag, "semantic");
    const size_t set = number_in(tag, is_binding ? "input_set" : "set");
    if (!semantic.start)
        return;
    if (is_binding && !map_find_bytes(&mender->bound_sets, semantic.start, length_of(semantic)))
        require_memory(
            map_set_bytes(&mender->bound_sets, semantic.start, length_of(semantic), set));
    if (!is_binding && strncmp(semantic.start, "TEXCOORD", length_of(semantic)) == 0)
        mender->first_set = set < mender->first_set ? set : mender->first_set;
}

static void write_text(Mender *mender, Text text)
{
    require_memory(array_reserve(&mender->out, mender->out.count + length_of(text) + 1) &&
                   mender->out.items);
    memcpy(mender->out.items + mender->out.count, text.start, length_of(text));
    mender->out.count += length_of(text);
}

static void write_string(Mender *mender, const char *string)
{
    write_text(mender, (Text){string, string + strlen(string)});
}

static void write_replacing(Mender *mender, Text tag, Text old, const char *new)
{
    write_text(mender, (Text){tag.start, old.start});
    write_string(mender, new);
    write_text(mender, (Text){old.end, tag.end});
}

/* Notes where in the document the tag is. `content` is the text that follows it. */
static void follow_tag(Mender *mender, Text tag, Text content)
{
    if (opens(tag, "input")) {
        const size_t stride = number_in(tag, "offset") + 1;
        mender->stride = stride > mender->stride ? stride : mender->stride;
    } else if (is_element(tag, "polygons")) {
        mender->stride = 1;
    } else if (is_element(tag, "image") || closes(tag, "image")) {
        mender->is_in_image = !closes(tag, "image") && tag.end[-2] != '/';
    } else if (opens(tag, "newparam")) {
        mender->parameter = find_attribute(tag, "sid");
        require_memory(!mender->parameter.start ||
                       map_set_bytes(&mender->wrap_modes, mender->parameter.start,
                                     length_of(mender->parameter), WRAP_REPEAT << 8 | WRAP_REPEAT));
    } else if (mender->parameter.start && (is_tag(tag, "<wrap_s>") || is_tag(tag, "<wrap_t>"))) {
        size_t *modes = map_find_bytes(&mender->wrap_modes, mender->parameter.start,
                                       length_of(mender->parameter));
        if (is_tag(content, "CLAMP") || is_tag(content, "MIRROR"))
            ((uint8_t *)modes)[is_tag(tag, "<wrap_t>")] =
                is_tag(content, "CLAMP") ? WRAP_CLAMP : WRAP_MIRROR;
    }
}

/* assimp reads only Maya's way of saying how a texture repeats. */
static void write_wrap_modes(Mender *mender, Text texture)
{
    const Text name = find_attribute(texture, "texture");
    const size_t *modes =
        name.start ? map_find_bytes(&mender->wrap_modes, name.start, length_of(name)) : NULL;
    for (int axis = 0; modes && axis < 2; axis++) {
        const uint8_t mode = ((const uint8_t *)modes)[axis];
        const char *word = mode == WRAP_CLAMP ? "wrap" : "mirror";
        char text[96];
        snprintf(text, sizeof text, "<technique profile=\"MAYA\"><%s%c>%s</%s%c></technique>", word,
                 "UV"[axis], mode == WRAP_CLAMP ? "false" : "true", word, "UV"[axis]);
        if (mode != WRAP_REPEAT)
            write_string(mender, text);
    }
}

static void write_first_corner(Mender *mender, Text indices)
{
    const char *end = indices.start;
    for (size_t taken = 0; end < indices.end && taken < mender->stride; end++)
        taken += !isspace((unsigned char)*end) &&
                 (end + 1 == indices.end || isspace((unsigned char)end[1]));
    write_string(mender, " ");
    write_text(mender, (Text){indices.start, end});
    write_string(mender, " ");
}

/* Each of these three writes a tag and its content, or else is false. This one writes a polygon
 * with holes in the form that join_holes takes. */
static bool write_ring(Mender *mender, Text tag, Text content)
{
    const bool was_inside = mender->has_holes;
    if (is_tag(tag, "<ph>") || is_tag(tag, "</ph>")) {
        mender->has_holes = is_tag(tag, "<ph>");
        write_string(mender, mender->has_holes ? "<p>" : "</p>");
    } else if (was_inside && (is_tag(tag, "<p>") || is_tag(tag, "<h>"))) {
        if (is_tag(tag, "<p>"))
            write_first_corner(mender, content);
        write_text(mender, content);
        write_first_corner(mender, content);
    }
    return was_inside || mender->has_holes;
}

/* COLLADA 1.4 has <data> in place of <init_from>, and 1.5 has <hex> inside it. */
static bool write_hexadecimal_image(Mender *mender, Text tag, Text content)
{
    if (!mender->is_in_image)
        return false;
    if (!is_element(tag, "data") && !is_element(tag, "hex"))
        return closes(tag, "data") || closes(tag, "hex");
    char text[96];
    const bool is_alone = is_element(tag, "data");
    snprintf(text, sizeof text, "%s" HEXADECIMAL_PATH "%zu%s", is_alone ? "<init_from>" : "",
             (size_t)(content.start - mender->model), is_alone ? "</init_from>" : "");
    write_string(mender, length_of(content) > 0 ? text : "");
    return true;
}

/* assimp takes magnifications for angles. So an orthographic camera is given a negative angle, and
 * its magnifications are passed as its clipping planes, which are not used. */
static bool write_orthographic_lens(Mender *mender, Text tag, Text content)
{
    static const char *const names[][2] = {
        {"xmag", "znear"}, {"ymag", "zfar"}, {"aspect_ratio", "aspect_ratio"}};
    if (is_tag(tag, "<orthographic>") || is_tag(tag, "</orthographic>")) {
        mender->is_orthographic = is_tag(tag, "<orthographic>");
        write_string(
            mender, mender->is_orthographic ? "<xfov>-1</xfov><znear>0</znear><zfar>0</zfar>" : "");
        return true;
    }
    for (size_t i = 0; mender->is_orthographic && i < COUNT_OF(names); i++) {
        if (!is_element(tag, names[i][0]))
            continue;
        char text[96];
        snprintf(text, sizeof text, "<%s>%.*s</%s>", names[i][1],
                 (int)fmin((double)length_of(content), 40), content.start, names[i][1]);
        write_string(mender, text);
    }
    return mender->is_orthographic;
}

/* assimp cannot read the images of COLLADA 1.5, so they are written as in 1.4. False for a tag that
 * is the same in both. */
static bool write_as_older_version(Mender *mender, Text tag)
{
    const Text url = opens(tag, "instance_image") ? find_attribute(tag, "url") : (Text){0};
    if (url.start) {
        write_string(mender, "<source>");
        write_text(mender, (Text){url.start + (*url.start == '#'), url.end});
        write_string(mender, "</source>");
    } else if (opens(tag, "COLLADA") || is_tag(tag, "<COLLADA>")) {
        write_string(mender, "<COLLADA version=\"1.4.1\">");
    } else {
        return is_tag(tag, "<ref>") || is_tag(tag, "</ref>") || is_tag(tag, "</instance_image>");
    }
    return true;
}

/* assimp ignores bindings: it takes the digits in a texture's name for its UVs as their place among
 * the mesh's sets. It also reads no lens of a camera that has no name. */
static void write_tag(Mender *mender, Text tag)
{
    const Text uvs = opens(tag, "texture") ? find_attribute(tag, "texcoord") : (Text){0};
    if (uvs.start) {
        const size_t *set = map_find_bytes(&mender->bound_sets, uvs.start, length_of(uvs));
        char place[24];
        snprintf(place, sizeof place, "%zu",
                 set && *set > mender->first_set ? *set - mender->first_set : 0);
        write_replacing(mender, tag, uvs, place);
    } else if (opens(tag, "camera") && !find_attribute(tag, "name").start) {
        const char *after = tag.start + strlen("<camera");
        write_replacing(mender, tag, (Text){after, after}, " name=\"\"");
    } else if (!write_as_older_version(mender, tag)) {
        write_text(mender, tag);
    }
    if (opens(tag, "texture"))
        write_wrap_modes(mender, tag);
}

/* A pretty-printer may put white space round a colour, an up axis or a path, and assimp would take
 * that for part of it. */
Bytes mend_collada(Document *document, Bytes model)
{
    (void)document;
    const Text all = {(const char *)model.data, (const char *)model.data + model.size};
    Mender mender = {.first_set = SIZE_MAX, .model = all.start};
    for (Text tag = find_tag(all); tag.start < all.end; tag = find_tag((Text){tag.end, all.end}))
        survey_tag(&mender, tag);
    for (Text tag = find_tag(all); tag.start < all.end;) {
        const Text next = find_tag((Text){tag.end, all.end});
        const Text content = trim((Text){tag.end, next.start});
        follow_tag(&mender, tag, content);
        if (!write_ring(&mender, tag, content) && !write_hexadecimal_image(&mender, tag, content) &&
            !write_orthographic_lens(&mender, tag, content)) {
            write_tag(&mender, tag);
            write_text(&mender, content);
        }
        tag = next;
    }
    map_free(&mender.wrap_modes);
    map_free(&mender.bound_sets);
    return (Bytes){(uint8_t *)mender.out.items, mender.out.count};
}
