/* What the light tree knows of one light, or of several. */
#pragma once

#include "kernel/scene_data.h"

typedef struct LightGroup {
    double power;
    Aabb bounds;    /* Over the whole shutter interval. */
    Vec3 centre;    /* The mean position, by power, */
    float variance; /* and the mean squared distance from it. */
    /* All light leaves within this angle of the axis; from pi up, in any direction. */
    Vec3 axis;
    float half_angle;
    bool two_sided; /* Or within that angle of the opposite direction. */
} LightGroup;

LightGroup light_group_merge(const LightGroup *groups, uint32_t count);

/* Writes all of a child but its link, rounding so that no light is cut off. The powers in a tree
 * must sum to about 1. */
void light_group_pack(const LightGroup *group, LightNode *node, uint32_t child);
