/* The options that only heliograph batch has. */
#pragma once

#include "heliograph.h"

typedef struct Shard {
    uint32_t index, count; /* This process takes every asset whose place % count is index. */
} Shard;

/* The options that lay cameras out, which --poses replaces. Each has a space before and after it.
 */
#define LAYOUT_OPTIONS                                                                             \
    " views layout elevation azimuth jitter above-horizon distance fit-radius ortho-height "

typedef enum DrawnFor {
    DRAWN_FOR_ASSET,
    DRAWN_FOR_VIEW,
} DrawnFor;

typedef enum Packing {
    PACKING_NONE,
    PACKING_TAR,
} Packing;

typedef struct BatchRequest {
    Shard shard;
    const char *folder, *list_path, *poses_path;
    const char *recipe, *lights; /* Each is a name or a path. */
    HelioLayoutOptions layout;   /* Its size and field of view come from the settings. */
    HelioPoseFormat pose_format;
    bool has_holdout;
    uint32_t holdout;
    bool no_normalize, punctual_lights;
    DrawnFor env_per;
    bool has_plain_color;
    double plain_color[3];
    bool export_mesh, metadata;
    Packing packing;
    bool replace, dry_run, events;
    double timeout_seconds;
    double memory_gibibytes; /* 0 is automatic. */
} BatchRequest;
