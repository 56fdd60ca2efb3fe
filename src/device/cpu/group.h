/* Paths that go through each stage together, so that a CPU can put them in SIMD lanes, overlap
 * their waits for memory and guess their branches. */
#pragma once

#include "kernel/path.h"

#define GROUP_PATHS 32U

typedef struct Member {
    alignas(32) Path path;
    Hit hit;
} Member;

typedef struct Group {
    Member *members[GROUP_PATHS];
    uint32_t count;
} Group;
