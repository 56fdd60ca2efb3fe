/* What the parts of the glTF material reader share. */
#pragma once

#include "import/gltf/gltf.h"

/* ---- material_fields.c ---- */

/* These clamp their values to between 0 and `limit`. */
float gltf_factor(Gltf *gltf, const json_t *owner, const char *key, float fallback, float limit);
Vec3 gltf_color(Gltf *gltf, const json_t *owner, const char *key, double fallback, float limit);

/* Reads an RGBA factor into the material's colour and alpha. */
void gltf_read_base_color(Gltf *gltf, Material *material, const json_t *owner, const char *key);
void gltf_read_texture(Gltf *gltf, Material *material, const json_t *owner, const char *key,
                       TextureSlot slot);
/* Returns the map's scale. */
float gltf_read_normal_map(Gltf *gltf, Material *material, const json_t *owner, const char *key,
                           TextureSlot slot);

/* ---- material_extensions.c ---- */

/* The extensions that add to the metallic-roughness model. */
void gltf_read_material_extensions(Gltf *gltf, Material *material, const json_t *json);
