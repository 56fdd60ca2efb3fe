#include "import/mesh/obj_materials.h"

#include "import/mesh/mtl.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>

FaceGroup *obj_materials_group(ObjMaterials *materials, Span name, Polygons *polygons)
{
    const size_t *known = map_find_bytes(&materials->group_of_name, name.text, name.length);
    if (known)
        return &polygons->groups.items[*known];
    const size_t index = polygons->groups.count;
    if (!map_set_bytes(&materials->group_of_name, name.text, name.length, index) ||
        !array_push(&materials->names, name) ||
        !array_push(&polygons->groups, (FaceGroup){.material = NO_INDEX}))
        return NULL;
    return &polygons->groups.items[index];
}

void obj_materials_free(ObjMaterials *materials)
{
    map_free(&materials->group_of_name);
    array_free(&materials->names);
    array_free(&materials->library_lines);
}

typedef struct Libraries {
    const Import *import;
    MtlLibrary definitions;
    Map by_name,
        by_lower_name; /* From a name, as it is or in lower case, to its first definition. */
    ARRAY(const char *) paths; /* Those read so far. */
} Libraries;

static bool read_library(Libraries *libraries, const char *path)
{
    for (size_t i = 0; i < libraries->paths.count; i++) {
        if (libraries->paths.items[i] == path)
            return true;
    }
    return import_push(libraries->import, &libraries->paths, path) &&
           mtl_read(libraries->import, path, &libraries->definitions);
}

/* Spaces both separate names and occur in them, so only a space after ".mtl" ends a name. */
static void take_library_name(Span *line, char name[PATH_MAX])
{
    const size_t suffix_length = strlen(".mtl");
    size_t length = 0;
    for (; line->length > 0; line->text++, line->length--) {
        const char letter = *line->text;
        if (is_blank(letter) && length >= suffix_length &&
            span_is((Span){name + length - suffix_length, suffix_length}, ".mtl"))
            break;
        const bool is_escape = letter == '\\' && line->length > 1 && line->text[1] == ' ';
        if (!is_escape && letter != '"' && length + 1 < PATH_MAX &&
            (length > 0 || !is_blank(letter)))
            name[length++] = letter;
    }
    name[length] = '\0';
}

static bool read_named_libraries(Libraries *libraries, Span line)
{
    const Import *import = libraries->import;
    while (line.length > 0) {
        char name[PATH_MAX];
        take_library_name(&line, name);
        HelioError why;
        const char *path = import_find_file(import, name, &why);
        if (!path)
            import_warn(import, "a material library is left out: %s", why.message);
        else if (!read_library(libraries, path))
            return false;
    }
    return true;
}

/* Tries the library named after the model, since renaming both files leaves a stale name inside. */
static bool read_namesake_library(Libraries *libraries)
{
    const char *path = import_find_namesake(libraries->import, ".mtl");
    if (!path)
        return true;
    import_warn(libraries->import, "took its materials from %s", path);
    return read_library(libraries, path);
}

static Span to_lower_case(Span name, char lower[PATH_MAX])
{
    const size_t length = name.length < PATH_MAX ? name.length : PATH_MAX;
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)tolower((unsigned char)name.text[i]);
    return (Span){lower, length};
}

static bool index_definitions(Libraries *libraries)
{
    for (size_t i = libraries->definitions.count; i-- > 0;) {
        const char *text = libraries->definitions.items[i].name;
        char buffer[PATH_MAX];
        const Span lower = to_lower_case((Span){text, strlen(text)}, buffer);
        if (!map_set(&libraries->by_name, text, i) ||
            !map_set_bytes(&libraries->by_lower_name, lower.text, lower.length, i))
            return error_out_of_memory(libraries->import->error);
    }
    return true;
}

static MtlDefinition *find_definition(const Libraries *libraries, Span name)
{
    const size_t *index = map_find_bytes(&libraries->by_name, name.text, name.length);
    if (!index) {
        char lower[PATH_MAX];
        name = to_lower_case(name, lower);
        index = map_find_bytes(&libraries->by_lower_name, name.text, name.length);
    }
    return index ? &libraries->definitions.items[*index] : NULL;
}

/* NULL for faces that are to be grey. */
static MtlDefinition *choose_definition(const Libraries *libraries, Span name, bool is_only)
{
    const Import *import = libraries->import;
    const MtlLibrary *definitions = &libraries->definitions;
    MtlDefinition *definition = find_definition(libraries, name);
    if (is_only && name.length == 0 && definitions->count == 1)
        definition = definitions->items;
    if (definition)
        return definition;
    /* Blender and MeshLab write these for faces that have none. */
    const bool means_none = name.length == 0 || span_is(name, "(null)") || span_is(name, "None");
    if (!means_none)
        import_warn(import, "the material \"%.*s\" is not defined, so it is grey",
                    SPAN_ARGUMENTS(name));
    return NULL;
}

static bool assign_groups(const Libraries *libraries, const ObjMaterials *materials,
                          FaceGroup *groups)
{
    const Import *import = libraries->import;
    const size_t count = materials->names.count;
    MtlMaterial *used = calloc(count + 1, sizeof *used);
    if (!used)
        return error_out_of_memory(import->error);
    for (size_t i = 0; i < count; i++) {
        if (!face_group_is_empty(&groups[i]))
            used[i].definition =
                choose_definition(libraries, materials->names.items[i], count == 1);
    }
    mtl_mend_slips(import, used, count);
    const bool ok = mtl_add_materials(import, used, count);
    for (size_t i = 0; ok && i < count; i++) {
        if (!used[i].definition)
            continue;
        groups[i].material = used[i].index;
        groups[i].has_color_map = used[i].has_color_map;
    }
    free(used);
    return ok;
}

bool obj_materials_assign(const Import *import, const ObjMaterials *materials, Polygons *polygons)
{
    Libraries libraries = {.import = import};
    bool ok = true;
    for (size_t i = 0; ok && i < materials->library_lines.count; i++)
        ok = read_named_libraries(&libraries, materials->library_lines.items[i]);
    const bool names_none = materials->names.count == 1;
    if (ok && libraries.paths.count == 0 && !names_none)
        ok = read_namesake_library(&libraries);
    ok = ok && index_definitions(&libraries) &&
         assign_groups(&libraries, materials, polygons->groups.items);
    map_free(&libraries.by_name);
    map_free(&libraries.by_lower_name);
    array_free(&libraries.definitions);
    array_free(&libraries.paths);
    return ok;
}
