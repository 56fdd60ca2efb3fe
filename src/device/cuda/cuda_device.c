/* A GPU as a device: it holds a copy of the compiled scene. */
#include "device/cuda/cuda_device.h"

/* Copies the bytes that have changed since the last time, or all of them into new memory. */
static bool update_buffer(CudaDevice *gpu, DeviceMemory *memory, Buffer *host, HelioError *error)
{
    cuda_release_if_wasteful(gpu, memory, host->capacity);
    if (memory->size < host->capacity)
        buffer_note_change(host, 0, host->size);
    const size_t begin = host->unchanged_head;
    const size_t end = host->size - host->unchanged_tail;
    return begin >= end || (cuda_reserve(gpu, memory, host->capacity, error) &&
                            cuda_write(gpu, (char *)memory->address + begin,
                                       (const char *)host->data + begin, end - begin, error));
}

static bool update_buffers(CudaDevice *gpu, CompiledScene *scene, HelioError *error)
{
    for (int i = FIRST_DEVICE_BUFFER; i < BUFFER_COUNT; i++) {
        Buffer *host = &scene->buffers[i];
        const bool ok = i == BUFFER_TEXTURES ? host->unchanged_head == host->size ||
                                                   cuda_upload_textures(gpu, host, error)
                                             : update_buffer(gpu, &gpu->buffers[i], host, error);
        if (!ok)
            return false;
        host->unchanged_head = host->unchanged_tail = host->size;
    }
    return true;
}

static bool upload_environment(CudaDevice *gpu, const CompiledScene *scene, HelioError *error)
{
    if (!(scene->kernel.features & FEATURE_ENVIRONMENT_MAP) ||
        gpu->environment_version == scene->environment.version)
        return true;
    const HelioImage *map = &scene->environment.image;
    DeviceImage *image = &gpu->environment;
    if (!cuda_image_reserve(gpu, image, map->width, map->height, 4 * sizeof(float), error) ||
        !cuda_image_write(gpu, image, 0, 0, map->pixels, map->width, map->height, error))
        return false;
    gpu->environment_version = scene->environment.version;
    return true;
}

/* Kernels load on first use, which would take longer than most pixel kernels do. */
static bool load_pixel_kernels(const CudaDevice *gpu, HelioError *error)
{
    bool ok = true;
    for (int i = 0;
         ok && i < FIRST_TRACING_KERNEL && (gpu->scene.kernel.features & FEATURE_DENOISING); i++)
        ok = cuda_load_kernel(gpu_pixel_kernels[i], error);
    return ok;
}

static bool load(Device *device, CompiledScene *scene, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    if (!cuda_select(gpu, error) || !update_buffers(gpu, scene, error) ||
        !upload_environment(gpu, scene, error))
        return false;
    void *addresses[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        addresses[i] = scene->buffers[i].size > 0 ? gpu->buffers[i].address : NULL;
    gpu->techniques = scene->techniques;
    gpu->scene = (GpuScene){
        .kernel = compiled_scene_bind(scene, addresses),
        .nodes = addresses[BUFFER_NODES],
        .primitives = addresses[BUFFER_LEAVES],
        .root = scene->world_root,
        .counters = gpu->scratch[SCRATCH_COUNTERS].address,
    };
    gpu->scene.kernel.atlas = gpu->atlas.object;
    gpu->scene.kernel.tables = gpu->scratch[SCRATCH_TABLES].address;
    gpu->scene.kernel.environment.texels.texture_object = gpu->environment.object;
    device->rays = 0;
    return load_pixel_kernels(gpu, error) && cuda_wait(gpu, "uploading", error);
}

static bool cache_first_hits(Device *device, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    DeviceMemory *hits = &gpu->scratch[SCRATCH_FIRST_HITS];
    void *arguments[] = {&gpu->scene, &hits->address};
    if (!cuda_select(gpu, error) ||
        !cuda_reserve(gpu, hits, device_pixel_count(&gpu->base) * sizeof(Hit), error) ||
        !cuda_launch(gpu, gpu_utilities.first_hits, device_pixel_count(&gpu->base),
                     DEFAULT_BLOCK_THREADS, arguments, error))
        return false;
    gpu->scene.first_hits = hits->address;
    device->rays += device_pixel_count(&gpu->base);
    return true;
}

static bool trace(Device *device, const Query *queries, size_t count, bool are_shadows,
                  Search *results, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    DeviceMemory *input = &gpu->scratch[SCRATCH_INPUT];
    DeviceMemory *output = &gpu->scratch[SCRATCH_OUTPUT];
    uint32_t threads = (uint32_t)count;
    void *arguments[] = {&gpu->scene, &input->address, &threads, &are_shadows, &output->address};
    return cuda_select(gpu, error) &&
           cuda_upload(gpu, input, queries, count * sizeof *queries, error) &&
           cuda_reserve(gpu, output, count * sizeof *results, error) &&
           cuda_launch(gpu, gpu_utilities.search, threads, DEFAULT_BLOCK_THREADS, arguments,
                       error) &&
           cuda_download(gpu, results, output->address, count * sizeof *results, error);
}

static bool launch_pixel_kernel(Device *device, const PixelKernel *args, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    const void *kernel = args->kind == PIXEL_TRAIN_CACHE ? cuda_cache_training_kernel(gpu)
                                                         : gpu_pixel_kernels[args->kind];
    void *arguments[] = {&gpu->scene, (void *)args};
    if (!cuda_select(gpu, error) || !device_check_interrupt(device, error))
        return false;
    if (args->kind < FIRST_TRACING_KERNEL)
        return cuda_launch(gpu, kernel, args->count, DEFAULT_BLOCK_THREADS, arguments, error);
    GpuCounters counters = {0};
    const bool ok =
        cuda_clear(gpu, gpu->scene.counters, sizeof counters, error) &&
        cuda_launch(gpu, kernel, args->count, DEFAULT_BLOCK_THREADS, arguments, error) &&
        cuda_download(gpu, &counters, gpu->scene.counters, sizeof counters, error);
    device->rays += counters.rays;
    return ok;
}

static bool clear(Device *device, void *address, size_t size, HelioError *error)
{
    const CudaDevice *gpu = (CudaDevice *)device;
    return cuda_select(gpu, error) && cuda_clear(gpu, address, size, error);
}

static bool reserve(Device *device, DeviceMemory *memory, size_t size, MemoryFlags flags,
                    HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    const bool is_unified = gpu->unified_film && (flags & MEMORY_FOR_FILM);
    return cuda_select(gpu, error) &&
           (is_unified ? cuda_reserve_unified : cuda_reserve)(gpu, memory, size, error) &&
           (!(flags & MEMORY_ZEROED) || cuda_clear(gpu, memory->address, size, error));
}

static void release(Device *device, DeviceMemory *memory)
{
    CudaDevice *gpu = (CudaDevice *)device;
    cuda_select(gpu, NULL);
    cuda_release(gpu, memory);
}

static bool upload(Device *device, void *address, const void *data, size_t size, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    return cuda_select(gpu, error) && cuda_write(gpu, address, data, size, error);
}

static bool download(Device *device, void *data, const void *address, size_t size,
                     HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    return cuda_select(gpu, error) && cuda_download(gpu, data, address, size, error);
}

static void destroy(Device *device)
{
    CudaDevice *gpu = (CudaDevice *)device;
    cuda_select(gpu, NULL);
    for (int i = 0; i < BUFFER_COUNT; i++)
        cuda_release(gpu, &gpu->buffers[i]);
    for (int i = 0; i < SCRATCH_COUNT; i++)
        cuda_release(gpu, &gpu->scratch[i]);
    cuda_image_release(gpu, &gpu->atlas);
    cuda_image_release(gpu, &gpu->environment);
    if (gpu->staging)
        cudaFreeHost(gpu->staging);
    if (gpu->stream)
        cudaStreamDestroy(gpu->stream);
    free(gpu);
}

static const DeviceMethods cuda_methods = {
    .kind = HELIO_DEVICE_CUDA,
    .layout = &gpu_bvh_layout,
    .first_batch_paths = 1U << 24,
    .most_film_pixels = 1U << 21,
    .load = load,
    .cache_first_hits = cache_first_hits,
    .render = cuda_render,
    .trace = trace,
    .launch = launch_pixel_kernel,
    .reserve = reserve,
    .release = release,
    .clear = clear,
    .upload = upload,
    .download = download,
    .destroy = destroy,
};

/* Loading one kernel shows whether this build has code that the GPU can run. */
static bool start(CudaDevice *gpu, HelioError *error)
{
    return cuda_select(gpu, error) && cuda_load_kernel(gpu_pixel_kernels[PIXEL_DEVELOP], error) &&
           cuda_check(cudaDeviceGetAttribute(&gpu->multiprocessors, cudaDevAttrMultiProcessorCount,
                                             gpu->index),
                      "asking about a GPU", error) &&
           cuda_check(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking), "starting",
                      error) &&
           cuda_staging_start(gpu, error) &&
           cuda_upload(gpu, &gpu->scratch[SCRATCH_TABLES], &kernel_tables, sizeof kernel_tables,
                       error) &&
           cuda_reserve(gpu, &gpu->scratch[SCRATCH_COUNTERS], sizeof(GpuCounters), error);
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
        .base = {.methods = &cuda_methods, .info = info, .scene = &gpu->scene.kernel},
        .index = (int)index,
        .block_threads =
            asked ? (asked + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE : DEFAULT_BLOCK_THREADS,
        .unified_film = options->unified_film,
    };
    if (start(gpu, error))
        return &gpu->base;
    destroy(&gpu->base);
    return NULL;
}
