/* What exporters write in MTL files but do not mean. */
#include "import/mesh/mtl_textures.h"

/* Whether the file gives that key a number strictly between `low` and `high`. */
static bool is_between(const MtlDefinition *definition, MtlKey key, float low, float high)
{
    const MtlEntry *entry = &definition->entries[key];
    return entry->is_given && entry->value.x > low && entry->value.x < high;
}

/* Some exporters write the transparency as d, and so give every material d 0. Among visible
 * materials one with d 0 is believed, since that is how an artist hides a part. */
static bool are_all_invisible(const MtlMaterial *materials, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const MtlDefinition *definition = materials[i].definition;
        if (!definition)
            continue;
        const MtlEntry *opacity = &definition->entries[MTL_OPACITY];
        if (!opacity->is_given || opacity->value.x > 0.0f)
            return false;
    }
    return true;
}

static void make_opaque(Scene *scene, MtlDefinition *definition)
{
    definition->entries[MTL_OPACITY].value = vec3_splat(1.0f);
    scene_warn(scene, "%s: every material in use has d 0, which is taken to mean opaque",
               definition->path);
    scene->change_since_v1 = "materials that all have d 0 are now opaque";
}

/* MeshLab and others write the opacity as Tr. */
static void mend_lone_transparency(Scene *scene, MtlDefinition *definition)
{
    MtlEntry *transparency = &definition->entries[MTL_TRANSPARENCY];
    if (definition->entries[MTL_OPACITY].is_given || !transparency->is_given ||
        transparency->value.x < 1.0f)
        return;
    transparency->value = vec3_splat(0.0f);
    scene_warn(scene, "%s: Tr 1 with no d is taken to mean opaque", definition->path);
}

static bool has_sign_of_glass(const MtlDefinition *definition)
{
    const bool has_opacity = definition->entries[MTL_OPACITY].is_given;
    return definition->entries[MTL_FILTER].is_given ||
           is_between(definition, MTL_IOR, 1.0f, INFINITY) ||
           is_between(definition, MTL_OPACITY, -INFINITY, 1.0f) ||
           (!has_opacity && is_between(definition, MTL_TRANSPARENCY, 0.0f, 1.0f));
}

/* Some scanners and converters write illum 7 on every material. */
static void mend_bare_glass(Scene *scene, MtlDefinition *definition)
{
    if (!mtl_is_glass(definition) || has_sign_of_glass(definition))
        return;
    scene_warn(scene,
               "%s: illum %d is not taken for glass without Ni, Tf or a d below 1; for glass, "
               "add \"Ni 1.5\"",
               definition->path, mtl_illumination(definition));
    definition->entries[MTL_ILLUMINATION].value = vec3_splat(2.0f);
    scene->change_since_v1 = "illum 6 or 7 alone no longer makes glass";
}

static void mend_lone_ambient_map(Scene *scene, MtlDefinition *definition)
{
    const MtlMap *ambient = mtl_map(definition, MTL_AMBIENT);
    if (!ambient || mtl_map(definition, MTL_DIFFUSE))
        return;
    definition->entries[MTL_DIFFUSE].map = *ambient;
    scene_warn(scene, "%s: a map_Ka with no map_Kd is taken for the colour map", definition->path);
    scene->change_since_v1 = "a lone map_Ka is now the colour map";
}

void mtl_mend_slips(const Import *import, const MtlMaterial *materials, size_t count)
{
    const bool is_invisible = are_all_invisible(materials, count);
    for (size_t i = 0; i < count; i++) {
        MtlDefinition *definition = materials[i].definition;
        if (!definition)
            continue;
        if (is_invisible && !mtl_mask_map(definition)) /* Beside a map, d 0 is always ignored. */
            make_opaque(import->scene, definition);
        mend_lone_transparency(import->scene, definition);
        mend_bare_glass(import->scene, definition);
        mend_lone_ambient_map(import->scene, definition);
    }
}
