#include "plain_color.h"

#include <fnmatch.h>
#include <stdlib.h>

/* NULL on failure. */
static HelioHandle *list_parts(HelioScene *scene, HelioKind kind, size_t *count, HelioError *error)
{
    if (!helio_scene_parts(scene, NULL, kind, NULL, 0, count, error))
        return NULL;
    HelioHandle *parts = calloc(*count + 1, sizeof *parts);
    if (parts ? helio_scene_parts(scene, NULL, kind, parts, *count, count, error)
              : fail_out_of_memory(error))
        return parts;
    free(parts);
    return NULL;
}

bool plain_color_suits(HelioScene *scene, const char *path)
{
    if (fnmatch("*.@(stl|ply)?(.gz|.zip)", path, FNM_CASEFOLD | FNM_EXTMATCH) != 0 ||
        helio_scene_info(scene).images > 0)
        return false;
    size_t count = 0;
    HelioError ignored;
    HelioHandle *objects = list_parts(scene, HELIO_KIND_OBJECT, &count, &ignored);
    bool is_plain = true;
    for (size_t i = 0; objects && i < count; i++) {
        HelioMesh mesh;
        is_plain &= !helio_scene_mesh(scene, objects[i], &mesh, NULL) || !mesh.colors;
    }
    free(objects);
    return is_plain;
}

bool plain_color_apply(HelioScene *scene, const double color[3], HelioError *error)
{
    size_t count = 0;
    HelioHandle *materials = list_parts(scene, HELIO_KIND_MATERIAL, &count, error);
    bool ok = materials != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = helio_scene_set(scene, materials[i], HELIO_PROPERTY_BASE_COLOR, color, 3, error);
    free(materials);
    return ok;
}
