/* The CPU's schedule: a pool of paths takes each stage in turn, and new ones join as old ones end.
 * The build defines CPU_KERNELS and, where there is SIMD to suit them, LOCKSTEP_STAGES. */
#include "device/cpu/packet.h"
#include "device/cpu/ray_stream.h"
#include "device/cpu/shade.h"
#include "kernel/integrator/finish.h"

#define POOL_PATHS 256U

typedef struct CpuPathPool {
    PathSlot storage[POOL_PATHS];
    PathSlot *slots[POOL_PATHS]; /* Those past the count are free. */
    uint32_t count;
    uint64_t rays;
    Lockstep lockstep;
} CpuPathPool;

static void trace_shadows(const KernelScene *scene, PathSlot *const *slots, uint32_t count)
{
    Query queries[STREAM_RAYS];
    Search results[STREAM_RAYS];
    for (uint32_t i = 0; i < count; i++)
        queries[i] = path_shadow_query(scene, &slots[i]->path);
    stream_search(scene, queries, count, true, results);
    for (uint32_t i = 0; i < count; i++)
        path_take_shadow(scene, &slots[i]->path, &results[i]);
}

static void trace_hits(const KernelScene *scene, PathSlot *const *slots, uint32_t count)
{
    Query queries[STREAM_RAYS];
    Search results[STREAM_RAYS];
    for (uint32_t i = 0; i < count; i++)
        queries[i] = path_hit_query(scene, &slots[i]->path);
    stream_search(scene, queries, count, false, results);
    for (uint32_t i = 0; i < count; i++) {
        slots[i]->hit = search_hit(&results[i]);
        if (scene->triangles && results[i].best.object != NO_INDEX)
            __builtin_prefetch(&scene->triangles[results[i].best.triangle]);
    }
}

/* `need` is PATH_NEEDS_SHADOW or PATH_NEEDS_HIT. Returns how many paths had it. */
static uint32_t trace_pool(const KernelScene *scene, CpuPathPool *pool, uint32_t need)
{
    PathSlot *waiting[POOL_PATHS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < pool->count; i++) {
        waiting[count] = pool->slots[i];
        count += (pool->slots[i]->path.state & need) != 0;
    }
    pool->rays += count;
    /* The streams are of equal size, so that the last is not a small one. */
    for (uint32_t done = 0, streams = (count + STREAM_RAYS - 1) / STREAM_RAYS; streams > 0;
         streams--) {
        const uint32_t size = (count - done) / streams;
        (need == PATH_NEEDS_SHADOW ? trace_shadows : trace_hits)(scene, waiting + done, size);
        done += size;
    }
    return count;
}

static void begin_paths(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
#ifdef LOCKSTEP_STAGES
    if (group->count >= LEAST_LOCKSTEP_PATHS && !SCENE_USES(scene, FEATURE_MOTION) &&
        lockstep->view.camera.aperture == 0.0f && lockstep->view.solids == 0) {
        lockstep->count = group->count;
        LOCKSTEP_STAGES.begin_paths(scene, lockstep);
        transpose_slots(lockstep, group, INTO_ROWS);
        return;
    }
#endif
    for (uint32_t i = 0; i < group->count; i++) {
        const PathStart start = LOAD(lockstep->starts, i);
        path_begin(scene, &lockstep->view, &group->slots[i]->path, start.x, start.y, start.sample);
    }
}

/* How far a task has got. */
typedef struct Progress {
    uint32_t pixel, sample;
} Progress;

/* Adds a group of the task's next paths, each with its first hit. */
static void admit_group(const KernelScene *scene, const PixelTask *task, Progress *next,
                        CpuPathPool *pool)
{
    Group group;
    for (group.count = 0; group.count < GROUP_PATHS && next->pixel < task->pixel_count;
         group.count++) {
        const Pixel pixel = task->pixels[next->pixel];
        const PathStart start = {pixel.x, pixel.y, task->first_sample + next->sample};
        STORE(pool->lockstep.starts, group.count, start);
        group.slots[group.count] = pool->slots[pool->count++];
        if (++next->sample == task->sample_count)
            *next = (Progress){next->pixel + 1, 0};
    }
    begin_paths(scene, &pool->lockstep, &group);
    const Hit *first_hits = scene->first_hits;
    if (task->are_empty || first_hits) {
        for (uint32_t i = 0; i < group.count; i++) {
            PathSlot *slot = group.slots[i];
            slot->hit = task->are_empty ? hit_none(FAR_AWAY) : first_hits[slot->path.pixel];
            path_take_first_hit(&slot->path);
        }
        return;
    }
    if (!packet_trace(scene, &group))
        trace_hits(scene, group.slots, group.count);
    pool->rays += group.count;
}

static void dismiss_finished(const KernelScene *scene, CpuPathPool *pool)
{
    PathSlot *finished[POOL_PATHS];
    uint32_t finished_count = 0;
    uint32_t survivors = 0;
    for (uint32_t i = 0; i < pool->count; i++) {
        PathSlot *slot = pool->slots[i];
        const bool is_busy = slot->path.state & PATH_BUSY;
        pool->slots[survivors] = finished[finished_count] = slot;
        survivors += is_busy;
        finished_count += !is_busy;
    }
    for (uint32_t i = 0; i < finished_count; i++) {
        path_finish(scene, &finished[i]->path);
        pool->slots[survivors + i] = finished[i];
    }
    pool->count = survivors;
}

static TaskCounts render_pixels(const KernelScene *scene, const PixelTask *task)
{
    CpuPathPool pool;
    pool.count = 0;
    pool.rays = 0;
    memset(&pool.lockstep, 0, sizeof pool.lockstep);
    pool.lockstep.view = *task->view;
    for (uint32_t i = 0; i < POOL_PATHS; i++)
        pool.slots[i] = &pool.storage[i];
    Progress next = {0, 0};
    while (pool.count > 0 || next.pixel < task->pixel_count) {
        /* A shadow ray is traced again for each further pane in its way. */
        while (trace_pool(scene, &pool, PATH_NEEDS_SHADOW) > 0 && scene_has_panes(scene))
            continue;
        trace_pool(scene, &pool, PATH_NEEDS_HIT);
        while (next.pixel < task->pixel_count && pool.count + GROUP_PATHS <= POOL_PATHS)
            admit_group(scene, task, &next, &pool);
        shade_slots(scene, &pool.lockstep, pool.slots, pool.count);
        dismiss_finished(scene, &pool);
    }
    return (TaskCounts){pool.rays, pool.lockstep.hits_shaded};
}

static void trace(const KernelScene *scene, const Query *queries, size_t count, bool are_shadows,
                  Search *results)
{
    for (size_t done = 0; done < count; done += STREAM_RAYS) {
        const uint32_t size = (uint32_t)(count - done < STREAM_RAYS ? count - done : STREAM_RAYS);
        stream_search(scene, queries + done, size, are_shadows, results + done);
    }
}

const CpuKernels CPU_KERNELS = {KERNEL_FEATURES, render_pixels, trace};
