/* Reading the numbers of a material, a texture transform, a light or a camera, any of which
 * KHR_animation_pointer may animate. */
#pragma once

#include "import/gltf/gltf.h"

#define MAX_POINTER_LENGTH 192

typedef struct GltfProperties {
    Gltf *gltf;
    json_t *json;     /* Paths start here, */
    const char *list; /* which is the entry `index` of the list at this JSON pointer. */
    uint32_t index;
    Driver driver; /* It collects the values. */
    Channel channels[MAX_DRIVER_VALUES];
} GltfProperties;

/* The object that holds the last field of `path`, whose parts are separated by slashes, or NULL.
 * `key` is that field's name. */
json_t *gltf_find_owner(Gltf *gltf, json_t *json, const char *path, const char **key);

/* Reads `count` numbers at `path` into the values from `first` on, and any curve that animates
 * them. Three or four are a colour. Returns whether one of them may at some time be above 0. */
bool gltf_read_property(GltfProperties *properties, const char *path, uint32_t first,
                        uint32_t count, double fallback);

/* Sets `target` to the values at rest. If any is animated, this adds the driver to the scene and
 * returns its number, and otherwise 0. */
uint32_t gltf_apply_properties(GltfProperties *properties, void *target);

/* Reads the texture that a material has at `path`, if any, and returns whether it names one. */
bool gltf_read_texture(const GltfProperties *properties, const char *path, TextureSlot slot,
                       Material *material);
