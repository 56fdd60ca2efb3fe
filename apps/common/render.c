/* heliograph render */
#include "arguments.h"
#include "frame_writer.h"
#include "json_output.h"
#include "load.h"
#include "name_set.h"
#include "report.h"
#include "sequence.h"
#include "stopping.h"

#include <math.h>
#include <signal.h>
#include <strings.h>

enum {
    SHOWN = -1,
};

typedef struct RenderJob {
    Request request; /* The command line's options, laid over the scene's settings. */
    const HelioScene *scene;
    HelioRenderer *renderer; /* One for all frames and trials. */
    Stats stats;
    FrameWriter writer;
    Sequence sequence;
    NameSet *messages;      /* The library's messages. Each value is a HelioLogLevel, or SHOWN. */
    bool has_written_names; /* Those of the ids. */
    uint32_t trial_count;
    uint32_t renders_done, render_count;
    double start_seconds;
} RenderJob;

/* ---- Checks -------------------------------------------------------------------------------- */

static bool same_point(const double a[3], const double b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* Refuses options that are valid alone but contradict each other. */
static bool check_combinations(const Request *request)
{
    const HelioRenderOptions *render = &request->settings.render;
    const HelioCameraOptions *camera = &render->camera;
    if ((uint64_t)render->width * render->height > HELIO_MAX_IMAGE_PIXELS)
        return refuse("%ux%u is more than %u pixels; ask for a smaller picture", render->width,
                      render->height, HELIO_MAX_IMAGE_PIXELS);
    if (render->device.block[0] * render->device.block[1] > HELIO_MAX_BLOCK_THREADS)
        return refuse("-b %u %u is more than the %u threads that a block can have",
                      render->device.block[0], render->device.block[1], HELIO_MAX_BLOCK_THREADS);
    if (camera->has_eye && camera->has_look_at && same_point(camera->eye, camera->look_at))
        return refuse("--eye and --look-at are the same point; move one of them");
    if (camera->has_up && same_point(camera->up, (const double[3]){0}))
        return refuse("--up is a direction, and cannot be 0,0,0");
    if (arguments_include(request, "--frames") && arguments_include(request, "--time"))
        return refuse("--frames sets the time of each picture; leave out --time");
    if (request->settings.temporal && request->trials > 0)
        return refuse("--temporal would average the trials; leave out --trials");
    if (request->keeps_checkpoints && !render->checkpoint.path)
        return refuse("--keep-checkpoints needs their name; give --checkpoint FILE too");
    if (render->checkpoint.path && request->trials > 0)
        return refuse("with --checkpoint only the first trial would have work; leave out one");
    if (render->checkpoint.path && request->settings.temporal && render->time_limit > 0.0)
        return refuse("--temporal resumes only frames of a fixed length; leave out --time-limit "
                      "or --checkpoint");
    return true;
}

/* The scene file may have set what the options left open, so they are checked again with it. */
static bool check_with_scene_settings(Request *request)
{
    HelioSceneSettings *settings = &request->settings;
    if (settings->temporal && !settings->frames.given && arguments_include(request, "--temporal"))
        return refuse("--temporal averages a sequence; give --frames A:B too");
    if (!settings->frames.given) {
        settings->frames = (HelioFrameRange){0};
        settings->temporal = false;
    }
    return check_combinations(request);
}

/* All ranks take samples, but only rank 0 writes files. */
static bool writes_files(const Request *request)
{
    return request->settings.render.team.rank == 0;
}

static ExitCode check_outputs(const Request *request, const HelioScene *scene)
{
    return writes_files(request) ? render_files_check(request, scene) : EXIT_OK;
}

/* ---- Rendering ----------------------------------------------------------------------------- */

/* Messages are held until the renderer is made, so that a failure prints only its error. Each is
 * shown once, though every frame and trial repeats it. */
static void hold_message(void *user, HelioLogLevel level, const char *message)
{
    RenderJob *job = user;
    if (!name_set_add(&job->messages, message, (int)level))
        report_log(level, message);
}

static void show_held_messages(const RenderJob *job)
{
    for (NameSet *message = job->messages; message; message = message->hh.next) {
        if (message->value != SHOWN)
            report_log((HelioLogLevel)message->value, message->name);
        message->value = SHOWN;
    }
}

static bool show_progress(void *user, double fraction)
{
    RenderJob *job = user;
    frame_writer_poll(&job->writer); /* A failure stops the job once this frame is done. */
    show_held_messages(job);
    report_progress((job->renders_done + fraction) / job->render_count,
                    stats_seconds() - job->start_seconds);
    return !stopping_is_asked();
}

static void take_metered_exposure(RenderJob *job)
{
    if (job->request.settings.render.meters_exposure)
        job->request.settings.finish.exposure = helio_renderer_stats(job->renderer).exposure;
}

/* NAN if every output holds radiance. */
static float shown_exposure(const Request *request)
{
    for (size_t i = 0; i < request->outputs.count; i++) {
        const char *path = request->outputs.paths[i];
        const char *extension = path + path_stem_length(path);
        if (strcasecmp(extension, ".exr") != 0 && strcasecmp(extension, ".pfm") != 0)
            return request->settings.finish.exposure;
    }
    return NAN;
}

/* Each trial compiles the scene again, so that it measures the build time too. */
static bool begin_picture(RenderJob *job, uint32_t frame, bool resumes, HelioError *error)
{
    HelioRenderOptions options = job->request.settings.render;
    options.log = (HelioLog){hold_message, job};
    options.shown_exposure = shown_exposure(&job->request);
    options.flow_interval = helio_flow_interval(&job->request.settings);
    options.camera.frames_whole_animation = job->request.settings.frames.given;
    if (job->request.settings.frames.given)
        options.time = frame / job->request.settings.frames_per_second;
    HelioPath checkpoint;
    if (!resumes)
        options.checkpoint.path = NULL;
    if (options.checkpoint.path) {
        checkpoint = render_files_checkpoint(&job->request, frame);
        options.checkpoint.path = checkpoint.text;
    }
    if (!job->renderer) {
        job->renderer = helio_renderer_create(job->scene, &options, error);
        return job->renderer != NULL;
    }
    return job->request.trials > 0 ? helio_renderer_load(job->renderer, job->scene, &options, error)
                                   : helio_renderer_restart(job->renderer, &options, error);
}

static bool render_trial(RenderJob *job, uint32_t frame, uint32_t trial, HelioImage *image,
                         HelioError *error)
{
    if (!begin_picture(job, frame, true, error))
        return false;
    take_metered_exposure(job);
    stopping_catch_signals(); /* Until now there was nothing to save. */
    show_held_messages(job);
    const bool ok = helio_renderer_render(job->renderer, show_progress, job, image, error);
    show_held_messages(job);
    if (ok) {
        const HelioRenderStats stats = helio_renderer_stats(job->renderer);
        stats_add(&job->stats, &stats, trial);
        job->renders_done++;
    }
    return ok;
}

static bool trace_passes(const RenderJob *job, FrameImages *images, HelioError *error)
{
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++) {
        if (!(job->request.settings.passes >> pass & 1U))
            continue;
        if (!helio_renderer_pass(job->renderer, pass, &images->passes[images->pass_count], error))
            return false;
        images->pass_count++;
    }
    return true;
}

/* They are written with the first frame, so that a render that fails leaves no file. */
static bool write_id_names(RenderJob *job, HelioError *error)
{
    job->has_written_names =
        job->has_written_names || render_files_write_id_names(&job->request, job->scene, error);
    return job->has_written_names;
}

static bool render_frame(RenderJob *job, uint32_t frame, HelioError *error)
{
    FrameImages images = {.frame = frame};
    sequence_begin_frame(&job->sequence, frame);
    bool ok = true;
    for (uint32_t trial = 0; ok && trial < job->trial_count; trial++) {
        helio_image_free(&images.picture);
        ok = render_trial(job, frame, trial, &images.picture, error);
    }
    images.samples = job->stats.render.samples;
    if (!ok || !writes_files(&job->request) || !trace_passes(job, &images, error) ||
        !write_id_names(job, error)) {
        frame_images_free(&images);
        return ok && !writes_files(&job->request);
    }
    if (!frame_writer_add(&job->writer, &job->request, images))
        return false;
    /* The outputs must be whole before they can stand for a checkpoint. */
    if (render_files_have_record(&job->request) && !frame_writer_finish(&job->writer))
        return false;
    sequence_finish_frame(&job->sequence, job->renderer, frame);
    return true;
}

/* Only a renderer can tell what the frames would be made from. */
static bool find_finished_frames(RenderJob *job, HelioError *error)
{
    if (!sequence_open(&job->sequence, &job->request, error))
        return false;
    if (!job->sequence.has_past)
        return true;
    if (!begin_picture(job, job->request.settings.frames.first, false, error))
        return false;
    HelioRenderStats stats = helio_renderer_stats(job->renderer);
    stats.samples = job->request.settings.render.samples;
    stats_add(&job->stats, &stats, 0);
    return sequence_find_finished(&job->sequence, job->renderer, error);
}

/* Gives the first frame from `frame` on that is to be rendered, or one past the last. */
static uint32_t skip_finished_frames(RenderJob *job, uint32_t frame)
{
    const Request *request = &job->request;
    uint32_t next = sequence_next_frame(&job->sequence, frame);
    while (request->settings.temporal && next > frame && next <= request->settings.frames.last) {
        HelioError error;
        if (begin_picture(job, next - 1, false, &error) &&
            helio_renderer_restore_history(job->renderer,
                                           render_files_history(request, next - 1).text, &error))
            break;
        report_line(REPORT_WARNING, "%s; earlier frames are rendered again", error.message);
        sequence_distrust_history(&job->sequence, next - 1);
        next = sequence_next_frame(&job->sequence, frame);
    }
    if (next > frame) {
        show_held_messages(job);
        sequence_skip(&job->sequence, frame, next);
    }
    job->render_count -= next - frame;
    return next;
}

/* The library has saved any checkpoint already. A partial picture is written for Ctrl-C, but not
 * for SIGTERM, which usually comes from a scheduler that will resume the job. */
static ExitCode stop_in_frame(RenderJob *job, uint32_t frame)
{
    Request *request = &job->request;
    if (stopping_agree(&request->settings.render.team) != SIGINT) {
        report_error("stopped by SIGTERM%s", request->settings.render.checkpoint.path
                                                 ? "; the same command resumes"
                                                 : "; with --checkpoint a render can be resumed");
        return EXIT_FAILED;
    }
    HelioError error;
    HelioImage picture = {0};
    if (!helio_renderer_cut_short(job->renderer, &error) ||
        !helio_renderer_picture(job->renderer, &picture, &error))
        return report_failure(&error);
    if (writes_files(request))
        render_files_write_partial(request, job->scene, frame, &picture);
    helio_image_free(&picture);
    return EXIT_FAILED;
}

static ExitCode render_each_frame(RenderJob *job)
{
    const HelioFrameRange frames = job->request.settings.frames;
    HelioError error = {0};
    if (!find_finished_frames(job, &error))
        return report_failure(&error);
    for (uint32_t frame = skip_finished_frames(job, frames.first); frame <= frames.last;
         frame = skip_finished_frames(job, frame + 1)) {
        error = (HelioError){0};
        const bool ok = render_frame(job, frame, &error);
        const bool is_last =
            !ok || frame == frames.last || stopping_agree(&job->request.settings.render.team) != 0;
        if (is_last && !frame_writer_finish(&job->writer))
            return report_failure(&job->writer.error);
        if (!ok)
            return error.status == HELIO_CANCELLED ? stop_in_frame(job, frame)
                                                   : report_failure(&error);
        if (is_last && frame < frames.last) {
            report_error("interrupted after frame %u", frame);
            return EXIT_FAILED;
        }
    }
    return EXIT_OK;
}

static ExitCode render_frames(RenderJob *job)
{
    const Request *request = &job->request;
    job->stats.trial_count = request->trials;
    job->trial_count = request->trials > 0 ? request->trials : 1;
    job->render_count =
        (request->settings.frames.last - request->settings.frames.first + 1) * job->trial_count;
    job->start_seconds = stats_seconds();
    HelioRenderOptions *options = &job->request.settings.render;
    options->cleaning.history = request->settings.temporal ? helio_history_create() : NULL;
    const bool has_memory = options->cleaning.history || !request->settings.temporal;
    const ExitCode code = has_memory ? render_each_frame(job) : report_out_of_memory();
    helio_renderer_destroy(job->renderer);
    helio_history_destroy(options->cleaning.history);
    sequence_close(&job->sequence);
    name_set_free(&job->messages);
    job->stats.write_seconds = job->writer.waited_seconds;
    const bool writes_stats = code == EXIT_OK && request->stats_path && writes_files(request);
    return writes_stats ? json_output_write(stats_as_json(&job->stats), request->stats_path) : code;
}

ExitCode run_render(const Request *request)
{
    /* Outputs are checked before a load that may take minutes, and again after it, when the
     * scene's files and the default name are known. */
    ExitCode code = check_combinations(request) ? check_outputs(request, NULL) : EXIT_WRONG_CALL;
    const double start = stats_seconds();
    HelioScene *scene = code == EXIT_OK ? load_scene(request, &code) : NULL;
    if (!scene)
        return code;

    HelioSceneSettings settings = helio_scene_settings(scene);
    settings.render.team = request->settings.render.team;
    RenderJob job = {
        .request = arguments_over_settings(request, &settings),
        .scene = scene,
        .stats = {.load_seconds = stats_seconds() - start},
    };
    helio_scene_fit_resolution(scene, &job.request.settings);
    const HelioPath default_output = render_files_default_name(&job.request);
    if (job.request.outputs.count == 0)
        job.request.outputs = (PathList){{default_output.text}, 1};
    code = check_with_scene_settings(&job.request) ? check_outputs(&job.request, scene)
                                                   : EXIT_WRONG_CALL;
    if (code == EXIT_OK)
        code = render_frames(&job);
    helio_scene_destroy(scene);
    return code;
}
