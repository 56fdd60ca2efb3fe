/* What the ranks of one render do together. With a single rank, each succeeds at once. */
#pragma once

#include "film/film.h"

typedef struct SampleRange {
    uint32_t begin, end;
} SampleRange;

static inline uint32_t rank_count(const HelioTeam *ranks)
{
    return max_uint(ranks->size, 1);
}

/* This rank's part of the samples that all are to take. It may be empty. */
SampleRange ranks_share(const HelioTeam *ranks, SampleRange all);

bool ranks_sum(const HelioTeam *ranks, uint64_t *values, size_t count, HelioError *error);

/* Fails on every rank if any has failed. One that has failed must have filled its `error`. */
bool ranks_all_succeeded(const HelioTeam *ranks, bool has_succeeded, HelioError *error);

/* Fails on every rank unless all give the same hash of what they are rendering. */
bool ranks_check_agreement(const HelioTeam *ranks, uint64_t picture_hash, HelioError *error);

/* Gives every rank the total of each of the film's sums before `end`. */
bool ranks_merge(const HelioTeam *ranks, const Film *film, FilmBuffer end, HelioError *error);

/* Then clears those sums on all ranks but the first, so that the next merge counts them once. */
bool ranks_unmerge(const HelioTeam *ranks, const Film *film, FilmBuffer end, HelioError *error);
