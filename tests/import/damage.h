/* Every truncation of small model files, and seeded edits to them. Each must give a sound scene or
 * a message; a sanitizer build also finds leaks, stray reads and huge allocations. */
#pragma once

#include "import/model_files.h"
#include "support/pictures.h"

#include <unistd.h>

enum {
    EDITED_COPIES = 1500,
    TIME_LIMIT_SECONDS = 600,
};

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "max_allocation_size_mb=32";
}
#endif

static inline bool is_finite(Vec3 v)
{
    return point_is_finite(point_from_vec3(v));
}

static inline void check_mesh_is_sound(const Mesh *mesh)
{
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        CHECK(mesh->indices[i] < mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        CHECK(is_finite(mesh->positions[i]));
        CHECK(!mesh->normals || is_finite(mesh->normals[i]));
        CHECK(!mesh->uvs[0] || isfinite(mesh->uvs[0][i].x + mesh->uvs[0][i].y));
        CHECK(!mesh->colors || is_finite(vec4_xyz(mesh->colors[i])));
    }
}

static inline void check_scene_is_sound(const Scene *scene)
{
    CHECK(scene->objects.count > 0);
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        CHECK(object->mesh < scene->meshes.count && object->material < scene->materials.count);
        CHECK(transform_is_finite(&object->transform));
        check_mesh_is_sound(mesh_of(scene, i));
        const Material *material = material_of(scene, i);
        CHECK(is_finite(material->color) && is_finite(material->emission));
        CHECK(is_finite(material->absorption) && isfinite(material->roughness + material->ior));
        for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++) {
            if (material->textures[slot] != NO_INDEX)
                CHECK(scene->images.items[texture_of(scene, i, slot)->image].pixels);
        }
    }
}

typedef struct Subject {
    const char *damaged_name, *scene_name;
    bool must_refuse_truncation;
} Subject;

static inline bool loads_soundly(const Subject *subject, const uint8_t *data, size_t size)
{
    scratch_write(subject->damaged_name, data, size);
    const char *path = scratch_path(subject->scene_name);
    HelioError error = {0};
    Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, &error);
    if (!scene) {
        assert_int_equal(error.status, HELIO_BAD_INPUT);
        CHECK_CONTAINS(error.message, path);
        return false;
    }
    check_scene_is_sound(scene);
    check_renders_or_is_refused(scene);
    helio_scene_destroy(scene);
    return true;
}

/* Half of the edits change a digit to another, which gets past the syntax to the meaning. */
static inline void edit_one_byte(uint8_t *data, size_t size, unsigned short *seed)
{
    static const char syntax[] = "-+.e/\\# \n\r\"[]{},:9";
    size_t position = (size_t)nrand48(seed) % size;
    const long choice = nrand48(seed);
    if (choice % 4 < 2) {
        while (position + 1 < size && (data[position] < '0' || data[position] > '9'))
            position++;
        data[position] = (uint8_t)('0' + choice / 4 % 10);
    } else {
        data[position] =
            (uint8_t)(choice % 4 == 2 ? syntax[choice / 4 % sizeof syntax] : choice / 4);
    }
}

static inline void damage_copies(Subject subject, const void *original, size_t size, int copies)
{
    write_pixel_image("dot.png", 128, 128, 255);
    CHECK(loads_soundly(&subject, original, size));
    for (size_t length = 0; length < size; length++) {
        const bool loads = loads_soundly(&subject, original, length);
        CHECK_MESSAGE(!loads || !subject.must_refuse_truncation, "loads at %zu bytes", length);
    }
    uint8_t *copy = malloc(size + 1);
    CHECK(copy);
    unsigned short seed[3] = {4, 5, 6};
    for (int i = 0; size > 0 && i < copies; i++) {
        memcpy(copy, original, size);
        for (int edit = 0; edit <= i % 3; edit++)
            edit_one_byte(copy, size, seed);
        loads_soundly(&subject, copy, size);
    }
    free(copy);
}

static inline void damage(Subject subject, const void *original, size_t size)
{
    damage_copies(subject, original, size, EDITED_COPIES);
}
