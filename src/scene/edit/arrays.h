/* Checking a caller's arrays, and keeping its images. */
#pragma once

#include "scene/edit/editor.h"

/* `count` rows of `width` numbers, or none when `values` is NULL. */
typedef struct Numbers {
    const char *name;
    const float *values;
    size_t count, width;
    float least, most;
} Numbers;

bool numbers_check(const Numbers *numbers, HelioError *error);

/* The origin too. */
bool vertices_check(const HelioVertices *vertices, HelioError *error);

/* Whether any vertex colour, of which there may be none, has an alpha under 1. */
bool vertices_are_clear(const HelioVertices *vertices);

/* Of the attributes that a program can give. */
uint64_t mesh_hash_vertices(const Mesh *mesh);

/* The size, type and values of a map that has pixels. `name` is for messages. */
bool texture_check_pixels(const HelioTextureMap *map, TextureSlot slot, const char *name,
                          HelioError *error);

/* Adds a texture of a map that was checked, which stays only if a material then uses it. NO_INDEX
 * without memory. */
uint32_t texture_add(Scene *scene, const HelioTextureMap *map, TextureSlot slot);
