/* A GPU as a device: it holds a copy of the compiled scene. */
#include "device/cuda/cuda_device.h"

#include "device/cuda/geometry_copy.h"

/* The paths of a first batch. A card with few multiprocessors gets fewer, so that it can be stopped
 * as soon as a large one, and a desktop's watchdog does not end the kernel. */
#define FIRST_PATHS_A_MULTIPROCESSOR (1U << 17)
#define MOST_FIRST_PATHS (1U << 24)

#define LEAST_FILM_PIXELS (1U << 16) /* That views may share, however little memory is free. */

/* Copies the bytes that have changed since the last time, or all of them into new memory. */
static bool update_buffer(Device *device, DeviceMemory *memory, Buffer *host, HelioError *error)
{
    cuda_release_if_wasteful(device, memory, host->capacity);
    if (memory->size < host->capacity)
        buffer_note_change(host, 0, host->size);
    const size_t begin = host->unchanged_head;
    const size_t end = host->size - host->unchanged_tail;
    return begin >= end || (cuda_reserve(device, memory, host->capacity, 0, error) &&
                            cuda_upload(device, (char *)memory->address + begin,
                                        (const char *)host->data + begin, end - begin, error));
}

static bool update_buffers(CudaDevice *gpu, CompiledScene *scene, HelioError *error)
{
    for (int i = FIRST_DEVICE_BUFFER; i < BUFFER_COUNT; i++) {
        Buffer *host = &scene->buffers[i];
        if (gpu->buffer_scenes[i] != scene)
            buffer_note_change(host, 0, host->size);
        gpu->buffer_scenes[i] = scene;
        if (!update_buffer(&gpu->base, &gpu->buffers[i], host, error))
            return false;
        host->unchanged_head = host->unchanged_tail = host->size;
    }
    return true;
}

/* CUDA loads a kernel on first use, which would take longer than most pixel kernels run. */
static bool load_pixel_kernels(const CudaDevice *gpu, HelioError *error)
{
    bool ok = true;
    for (int i = 0;
         ok && i < FIRST_TRACING_KERNEL && (gpu->scene.kernel.features & FEATURE_DENOISING); i++)
        ok = cuda_load_kernel(gpu_pixel_kernels[i], error);
    return ok;
}

static bool load_scene(Device *device, CompiledScene *scene, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    SharedArrays *shared = &scene->assets->geometry.arrays;
    if (!cuda_update_geometry(gpu, shared, error) || !update_buffers(gpu, scene, error) ||
        !cuda_update_assets(gpu, scene, error))
        return false;
    void *addresses[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        addresses[i] = scene->buffers[i].size > 0 ? gpu->buffers[i].address : NULL;
    gpu->techniques = scene->techniques;
    gpu->scene = (GpuScene){
        .kernel = scene->kernel,
        .counters = gpu->scratch[SCRATCH_COUNTERS].address,
    };
    kernel_scene_bind(&gpu->scene.kernel, addresses);
    cuda_bind_geometry(gpu, shared, &gpu->scene.kernel);
    cuda_bind_assets(gpu, film_textures(scene, film_world_count(scene)), &gpu->scene.kernel);
    gpu->scene.kernel.tables = gpu->scratch[SCRATCH_TABLES].address;
    device->rays = 0;
    if (!device_load_worlds(device, scene->worlds, error))
        return false;
    for (size_t i = 0; i < film_world_count(scene); i++)
        cuda_bind_assets(gpu, film_textures(scene, i), &scene->worlds->kernels.items[i]);
    return load_pixel_kernels(gpu, error);
}

/* The results are cleared first, because the kernel does not write their padding. */
static bool search(Device *device, const Query *queries, size_t count, bool are_shadows,
                   Search *results, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    DeviceMemory *input = &gpu->scratch[SCRATCH_INPUT];
    DeviceMemory *output = &gpu->scratch[SCRATCH_OUTPUT];
    uint32_t threads = (uint32_t)count;
    void *arguments[] = {&gpu->scene, &input->address, &threads, &are_shadows, &output->address};
    return cuda_store(device, input, queries, count * sizeof *queries, error) &&
           cuda_reserve(device, output, count * sizeof *results, MEMORY_ZEROED, error) &&
           cuda_launch(gpu, gpu_utilities.search, threads, DEFAULT_BLOCK_THREADS, arguments,
                       error) &&
           cuda_download(device, results, output->address, count * sizeof *results, error);
}

static void release_all(CudaDevice *gpu)
{
    Device *device = &gpu->base;
    for (int i = 0; i < BUFFER_COUNT; i++)
        cuda_release(device, &gpu->buffers[i]);
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++)
        cuda_release(device, &gpu->geometry[i]);
    for (int i = 0; i < SCRATCH_COUNT; i++)
        cuda_release(device, &gpu->scratch[i]);
    cuda_release_assets(gpu);
    cuda_release_rigs(device, &gpu->rigs);
    if (gpu->bulk_staging)
        cudaFreeHost(gpu->bulk_staging);
    if (gpu->staging)
        cudaFreeHost(gpu->staging);
    if (gpu->stream)
        cudaStreamDestroy(gpu->stream);
}

/* ---- The methods, each of which may be called on any thread ---------------------------------- */

static bool load(Device *device, CompiledScene *scene, HelioError *error)
{
    return cuda_enter(device, error) && cuda_leave(load_scene(device, scene, error));
}

static bool render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error)
{
    return device_refresh_worlds(device, error) && cuda_enter(device, error) &&
           cuda_leave(cuda_render(device, first_sample, count, error));
}

static bool trace(Device *device, const Query *queries, size_t count, bool are_shadows,
                  Search *results, HelioError *error)
{
    return cuda_enter(device, error) &&
           cuda_leave(search(device, queries, count, are_shadows, results, error));
}

static bool launch(Device *device, const PixelKernel *args, HelioError *error)
{
    return device_refresh_worlds(device, error) && cuda_enter(device, error) &&
           cuda_leave(cuda_run_pixel_kernel(device, args, error));
}

static bool convolve(Device *device, const Convolution *layer, HelioError *error)
{
    return cuda_enter(device, error) && cuda_leave(cuda_convolve(device, layer, error));
}

static void *stream(Device *device)
{
    return ((CudaDevice *)device)->stream;
}

static bool reserve(Device *device, DeviceMemory *memory, size_t size, MemoryFlags flags,
                    HelioError *error)
{
    return cuda_enter(device, error) &&
           cuda_leave(cuda_reserve(device, memory, size, flags, error));
}

static void release(Device *device, DeviceMemory *memory)
{
    if (cuda_enter(device, NULL)) {
        cuda_release(device, memory);
        cuda_leave(true);
    }
}

static bool clear(Device *device, void *address, size_t size, HelioError *error)
{
    return cuda_enter(device, error) && cuda_leave(cuda_clear(device, address, size, error));
}

static bool upload(Device *device, void *address, const void *data, size_t size, HelioError *error)
{
    return cuda_enter(device, error) &&
           cuda_leave(cuda_upload_bulk((CudaDevice *)device, address, data, size, error));
}

static bool download(Device *device, void *data, const void *address, size_t size,
                     HelioError *error)
{
    return cuda_enter(device, error) &&
           cuda_leave(cuda_download(device, data, address, size, error));
}

static uint32_t most_film_pixels(Device *device, uint64_t wanted)
{
    CudaDevice *gpu = (CudaDevice *)device;
    if (wanted > gpu->film_pixels && gpu->film_pixels < device->first_batch_paths &&
        cuda_enter(device, NULL)) {
        cuda_allow_larger_film(gpu, wanted);
        cuda_leave(true);
    }
    return gpu->film_pixels;
}

static void destroy(Device *device)
{
    CudaDevice *gpu = (CudaDevice *)device;
    if (gpu->context && cuda_enter(device, NULL)) {
        release_all(gpu);
        cuda_leave(true);
    }
    free(gpu);
}

static const DeviceMethods cuda_methods = {
    .kind = HELIO_DEVICE_CUDA,
    .layout = &gpu_bvh_layout,
    .bvh_builder = &cuda_bvh_builder,
    .tensor_memory = &cuda_tensor_memory,
    .most_film_pixels = most_film_pixels,
    .load = load,
    .render = render,
    .trace = trace,
    .launch = launch,
    .convolve = convolve,
    .pose = cuda_pose,
    .reserve = reserve,
    .release = release,
    .clear = clear,
    .upload = upload,
    .download = download,
    .enter = cuda_enter,
    .leave = cuda_leave,
    .stream = stream,
    .destroy = destroy,
};

/* ---- Opening ------------------------------------------------------------------------------- */

/* Loading one kernel shows whether this build has code that the GPU can run. */
static bool start(CudaDevice *gpu, HelioError *error)
{
    return cuda_load_kernel(gpu_pixel_kernels[PIXEL_DEVELOP], error) &&
           cuda_check(cudaDeviceGetAttribute(&gpu->multiprocessors, cudaDevAttrMultiProcessorCount,
                                             (int)gpu->base.index),
                      "asking about a GPU", error) &&
           cuda_check(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking), "starting",
                      error) &&
           cuda_check(cudaMallocHost((void **)&gpu->staging, STAGING_BYTES), "starting", error) &&
           cuda_store(&gpu->base, &gpu->scratch[SCRATCH_TABLES], &kernel_tables,
                      sizeof kernel_tables, error) &&
           cuda_reserve(&gpu->base, &gpu->scratch[SCRATCH_COUNTERS], sizeof(GpuCounters), 0, error);
}

Device *cuda_device_open(const HelioDeviceOptions *options, uint32_t index, HelioError *error)
{
    HelioDeviceInfo info;
    if (!cuda_device_info(index, &info, error))
        return NULL;
    CudaDevice *gpu = malloc(sizeof *gpu);
    if (!gpu) {
        error_out_of_memory(error);
        return NULL;
    }
    const uint32_t asked = options->block[0] * options->block[1];
    *gpu = (CudaDevice){
        .base = {.methods = &cuda_methods,
                 .info = info,
                 .index = index,
                 .scene = &gpu->scene.kernel},
        .block_threads =
            asked ? (asked + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE : DEFAULT_BLOCK_THREADS,
        .unified_film = options->unified_film,
        .film_pixels = LEAST_FILM_PIXELS,
    };
    Device *device = &gpu->base;
    if (!cuda_find_context(gpu, error) || !cuda_enter(device, error) ||
        !cuda_leave(start(gpu, error))) {
        error_prepend(error, "%s (%s): ", info.id, info.description);
        destroy(device);
        return NULL;
    }
    device->first_batch_paths =
        min_uint(gpu->multiprocessors * FIRST_PATHS_A_MULTIPROCESSOR, MOST_FIRST_PATHS);
    return device;
}
