/* The options that only heliograph batch has. */
#pragma once

#include "heliograph.h"

typedef struct Shard {
    uint32_t index, count; /* This process takes every asset whose place % count is index. */
} Shard;

typedef struct BatchRequest {
    Shard shard;
    const char *folder, *list_path, *poses_path;
    HelioLayoutOptions layout; /* Its size and field of view come from the settings. */
    HelioPoseFormat pose_format;
    bool has_holdout;
    uint32_t holdout;
    bool no_normalize, punctual_lights;
    bool replace, dry_run;
    double timeout_seconds;
    double memory_gibibytes; /* 0 is automatic. */
} BatchRequest;
