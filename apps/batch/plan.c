#include "plan.h"

#include "arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool check_combinations(const Request *request)
{
    const BatchRequest *batch = &request->batch;
    if (request->operand_count == 0 && !batch->list_path)
        return refuse("no inputs; name files or folders, or give --list FILE");
    static const char *const of_layouts[] = {"--views",    "--layout", "--elevation",
                                             "--distance", "--fov",    NULL};
    for (const char *const *option = of_layouts; batch->poses_path && *option; option++)
        if (arguments_include(request, *option))
            return refuse("--poses gives the cameras and their lenses; leave out %s", *option);
    if (batch->layout.layout == HELIO_LAYOUT_SPHERE && arguments_include(request, "--elevation"))
        return refuse("--layout sphere has views from all heights; leave out --elevation");
    if (request->settings.load.asset_root && !path_is_folder(request->settings.load.asset_root))
        return refuse("%s: cannot be the asset root: it is not a folder",
                      request->settings.load.asset_root);
    return true;
}

static void report_message(void *user, HelioLogLevel level, const char *message)
{
    (void)user;
    report_log(level, message);
}

static const HelioLog terminal = {report_message, NULL};

static bool copy_views(const HelioViewList *views, HelioViewList *out, HelioError *error)
{
    *out = (HelioViewList){malloc(views->count * sizeof *views->items), views->count};
    if (!out->items)
        return fail_out_of_memory(error);
    memcpy(out->items, views->items, views->count * sizeof *views->items);
    return true;
}

static bool read_views(Plan *plan, HelioError *error)
{
    const char *path = plan->request->batch.poses_path;
    const bool resizes = arguments_include(plan->request, "--resolution");
    const HelioPoseReadOptions given = {plan->options.width, plan->options.height,
                                        .resizes = resizes};
    if (!helio_poses_read(path, resizes ? &given : &(HelioPoseReadOptions){.log = terminal},
                          &plan->views, error))
        return false;
    /* Release 0.1.0 gave the default size to a file that had none. A pipe cannot be read again. */
    struct stat status;
    return !resizes && stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? helio_poses_read(path, &given, &plan->first_release_views, error)
               : copy_views(&plan->views, &plan->first_release_views, error);
}

static bool lay_out_views(Plan *plan, HelioError *error)
{
    HelioLayoutOptions layout = plan->request->batch.layout;
    layout.width = plan->options.width;
    layout.height = plan->options.height;
    layout.fov_degrees = plan->options.camera.fov_degrees;
    /* Release 0.1.0 gave every format the same cameras. */
    if (!helio_views_lay_out(&layout, &plan->first_release_views, error))
        return false;
    layout.format = plan->request->batch.pose_format;
    if (!arguments_include(plan->request, "--resolution"))
        layout.width = layout.height = 0;
    return helio_views_lay_out(&layout, &plan->views, error);
}

static HelioPoses shared_poses(const Plan *plan, const HelioNormalization *placement)
{
    const BatchRequest *batch = &plan->request->batch;
    return (HelioPoses){batch->pose_format,
                        plan->views,
                        *placement,
                        .has_depth = plan_has_pass(plan, HELIO_PASS_DEPTH),
                        .has_holdout = batch->has_holdout,
                        .holdout = batch->holdout};
}

static bool make_views(Plan *plan, HelioError *error)
{
    const BatchRequest *batch = &plan->request->batch;
    if (!(batch->poses_path ? read_views(plan, error) : lay_out_views(plan, error)))
        return false;
    /* Of an asset that keeps its size, only the origin that the cameras circle is known yet. */
    const double half = batch->no_normalize ? 0.0 : 0.5;
    const HelioNormalization any = {1.0, .box = {{-half, -half, -half}, {half, half, half}}};
    const HelioPoses poses = shared_poses(plan, &any);
    return helio_poses_review(&poses, &terminal, error);
}

ExitCode plan_make(const Request *request, Plan *out)
{
    *out = (Plan){.request = request, .options = request->settings.render};
    if (!check_combinations(request))
        return EXIT_WRONG_CALL;
    HelioError error;
    if (!make_views(out, &error))
        return report_failure(&error);

    /* A batch has no camera whose lens could be kept, so without --aperture it has a pinhole. */
    out->options.camera.aperture = fmax(out->options.camera.aperture, 0.0);
    out->options.shown_exposure = request->settings.finish.exposure;
    HelioWorldOptions *world = &out->options.world;
    world->ignores_punctual_lights = !request->batch.punctual_lights;
    if (world->environment == HELIO_ENVIRONMENT_AUTO)
        world->environment = HELIO_ENVIRONMENT_STUDIO;

    HelioDeviceInfo cpu;
    if (!helio_device_info(HELIO_DEVICE_CPU, 0, &cpu, &error))
        return report_failure(&error);
    out->memory_bytes = cpu.memory_bytes;
    out->cores = out->options.device.thread_count;
    if (out->cores == 0)
        out->cores = helio_available_cores();
    return EXIT_OK;
}

void plan_free(Plan *plan)
{
    free(plan->views.items);
    free(plan->first_release_views.items);
}

bool plan_view_options(const Plan *plan, uint32_t view, const HelioNormalization *placement,
                       HelioRenderOptions *out, HelioError *error)
{
    const HelioCameraOptions *lens = &plan->options.camera;
    *out = plan->options;
    out->width = plan->views.items[view].lens.width;
    out->height = plan->views.items[view].lens.height;
    return helio_view_camera(&plan->views.items[view], placement, lens->aperture,
                             lens->focus_distance, &out->camera, error);
}

uint64_t plan_view_seed(const Plan *plan, const char *asset_name, uint32_t view)
{
    return helio_view_seed(plan->options.seed, asset_name, view);
}

/* Free the views of `out` even on failure. */
static bool make_poses(const Plan *plan, const char *asset_name,
                       const HelioNormalization *placement, HelioPoses *out, HelioError *error)
{
    *out = shared_poses(plan, placement);
    if (!copy_views(&plan->views, &out->views, error))
        return false;
    for (uint32_t i = 0; i < out->views.count; i++)
        out->views.items[i].seed = plan_view_seed(plan, asset_name, i);
    return true;
}

char *plan_encode_poses(const Plan *plan, const char *asset_name,
                        const HelioNormalization *placement, HelioError *error)
{
    HelioPoses poses;
    const bool ok = make_poses(plan, asset_name, placement, &poses, error);
    char *text = ok ? helio_poses_encode(&poses, error) : NULL;
    free(poses.views.items);
    return text;
}

bool plan_write_splits(const Plan *plan, const char *asset_name,
                       const HelioNormalization *placement, const char *folder, HelioError *error)
{
    HelioPoses poses;
    const bool ok = make_poses(plan, asset_name, placement, &poses, error) &&
                    helio_poses_write(&poses, 1, folder, error);
    free(poses.views.items);
    return ok;
}

bool plan_has_pass(const Plan *plan, HelioPass pass)
{
    return (plan->request->settings.passes >> pass) & 1;
}

bool plan_reads(const Plan *plan, const char *path)
{
    const BatchRequest *batch = &plan->request->batch;
    return path_is_same_file(path, plan->options.world.environment_path) ||
           path_is_same_file(path, batch->poses_path) || path_is_same_file(path, batch->list_path);
}
