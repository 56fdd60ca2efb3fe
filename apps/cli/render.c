/* heliograph render */
#include "arguments.h"
#include "load.h"
#include "render_files.h"
#include "report.h"

#include <jansson.h>

enum {
    SHOWN = -1,
};

typedef struct Job {
    Request request; /* Over the scene's settings. */
    const HelioScene *scene;
    HelioRenderer *renderer; /* One for all frames and trials. */
    Stats stats;
    json_t *messages; /* From the library's text to its level, or to SHOWN. */
    uint32_t trial_count;
    uint32_t renders_done, render_count;
    double start_seconds;
} Job;

/* ---- Checks -------------------------------------------------------------------------------- */

static bool same_point(const double a[3], const double b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* What no one option's range can tell. */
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
    if (request->frames.given && request->time_given)
        return refuse("--frames sets the time of each picture; leave out --time");
    if (request->temporal && !request->frames.given)
        return refuse("--temporal averages a sequence; give --frames A:B too");
    if (request->temporal && request->trials > 0)
        return refuse("--temporal would average the trials; leave out --trials");
    return true;
}

/* In a team, all take samples, but only the first has anything to do with files. */
static bool writes_files(const Request *request)
{
    return request->settings.render.team.rank == 0;
}

static ExitCode check_outputs(const Request *request, const HelioScene *scene)
{
    return writes_files(request) ? render_files_check(request, scene) : EXIT_OK;
}

/* ---- Rendering ----------------------------------------------------------------------------- */

/* Messages wait until the renderer is made, so that a failure to make it is the only line. Each is
 * shown once, though every frame and trial repeats it. */
static void hold_message(void *user, HelioLogLevel level, const char *message)
{
    const Job *job = user;
    if (!json_object_get(job->messages, message))
        json_object_set_new_nocheck(job->messages, message, json_integer(level));
}

static void show_held_messages(const Job *job)
{
    const char *message = NULL;
    json_t *level = NULL;
    json_object_foreach(job->messages, message, level)
    {
        if (json_integer_value(level) != SHOWN)
            report_log((HelioLogLevel)json_integer_value(level), message);
        json_integer_set(level, SHOWN);
    }
}

static bool show_progress(void *user, double fraction)
{
    const Job *job = user;
    report_progress((job->renders_done + fraction) / job->render_count,
                    stats_seconds() - job->start_seconds);
    return true;
}

/* What was chosen for the first frame holds for the rest, so that a sequence does not flicker. */
static void keep_choices(HelioSceneSettings *settings, const HelioRenderStats *stats)
{
    settings->render.world.environment = stats->environment;
    if (settings->render.meters_exposure)
        settings->finish.exposure = stats->exposure;
    settings->render.meters_exposure = false;
}

/* A trial compiles the scene anew, so that each one measures that too. */
static bool begin_picture(Job *job, uint32_t frame, HelioError *error)
{
    HelioRenderOptions options = job->request.settings.render;
    options.log = (HelioLog){hold_message, job};
    options.camera.frames_whole_animation = job->request.frames.given;
    if (job->request.frames.given)
        options.time = frame / job->request.settings.frames_per_second;
    if (!job->renderer) {
        job->renderer = helio_renderer_create(job->scene, &options, error);
        return job->renderer != NULL;
    }
    return job->request.trials > 0 ? helio_renderer_load(job->renderer, job->scene, &options, error)
                                   : helio_renderer_restart(job->renderer, &options, error);
}

static bool render_trial(Job *job, uint32_t frame, uint32_t trial, HelioImage *image,
                         HelioError *error)
{
    if (!begin_picture(job, frame, error))
        return false;
    show_held_messages(job);
    const bool ok = helio_renderer_render(job->renderer, show_progress, job, image, error);
    show_held_messages(job);
    if (ok) {
        const HelioRenderStats stats = helio_renderer_stats(job->renderer);
        stats_add(&job->stats, &stats, trial);
        keep_choices(&job->request.settings, &stats);
        job->renders_done++;
    }
    return ok;
}

static bool trace_passes(const Job *job, FrameImages *images, HelioError *error)
{
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++) {
        if (!(job->request.passes >> pass & 1U))
            continue;
        if (!helio_renderer_pass(job->renderer, pass, &images->passes[images->pass_count], error))
            return false;
        images->pass_count++;
    }
    return true;
}

static bool render_frame(Job *job, uint32_t frame, HelioError *error)
{
    FrameImages images = {0};
    bool ok = true;
    for (uint32_t trial = 0; ok && trial < job->trial_count; trial++) {
        helio_image_free(&images.picture);
        ok = render_trial(job, frame, trial, &images.picture, error);
    }
    if (ok && writes_files(&job->request))
        ok = trace_passes(job, &images, error) &&
             render_files_write(&job->request, frame, &images, &job->stats, error);
    frame_images_free(&images);
    return ok;
}

static ExitCode render_frames(Job *job)
{
    const Request *request = &job->request;
    job->stats.trial_count = request->trials;
    job->trial_count = request->trials > 0 ? request->trials : 1;
    job->render_count = (request->frames.last - request->frames.first + 1) * job->trial_count;
    job->start_seconds = stats_seconds();
    job->messages = json_object();
    HelioRenderOptions *options = &job->request.settings.render;
    options->meters_exposure &= !request->exposure_given;
    options->cleaning.history = request->temporal ? helio_history_create() : NULL;
    HelioError error = {HELIO_OUT_OF_MEMORY, "out of memory"};
    bool ok = options->cleaning.history || !request->temporal;
    for (uint32_t frame = request->frames.first; ok && frame <= request->frames.last; frame++)
        ok = render_frame(job, frame, &error);
    helio_renderer_destroy(job->renderer);
    helio_history_destroy(options->cleaning.history);
    json_decref(job->messages);
    if (!ok)
        return report_failure(&error);
    const bool writes_stats = request->stats_path && writes_files(request);
    return writes_stats ? stats_write(&job->stats, request->stats_path) : EXIT_OK;
}

ExitCode run_render(const Request *request)
{
    ExitCode code = check_combinations(request) ? check_outputs(request, NULL) : EXIT_WRONG_CALL;
    const double start = stats_seconds();
    HelioScene *scene = code == EXIT_OK ? load_scene(request, &code) : NULL;
    if (!scene)
        return code;

    HelioSceneSettings settings = helio_scene_settings(scene);
    settings.render.team = request->settings.render.team;
    Job job = {
        .request = arguments_over_settings(request, &settings),
        .scene = scene,
        .stats = {.load_seconds = stats_seconds() - start},
    };
    char default_output[PATH_SIZE];
    render_files_default_name(&job.request, default_output);
    if (job.request.outputs.count == 0)
        job.request.outputs = (PathList){{default_output}, 1};
    code = check_outputs(&job.request, scene);
    if (code == EXIT_OK)
        code = render_frames(&job);
    helio_scene_destroy(scene);
    return code;
}
