#include "plan.h"

#include "arguments.h"

#include <math.h>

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

static bool make_views(const Request *request, HelioViewList *out, HelioError *error)
{
    const BatchRequest *batch = &request->batch;
    const HelioRenderOptions *render = &request->settings.render;
    if (batch->poses_path) {
        const HelioPoseReadOptions size = {render->width, render->height,
                                           arguments_include(request, "--resolution")};
        return helio_poses_read(batch->poses_path, &size, out, error);
    }
    HelioLayoutOptions layout = batch->layout;
    layout.width = render->width;
    layout.height = render->height;
    layout.fov_degrees = render->camera.fov_degrees;
    return helio_views_lay_out(&layout, out, error);
}

ExitCode plan_make(const Request *request, Plan *out)
{
    *out = (Plan){.request = request, .options = request->settings.render};
    if (!check_combinations(request))
        return EXIT_WRONG_CALL;
    HelioError error;
    if (!make_views(request, &out->views, &error) ||
        !helio_poses_check(request->batch.pose_format, &out->views, &error))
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
