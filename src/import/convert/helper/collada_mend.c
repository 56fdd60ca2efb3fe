/* COLLADA's text is written again in the form that assimp reads rightly. This goes by tags and not
 * through an XML parser, which would refuse the stray bytes that assimp forgives. */
#include "import/convert/helper/conversion.h"

#include <ctype.h>
#include <stdio.h>

typedef struct Text {
    const char *start, *end;
} Text;

typedef struct Mender {
    ARRAY(char) out;
    Map bound_sets;   /* From the name by which textures ask for UVs to the set bound to that. */
    size_t first_set; /* The lowest number that the file gives to a set of UVs. */
} Mender;

static size_t length_of(Text text)
{
    return (size_t)(text.end - text.start);
}

static Text trim(Text text)
{
    while (text.start < text.end && isspace((unsigned char)*text.start))
        text.start++;
    while (text.start < text.end && isspace((unsigned char)text.end[-1]))
        text.end--;
    return text;
}

/* The next tag, from "<" to after ">". It is empty at the end of the text. */
static Text find_tag(Text rest)
{
    const char *start = memchr(rest.start, '<', length_of(rest));
    const char *last = start ? memchr(start, '>', (size_t)(rest.end - start)) : NULL;
    return (Text){start ? start : rest.end, last ? last + 1 : rest.end};
}

static bool opens(Text tag, const char *name)
{
    const size_t length = strlen(name);
    return length_of(tag) > length + 1 && memcmp(tag.start + 1, name, length) == 0 &&
           isspace((unsigned char)tag.start[length + 1]);
}

/* The value between the quotes. Its start is NULL if the tag has no such attribute. */
static Text find_attribute(Text tag, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = tag.start + 1; at + length + 2 < tag.end; at++) {
        if (!isspace((unsigned char)at[-1]) || memcmp(at, name, length) != 0 || at[length] != '=')
            continue;
        const char *value = at + length + 2;
        if (value[-1] != '"' && value[-1] != '\'')
            continue;
        const char *end = memchr(value, value[-1], (size_t)(tag.end - value));
        return (Text){end ? value : NULL, end};
    }
    return (Text){0};
}

static void survey_tag(Mender *mender, Text tag)
{
    const bool is_binding = opens(tag, "bind_vertex_input");
    if (!is_binding && !opens(tag, "input"))
        return;
    const Text semantic = find_attribute(tag, "semantic");
    const Text number = find_attribute(tag, is_binding ? "input_set" : "set");
    const size_t set = number.start ? strtoul(number.start, NULL, 10) : 0;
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

static bool is_tag(Text tag, const char *text)
{
    return length_of(tag) == strlen(text) && memcmp(tag.start, text, length_of(tag)) == 0;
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
}

/* A pretty-printer may put white space round a colour, an up axis or a path, and assimp would take
 * that for part of it. */
Bytes mend_collada(Bytes model)
{
    const Text all = {(const char *)model.data, (const char *)model.data + model.size};
    Mender mender = {.first_set = SIZE_MAX};
    for (Text tag = find_tag(all); tag.start < all.end; tag = find_tag((Text){tag.end, all.end}))
        survey_tag(&mender, tag);
    for (Text rest = all; rest.start < all.end;) {
        const Text tag = find_tag(rest);
        write_text(&mender, trim((Text){rest.start, tag.start}));
        write_tag(&mender, tag);
        rest.start = tag.end;
    }
    map_free(&mender.bound_sets);
    return (Bytes){(uint8_t *)mender.out.items, mender.out.count};
}
