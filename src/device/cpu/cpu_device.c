/* The CPU as a device: picks an instruction set, and shares tiles out among threads. */
#include "device/cpu/kernels.h"
#include "device/device.h"
#include "device/film.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define TILE_SIDE 8U
#define QUERIES_PER_TASK 4096U

typedef struct CpuDevice {
    Device base;
    ThreadPool *pool;
    const CpuKernels *kernels;
    CpuScene scene;
    FilmPixel *film;
    Hit *first_hits;
} CpuDevice;

typedef struct InstructionSet {
    const char *name;
    const CpuKernels *kernels; /* NULL when this CPU cannot run it. */
} InstructionSet;

static InstructionSet instruction_set(HelioInstructionSet wanted)
{
    InstructionSet sets[] = {
        [HELIO_ISA_PORTABLE] = {"portable code", &cpu_kernels_portable},
        [HELIO_ISA_AVX2] = {"AVX2", NULL},
        [HELIO_ISA_AVX512] = {"AVX-512", NULL},
    };
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        sets[HELIO_ISA_AVX2].kernels = &cpu_kernels_avx2;
        if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512bw"))
            sets[HELIO_ISA_AVX512].kernels = &cpu_kernels_avx512;
    }
#endif
    if (wanted != HELIO_ISA_AUTO)
        return sets[wanted];
    size_t widest = HELIO_ISA_AVX512;
    while (!sets[widest].kernels)
        widest--;
    return sets[widest];
}

bool cpu_device_info(const HelioDeviceOptions *options, HelioDeviceInfo *out, HelioError *error)
{
    const InstructionSet set = instruction_set(options->instruction_set);
    if (!set.kernels)
        return error_set(error, HELIO_DEVICE_ERROR, "this CPU lacks %s; use isa=auto", set.name);
    const uint32_t threads = options->thread_count ? options->thread_count : pool_available_cores();
    *out = (HelioDeviceInfo){
        .id = "cpu",
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
    };
    snprintf(out->description, sizeof out->description, "%u thread%s, %s", threads,
             threads == 1 ? "" : "s", set.name);
    return true;
}

static size_t pixel_count(const CpuDevice *cpu)
{
    return (size_t)cpu->scene.kernel.width * cpu->scene.kernel.height;
}

static bool load_geometry(Device *device, const CompiledScene *scene, HelioError *error)
{
    (void)error;
    ((CpuDevice *)device)->scene = (CpuScene){
        .kernel = scene->kernel,
        .tree = scene->buffers[BUFFER_NODES].data,
        .root = scene->world_root,
    };
    return true;
}

static bool load_view(Device *device, const CompiledScene *scene, HelioError *error)
{
    CpuDevice *cpu = (CpuDevice *)device;
    cpu->scene.kernel = scene->kernel;
    cpu->scene.first_hits = NULL;
    device->rays = 0;
    free(cpu->film);
    cpu->film = calloc(pixel_count(cpu), sizeof *cpu->film);
    return cpu->film || error_out_of_memory(error);
}

typedef struct TilePass {
    CpuDevice *cpu;
    uint32_t first_sample, sample_count; /* No samples: fill the cache of first hits. */
    uint32_t tiles_across;
    atomic_uint_least64_t rays;
} TilePass;

static void tile_task(void *context, size_t index)
{
    TilePass *pass = context;
    const CpuDevice *cpu = pass->cpu;
    const uint32_t left = (uint32_t)(index % pass->tiles_across) * TILE_SIDE;
    const uint32_t top = (uint32_t)(index / pass->tiles_across) * TILE_SIDE;
    const Tile tile = {
        .left = left,
        .top = top,
        .right = min_uint(left + TILE_SIDE, cpu->scene.kernel.width),
        .bottom = min_uint(top + TILE_SIDE, cpu->scene.kernel.height),
        .first_sample = pass->first_sample,
        .sample_count = pass->sample_count,
    };
    pass->rays += pass->sample_count > 0
                      ? cpu->kernels->render_tile(&cpu->scene, &tile, cpu->film)
                      : cpu->kernels->trace_first_hits(&cpu->scene, &tile, cpu->first_hits);
}

static void run_tiles(CpuDevice *cpu, uint32_t first_sample, uint32_t count)
{
    const uint32_t across = (cpu->scene.kernel.width + TILE_SIDE - 1) / TILE_SIDE;
    const uint32_t down = (cpu->scene.kernel.height + TILE_SIDE - 1) / TILE_SIDE;
    TilePass pass = {cpu, first_sample, count, across, 0};
    pool_for(cpu->pool, (size_t)across * down, tile_task, &pass);
    cpu->base.rays += pass.rays;
}

static bool cache_first_hits(Device *device, HelioError *error)
{
    CpuDevice *cpu = (CpuDevice *)device;
    free(cpu->first_hits);
    cpu->first_hits = calloc(pixel_count(cpu), sizeof *cpu->first_hits);
    if (!cpu->first_hits)
        return error_out_of_memory(error);
    run_tiles(cpu, 0, 0);
    cpu->scene.first_hits = cpu->first_hits;
    return true;
}

static bool render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error)
{
    (void)error;
    run_tiles((CpuDevice *)device, first_sample, count);
    return true;
}

static bool read_film(Device *device, uint32_t samples, float *pixels, HelioError *error)
{
    (void)error;
    const CpuDevice *cpu = (CpuDevice *)device;
    film_resolve_on_host(&cpu->scene.kernel, cpu->film, samples, cpu->pool, pixels);
    return true;
}

typedef struct QueryPass {
    const CpuDevice *cpu;
    const Query *queries;
    size_t count;
    bool are_shadows;
    Search *results;
} QueryPass;

static void query_task(void *context, size_t index)
{
    const QueryPass *pass = context;
    const size_t begin = index * QUERIES_PER_TASK;
    const size_t rest = pass->count - begin;
    pass->cpu->kernels->trace(&pass->cpu->scene, pass->queries + begin,
                              rest < QUERIES_PER_TASK ? rest : QUERIES_PER_TASK, pass->are_shadows,
                              pass->results + begin);
}

static bool trace(Device *device, const Query *queries, size_t count, bool are_shadows,
                  Search *results, HelioError *error)
{
    (void)error;
    QueryPass pass = {(CpuDevice *)device, queries, count, are_shadows, results};
    pool_for(pass.cpu->pool, (count + QUERIES_PER_TASK - 1) / QUERIES_PER_TASK, query_task, &pass);
    return true;
}

static void destroy(Device *device)
{
    CpuDevice *cpu = (CpuDevice *)device;
    free(cpu->film);
    free(cpu->first_hits);
    free(cpu);
}

static const DeviceMethods cpu_methods = {
    .layout = &cpu_tree_layout,
    .first_batch_paths = 1U << 16,
    .load_geometry = load_geometry,
    .load_view = load_view,
    .cache_first_hits = cache_first_hits,
    .render = render,
    .read_film = read_film,
    .trace = trace,
    .destroy = destroy,
};

Device *cpu_device_open(const HelioDeviceOptions *options, ThreadPool *pool, HelioError *error)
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
        .base = {.methods = &cpu_methods, .info = info},
        .pool = pool,
        .kernels = instruction_set(options->instruction_set).kernels,
    };
    return &cpu->base;
}
