#include "device/cuda/geometry_copy.h"

#include "device/cuda/bvh_builder.h"

/* The first copy has this share to spare, for the small BVH that follows a large one. */
#define SPARE_SHARE 32
#define LEAST_SPARE_BYTES ((size_t)16 << 10)

/* A mirrored array keeps its content, since the host lacks the BVHs that were built here. */
static bool make_room(CudaDevice *gpu, const SharedArray *array, DeviceMemory *memory,
                      HelioError *error)
{
    Device *device = &gpu->base;
    const size_t needed = array->count * array->element_size;
    if (!array->is_mirrored)
        cuda_release_if_wasteful(device, memory, needed);
    if (needed <= memory->size)
        return true;
    const size_t size = needed + needed / SPARE_SHARE + LEAST_SPARE_BYTES;
    /* Its spare room is cleared, because the next move copies that too. */
    const MemoryFlags flags = array->is_mirrored ? MEMORY_ZEROED : 0;
    if (!array->is_mirrored || !memory->address)
        return cuda_reserve(device, memory, size, flags, error);
    DeviceMemory larger = {0};
    const bool ok = cuda_reserve(device, &larger, size + memory->size / 2, flags, error) &&
                    cuda_check(cudaMemcpyAsync(larger.address, memory->address, memory->size,
                                               cudaMemcpyDeviceToDevice, gpu->stream),
                               "moving the geometry", error) &&
                    cuda_wait(gpu, "moving the geometry", error);
    cuda_release(device, ok ? memory : &larger);
    if (ok)
        *memory = larger;
    return ok;
}

bool cuda_update_geometry(CudaDevice *gpu, SharedArrays *arrays, HelioError *error)
{
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++) {
        SharedArray *array = &arrays->of[i];
        DeviceMemory *memory = &gpu->geometry[i];
        /* A first copy is made once, and does not repay setting up the quicker way. */
        const bool is_edit = array->is_mirrored;
        if (!make_room(gpu, array, memory, error) || !shared_list_changes(array, error))
            return false;
        for (size_t k = 0; k < array->written.count; k++) {
            const Span span = array->written.items[k];
            char *to = (char *)memory->address + span.first * array->element_size;
            const void *from = shared_element(arrays, i, span.first);
            const size_t size = span.count * array->element_size;
            if (!(is_edit ? cuda_upload_bulk(gpu, to, from, size, error)
                          : cuda_upload(&gpu->base, to, from, size, error)))
                return false;
        }
        array->written.count = 0;
    }
    return true;
}

void cuda_bind_geometry(const CudaDevice *gpu, const SharedArrays *arrays, KernelScene *scene)
{
    void *addresses[SHARED_ARRAY_COUNT];
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++)
        addresses[i] = arrays->of[i].count > 0 ? gpu->geometry[i].address : NULL;
    shared_bind(arrays, addresses, scene);
}

/* ---- Building and refitting ---------------------------------------------------------------- */

static GpuGeometry addresses_of(const CudaDevice *gpu)
{
    const DeviceMemory *memory = gpu->geometry;
    return (GpuGeometry){memory[SHARED_VERTICES].address, memory[SHARED_TRIANGLES].address,
                         memory[SHARED_NODES].address, memory[SHARED_PRIMITIVES].address};
}

static bool download_root(CudaDevice *gpu, const SharedArrays *arrays, BvhPlace place,
                          HelioError *error)
{
    return cuda_download(&gpu->base, shared_element(arrays, SHARED_NODES, place.first_node),
                         addresses_of(gpu).nodes + place.first_node, sizeof(GpuNode), error);
}

static bool build(void *context, SharedArrays *arrays, const TriangleRun *runs, size_t run_count,
                  BuiltBvh *out, HelioError *error)
{
    CudaDevice *gpu = context;
    if (!cuda_enter(&gpu->base, error))
        return false;
    const bool ok = cuda_update_geometry(gpu, arrays, error);
    const GpuGeometry geometry = addresses_of(gpu);
    return cuda_leave(ok && cuda_bvh_build(gpu, &geometry, runs, run_count, out, error));
}

static bool put_in_place(void *context, SharedArrays *arrays, BvhPlace place, HelioError *error)
{
    CudaDevice *gpu = context;
    if (!cuda_enter(&gpu->base, error))
        return false;
    const bool ok = cuda_update_geometry(gpu, arrays, error);
    const GpuGeometry geometry = addresses_of(gpu);
    return cuda_leave(ok && cuda_bvh_place(gpu, &geometry, place, error) &&
                      download_root(gpu, arrays, place, error));
}

static void discard(void *context)
{
    CudaDevice *gpu = context;
    if (cuda_enter(&gpu->base, NULL)) {
        cuda_bvh_discard(gpu);
        cuda_leave(true);
    }
}

static bool refit(void *context, SharedArrays *arrays, BvhPlace place, BvhSummary *out,
                  HelioError *error)
{
    CudaDevice *gpu = context;
    if (!cuda_enter(&gpu->base, error))
        return false;
    const bool ok = cuda_update_geometry(gpu, arrays, error);
    const GpuGeometry geometry = addresses_of(gpu);
    return cuda_leave(ok && cuda_bvh_refit(gpu, &geometry, place, out, error) &&
                      download_root(gpu, arrays, place, error));
}

const DeviceBuilder cuda_bvh_builder = {build, put_in_place, discard, refit};
