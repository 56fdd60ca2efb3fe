/* The film holds nothing but 64-bit sums, so adding up the ranks' films gives the bits of
 * one film that took all the samples. */
#include "render/ranks.h"

#include "base/guest.h"

#define WORDS_A_MESSAGE ((size_t)1 << 21)

SampleRange ranks_share(const HelioTeam *ranks, SampleRange all)
{
    const uint64_t count = all.end - all.begin;
    return (SampleRange){all.begin + (uint32_t)(count * ranks->rank / rank_count(ranks)),
                         all.begin + (uint32_t)(count * (ranks->rank + 1) / rank_count(ranks))};
}

typedef struct Sum {
    const HelioTeam *ranks;
    uint64_t *values;
    size_t count;
    bool ok;
} Sum;

static void ask_for_sum(void *context)
{
    Sum *sum = context;
    sum->ok = sum->ranks->sum(sum->ranks->user, sum->values, sum->count);
}

bool ranks_sum(const HelioTeam *ranks, uint64_t *values, size_t count, HelioError *error)
{
    Sum sum = {.ranks = ranks, .count = count, .ok = true};
    sum.values = values;
    if (rank_count(ranks) > 1)
        guest_call_host(ask_for_sum, &sum);
    return sum.ok || error_set(error, HELIO_IO_ERROR, "the team could not add up its results");
}

bool ranks_all_succeeded(const HelioTeam *ranks, bool has_succeeded, HelioError *error)
{
    uint64_t failures = !has_succeeded;
    if (!ranks_sum(ranks, &failures, 1, has_succeeded ? error : NULL) || !has_succeeded)
        return false;
    return failures == 0 || error_set(error, HELIO_IO_ERROR, "another rank failed");
}

bool ranks_check_agreement(const HelioTeam *ranks, uint64_t picture_hash, HelioError *error)
{
    uint64_t total = picture_hash;
    if (!ranks_sum(ranks, &total, 1, error))
        return false;
    return total == picture_hash * rank_count(ranks) ||
           error_set(
               error, HELIO_BAD_INPUT,
               "the ranks differ in their scene, options or kind of device; give all the same");
}

bool ranks_merge(const HelioTeam *ranks, const Film *film, FilmBuffer end, HelioError *error)
{
    if (rank_count(ranks) == 1)
        return true;
    Device *device = film->device;
    uint64_t *message = memory_for_table(WORDS_A_MESSAGE, sizeof *message);
    bool ok = message || error_out_of_memory(error);
    for (FilmBuffer sum = 0; sum < end; sum++) {
        const size_t words = film_buffer_size(film, sum) / sizeof *message;
        for (size_t done = 0; ok && done < words; done += WORDS_A_MESSAGE) {
            const size_t count = words - done < WORDS_A_MESSAGE ? words - done : WORDS_A_MESSAGE;
            uint64_t *part = (uint64_t *)film->buffers[sum] + done;
            ok = device->methods->download(device, message, part, count * sizeof *part, error) &&
                 ranks_sum(ranks, message, count, error) &&
                 device->methods->upload(device, part, message, count * sizeof *part, error);
        }
    }
    free(message);
    return ok;
}

bool ranks_unmerge(const HelioTeam *ranks, const Film *film, FilmBuffer end, HelioError *error)
{
    Device *device = film->device;
    bool ok = true;
    for (FilmBuffer sum = 0; ok && ranks->rank > 0 && sum < end; sum++)
        ok = !film->buffers[sum] ||
             device->methods->clear(device, film->buffers[sum], film_buffer_size(film, sum), error);
    return ok;
}
