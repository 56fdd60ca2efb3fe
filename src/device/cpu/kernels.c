/* The CPU's schedule: a pixel's paths, a group at a time. The build defines CPU_KERNELS. */
#include "device/cpu/bundle.h"
#include "device/cpu/sky_ahead.h"
#include "kernel/finish.h"
#include "kernel/stages.h"

static uint32_t trace_group(const CpuScene *scene, const Group *group)
{
    uint32_t rays = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        Path *path = &group->members[i]->path;
        if (path->state & PATH_NEEDS_SHADOW) {
            const Query query = path_shadow_query(&scene->kernel, path);
            path_take_visibility(path, cpu_search(scene, &query, true).visibility);
            rays++;
        }
    }
    for (uint32_t i = 0; i < group->count; i++) {
        Member *member = group->members[i];
        if (member->path.state & PATH_NEEDS_HIT) {
            const Query query = path_hit_query(&scene->kernel, &member->path);
            member->hit = cpu_search(scene, &query, false).best;
            rays++;
        }
    }
    return rays;
}

/* Leaves the members that go on. */
static void shade_group(const KernelScene *kernel, Group *group)
{
    if (SCENE_USES(kernel, FEATURE_ENVIRONMENT_MAP) && group->count > 1)
        draw_sky_ahead(kernel, group);
    uint32_t survivors = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        Member *member = group->members[i];
        Path *path = &member->path;
        if (path->state & PATH_BUSY)
            path_shade_with(kernel, path, &member->hit, member->drawn);
        member->drawn = NULL;
        if (path->state & PATH_BUSY)
            group->members[survivors++] = member;
        else
            path_finish(kernel, path);
    }
    group->count = survivors;
}

static uint64_t render_pixel(const CpuScene *scene, uint32_t x, uint32_t y, uint32_t first_sample,
                             uint32_t sample_count, const Hit *first_hit)
{
    Member members[GROUP_PATHS];
    uint64_t rays = 0;
    for (uint32_t done = 0; done < sample_count; done += GROUP_PATHS) {
        Group group;
        group.count = min_uint(sample_count - done, GROUP_PATHS);
        for (uint32_t i = 0; i < group.count; i++) {
            Member *member = group.members[i] = &members[i];
            path_begin(&scene->kernel, &member->path, x, y, first_sample + done + i);
            member->drawn = NULL;
            member->hit = first_hit ? *first_hit : hit_none(FAR_AWAY);
            if (first_hit)
                member->path.state = PATH_NEEDS_SHADING;
        }
        for (bool is_first = !first_hit; group.count > 0; is_first = false) {
            rays +=
                is_first && bundle_trace(scene, &group) ? group.count : trace_group(scene, &group);
            shade_group(&scene->kernel, &group);
        }
    }
    return rays;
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
    for (size_t i = 0; i < count; i++)
        results[i] = cpu_search(scene, &queries[i], are_shadows);
}

const CpuKernels CPU_KERNELS = {KERNEL_FEATURES, render_pixel, trace_first_hit, trace};
