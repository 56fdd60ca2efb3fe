/* What the members of a team do together. Each function is true at once for a renderer alone. */
#pragma once

#include "device/device.h"

typedef struct SampleRange {
    uint32_t begin, end;
} SampleRange;

static inline uint32_t rank_count(const HelioTeam *ranks)
{
    return max_uint(ranks->size, 1);
}

/* This member's part of the samples that the team is to take. It may be empty. */
SampleRange ranks_share(const HelioTeam *ranks, SampleRange all);

bool ranks_sum(const HelioTeam *ranks, uint64_t *values, size_t count, HelioError *error);

/* Fails on every member if any has failed, which must have filled its `error`. */
bool ranks_all_succeeded(const HelioTeam *ranks, bool has_succeeded, HelioError *error);

/* Fails on every member unless their films can be added up. */
bool ranks_check_agreement(const HelioTeam *ranks, const Device *device, uint32_t samples,
                           HelioError *error);

/* These give each member the team's total, of the light and of the denoiser's guides. */
bool ranks_merge_light(const HelioTeam *ranks, Device *device, HelioError *error);
bool ranks_merge_guides(const HelioTeam *ranks, Device *device, HelioError *error);

/* Leaves the merged light to one member, so that the next merge counts it once. */
bool ranks_unmerge_light(const HelioTeam *ranks, Device *device, HelioError *error);

/* Moves everything on the members' films to the first one's. */
bool ranks_gather(const HelioTeam *ranks, Device *device, HelioError *error);
