/* The statements of an MTL file. */
#include "import/mesh/mtl.h"

#include "import/mesh/truncation.h"

const MtlKeywords mtl_keywords[MTL_KEY_COUNT] = {
    [MTL_DIFFUSE] = {.value = {"Kd"}, .map = {"map_Kd"}},
    [MTL_SPECULAR] = {.value = {"Ks"}, .map = {"map_Ks"}},
    [MTL_AMBIENT] = {.value = {"Ka"}, .map = {"map_Ka"}},
    [MTL_EMISSION] = {.value = {"Ke"}, .map = {"map_Ke"}},
    [MTL_FILTER] = {.value = {"Tf", "Kt"}},
    [MTL_EXPONENT] = {.value = {"Ns"}, .map = {"map_Ns"}},
    [MTL_IOR] = {.value = {"Ni"}},
    [MTL_OPACITY] = {.value = {"d"}, .map = {"map_d"}},
    [MTL_TRANSPARENCY] = {.value = {"Tr"}, .map = {"map_Tr"}},
    [MTL_ILLUMINATION] = {.value = {"illum"}},
    [MTL_ROUGHNESS] = {.value = {"Pr"}, .map = {"map_Pr"}},
    [MTL_METALLIC] = {.value = {"Pm"}, .map = {"map_Pm"}},
    [MTL_NORMAL] = {.map = {"norm", "map_Kn"}},
    [MTL_BUMP] = {.map = {"map_Bump", "bump"}},
    [MTL_SHEEN] = {.value = {"Ps"}, .map = {"map_Ps"}},
    [MTL_CLEARCOAT] = {.value = {"Pc"}, .map = {"map_Pc"}},
    [MTL_CLEARCOAT_ROUGHNESS] = {.value = {"Pcr"}, .map = {"map_Pcr"}},
    [MTL_ANISOTROPY] = {.value = {"aniso"}, .map = {"map_aniso"}},
    [MTL_ANISOTROPY_ROTATION] = {.value = {"anisor"}, .map = {"map_anisor"}},
    [MTL_DECAL] = {.map = {"decal"}},
    [MTL_DISPLACEMENT] = {.map = {"disp", "map_disp"}},
    [MTL_REFLECTION] = {.map = {"map_refl", "refl"}},
};

/* Map options that take one word, and are ignored. */
static const char *const ignored_options[] = {"-blendu", "-blendv", "-boost",     "-cc",
                                              "-texres", "-type",   "-colorspace"};

typedef struct MtlReader {
    const Import *import; /* Its path is the library's. */
    Cursor cursor;
} MtlReader;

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
    MtlMap map = mtl_plain_map(NULL);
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
    for (MtlKey key = 0; key < MTL_KEY_COUNT; key++) {
        const MtlKeywords *keywords = &mtl_keywords[key];
        if (span_index(word, keywords->value, COUNT_OF(keywords->value)) >= 0)
            read_value(reader, word, &definition->entries[key]);
        else if (span_index(word, keywords->map, COUNT_OF(keywords->map)) >= 0)
            return read_map(reader, &definition->entries[key].map);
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
    if (!import_read_file(import, path, &text, &why)) {
        if (why.status == HELIO_OUT_OF_MEMORY)
            return error_out_of_memory(import->error);
        scene_warn(import->scene, "%s; its materials are left out", why.message);
        return true;
    }
    Import file = *import;
    file.path = path;
    MtlReader reader = {&file, cursor_over(text)};
    const size_t old_count = library->count;
    const bool ok = read_definitions(&reader, library);
    truncation_check_mtl(&file, text, library->count - old_count);
    bytes_free(&text);
    return ok;
}
