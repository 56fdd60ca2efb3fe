/* Loading scene files written in a test, and checking what comes of them. */
#pragma once

#include "scene/pose.h"
#include "support/check.h"
#include "support/scratch.h"

#define CHECK_XYZ(value, expected_x, expected_y, expected_z)                                       \
    do {                                                                                           \
        CHECK_NEAR((value).x, expected_x, 1e-6);                                                   \
        CHECK_NEAR((value).y, expected_y, 1e-6);                                                   \
        CHECK_NEAR((value).z, expected_z, 1e-6);                                                   \
    } while (0)

/* Two triangles, with materials Paint and Trim, as parts.obj. */
static inline void write_two_part_model(void)
{
    scratch_write_text("parts.mtl", "newmtl Paint\nKd 1 0 0\nnewmtl Trim\nKd 0 1 0\n");
    scratch_write_text("parts.obj", "mtllib parts.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                                    "usemtl Paint\nf 1 2 3\nusemtl Trim\nf 1 2 4\n");
}

/* A triangle under a node that is moved to z = 5, as node.gltf. */
static inline void write_node_model(void)
{
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    scratch_write("node.bin", corners, sizeof corners);
    scratch_write_text("node.gltf",
                       "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}],"
                       "\"nodes\": [{\"mesh\": 0, \"translation\": [0, 0, 5]}],"
                       "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
                       "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3,"
                       "  \"type\": \"VEC3\"}],"
                       "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
                       "\"buffers\": [{\"uri\": \"node.bin\", \"byteLength\": 36}]}");
}

static inline void write_grey_image(const char *name)
{
    float pixel[] = {0.5f, 0.5f, 0.5f, 1.0f};
    HelioError error;
    CHECK_OK(
        helio_image_write(&(HelioImage){1, 1, .pixels = pixel}, scratch_path(name), NULL, &error),
        error);
}

/* Apostrophes stand for double quotes, so that JSON is legible in C. The name has no extension,
 * since content alone tells the format. */
static inline Scene *try_scene_text(const char *text, HelioError *error)
{
    char *copy = strdup(text);
    CHECK(copy);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    const char *path = scratch_write_text("scene", copy);
    free(copy);
    return helio_scene_load(path, NULL, error);
}

/* Loads a scene that gives one warning, holding `warning`; or none, when that is NULL. */
static inline Scene *load_scene_text(const char *text, const char *warning)
{
    HelioError error;
    Scene *scene = try_scene_text(text, &error);
    CHECK_OK(scene, error);
    const size_t expected = warning ? 1 : 0;
    CHECK_MESSAGE(scene->warnings.count <= expected, "a warning too many: %s",
                  scene->warnings.items[expected]);
    CHECK_MESSAGE(scene->warnings.count == expected, "no warning about %s", warning);
    if (warning)
        CHECK_CONTAINS(scene->warnings.items[0], warning);
    return scene;
}

static inline void check_scene_refused(const char *text, const char *message)
{
    HelioError error;
    CHECK_MESSAGE(!try_scene_text(text, &error), "loaded, with no word of %s", message);
    assert_int_equal(error.status, HELIO_BAD_INPUT);
    CHECK_CONTAINS(error.message, scratch_path("scene"));
    CHECK_CONTAINS(error.message, message);
}

static inline const Material *material_of(const Scene *scene, size_t object)
{
    CHECK(object < scene->objects.count);
    return &scene->materials.items[scene->objects.items[object].material];
}

/* Where a point of an object's own space is at `time`. */
static inline Point world_point(const Scene *scene, size_t object, double time, Point local)
{
    CHECK(object < scene->objects.count);
    const Transform pose = object_pose(scene, &scene->objects.items[object], time);
    return transform_point(&pose, local);
}
