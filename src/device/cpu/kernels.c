/* The CPU's schedule: a crowd of paths takes each stage in turn, and new ones join as old ones end.
 * The build defines CPU_KERNELS and, where there is SIMD to suit them, LOCKSTEP_STAGES. */
#include "device/cpu/bundle.h"
#include "device/cpu/flock.h"
#include "device/cpu/shade.h"
#include "kernel/finish.h"

#define CROWD_PATHS 256U

typedef struct Crowd {
    Member places[CROWD_PATHS];
    Member *members[CROWD_PATHS]; /* Those past the count are free. */
    uint32_t count;
    uint64_t rays;
    Lockstep lockstep;
} Crowd;

static void trace_shadows(const CpuScene *scene, Member *const *members, uint32_t count)
{
    Query queries[FLOCK_RAYS];
    Search results[FLOCK_RAYS];
    for (uint32_t i = 0; i < count; i++)
        queries[i] = path_shadow_query(&scene->kernel, &members[i]->path);
    flock_search(scene, queries, count, true, results);
    for (uint32_t i = 0; i < count; i++)
        path_take_visibility(&members[i]->path, results[i].visibility);
}

static void trace_hits(const CpuScene *scene, Member *const *members, uint32_t count)
{
    Query queries[FLOCK_RAYS];
    Search results[FLOCK_RAYS];
    for (uint32_t i = 0; i < count; i++)
        queries[i] = path_hit_query(&scene->kernel, &members[i]->path);
    flock_search(scene, queries, count, false, results);
    for (uint32_t i = 0; i < count; i++) {
        members[i]->hit = results[i].best;
        if (scene->kernel.triangles && results[i].best.object != NO_INDEX)
            __builtin_prefetch(&scene->kernel.triangles[results[i].best.triangle]);
    }
}

/* `need` is PATH_NEEDS_SHADOW or PATH_NEEDS_HIT. */
static void trace_crowd(const CpuScene *scene, Crowd *crowd, uint32_t need)
{
    Member *waiting[CROWD_PATHS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < crowd->count; i++) {
        waiting[count] = crowd->members[i];
        count += (crowd->members[i]->path.state & need) != 0;
    }
    crowd->rays += count;
    /* Flocks of one size, so that none is left small. */
    for (uint32_t done = 0, flocks = (count + FLOCK_RAYS - 1) / FLOCK_RAYS; flocks > 0; flocks--) {
        const uint32_t size = (count - done) / flocks;
        (need == PATH_NEEDS_SHADOW ? trace_shadows : trace_hits)(scene, waiting + done, size);
        done += size;
    }
}

static void begin_paths(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
#ifdef LOCKSTEP_STAGES
    if (group->count >= LEAST_LOCKSTEP_PATHS && !SCENE_USES(scene, FEATURE_MOTION) &&
        scene->camera.aperture == 0.0f) {
        lockstep->count = group->count;
        LOCKSTEP_STAGES.begin_paths(scene, lockstep);
        transpose_members(lockstep, group, INTO_ROWS);
        return;
    }
#endif
    for (uint32_t i = 0; i < group->count; i++) {
        const PathStart start = LOAD(lockstep->starts, i);
        path_begin(scene, &group->members[i]->path, start.x, start.y, start.sample);
    }
}

/* How far a task has got. */
typedef struct Progress {
    uint32_t pixel, sample;
} Progress;

/* Adds a group of the task's next paths, each with its first hit. */
static void admit_group(const CpuScene *scene, const PixelTask *task, Progress *next, Crowd *crowd)
{
    Group group;
    for (group.count = 0; group.count < GROUP_PATHS && next->pixel < task->pixel_count;
         group.count++) {
        const Pixel pixel = task->pixels[next->pixel];
        const PathStart start = {pixel.x, pixel.y, task->first_sample + next->sample};
        STORE(crowd->lockstep.starts, group.count, start);
        group.members[group.count] = crowd->members[crowd->count++];
        if (++next->sample == task->sample_count)
            *next = (Progress){next->pixel + 1, 0};
    }
    begin_paths(&scene->kernel, &crowd->lockstep, &group);
    if (task->are_empty || task->first_hits) {
        for (uint32_t i = 0; i < group.count; i++) {
            Member *member = group.members[i];
            member->hit =
                task->are_empty ? hit_none(FAR_AWAY) : task->first_hits[member->path.pixel];
            member->path.state = PATH_NEEDS_SHADING;
        }
        return;
    }
    if (!bundle_trace(scene, &group))
        trace_hits(scene, group.members, group.count);
    crowd->rays += group.count;
}

static void dismiss_finished(const KernelScene *scene, Crowd *crowd)
{
    Member *finished[CROWD_PATHS];
    uint32_t finished_count = 0;
    uint32_t survivors = 0;
    for (uint32_t i = 0; i < crowd->count; i++) {
        Member *member = crowd->members[i];
        const bool is_busy = member->path.state & PATH_BUSY;
        crowd->members[survivors] = finished[finished_count] = member;
        survivors += is_busy;
        finished_count += !is_busy;
    }
    for (uint32_t i = 0; i < finished_count; i++) {
        path_finish(scene, &finished[i]->path);
        crowd->members[survivors + i] = finished[i];
    }
    crowd->count = survivors;
}

static uint64_t render_pixels(const CpuScene *scene, const PixelTask *task)
{
    Crowd crowd;
    crowd.count = 0;
    crowd.rays = 0;
    memset(&crowd.lockstep, 0, sizeof crowd.lockstep);
    for (uint32_t i = 0; i < CROWD_PATHS; i++)
        crowd.members[i] = &crowd.places[i];
    Progress next = {0, 0};
    while (crowd.count > 0 || next.pixel < task->pixel_count) {
        trace_crowd(scene, &crowd, PATH_NEEDS_SHADOW);
        trace_crowd(scene, &crowd, PATH_NEEDS_HIT);
        while (next.pixel < task->pixel_count && crowd.count + GROUP_PATHS <= CROWD_PATHS)
            admit_group(scene, task, &next, &crowd);
        shade_members(&scene->kernel, &crowd.lockstep, crowd.members, crowd.count);
        dismiss_finished(&scene->kernel, &crowd);
    }
    return crowd.rays;
}

static Hit trace_first_hit(const CpuScene *scene, uint32_t x, uint32_t y)
{
    Path path;
    path_begin(&scene->kernel, &path, x, y, 0);
    const Query query = path_hit_query(&scene->kernel, &path);
    return cpu_search(scene, &query, false).best;
}

static void trace(const CpuScene *scene, const Query *queries, size_t count, bool are_shadows,
                  Search *results)
{
    for (size_t done = 0; done < count; done += FLOCK_RAYS) {
        const uint32_t size = (uint32_t)(count - done < FLOCK_RAYS ? count - done : FLOCK_RAYS);
        flock_search(scene, queries + done, size, are_shadows, results + done);
    }
}

const CpuKernels CPU_KERNELS = {KERNEL_FEATURES, render_pixels, trace_first_hit, trace};
