/* Writing images that have any channels. */
#pragma once

#include "image/codec.h"

/* Adds a plane for each letter of `channels`, which are interleaved in `values`. `layer` is a
 * prefix for their names, and may be empty. */
void planar_add(PlanarImage *image, const char *layer, const char *channels, const float *values);

/* It borrows the pixels. NULL gives an empty image, which cannot be written. */
PlanarImage planar_from_picture(const HelioImage *picture);

/* Writes a file whole or not at all. `picture` may be NULL if the name is that of an EXR or a PFM.
 */
bool planar_write(PlanarImage planar, const HelioImage *picture, const HelioFinishOptions *finish,
                  const char *path, HelioError *error);

/* No file holds NaN, which becomes 0, or infinity. */
float nearest_finite(float value);

typedef bool (*StreamEncoder)(const void *context, FILE *stream, HelioError *error);

/* Gives what the encoder writes. Errors start with `name`. Free `*data` with free. */
bool encode_to_memory(StreamEncoder encoder, const void *context, const char *name, void **data,
                      size_t *size, HelioError *error);
