/* Writing images that have any channels. */
#pragma once

#include "image/codec.h"

/* Adds a plane for each letter of `channels`, which are interleaved in `values`. `layer` is a
 * prefix for their names, and may be empty. */
void planar_add(PlanarImage *image, const char *layer, const char *channels, const float *values);

/* It borrows the pixels. NULL gives an empty image, which cannot be written. */
PlanarImage planar_from_picture(const HelioImage *picture);

/* Writes a file whole or not at all. Only a picture can become 8-bit colour, and `picture` is NULL
 * when the planes are passes. */
bool planar_write(PlanarImage planar, const HelioImage *picture, const HelioFinishOptions *finish,
                  const char *path, HelioError *error);
