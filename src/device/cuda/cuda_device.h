/* The host's side of a GPU, shared by the files of this folder. */
#pragma once

#include "device/cuda/asset_copies.h"
#include "device/cuda/launch.h"
#include "device/cuda/skinning.h"
#include "device/device.h"

#include <cuda_runtime_api.h>

/* The size of the pinned staging buffer. Half of it must hold a row of the widest image. */
#define STAGING_BYTES ((size_t)2 << 20)

typedef enum Scratch {
    SCRATCH_TABLES,
    SCRATCH_COUNTERS,
    SCRATCH_INPUT,
    SCRATCH_OUTPUT,
    SCRATCH_POOL, /* A wavefront's paths. Between renders, it is given up if memory runs out. */
    SCRATCH_BUCKETS,
    SCRATCH_BVH_BUILD,
    SCRATCH_BVH_REFIT,
    SCRATCH_COUNT,
} Scratch;

typedef struct CudaDevice {
    Device base;
    struct CUctx_st *context; /* The GPU's primary one, which all users of the runtime share. */
    int multiprocessors;
    cudaStream_t stream;
    char *staging; /* Pinned host memory, which all copies pass through. */
    size_t staged_bytes;
    char *bulk_staging; /* More of it, once a large copy has needed it. */
    size_t bulk_parts;  /* That have passed through that. */
    HelioTechniques techniques;
    uint32_t block_threads;
    bool unified_film;
    uint32_t film_pixels; /* The most that there has been both a need and room for. */

    GpuScene scene;
    DeviceMemory geometry[SHARED_ARRAY_COUNT];
    DeviceMemory buffers[BUFFER_COUNT];
    const CompiledScene *buffer_scenes[BUFFER_COUNT]; /* Whose each is. They are only compared. */
    DeviceMemory scratch[SCRATCH_COUNT];
    AssetCopies assets;
    RigCopies rigs;
} CudaDevice;

/* What the user can do about a GPU that does not start, as the end of a message; or "". */
const char *cuda_mend(cudaError_t status);

/* True for cudaSuccess. Otherwise says that it failed while `doing` something. */
bool cuda_check(cudaError_t status, const char *doing, HelioError *error);

bool cuda_find_context(CudaDevice *gpu, HelioError *error);
bool cuda_context_of_address(const void *address, struct CUctx_st **context, HelioError *error);

/* Makes this GPU the calling thread's current one, until cuda_leave restores what was current and
 * returns `result`. Everything below must be called between the two. */
bool cuda_enter(Device *device, HelioError *error);
bool cuda_enter_context(struct CUctx_st *context, HelioError *error);
bool cuda_leave(bool result);

/* Makes `event` wait for the work that is now queued on any of the context's streams. */
bool cuda_record_all_streams(struct CUctx_st *context, cudaEvent_t event, HelioError *error);

extern const TensorMemory cuda_tensor_memory;

/* These are the DeviceMethods of the same purpose. Memory is kept from scene to scene, because
 * freeing any stalls the whole GPU. */
bool cuda_reserve(Device *device, DeviceMemory *memory, size_t size, MemoryFlags flags,
                  HelioError *error);
void cuda_release(Device *device, DeviceMemory *memory);
bool cuda_clear(Device *device, void *address, size_t size, HelioError *error);
bool cuda_upload(Device *device, void *address, const void *data, size_t size, HelioError *error);
bool cuda_download(Device *device, void *data, const void *address, size_t size, HelioError *error);
bool cuda_render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error);
bool cuda_run_pixel_kernel(Device *device, const PixelKernel *args, HelioError *error);
bool cuda_convolve(Device *device, const Convolution *layer, HelioError *error);

/* Raises `film_pixels` toward `wanted`, as far as the free memory allows and speed is gained. */
void cuda_allow_larger_film(CudaDevice *gpu, uint64_t wanted);

/* Reserves SCRATCH_POOL for `*paths` paths, or for fewer if memory is short, and says how many. */
bool cuda_reserve_pool(CudaDevice *gpu, size_t path_size, uint32_t *paths, HelioError *error);

/* Whether memory is large, and far larger than what is now needed. The second frees it if so. */
bool cuda_is_wasteful(size_t held, size_t needed);
void cuda_release_if_wasteful(Device *device, DeviceMemory *memory, size_t needed);

/* As cuda_upload and cuda_download, but quicker for megabytes, after the first time. A task of the
 * pool must not call them. */
bool cuda_upload_bulk(CudaDevice *gpu, void *address, const void *data, size_t size,
                      HelioError *error);
bool cuda_download_bulk(CudaDevice *gpu, void *data, const void *address, size_t size,
                        HelioError *error);

/* Makes `memory` a copy of `data`. */
bool cuda_store(Device *device, DeviceMemory *memory, const void *data, size_t size,
                HelioError *error);

/* All work is queued on the device's stream. This waits for it, as does a download. */
bool cuda_wait(CudaDevice *gpu, const char *doing, HelioError *error);
bool cuda_load_kernel(const void *kernel, HelioError *error);
bool cuda_launch(const CudaDevice *gpu, const void *kernel, uint64_t threads,
                 uint32_t block_threads, void **arguments, HelioError *error);

/* Makes `image` a texture object of at least this size, with texels of 32 bits, that
 * neither filters nor wraps. */
bool cuda_image_reserve(CudaDevice *gpu, DeviceImage *image, size_t width, size_t height,
                        HelioError *error);
bool cuda_image_write(CudaDevice *gpu, const DeviceImage *image, size_t x, size_t y,
                      const void *texels, size_t width, size_t height, HelioError *error);
void cuda_image_release(CudaDevice *gpu, DeviceImage *image);
