#pragma once

#include "compile/light_group.h"

/* The power, place and facing of an emissive triangle or shape. The power is 0 only when it cannot
 * give any light. The more emitters there are, the less of its texture each one reads. */
LightGroup emitter_measure(const KernelScene *scene, KernelEmitter emitter, size_t emitter_count);
