#include "compile/framing.h"

#include "scene/pose.h"
#include "scene/upright.h"

#define AZIMUTH_DEGREES 35.0 /* From +Z toward +X. */
#define ELEVATION_DEGREES 20.0
#define FILL 0.88 /* Of the picture's width or height. */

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
    return options->shutter == 0.0 || !follows_pose(scene, options) ||
           scene_visit_hull(scene, options->time + options->shutter, visitor);
}

bool frame_scene(const Scene *scene, const HelioRenderOptions *options, double fov_degrees,
                 Point up, const Point *target, CameraKey *out, HelioError *error)
{
    const double time = framing_time(scene, options);
    Bounds bounds;
    if (!scene_measure(scene, time, &bounds, error))
        return false;
    const double aspect = (double)options->width / options->height;
    const double azimuth = AZIMUTH_DEGREES * RADIANS_PER_DEGREE;
    const double elevation = ELEVATION_DEGREES * RADIANS_PER_DEGREE;
    /* The angles are about `up`, from as near to the scene's front as they can be. */
    const HelioUpAxis up_axis = scene_up_axis(scene, options->world.up_axis);
    const Transform upright_level = transform_look_along(
        (Point){0}, point_scale(point_to_upright(up, up_axis), -1.0), (Point){0, 0, -1});
    const Transform level = transform_from_upright(&upright_level, up_axis);
    const Point back =
        transform_direction(&level, (Point){sin(azimuth) * cos(elevation),
                                            -cos(azimuth) * cos(elevation), sin(elevation)});
    const double slope = FILL * tan(0.5 * fov_degrees * RADIANS_PER_DEGREE);
    Frustum frustum = {
        .view = transform_look_along(target ? *target : bounds_centre(&bounds),
                                     point_scale(back, -1.0), up),
        .slopes = {slope * aspect, slope},
        .reach = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}},
    };
    if (!scene_visit_hull(scene, time, (HullVisitor){frustum_hold, .context = &frustum}))
        return error_out_of_memory(error);
    Point eye = frustum_apex(&frustum, target);
    if (!hold_motion(scene, options, &frustum))
        return error_out_of_memory(error);
    const Point motion_eye = frustum_apex(&frustum, target);
    if (eye.z == 0.0 || motion_eye.z <= MOST_RETREAT * eye.z)
        eye = motion_eye;
    *out = (CameraKey){
        .eye = transform_point(&frustum.view, (Point){eye.x, eye.y, eye.z > 0.0 ? eye.z : 1.0}),
        .look_at = transform_point(&frustum.view, (Point){eye.x, eye.y, 0.0}),
        .up = up,
    };
    return true;
}
