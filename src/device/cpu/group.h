/* Paths that go through each stage together, so that a CPU can overlap them and guess branches. */
#pragma once

#include "kernel/path.h"

#define GROUP_PATHS 32U

typedef struct Member {
    Path path;
    Hit hit;
    const SkySample *drawn; /* `sky`, when it is ready for this hit; otherwise NULL. */
    SkySample sky;
} Member;

typedef struct Group {
    Member *members[GROUP_PATHS];
    uint32_t count;
} Group;
