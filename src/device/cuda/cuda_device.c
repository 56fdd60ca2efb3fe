/* A GPU as a device: holds a copy of the compiled scene, and the film. */
#include "device/cuda/cuda_device.h"

#include "device/film.h"

static bool upload_buffers(CudaDevice *gpu, const CompiledScene *scene, int begin, int end,
                           HelioError *error)
{
    bool ok = cuda_select(gpu, error);
    for (int i = begin; ok && i < end; i++) {
        const Buffer *host = &scene->buffers[i];
        ok = i == BUFFER_TEXTURES
                 ? cuda_upload_textures(gpu, host, error)
                 : cuda_upload(gpu, &gpu->buffers[i], host->data, host->size, error);
    }
    return ok;
}

static bool load_geometry(Device *device, const CompiledScene *scene, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    return upload_buffers(gpu, scene, FIRST_DEVICE_BUFFER, FIRST_VIEW_BUFFER, error) &&
           cuda_upload(gpu, &gpu->scratch[SCRATCH_TABLES], &kernel_tables, sizeof kernel_tables,
                       error) &&
           cuda_reserve(gpu, &gpu->scratch[SCRATCH_COUNTERS], sizeof(GpuCounters), error);
}

static bool upload_environment(CudaDevice *gpu, const CompiledScene *scene, HelioError *error)
{
    if (!(scene->kernel.features & FEATURE_ENVIRONMENT_MAP) ||
        gpu->environment_version == scene->environment.version)
        return true;
    const HelioImage *map = &scene->environment.image;
    DeviceImage *image = &gpu->environment;
    if (!upload_buffers(gpu, scene, FIRST_ENVIRONMENT_BUFFER, BUFFER_COUNT, error) ||
        !cuda_image_reserve(gpu, image, map->width, map->height, 4 * sizeof(float), error) ||
        !cuda_image_write(gpu, image, 0, 0, map->pixels, map->width, map->height, error))
        return false;
    gpu->environment_version = scene->environment.version;
    return true;
}

static bool prepare_film(CudaDevice *gpu, HelioError *error)
{
    DeviceMemory *film = &gpu->scratch[SCRATCH_FILM];
    const size_t size = device_pixel_count(&gpu->base) * sizeof(FilmPixel);
    if (!(gpu->unified_film ? cuda_reserve_unified : cuda_reserve)(gpu, film, size, error))
        return false;
    gpu->scene.kernel.film.sums = film->address;
    gpu->base.rays = 0;
    return cuda_clear(gpu, film->address, size, error);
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

static bool load_view(Device *device, const CompiledScene *scene, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    if (!upload_buffers(gpu, scene, FIRST_VIEW_BUFFER, FIRST_ENVIRONMENT_BUFFER, error) ||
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
    return prepare_film(gpu, error) && cuda_choose_tier(gpu, error) &&
           load_pixel_kernels(gpu, error) && cuda_wait(gpu, "uploading", error);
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

static bool read_film(Device *device, uint32_t samples, float *pixels, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    if (gpu->unified_film) {
        film_resolve_on_host(&gpu->scene.kernel, samples, gpu->pool, pixels);
        return true;
    }
    DeviceMemory *means = &gpu->scratch[SCRATCH_OUTPUT];
    const size_t size = device_pixel_count(&gpu->base) * sizeof(Vec4);
    void *arguments[] = {&gpu->scene, &samples, &means->address};
    return cuda_select(gpu, error) && cuda_reserve(gpu, means, size, error) &&
           cuda_launch(gpu, gpu_utilities.resolve, device_pixel_count(&gpu->base),
                       DEFAULT_BLOCK_THREADS, arguments, error) &&
           cuda_download(gpu, pixels, means->address, size, error);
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
    const void *kernel = args->kind == PIXEL_TRAIN_CACHE ? gpu->tier->kernels->train_cache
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

static bool reserve(Device *device, DeviceMemory *memory, size_t size, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    return cuda_select(gpu, error) && cuda_reserve(gpu, memory, size, error) &&
           (size == 0 || cuda_clear(gpu, memory->address, size, error));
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
    /* It waits, because the host may read a unified film next. */
    return cuda_select(gpu, error) && cuda_write(gpu, address, data, size, error) &&
           cuda_wait(gpu, "uploading", error);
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
    .layout = &gpu_bvh_layout,
    .first_batch_paths = 1U << 24,
    .load_geometry = load_geometry,
    .load_view = load_view,
    .cache_first_hits = cache_first_hits,
    .render = cuda_render,
    .read_film = read_film,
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
    return cuda_select(gpu, error) && cuda_load_kernel(gpu_utilities.resolve, error) &&
           cuda_check(cudaDeviceGetAttribute(&gpu->multiprocessors, cudaDevAttrMultiProcessorCount,
                                             gpu->index),
                      "asking about a GPU", error) &&
           cuda_check(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking), "starting",
                      error) &&
           cuda_staging_start(gpu, error);
}

Device *cuda_device_open(const HelioDeviceOptions *options, uint32_t index, ThreadPool *pool,
                         HelioError *error)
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
        .pool = pool,
        .block_threads =
            asked ? (asked + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE : DEFAULT_BLOCK_THREADS,
        .unified_film = options->unified_film,
    };
    if (start(gpu, error))
        return &gpu->base;
    destroy(&gpu->base);
    return NULL;
}
