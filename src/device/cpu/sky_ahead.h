/* A group's work on the sky's map, a step at a time, with memory asked for a step before its use.
 */
#pragma once

#include "device/cpu/group.h"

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

static inline void locate_escapes(const KernelEnvironment *map, const Group *escaping)
{
    for (uint32_t i = 0; i < escaping->count; i++) {
        Member *member = escaping->members[i];
        sky_locate(map, member->path.ray.direction, &member->sky);
        prefetch_cell(map, &member->sky);
    }
}

static inline void read_escapes(const KernelEnvironment *map, const Group *escaping)
{
    for (uint32_t i = 0; i < escaping->count; i++) {
        Member *member = escaping->members[i];
        member->sky.value = sky_read(map, &member->sky);
        member->drawn = &member->sky;
    }
}

static inline void pick_cells(const KernelEnvironment *map, const Group *lit)
{
    SampleBits bits[GROUP_PATHS];
    const DistributionEntry *buckets[GROUP_PATHS];
    for (uint32_t i = 0; i < lit->count; i++)
        bits[i] = path_light_bits(&lit->members[i]->path);
    for (uint32_t i = 0; i < lit->count; i++) {
        SkySample *sky = &lit->members[i]->sky;
        sky_pick_row(map, bits[i].x, sky);
        buckets[i] = sky_columns(map, sky) + distribution_bucket((uint32_t)map->width, bits[i].y);
        __builtin_prefetch(buckets[i]);
    }
    for (uint32_t i = 0; i < lit->count; i++)
        __builtin_prefetch(sky_columns(map, &lit->members[i]->sky) + buckets[i]->guide);
    for (uint32_t i = 0; i < lit->count; i++) {
        sky_pick_column(map, bits[i].y, &lit->members[i]->sky);
        prefetch_cell(map, &lit->members[i]->sky);
    }
}

static inline void aim_at_cells(const KernelEnvironment *map, const Group *lit)
{
    EnvironmentCell cells[GROUP_PATHS];
    for (uint32_t i = 0; i < lit->count; i++) {
        cells[i] = sky_cell(map, &lit->members[i]->sky);
        sky_place_in_cell(&cells[i], &lit->members[i]->sky);
    }
    for (uint32_t i = 0; i < lit->count; i++) {
        Member *member = lit->members[i];
        sky_aim(map, &cells[i], &member->sky);
        member->drawn = &member->sky;
    }
}

/* For a scene with FEATURE_ENVIRONMENT_MAP. */
static inline void draw_sky_ahead(const KernelScene *scene, const Group *group)
{
    Group escaping;
    Group lit;
    escaping.count = lit.count = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        Member *member = group->members[i];
        const bool is_busy = member->path.state & PATH_BUSY;
        const bool is_miss = member->hit.object == NO_INDEX;
        escaping.members[escaping.count] = lit.members[lit.count] = member;
        escaping.count += is_busy && is_miss && !path_would_see_background(scene, &member->path);
        lit.count += is_busy && !is_miss && sky_is_only_light(scene);
    }
    locate_escapes(&scene->environment, &escaping);
    pick_cells(&scene->environment, &lit);
    read_escapes(&scene->environment, &escaping);
    aim_at_cells(&scene->environment, &lit);
}
