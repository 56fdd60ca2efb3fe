/* Assigns a wide node's inner children to slots, so that the octant of a ray's direction alone
 * gives a nearly front-to-back order. */
#pragma once

#include "bvh/box.h"
#include "bvh/wide.h"

/* Gives each of `count` boxes its own slot. The rest of `slots` lists the unused ones. */
void slots_assign(const Box *boxes, int count, uint8_t slots[BVH_WIDTH]);
