/* Looking up the environment map for a group in lockstep, with prefetches one step ahead. */
#pragma once

#include "device/cpu/lockstep.h"
#include "kernel/integrator/stages.h"

HELIO_KERNEL void prefetch_cell(const KernelEnvironment *map, const SkySample *sky)
{
    const Vec4 *texels = map->texels.memory;
    const size_t left = max_uint(sky->column, 1) - 1;
    const size_t upper = max_uint(sky->row, 1) - 1;
    const size_t lower = min_uint(sky->row, (uint32_t)map->height - 1);
    for (size_t column = left; column <= left + 1; column++) {
        __builtin_prefetch(&texels[upper * (size_t)map->width + column]);
        __builtin_prefetch(&texels[lower * (size_t)map->width + column]);
    }
}

static void fetch_cells(const KernelEnvironment *map, Lockstep *lockstep, uint32_t lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        const SkySample sky = LOAD(lockstep->skies, lane);
        STORE(lockstep->cells, lane, sky_cell(map, &sky));
    }
}

/* `lanes` has a bit for each lane that chose the sky as its light. */
static void sample_sky(const KernelScene *scene, Lockstep *lockstep, uint32_t lanes)
{
    const KernelEnvironment *map = &scene->environment;
    const DistributionEntry *buckets[GROUP_PATHS];
    FOR_EACH_LANE (lane, lanes) {
        const SampleBits bits =
            bits_for_sky(scene, LOAD(lockstep->light_bits, lane), LOAD(lockstep->choices, lane));
        SkySample sky = LOAD(lockstep->skies, lane);
        sky_pick_row(map, bits.x, &sky);
        STORE(lockstep->skies, lane, sky);
        buckets[lane] = sky_columns(map, &sky) + distribution_bucket((uint32_t)map->width, bits.y);
        __builtin_prefetch(buckets[lane]);
    }
    FOR_EACH_LANE (lane, lanes) {
        const SkySample sky = LOAD(lockstep->skies, lane);
        __builtin_prefetch(sky_columns(map, &sky) + buckets[lane]->guide);
    }
    FOR_EACH_LANE (lane, lanes) {
        SkySample sky = LOAD(lockstep->skies, lane);
        sky_pick_column(map, LOAD(lockstep->light_bits, lane).y, &sky);
        STORE(lockstep->skies, lane, sky);
        prefetch_cell(map, &sky);
    }
    fetch_cells(map, lockstep, lanes);
    LOCKSTEP_STAGES.aim_at_sky(scene, lockstep);
}

/* For rays that hit nothing, and see the map. */
static void shade_escapes(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    lockstep->count = group->count;
    for (uint32_t lane = 0; lane < group->count; lane++)
        STORE(lockstep->escapes, lane, group->slots[lane]->path.ray.direction);
    LOCKSTEP_STAGES.locate_escapes(scene, lockstep);
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const SkySample sky = LOAD(lockstep->skies, lane);
        prefetch_cell(&scene->environment, &sky);
    }
    fetch_cells(&scene->environment, lockstep, first_lanes(group->count));
    LOCKSTEP_STAGES.read_escapes(scene, lockstep);
    for (uint32_t lane = 0; lane < group->count; lane++) {
        PathSlot *slot = group->slots[lane];
        const EnvironmentValue value = LOAD(lockstep->skies, lane).value;
        path_shade_miss(scene, &slot->path, &value);
    }
}
