/* A GPU's memory for tensors. They outlive their Device, so they keep only its CUDA context. */
#pragma once

#include "base/error.h"

typedef struct Device Device;

typedef struct TensorMemory {
    void *(*context_of)(const Device *device);
    /* Waits for the device's own queued work. */
    bool (*finish)(Device *device, HelioError *error);

    /* As the device's own download, but quicker for many megabytes. */
    bool (*download)(Device *device, void *data, const void *address, size_t size,
                     HelioError *error);

    bool (*allocate)(void *context, void **address, size_t size, HelioError *error);
    void (*free)(void *context, void *address); /* It waits for all of the GPU's work. */
    /* Either address may be the host's. It waits for the default stream, and for the copy. */
    bool (*copy)(void *context, void *to, const void *from, size_t size, HelioError *error);

    /* A fence is passed once the work that was queued on any stream when it was set is done. The
     * first setting makes it, from NULL. */
    bool (*set_fence)(void *context, void **fence, HelioError *error);
    bool (*is_fence_passed)(void *context, void *fence);
    bool (*wait_for_fence)(void *context, void *fence, HelioError *error);
    void (*free_fence)(void *context, void *fence);
} TensorMemory;
