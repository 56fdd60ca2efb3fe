/* The one process that holds the devices: the CPU, the GPU that was named, or else every GPU. It
 * takes orders until it is killed. */
#pragma once

#include "plan.h"
#include "process.h"

/* Its first message is READY or FATAL. A failure to start sets errno. */
bool render_process_start(Child *child, const Plan *plan);

/* Makes the options name the device that a READY message reports. */
void render_process_settle(HelioRenderOptions *options, const HelioRenderStats *ready);
