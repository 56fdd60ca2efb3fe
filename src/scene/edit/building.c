/* Adding meshes, shapes, materials and lights, from a caller's values. */
#include "base/checksum.h"
#include "base/hash.h"
#include "scene/edit/arrays.h"
#include "scene/upright.h"

#include <string.h>

#define LARGEST_IOR 10.0f

/* ---- Materials ----------------------------------------------------------------------------- */

HelioMaterial helio_material_default(void)
{
    return (HelioMaterial){
        .base_color = {1, 1, 1, 1}, .roughness = 0.5f, .ior = 1.5f, .solid = true};
}

/* It borrows the caller's pixels, which are NULL when there is no texture. */
static HelioTextureMap map_of(const HelioMaterial *material)
{
    HelioTextureMap map = helio_texture_map_default();
    const HelioTexture *texture = &material->texture;
    map.pixels = texture->pixels ? (const void *)texture->pixels : material->linear_pixels;
    map.width = texture->width;
    map.height = texture->height;
    map.type = material->linear_pixels ? HELIO_SAMPLE_FLOAT : HELIO_SAMPLE_UINT8;
    return map;
}

static bool check_material(const HelioMaterial *material, HelioError *error)
{
    const Numbers all[] = {
        {"base_color", material->base_color, 1, 4, 0, 1},
        {"metallic", &material->metallic, 1, 1, 0, 1},
        {"roughness", &material->roughness, 1, 1, 0, 1},
        {"emission", material->emission, 1, 3, 0, MAX_NUMBER},
        {"transmission", &material->transmission, 1, 1, 0, 1},
        {"ior", &material->ior, 1, 1, 1, LARGEST_IOR},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (!numbers_check(&all[i], error))
            return false;
    }
    if (material->texture.pixels && material->linear_pixels)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a texture has both pixels and linear_pixels; give one");
    const HelioTextureMap map = map_of(material);
    return !map.pixels || texture_check_pixels(&map, SLOT_COLOR, "linear_pixels", error);
}

/* Adds its texture, and makes room for it and for an object. False without memory. */
static bool prepare_material(Scene *scene, const HelioMaterial *given, Material *out)
{
    const float *color = given->base_color;
    *out = material_plastic(vec3(color[0], color[1], color[2]), given->roughness);
    out->alpha = color[3];
    out->metallic = given->metallic;
    out->emission = vec3(given->emission[0], given->emission[1], given->emission[2]);
    out->transmission = given->transmission;
    out->ior = given->ior;
    out->solid = given->solid;
    out->sheen_roughness = 0.5f; /* As in a scene file. */
    const HelioTextureMap map = map_of(given);
    if (map.pixels)
        out->textures[SLOT_COLOR] = texture_add(scene, &map, SLOT_COLOR);
    const size_t more[TABLE_COUNT] = {[TABLE_OBJECTS] = 1, [TABLE_MATERIALS] = 1};
    return (!map.pixels || out->textures[SLOT_COLOR] != NO_INDEX) && tables_reserve(scene, more);
}

static Node *push_material(Scene *scene, const Material *material, uint32_t owner,
                           bool has_clear_vertices)
{
    Node *node = node_create(scene, HELIO_KIND_MATERIAL, NULL, owner);
    node_attach(scene, node, TABLE_MATERIALS,
                table_push(scene, TABLE_MATERIALS, material, NO_INDEX));
    scene->materials.items[scene->materials.count - 1].is_added = true;
    const uint32_t texture = material->textures[SLOT_COLOR];
    node->alpha.has_clear_texture =
        texture != NO_INDEX &&
        !texture_is_opaque(&scene->images.items[scene->textures.items[texture].image]);
    node->alpha.has_clear_vertices = has_clear_vertices;
    material_refresh_alpha(scene, node);
    return node;
}

static uint32_t changes_for(const Material *material)
{
    return CHANGE_MATERIALS | (material->textures[SLOT_COLOR] != NO_INDEX ? CHANGE_TEXTURES : 0);
}

bool helio_scene_add_material(HelioScene *scene, const HelioMaterial *material, HelioHandle *out,
                              HelioError *error)
{
    const HelioMaterial given = material ? *material : helio_material_default();
    Material made;
    if (!check_material(&given, error) || !editor_open(scene, error))
        return false;
    if (!prepare_material(scene, &given, &made))
        return editor_give_up(scene, "adding a material", error);
    node_give_handle(scene, push_material(scene, &made, NO_INDEX, false), out);
    return editor_note(scene, changes_for(&made));
}

/* ---- Objects ------------------------------------------------------------------------------- */

/* The object shows the next material to be added. */
static Node *push_object(Scene *scene, HelioKind kind, GeometryKind geometry)
{
    const Object object = object_of_geometry(geometry, (uint32_t)scene->materials.count);
    Node *node = node_create(scene, kind, NULL, NO_INDEX);
    node_attach(scene, node, TABLE_OBJECTS, table_push(scene, TABLE_OBJECTS, &object, NO_INDEX));
    return node;
}

bool helio_scene_add_shape(HelioScene *scene, HelioShape shape, const HelioMaterial *material,
                           const double *transform, HelioHandle *out, HelioError *error)
{
    const HelioMaterial given = material ? *material : helio_material_default();
    Material made;
    if ((unsigned)shape > HELIO_SHAPE_PLANE)
        return error_set(error, HELIO_BAD_ARGUMENT, "%d is not a shape", (int)shape);
    if (!check_material(&given, error) || !transform_check(transform, error) ||
        !editor_open_for(scene, 1, error))
        return false;
    if (!prepare_material(scene, &given, &made))
        return editor_give_up(scene, "adding a shape", error);
    Node *node = push_object(scene, HELIO_KIND_OBJECT, GEOMETRY_SPHERE + (GeometryKind)shape);
    push_material(scene, &made, node_slot(scene, node), false);
    node->rest.transform =
        transform_from_upright(&node->rest.transform, scene_up_axis(scene, HELIO_UP_AUTO));
    node_take_transform(node, transform);
    node_give_handle(scene, node, out);
    return editor_note(scene, node_refresh(scene, node) | CHANGE_OBJECTS | changes_for(&made));
}

static bool check_triangles(const HelioMesh *mesh, HelioError *error)
{
    if (!mesh->positions || !mesh->indices || mesh->vertex_count == 0 || mesh->triangle_count == 0)
        return error_set(error, HELIO_BAD_ARGUMENT, "a mesh needs positions and triangles");
    if (mesh->vertex_count > MAX_ELEMENTS || mesh->triangle_count > MAX_ELEMENTS / 3)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a mesh can have %u vertices and as many indices; split this one",
                         MAX_ELEMENTS);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        if (mesh->indices[i] >= mesh->vertex_count)
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "triangle %zu names vertex %u of only %zu; count them from 0", i / 3,
                             mesh->indices[i], mesh->vertex_count);
    }
    return true;
}

/* Adds a mesh, which stays only if an object then uses it. NO_INDEX without memory. */
static uint32_t keep_mesh(Scene *scene, const HelioMesh *given)
{
    _Static_assert(sizeof(Vec3) == 3 * sizeof(float), "vectors are packed floats");
    Mesh borrowed = {
        .vertex_count = (uint32_t)given->vertex_count,
        .triangle_count = (uint32_t)given->triangle_count,
        .indices = (uint32_t *)given->indices,
        .positions = (Vec3 *)given->positions,
        .normals = (Vec3 *)given->normals,
        .uvs = {(Vec2 *)given->uvs},
        .colors = (Vec4 *)given->colors,
    };
    borrowed.identity = hash_bytes(mesh_hash_vertices(&borrowed), borrowed.indices,
                                   (size_t)borrowed.triangle_count * 3 * sizeof *borrowed.indices);
    Shared *shared = shared_find(borrowed.identity);
    Mesh copy = {0};
    if (!shared && mesh_copy(&borrowed, &copy))
        shared = shared_create((Shared){.key = copy.identity, .mesh = copy});
    else
        mesh_free(&copy);
    const uint32_t share = shared ? editor_borrow(scene, shared) : NO_INDEX;
    const bool ok =
        share != NO_INDEX && tables_reserve(scene, (const size_t[TABLE_COUNT]){[TABLE_MESHES] = 1});
    const uint32_t index = ok ? table_push(scene, TABLE_MESHES, &shared->mesh, share) : NO_INDEX;
    shared_release(shared);
    return index;
}

static uint32_t checksum_mesh(uint32_t sum, const HelioMesh *mesh, const Object *object)
{
    sum = checksum_bytes(sum, mesh->indices, mesh->triangle_count * 3 * sizeof(uint32_t));
    sum = checksum_bytes(sum, mesh->positions, mesh->vertex_count * sizeof(Vec3));
    sum = checksum_bytes(sum, mesh->normals, mesh->vertex_count * sizeof(Vec3));
    sum = checksum_bytes(sum, mesh->uvs, mesh->vertex_count * sizeof(Vec2));
    sum = checksum_bytes(sum, mesh->colors, mesh->vertex_count * sizeof(Vec4));
    if (point_equals(point_from_array(mesh->origin), (Point){0}))
        return checksum_bytes(sum, mesh->transform, 16 * sizeof(double));
    sum = checksum_bytes(sum, object->transform.rows, sizeof object->transform.rows);
    return checksum_numbers(sum, 0, 0, 0, 1);
}

static uint32_t checksum_material(uint32_t sum, const HelioMaterial *material)
{
    const HelioTextureMap map = map_of(material);
    sum = checksum_bytes(sum, material->base_color, sizeof material->base_color);
    sum = checksum_bytes(sum, material->emission, sizeof material->emission);
    sum = checksum_bytes(sum, map.pixels,
                         4 * map.width * map.height * sample_size((SampleType)map.type));
    return checksum_numbers(sum, (double)map.width, material->metallic, material->roughness,
                            material->transmission, material->ior, material->solid);
}

/* With `is_at_rest`, the mesh's transform is its own, as that of a file's object is. */
static bool add_mesh(Scene *scene, const HelioMesh *mesh, const HelioMaterial *material,
                     bool is_at_rest, HelioHandle *out, HelioError *error)
{
    if (!scene || !mesh)
        return error_set(error, HELIO_BAD_ARGUMENT, "a scene and a mesh are needed");
    const HelioMaterial given = material ? *material : helio_material_default();
    HelioVertices vertices = {mesh->vertex_count, mesh->positions, mesh->normals, mesh->uvs,
                              .colors = mesh->colors};
    memcpy(vertices.origin, mesh->origin, sizeof vertices.origin);
    if (!check_triangles(mesh, error) || !vertices_check(&vertices, error) ||
        !check_material(&given, error) || !transform_check(mesh->transform, error))
        return false;
    if (map_of(&given).pixels && !mesh->uvs)
        return error_set(error, HELIO_BAD_ARGUMENT, "a mesh with a texture needs uvs");
    if (!editor_open_for(scene, 1, error))
        return false;
    const uint32_t index = keep_mesh(scene, mesh);
    Material made;
    if (index == NO_INDEX || !prepare_material(scene, &given, &made))
        return editor_give_up(scene, "adding a mesh", error);

    Node *node = push_object(scene, HELIO_KIND_OBJECT, GEOMETRY_MESH);
    Object *object = &scene->objects.items[scene->objects.count - 1];
    object->mesh = index;
    push_material(scene, &made, node_slot(scene, node), vertices_are_clear(&vertices));
    node->rest.transform = transform_from_translation(point_from_array(mesh->origin));
    node_take_transform(node, mesh->transform);
    if (is_at_rest && node->is_moved) {
        node->rest.transform = transform_multiply(&node->transform, &node->rest.transform);
        node->transform = transform_identity();
        node->is_moved = false;
    }
    node_give_handle(scene, node, out);
    scene_note_change(scene, node_refresh(scene, node) | CHANGE_OBJECTS | changes_for(&made));
    /* Checkpoints have always known a scene that only gained meshes by this sum. */
    if (!scene->editor->is_edited)
        scene->checksum = checksum_material(checksum_mesh(scene->checksum, mesh, object), &given);
    return true;
}

bool helio_scene_add_object(HelioScene *scene, const HelioMesh *mesh, const HelioMaterial *material,
                            HelioHandle *out, HelioError *error)
{
    return add_mesh(scene, mesh, material, false, out, error);
}

bool helio_scene_add_mesh(HelioScene *scene, const HelioMesh *mesh, const HelioMaterial *material,
                          HelioError *error)
{
    if (!scene || !mesh || !material)
        return error_set(error, HELIO_BAD_ARGUMENT, "a scene, a mesh and a material are needed");
    return add_mesh(scene, mesh, material, true, NULL, error);
}

/* ---- Lights and scenes --------------------------------------------------------------------- */

bool helio_scene_add_light(HelioScene *scene, HelioLightType type, HelioHandle *out,
                           HelioError *error)
{
    if ((unsigned)type > HELIO_LIGHT_SPHERE)
        return error_set(error, HELIO_BAD_ARGUMENT, "%d is not a type of light", (int)type);
    const bool is_area = type >= HELIO_LIGHT_RECTANGLE;
    if (!editor_open_for(scene, is_area, error))
        return false;
    const size_t more[TABLE_COUNT] = {
        [TABLE_OBJECTS] = is_area, [TABLE_LAMPS] = 1, [TABLE_MATERIALS] = is_area};
    if (!tables_reserve(scene, more))
        return editor_give_up(scene, "adding a light", error);

    const HelioUpAxis up = scene_up_axis(scene, HELIO_UP_AUTO);
    Lamp lamp = {light_of_kind(LIGHT_POINT), is_area ? (uint32_t)scene->objects.count : NO_INDEX,
                 up_direction(up), .size = {1, 1}};
    lamp.beam.direction = point_from_upright(lamp.beam.direction, up);
    light_set_strength(&lamp.beam, vec3_splat(1.0f), 1.0f);
    Node *node = is_area ? push_object(scene, HELIO_KIND_LIGHT, GEOMETRY_RECTANGLE)
                         : node_create(scene, HELIO_KIND_LIGHT, NULL, NO_INDEX);
    node_attach(scene, node, TABLE_LAMPS, table_push(scene, TABLE_LAMPS, &lamp, NO_INDEX));
    if (is_area) {
        Material material = material_emitter(lamp.beam.intensity);
        material.emits_from_back = false;
        push_material(scene, &material, node_slot(scene, node), false);
    } else {
        node->light = (uint32_t)scene->lights.count++;
        scene->lamp_lights = scene->lights.count;
    }
    node_give_handle(scene, node, out);
    const HelioHandle handle = {scene->serial, node_slot(scene, node), node->generation};
    editor_note(scene, is_area ? CHANGE_OBJECTS | CHANGE_MATERIALS : CHANGE_LIGHTS);
    return helio_scene_set(scene, handle, HELIO_PROPERTY_TYPE, &(double){type}, 1, error);
}

HelioScene *helio_scene_create(HelioError *error)
{
    Scene *scene = scene_create();
    if (!scene)
        (void)error_out_of_memory(error);
    return scene;
}
