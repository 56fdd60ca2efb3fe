/* The hash by which checkpoints know a scene. That of an edited one is worked out when it is asked
 * for, from what the scene now holds, so an edit pays nothing for it. */
#include "base/hash.h"
#include "scene/edit/arrays.h"

#define hash_numbers(hash, ...)                                                                    \
    hash_bytes(hash, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

uint64_t mesh_hash_vertices(const Mesh *mesh)
{
    const size_t count = mesh->vertex_count;
    uint64_t hash = hash_bytes(TABLE_MESHES, mesh->positions, count * sizeof(Vec3));
    hash = hash_bytes(hash, mesh->normals, mesh->normals ? count * sizeof(Vec3) : 0);
    hash = hash_bytes(hash, mesh->uvs[0], mesh->uvs[0] ? count * sizeof(Vec2) : 0);
    return hash_bytes(hash, mesh->colors, mesh->colors ? count * sizeof(Vec4) : 0);
}

/* What a program cannot set, such as animation, follows from the node's source. */
static uint64_t hash_node(const Scene *scene, const Node *node, uint32_t driver)
{
    uint64_t hash = hash_bytes(node->source, &node->transform, sizeof node->transform);
    hash = hash_bytes(hash, &node->rest.transform, sizeof node->rest.transform);
    HelioHandle handle;
    node_give_handle(scene, node, &handle);
    for (HelioProperty property = 0; property < HELIO_PROPERTY_COUNT; property++) {
        double values[3] = {0};
        if ((helio_property_info(property)->kinds >> node->kind & 1U) &&
            helio_scene_get(scene, handle, property, values, NULL))
            hash = hash_bytes(hash, values, sizeof values);
    }
    if (driver != 0) {
        const Driver *own = &scene->drivers.items[driver - 1];
        hash = hash_bytes(hash, own->fixed_words, sizeof own->fixed_words);
    }
    const Node *model = node->kind == HELIO_KIND_MATERIAL ? NULL : node_model(scene, node);
    return model ? hash_numbers(hash, hash_node(scene, model, 0)) : hash;
}

static uint64_t hash_material(const Scene *scene, uint32_t index)
{
    const Material *material = &scene->materials.items[index];
    uint64_t hash = hash_node(scene, node_of(scene, TABLE_MATERIALS, index), material->driver);
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        if (material->textures[slot] == NO_INDEX)
            continue;
        const Texture *texture = &scene->textures.items[material->textures[slot]];
        hash = hash_numbers(hash, slot, scene->images.items[texture->image].identity,
                            texture->uv_set, texture->wrap_u, texture->wrap_v, texture->nearest,
                            texture->srgb, texture->driver != 0);
        hash = hash_bytes(hash, texture->uv_transform, sizeof texture->uv_transform);
    }
    for (uint32_t i = 0; i < material->part_count; i++)
        hash = hash_numbers(hash, hash_material(scene, material->parts[i].material));
    return hash;
}

uint64_t helio_scene_hash(const HelioScene *scene)
{
    if (!scene)
        return 0;
    uint64_t hash = hash_bytes(scene->files_hash, &scene->checksum, sizeof scene->checksum);
    const Editor *editor = scene->editor;
    if (!editor || !editor->is_edited)
        return hash;
    hash = hash_numbers(hash, scene->settings.render.world.up_axis);
    /* Each edited mesh is hashed once, however many instances it has. */
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const Mesh *mesh = &scene->meshes.items[i];
        hash = hash_numbers(hash, mesh->identity, mesh->tangents != NULL,
                            mesh->revision ? mesh_hash_vertices(mesh) : 0);
    }
    for (size_t i = 0; i < editor->records[TABLE_OBJECTS].count; i++) {
        const Object *object = &scene->objects.items[i];
        hash = hash_numbers(hash, hash_node(scene, node_of(scene, TABLE_OBJECTS, i), 0),
                            object->geometry, object->mesh, object->is_placed,
                            hash_material(scene, object->material));
    }
    for (size_t i = 0; i < editor->records[TABLE_LAMPS].count; i++) {
        const Light *beam = &scene->lamps.items[i].beam;
        hash = hash_numbers(hash, hash_node(scene, node_of(scene, TABLE_LAMPS, i), beam->driver),
                            beam->track != NO_INDEX);
    }
    return hash;
}
