/* The options that only heliograph batch has. */
#pragma once

#include "heliograph.h"

typedef struct Shard {
    uint32_t index, count; /* This process takes every asset whose place % count is index. */
} Shard;

typedef struct BatchRequest {
    Shard shard;
} BatchRequest;
