/* Checks on models that the helper program reads. */
#pragma once

#include "import/model_files.h"
#include "import/soundness.h"

/* A PPM image of one pixel, whose bytes are letters. */
#define PIXEL_IMAGE(rgb) "P6\n1 1\n255\n" rgb

static inline Scene *load_sound_text(const char *text, const char *warning)
{
    Scene *scene = load_scene_text(text, warning);
    CHECK_MESSAGE(!scene_flaw(scene), "%s is false", scene_flaw(scene));
    return scene;
}

static inline Bounds bounds_at(const Scene *scene, double time)
{
    Bounds bounds;
    CHECK(scene_measure(scene, time, &bounds, NULL));
    return bounds;
}

/* The least and the greatest coordinates at that time. */
#define CHECK_BOUNDS(scene, time, ...)                                                             \
    do {                                                                                           \
        const double expected[6] = {__VA_ARGS__};                                                  \
        const Bounds bounds = bounds_at(scene, time);                                              \
        const Point least = point_from_array(expected);                                            \
        const Point most = point_from_array(expected + 3);                                         \
        CHECK_MESSAGE(point_length(point_sub(bounds.min, least)) +                                 \
                              point_length(point_sub(bounds.max, most)) <                          \
                          1e-4,                                                                    \
                      "the bounds are %g %g %g to %g %g %g", bounds.min.x, bounds.min.y,           \
                      bounds.min.z, bounds.max.x, bounds.max.y, bounds.max.z);                     \
    } while (0)
