/* A GPU as a device: holds a copy of the compiled scene, and the film. */
#include "device/cuda/cuda_device.h"

#include "device/film.h"

static size_t pixel_count(const CudaDevice *gpu)
{
    return (size_t)gpu->scene.kernel.width * gpu->scene.kernel.height;
}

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
    return upload_buffers(gpu, scene, 0, FIRST_VIEW_BUFFER, error) &&
           cuda_upload(gpu, &gpu->scratch[SCRATCH_TABLES], &kernel_tables, sizeof kernel_tables,
                       error) &&
           cuda_reserve(gpu, &gpu->scratch[SCRATCH_COUNTERS], sizeof(GpuCounters), error);
}

static bool upload_environment(CudaDevice *gpu, const HelioImage *map, HelioError *error)
{
    DeviceImage *image = &gpu->environment;
    return !map->pixels ||
           (cuda_image_create(gpu, image, map->width, map->height, 4 * sizeof(float), error) &&
            cuda_image_write(gpu, image, 0, 0, map->pixels, map->width, map->height, error));
}

static bool prepare_film(CudaDevice *gpu, HelioError *error)
{
    DeviceMemory *film = &gpu->scratch[SCRATCH_FILM];
    const size_t size = pixel_count(gpu) * sizeof(FilmPixel);
    if (!(gpu->unified_film ? cuda_reserve_unified : cuda_reserve)(gpu, film, size, error))
        return false;
    gpu->scene.film = film->address;
    gpu->base.rays = 0;
    return cuda_clear(gpu, film->address, size, error);
}

static bool load_view(Device *device, const CompiledScene *scene, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    if (!upload_buffers(gpu, scene, FIRST_VIEW_BUFFER, BUFFER_COUNT, error) ||
        !upload_environment(gpu, &scene->environment, error))
        return false;
    void *addresses[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        addresses[i] = gpu->buffers[i].address;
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
           cuda_check(cudaStreamSynchronize(gpu->stream), "uploading", error);
}

static bool cache_first_hits(Device *device, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    DeviceMemory *hits = &gpu->scratch[SCRATCH_FIRST_HITS];
    void *arguments[] = {&gpu->scene, &hits->address};
    if (!cuda_select(gpu, error) ||
        !cuda_reserve(gpu, hits, pixel_count(gpu) * sizeof(Hit), error) ||
        !cuda_launch(gpu, gpu_utilities.first_hits, pixel_count(gpu), DEFAULT_BLOCK_THREADS,
                     arguments, error))
        return false;
    gpu->scene.first_hits = hits->address;
    device->rays += pixel_count(gpu);
    return true;
}

static bool read_film(Device *device, uint32_t samples, float *pixels, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    if (gpu->unified_film) {
        film_resolve_on_host(&gpu->scene.kernel, gpu->scene.film, samples, gpu->pool, pixels);
        return true;
    }
    DeviceMemory *means = &gpu->scratch[SCRATCH_OUTPUT];
    const size_t size = pixel_count(gpu) * sizeof(Vec4);
    void *arguments[] = {&gpu->scene, &samples, &means->address};
    return cuda_select(gpu, error) && cuda_reserve(gpu, means, size, error) &&
           cuda_launch(gpu, gpu_utilities.resolve, pixel_count(gpu), DEFAULT_BLOCK_THREADS,
                       arguments, error) &&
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
    if (gpu->stream)
        cudaStreamDestroy(gpu->stream);
    free(gpu);
}

static const DeviceMethods cuda_methods = {
    .layout = &gpu_tree_layout,
    .first_batch_paths = 1U << 24,
    .load_geometry = load_geometry,
    .load_view = load_view,
    .cache_first_hits = cache_first_hits,
    .render = cuda_render,
    .read_film = read_film,
    .trace = trace,
    .destroy = destroy,
};

/* Loading one kernel shows whether this build has code that the GPU can run. */
static bool start(CudaDevice *gpu, HelioError *error)
{
    struct cudaFuncAttributes attributes;
    return cuda_select(gpu, error) &&
           cuda_check(cudaFuncGetAttributes(&attributes, gpu_utilities.resolve), "loading a kernel",
                      error) &&
           cuda_check(cudaDeviceGetAttribute(&gpu->multiprocessors, cudaDevAttrMultiProcessorCount,
                                             gpu->index),
                      "asking about a GPU", error) &&
           cuda_check(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking), "starting",
                      error);
}

Device *cuda_device_open(const HelioRenderOptions *options, uint32_t index, ThreadPool *pool,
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
    const uint32_t asked = options->device.block[0] * options->device.block[1];
    *gpu = (CudaDevice){
        .base = {.methods = &cuda_methods, .info = info},
        .index = (int)index,
        .pool = pool,
        .techniques = options->techniques,
        .block_threads =
            asked ? (asked + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE : DEFAULT_BLOCK_THREADS,
        .unified_film = options->device.unified_film,
    };
    if (start(gpu, error))
        return &gpu->base;
    destroy(&gpu->base);
    return NULL;
}
