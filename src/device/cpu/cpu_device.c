/* The CPU as a device: its instruction set, its memory and its pixel kernels. */
#include "device/cpu/cpu_device.h"

#include <stdio.h>

#define STEPS_PER_TASK 256U
#define ROWS_PER_TASK LARGE_SQUARE
#define ALLOCATION_ALIGNMENT 64U

static InstructionSet instruction_set(HelioInstructionSet wanted)
{
    InstructionSet sets[] = {
        [HELIO_ISA_PORTABLE] = {"portable code",
                                {&cpu_kernels_portable},
                                cpu_pixel_kernel_portable,
                                cpu_convolve_strip_portable},
        [HELIO_ISA_AVX2] = {.name = "AVX2"},
        [HELIO_ISA_AVX512] = {.name = "AVX-512"},
    };
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        sets[HELIO_ISA_AVX2] =
            (InstructionSet){"AVX2",
                             {&cpu_kernels_avx2_lit, &cpu_kernels_avx2_lamps,
                              &cpu_kernels_avx2_glass, &cpu_kernels_avx2_shapes, &cpu_kernels_avx2},
                             cpu_pixel_kernel_avx2,
                             cpu_convolve_strip_avx2};
        if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512bw"))
            sets[HELIO_ISA_AVX512] = (InstructionSet){
                "AVX-512",
                {&cpu_kernels_avx512_lit, &cpu_kernels_avx512_lamps, &cpu_kernels_avx512_glass,
                 &cpu_kernels_avx512_shapes, &cpu_kernels_avx512},
                cpu_pixel_kernel_avx512,
                cpu_convolve_strip_avx512};
    }
#endif
    if (wanted != HELIO_ISA_AUTO)
        return sets[wanted];
    size_t widest = HELIO_ISA_AVX512;
    while (!sets[widest].tiers[0])
        widest--;
    return sets[widest];
}

bool cpu_device_info(const HelioDeviceOptions *options, HelioDeviceInfo *out, HelioError *error)
{
    const InstructionSet set = instruction_set(options->instruction_set);
    if (!set.tiers[0])
        return error_set(error, HELIO_DEVICE_ERROR, "this CPU lacks %s; use isa=auto", set.name);
    const uint32_t threads =
        options->thread_count ? options->thread_count : helio_available_cores();
    *out = (HelioDeviceInfo){
        .id = "cpu",
        .memory_bytes = memory_available(),
    };
    snprintf(out->description, sizeof out->description, "%u thread%s, %s", threads,
             threads == 1 ? "" : "s", set.name);
    return true;
}

static void release(Device *device, DeviceMemory *memory)
{
    (void)device;
    free(memory->block);
    *memory = (DeviceMemory){0};
}

/* calloc's pages cost nothing until they are used, but its alignment is too small. */
static bool reserve(Device *device, DeviceMemory *memory, size_t size, MemoryFlags flags,
                    HelioError *error)
{
    if (memory->address && size <= memory->size) {
        memset(memory->address, 0, (flags & MEMORY_ZEROED) ? size : 0);
        return true;
    }
    release(device, memory);
    char *block = memory_zeroed(size + ALLOCATION_ALIGNMENT, 1);
    if (!block)
        return error_out_of_memory(error);
    *memory = (DeviceMemory){block + (-(uintptr_t)block & (ALLOCATION_ALIGNMENT - 1)), size, block};
    return true;
}

static bool load(Device *device, CompiledScene *scene, HelioError *error)
{
    CpuDevice *cpu = (CpuDevice *)device;
    cpu->scene = scene->kernel;
    device->rays = cpu->lockstep_hits = 0;
    return cpu_start_pixels(cpu, error) && device_load_worlds(device, scene->worlds, error);
}

static bool trace(Device *device, const Query *queries, size_t count, bool are_shadows,
                  Search *results, HelioError *error)
{
    (void)error;
    const CpuDevice *cpu = (CpuDevice *)device;
    cpu_kernels_for(cpu, &cpu->scene)->trace(&cpu->scene, queries, count, are_shadows, results);
    return true;
}

typedef struct PixelKernelRun {
    const CpuDevice *cpu;
    const PixelKernel *args;
    atomic_uint_least64_t rays;
} PixelKernelRun;

static void pixel_kernel_task(void *context, size_t index)
{
    PixelKernelRun *pass = context;
    const uint32_t begin = (uint32_t)index * STEPS_PER_TASK;
    const uint32_t end = min_uint(begin + STEPS_PER_TASK, pass->args->count);
    if (!device_is_interrupted(&pass->cpu->base))
        pass->rays += pass->cpu->set.pixel_kernel(&pass->cpu->scene, pass->args, begin, end);
}

static bool launch_pixel_kernel(Device *device, const PixelKernel *args, HelioError *error)
{
    if (!device_refresh_worlds(device, error))
        return false;
    PixelKernelRun pass = {(CpuDevice *)device, args, 0};
    pool_for(device->pool, (args->count + STEPS_PER_TASK - 1) / STEPS_PER_TASK, pixel_kernel_task,
             &pass);
    device->rays += pass.rays;
    return device_check_interrupt(device, error);
}

typedef struct ConvolutionRun {
    const CpuDevice *cpu;
    const Convolution *layer;
} ConvolutionRun;

static void convolution_task(void *context, size_t strip)
{
    const ConvolutionRun *run = context;
    if (!device_is_interrupted(&run->cpu->base))
        run->cpu->set.convolve_strip(run->layer, (uint32_t)strip);
}

static bool convolve(Device *device, const Convolution *layer, HelioError *error)
{
    const uint32_t rows = layer->kind == NETWORK_CONVOLVE ? winograd_side(layer->level) : 1;
    pool_for_small(device->pool, (size_t)layer->views * divide_up(layer->height, rows),
                   ROWS_PER_TASK / rows, convolution_task,
                   &(ConvolutionRun){(CpuDevice *)device, layer});
    return device_check_interrupt(device, error);
}

static bool clear(Device *device, void *address, size_t size, HelioError *error)
{
    (void)device;
    (void)error;
    memset(address, 0, size);
    return true;
}

static bool copy(Device *device, void *to, const void *from, size_t size, HelioError *error)
{
    (void)device;
    (void)error;
    memcpy(to, from, size);
    return true;
}

static uint32_t most_film_pixels(Device *device, uint64_t wanted)
{
    (void)device;
    (void)wanted;
    return 1U << 18;
}

static void destroy(Device *device)
{
    release(device, &((CpuDevice *)device)->tile_contents);
    free(device);
}

static const DeviceMethods cpu_methods = {
    .kind = HELIO_DEVICE_CPU,
    .layout = &cpu_bvh_layout,
    .most_film_pixels = most_film_pixels,
    .load = load,
    .render = cpu_render,
    .render_part = cpu_render_part,
    .mark_part = cpu_mark_part,
    .trace = trace,
    .launch = launch_pixel_kernel,
    .convolve = convolve,
    .reserve = reserve,
    .release = release,
    .clear = clear,
    .upload = copy,
    .download = copy,
    .destroy = destroy,
};

Device *cpu_device_open(const HelioDeviceOptions *options, HelioError *error)
{
    HelioDeviceInfo info;
    if (!cpu_device_info(options, &info, error))
        return NULL;
    CpuDevice *cpu = malloc(sizeof *cpu);
    if (!cpu) {
        error_out_of_memory(error);
        return NULL;
    }
    *cpu = (CpuDevice){
        .base = {.methods = &cpu_methods,
                 .info = info,
                 .first_batch_paths = 1U << 16,
                 .scene = &cpu->scene},
        .set = instruction_set(options->instruction_set),
    };
    return &cpu->base;
}
