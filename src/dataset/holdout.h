/* Which cameras are kept out of training. A camera is held out with all its frames. */
#pragma once

#include "heliograph.h"

typedef enum Split {
    SPLIT_ALL,
    SPLIT_TRAINING,
    SPLIT_HELD_OUT, /* Serves for both validation and testing. */
} Split;

typedef struct Holdout {
    const HelioViewList *views;
    uint32_t camera_count, held_count;
} Holdout;

Holdout holdout_of(const HelioPoses *poses);

bool split_has_view(Split split, const Holdout *holdout, uint32_t view);
