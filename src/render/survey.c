#include "render/survey.h"

#include "render/renderer.h"
#include "scene/driver.h"
#include "scene/pose.h"
#include "scene/snapshot.h"
#include "scene/upright.h"

/* The probe takes about this many shots, each from one camera at one time. */
#define SHOT_BUDGET 24U
#define MOST_CAMERAS 8U
#define LEAST_TIMES 3U
#define MOST_TIMES 9U
#define SHOTS_WITHOUT_CAMERA 4U

/* A scene with no more triangles and objects than this is cheap to compile for each time. */
#define MOST_CHEAP_PRIMITIVES 50000U

typedef struct Surveyor {
    HelioRenderer *renderer;
    SceneState *state;
    const Scene *scene;
    HelioRenderOptions options;
    Probe probe;
    bool has_punctual_lights, emitters_move;
    uint32_t viewpoint_count, time_count;
    bool poses_geometry; /* Otherwise it stays as at time 0, and only cameras and lights move. */
    bool may_enter;
    Standpoint standpoint;

    Reading brightest[MOST_CAMERAS]; /* Of each viewpoint, through the animation. */
    uint32_t shots, lit_shots;       /* Those that show nothing are left out. */
} Surveyor;

/* ---- Planning ------------------------------------------------------------------------------ */

static void list_lights(Surveyor *surveyor)
{
    const Scene *scene = surveyor->scene;
    const HelioWorldOptions *world = &surveyor->options.world;
    Probe *probe = &surveyor->probe;
    surveyor->has_punctual_lights = scene->lights.count > 0 && !world->ignores_punctual_lights;
    for (size_t i = 0; i < scene->objects.count && !world->clay; i++) {
        const Object *object = &scene->objects.items[i];
        const Material *material = &scene->materials.items[object->material];
        if (object->is_hidden || !material_emits(material))
            continue;
        const float emission = vec3_max_component(material->emission);
        probe->brightest_emission = max_float(probe->brightest_emission, emission);
        probe->has_labels |= emission <= 1.0f || material->textures[SLOT_EMISSION] != NO_INDEX;
        surveyor->emitters_move |= object_moves(object) || material->driver != 0;
    }
}

/* A model with no camera, and no light but its labels, needs the studio and no exposure. */
static bool needs_probe(const Surveyor *surveyor)
{
    const float least_emission = surveyor->scene->cameras.count > 0 ? 0.0f : 1.0f;
    return surveyor->has_punctual_lights || surveyor->probe.brightest_emission > least_emission;
}

static bool is_cheap_to_compile(const Scene *scene)
{
    uint64_t primitives = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        primitives += object->geometry == GEOMETRY_MESH
                          ? scene->meshes.items[object->mesh].triangle_count
                          : 1;
    }
    return primitives <= MOST_CHEAP_PRIMITIVES;
}

static bool cameras_or_lights_move(const Scene *scene)
{
    bool moves = scene->drivers.count > 0 || scene->visibilities.count > 0;
    for (size_t i = 0; i < scene->cameras.count; i++)
        moves |= scene->cameras.items[i].has_track || scene->cameras.items[i].keys.count > 1;
    for (size_t i = 0; i < scene->lights.count; i++)
        moves |= scene->lights.items[i].track != NO_INDEX;
    return moves;
}

/* Moving objects seldom change how bright a scene is. So a heavy scene is compiled for other times
 * only if it is a shot in which emitters move, and then for the fewest. */
static void plan_shots(Surveyor *surveyor)
{
    const Scene *scene = surveyor->scene;
    const uint32_t cameras = (uint32_t)fmin((double)scene->cameras.count, MOST_CAMERAS);
    surveyor->viewpoint_count = max_uint(cameras, 1);
    const bool is_cheap = is_cheap_to_compile(scene);
    surveyor->poses_geometry =
        is_cheap ? scene_has_moving_objects(scene) || scene_has_driven_materials(scene)
                 : cameras > 0 && surveyor->emitters_move;
    if (!(scene_duration(scene) > 0.0) ||
        !(surveyor->poses_geometry || cameras_or_lights_move(scene)))
        surveyor->time_count = 1;
    else if (surveyor->poses_geometry && !is_cheap)
        surveyor->time_count = LEAST_TIMES;
    else
        surveyor->time_count =
            min_uint(SHOT_BUDGET / (cameras > 0 ? cameras : SHOTS_WITHOUT_CAMERA), MOST_TIMES);
}

/* ---- Shooting ------------------------------------------------------------------------------ */

static void note_shot(Surveyor *surveyor, uint32_t viewpoint, const Reading *reading)
{
    if (reading->surface_pixels == 0)
        return;
    surveyor->shots++;
    surveyor->lit_shots +=
        reading->lit_share > (surveyor->has_punctual_lights ? SMALL_SHARE : LARGE_SHARE);
    if (reading->highlight > surveyor->brightest[viewpoint].highlight)
        surveyor->brightest[viewpoint] = *reading;
}

static bool shoot_through_cameras(Surveyor *surveyor, Scene *posed)
{
    HelioCameraOptions view = helio_render_options_default().camera;
    view.aperture = 0.0;
    Camera *cameras = posed->cameras.items;
    const size_t count = posed->cameras.count;
    posed->cameras.count = 1;
    for (uint32_t i = 0; i < surveyor->viewpoint_count; i++) {
        posed->cameras.items = &cameras[i * count / surveyor->viewpoint_count];
        Reading reading;
        if (!probe_read(&surveyor->probe, &view, 1, &reading))
            return false;
        note_shot(surveyor, i, &reading);
    }
    return true;
}

static bool shoot_without_camera(Surveyor *surveyor, bool is_first)
{
    Reading reading;
    const bool ok = is_first
                        ? standpoint_choose(&surveyor->probe, &surveyor->state->enclosure,
                                            surveyor->may_enter, &surveyor->standpoint, &reading)
                        : standpoint_read(&surveyor->probe, &surveyor->standpoint, &reading);
    if (ok)
        note_shot(surveyor, 0, &reading);
    return ok;
}

static bool shoot_at(Surveyor *surveyor, double time, HelioError *error)
{
    HelioRenderer *renderer = surveyor->renderer;
    surveyor->options.time = time;
    surveyor->options.shutter = 0.0;
    const Compiler compiler = renderer_compiler(renderer, NULL, &surveyor->options, error);
    /* A packed scene has only the pose that it was packed in. */
    if (!surveyor->state->is_packed && (time == 0.0 || surveyor->poses_geometry) &&
        !renderer_update_geometry(renderer, surveyor->state, compiler))
        return false;
    Scene rigid = *surveyor->scene; /* This snapshot is only for its lights and lenses. */
    rigid.deformers.count = 0;
    rigid.lights.count = surveyor->has_punctual_lights ? rigid.lights.count : 0;
    Scene posed;
    if (!scene_snapshot(&rigid, time, &posed))
        return error_out_of_memory(error);
    Scene shown = posed; /* It is given one camera at a time. */
    surveyor->probe.compiler = compiler;
    surveyor->probe.compiler.scene = &shown;
    const bool ok = rigid.cameras.count > 0 ? shoot_through_cameras(surveyor, &shown)
                                            : shoot_without_camera(surveyor, time == 0.0);
    surveyor->probe.compiler.scene = NULL;
    snapshot_free(&posed);
    return ok;
}

/* ---- Summing up ---------------------------------------------------------------------------- */

/* Such a light was set up to shine on the scene. A near one may be part of a lamp. */
static bool has_distant_light(const Surveyor *surveyor)
{
    const Scene *scene = surveyor->scene;
    const CompiledScene *compiled = surveyor->probe.compiled;
    const Bounds *bounds = &compiled->bounds;
    for (size_t i = 0; i < scene->lights.count && surveyor->has_punctual_lights; i++) {
        const Light *light = &scene->lights.items[i];
        const Placement placement = {transform_identity(), light->track};
        const Transform pose = placement_pose_within(scene, &placement, NO_INDEX, 0.0);
        const Point position =
            point_to_upright(transform_point(&pose, light->position), compiled->up_axis);
        const Point offset = point_sub(position, bounds_centre(bounds));
        if (light->kind == LIGHT_DIRECTIONAL || point_length(offset) > 2.0 * bounds_radius(bounds))
            return true;
    }
    return false;
}

static int compare_highlights(const void *a, const void *b)
{
    const float first = ((const Reading *)a)->highlight;
    const float second = ((const Reading *)b)->highlight;
    return (first < second) - (first > second);
}

/* Each camera counts at its brightest, so that no frame burns out. Of several cameras the middle
 * one counts, so that a close-up of a lamp does not darken the rest. */
static Survey sum_up(Surveyor *surveyor)
{
    Reading *readings = surveyor->brightest;
    qsort(readings, surveyor->viewpoint_count, sizeof *readings, compare_highlights);
    uint32_t count = surveyor->viewpoint_count;
    while (count > 1 && readings[count - 1].highlight == 0.0f)
        count--;
    const Reading *typical = &readings[(count - 1) / 2];
    const bool is_lit = surveyor->lit_shots > 0 && 2 * surveyor->lit_shots >= surveyor->shots;
    const bool is_a_setting = surveyor->scene->cameras.count > 0 || surveyor->standpoint.is_in_room;
    const bool is_set_up = is_a_setting || has_distant_light(surveyor);
    /* Light from emitters is noisy in so few samples, which raises the highlight, so it is allowed
     * one more stop. */
    return (Survey){
        .lights_itself = is_a_setting && is_lit,
        .can_brighten = surveyor->has_punctual_lights || (is_lit && !typical->shows_labels),
        .can_darken = surveyor->has_punctual_lights || typical->white_share > LARGE_SHARE ||
                      typical->highlight > 2.0f * WHITE_RADIANCE,
        .is_washed_out = typical->white_share > (is_set_up ? SMALL_SHARE : LARGE_SHARE),
        .highlight = typical->highlight,
        .standpoint = surveyor->standpoint,
        .was_probed = true,
    };
}

bool survey_scene(HelioRenderer *renderer, SceneState *state, const HelioRenderOptions *options,
                  bool may_enter, Survey *out, HelioError *error)
{
    const Scene *scene = state->scene;
    Surveyor surveyor = {
        .renderer = renderer,
        .state = state,
        .scene = scene,
        .options = *options,
        .may_enter = may_enter,
        .probe = {.compiled = &state->compiled,
                  .worlds = &renderer->views.worlds,
                  .film = &renderer->film,
                  .culls = scene->cameras.count > 0},
    };
    *out = (Survey){0};
    list_lights(&surveyor);
    if (!needs_probe(&surveyor))
        return true;
    plan_shots(&surveyor);
    const double step = scene_duration(scene) / max_uint(surveyor.time_count - 1, 1);
    for (uint32_t i = 0; i < surveyor.time_count; i++) {
        if (!shoot_at(&surveyor, i * step, error))
            return false;
    }
    *out = sum_up(&surveyor);
    return true;
}
