/* Environment maps that are held in memory. */
#ifndef HELIOGRAPH_ENVIRONMENT_H
#define HELIOGRAPH_ENVIRONMENT_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The light from all directions. It never changes, so any threads and renderers may share it. To
 * light a picture with one, set `environment` to HELIO_ENVIRONMENT_MAP and `environment_map` to it
 * in HelioWorldOptions. */
typedef struct HelioEnvironment HelioEnvironment;

/* Copies an image of linear Rec. 709 radiance, top row first, with 3 or 4 floats a pixel. It lights
 * a scene exactly as the same pixels in a file do: alpha is ignored, negative values count as 0,
 * and a cube map is recognised. A value that is not finite is an error.
 *
 * While an environment with these pixels exists, this costs only a hash of them, and gives another
 * reference to it. Release the result. On failure it is NULL. */
HELIO_API HelioEnvironment *helio_environment_create(const float *pixels, uint32_t width,
                                                     uint32_t height, uint32_t channels,
                                                     HelioError *error);

/* Reads any file that `environment_path` could name. Later changes to the file have no effect. */
HELIO_API HelioEnvironment *helio_environment_read(const char *path, HelioError *error);

/* Adds a reference, and returns its argument. The environment is freed when its last reference is
 * released; a renderer holds its own for as long as it needs one. Both functions accept NULL. */
HELIO_API HelioEnvironment *helio_environment_retain(const HelioEnvironment *environment);
HELIO_API void helio_environment_release(HelioEnvironment *environment);

typedef struct HelioEnvironmentInfo {
    uint32_t width, height; /* Of the equirectangular map. */
    uint64_t hash;          /* Of the array or the file. It is the same on every machine. */
} HelioEnvironmentInfo;

HELIO_API HelioEnvironmentInfo helio_environment_info(const HelioEnvironment *environment);

#ifdef __cplusplus
}
#endif

#endif
