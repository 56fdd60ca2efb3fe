/* A jumble of every kind of near light, for testing the ways of choosing among them. */
#pragma once

#include "support/props.h"

typedef struct LampPlan {
    uint64_t seed;
    uint32_t count;
    Point centre;
    double scale; /* The lamps lie within about 3 times this of the centre. */
} LampPlan;

/* Baked, instanced, moving, mirrored, one- and two-sided, textured and collapsed ones, and shapes.
 */
void add_emissive_lamps(Scene *scene, const LampPlan *plan);

/* Points and spots, with and without a radius. */
void add_punctual_lamps(Scene *scene, const LampPlan *plan);

/* Gives the options one to RIG_LAMPS lamps of any type, kept in `lamps`, round a scene of size 2.
 */
#define RIG_LAMPS 4U
void set_random_rig(HelioRenderOptions *options, HelioLamp lamps[RIG_LAMPS], Random *random);
