/* Environments that are stored as the six faces of a cube. */
#pragma once

#include "image/codec.h"

/* As seen from inside, with +Y up. The front is toward -Z, and the right toward +X. */
typedef enum CubeFace {
    FACE_RIGHT,
    FACE_LEFT,
    FACE_UP,
    FACE_DOWN,
    FACE_FRONT,
    FACE_BACK,
    FACE_COUNT,
} CubeFace;

/* A square of an image, counted in faces from the top left. */
typedef struct CubeCell {
    uint32_t column, row;
    bool is_upside_down;
} CubeCell;

/* Each face is upright and not mirrored. Up and down are turned so that they join the front. */
typedef struct CubeMap {
    const Raster *image; /* Of floats. */
    uint32_t side;       /* Of a face, in pixels. */
    CubeCell cells[FACE_COUNT];
    bool has_pixels_on_edges; /* OpenEXR centres a face's outer pixels on the cube's edges. */
} CubeMap;

/* Adds the filtered RGBA in a direction, times `weight`, to `sum`. */
void cube_map_add(const CubeMap *cube, const float direction[3], float weight, float sum[4]);

/* Finds whether an image of finite radiance is a cube map, from its projection or else from its
 * pixels. If not, `out->side` is 0. Fails for a cube map whose layout is not known. */
bool cube_map_find(const Raster *image, CubeMap *out, HelioError *error);

/* Makes such an image equirectangular if it is a cube map. */
bool cube_map_unwrap(Raster *image, HelioError *error);
