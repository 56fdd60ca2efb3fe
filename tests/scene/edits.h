/* Short forms of the editing calls, which must succeed, and small things to edit. */
#pragma once

#include "import/model_files.h"

/* The call fills a HelioError called `error`. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        HelioError error;                                                                          \
        CHECK_OK(call, error);                                                                     \
    } while (0)

#define REFUSED(call, words)                                                                       \
    do {                                                                                           \
        HelioError error = {0};                                                                    \
        CHECK_MESSAGE(!(call), "no word of %s", words);                                            \
        CHECK_CONTAINS(error.message, words);                                                      \
    } while (0)

#define SET(scene, handle, property, ...)                                                          \
    MUST(helio_scene_set(scene, handle, HELIO_PROPERTY_##property, (const double[]){__VA_ARGS__},  \
                         COUNT_OF(((const double[]){__VA_ARGS__})), &error))

#define SHIFT(x, y, z) ((const double[16]){1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1})

static const float tetrahedron_positions[12] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};

static inline HelioMesh tetrahedron_mesh(void)
{
    static const uint32_t indices[12] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    static const float uvs[8] = {0, 0, 1, 0, 0, 1, 1.5f, 1};
    return (HelioMesh){4, 4, tetrahedron_positions, indices, .uvs = uvs};
}

static inline Scene *empty_scene(void)
{
    Scene *scene = helio_scene_create(NULL);
    CHECK(scene);
    return scene;
}

static inline HelioHandle add_tetrahedron(Scene *scene)
{
    const HelioMesh mesh = tetrahedron_mesh();
    HelioHandle handle;
    MUST(helio_scene_add_object(scene, &mesh, NULL, &handle, &error));
    return handle;
}

static inline HelioHandle add_light_of(Scene *scene, HelioLightType type)
{
    HelioHandle handle;
    MUST(helio_scene_add_light(scene, type, &handle, &error));
    return handle;
}

static inline HelioModel *load_model(const char *path)
{
    HelioError error;
    HelioModel *model = helio_model_load(path, &(HelioLoadOptions){.thread_count = 1}, &error);
    CHECK_OK(model, error);
    return model;
}

static inline HelioHandle place(Scene *scene, HelioModel *model, const double *transform)
{
    HelioHandle handle;
    MUST(helio_scene_add_model(scene, model, HELIO_UP_AUTO, transform, &handle, &error));
    return handle;
}

static inline HelioHandle part_of(Scene *scene, const HelioHandle *owner, HelioKind kind,
                                  size_t index)
{
    HelioHandle parts[16];
    size_t count = 0;
    MUST(helio_scene_parts(scene, owner, kind, parts, COUNT_OF(parts), &count, &error));
    CHECK(index < count && index < COUNT_OF(parts));
    return parts[index];
}

static inline HelioHandle first_material(Scene *scene, HelioHandle owner)
{
    return part_of(scene, &owner, HELIO_KIND_MATERIAL, 0);
}

static inline double first_number(const Scene *scene, HelioHandle handle, HelioProperty property)
{
    double values[3];
    MUST(helio_scene_get(scene, handle, property, values, &error));
    return values[0];
}

/* Two triangles that rise by 1 in a second: "Flag" by its node, and "Sail" by its skin. A lamp
 * rises with them and brightens from 1 to 3, and their material's roughness and metallic go from 0
 * to 1. */
static inline const char *write_moving_model(void)
{
    static const struct {
        float positions[9], times[2], rises[6], strengths[2], weights[12];
        uint8_t joints[12];
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0},          {0, 1}, {0, 0, 0, 0, 1, 0}, {1, 3},
              {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, {0}};
    Blob glb = make_glb(
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 2]}],"
        "'nodes': [{'name': 'Flag', 'mesh': 0, 'children': [1]}, {'name': 'Lamp',"
        "  'translation': [0, 0, 2], 'extensions': {'KHR_lights_punctual': {'light': 0}}},"
        "  {'mesh': 1, 'skin': 0}],"
        "'skins': [{'joints': [1]}], 'materials': [{'name': 'Cloth', 'doubleSided': true}],"
        "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point'}]}},"
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]},"
        "  {'name': 'Sail', 'primitives': [{'material': 0,"
        "   'attributes': {'POSITION': 0, 'WEIGHTS_0': 4, 'JOINTS_0': 5}}]}],"
        "'animations': [{'samplers': [{'input': 1, 'output': 2}, {'input': 1, 'output': 3},"
        "  {'input': 1, 'output': 1}],"
        "  'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}},"
        "  {'sampler': 1, 'target': {'path': 'pointer', 'extensions': {'KHR_animation_pointer':"
        "   {'pointer': '/extensions/KHR_lights_punctual/lights/0/intensity'}}}},"
        "  {'sampler': 2, 'target': {'path': 'pointer', 'extensions': {'KHR_animation_pointer':"
        "   {'pointer': '/materials/0/pbrMetallicRoughness/roughnessFactor'}}}},"
        "  {'sampler': 2, 'target': {'path': 'pointer', 'extensions': {'KHR_animation_pointer':"
        "   {'pointer': '/materials/0/pbrMetallicRoughness/metallicFactor'}}}}]}],"
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"
        " {'bufferView': 0, 'byteOffset': 36, 'componentType': 5126, 'count': 2, 'type': 'SCALAR'},"
        " {'bufferView': 0, 'byteOffset': 44, 'componentType': 5126, 'count': 2, 'type': 'VEC3'},"
        " {'bufferView': 0, 'byteOffset': 68, 'componentType': 5126, 'count': 2, 'type': 'SCALAR'},"
        " {'bufferView': 0, 'byteOffset': 76, 'componentType': 5126, 'count': 3, 'type': 'VEC4'},"
        " {'bufferView': 0, 'byteOffset': 124, 'componentType': 5121, 'count': 3, 'type': 'VEC4'}],"
        "'bufferViews': [{'buffer': 0, 'byteLength': 136}], 'buffers': [{'byteLength': 136}]}",
        &data, sizeof data);
    const char *path = scratch_write("moving.glb", glb.items, glb.count);
    array_free(&glb);
    return path;
}
