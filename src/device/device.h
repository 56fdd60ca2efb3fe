/* What the renderer needs of the CPU or of a GPU. */
#pragma once

#include "compile/worlds.h"
#include "device/tensor_memory.h"
#include "kernel/geometry/search.h"
#include "kernel/pixel_kernel_data.h"
#include "scene/deform.h"

#include <stdatomic.h>
#include <unistd.h>

/* A zeroed one is empty. */
typedef struct DeviceMemory {
    void *address;
    size_t size;
    void *block; /* On the CPU, the allocation that `address` is an aligned part of. */
} DeviceMemory;

typedef enum MemoryFlags {
    MEMORY_ZEROED = 1,
    MEMORY_FOR_FILM = 2, /* On a GPU, it is unified memory if the options ask for that. */
} MemoryFlags;

/* A range of the open pixels, in an order of the device's own. Any range is spread over the whole
 * picture, so its time predicts that of the rest. */
typedef struct PixelRange {
    uint32_t begin, end;
} PixelRange;

typedef struct DeviceMethods {
    HelioDeviceKind kind;
    const BvhLayout *layout;
    const DeviceBuilder *bvh_builder;  /* NULL on the CPU. */
    const TensorMemory *tensor_memory; /* NULL on the CPU. */

    /* The size up to which views that have `wanted` pixels in all may share a film. More would gain
     * no speed, or might not fit in memory. */
    uint32_t (*most_film_pixels)(Device *device, uint64_t wanted);
    /* Copies the parts of `scene` that have changed, and borrows it until the next load. The count
     * of rays is reset, and the scene has no film until the caller attaches one. */
    bool (*load)(Device *device, CompiledScene *scene, HelioError *error);
    /* Adds these samples of every open pixel to the film. */
    bool (*render)(Device *device, uint32_t first_sample, uint32_t count, HelioError *error);
    /* The same for some of the pixels. It is NULL unless many samples of few pixels are faster. */
    bool (*render_part)(Device *device, uint32_t first_sample, uint32_t count, PixelRange pixels,
                        HelioError *error);
    /* With `render_part`: writes `mark` to the entries of those pixels, in the host's memory. */
    void (*mark_part)(const Device *device, PixelRange pixels, uint32_t mark, uint32_t *marks);
    /* Answers single queries, with the traversal that rendering uses. */
    bool (*trace)(Device *device, const Query *queries, size_t count, bool are_shadows,
                  Search *results, HelioError *error);
    /* Runs a pixel kernel, after all earlier work. A download waits for its end. */
    bool (*launch)(Device *device, const PixelKernel *args, HelioError *error);
    /* Likewise for one of the denoiser's layers. */
    bool (*convolve)(Device *device, const Convolution *layer, HelioError *error);
    /* As in Skinner. It is NULL on the CPU. */
    bool (*pose)(Device *device, const PoseJob *job, Skinning *out);

    /* Makes `memory` hold at least `size` bytes. Its content is lost. */
    bool (*reserve)(Device *device, DeviceMemory *memory, size_t size, MemoryFlags flags,
                    HelioError *error);
    void (*release)(Device *device, DeviceMemory *memory);
    bool (*clear)(Device *device, void *address, size_t size, HelioError *error);
    bool (*upload)(Device *device, void *address, const void *data, size_t size, HelioError *error);
    bool (*download)(Device *device, void *data, const void *address, size_t size,
                     HelioError *error);

    /* Between these two, another library's calls go to this GPU. The other methods need
     * neither, and leave the calling thread's CUDA context as they found it. These and the next are
     * NULL on the CPU. */
    bool (*enter)(Device *device, HelioError *error);
    bool (*leave)(bool result);      /* Returns `result`. */
    void *(*stream)(Device *device); /* The cudaStream_t that all work is queued on. */

    void (*destroy)(Device *device);
} DeviceMethods;

typedef struct DeviceWorlds {
    Worlds *host; /* Borrowed with the loaded scene; or NULL. */
    DeviceMemory block, kernels;
    KernelScene attached; /* The device's scene, when the kernels were last copied. */
} DeviceWorlds;

struct Device {
    const DeviceMethods *methods;
    ThreadPool *pool; /* Borrowed. */
    HelioDeviceInfo info;
    uint32_t index;             /* Which CUDA device. */
    uint64_t first_batch_paths; /* Enough to keep the device busy before its speed is known. */
    /* As the device's kernels see it. After a load, the renderer attaches a film and a cache. */
    KernelScene *scene;
    DeviceWorlds worlds;
    uint64_t rays;
    uint64_t memory_bytes; /* The memory that is held on a GPU. */
    /* Unless NULL, rendering and pixel kernels fail soon after it is set. */
    const atomic_bool *interrupt;
    ARRAY(DeviceMemory) allocations; /* Those in use come first. */
    size_t allocations_in_use;
    pid_t process; /* The one whose renderer opened it. */
};

/* A device's load ends with this, which copies the tables of the worlds, if there are any. */
bool device_load_worlds(Device *device, Worlds *worlds, HelioError *error);

/* A device calls this before it runs a kernel. If the host has changed the device's scene, as by
 * attaching a buffer, it passes that on to the worlds. */
bool device_refresh_worlds(Device *device, HelioError *error);

/* Sets the pointer at `address` to uninitialised memory, which lasts until device_recycle. */
bool device_allocate_bytes(Device *device, void *address, size_t size, HelioError *error);

/* Keeps what was allocated for the next picture: freeing memory would stall the whole GPU. */
void device_recycle(Device *device);

/* Points `*pointer` at `count` uninitialised items in the device's memory. */
#define device_allocate(device, pointer, count, error)                                             \
    device_allocate_bytes(device, pointer, (count) * sizeof **(pointer), error)

static inline bool device_enter(Device *device, HelioError *error)
{
    return !device->methods->enter || device->methods->enter(device, error);
}

/* Follows each device_enter that succeeded, and returns `result`. */
static inline bool device_leave(const Device *device, bool result)
{
    return device->methods->leave ? device->methods->leave(result) : result;
}

/* CUDA does not survive a fork, so a child must not call the methods of a GPU that it inherits. */
static inline bool device_check_process(const Device *device, HelioError *error)
{
    return device->methods->kind == HELIO_DEVICE_CPU || device->process == getpid() ||
           error_set(error, HELIO_DEVICE_ERROR,
                     "a renderer on a GPU cannot be used after fork; fork before the first use of "
                     "CUDA, or make a renderer on the CPU");
}

/* A task of the pool must not use it. */
static inline Skinner device_skinner(Device *device, ThreadPool *pool)
{
    return (Skinner){pool, device, device->methods->pose};
}

static inline bool device_is_interrupted(const Device *device)
{
    return device->interrupt && *device->interrupt;
}

static inline bool device_check_interrupt(const Device *device, HelioError *error)
{
    return !device_is_interrupted(device) ||
           error_set(error, HELIO_CANCELLED, "the render was interrupted");
}

static inline bool device_launch(Device *device, PixelKernel *args, PixelKernelKind kind,
                                 uint32_t count, HelioError *error)
{
    args->kind = kind;
    args->count = count;
    return device->methods->launch(device, args, error);
}

/* The number of pixels in all views together. */
static inline uint32_t device_pixel_count(const Device *device)
{
    return device->scene->width * device->scene->height * device->scene->view_count;
}

/* Traces each pixel's camera ray once, for all later samples. Their rays must all be the same. */
bool device_cache_first_hits(Device *device, HelioError *error);

/* Opens the device that the options ask for, and logs the choice. It warns when that choice passes
 * over a GPU. It borrows `pool`. */
Device *device_open(const HelioDeviceOptions *options, const HelioLog *log, ThreadPool *pool,
                    HelioError *error);
void device_close(Device *device);

Device *cpu_device_open(const HelioDeviceOptions *options, HelioError *error);
bool cpu_device_info(const HelioDeviceOptions *options, HelioDeviceInfo *out, HelioError *error);

Device *cuda_device_open(const HelioDeviceOptions *options, uint32_t index, HelioError *error);
bool cuda_device_info(uint32_t index, HelioDeviceInfo *out, HelioError *error);

/* Whether this process is offered an NVIDIA GPU, usable or not. */
bool cuda_gpu_is_present(void);
/* The same, as far as can be told without the driver's library. */
bool device_files_show_gpu(void);
