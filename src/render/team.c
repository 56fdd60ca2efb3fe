/* The film holds nothing but 64-bit sums, so adding films gives the bits of one that took all. */
#include "render/team.h"

#include "kernel/sampler.h"

#define WORDS_A_MESSAGE ((size_t)1 << 21)

SampleRange team_share(const HelioTeam *team, SampleRange all)
{
    const uint64_t count = all.end - all.begin;
    return (SampleRange){all.begin + (uint32_t)(count * team->rank / team_size(team)),
                         all.begin + (uint32_t)(count * (team->rank + 1) / team_size(team))};
}

bool team_sum(const HelioTeam *team, uint64_t *values, size_t count, HelioError *error)
{
    return team_size(team) == 1 || team->sum(team->user, values, count) ||
           error_set(error, HELIO_IO_ERROR, "the team could not add up its results");
}

bool team_all_succeeded(const HelioTeam *team, bool has_succeeded, HelioError *error)
{
    uint64_t failures = !has_succeeded;
    if (!team_sum(team, &failures, 1, has_succeeded ? error : NULL) || !has_succeeded)
        return false;
    return failures == 0 || error_set(error, HELIO_IO_ERROR, "another member of the team failed");
}

bool team_check_agreement(const HelioTeam *team, const Device *device, uint32_t samples,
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
        device->methods->layout == &gpu_tree_layout,
    };
    uint32_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        digest = hash_pair(hash_uint(digest), facts[i]);
    uint64_t total = digest;
    if (!team_sum(team, &total, 1, error))
        return false;
    return total == (uint64_t)digest * team_size(team) ||
           error_set(
               error, HELIO_BAD_INPUT,
               "the ranks differ in their scene, options or kind of device; give all the same");
}

/* `address` may be NULL. */
static bool merge(const HelioTeam *team, Device *device, void *address, size_t pixel_size,
                  HelioError *error)
{
    if (team_size(team) == 1 || !address)
        return true;
    uint64_t *message = memory_for_table(WORDS_A_MESSAGE, sizeof *message);
    const size_t words = device_pixel_count(device) * pixel_size / sizeof *message;
    bool ok = message || error_out_of_memory(error);
    for (size_t done = 0; ok && done < words; done += WORDS_A_MESSAGE) {
        const size_t count = words - done < WORDS_A_MESSAGE ? words - done : WORDS_A_MESSAGE;
        uint64_t *part = (uint64_t *)address + done;
        ok = device->methods->download(device, message, part, count * sizeof *part, error) &&
             team_sum(team, message, count, error) &&
             device->methods->upload(device, part, message, count * sizeof *part, error);
    }
    free(message);
    return ok;
}

bool team_merge_light(const HelioTeam *team, Device *device, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    return merge(team, device, film->sums, sizeof *film->sums, error) &&
           merge(team, device, film->squares, sizeof *film->squares, error);
}

bool team_merge_guides(const HelioTeam *team, Device *device, HelioError *error)
{
    return merge(team, device, device->scene->film.guides, sizeof(GuideSum), error);
}

/* `address` may be NULL. */
static bool unmerge(const HelioTeam *team, Device *device, void *address, size_t pixel_size,
                    HelioError *error)
{
    return team->rank == 0 || !address ||
           device->methods->clear(device, address, device_pixel_count(device) * pixel_size, error);
}

bool team_unmerge_light(const HelioTeam *team, Device *device, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    return unmerge(team, device, film->sums, sizeof *film->sums, error) &&
           unmerge(team, device, film->squares, sizeof *film->squares, error);
}

bool team_gather(const HelioTeam *team, Device *device, HelioError *error)
{
    return team_merge_light(team, device, error) && team_unmerge_light(team, device, error) &&
           team_merge_guides(team, device, error) &&
           unmerge(team, device, device->scene->film.guides, sizeof(GuideSum), error);
}
