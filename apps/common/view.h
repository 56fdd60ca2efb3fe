/* The options that only heliograph view has. */
#pragma once

#include "heliograph.h"

typedef struct ViewRequest {
    uint32_t port; /* 0 takes any that is free. */
    bool no_browser;
} ViewRequest;
