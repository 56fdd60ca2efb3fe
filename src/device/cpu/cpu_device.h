/* The CPU as a device, shared by the files of this folder. */
#pragma once

#include "device/cpu/kernels.h"
#include "device/device.h"

typedef struct InstructionSet {
    const char *name;
    const CpuKernels *kernels;       /* NULL when this CPU cannot run it. */
    const CpuKernels *small_kernels; /* Quicker, for a scene with no more than their features. */
    CpuPixelKernel *pixel_kernel;
} InstructionSet;

typedef struct CpuDevice {
    Device base;
    ThreadPool *pool;
    InstructionSet set;
    const CpuKernels *kernels;
    CpuScene scene;
    DeviceMemory first_hits, tile_contents;
    bool has_first_hits;
    uint64_t lockstep_hits; /* Shaded since the last load. Tests read it, to see that some were. */
} CpuDevice;

/* Forgets what was known of the last view's pixels. */
bool cpu_start_pixels(CpuDevice *cpu, HelioError *error);

bool cpu_cache_first_hits(Device *device, HelioError *error);
bool cpu_render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error);
bool cpu_render_part(Device *device, uint32_t first_sample, uint32_t count, PixelRange pixels,
                     HelioError *error);
void cpu_mark_part(const Device *device, PixelRange pixels, uint32_t mark, uint32_t *marks);
