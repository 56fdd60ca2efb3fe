/* The library's side of reading a model through the helper program that protocol.h describes. */
#pragma once

#include "import/convert/protocol.h"
#include "import/model.h"

#include <jansson.h>

/* What the helper made of a model. */
typedef struct Converted {
    json_t *root;
    Bytes binary;
} Converted;

/* Where the helper may lie: absolute paths, or paths from the folder of the library or program that
 * holds this code. NULL ends the list. */
extern const char *const helper_paths[];

/* Runs the helper on the import's bytes. Free both parts of `out`, even after a failure. */
bool helper_convert(const Import *import, ConvertedFormat format, Converted *out);

/* Adds all of the document's materials to the scene, in order. */
bool converted_add_materials(const Import *import, const Converted *converted);

static inline Vec3 converted_decode_color(Vec3 srgb)
{
    return vec3(srgb_to_linear(srgb.x), srgb_to_linear(srgb.y), srgb_to_linear(srgb.z));
}
