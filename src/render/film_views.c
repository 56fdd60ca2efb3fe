#include "render/renderer.h"

/* Waking the threads takes about as long as compiling this many small scenes. */
#define SCENES_A_PART 4U
#define PARTS_A_THREAD 2U

void options_take_view(const HelioRenderOptions *shared, const HelioRenderView *view,
                       HelioRenderOptions *out)
{
    out->camera = view->camera;
    out->seed = view->seed;
    out->time = view->has_time ? view->time : shared->time;
    const HelioWorldOptions *sky = view->environment ? view->environment : &shared->world;
    HelioWorldOptions *world = &out->world;
    world->environment = sky->environment;
    world->environment_path = sky->environment_path;
    world->environment_map = sky->environment_map;
    memcpy(world->environment_color, sky->environment_color, sizeof sky->environment_color);
    world->environment_strength = sky->environment_strength;
    world->environment_rotation_degrees = sky->environment_rotation_degrees;
}

void film_views_free(FilmViews *film)
{
    for (size_t i = 0; i < film->parts.count; i++) {
        worlds_free(&film->parts.items[i].worlds);
        array_free(&film->parts.items[i].camera_steps);
    }
    array_free(&film->list);
    array_free(&film->kernels);
    array_free(&film->flows);
    array_free(&film->scenes);
    array_free(&film->parts);
    worlds_free(&film->worlds);
}

/* ---- Sorting ------------------------------------------------------------------------------- */

static bool find_scene(HelioRenderer *renderer, const Scene *scene, uint32_t view, uint32_t *number)
{
    SceneState *state = &renderer->loaded;
    if (scene && scene->serial != state->serial)
        state = scene_states_find(&renderer->states, scene, &renderer->assets);
    if (!state)
        return false;
    FilmViews *film = &renderer->views;
    if (state->last_render != renderer->assets.render) {
        state->last_render = renderer->assets.render;
        state->number = (uint32_t)film->scenes.count;
        if (!array_push(&film->scenes, (FilmScene){state, view, .last_pose = view}))
            return false;
    }
    *number = state->number;
    return true;
}

/* What the geometry of a view depends on. The ground lies under whatever the camera frames. */
typedef struct PoseKey {
    double time;
    uint32_t scene, frames_whole_animation;
} PoseKey;

static PoseKey pose_key(const HelioRenderOptions *shared, const HelioRenderView *view,
                        uint32_t scene)
{
    return (PoseKey){view->has_time ? view->time : shared->time, scene,
                     shared->world.ground && view->camera.frames_whole_animation};
}

/* Most scenes have one pose, so `later_poses` holds only the others. */
static bool link_view(FilmViews *film, const PoseKey *key, const PoseKey *first_key, uint32_t index,
                      Map *later_poses)
{
    FilmView *views = film->list.items;
    FilmScene *scene = &film->scenes.items[key->scene];
    size_t pose = scene->first_pose;
    if (memcmp((const char *)key, (const char *)first_key, sizeof *key) != 0) {
        const size_t *known = map_find_bytes(later_poses, (const char *)key, sizeof *key);
        if (!known) {
            scene->last_pose = views[scene->last_pose].next_pose = index;
            return map_set_bytes(later_poses, (const char *)key, sizeof *key, index);
        }
        pose = *known;
    }
    if (pose != index)
        views[pose].last_in_pose = views[views[pose].last_in_pose].next_in_pose = index;
    return true;
}

bool film_views_sort(HelioRenderer *renderer, const HelioRenderOptions *shared,
                     const HelioRenderView *views, size_t count, HelioError *error)
{
    FilmViews *film = &renderer->views;
    film->scenes.count = 0;
    Map later_poses = {0};
    bool ok = array_reserve(&film->list, count) && array_reserve(&film->kernels, count);
    for (uint32_t i = 0; ok && i < count; i++) {
        FilmView *view = &film->list.items[i];
        *view = (FilmView){.next_in_pose = NO_INDEX, .next_pose = NO_INDEX, .last_in_pose = i};
        ok = find_scene(renderer, views[i].scene, i, &view->scene);
        if (!ok)
            break;
        const PoseKey key = pose_key(shared, &views[i], view->scene);
        const PoseKey first_key =
            pose_key(shared, &views[film->scenes.items[view->scene].first_pose], view->scene);
        ok = link_view(film, &key, &first_key, i, &later_poses);
    }
    map_free(&later_poses);
    if (!ok)
        return error_out_of_memory(error);
    film->list.count = count;
    renderer->first = film->scenes.items->state;
    return true;
}

/* ---- Compiling ----------------------------------------------------------------------------- */

typedef struct FilmPass {
    HelioRenderer *renderer;
    const HelioRenderOptions *shared;
    const HelioRenderView *views;
    size_t part_count;
    atomic_uint_least32_t end; /* The views from here on are left to another film. */
} FilmPass;

/* The compiling of one scene's views. */
typedef struct SceneWork {
    FilmPass *pass;
    SceneState *state;
    Worlds *worlds;
    AffineList *camera_steps;
    HelioRenderOptions options; /* Those of the present view. */
    Compiler compiler;
    size_t bytes;
} SceneWork;

static void count_bytes(SceneWork *work, size_t bytes)
{
    work->bytes += bytes;
    if (bytes > 0)
        work->pass->renderer->views.world_bytes += bytes;
}

/* Ends the film before this view, if it is full. */
static bool has_room_for(const SceneWork *work, uint32_t view)
{
    FilmPass *pass = work->pass;
    const FilmViews *film = &pass->renderer->views;
    const size_t bytes = film->world_bytes;
    const size_t most = film->most_world_bytes;
    uint_least32_t end = pass->end;
    if (view == 0 || bytes <= most ||
        (bytes <= 2 * most && work->bytes <= most / film->scenes.count))
        return view < end;
    while (view < end && !atomic_compare_exchange_weak(&pass->end, &end, view))
        continue;
    return false;
}

static bool compile_pose(SceneWork *work, uint32_t first)
{
    const FilmPass *pass = work->pass;
    FilmViews *film = &pass->renderer->views;
    SceneState *state = work->state;
    options_take_view(pass->shared, &pass->views[first], &work->options);
    work->compiler.view_count = 0;
    for (uint32_t i = first; i != NO_INDEX; i = film->list.items[i].next_in_pose)
        work->compiler.view_count++;
    const SharedArrays *shared = &pass->renderer->assets.geometry.arrays;
    const uint64_t bytes_before = shared->bytes_taken;
    if (!renderer_update_geometry(pass->renderer, state, work->compiler))
        return false;
    /* A scene needs one pose in any case. The meshes of the others last only for this film. */
    if (first != film->scenes.items[state->number].first_pose)
        count_bytes(work, shared->bytes_taken - bytes_before);
    const Scene lit = scene_state_lit(state, &work->options);
    Compiler compiler = work->compiler;
    compiler.scene = &lit;
    const bool is_whole_film = film->scenes.count == 1 && film->scenes.items->last_pose == 0;
    ViewPass views = {&state->compiled, work->worlds, work->camera_steps,
                      .is_whole_film = is_whole_film};
    bool ok = true;
    for (uint32_t i = first; ok && i != NO_INDEX && (i == first || has_room_for(work, i));
         i = film->list.items[i].next_in_pose) {
        FilmView *view = &film->list.items[i];
        const size_t bytes = work->worlds->block.count;
        options_take_view(pass->shared, &pass->views[i], &work->options);
        lighting_apply(&view->lighting, &work->options);
        ok = view_pass_add(&views, &compiler, &film->kernels.items[i], &view->camera) &&
             (film->flows.count == 0 ||
              compile_view_flow(&compiler, &state->compiled, pass->views[i].flow_camera,
                                &film->flows.items[i]));
        count_bytes(work, work->worlds->block.count - bytes);
    }
    view_pass_end(&views);
    return ok || error_during(compiler.error, scene_path(state->scene),
                              "preparing the cameras and the lights");
}

static bool compile_scene(FilmPass *pass, const FilmScene *scene, Worlds *worlds,
                          AffineList *camera_steps, HelioError *error)
{
    const HelioRenderer *renderer = pass->renderer;
    SceneWork work = {pass, scene->state, worlds, camera_steps, .options = *pass->shared};
    work.compiler = renderer_compiler(renderer, NULL, &work.options, error);
    if (renderer->assets.is_frozen)
        work.compiler.pool = NULL;
    for (uint32_t pose = scene->first_pose; pose != NO_INDEX && has_room_for(&work, pose);
         pose = renderer->views.list.items[pose].next_pose) {
        if (!compile_pose(&work, pose))
            return false;
    }
    return true;
}

static void compile_part_task(void *context, size_t index)
{
    FilmPass *pass = context;
    const FilmViews *film = &pass->renderer->views;
    FilmPart *part = &film->parts.items[index];
    worlds_clear(&part->worlds);
    part->camera_steps.count = 0;
    const size_t end = film->scenes.count * (index + 1) / pass->part_count;
    for (size_t i = film->scenes.count * index / pass->part_count; i < end; i++) {
        FilmScene *scene = &film->scenes.items[i];
        if (compile_scene(pass, scene, &part->worlds, &part->camera_steps, NULL))
            scene->part = (uint32_t)index + 1;
    }
}

/* Scenes that need a new asset, or that fail for any other reason, are left without a part. */
static bool compile_parts(FilmPass *pass)
{
    HelioRenderer *renderer = pass->renderer;
    FilmViews *film = &renderer->views;
    const uint32_t threads = pool_thread_count(renderer->pool);
    const size_t count =
        min_uint((uint32_t)film->scenes.count / SCENES_A_PART, PARTS_A_THREAD * threads);
    if (count < 2 || threads == 1)
        return true;
    while (film->parts.count < count) {
        if (!array_push(&film->parts, (FilmPart){0}))
            return false;
    }
    pass->part_count = count;
    renderer->assets.is_frozen = true;
    pool_for(renderer->pool, count, compile_part_task, pass);
    renderer->assets.is_frozen = false;
    return true;
}

static bool join_parts(const FilmPass *pass, Worlds *worlds, AffineList *camera_steps)
{
    FilmViews *film = &pass->renderer->views;
    for (size_t i = 0; i < pass->part_count; i++) {
        FilmPart *part = &film->parts.items[i];
        part->first_world = (uint32_t)worlds->list.count;
        part->first_step = (uint32_t)camera_steps->count;
        bool ok = worlds_append(worlds, &part->worlds);
        for (size_t step = 0; ok && step < part->camera_steps.count; step++)
            ok = array_push(camera_steps, part->camera_steps.items[step]);
        if (film->world_bytes > MOST_SPARE_WORLD_BYTES)
            worlds_free(&part->worlds);
        if (!ok)
            return false;
    }
    film->list.count = pass->end;
    for (size_t i = 0; i < film->list.count; i++) {
        const uint32_t part = film->scenes.items[film->list.items[i].scene].part;
        if (part > 0) {
            film->kernels.items[i].world += film->parts.items[part - 1].first_world;
            film->kernels.items[i].camera.first_step += film->parts.items[part - 1].first_step;
        }
    }
    return true;
}

/* A survey uses the device, so this is done on one thread, and before any world is made. */
static bool choose_all_lighting(const FilmPass *pass, HelioError *error)
{
    HelioRenderer *renderer = pass->renderer;
    FilmViews *film = &renderer->views;
    HelioRenderOptions options = *pass->shared;
    for (size_t i = 0; i < film->list.count; i++) {
        FilmView *view = &film->list.items[i];
        SceneState *state = film->scenes.items[view->scene].state;
        options_take_view(pass->shared, &pass->views[i], &options);
        if (!choose_lighting(renderer, state, &options, &view->lighting, error))
            return error_during(error, scene_path(state->scene), "choosing the light");
        if (i == 0)
            lighting_report(&view->lighting, &options);
    }
    lighting_report_surveys(&renderer->surveys, &options.log);
    return true;
}

static bool make_room_for_flows(const FilmPass *pass)
{
    FilmViews *film = &pass->renderer->views;
    bool has_flow = pass->shared->flow_interval > 0.0;
    for (size_t i = 0; i < film->list.count; i++)
        has_flow |= pass->views[i].flow_camera != NULL;
    film->flows.count = 0;
    if (has_flow && !array_reserve(&film->flows, film->list.count))
        return false;
    film->flows.count = has_flow ? film->list.count : 0;
    return true;
}

static void hand_over_flows(FilmViews *film, CompiledScene *first)
{
    if (film->flows.count == 0)
        return;
    film->flows.count = film->list.count;
    buffer_take_array(&first->buffers[BUFFER_VIEW_FLOWS], &film->flows);
    compiled_scene_bind_to_host(first);
}

bool film_views_compile(HelioRenderer *renderer, const HelioRenderOptions *shared,
                        const HelioRenderView *views, HelioError *error)
{
    FilmViews *film = &renderer->views;
    FilmPass pass = {renderer, shared, views, .end = (uint32_t)film->list.count};
    if (!choose_all_lighting(&pass, error))
        return false;
    Worlds *worlds = &film->worlds;
    worlds_clear(worlds);
    film->world_bytes = 0;
    AffineList camera_steps = {0};
    bool ok = (make_room_for_flows(&pass) && compile_parts(&pass)) || error_out_of_memory(error);
    for (const FilmScene *scene = film->scenes.items;
         ok && scene < film->scenes.items + film->scenes.count; scene++)
        ok = scene->part > 0 || compile_scene(&pass, scene, worlds, &camera_steps, error);
    ok = ok && ((join_parts(&pass, worlds, &camera_steps) &&
                 compile_film(&renderer->first->compiled, film->kernels.items, film->list.count,
                              &camera_steps, worlds)) ||
                error_out_of_memory(error));
    if (ok)
        hand_over_flows(film, &renderer->first->compiled);
    array_free(&camera_steps);
    return ok;
}
