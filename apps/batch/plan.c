#include "plan.h"

#include "arguments.h"
#include "shoot_files.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool check_cameras(const Recipe *recipe)
{
    const Request *request = &recipe->request;
    const BatchRequest *batch = &request->batch;
    FOR_EACH_OPTION (option, &batch_command)
        if (batch->poses_path && option_is_listed(LAYOUT_OPTIONS, option->name) &&
            arguments_include(request, option_name(option).text))
            return refuse("--poses gives the cameras and their lenses; leave out --%s",
                          option->name);
    if (batch->poses_path && recipe_find_drawn(recipe, "resolution"))
        return refuse("--poses gives all assets the same views; give one --resolution");
    if (batch->layout.layout != HELIO_LAYOUT_RING && arguments_include(request, "--elevation") &&
        !recipe_find_drawn(recipe, "layout"))
        return refuse("--layout %s has views from all heights; leave out --elevation",
                      helio_setting_format(option_find(&batch_command, "--layout"), request,
                                           &(HelioSettingText){0}));
    return arguments_include(request, "--fov") + arguments_include(request, "--fit-radius") +
                   arguments_include(request, "--ortho-height") <=
               1 ||
           refuse("--fov, --fit-radius and --ortho-height each choose the lens; give only one");
}

static bool check_combinations(const Recipe *recipe)
{
    const Request *request = &recipe->request;
    if (request->operand_count == 0 && !request->batch.list_path)
        return refuse("no inputs; name files or folders, or give --list FILE");
    if (arguments_include(request, "--frames") && arguments_include(request, "--time"))
        return refuse("--frames gives each picture its time; leave out --time");
    if (request->settings.load.asset_root && !path_is_folder(request->settings.load.asset_root))
        return refuse("%s: cannot be the asset root: it is not a folder",
                      request->settings.load.asset_root);
    return check_cameras(recipe);
}

static void report_message(void *user, HelioLogLevel level, const char *message)
{
    (void)user;
    report_log(level, message);
}

static const HelioLog terminal = {report_message, NULL};

HelioPoseReadOptions plan_pose_reading(const Request *request)
{
    const HelioRenderOptions *render = &request->settings.render;
    HelioPoseReadOptions reading = {.fov_degrees = render->camera.fov_degrees};
    if (arguments_include(request, "--resolution")) {
        reading.width = render->width;
        reading.height = render->height;
        reading.resizes = true;
    }
    return reading;
}

/* A recipe's field of view gives way to the poses' own lenses, but one that was typed is a mistake.
 */
static bool read_views(Plan *plan, const Request *typed, HelioError *error)
{
    const char *path = plan->request->batch.poses_path;
    if (arguments_include(typed, "--fov") && helio_poses_read(path, NULL, &plan->given_views, NULL))
        return fail(error, HELIO_BAD_ARGUMENT,
                    "--poses gives the cameras and their lenses; leave out --fov");
    HelioPoseReadOptions reading = plan_pose_reading(plan->request);
    reading.log = terminal;
    if (!helio_poses_read(path, &reading, &plan->given_views, error))
        return false;
    /* Release 0.1.0 gave the default size to a file that had none. A pipe cannot be read again. */
    struct stat status;
    const HelioPoseReadOptions first = {plan->options.width, plan->options.height,
                                        .fov_degrees = reading.fov_degrees};
    return !reading.resizes && stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? helio_poses_read(path, &first, &plan->first_release_views, error)
               : views_copy(&plan->given_views, &plan->first_release_views, error);
}

/* Release 0.1.0 gave every format the same cameras. */
static bool lay_out_first_release(Plan *plan, HelioError *error)
{
    HelioLayoutOptions layout = plan->request->batch.layout;
    layout.width = plan->options.width;
    layout.height = plan->options.height;
    layout.fov_degrees = plan->options.camera.fov_degrees;
    return helio_views_lay_out(&layout, &plan->first_release_views, error);
}

static bool make_views(Plan *plan, const Request *typed, HelioError *error)
{
    const BatchRequest *batch = &plan->request->batch;
    if (!(batch->poses_path ? read_views(plan, typed, error) : lay_out_first_release(plan, error)))
        return false;
    /* Of an asset that keeps its size, only the origin that the cameras circle is known yet. */
    const double half = batch->no_normalize ? 0.0 : 0.5;
    Shoot shoot;
    bool ok = shoot_begin(plan, &(Asset){.name = ""}, NULL, &shoot, error);
    shoot.placement = (HelioNormalization){1.0, .box = {{-half, -half, -half}, {half, half, half}}};
    const HelioPoses poses = shoot_poses(&shoot);
    ok = ok && helio_poses_review(&poses, &terminal, error) &&
         views_copy(&shoot.views, &plan->views, error);
    shoot_free(&shoot);
    return ok;
}

HelioRenderOptions plan_render_options(const Plan *plan, const Request *request)
{
    HelioRenderOptions options = request->settings.render;
    /* A batch has no camera whose lens could be kept, so without --aperture it has a pinhole. */
    options.camera.aperture = fmax(options.camera.aperture, 0.0);
    /* The folder's record names the denoiser itself, however it was asked for. */
    if (options.cleaning.denoiser == HELIO_DENOISER_BEST)
        options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    options.shown_exposure = request->settings.finish.exposure;
    options.world.ignores_punctual_lights = !request->batch.punctual_lights;
    if (options.world.environment == HELIO_ENVIRONMENT_AUTO)
        options.world.environment =
            plan->recipe->lights ? HELIO_ENVIRONMENT_NONE : HELIO_ENVIRONMENT_STUDIO;
    return options;
}

ExitCode plan_make(const Request *request, Plan *out)
{
    *out = (Plan){.recipe = malloc(sizeof *out->recipe)};
    if (!out->recipe)
        return report_out_of_memory();
    HelioError error;
    if (!recipe_open(request, out->recipe, &error))
        return report_failure(&error);
    out->request = &out->recipe->request;
    if (!check_combinations(out->recipe))
        return EXIT_WRONG_CALL;
    out->options = plan_render_options(out, out->request);
    HelioDeviceInfo cpu;
    if ((!recipe_find_drawn(out->recipe, "env") &&
         !skies_find(&out->options.world, &out->skies, &error)) ||
        !make_views(out, request, &error) || !helio_device_info(HELIO_DEVICE_CPU, 0, &cpu, &error))
        return report_failure(&error);
    out->memory_bytes = cpu.memory_bytes;
    out->cores = out->options.device.thread_count;
    if (out->cores == 0)
        out->cores = helio_available_cores();
    return EXIT_OK;
}

void plan_free(Plan *plan)
{
    if (plan->recipe)
        recipe_close(plan->recipe);
    free(plan->recipe);
    skies_free(&plan->skies);
    free(plan->given_views.items);
    free(plan->views.items);
    free(plan->first_release_views.items);
}

bool plan_has_pass(const Plan *plan, HelioPass pass)
{
    return (plan->request->settings.passes >> pass) & 1;
}

bool poses_include(const char *poses_path, const char *path)
{
    if (!poses_path || fnmatch("*.json", poses_path, FNM_CASEFOLD) == 0 ||
        fnmatch("*@(.npy|.bin|.txt|/transforms.json)", path, FNM_EXTMATCH) != 0)
        return path_is_same_file(path, poses_path);
    const HelioPath folder =
        path_is_folder(poses_path)
            ? path_format("%s", poses_path)
            : path_format("%.*s.", (int)path_folder_length(poses_path), poses_path);
    const HelioPath parent = path_format("%.*s.", (int)path_folder_length(path), path);
    return path_is_same_file(path, poses_path) || path_is_same_file(parent.text, folder.text) ||
           path_is_same_file(parent.text, path_join(folder.text, "0").text) ||
           path_is_same_file(parent.text, path_join(folder.text, "sparse/0").text);
}

bool plan_reads(const Plan *plan, const char *path)
{
    const BatchRequest *batch = &plan->request->batch;
    bool is_input = path_is_same_file(path, plan->options.world.environment_path) ||
                    path_is_same_file(path, batch->recipe) ||
                    path_is_same_file(path, batch->lights) ||
                    poses_include(batch->poses_path, path);
    for (const GivenOption *given = plan->request->given; given->option; given++)
        is_input |= given->option->offset == offsetof(Request, batch.list_path) &&
                    path_is_same_file(path, given->text);
    return is_input;
}
