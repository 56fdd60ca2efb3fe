#include "plan.h"

#include "arguments.h"
#include "pose_writer.h"

#include <stdlib.h>

/* The option, if any, that places cameras or gives them a lens. */
static const char *layout_option(const Request *request)
{
    const BatchRequest *batch = &request->batch;
    if (batch->views_given)
        return "--views";
    if (batch->layout_given)
        return "--layout";
    if (batch->elevation_given)
        return "--elevation";
    if (batch->distance > 0.0)
        return "--distance";
    return request->settings.render.camera.fov_degrees > 0.0 ? "--fov" : NULL;
}

static bool check_combinations(const Request *request)
{
    const BatchRequest *batch = &request->batch;
    if (request->operand_count == 0 && !batch->list_path)
        return refuse("no inputs; name files or folders, or give --list FILE");
    if (batch->poses_path && layout_option(request))
        return refuse("--poses gives the cameras and their lenses; leave out %s",
                      layout_option(request));
    if (batch->layout == LAYOUT_SPHERE && batch->elevation_given)
        return refuse("--layout sphere has views from all heights; leave out --elevation");
    if (request->load.asset_root && !path_is_folder(request->load.asset_root))
        return refuse("%s: cannot be the asset root: it is not a folder", request->load.asset_root);
    return true;
}

static bool is_size_given(const Request *request)
{
    return arguments_over_settings(request, &(HelioSceneSettings){0}).settings.render.width > 0;
}

ExitCode plan_make(const Request *request, Plan *out)
{
    *out = (Plan){.request = request, .options = request->settings.render};
    if (!check_combinations(request))
        return EXIT_WRONG_CALL;
    const bool has_views = request->batch.poses_path
                               ? views_read(request, is_size_given(request), &out->views)
                               : views_lay_out(request, &out->views);
    if (!has_views)
        return EXIT_FAILED;
    if (!poses_check_dialect(request->batch.dialect, &out->views))
        return EXIT_WRONG_CALL;

    HelioWorldOptions *world = &out->options.world;
    world->ignores_punctual_lights = !request->batch.punctual_lights;
    if (world->environment == HELIO_ENVIRONMENT_AUTO)
        world->environment = HELIO_ENVIRONMENT_STUDIO;

    HelioDeviceInfo cpu;
    HelioError error;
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
}

bool plan_has_pass(const Plan *plan, HelioPass pass)
{
    return (plan->request->passes >> pass) & 1;
}

bool plan_reads(const Plan *plan, const char *path)
{
    const BatchRequest *batch = &plan->request->batch;
    return path_is_same_file(path, plan->options.world.environment_path) ||
           path_is_same_file(path, batch->poses_path) || path_is_same_file(path, batch->list_path);
}
