/* What a program needs to go on with a sequence whose earlier frames it does not render again. */
#include "base/file.h"
#include "base/hash.h"
#include "render/renderer.h"

#define HISTORY_MAGIC "HelioHistory\n"

/* The frame follows it, as it lies in memory. So only the release that wrote a history reads it;
 * any other can make it again from the scene. */
typedef struct HistoryHeader {
    char magic[16];
    uint64_t hash; /* Of what the frame is of, and of all that follows. */
    uint64_t next_sample;
} HistoryHeader;

HelioInputs helio_renderer_inputs(const HelioRenderer *renderer)
{
    if (!renderer || !renderer->has_view)
        return (HelioInputs){0};
    HelioInputs inputs = renderer->checkpoint.inputs;
    const SceneState *state = renderer->first;
    if (inputs.scene_hash == 0 && !(state->witness && state->witness->is_destroyed))
        inputs.scene_hash = helio_scene_hash(state->scene);
    if (renderer->checkpoint.is_outdated)
        inputs.picture_revision = 1;
    return inputs;
}

static uint64_t hash_history(const HelioRenderer *renderer, Bytes file)
{
    const HelioInputs inputs = helio_renderer_inputs(renderer);
    const CompiledScene *compiled = &renderer->first->compiled;
    const uint64_t facts[] = {inputs.scene_hash, inputs.environment_hash, inputs.picture_revision,
                              compiled->kernel.width, compiled->kernel.height};
    uint64_t hash = hash_bytes(hash_text(0, helio_version()), facts, sizeof facts);
    hash = hash_bytes(hash, &compiled->options.time, sizeof compiled->options.time);
    const size_t start = offsetof(HistoryHeader, next_sample);
    return hash_bytes(hash, file.data + start, file.size - start);
}

static size_t history_size(const HelioRenderer *renderer)
{
    return sizeof(HistoryHeader) + temporal_frame_size(&renderer->denoising.temporal);
}

static bool starts_as_history(Bytes start)
{
    return bytes_start_with(start, HISTORY_MAGIC);
}

bool helio_renderer_save_history(HelioRenderer *renderer, const char *path, HelioError *error)
{
    if (!renderer_check_view(renderer, error))
        return false;
    const Temporal *temporal = &renderer->denoising.temporal;
    if (!renderer->denoising.has_joined_history || !temporal->held)
        return error_set(error, HELIO_BAD_ARGUMENT, "saving a history needs a finished frame");
    const size_t size = history_size(renderer);
    HistoryHeader *header = malloc(size);
    if (!header)
        return error_out_of_memory(error);
    const Bytes file = {(uint8_t *)header, size};
    *header = (HistoryHeader){HISTORY_MAGIC, .next_sample = history_next_sample(temporal->held)};
    bool ok = file_check_kind(path, starts_as_history, "a history", error) &&
              temporal_read_frame(temporal, header + 1, error);
    if (ok) {
        header->hash = hash_history(renderer, file);
        ok = file_write_durably(path, file, error);
    }
    free(header);
    return ok;
}

static bool read_history(const HelioRenderer *renderer, const char *path, Bytes *file,
                         HelioError *error)
{
    const size_t size = history_size(renderer);
    const FileLimit limit = {(unsigned)(size >> 30) + 1, "it is not this frame's history"};
    return file_read_within(path, limit, file, error) &&
           ((file->size == size && starts_as_history(*file) &&
             ((const HistoryHeader *)file->data)->hash == hash_history(renderer, *file)) ||
            error_set(error, HELIO_BAD_INPUT,
                      "%s: the history is damaged, or is of another frame or release", path));
}

bool helio_renderer_restore_history(HelioRenderer *renderer, const char *path, HelioError *error)
{
    if (!renderer_check_view(renderer, error))
        return false;
    Temporal *temporal = &renderer->denoising.temporal;
    if (!path || !temporal->history || renderer->denoising.has_joined_history)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "restoring a history needs a file, and an unfinished frame that has one");
    const HelioTeam *ranks = &renderer->sampling.ranks;
    Bytes file = {0};
    bool ok = ranks->rank > 0 || read_history(renderer, path, &file, error);
    const HistoryHeader *header = ok ? (const HistoryHeader *)file.data : NULL;
    uint64_t next_sample = header ? header->next_sample : 0;
    ok = ranks_all_succeeded(ranks, ok, error) && ranks_sum(ranks, &next_sample, 1, error) &&
         temporal_restore_frame(temporal, header ? header + 1 : NULL, (uint32_t)next_sample, error);
    renderer->has_view = !ok;
    bytes_free(&file);
    return ok;
}
