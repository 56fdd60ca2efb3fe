#pragma once

#include "base/buffer.h"
#include "base/pool.h"
#include "compile/light_group.h"

/* Builds LightNodes over the lights that have any power, and a trail for every light. Their powers
 * must sum to 1. The result does not depend on the pool. False when memory runs out. */
bool light_tree_build(ThreadPool *pool, const LightGroup *lights, uint32_t count, Buffer *nodes,
                      Buffer *trails);
