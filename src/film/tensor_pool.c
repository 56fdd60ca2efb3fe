/* Using tensors' memory again. Allocating on a GPU is slow, freeing there stalls all its streams,
 * and on the host the page faults of new memory take longer than filling it.
 *
 * A released tensor may still be in use by work that is queued on the GPU. So a later render sets a
 * fence, and the tensor is used again once that is passed. Until then renders take other memory. */
#include "film/tensor.h"

/* A consumer that keeps falling behind is waited for, once this much of one size waits for it. */
#define LEAST_WAITING_TENSORS 4U
#define MOST_WAITING_TENSORS 64U
#define MOST_WAITING_BYTES ((size_t)1 << 30)

/* A spare is freed after this many renders without it; or the fewer, if no spare fits a render. */
#define MOST_IDLE_RENDERS 256U
#define MOST_UNFIT_RENDERS 8U

#define MOST_HOST_SPARES 16U

struct TensorPool {
    /* Any thread may use these. There is no lock, which a fork could leave held. */
    _Atomic(HelioTensor *) released; /* A stack; or `closed`. */
    atomic_size_t references;        /* One for the renderer, and one for each tensor. */
    atomic_uint host_spares;
    atomic_uint_least64_t gpu_bytes;

    Device *device;
    const TensorMemory *memory; /* NULL on the CPU. */
    void *context;
    pid_t process;
    HelioTensor *spares; /* A list, with the latest first. */
    uint64_t renders;
    void *fence;
    uint64_t fences_set, fences_passed; /* At most one has not been passed. */
};

static HelioTensor closed;

TensorPool *tensor_pool_create(Device *device)
{
    TensorPool *pool = malloc(sizeof *pool);
    const TensorMemory *memory = device->methods->tensor_memory;
    if (pool)
        *pool = (TensorPool){.references = 1,
                             .device = device,
                             .memory = memory,
                             .context = memory ? memory->context_of(device) : NULL,
                             .process = getpid()};
    return pool;
}

static void release_pool(TensorPool *pool)
{
    if (--pool->references == 0)
        free(pool);
}

static void free_spare(HelioTensor *tensor)
{
    TensorPool *pool = tensor->pool;
    if (tensor->memory)
        pool->gpu_bytes -= tensor->capacity;
    else
        pool->host_spares--;
    tensor_destroy(tensor);
    release_pool(pool);
}

void tensor_pool_give_back(HelioTensor *tensor)
{
    TensorPool *pool = tensor->pool;
    const bool is_wanted = tensor->memory || ++pool->host_spares <= MOST_HOST_SPARES;
    HelioTensor *top = pool->released;
    while (is_wanted && top != &closed) {
        tensor->next = top;
        if (atomic_compare_exchange_weak(&pool->released, &top, tensor))
            return;
    }
    free_spare(tensor);
}

/* Makes the released tensors spares, and leaves `top` in their place. */
static void collect_released(TensorPool *pool, HelioTensor *top)
{
    for (HelioTensor *tensor = atomic_exchange(&pool->released, top), *next; tensor;
         tensor = next) {
        next = tensor->next;
        tensor->next = pool->spares;
        tensor->idle_since = pool->renders;
        tensor->fence = tensor->memory ? pool->fences_set + 1 : 0;
        pool->spares = tensor;
    }
}

/* Frees the spares that have been idle for at least this many renders. One that waits for its fence
 * is not yet idle, since freeing it would wait too. */
static void free_idle(TensorPool *pool, uint64_t renders)
{
    for (HelioTensor **link = &pool->spares; *link;) {
        HelioTensor *tensor = *link;
        if (tensor->fence > pool->fences_passed)
            tensor->idle_since = pool->renders;
        if (pool->renders - tensor->idle_since >= renders) {
            *link = tensor->next;
            free_spare(tensor);
        } else {
            link = &tensor->next;
        }
    }
}

void tensor_pool_close(TensorPool *pool)
{
    if (!pool)
        return;
    collect_released(pool, &closed);
    free_idle(pool, 0);
    if (pool->fence && pool->process == getpid())
        pool->memory->free_fence(pool->context, pool->fence);
    release_pool(pool);
}

/* Unless one is still to be passed, sets the fence that the latest spares wait for. */
static bool set_fence(TensorPool *pool, HelioError *error)
{
    bool is_needed = false;
    for (const HelioTensor *tensor = pool->spares; tensor && !is_needed; tensor = tensor->next)
        is_needed = tensor->fence > pool->fences_set;
    if (!is_needed || pool->fences_passed < pool->fences_set)
        return true;
    const bool ok = pool->memory->set_fence(pool->context, &pool->fence, error);
    pool->fences_set += ok;
    return ok;
}

bool tensor_pool_begin_render(TensorPool *pool, HelioError *error)
{
    pool->renders++;
    collect_released(pool, NULL);
    free_idle(pool, MOST_IDLE_RENDERS);
    if (pool->fences_passed < pool->fences_set &&
        pool->memory->is_fence_passed(pool->context, pool->fence))
        pool->fences_passed++;
    return set_fence(pool, error);
}

/* Takes a spare that fits `wanted` and is safe to use; or counts those that are not yet safe. */
static HelioTensor *take_spare(TensorPool *pool, const HelioTensor *wanted, size_t *waiting)
{
    const size_t bytes = wanted->info.bytes;
    HelioTensor **best = NULL;
    *waiting = 0;
    for (HelioTensor **link = &pool->spares; *link; link = &(*link)->next) {
        const HelioTensor *spare = *link;
        if (spare->memory != wanted->memory || spare->capacity < bytes ||
            spare->capacity / 2 > bytes)
            continue;
        if (spare->fence > pool->fences_passed)
            ++*waiting;
        else if (!best || spare->capacity < (*best)->capacity)
            best = link;
    }
    if (!best)
        return NULL;
    HelioTensor *tensor = *best;
    *best = tensor->next;
    pool->host_spares -= !tensor->memory;
    void *data = tensor->info.data;
    tensor->info = wanted->info;
    tensor->info.data = data;
    tensor->references = 1;
    return tensor;
}

static HelioTensor *add_tensor(TensorPool *pool, const HelioTensor *wanted, HelioError *error)
{
    free_idle(pool, MOST_UNFIT_RENDERS);
    HelioTensor *tensor = tensor_allocate(wanted, pool->spares ? NULL : error);
    if (!tensor && pool->spares) {
        free_idle(pool, 0);
        tensor = tensor_allocate(wanted, error);
    }
    if (tensor) {
        tensor->pool = pool;
        pool->references++;
        pool->gpu_bytes += tensor->memory ? tensor->capacity : 0;
    }
    return tensor;
}

HelioTensor *tensor_pool_take(TensorPool *pool, HelioTensorInfo shape, bool is_on_host,
                              HelioError *error)
{
    const bool is_on_gpu = pool->memory && !is_on_host;
    shape.bytes = tensor_bytes(&shape);
    shape.device = is_on_gpu ? HELIO_DEVICE_CUDA : HELIO_DEVICE_CPU;
    shape.device_index = is_on_gpu ? pool->device->index : 0;
    const HelioTensor wanted = {
        .info = shape, .memory = is_on_gpu ? pool->memory : NULL, .context = pool->context};
    for (;;) {
        size_t waiting = 0;
        HelioTensor *spare = take_spare(pool, &wanted, &waiting);
        if (spare)
            return spare;
        if (waiting < LEAST_WAITING_TENSORS ||
            (waiting < MOST_WAITING_TENSORS && waiting * shape.bytes < MOST_WAITING_BYTES))
            return add_tensor(pool, &wanted, error);
        if (!set_fence(pool, error) ||
            !pool->memory->wait_for_fence(pool->context, pool->fence, error))
            return NULL;
        pool->fences_passed = pool->fences_set;
    }
}

uint64_t tensor_pool_gpu_bytes(const TensorPool *pool)
{
    return pool ? pool->gpu_bytes : 0;
}
