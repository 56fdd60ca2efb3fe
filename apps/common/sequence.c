#include "sequence.h"

#include "json_output.h"
#include "render_files.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MEND "remove it and the frames' checkpoints to start afresh, or name another file"

enum {
    FRAME_IS_FINISHED = 1,
    FRAME_HAS_HISTORY = 2,
};

static bool keeps_files(const Sequence *sequence)
{
    return sequence->record.entries != NULL;
}

static uint64_t *state_of(const Sequence *sequence, uint32_t frame)
{
    return &sequence->states[frame - sequence->request->settings.frames.first];
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* Rank 0 tells the others, through a sum to which they add zeroes. */
static bool broadcast(const Sequence *sequence, uint64_t *values, size_t count, HelioError *error)
{
    const HelioTeam *ranks = &sequence->request->settings.render.team;
    return ranks->size <= 1 || ranks->sum(ranks->user, values, count) ||
           fail(error, HELIO_IO_ERROR, "another rank failed");
}

/* ---- Settings ------------------------------------------------------------------------------ */

/* A JSON string of the settings' identity and some more lines; or NULL without memory. */
static json_t *identify(const HelioSceneSettings *settings, uint32_t scope, const char *more)
{
    char *identity = helio_identity(settings, scope, NULL);
    char *text = NULL;
    if (identity && asprintf(&text, "%s%s", more, identity) < 0)
        text = NULL;
    json_t *string = text ? json_output_text(text) : NULL;
    free(identity);
    free(text);
    return string;
}

static json_t *identify_finish(HelioSceneSettings settings)
{
    settings.frames = (HelioFrameRange){0};
    return identify(&settings, HELIO_SETTING_OUTPUT,
                    settings.render.meters_exposure ? "metered=on\n" : "metered=off\n");
}

/* Each name completes "with another ...". */
static json_t *identify_picture(HelioSceneSettings settings, const HelioRenderer *renderer)
{
    const HelioInputs inputs = helio_renderer_inputs(renderer);
    const HelioRenderStats stats = helio_renderer_stats(renderer);
    settings.render.world.environment = stats.environment;
    HelioSettingText rate;
    const HelioPath more =
        path_format("release, whose pictures differ=%u\n"
                    "scene, or another version of its files=%016" PRIx64 "\n"
                    "environment, or another version of its file=%016" PRIx64 "\n"
                    "kind of device (CPU or GPU)=%d\n"
                    "choice of --denoise or --temporal=%d\n"
                    "choice of --temporal, or of its first frame or --spp=%u+%u\n"
                    "fps=%s\n",
                    inputs.picture_revision, inputs.scene_hash, inputs.environment_hash,
                    strcmp(stats.device.id, "cpu") != 0,
                    settings.temporal || settings.render.cleaning.denoiser != HELIO_DENOISER_NONE,
                    settings.temporal ? settings.frames.first : 0,
                    settings.temporal ? settings.render.samples : 0,
                    helio_setting_format(helio_setting_find("fps"), &settings, &rate));
    return identify(&settings, HELIO_SETTING_SAMPLES, more.text);
}

/* ---- Finding finished frames --------------------------------------------------------------- */

bool sequence_open(Sequence *sequence, const Request *request, HelioError *error)
{
    if (!render_files_have_record(request))
        return true;
    const HelioFrameRange frames = request->settings.frames;
    *sequence = (Sequence){
        .request = request,
        .finish = identify_finish(request->settings),
        .states = calloc(frames.last - frames.first + 1, sizeof *sequence->states),
    };
    if (!sequence->finish || !sequence->states)
        return fail_out_of_memory(error);
    if (request->settings.render.team.rank == 0 &&
        !frame_record_read(&sequence->record, render_files_record(request).text, frames, error))
        return false;
    uint64_t finished = 0;
    for (uint32_t frame = frames.first; keeps_files(sequence) && frame <= frames.last; frame++)
        finished += frame_record_get(&sequence->record, frame).samples > 0;
    const bool ok = broadcast(sequence, &finished, 1, error);
    sequence->has_past = finished > 0;
    return ok;
}

void sequence_close(Sequence *sequence)
{
    frame_record_free(&sequence->record);
    json_decref(sequence->finish);
    free(sequence->states);
}

static bool examine_frame(Sequence *sequence, uint32_t frame, const char *picture,
                          HelioError *error)
{
    const Request *request = sequence->request;
    const FrameRecord *record = &sequence->record;
    const FrameEntry entry = frame_record_get(record, frame);
    const FrameSettings former = frame_record_settings(record, entry.settings);
    const uint32_t wanted = request->settings.render.samples;
    HelioSettingText name;
    if (entry.samples == 0 || !former.picture)
        return true;
    if (helio_identities_differ(former.picture, picture, &name))
        return fail(error, HELIO_BAD_INPUT,
                    "%s: frame %u was made with another %s%s; go back to that, " MEND,
                    record->path.text, frame, name.text,
                    helio_setting_find(name.text) ? " setting" : "");
    if (entry.samples > wanted)
        return fail(error, HELIO_BAD_INPUT,
                    "%s: frame %u has up to %u samples a pixel, and %u were asked for; raise "
                    "--spp, " MEND,
                    record->path.text, frame, entry.samples, wanted);
    /* Each run gives a kept checkpoint the time limit anew. */
    const bool can_go_on = request->settings.render.time_limit > 0.0 && entry.samples < wanted &&
                           !entry.is_temporary &&
                           exists(render_files_checkpoint(request, frame).text);
    if (entry.outputs != 0 && !can_go_on &&
        !helio_identities_differ(former.finish, json_string_value(sequence->finish), NULL) &&
        entry.outputs == render_files_hash(request, frame))
        *state_of(sequence, frame) =
            FRAME_IS_FINISHED |
            (exists(render_files_history(request, frame).text) ? FRAME_HAS_HISTORY : 0);
    return true;
}

bool sequence_find_finished(Sequence *sequence, const HelioRenderer *renderer, HelioError *error)
{
    const HelioFrameRange frames = sequence->request->settings.frames;
    json_t *picture = identify_picture(sequence->request->settings, renderer);
    bool ok = picture || fail_out_of_memory(error);
    for (uint32_t frame = frames.first; ok && keeps_files(sequence) && frame <= frames.last;
         frame++)
        ok = examine_frame(sequence, frame, json_string_value(picture), error);
    json_decref(picture);
    return ok && broadcast(sequence, sequence->states, frames.last - frames.first + 1, error);
}

uint32_t sequence_next_frame(const Sequence *sequence, uint32_t frame)
{
    if (!sequence->request)
        return frame;
    const HelioSceneSettings *settings = &sequence->request->settings;
    uint32_t next = frame;
    for (; frame <= settings->frames.last && *state_of(sequence, frame) != 0; frame++) {
        if (!settings->temporal || frame == settings->frames.last ||
            (*state_of(sequence, frame) & FRAME_HAS_HISTORY))
            next = frame + 1;
    }
    return next;
}

void sequence_distrust_history(Sequence *sequence, uint32_t frame)
{
    *state_of(sequence, frame) &= ~(uint64_t)FRAME_HAS_HISTORY;
}

/* ---- Keeping and removing files ------------------------------------------------------------ */

/* The record may be out of date, so the file itself must agree that this release wrote it. */
static bool has_temporary_checkpoint(const Sequence *sequence, uint32_t frame)
{
    return frame_record_get(&sequence->record, frame).is_temporary &&
           path_starts_with(render_files_checkpoint(sequence->request, frame).text,
                            "HelioCheckpoint\n\2");
}

static void release_frame_before(Sequence *sequence, uint32_t next)
{
    const Request *request = sequence->request;
    if (next == request->settings.frames.first)
        return;
    const uint32_t frame = next - 1;
    const HelioPath history = render_files_history(request, frame);
    if (path_starts_with(history.text, "HelioHistory\n"))
        unlink(history.text);
    if (request->keeps_checkpoints || sequence->record.has_failed ||
        !has_temporary_checkpoint(sequence, frame) ||
        unlink(render_files_checkpoint(request, frame).text) != 0)
        return;
    FrameEntry entry = frame_record_get(&sequence->record, frame);
    entry.is_temporary = false;
    frame_record_set(&sequence->record, frame, entry);
    if (!sequence->has_explained)
        report_note("%s lists the finished frames, and only the last one's checkpoint is kept; "
                    "--keep-checkpoints keeps all, so that a higher --spp can add to them",
                    sequence->record.path.text);
    sequence->has_explained = true;
}

void sequence_skip(Sequence *sequence, uint32_t frame, uint32_t end)
{
    if (!keeps_files(sequence))
        return;
    if (end - frame == 1)
        report_note("skipping frame %u, which is finished", frame);
    else
        report_note("skipping frames %u to %u, which are finished", frame, end - 1);
    for (; frame < end; frame++)
        release_frame_before(sequence, frame);
}

void sequence_begin_frame(Sequence *sequence, uint32_t frame)
{
    if (!keeps_files(sequence))
        return;
    const Request *request = sequence->request;
    const HelioPath path = render_files_checkpoint(request, frame);
    FrameEntry entry = frame_record_get(&sequence->record, frame);
    entry.is_temporary = !request->keeps_checkpoints &&
                         (!exists(path.text) || has_temporary_checkpoint(sequence, frame));
    entry.outputs = 0;
    frame_record_set(&sequence->record, frame, entry);
}

/* If this fails, the frame before keeps its files, from which a later run can go on. */
static bool save_history(const Request *request, HelioRenderer *renderer, uint32_t frame)
{
    HelioError error;
    const HelioPath path = render_files_history(request, frame);
    if (!request->settings.temporal || helio_renderer_save_history(renderer, path.text, &error))
        return true;
    report_line(REPORT_WARNING, "no history was saved: %s", error.message);
    return false;
}

void sequence_finish_frame(Sequence *sequence, HelioRenderer *renderer, uint32_t frame)
{
    /* A former picture is not what these settings give, and its checkpoint always stays. */
    if (!keeps_files(sequence) || helio_renderer_inputs(renderer).picture_revision == 1)
        return;
    const Request *request = sequence->request;
    json_t *picture = identify_picture(request->settings, renderer);
    if (picture && save_history(request, renderer, frame)) {
        const FrameSettings settings = {json_string_value(picture),
                                        json_string_value(sequence->finish)};
        FrameEntry entry = frame_record_get(&sequence->record, frame);
        entry.samples = helio_renderer_stats(renderer).samples;
        entry.settings = frame_record_add_settings(&sequence->record, settings);
        entry.outputs = render_files_hash(request, frame);
        frame_record_set(&sequence->record, frame, entry);
        release_frame_before(sequence, frame);
    }
    json_decref(picture);
}
