/* heliograph render */
#include "arguments.h"
#include "load.h"
#include "outputs.h"
#include "report.h"
#include "stats.h"

#include <limits.h>
#include <string.h>

enum {
    PATH_SIZE = PATH_MAX + 32, /* So a path that is cut short is still refused as too long. */
    SHOWN = -1,
};

typedef struct Job {
    Request request; /* Over the scene's settings. */
    const HelioScene *scene;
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

/* The length of `path` without its extension. */
static int stem_length(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return (int)(dot ? (size_t)(dot - path) : strlen(path));
}

static void format_output(const Request *request, uint32_t output, uint32_t frame,
                          char out[PATH_SIZE])
{
    const char *path = request->outputs.paths[output];
    const int stem = stem_length(path);
    if (request->frames.given)
        snprintf(out, PATH_SIZE, "%.*s.%04u%s", stem, path, frame, path + stem);
    else
        snprintf(out, PATH_SIZE, "%s", path);
}

static void format_default_output(const Request *request, char out[PATH_SIZE])
{
    const char *file_name = basename(request->operands[0]);
    if (request->settings.output_name)
        snprintf(out, PATH_SIZE, "%s.render.png", request->settings.output_name);
    else
        snprintf(out, PATH_SIZE, "%.*s.render.png", stem_length(file_name), file_name);
}

/* `scene` is NULL before loading, when its own files are not known yet. */
static ExitCode check_outputs(const Request *request, const HelioScene *scene)
{
    OutputCheck check = outputs_start();
    const char *input = NULL;
    for (size_t i = 0; scene && (input = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++)
        outputs_protect_input(&check, input);
    const HelioWorldOptions *world = &request->settings.render.world;
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        outputs_protect_input(&check, world->environment_path);

    for (uint32_t frame = request->frames.first; frame <= request->frames.last; frame++) {
        for (uint32_t output = 0; output < request->outputs.count; output++) {
            char path[PATH_SIZE];
            format_output(request, output, frame, path);
            outputs_check_image(&check, path);
        }
    }
    if (request->stats_path)
        outputs_check_file(&check, request->stats_path);
    return outputs_finish(&check);
}

/* ---- Rendering ----------------------------------------------------------------------------- */

/* Messages wait until the renderer is made, so that a failure to make it is the only line. Each is
 * shown once, though every frame and trial has a renderer of its own. */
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

static bool render_trial(Job *job, uint32_t frame, uint32_t trial, HelioImage *image,
                         HelioError *error)
{
    HelioRenderOptions options = job->request.settings.render;
    options.log = (HelioLog){hold_message, job};
    options.camera.frames_whole_animation = job->request.frames.given;
    if (job->request.frames.given)
        options.time = frame / job->request.settings.frames_per_second;
    HelioRenderer *renderer = helio_renderer_create(job->scene, &options, error);
    if (!renderer)
        return false;
    show_held_messages(job);
    const bool ok = helio_renderer_render(renderer, show_progress, job, image, error);
    show_held_messages(job);
    if (ok) {
        const HelioRenderStats stats = helio_renderer_stats(renderer);
        stats_add(&job->stats, &stats, trial);
        keep_choices(&job->request.settings, &stats);
        job->renders_done++;
    }
    helio_renderer_destroy(renderer);
    return ok;
}

static bool write_outputs(Job *job, uint32_t frame, const HelioImage *image, HelioError *error)
{
    const double start = stats_seconds();
    for (uint32_t output = 0; output < job->request.outputs.count; output++) {
        char path[PATH_SIZE];
        format_output(&job->request, output, frame, path);
        if (!helio_image_write(image, path, &job->request.settings.finish, error))
            return false;
        report_note("wrote %s (%ux%u, %u spp, %.2f s)", path, image->width, image->height,
                    job->stats.render.samples, stats_seconds());
    }
    job->stats.write_seconds += stats_seconds() - start;
    return true;
}

static bool render_frame(Job *job, uint32_t frame, HelioError *error)
{
    HelioImage image = {0};
    bool ok = true;
    for (uint32_t trial = 0; ok && trial < job->trial_count; trial++) {
        helio_image_free(&image);
        ok = render_trial(job, frame, trial, &image, error);
    }
    ok = ok && write_outputs(job, frame, &image, error);
    helio_image_free(&image);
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
    helio_history_destroy(options->cleaning.history);
    json_decref(job->messages);
    if (!ok)
        return report_failure(&error);
    return request->stats_path ? stats_write(&job->stats, request->stats_path) : EXIT_OK;
}

ExitCode run_render(const Request *request)
{
    ExitCode code = check_combinations(request) ? check_outputs(request, NULL) : EXIT_WRONG_CALL;
    const double start = stats_seconds();
    HelioScene *scene = code == EXIT_OK ? load_scene(request, &code) : NULL;
    if (!scene)
        return code;

    const HelioSceneSettings settings = helio_scene_settings(scene);
    Job job = {
        .request = arguments_over_settings(request, &settings),
        .scene = scene,
        .stats = {.load_seconds = stats_seconds() - start},
    };
    char default_output[PATH_SIZE];
    format_default_output(&job.request, default_output);
    if (job.request.outputs.count == 0)
        job.request.outputs = (PathList){{default_output}, 1};
    code = check_outputs(&job.request, scene);
    if (code == EXIT_OK)
        code = render_frames(&job);
    helio_scene_destroy(scene);
    return code;
}
