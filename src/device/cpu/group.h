/* Paths that go through each stage together, so that a CPU can put them in SIMD lanes, overlap
 * their memory accesses and predict their branches. */
#pragma once

#include "kernel/integrator/direct_light.h"

#define GROUP_PATHS 32U

typedef struct PathSlot {
    alignas(32) Hit hit;
    Path path;
} PathSlot;

typedef struct Group {
    PathSlot *slots[GROUP_PATHS];
    uint32_t count;
} Group;
