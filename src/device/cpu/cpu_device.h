/* The CPU as a device, shared by the files of this folder. */
#pragma once

#include "device/cpu/kernels.h"
#include "device/device.h"

typedef struct InstructionSet {
    const char *name;
    /* Fastest first, up to one that has every feature. All are NULL when this CPU cannot run it. */
    const CpuKernels *tiers[5];
    CpuPixelKernel *pixel_kernel;
    CpuConvolveStrip *convolve_strip;
} InstructionSet;

typedef struct CpuDevice {
    Device base;
    InstructionSet set;
    KernelScene scene;
    DeviceMemory tile_contents; /* A TileContent of pixels.c for each tile, in one byte. */
    uint64_t lockstep_hits; /* Shaded since the last load. Tests read it, to see that some were. */
} CpuDevice;

/* The fastest that have all of a world's features. */
static inline const CpuKernels *cpu_kernels_for(const CpuDevice *cpu, const KernelScene *world)
{
    const CpuKernels *const *tier = cpu->set.tiers;
    while (world->features & ~(*tier)->features)
        tier++;
    return *tier;
}

/* Forgets which tiles were empty in the previous render. */
bool cpu_start_pixels(CpuDevice *cpu, HelioError *error);

bool cpu_render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error);
bool cpu_render_part(Device *device, uint32_t first_sample, uint32_t count, PixelRange pixels,
                     HelioError *error);
void cpu_mark_part(const Device *device, PixelRange pixels, uint32_t mark, uint32_t *marks);
