/* The film holds nothing but 64-bit sums, so adding films gives the bits of one that took all. */
#include "render/ranks.h"

#include "kernel/sample/sampler.h"

#define WORDS_A_MESSAGE ((size_t)1 << 21)

SampleRange ranks_share(const HelioTeam *ranks, SampleRange all)
{
    const uint64_t count = all.end - all.begin;
    return (SampleRange){all.begin + (uint32_t)(count * ranks->rank / rank_count(ranks)),
                         all.begin + (uint32_t)(count * (ranks->rank + 1) / rank_count(ranks))};
}

bool ranks_sum(const HelioTeam *ranks, uint64_t *values, size_t count, HelioError *error)
{
    return rank_count(ranks) == 1 || ranks->sum(ranks->user, values, count) ||
           error_set(error, HELIO_IO_ERROR, "the team could not add up its results");
}

bool ranks_all_succeeded(const HelioTeam *ranks, bool has_succeeded, HelioError *error)
{
    uint64_t failures = !has_succeeded;
    if (!ranks_sum(ranks, &failures, 1, has_succeeded ? error : NULL) || !has_succeeded)
        return false;
    return failures == 0 || error_set(error, HELIO_IO_ERROR, "another member of the team failed");
}

bool ranks_check_agreement(const HelioTeam *ranks, const Device *device, uint32_t samples,
                           HelioError *error)
{
    const KernelScene *scene = device->scene;
    const uint32_t facts[] = {
        scene->width,
        scene->height,
        samples,
        scene->seed,
        scene->features,
        scene->lights.count,
        (uint32_t)ilogbf(scene->film.scale),
        scene->film.squares != NULL,
        scene->film.guides != NULL,
        device->methods->layout == &gpu_bvh_layout,
    };
    uint32_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        digest = hash_pair(hash_uint(digest), facts[i]);
    uint64_t total = digest;
    if (!ranks_sum(ranks, &total, 1, error))
        return false;
    return total == (uint64_t)digest * rank_count(ranks) ||
           error_set(
               error, HELIO_BAD_INPUT,
               "the ranks differ in their scene, options or kind of device; give all the same");
}

/* `address` may be NULL. */
static bool merge(const HelioTeam *ranks, Device *device, void *address, size_t pixel_size,
                  HelioError *error)
{
    if (rank_count(ranks) == 1 || !address)
        return true;
    uint64_t *message = memory_for_table(WORDS_A_MESSAGE, sizeof *message);
    const size_t words = device_pixel_count(device) * pixel_size / sizeof *message;
    bool ok = message || error_out_of_memory(error);
    for (size_t done = 0; ok && done < words; done += WORDS_A_MESSAGE) {
        const size_t count = words - done < WORDS_A_MESSAGE ? words - done : WORDS_A_MESSAGE;
        uint64_t *part = (uint64_t *)address + done;
        ok = device->methods->download(device, message, part, count * sizeof *part, error) &&
             ranks_sum(ranks, message, count, error) &&
             device->methods->upload(device, part, message, count * sizeof *part, error);
    }
    free(message);
    return ok;
}

bool ranks_merge_light(const HelioTeam *ranks, Device *device, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    return merge(ranks, device, film->sums, sizeof *film->sums, error) &&
           merge(ranks, device, film->squares, sizeof *film->squares, error);
}

bool ranks_merge_guides(const HelioTeam *ranks, Device *device, HelioError *error)
{
    return merge(ranks, device, device->scene->film.guides, sizeof(GuideSum), error);
}

/* `address` may be NULL. */
static bool unmerge(const HelioTeam *ranks, Device *device, void *address, size_t pixel_size,
                    HelioError *error)
{
    return ranks->rank == 0 || !address ||
           device->methods->clear(device, address, device_pixel_count(device) * pixel_size, error);
}

bool ranks_unmerge_light(const HelioTeam *ranks, Device *device, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    return unmerge(ranks, device, film->sums, sizeof *film->sums, error) &&
           unmerge(ranks, device, film->squares, sizeof *film->squares, error);
}

bool ranks_gather(const HelioTeam *ranks, Device *device, HelioError *error)
{
    return ranks_merge_light(ranks, device, error) && ranks_unmerge_light(ranks, device, error) &&
           ranks_merge_guides(ranks, device, error) &&
           unmerge(ranks, device, device->scene->film.guides, sizeof(GuideSum), error);
}
