/* What the members of a team do together. Each function is true at once for a renderer alone. */
#pragma once

#include "device/device.h"

typedef struct SampleRange {
    uint32_t begin, end;
} SampleRange;

static inline uint32_t team_size(const HelioTeam *team)
{
    return max_uint(team->size, 1);
}

/* This member's part of the samples that the team is to take. It may be empty. */
SampleRange team_share(const HelioTeam *team, SampleRange all);

bool team_sum(const HelioTeam *team, uint64_t *values, size_t count, HelioError *error);

/* Fails on every member if any has failed, which must have filled its `error`. */
bool team_all_succeeded(const HelioTeam *team, bool has_succeeded, HelioError *error);

/* Fails on every member unless their films can be added up. */
bool team_check_agreement(const HelioTeam *team, const Device *device, uint32_t samples,
                          HelioError *error);

/* These give each member the team's total, of the light and of the denoiser's guides. */
bool team_merge_light(const HelioTeam *team, Device *device, HelioError *error);
bool team_merge_guides(const HelioTeam *team, Device *device, HelioError *error);

/* Leaves the merged light to one member, so that the next merge counts it once. */
bool team_unmerge_light(const HelioTeam *team, Device *device, HelioError *error);

/* Moves everything on the members' films to the first one's. */
bool team_gather(const HelioTeam *team, Device *device, HelioError *error);
