/* What scene/scene.h promises of any scene that a reader gives: indices in range, and finite
 * numbers. Each function gives the first promise that is broken, or NULL. */
#pragma once

#include "scene/pose.h"

#define PROMISE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return #condition;                                                                     \
    } while (0)

static inline bool is_finite(Vec3 v)
{
    return point_is_finite(point_from_vec3(v));
}

static inline const char *mesh_flaw(const Mesh *mesh)
{
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        PROMISE(mesh->indices[i] < mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        PROMISE(is_finite(mesh->positions[i]));
        PROMISE(!mesh->radii || (isfinite(mesh->radii[i]) && mesh->radii[i] >= 0));
        PROMISE(!mesh->normals || is_finite(mesh->normals[i]));
        PROMISE(!mesh->uvs[0] || isfinite(mesh->uvs[0][i].x + mesh->uvs[0][i].y));
        PROMISE(!mesh->colors || is_finite(vec4_xyz(mesh->colors[i])));
    }
    return NULL;
}

static inline const char *material_flaw(const Scene *scene, const Material *material)
{
    PROMISE(vec3_min_component(material->color) >= 0 && vec3_max_component(material->color) <= 1);
    PROMISE(is_finite(material->color) && is_finite(material->emission));
    PROMISE(is_finite(material->absorption));
    PROMISE(isfinite(material->roughness + material->ior + material->exponent));
    for (uint32_t part = 0; part < material->part_count; part++)
        PROMISE(scene->materials.items[material->parts[part].material].kind != MATERIAL_MIX);
    for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++) {
        const uint32_t texture = material->textures[slot];
        PROMISE(texture == NO_INDEX ||
                scene->images.items[scene->textures.items[texture].image].pixels);
    }
    return NULL;
}

static inline const char *object_flaw(const Scene *scene, const Object *object)
{
    PROMISE(object->material < scene->materials.count);
    PROMISE(object->geometry != GEOMETRY_MESH || object->mesh < scene->meshes.count);
    PROMISE(object->track == NO_INDEX || object->track < scene->tracks.count);
    const Transform pose = object_pose(scene, object, 0.5);
    PROMISE(transform_is_finite(&object->transform) && transform_is_finite(&pose));
    return material_flaw(scene, &scene->materials.items[object->material]);
}

static inline const char *camera_flaw(const Camera *camera)
{
    PROMISE(camera->keys.count > 0);
    const CameraKey *key = &camera->keys.items[0];
    PROMISE(point_is_finite(key->eye) && !point_equals(key->eye, key->look_at));
    return NULL;
}

static inline const char *scene_flaw(const Scene *scene)
{
    PROMISE(scene->objects.count > 0);
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < scene->meshes.count; i++)
        flaw = mesh_flaw(&scene->meshes.items[i]);
    for (size_t i = 0; !flaw && i < scene->objects.count; i++)
        flaw = object_flaw(scene, &scene->objects.items[i]);
    for (size_t i = 0; !flaw && i < scene->cameras.count; i++)
        flaw = camera_flaw(&scene->cameras.items[i]);
    return flaw;
}
