/* A device's traversal, for pixel kernels that trace a ray at a time. */
#pragma once

#include "kernel/geometry/search.h"

typedef struct Tracer Tracer;

HELIO_KERNEL Search tracer_search(const Tracer *tracer, const Query *query, bool is_shadow);
