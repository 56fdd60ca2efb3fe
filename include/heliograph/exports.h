/* What a dataset holds of an asset besides its pictures: its mesh, points on it, and counts.
 *
 * These functions leave out infinite planes, and whatever is hidden from the camera. They keep none
 * of their arguments, and a failure leaves their outputs alone. */
#ifndef HELIOGRAPH_EXPORTS_H
#define HELIOGRAPH_EXPORTS_H

#include "scene.h"
#include "views.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HELIO_MAX_SAMPLED_POINTS (1U << 24)

/* Writes the scene as it is at `time`, in the dataset's world, as a binary PLY file. Triangles run
 * anticlockwise from the front. Analytic shapes become triangles too, lines become edges, and
 * points become vertices with no face. Fails with HELIO_BAD_INPUT past 2^28 of these. */
HELIO_API bool helio_scene_write_mesh(const HelioScene *scene, double time,
                                      const HelioNormalization *normalization, const char *path,
                                      HelioError *error);

typedef struct HelioSurfacePoint {
    double position[3];
    float normal[3];  /* Unit, or zeroes for one that is on a point or a line. */
    uint8_t color[3]; /* The material's base colour there, in sRGB. */
} HelioSurfacePoint;

typedef struct HelioPointList {
    HelioSurfacePoint *items;
    uint32_t count;
} HelioPointList;

/* Spreads points evenly over what helio_scene_write_mesh writes. There are fewer than `count` if
 * some fall where alpha cuts the surface away, or if a cloud has fewer. The same seed gives the
 * same points. Free `out->items` with free. */
HELIO_API bool helio_scene_sample_points(const HelioScene *scene, double time,
                                         const HelioNormalization *normalization, uint32_t count,
                                         uint64_t seed, HelioPointList *out, HelioError *error);

/* Each instance of a mesh counts. */
typedef struct HelioSceneCounts {
    uint64_t vertices, triangles, points, lines;
    uint64_t edges; /* Distinct ones, of triangles and of lines. */
    uint64_t meshes, shapes;
    uint64_t materials; /* Those that objects have. */
    uint64_t skins, morph_targets;
} HelioSceneCounts;

HELIO_API bool helio_scene_count(const HelioScene *scene, HelioSceneCounts *out, HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
