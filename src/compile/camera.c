/* The scene's camera, or an automatic one, with the caller's changes. */
#include "base/hash.h"
#include "compile/framing.h"
#include "compile/motion.h"
#include "compile/passes.h"
#include "scene/cameras.h"
#include "scene/driver.h"
#include "scene/pose.h"
#include "scene/upright.h"

#define AUTOMATIC_FOV_DEGREES 35.0

/* Aspect ratios that differ by less than this share are the same one, written with few digits. */
#define ASPECT_TOLERANCE 2e-4

/* An eye within this share of its distance to the target has been rounded, and not moved. */
#define EYE_TOLERANCE 1e-5

#define WIDEST_FOV_DEGREES 179.9

typedef struct ChosenCamera {
    const Scene *scene;
    HelioUpAxis up_axis;
    Camera camera; /* Borrows its keys. */
    CameraKey automatic_key;
    bool frames_shadow;
    const HelioCameraOptions *changes;
} ChosenCamera;

static bool place_automatic_camera(const Compiler *compiler, ChosenCamera *view, Point up)
{
    const HelioRenderOptions *options = compiler->options;
    const HelioCameraOptions *changes = view->changes;
    /* Without a target, the camera aims a little off centre to make up for perspective. */
    const bool has_target =
        changes->has_look_at || changes->has_eye || changes->orthographic_height > 0.0;
    Point target = point_from_array(changes->look_at);
    if (has_target && !changes->has_look_at) {
        const double time = framing_time(compiler->scene, options);
        Bounds bounds;
        if (!scene_measure(compiler->scene, time, &bounds, compiler->error))
            return false;
        target = bounds_centre(&bounds);
    }
    view->automatic_key = (CameraKey){.look_at = target, .up = up};
    return changes->has_eye ||
           frame_scene(compiler->scene, options, view->camera.fov_degrees, up,
                       has_target ? &target : NULL, &view->automatic_key, compiler->error);
}

/* A hash of all in a scene that its framing depends on. Of its materials, only culling matters. */
static uint64_t hash_outline(const Scene *scene)
{
    const uint64_t revision = scene_shape_revision(scene);
    uint64_t hash = hash_bytes(0, &revision, sizeof revision);
    for (size_t i = 0; i < scene->materials.count; i++) {
        if (material_culls_back(&scene->materials.items[i]))
            hash = hash_bytes(hash, &i, sizeof i);
    }
    return hash;
}

/* Framing visits every vertex, so the last results are kept for the pictures that follow. */
static bool make_automatic_camera(const Compiler *compiler, Framing known[2], ChosenCamera *view)
{
    const HelioRenderOptions *options = compiler->options;
    const HelioCameraOptions *changes = view->changes;
    const Point up = changes->has_up ? point_from_array(changes->up) : up_direction(view->up_axis);
    view->frames_shadow = framing_holds_shadow(options);
    view->camera.keys.items = &view->automatic_key;
    view->camera.keys.count = 1;
    if (changes->has_eye && changes->has_look_at)
        return place_automatic_camera(compiler, view, up);
    const double inputs[] = {changes->has_look_at,
                             changes->has_eye,
                             view->up_axis,
                             changes->orthographic_height,
                             changes->frames_whole_animation,
                             view->camera.fov_degrees,
                             (double)options->width / options->height,
                             options->shutter,
                             options->techniques.deformation_blur,
                             view->frames_shadow,
                             options->techniques.culling,
                             framing_time(compiler->scene, options)};
    uint64_t hash = hash_bytes(hash_outline(compiler->scene), inputs, sizeof inputs);
    hash = hash_bytes(hash, &up, sizeof up);
    hash = hash_bytes(hash, changes->look_at, sizeof changes->look_at);
    if (known[0].inputs != hash && known[1].inputs != hash) {
        if (!place_automatic_camera(compiler, view, up))
            return false;
        known[1] = known[0];
        known[0] = (Framing){hash, view->automatic_key};
    }
    view->automatic_key = known[known[0].inputs != hash].key;
    return true;
}

static bool has_intrinsics(const HelioCameraOptions *camera)
{
    return camera->focal[0] > 0.0;
}

/* A picture that is wider than the camera shows more at the sides by itself. A narrower one needs a
 * taller view. */
static void fit_to_picture(Camera *camera, double picture_aspect)
{
    const double growth = camera->aspect_ratio / picture_aspect;
    if (growth <= 1.0 + ASPECT_TOLERANCE)
        return;
    const double slope = growth * tan(0.5 * camera->fov_degrees * RADIANS_PER_DEGREE);
    camera->fov_degrees = fmin(2.0 * atan(slope) / RADIANS_PER_DEGREE, WIDEST_FOV_DEGREES);
    camera->orthographic_height *= growth;
}

/* The lens is as it will be `delay` seconds after the options' time. */
static bool choose_view(const Compiler *compiler, CompiledScene *compiled, double delay,
                        ChosenCamera *view)
{
    const Scene *scene = compiler->scene;
    const HelioCameraOptions *changes = &compiler->options->camera;
    *view = (ChosenCamera){.scene = scene,
                           .up_axis = compiled->up_axis,
                           .camera = {.fov_degrees = AUTOMATIC_FOV_DEGREES},
                           .changes = changes};
    Camera *camera = &view->camera;
    const Camera *own = scene_find_camera(scene, changes->name);
    if (own)
        *camera = *own;
    else if (changes->name)
        return error_set(
            compiler->error, HELIO_BAD_ARGUMENT,
            "no camera is called or numbered \"%s\": the scene has %zu, counted from 0",
            changes->name, scene->cameras.count);
    if (delay > 0.0)
        driver_apply(scene, camera->driver, compiler->options->time + delay, camera);
    fit_to_picture(camera, (double)compiler->options->width / compiler->options->height);
    if (changes->fov_degrees > 0.0 || has_intrinsics(changes)) {
        camera->fov_degrees = changes->fov_degrees;
        if (has_intrinsics(changes))
            camera->fov_degrees = 2.0 * atan(0.5 * compiler->options->height / changes->focal[1]) /
                                  RADIANS_PER_DEGREE;
        camera->orthographic_height = 0.0;
    }
    if (changes->orthographic_height > 0.0)
        camera->orthographic_height = changes->orthographic_height;
    if (changes->aperture >= 0.0)
        camera->aperture = changes->aperture;
    if (changes->focus_distance > 0.0)
        camera->focus_distance = changes->focus_distance;
    return camera->keys.count > 0 ||
           make_automatic_camera(compiler, compiled->retained.framings, view);
}

static CameraKey view_key(const ChosenCamera *view, double time)
{
    CameraKey key = camera_world_pose(view->scene, &view->camera, time);
    if (view->changes->has_eye)
        key.eye = point_from_array(view->changes->eye);
    if (view->changes->has_look_at)
        key.look_at = point_from_array(view->changes->look_at);
    if (view->changes->has_up)
        key.up = point_from_array(view->changes->up);
    else if (view->camera.has_default_up)
        key.up = up_direction(view->up_axis);
    return key;
}

/* In upright coordinates. */
static Transform view_pose(const void *context, double time)
{
    const ChosenCamera *view = context;
    const CameraKey key = view_key(view, time);
    return transform_look_along(point_to_upright(key.eye, view->up_axis),
                                point_to_upright(point_sub(key.look_at, key.eye), view->up_axis),
                                point_to_upright(key.up, view->up_axis));
}

/* Sets what the camera's picture spans. */
static void apply_lens(const HelioRenderOptions *options, const Camera *lens, KernelCamera *camera)
{
    camera->orthographic = lens->orthographic_height > 0.0;
    const double half_height = camera->orthographic
                                   ? 0.5 * lens->orthographic_height
                                   : tan(0.5 * lens->fov_degrees * RADIANS_PER_DEGREE);
    camera->half_view =
        vec2((float)(half_height * options->width / options->height), (float)half_height);
    if (!has_intrinsics(&options->camera))
        return;
    const double *focal = options->camera.focal;
    const double *centre = options->camera.centre;
    const double middle[2] = {0.5 * options->width, 0.5 * options->height};
    camera->half_view = vec2((float)(middle[0] / focal[0]), (float)(middle[1] / focal[1]));
    camera->view_centre = vec2((float)((middle[0] - centre[0]) / focal[0]),
                               (float)((centre[1] - middle[1]) / focal[1]));
}

/* A camera's clipping planes were chosen for where it stands, so one that is moved has none. */
static void apply_clipping(const ChosenCamera *view, const CameraKey *key, double time,
                           KernelCamera *camera)
{
    const CameraKey own = camera_world_pose(view->scene, &view->camera, time);
    if (point_length(point_sub(key->eye, own.eye)) >
        EYE_TOLERANCE * point_length(point_sub(own.look_at, own.eye)))
        return;
    camera->near_clip = (float)view->camera.near_clip;
    camera->far_clip = (float)view->camera.far_clip;
}

/* Most files have planes that the scene lies between, and their renders need not test them. */
static void drop_idle_clipping(const CompiledScene *compiled, const Transform *pose,
                               KernelCamera *camera)
{
    if (camera->step_count > 1 || (compiled->geometry_features & FEATURE_MOTION))
        return;
    double nearest = INFINITY, farthest = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        const Point offset =
            point_sub(bounds_corner(&compiled->bounds, corner), transform_column(pose, 3));
        const double depth = -point_dot(offset, transform_column(pose, 2));
        nearest = fmin(nearest, depth);
        farthest = fmax(farthest, depth);
    }
    if (nearest > camera->near_clip)
        camera->near_clip = 0.0f;
    if (farthest < camera->far_clip)
        camera->far_clip = 0.0f;
}

static HelioCameraOptions describe_view(const ChosenCamera *view, const CameraKey *key)
{
    HelioCameraOptions chosen = *view->changes;
    chosen.has_eye = chosen.has_look_at = chosen.has_up = true;
    point_to_array(key->eye, chosen.eye);
    point_to_array(key->look_at, chosen.look_at);
    point_to_array(key->up, chosen.up);
    chosen.fov_degrees = view->camera.orthographic_height > 0.0 ? 0.0 : view->camera.fov_degrees;
    chosen.orthographic_height = view->camera.orthographic_height;
    chosen.fades_shadow |= view->frames_shadow;
    chosen.aperture = view->camera.aperture;
    chosen.focus_distance = view->camera.focus_distance;
    return chosen;
}

static bool check_aim(const CameraKey *key, HelioError *error)
{
    return point_length(point_sub(key->look_at, key->eye)) > 0.0 ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "the camera's eye is at the point that it looks at; move one of them");
}

bool compile_camera(const Compiler *compiler, CompiledScene *out, AffineList *steps,
                    KernelCamera *compiled, HelioCameraOptions *chosen)
{
    const HelioRenderOptions *options = compiler->options;
    ChosenCamera view;
    if (!choose_view(compiler, out, 0.0, &view))
        return false;
    const CameraKey key = view_key(&view, options->time);
    const double to_target = point_length(point_sub(key.look_at, key.eye));
    if (!check_aim(&key, compiler->error))
        return false;

    /* The steps must follow a small box round the eye, so that both turning and travel count. */
    const double reach = 0.1 * to_target;
    const Bounds body = {{-reach, -reach, -reach}, {reach, reach, reach}};
    Motion motion;
    motion_sample(view_pose, &view, options->time, options->shutter, &motion);
    motion_thin(&motion, &body);
    const uint32_t first_step = (uint32_t)steps->count;
    for (uint32_t i = 0; i < motion.count && motion.count > 1; i++) {
        if (!array_push(steps, affine_from_transform(&motion.steps[i], out->origin)))
            return error_out_of_memory(compiler->error);
    }

    Camera *camera = &view.camera;
    if (camera->focus_distance == 0.0)
        camera->focus_distance = to_target;
    *compiled = (KernelCamera){
        .pose = affine_from_transform(&motion.steps[0], out->origin),
        .first_step = first_step,
        .step_count = motion.count,
        .aperture = (float)camera->aperture,
        .focus_distance = (float)camera->focus_distance,
    };
    apply_lens(options, camera, compiled);
    apply_clipping(&view, &key, options->time, compiled);
    drop_idle_clipping(out, &motion.steps[0], compiled);
    *chosen = describe_view(&view, &key);
    return true;
}

/* The camera `delay` seconds after mid-shutter, as in KernelViewFlow. An automatic camera frames
 * the scene at the options' own time, and so stands still. */
static bool compile_projection(const Compiler *compiler, CompiledScene *compiled, double delay,
                               Affine *out)
{
    const HelioRenderOptions *options = compiler->options;
    const double time = mid_shutter_time(options) + delay;
    ChosenCamera view;
    if (!choose_view(compiler, compiled, delay, &view))
        return false;
    const CameraKey key = view_key(&view, time);
    if (!check_aim(&key, compiler->error))
        return false;
    KernelCamera lens = {0};
    apply_lens(options, &view.camera, &lens);
    const double focal[] = {0.5 * options->width / lens.half_view.x,
                            0.5 * options->height / lens.half_view.y};
    /* A parallel view is always centred. */
    const Transform to_pixels = {{{focal[0], 0.0, focal[0] * lens.view_centre.x, 0.0},
                                  {0.0, -focal[1], -focal[1] * lens.view_centre.y, 0.0},
                                  {0.0, 0.0, lens.orthographic ? 0.0 : -1.0, lens.orthographic}}};
    const Transform pose = view_pose(&view, time);
    const Transform to_camera = pose_inverse_from(&pose, compiled->origin);
    const Transform projection = transform_multiply(&to_pixels, &to_camera);
    *out = affine_from_transform(&projection, (Point){0});
    return true;
}

bool compile_view_flow(const Compiler *compiler, CompiledScene *out, const HelioCameraOptions *next,
                       KernelViewFlow *flow)
{
    HelioRenderOptions options = *compiler->options;
    Compiler later = *compiler;
    later.options = &options;
    if (next)
        options.camera = *next;
    return compile_projection(compiler, out, 0.0, &flow->now) &&
           compile_projection(&later, out, fmax(options.flow_interval, 0.0), &flow->next);
}
