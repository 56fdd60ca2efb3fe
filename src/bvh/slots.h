/* Placing a wide node's inner children so that the signs of a ray's direction alone put them in
 * nearly the order in which the ray meets them. */
#pragma once

#include "bvh/box.h"
#include "bvh/wide.h"

/* Gives each of `count` boxes a slot of its own. The slots that are left follow those. */
void slots_assign(const Box *boxes, int count, uint8_t slots[BVH_WIDTH]);
