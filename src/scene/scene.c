#include "scene/scene.h"

#include "base/hash.h"
#include "base/text.h"
#include "scene/edit/editor.h"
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

void helio_scene_destroy(HelioScene *scene)
{
    if (!scene)
        return;
    scene->witness->is_destroyed = true;
    witness_release(scene->witness);
    tables_free(scene);
    editor_free(scene->editor);
    for (size_t i = 0; i < scene->kept_text.count; i++)
        free(scene->kept_text.items[i]);
    array_free(&scene->lights);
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

uint64_t scene_shape_revision(const Scene *scene)
{
    const uint64_t objects = scene->last_changes[__builtin_ctz(CHANGE_OBJECTS)];
    const uint64_t poses = scene->last_changes[__builtin_ctz(CHANGE_POSES)];
    return objects > poses ? objects : poses;
}

uint32_t scene_changes_since(const Scene *scene, uint64_t revision)
{
    uint32_t changes = 0;
    for (int bit = 0; bit < CHANGE_BITS; bit++)
        changes |= (uint32_t)(scene->last_changes[bit] > revision) << bit;
    return changes;
}

static uint64_t identity_in(const Scene *scene, Table table, size_t index)
{
    const uint64_t facts[] = {scene->checksum, table, index};
    return hash_bytes(scene->files_hash, facts, sizeof facts);
}

void scene_identify_parts(Scene *scene)
{
    for (size_t i = 0; i < scene->meshes.count; i++)
        scene->meshes.items[i].identity = identity_in(scene, TABLE_MESHES, i);
    for (size_t i = 0; i < scene->images.count; i++)
        scene->images.items[i].identity = identity_in(scene, TABLE_IMAGES, i);
    for (size_t i = 0; i < scene->deformers.count; i++)
        scene->deformers.items[i].identity = identity_in(scene, TABLE_DEFORMERS, i);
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

bool mesh_copy(const Mesh *mesh, Mesh *out)
{
    const size_t count = mesh->vertex_count;
    bool ok = true;
    *out = *mesh;
    out->indices = copy_bytes(mesh->indices, 3 * sizeof(uint32_t) * mesh->triangle_count, &ok);
    out->positions = copy_bytes(mesh->positions, count * sizeof(Vec3), &ok);
    out->radii = copy_bytes(mesh->radii, count * sizeof(float), &ok);
    out->normals = copy_bytes(mesh->normals, count * sizeof(Vec3), &ok);
    out->tangents = copy_bytes(mesh->tangents, count * sizeof(Vec4), &ok);
    out->colors = copy_bytes(mesh->colors, count * sizeof(Vec4), &ok);
    for (int set = 0; set < MAX_UV_SETS; set++)
        out->uvs[set] = copy_bytes(mesh->uvs[set], count * sizeof(Vec2), &ok);
    return ok;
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

void light_set_strength(Light *light, Vec3 color, float strength)
{
    light->color = color;
    light->strength = strength;
    light->intensity = vec3_scale(color, strength);
}

bool scene_cover_lights(Scene *scene)
{
    for (; scene->lamp_lights < scene->lights.count; scene->lamp_lights++) {
        Light light = scene->lights.items[scene->lamp_lights];
        if (light.strength == 0.0f && vec3_max_component(light.color) == 0.0f) {
            light.strength = vec3_max_component(light.intensity);
            light.color = light.strength > 0.0f ? vec3_scale(light.intensity, 1.0f / light.strength)
                                                : vec3_splat(1.0f);
        }
        if (!array_push(&scene->lamps, (Lamp){light, .object = NO_INDEX}))
            return false;
    }
    return true;
}

Transform lamp_shape_transform(const Lamp *lamp, GeometryKind shape)
{
    const Light *beam = &lamp->beam;
    const bool is_sphere = shape == GEOMETRY_SPHERE;
    const Transform frame = transform_look_along(beam->position, beam->direction, lamp->up);
    return transform_from_columns(
        point_scale(transform_column(&frame, 0), lamp->size[0]),
        point_scale(beam->direction, is_sphere ? lamp->size[0] : 1.0),
        point_scale(transform_column(&frame, 1), lamp->size[is_sphere ? 0 : 1]), beam->position);
}
