#include "compile/framing.h"

#include "compile/facing.h"
#include "scene/pose.h"
#include "scene/upright.h"

/* Azimuth runs from the front toward the right. The first view is the usual one, and the others are
 * in order of preference. */
static const struct {
    double azimuth_degrees, elevation_degrees;
} views[] = {{35, 20},  {215, 20},  {-35, 20},  {145, 20},
             {35, -20}, {215, -20}, {-35, -20}, {145, -20}};

/* Culling takes half of a closed model's projected area, and under two thirds of a room with one
 * wall left out. It takes nearly all of a sheet or a scan that faces away. */
#define MOST_CULLED_SHARE 0.75
#define BETTER_VIEW_GAIN 1.5 /* A view must show this many times as much as a preferred one. */

#define DEFORMED_POSES 16 /* That are held, after the one at which the shutter opens. */

/* Of the picture's width or height. A shadow needs a margin to fade out in. */
#define FILL 0.88
#define FILL_WITH_SHADOW 0.8

/* The darkest part of a shadow lies within this distance of the spot under its caster, for each
 * unit of height. It is the same for any light, so that the camera stays put when that changes. */
#define SHADOW_SPREAD 0.3
#define MOST_RETREAT_FOR_SHADOW 1.15

/* A model that travels far would be tiny in a view of its whole path. So the path is framed only if
 * that puts the camera at most this many times as far away. */
#define MOST_RETREAT 10.0

/* The four sides of the view, each pushed out until every point is inside it. */
typedef struct Frustum {
    Transform view; /* Its origin is the point that offsets are measured from. */
    double slopes[2];
    double reach[2][2]; /* By axis, then negative or positive side. */
} Frustum;

static void frustum_hold(void *context, Point point)
{
    Frustum *frustum = context;
    const Point offset = point_sub(point, transform_column(&frustum->view, 3));
    const double nearness = point_dot(offset, transform_column(&frustum->view, 2));
    for (int axis = 0; axis < 2; axis++) {
        const double across = point_dot(offset, transform_column(&frustum->view, axis));
        double *reach = frustum->reach[axis];
        reach[0] = fmax(reach[0], frustum->slopes[axis] * nearness - across);
        reach[1] = fmax(reach[1], frustum->slopes[axis] * nearness + across);
    }
}

/* The eye's position in the view's space. Its z is 0 if the frustum was given no points. */
static Point frustum_apex(const Frustum *frustum, bool stays_centred)
{
    double shift[2] = {0.0, 0.0};
    double distance = 0.0;
    for (int axis = 0; axis < 2 && isfinite(frustum->reach[axis][0]); axis++) {
        const double *reach = frustum->reach[axis];
        shift[axis] = stays_centred ? 0.0 : 0.5 * (reach[1] - reach[0]);
        distance = fmax(distance, fmax(reach[0] + shift[axis], reach[1] - shift[axis]) /
                                      frustum->slopes[axis]);
    }
    return (Point){shift[0], shift[1], distance};
}

/* The camera follows a model's own animation. It does not follow a scene file's keys, which are
 * meant to move things within the picture. */
static bool follows_pose(const Scene *scene, const HelioRenderOptions *options)
{
    return !options->camera.frames_whole_animation && scene_animation_end(scene) > 0.0;
}

double framing_time(const Scene *scene, const HelioRenderOptions *options)
{
    return follows_pose(scene, options) ? options->time : 0.0;
}

static bool hold_motion(const Scene *scene, const HelioRenderOptions *options, Frustum *frustum)
{
    const HullVisitor visitor = {frustum_hold, .context = frustum};
    if (options->camera.frames_whole_animation)
        return scene_visit_animation(scene, visitor);
    if (options->shutter == 0.0 || !follows_pose(scene, options))
        return true;
    /* A limb may swing out and back while the shutter is open. */
    const int poses =
        scene->deformers.count > 0 && options->techniques.deformation_blur ? DEFORMED_POSES : 1;
    bool ok = true;
    for (int i = 1; ok && i <= poses; i++)
        ok = scene_visit_hull(scene, options->time + options->shutter * i / poses, visitor);
    return ok;
}

bool framing_holds_shadow(const HelioRenderOptions *options)
{
    return options->world.ground && !options->camera.has_eye &&
           options->camera.orthographic_height == 0.0;
}

/* Holds the disc of the ground that each point shades. */
typedef struct ShadowHolder {
    Frustum frustum;
    Point up, across[2]; /* The ground's normal, and two directions along it. */
    double ground;       /* Its height along `up`. */
} ShadowHolder;

/* The disc is held by its near and far points and those at its sides. */
static void hold_shaded_disc(void *context, Point point)
{
    ShadowHolder *holder = context;
    const double height = point_dot(point, holder->up) - holder->ground;
    const Point foot = point_sub(point, point_scale(holder->up, height));
    for (int i = 0; i < 2; i++) {
        const Point radius = point_scale(holder->across[i], SHADOW_SPREAD * height);
        frustum_hold(&holder->frustum, point_add(foot, radius));
        frustum_hold(&holder->frustum, point_sub(foot, radius));
    }
}

/* Widens the frustum towards one that holds the shadow, as far as the model stays large. */
static bool hold_shadow(const Scene *scene, const HelioRenderOptions *options, const Bounds *bounds,
                        bool stays_centred, Frustum *frustum)
{
    const Point up = up_direction(scene_up_axis(scene, options->world.up_axis));
    const Point right = point_normalize(point_cross(up, transform_column(&frustum->view, 2)));
    ShadowHolder holder = {
        *frustum, up, {right, point_cross(right, up)}, point_dot(bounds->min, up)};
    if (!scene_visit_hull(scene, framing_time(scene, options),
                          (HullVisitor){hold_shaded_disc, .context = &holder}))
        return false;
    const double distance = frustum_apex(frustum, stays_centred).z;
    const double retreat = frustum_apex(&holder.frustum, stays_centred).z - distance;
    const double allowed = (MOST_RETREAT_FOR_SHADOW - 1.0) * distance;
    const double share = retreat > allowed ? allowed / retreat : 1.0;
    for (int axis = 0; axis < 2 && distance > 0.0; axis++) {
        double *reach = frustum->reach[axis];
        for (int side = 0; side < 2; side++)
            reach[side] += share * (holder.frustum.reach[axis][side] - reach[side]);
    }
    return true;
}

static Point back_of_view(const Transform *level, size_t view)
{
    const double azimuth = views[view].azimuth_degrees * RADIANS_PER_DEGREE;
    const double elevation = views[view].elevation_degrees * RADIANS_PER_DEGREE;
    return transform_direction(level, (Point){sin(azimuth) * cos(elevation),
                                              -cos(azimuth) * cos(elevation), sin(elevation)});
}

/* Gives the unit vector from the scene towards the camera. False without memory. */
static bool choose_side(const Scene *scene, const HelioRenderOptions *options, Point up,
                        Point *back)
{
    /* The angles are about `up`, from as near to the scene's front as they can be. */
    const HelioUpAxis up_axis = scene_up_axis(scene, options->world.up_axis);
    const Transform upright_level = transform_look_along(
        (Point){0}, point_scale(point_to_upright(up, up_axis), -1.0), (Point){0, 0, -1});
    const Transform level = transform_from_upright(&upright_level, up_axis);
    *back = back_of_view(&level, 0);
    Facing facing = {0};
    if (options->techniques.culling &&
        !measure_facing(scene, framing_time(scene, options), *back, &facing))
        return false;
    if (!(facing.culled > MOST_CULLED_SHARE * facing.projected))
        return true;
    double best = 0.0;
    for (size_t view = 1; view < COUNT_OF(views); view++) {
        const Point other = back_of_view(&level, view);
        const double seen = point_dot(other, facing.front);
        if (seen > BETTER_VIEW_GAIN * best) {
            best = seen;
            *back = other;
        }
    }
    return true;
}

bool frame_scene(const Scene *scene, const HelioRenderOptions *options, double fov_degrees,
                 Point up, const Point *target, CameraKey *out, HelioError *error)
{
    const double time = framing_time(scene, options);
    Bounds bounds;
    Point back;
    if (!scene_measure(scene, time, &bounds, error))
        return false;
    if (!choose_side(scene, options, up, &back))
        return error_out_of_memory(error);
    const double aspect = (double)options->width / options->height;
    const bool holds_shadow = framing_holds_shadow(options);
    const double slope =
        (holds_shadow ? FILL_WITH_SHADOW : FILL) * tan(0.5 * fov_degrees * RADIANS_PER_DEGREE);
    Frustum frustum = {
        .view = transform_look_along(target ? *target : bounds_centre(&bounds),
                                     point_scale(back, -1.0), up),
        .slopes = {slope * aspect, slope},
        .reach = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}},
    };
    if (!scene_visit_hull(scene, time, (HullVisitor){frustum_hold, .context = &frustum}))
        return error_out_of_memory(error);
    Frustum moving = frustum;
    if (!hold_motion(scene, options, &moving))
        return error_out_of_memory(error);
    const double distance = frustum_apex(&frustum, target).z;
    if (distance == 0.0 || frustum_apex(&moving, target).z <= MOST_RETREAT * distance)
        frustum = moving;
    if (holds_shadow && !hold_shadow(scene, options, &bounds, target, &frustum))
        return error_out_of_memory(error);
    const Point eye = frustum_apex(&frustum, target);
    *out = (CameraKey){
        .eye = transform_point(&frustum.view, (Point){eye.x, eye.y, eye.z > 0.0 ? eye.z : 1.0}),
        .look_at = transform_point(&frustum.view, (Point){eye.x, eye.y, 0.0}),
        .up = up,
    };
    return true;
}
