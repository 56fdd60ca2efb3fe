#include "render/checkpoint.h"

#include "base/hash.h"
#include "render/checkpoint_v1.h"
#include "render/identity.h"

#include <unistd.h>

#define USUAL_INTERVAL_SECONDS 60.0

/* Copies the film's sums from the device into the file's chunks, or back. */
static bool copy_sums(const Film *film, const CheckpointFile *file, bool to_film, HelioError *error)
{
    bool ok = true;
    for (FilmBuffer sum = 0; ok && sum < FILM_SUM_COUNT; sum++) {
        ChunkHeader *chunk = file->chunks[FIRST_SUM_CHUNK + sum];
        if (chunk)
            ok = to_film ? film_write_layer(film, sum, 0, chunk_data(chunk), error)
                         : film_read_layer(film, sum, 0, chunk_data(chunk), error);
    }
    return ok;
}

/* Rounded to a tenth, since a slow render may not have finished even its first batch. */
static double samples_so_far(const Sampling *sampling)
{
    return round(10.0 * sampling_mean_samples(sampling)) / 10.0;
}

/* ---- Saving -------------------------------------------------------------------------------- */

static bool write_file(const Checkpoint *checkpoint, const Sampling *sampling, HelioError *error)
{
    CheckpointFile file;
    const bool ok = checkpoint_file_create(sampling->film, checkpoint->identity,
                                           sizeof(ResumeState), &file, error) &&
                    resume_state_take(sampling, chunk_data(file.chunks[CHUNK_STATE]),
                                      chunk_data(file.chunks[CHUNK_PIXEL_SAMPLES]), error) &&
                    copy_sums(sampling->film, &file, false, error) &&
                    checkpoint_file_write(&file, checkpoint->path, error);
    bytes_free(&file.bytes);
    return ok;
}

bool checkpoint_save(Checkpoint *checkpoint, const Sampling *sampling, bool is_announced,
                     HelioError *error)
{
    if (!checkpoint->path || sampling->paths == checkpoint->saved_paths)
        return true;
    const HelioTeam *ranks = &sampling->ranks;
    /* A finished film is the ranks' total already. */
    if (!sampling->is_finished && !(ranks_merge(ranks, sampling->film, FILM_SUM_COUNT, error) &&
                                    ranks_unmerge(ranks, sampling->film, FILM_SUM_COUNT, error)))
        return false;
    checkpoint->saved_paths = sampling->paths;
    if (ranks->rank > 0)
        return true;
    HelioError failure;
    if (!write_file(checkpoint, sampling, &failure))
        log_write(&checkpoint->log, HELIO_LOG_WARNING, "no checkpoint was saved: %s",
                  failure.message);
    else if (is_announced)
        log_write(&checkpoint->log, HELIO_LOG_NOTE, "saved the checkpoint %s at %.8g of %u samples",
                  checkpoint->path, samples_so_far(sampling), sampling->wanted_samples);
    return true;
}

/* ---- Resuming ------------------------------------------------------------------------------ */

static bool read_chunks(FILE *stream, const Checkpoint *checkpoint, const CheckpointHeader *header,
                        const CheckpointFile *file, HelioError *error)
{
    char *stored = checkpoint_file_read_identity(stream, checkpoint->path, error);
    HelioSettingText difference;
    const bool ok =
        stored && (identities_differ(stored, checkpoint->identity, &difference)
                       ? checkpoint_refuse_foreign(checkpoint->path, difference.text, error)
                       : checkpoint_file_read_rest(stream, checkpoint->path, header, file, error));
    free(stored);
    return ok;
}

static bool check_state(FILE *stream, const char *path, const CheckpointFile *file,
                        const Sampling *sampling, HelioError *error)
{
    const ResumeState *state = chunk_data(file->chunks[CHUNK_STATE]);
    if (!resume_state_is_sound(state, chunk_data(file->chunks[CHUNK_PIXEL_SAMPLES]), sampling))
        return checkpoint_refuse_damage(stream, path, error);
    const uint32_t most = state->samples + state->batch_samples;
    return most <= sampling->wanted_samples ||
           error_set(error, HELIO_BAD_INPUT,
                     "%s: the checkpoint has up to %u samples a pixel, and %u were asked for; "
                     "raise --spp, or name another file",
                     path, most, sampling->wanted_samples);
}

static bool read_file(const Checkpoint *checkpoint, const Scene *scene,
                      const HelioRenderOptions *options, const Sampling *sampling,
                      const CheckpointFile *file, HelioError *error)
{
    FILE *stream = file_open(checkpoint->path, error);
    if (!stream)
        return false;
    CheckpointHeader header;
    const bool ok = checkpoint_file_read_header(stream, checkpoint->path, &header, error) &&
                    (header.version == 1 ? checkpoint_v1_read(stream, scene, &checkpoint->inputs,
                                                              options, sampling->film, file, error)
                                         : read_chunks(stream, checkpoint, &header, file, error)) &&
                    check_state(stream, checkpoint->path, file, sampling, error) &&
                    copy_sums(sampling->film, file, true, error);
    fclose(stream);
    return ok;
}

static bool go_on(const Checkpoint *checkpoint, const ResumeState *state, const uint32_t *marks,
                  Sampling *sampling, HelioError *error)
{
    if (!resume_state_restore(state, marks, sampling, error))
        return false;
    log_write(&checkpoint->log, HELIO_LOG_NOTE, "resuming %s at %.8g of %u samples",
              checkpoint->path, samples_so_far(sampling), sampling->wanted_samples);
    return true;
}

static bool show_outdated(const Checkpoint *checkpoint, const ResumeState *state, uint32_t *marks,
                          Sampling *sampling, HelioError *error)
{
    if (!resume_state_show(state, marks, sampling, error))
        return false;
    const char *rest = state->samples > 0 ? " in some pixels and fewer in the rest"
                                          : " in some pixels and is black in the rest";
    if (sampling->ranks.rank == 0)
        log_write(&checkpoint->log, HELIO_LOG_WARNING,
                  "%s is from release 0.1.0, and the picture has changed: %s; no samples are added "
                  "to the former picture, which has %u of %u%s; remove the checkpoint to start "
                  "afresh",
                  checkpoint->path, checkpoint->change, sampling->samples, sampling->wanted_samples,
                  state->batch_samples > 0 ? rest : "");
    return true;
}

/* Rank 0 keeps the film. It broadcasts the state through a sum to which the others add zeroes. */
static bool resume(const Checkpoint *checkpoint, const Scene *scene,
                   const HelioRenderOptions *options, Sampling *sampling, HelioError *error)
{
    const HelioTeam *ranks = &sampling->ranks;
    CheckpointFile file;
    bool ok = checkpoint_file_create(sampling->film, checkpoint->identity, sizeof(ResumeState),
                                     &file, error) &&
              (ranks->rank > 0 || read_file(checkpoint, scene, options, sampling, &file, error));
    ChunkHeader *state = file.chunks[CHUNK_STATE];
    ChunkHeader *marks = file.chunks[CHUNK_PIXEL_SAMPLES];
    ok = ranks_all_succeeded(ranks, ok, error) && ok &&
         ranks_sum(ranks, chunk_data(state), chunk_words(state), error) &&
         ranks_sum(ranks, chunk_data(marks), chunk_words(marks), error) &&
         (checkpoint->is_outdated
              ? show_outdated(checkpoint, chunk_data(state), chunk_data(marks), sampling, error)
              : go_on(checkpoint, chunk_data(state), chunk_data(marks), sampling, error));
    bytes_free(&file.bytes);
    return ok;
}

static bool identify(Checkpoint *checkpoint, const HelioRenderOptions *options, Sampling *sampling,
                     HelioError *error)
{
    checkpoint->identity = identity_of_picture(&checkpoint->inputs, options, sampling->film, error);
    /* Ranks can add their films only in one scale, and another release might choose another. */
    const double agreed[] = {options->samples, sampling->device->scene->film.scale};
    sampling->picture_hash = hash_bytes(hash_text(0, checkpoint->identity), agreed, sizeof agreed);
    return checkpoint->identity != NULL;
}

bool checkpoint_start(Checkpoint *checkpoint, const Scene *scene, const CompiledScene *compiled,
                      const HelioRenderOptions *options, Sampling *sampling, HelioError *error)
{
    const HelioTeam *ranks = &sampling->ranks;
    const char *path = options->checkpoint.path;
    const double interval = options->checkpoint.interval_seconds;
    checkpoint_free(checkpoint);
    checkpoint->path = path ? strdup(path) : NULL;
    checkpoint->interval_seconds = interval > 0.0 ? interval : USUAL_INTERVAL_SECONDS;
    checkpoint->log = options->log;
    checkpoint->saved_paths = 0;
    /* Hashing an edited scene takes time, so helio_renderer_inputs does that only when asked. */
    const bool needs_hash = path || rank_count(ranks) > 1;
    checkpoint->inputs =
        identity_of_inputs(needs_hash ? scene : NULL, compiled, options->world.environment);
    if (!path)
        return rank_count(ranks) == 1 || identify(checkpoint, options, sampling, error);
    const bool is_ready = (checkpoint->path || error_out_of_memory(error)) &&
                          (ranks->rank > 0 || helio_file_check_output(path, error)) &&
                          identify(checkpoint, options, sampling, error);
    uint64_t exists = ranks->rank == 0 && access(path, F_OK) == 0;
    return ranks_all_succeeded(ranks, is_ready, error) &&
           ranks_check_agreement(ranks, sampling->picture_hash, error) &&
           ranks_sum(ranks, &exists, 1, error) &&
           (!exists || resume(checkpoint, scene, options, sampling, error));
}

void checkpoint_free(Checkpoint *checkpoint)
{
    free(checkpoint->path);
    free(checkpoint->identity);
    checkpoint->path = checkpoint->identity = NULL;
}
