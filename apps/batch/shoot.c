#include "shoot.h"

#include "arguments.h"
#include "asset_choices.h"
#include "pass_ranges.h"
#include "rig.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DRAWN_KEY "drawn"

bool views_copy(const HelioViewList *views, HelioViewList *out, HelioError *error)
{
    *out = (HelioViewList){malloc(views->count * sizeof *views->items), views->count};
    if (!out->items)
        return fail_out_of_memory(error);
    memcpy(out->items, views->items, views->count * sizeof *views->items);
    return true;
}

void shoot_free(Shoot *shoot)
{
    free(shoot->views.items);
    shoot->views = (HelioViewList){0};
}

/* ---- Drawing ------------------------------------------------------------------------------- */

static Dice dice_for(const Shoot *shoot, uint32_t view)
{
    const HelioViewFrame *frame = &shoot->views.items[view].frame;
    return (Dice){shoot->seed, .camera = frame->given ? frame->camera : view};
}

static bool draw_request(const Shoot *shoot, const Dice *dice, Shot *shot, HelioError *error)
{
    const Plan *plan = shoot->plan;
    shot->request = *plan->request;
    if (!recipe_draw(plan->recipe, dice, &shot->request, &shot->environment_path, error))
        return false;
    if (shoot->up_axis != HELIO_UP_AUTO)
        shot->request.settings.render.world.up_axis = shoot->up_axis;
    return true;
}

/* Leaves the camera alone, and the lamps in the world. */
static bool draw_shot(const Shoot *shoot, const Dice *dice, Shot *shot, HelioError *error)
{
    const Plan *plan = shoot->plan;
    if (!draw_request(shoot, dice, shot, error))
        return false;
    HelioRenderOptions *options = &shot->options;
    *options = plan_render_options(plan, &shot->request);
    options->device = plan->options.device;
    if (plan->skies.folder &&
        !skies_draw(&plan->skies, dice, plan->request->batch.env_per == DRAWN_FOR_VIEW,
                    arguments_include(plan->request, "--env-rotation"), &options->world,
                    &shot->environment_path))
        return fail_out_of_memory(error);
    if (!plan->recipe->lights)
        return true;
    options->world.lamps = shot->lamps;
    options->world.lamp_count = (uint32_t)json_array_size(plan->recipe->lights);
    return rig_draw(plan->recipe->lights, dice, shot->lamps, error);
}

bool shoot_take(const Shoot *shoot, uint32_t index, Shot *out, HelioError *error)
{
    const Dice dice = dice_for(shoot, index);
    if (!draw_shot(shoot, &dice, out, error))
        return false;
    const HelioView *view = &shoot->views.items[index];
    HelioRenderOptions *options = &out->options;
    options->width = view->lens.width;
    options->height = view->lens.height;
    options->seed = view->seed;
    if (view->frame.given) {
        options->time = view->frame.time;
        options->flow_interval = helio_flow_interval(&out->request.settings);
    }
    if (shoot->placement.scale == 0.0)
        return true;
    bool ok = helio_view_camera(view, &shoot->placement, options->camera.aperture,
                                options->camera.focus_distance, &options->camera, error);
    options->camera.frames_whole_animation = view->frame.given; /* A clip then has one floor. */
    for (uint32_t i = 0; ok && i < options->world.lamp_count; i++)
        ok = helio_lamp_to_scene(&out->lamps[i], &shoot->placement, error);
    return ok;
}

bool shoot_flow_camera(const Shoot *shoot, uint32_t view, HelioCameraOptions *out,
                       HelioError *error)
{
    const HelioView *views = shoot->views.items;
    const HelioView *next =
        views->frame.given ? &views[view] : &views[(view + 1) % shoot->views.count];
    return helio_view_camera(next, &shoot->placement, 0.0, 0.0, out, error);
}

/* What was drawn for a layout has no effect on cameras that are given. */
static bool add_record(const Shoot *shoot, json_t *object, json_t *record)
{
    const Recipe *recipe = shoot->plan->recipe;
    for (uint32_t i = 0; shoot->has_given_cameras && i < recipe->drawn_count; i++) {
        const char *name = recipe->drawn[i].option->name;
        if (option_is_listed(LAYOUT_OPTIONS "fov resolution ", name))
            json_object_del(record, name);
    }
    return json_object_size(record) == 0 || json_object_set(object, DRAWN_KEY, record) == 0;
}

bool shoot_record_draws(const Shoot *shoot, json_t *poses, HelioError *error)
{
    const Plan *plan = shoot->plan;
    if (plan->recipe->drawn_count == 0 && !plan->recipe->lights && !plan->skies.folder)
        return true;
    const json_t *frames = json_object_get(poses, "frames");
    json_t *asset_record = json_object();
    bool ok = asset_record || fail_out_of_memory(error);
    for (uint32_t view = 0; ok && view < shoot->views.count; view++) {
        Dice dice = dice_for(shoot, view);
        dice.asset_record = asset_record;
        dice.view_record = json_object();
        Shot shot;
        ok = draw_shot(shoot, &dice, &shot, error) &&
             ((dice.view_record &&
               add_record(shoot, json_array_get(frames, view), dice.view_record)) ||
              fail_out_of_memory(error));
        json_decref(dice.view_record);
    }
    ok = ok && (add_record(shoot, poses, asset_record) || fail_out_of_memory(error));
    json_decref(asset_record);
    return ok;
}

/* ---- The views ----------------------------------------------------------------------------- */

static bool lay_out_cameras(Shoot *shoot, uint32_t count, HelioError *error)
{
    shoot->views = (HelioViewList){calloc(count, sizeof(HelioView)), count};
    const bool has_size = arguments_include(shoot->plan->request, "--resolution");
    bool ok = shoot->views.items || fail_out_of_memory(error);
    for (uint32_t i = 0; ok && i < count; i++) {
        Shot shot;
        if (!draw_request(shoot, &(Dice){shoot->seed, .camera = i}, &shot, error))
            return false;
        const HelioRenderOptions *render = &shot.request.settings.render;
        HelioLayoutOptions layout = shot.request.batch.layout;
        layout.width = has_size ? render->width : 0;
        layout.height = has_size ? render->height : 0;
        layout.fov_degrees = render->camera.fov_degrees;
        layout.format = shot.request.batch.pose_format;
        layout.seed = shoot->seed;
        ok = helio_view_lay_out(&layout, i, &shoot->views.items[i], error);
    }
    return ok;
}

static bool find_cameras(Shoot *shoot, const Asset *asset, const Request *request,
                         const HelioLog *log, HelioError *error)
{
    const Plan *plan = shoot->plan;
    shoot->has_given_cameras = asset_has_poses(asset) || plan->given_views.items;
    if (asset_has_poses(asset)) {
        HelioPoseReadOptions reading = plan_pose_reading(request);
        reading.log = log ? *log : (HelioLog){0};
        return asset_read_poses(asset, &reading, &shoot->views, error);
    }
    return plan->given_views.items
               ? views_copy(&plan->given_views, &shoot->views, error)
               : lay_out_cameras(shoot, request->batch.layout.view_count, error);
}

/* A frame's seed does not depend on which other frames are rendered. */
static bool repeat_for_frames(Shoot *shoot, const HelioSceneSettings *settings, HelioError *error)
{
    const HelioViewList cameras = shoot->views;
    const uint32_t frame_count = settings->frames.last - settings->frames.first + 1;
    const uint64_t count = (uint64_t)frame_count * cameras.count;
    if (count == 0 || count > HELIO_MAX_VIEWS)
        return fail(error, HELIO_BAD_ARGUMENT,
                    "%u frames of %u views are more than the %u pictures that an asset may have",
                    frame_count, cameras.count, HELIO_MAX_VIEWS);
    HelioView *views = calloc(count, sizeof *views);
    if (!views)
        return fail_out_of_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t camera = i % cameras.count;
        const uint32_t number = settings->frames.first + i / cameras.count;
        views[i] = cameras.items[camera];
        views[i].seed = helio_view_seed(views[i].seed, "frame", number);
        views[i].frame =
            (HelioViewFrame){true, camera, number, number / settings->frames_per_second};
    }
    free(cameras.items);
    shoot->views = (HelioViewList){views, (uint32_t)count};
    return true;
}

bool shoot_begin(const Plan *plan, const Asset *asset, const HelioLog *log, Shoot *out,
                 HelioError *error)
{
    /* No view has this number, so the draws share nothing with any picture's noise. */
    *out = (Shoot){plan, helio_view_seed(plan->options.seed, asset->name, UINT32_MAX),
                   .up_axis = asset->up_axis};
    Shot shot;
    if (!draw_request(out, &(Dice){.seed = out->seed}, &shot, error) ||
        !find_cameras(out, asset, &shot.request, log, error))
        return false;
    for (uint32_t i = 0; i < out->views.count; i++) {
        out->views.items[i].seed = helio_view_seed(plan->options.seed, asset->name, i);
        out->views.items[i].frame = (HelioViewFrame){0};
    }
    const HelioSceneSettings *settings = &shot.request.settings;
    pass_ranges_measure(out);
    return !settings->frames.given || repeat_for_frames(out, settings, error);
}

bool shoot_changes_pose(const Shoot *shoot, uint32_t view)
{
    const Recipe *recipe = shoot->plan->recipe;
    const HelioView *views = shoot->views.items;
    bool changes = view == 0 || views[view].frame.number != views[view - 1].frame.number;
    for (const DrawnOption *drawn = recipe->drawn; drawn < recipe->drawn + recipe->drawn_count;
         drawn++)
        changes |= drawn->varies_by_view && drawn->option->changes;
    return changes;
}

static bool only_moves_camera_or_finishes(const HelioSetting *option)
{
    const size_t camera = offsetof(Request, settings.render.camera);
    const size_t render_end = offsetof(Request, settings.render) + sizeof(HelioRenderOptions);
    return option->offset >= render_end ||
           (option->offset >= camera && option->offset < camera + sizeof(HelioCameraOptions));
}

bool shoot_changes_options(const Shoot *shoot, uint32_t view)
{
    if (shoot_changes_pose(shoot, view))
        return true;
    const Plan *plan = shoot->plan;
    const Recipe *recipe = plan->recipe;
    const HelioIntrinsics *lens = &shoot->views.items[view].lens;
    const HelioIntrinsics *last = &shoot->views.items[view - 1].lens;
    bool changes = lens->width != last->width || lens->height != last->height ||
                   recipe->lights_vary_by_view ||
                   (plan->skies.folder && plan->request->batch.env_per == DRAWN_FOR_VIEW);
    for (const DrawnOption *drawn = recipe->drawn; drawn < recipe->drawn + recipe->drawn_count;
         drawn++)
        changes |= drawn->varies_by_view && !only_moves_camera_or_finishes(drawn->option);
    return changes;
}

/* ---- The scene ----------------------------------------------------------------------------- */

static size_t count_poses(const Shoot *shoot)
{
    size_t count = 1;
    for (uint32_t view = 1; view < shoot->views.count; view++)
        count += shoot_changes_pose(shoot, view);
    return count;
}

/* The options of each pose, without the light from outside, which is not packed. NULL on failure.
 */
static HelioRenderOptions *list_poses(const Shoot *shoot, HelioError *error)
{
    HelioRenderOptions *poses = calloc(count_poses(shoot), sizeof *poses), *next = poses;
    bool ok = poses || fail_out_of_memory(error);
    for (uint32_t view = 0; ok && view < shoot->views.count; view++) {
        Shot shot;
        if (!shoot_changes_pose(shoot, view) || !(ok = shoot_take(shoot, view, &shot, error)))
            continue;
        *next = shot.options;
        next->world.environment = HELIO_ENVIRONMENT_NONE;
        next->world.environment_path = NULL;
        next->world.lamps = NULL;
        next->world.lamp_count = 0;
        next++;
    }
    if (ok)
        return poses;
    free(poses);
    return NULL;
}

bool shoot_place(Shoot *shoot, const HelioScene *scene, HelioError *error)
{
    const size_t count = count_poses(shoot);
    HelioRenderOptions *poses = list_poses(shoot, error);
    double *times = poses ? calloc(count, sizeof *times) : NULL;
    bool ok = poses && (times || fail_out_of_memory(error));
    for (size_t i = 0; ok && i < count; i++)
        times[i] = poses[i].time;
    ok = ok && helio_scene_normalization_over(scene, poses, times, count,
                                              shoot->plan->request->batch.no_normalize,
                                              &shoot->placement, error);
    pass_ranges_measure(shoot);
    free(times);
    free(poses);
    return ok;
}

static bool fail_to_pass_on(HelioError *error)
{
    return fail(error, HELIO_OUT_OF_MEMORY, "cannot pass the views on: %s", strerror(errno));
}

bool shoot_pack(const Shoot *shoot, const HelioScene *scene, const HelioDeviceOptions *device,
                const HelioLog *log, int pack, HelioError *error)
{
    const size_t count = count_poses(shoot);
    HelioRenderOptions *poses = list_poses(shoot, error);
    for (size_t i = 0; poses && i < count; i++) {
        poses[i].device = *device;
        poses[i].log = *log;
    }
    const bool ok = poses && helio_scene_pack_poses(scene, poses, count, pack, error);
    free(poses);
    const ssize_t size = (ssize_t)(shoot->views.count * sizeof(HelioView));
    return ok && ((lseek(pack, 0, SEEK_END) > 0 &&
                   write(pack, shoot->views.items, (size_t)size) == size &&
                   write(pack, shoot, sizeof *shoot) == sizeof *shoot) ||
                  fail_to_pass_on(error));
}

bool shoot_load(const Plan *plan, int pack, Shoot *out, HelioError *error)
{
    *out = (Shoot){0};
    struct stat status;
    Shoot shoot;
    if (fstat(pack, &status) != 0)
        return fail_to_pass_on(error);
    const off_t end = status.st_size - (off_t)sizeof shoot;
    if (pread(pack, &shoot, sizeof shoot, end) != sizeof shoot)
        return fail_to_pass_on(error);
    const ssize_t size = (ssize_t)(shoot.views.count * sizeof(HelioView));
    shoot.plan = plan;
    shoot.views.items = malloc((size_t)size);
    *out = shoot;
    return (shoot.views.items &&
            pread(pack, shoot.views.items, (size_t)size, end - size) == size) ||
           fail_to_pass_on(error);
}
