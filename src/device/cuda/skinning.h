/* Morphing and skinning on a GPU. It keeps each large rig at rest, is sent only the joints and the
 * weights, and gives the posed vertices back to the host, which measures the scene from them. */
#pragma once

#include "device/device.h"

#define MOST_RIG_COPIES 64

typedef struct RigCopy {
    uint64_t key;
    uint64_t last_use;   /* By the clock. It is 0 in an empty place. */
    DeviceMemory memory; /* Empty until the rig is posed a second time. */
} RigCopy;

/* A zeroed one is empty. */
typedef struct RigCopies {
    RigCopy copies[MOST_RIG_COPIES];
    uint64_t clock; /* Counts the poses that were worth doing here. */
    DeviceMemory work, joints;
    char *pinned; /* The host's copy of `work`. */
    size_t pinned_size;
} RigCopies;

/* The DeviceMethod `pose`. */
bool cuda_pose(Device *device, const PoseJob *job, Skinning *out);

/* Call it between cuda_enter and cuda_leave. */
void cuda_release_rigs(Device *device, RigCopies *rigs);
