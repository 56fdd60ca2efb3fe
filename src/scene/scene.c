#include "scene/scene.h"

#include "base/text.h"
#include "scene/witness.h"

#include <stdatomic.h>
#include <string.h>

enum {
    MAX_WARNINGS = 100
};

Scene *scene_create(void)
{
    Scene *scene = calloc(1, sizeof *scene);
    static atomic_uint_least64_t scenes_made;
    Witness *witness = calloc(1, sizeof *witness);
    if (!scene || !witness) {
        free(scene);
        free(witness);
        return NULL;
    }
    scene->settings = helio_settings_default();
    scene->serial = ++scenes_made;
    scene->witness = witness;
    return scene;
}

static void free_animation(Scene *scene)
{
    for (size_t i = 0; i < scene->curves.count; i++)
        curve_free(&scene->curves.items[i]);
    for (size_t i = 0; i < scene->tracks.count; i++)
        array_free(&scene->tracks.items[i].keys);
    for (size_t i = 0; i < scene->rigs.count; i++)
        rig_free(&scene->rigs.items[i]);
    for (size_t i = 0; i < scene->skins.count; i++)
        array_free(&scene->skins.items[i].joints);
    array_free(&scene->curves);
    array_free(&scene->channels);
    array_free(&scene->drivers);
    array_free(&scene->visibilities);
    array_free(&scene->tracks);
    array_free(&scene->rigs);
    array_free(&scene->skins);
    array_free(&scene->deformers);
}

void helio_scene_destroy(HelioScene *scene)
{
    if (!scene)
        return;
    scene->witness->is_destroyed = true;
    witness_release(scene->witness);
    for (size_t i = 0; i < scene->meshes.count; i++)
        mesh_free(&scene->meshes.items[i]);
    for (size_t i = 0; i < scene->images.count; i++)
        free(scene->images.items[i].pixels);
    for (size_t i = 0; i < scene->cameras.count; i++)
        array_free(&scene->cameras.items[i].keys);
    for (size_t i = 0; i < scene->kept_text.count; i++)
        free(scene->kept_text.items[i]);
    array_free(&scene->meshes);
    array_free(&scene->images);
    array_free(&scene->textures);
    array_free(&scene->materials);
    free_animation(scene);
    array_free(&scene->objects);
    array_free(&scene->lights);
    array_free(&scene->cameras);
    array_free(&scene->scene_names);
    array_free(&scene->animation_names);
    array_free(&scene->variant_names);
    array_free(&scene->warnings);
    array_free(&scene->files);
    array_free(&scene->searched_folders);
    array_free(&scene->kept_text);
    free(scene);
}

static char *keep_copy(Scene *scene, const char *text, size_t length)
{
    char *copy = strndup(text, length);
    if (copy && array_push(&scene->kept_text, copy))
        return copy;
    free(copy);
    scene->has_lost_a_name = true;
    return NULL;
}

void scene_note_change(Scene *scene, uint32_t changes)
{
    scene->revision++;
    for (int bit = 0; bit < CHANGE_BITS; bit++) {
        if (changes >> bit & 1U)
            scene->last_changes[bit] = scene->revision;
    }
}

uint32_t scene_changes_since(const Scene *scene, uint64_t revision)
{
    uint32_t changes = 0;
    for (int bit = 0; bit < CHANGE_BITS; bit++)
        changes |= (uint32_t)(scene->last_changes[bit] > revision) << bit;
    return changes;
}

const char *scene_keep_text(Scene *scene, const char *text, size_t length)
{
    return keep_copy(scene, text, length);
}

const char *scene_keep_name(Scene *scene, const char *text, size_t length)
{
    char *name = keep_copy(scene, text, length);
    if (name)
        text_make_printable(name);
    return name;
}

void scene_warn(Scene *scene, const char *format, ...)
{
    if (scene->warnings.count > MAX_WARNINGS)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    message_format(message, sizeof message, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < scene->warnings.count; i++) {
        if (strcmp(scene->warnings.items[i], message) == 0)
            return;
    }
    const char *kept = scene->warnings.count == MAX_WARNINGS
                           ? "further warnings are left out"
                           : scene_keep_text(scene, message, sizeof message);
    if (kept)
        (void)array_push(&scene->warnings, kept);
}

bool scene_note_file(Scene *scene, const char *path, HelioError *error)
{
    const char *kept = scene_keep_text(scene, path, strlen(path));
    return (kept && array_push(&scene->files, (SceneFile){.path = kept})) ||
           error_out_of_memory(error);
}

bool scene_material_uses_uv_set(const Scene *scene, uint32_t material, uint32_t set)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const uint32_t texture = scene->materials.items[material].textures[slot];
        if (texture != NO_INDEX && scene->textures.items[texture].uv_set == set)
            return true;
    }
    return false;
}

void *copy_bytes(const void *data, size_t size, bool *ok)
{
    if (!data)
        return NULL;
    void *copy = memory_allocate(size);
    *ok = *ok && copy;
    return copy ? memcpy(copy, data, size) : NULL;
}

void mesh_free(Mesh *mesh)
{
    free(mesh->indices);
    free(mesh->positions);
    free(mesh->radii);
    free(mesh->normals);
    for (int set = 0; set < MAX_UV_SETS; set++)
        free(mesh->uvs[set]);
    free(mesh->tangents);
    free(mesh->colors);
    *mesh = (Mesh){0};
}

Texture texture_of_image(uint32_t image, bool srgb)
{
    return (Texture){.image = image, .srgb = srgb, .uv_transform = {{1, 0, 0}, {0, 1, 0}}};
}

Object object_of_geometry(GeometryKind geometry, uint32_t material)
{
    return (Object){
        .geometry = geometry,
        .mesh = NO_INDEX,
        .material = material,
        .transform = transform_identity(),
        .track = NO_INDEX,
        .deformer = NO_INDEX,
        .casts_shadow = true,
    };
}

Light light_of_kind(LightKind kind)
{
    return (Light){
        .kind = kind,
        .direction = {0, -1, 0},
        .intensity = vec3_splat(1.0f),
        .attenuation = vec3(0.0f, 0.0f, 1.0f),
        .outer_cone_degrees = 45.0f,
        .track = NO_INDEX,
    };
}
