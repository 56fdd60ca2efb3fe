#include "render/checkpoint.h"

#include "film/checkpoint_file.h"

#include <unistd.h>

#define USUAL_INTERVAL_SECONDS 60.0

enum {
    FILM_ARRAYS = 3,
};

typedef struct FilmArray {
    void *address; /* On the device. */
    size_t size;   /* 0 if the film lacks it. */
    uint8_t *copy;
} FilmArray;

/* A checkpoint in memory, and its parts. */
typedef struct Contents {
    Bytes file;
    CheckpointHeader *header;
    FilmArray arrays[FILM_ARRAYS];
    uint32_t *marks;
    size_t mark_words; /* Of 64 bits, which they are padded to. */
} Contents;

/* It is all zeroes, which cost no memory in the parts that a team's member never touches. */
static bool contents_allocate(Contents *contents, const Device *device, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    const size_t pixels = device_pixel_count(device);
    *contents = (Contents){
        .arrays = {{film->sums, .size = pixels * sizeof *film->sums},
                   {film->squares, .size = film->squares ? pixels * sizeof *film->squares : 0},
                   {film->guides, .size = film->guides ? pixels * sizeof *film->guides : 0}},
        .mark_words = (pixels + 1) / 2,
    };
    size_t size = sizeof(CheckpointHeader) + contents->mark_words * sizeof(uint64_t);
    for (int i = 0; i < FILM_ARRAYS; i++)
        size += contents->arrays[i].size;
    contents->file = (Bytes){calloc(size, 1), size};
    if (!contents->file.data)
        return error_out_of_memory(error);
    contents->header = (CheckpointHeader *)contents->file.data;
    uint8_t *next = (uint8_t *)(contents->header + 1);
    for (int i = 0; i < FILM_ARRAYS; i++) {
        contents->arrays[i].copy = next;
        next += contents->arrays[i].size;
    }
    contents->marks = (uint32_t *)next;
    return true;
}

/* To a tenth, since a slow render may not have finished even its first batch. */
static double samples_so_far(const Sampling *sampling)
{
    return round(10.0 * sampling_mean_samples(sampling)) / 10.0;
}

/* ---- Saving -------------------------------------------------------------------------------- */

static bool write_file(const Checkpoint *checkpoint, const Sampling *sampling, HelioError *error)
{
    Device *device = sampling->device;
    Contents contents;
    if (!contents_allocate(&contents, device, error))
        return false;
    contents.header->identity = checkpoint->identity;
    bool ok = resume_state_take(sampling, &contents.header->state, contents.marks, error);
    for (const FilmArray *array = contents.arrays; array < contents.arrays + FILM_ARRAYS; array++)
        ok = ok &&
             (array->size == 0 ||
              device->methods->download(device, array->copy, array->address, array->size, error));
    if (ok) {
        checkpoint_file_seal(contents.file);
        ok = file_write_durably(checkpoint->path, contents.file, error);
    }
    bytes_free(&contents.file);
    return ok;
}

bool checkpoint_save(Checkpoint *checkpoint, const Sampling *sampling, bool is_announced,
                     HelioError *error)
{
    if (!checkpoint->path || sampling->paths == checkpoint->saved_paths)
        return true;
    const HelioTeam *ranks = &sampling->ranks;
    /* A finished film is the team's total already. */
    if (!sampling->is_finished && !ranks_gather(ranks, sampling->device, error))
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

static bool read_file(const Checkpoint *checkpoint, const Sampling *sampling,
                      const Contents *contents, HelioError *error)
{
    if (!checkpoint_file_read(checkpoint->path, &checkpoint->identity, contents->file, error))
        return false;
    const ResumeState *state = &contents->header->state;
    if (!resume_state_is_sound(state, contents->marks, sampling))
        return checkpoint_file_refuse_damage(checkpoint->path, error);
    const uint32_t most = state->samples + state->batch_samples;
    if (most > sampling->wanted_samples)
        return error_set(error, HELIO_BAD_INPUT,
                         "%s: the checkpoint has up to %u samples a pixel, and %u were asked for; "
                         "raise --spp, or name another file",
                         checkpoint->path, most, sampling->wanted_samples);
    Device *device = sampling->device;
    bool ok = true;
    for (const FilmArray *array = contents->arrays; array < contents->arrays + FILM_ARRAYS; array++)
        ok = ok && (array->size == 0 || device->methods->upload(device, array->address, array->copy,
                                                                array->size, error));
    return ok;
}

/* The first member keeps the film, and tells the others how far it has come. */
static bool resume(const Checkpoint *checkpoint, Sampling *sampling, HelioError *error)
{
    const HelioTeam *ranks = &sampling->ranks;
    Contents contents;
    bool ok = contents_allocate(&contents, sampling->device, error) &&
              (ranks->rank > 0 || read_file(checkpoint, sampling, &contents, error));
    ok = ranks_all_succeeded(ranks, ok, error) && ok &&
         ranks_sum(ranks, (uint64_t *)contents.header, sizeof *contents.header / sizeof(uint64_t),
                   error) &&
         ranks_sum(ranks, (uint64_t *)contents.marks, contents.mark_words, error) &&
         resume_state_restore(&contents.header->state, contents.marks, sampling, error);
    bytes_free(&contents.file);
    if (ok)
        log_write(&checkpoint->log, HELIO_LOG_NOTE, "resuming %s at %.8g of %u samples",
                  checkpoint->path, samples_so_far(sampling), sampling->wanted_samples);
    return ok;
}

static bool identify(Checkpoint *checkpoint, const Scene *scene, const HelioRenderOptions *options,
                     const Device *device, HelioError *error)
{
    checkpoint->knows_scene =
        checkpoint->knows_scene || identity_of_scene(scene, &checkpoint->scene_checksum, error);
    return checkpoint->knows_scene && identity_of_picture(checkpoint->scene_checksum, options,
                                                          device, &checkpoint->identity, error);
}

bool checkpoint_start(Checkpoint *checkpoint, const Scene *scene, const HelioRenderOptions *options,
                      Sampling *sampling, HelioError *error)
{
    const char *path = options->checkpoint.path;
    const double interval = options->checkpoint.interval_seconds;
    free(checkpoint->path);
    checkpoint->path = path ? strdup(path) : NULL;
    checkpoint->interval_seconds = interval > 0.0 ? interval : USUAL_INTERVAL_SECONDS;
    checkpoint->log = options->log;
    checkpoint->saved_paths = 0;
    if (!path)
        return true;
    const HelioTeam *ranks = &sampling->ranks;
    const bool is_ready =
        (checkpoint->path || error_out_of_memory(error)) &&
        (ranks->rank > 0 || (helio_file_check_output(path, error) &&
                             identify(checkpoint, scene, options, sampling->device, error)));
    uint64_t exists = ranks->rank == 0 && access(path, F_OK) == 0;
    return ranks_all_succeeded(ranks, is_ready, error) &&
           ranks_check_agreement(ranks, sampling->device, sampling->wanted_samples, error) &&
           ranks_sum(ranks, &exists, 1, error) && (!exists || resume(checkpoint, sampling, error));
}

void checkpoint_free(Checkpoint *checkpoint)
{
    free(checkpoint->path);
    *checkpoint = (Checkpoint){0};
}
