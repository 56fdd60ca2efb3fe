/* The statements of an MTL file. */
#include "import/mesh/mtl.h"

typedef struct Keyword {
    MtlKey key;
    const char *value, *map; /* Either may be NULL. */
} Keyword;

static const Keyword keywords[] = {
    {MTL_DIFFUSE, "Kd", "map_Kd"},
    {MTL_SPECULAR, "Ks", "map_Ks"},
    {MTL_AMBIENT, "Ka", NULL},
    {MTL_EMISSION, "Ke", "map_Ke"},
    {MTL_FILTER, "Tf", NULL},
    {MTL_FILTER, "Kt", NULL},
    {MTL_EXPONENT, "Ns", "map_Ns"},
    {MTL_IOR, "Ni", NULL},
    {MTL_OPACITY, "d", "map_d"},
    {MTL_TRANSPARENCY, "Tr", "map_Tr"},
    {MTL_ILLUMINATION, "illum", NULL},
    {MTL_ROUGHNESS, "Pr", "map_Pr"},
    {MTL_METALLIC, "Pm", "map_Pm"},
    {MTL_NORMAL, NULL, "norm"},
    {MTL_NORMAL, NULL, "map_Kn"},
    {MTL_BUMP, NULL, "map_Bump"},
    {MTL_BUMP, NULL, "bump"},
    {MTL_SHEEN, "Ps", "map_Ps"},
    {MTL_CLEARCOAT, "Pc", "map_Pc"},
    {MTL_CLEARCOAT_ROUGHNESS, "Pcr", "map_Pcr"},
    {MTL_ANISOTROPY, "aniso", "map_aniso"},
    {MTL_ANISOTROPY_ROTATION, "anisor", "map_anisor"},
    {MTL_DECAL, NULL, "decal"},
    {MTL_DISPLACEMENT, NULL, "disp"},
    {MTL_DISPLACEMENT, NULL, "map_disp"},
    {MTL_REFLECTION, NULL, "map_refl"},
    {MTL_REFLECTION, NULL, "refl"},
};

/* Map options that take one word, and are ignored. */
static const char *const ignored_options[] = {"-blendu", "-blendv", "-boost",     "-cc",
                                              "-texres", "-type",   "-colorspace"};

typedef struct MtlReader {
    const Import *import; /* Its path is the library's. */
    Cursor cursor;
} MtlReader;

const char *mtl_map_keyword(MtlKey key)
{
    const Keyword *keyword = keywords;
    while (keyword->key != key)
        keyword++;
    return keyword->map;
}

static size_t read_numbers(Cursor *cursor, float *numbers, size_t most)
{
    size_t count = 0;
    for (double number = 0.0; count < most && cursor_number(cursor, &number); count++)
        numbers[count] = (float)fmin(fmax(number, -MAX_NUMBER), MAX_NUMBER);
    return count;
}

static void read_value(MtlReader *reader, Span keyword, MtlEntry *entry)
{
    Cursor after_option = reader->cursor;
    if (span_is(cursor_word(&after_option), "-halo")) /* The halo is ignored. */
        reader->cursor = after_option;
    float numbers[3] = {0};
    const size_t count = read_numbers(&reader->cursor, numbers, 3);
    const Span rest = count < 3 ? cursor_word(&reader->cursor) : (Span){"", 0};
    if (count == 0 || count == 2 || rest.length > 0) {
        import_warn(reader->import, "line %zu: ignored %.*s, which needs one number or three%s",
                    reader->cursor.line, SPAN_ARGUMENTS(keyword), number_advice(rest));
        return;
    }
    entry->is_given = true;
    entry->value = count == 3 ? vec3(numbers[0], numbers[1], numbers[2]) : vec3_splat(numbers[0]);
}

static Vec2 read_uv_option(Cursor *cursor, float fallback)
{
    float numbers[3] = {fallback, fallback, fallback};
    read_numbers(cursor, numbers, 3);
    return vec2(numbers[0], numbers[1]);
}

static void read_channel(Cursor *cursor, MtlMap *map)
{
    static const char *const names[] = {[CHANNEL_RED] = "r",
                                        [CHANNEL_GREEN] = "g",
                                        [CHANNEL_BLUE] = "b",
                                        [CHANNEL_ALPHA] = "m",
                                        [CHANNEL_GREY] = "l"};
    const int channel = span_index(cursor_word(cursor), names, COUNT_OF(names));
    if (channel >= 0) {
        map->names_channel = true;
        map->channel = (ImageChannel)channel;
    }
}

/* False when `word` is not an option. */
static bool read_map_option(MtlReader *reader, Span word, MtlMap *map)
{
    Cursor *cursor = &reader->cursor;
    if (span_index(word, ignored_options, COUNT_OF(ignored_options)) >= 0) {
        cursor_word(cursor);
    } else if (span_is(word, "-s")) {
        map->scale = read_uv_option(cursor, 1.0f);
    } else if (span_is(word, "-o")) {
        map->offset = read_uv_option(cursor, 0.0f);
    } else if (span_is(word, "-bm")) {
        read_numbers(cursor, &map->bump_scale, 1);
    } else if (span_is(word, "-clamp")) {
        map->clamps = span_is(cursor_word(cursor), "on");
    } else if (span_is(word, "-imfchan")) {
        read_channel(cursor, map);
    } else if (span_is(word, "-mm")) {
        read_numbers(cursor, &map->base, 1);
        read_numbers(cursor, &map->gain, 1);
    } else if (span_is(word, "-t")) {
        const Vec2 turbulence = read_uv_option(cursor, 0.0f);
        if (turbulence.x != 0.0f || turbulence.y != 0.0f)
            import_warn(reader->import, "the map option -t is ignored");
    } else {
        return false;
    }
    return true;
}

/* Options come before the file's name or after it, and the name may hold spaces and '#'. */
static bool read_map(MtlReader *reader, MtlMap *out)
{
    Cursor line_end = reader->cursor;
    const Span rest = cursor_rest(&line_end);
    MtlMap map = {.scale = {1.0f, 1.0f}, .bump_scale = 1.0f, .gain = 1.0f};
    Span file = {0};
    while (reader->cursor.at < rest.text + rest.length) {
        const Span word = cursor_any_word(&reader->cursor);
        if (word.length == 0 || read_map_option(reader, word, &map))
            continue;
        file.text = file.text ? file.text : word.text;
        file.length = (size_t)(word.text + word.length - file.text);
    }
    if (!file.text)
        return true;
    map.file = scene_keep_text(reader->import->scene, file.text, file.length);
    if (!map.file)
        return error_out_of_memory(reader->import->error);
    *out = map;
    /* Note the file even if it is not rendered, so that no output may overwrite it. */
    import_find_file(reader->import, map.file, NULL);
    return true;
}

static bool read_statement(MtlReader *reader, Span word, MtlDefinition *definition)
{
    for (const Keyword *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++) {
        if (keyword->value && span_is(word, keyword->value))
            read_value(reader, word, &definition->entries[keyword->key]);
        else if (keyword->map && span_is(word, keyword->map))
            return read_map(reader, &definition->entries[keyword->key].map);
    }
    const size_t prefix_length = strlen("map_");
    const bool is_other_map =
        word.length > prefix_length && span_is((Span){word.text, prefix_length}, "map_");
    return !is_other_map || read_map(reader, &(MtlMap){0});
}

static bool read_definitions(MtlReader *reader, MtlLibrary *library)
{
    const Import *import = reader->import;
    Cursor *cursor = &reader->cursor;
    const size_t old_count = library->count;
    MtlDefinition blank = {.path = import->path};
    blank.is_from_blender = strncmp(cursor->at, "# Blender", strlen("# Blender")) == 0;
    for (; !cursor_is_done(cursor); cursor_next_line(cursor)) {
        const Span word = cursor_word(cursor);
        if (span_is(word, "newmtl")) {
            const Span name = cursor_rest(cursor);
            blank.name = scene_keep_text(import->scene, name.text, name.length);
            if (!blank.name || !array_push(library, blank))
                return error_out_of_memory(import->error);
        } else if (library->count > old_count &&
                   !read_statement(reader, word, &library->items[library->count - 1])) {
            return false;
        }
    }
    return true;
}

bool mtl_read(const Import *import, const char *path, MtlLibrary *library)
{
    Bytes text = {0};
    HelioError why;
    if (!import_read_file(path, &text, &why)) {
        if (why.status == HELIO_OUT_OF_MEMORY)
            return error_out_of_memory(import->error);
        scene_warn(import->scene, "%s; its materials are left out", why.message);
        return true;
    }
    Import file = *import;
    file.path = path;
    MtlReader reader = {&file, cursor_over(text)};
    const bool ok = read_definitions(&reader, library);
    bytes_free(&text);
    return ok;
}
