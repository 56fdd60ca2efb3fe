/* How many assets each GPU takes at once. Running out of memory ends the render process, so a GPU
 * that does so soon after a start gets half as many lanes in the next process, and at last none. A
 * GPU that has kept up for a while loses none: there, one large asset is the likelier cause. */
#pragma once

#include "process.h"

#define GPU_LANES 5U

/* In the supervisor, before each render process starts. A failure sets errno. */
bool lane_limits_prepare(void);

/* These are for the render process, in which a limit never changes. */
uint32_t lane_limit(uint32_t device);
void lane_limits_note_result(uint32_t device, const Order *order, const Message *result);
