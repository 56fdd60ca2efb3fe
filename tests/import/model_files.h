/* Small model files, and checks on the meshes and textures that come of them. */
#pragma once

#include "import/scene_files.h"

#include <stdio.h>

/* One triangle, with its positions at accessor 0. `fields` replace or add top-level ones, because
 * the later of two equal keys wins. The buffer holds (0, 0, 0), (1, 0, 0) and (0, 1, 0). */
#define GLTF(fields)                                                                               \
    "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}],"            \
    "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],"                               \
    "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}],"         \
    "'bufferViews': [{'buffer': 0, 'byteLength': 36}],"                                            \
    "'buffers': [{'byteLength': 36, 'uri':"                                                        \
    "  "                                                                                           \
    "'data:application/"                                                                           \
    "octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA'}]," fields "}"

#define OBJ_CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

typedef ARRAY(uint8_t) Blob;

static inline void blob_add(Blob *blob, const void *data, size_t size)
{
    CHECK(array_reserve(blob, blob->count + size) && blob->items);
    memcpy(blob->items + blob->count, data, size);
    blob->count += size;
}

static inline void blob_add_text(Blob *blob, const char *text)
{
    blob_add(blob, text, strlen(text));
}

/* Apostrophes in `json` stand for double quotes. */
static inline Blob make_glb(const char *json, const void *binary, uint32_t binary_size)
{
    const uint32_t json_size = ((uint32_t)strlen(json) + 3) / 4 * 4;
    const uint32_t header[] = {0x46546c67, 2, 28 + json_size + binary_size, json_size, 0x4e4f534a};
    Blob glb = {0};
    blob_add(&glb, header, sizeof header);
    for (size_t i = 0; i < json_size; i++) {
        const char *letter = i < strlen(json) ? &json[i] : " ";
        blob_add(&glb, *letter == '\'' ? "\"" : letter, 1);
    }
    blob_add(&glb, (uint32_t[]){binary_size, 0x004e4942}, 8);
    blob_add(&glb, binary, binary_size);
    return glb;
}

static inline Scene *load_file(const char *path)
{
    HelioError error;
    Scene *scene = helio_scene_load(path, NULL, &error);
    CHECK_OK(scene, error);
    return scene;
}

/* Frees `blob`. */
static inline Scene *load_blob(Blob blob)
{
    const char *path = scratch_write("model", blob.items, blob.count);
    array_free(&blob);
    return load_file(path);
}

/* One pixel, whose stored values are those given. */
static inline void write_pixel_image(const char *name, uint8_t red, uint8_t green, uint8_t blue)
{
    float pixel[] = {red / 255.0f, green / 255.0f, blue / 255.0f, 1.0f};
    const HelioFinishOptions as_is = {.tone_mapper = HELIO_TONEMAP_NONE, .gamma = 1.0f};
    HelioError error;
    CHECK_OK(
        helio_image_write(&(HelioImage){1, 1, .pixels = pixel}, scratch_path(name), &as_is, &error),
        error);
}

static inline const Mesh *mesh_of(const Scene *scene, size_t object)
{
    CHECK(object < scene->objects.count);
    return &scene->meshes.items[scene->objects.items[object].mesh];
}

static inline const Texture *texture_of(const Scene *scene, size_t object, TextureSlot slot)
{
    const uint32_t texture = material_of(scene, object)->textures[slot];
    CHECK(texture < scene->textures.count);
    return &scene->textures.items[texture];
}

/* The red of the first pixel, which tells a test's images apart. */
static inline int red_of(const Scene *scene, size_t object, TextureSlot slot)
{
    const TextureImage *image = &scene->images.items[texture_of(scene, object, slot)->image];
    CHECK(image->pixels);
    return image->pixels[0];
}

#define CHECK_INDICES(mesh, ...)                                                                   \
    do {                                                                                           \
        const uint32_t expected[] = {__VA_ARGS__};                                                 \
        assert_int_equal(3 * (size_t)(mesh)->triangle_count, COUNT_OF(expected));                  \
        assert_memory_equal((mesh)->indices, expected, sizeof expected);                           \
    } while (0)

#define CHECK_UV(uv, expected_u, expected_v)                                                       \
    do {                                                                                           \
        CHECK_NEAR((uv).x, expected_u, 1e-6);                                                      \
        CHECK_NEAR((uv).y, expected_v, 1e-6);                                                      \
    } while (0)

static inline void check_warned(const Scene *scene, const char *part)
{
    for (size_t i = 0; i < scene->warnings.count; i++) {
        if (strstr(scene->warnings.items[i], part))
            return;
    }
    fail_msg("no warning holds \"%s\"", part);
}

/* Checks that a scene loads with just this warning, or with none when it is NULL. */
static inline void check_loads(const char *text, const char *warning)
{
    helio_scene_destroy(load_scene_text(text, warning));
}
