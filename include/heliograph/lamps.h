/* Lamps: lights that belong to a render, as the environment does, and not to the scene. */
#ifndef HELIOGRAPH_LAMPS_H
#define HELIOGRAPH_LAMPS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HELIO_MAX_LAMPS 64U

typedef enum HelioLampType {
    HELIO_LAMP_POINT,
    HELIO_LAMP_SPOT,
    HELIO_LAMP_DIRECTIONAL,
    HELIO_LAMP_RECTANGLE, /* These two shine from their front. */
    HELIO_LAMP_DISC,
} HelioLampType;

/* A lamp is no surface. The camera never sees it, it blocks no other light, and it has no part in
 * the scene's bounds or passes. Mirrors show those that have a size. */
typedef struct HelioLamp {
    HelioLampType type;
    /* Linear RGB: candela, or lux for a directional lamp, or radiance for a rectangle or a disc. */
    double intensity[3];
    double position[3];
    double direction[3];  /* That the light travels in, of any length but 0. */
    double up[3];         /* Which way the height runs. Zeroes choose a way. */
    double size[2];       /* The width and the height of a rectangle or a disc. */
    double radius;        /* Of the ball that a point or a spot lamp is. It may be 0. */
    double angle_degrees; /* How wide a directional lamp looks. It may be 0. */
    double inner_degrees, outer_degrees; /* Of a spot lamp's cone, from its axis. */
    bool casts_no_shadow; /* Its light passes through everything on its way to a surface. */
} HelioLamp;

#ifdef __cplusplus
}
#endif

#endif
