/* Where the shadow catcher lies, what can shadow it, and how much light falls on it. */
#include "compile/passes.h"
#include "scene/pose.h"
#include "scene/snapshot.h"
#include "scene/upright.h"

/* Moving objects are bounded at this many times after the shutter opens. */
#define SHUTTER_POSES 13

/* Margins in scene radii, for rotation between those times and for rounding. */
#define MOTION_PADDING 0.05
#define STILL_PADDING 1e-5

/* Spheres and discs are bounded exactly. The corners of a rotated box round one would reach below
 * it, and it would float above the floor. */
static void bound_round_shape(const Scene *scene, const Object *object, double time, Bounds *bounds)
{
    const Transform pose = object_pose(scene, object, time);
    const double thickness = object->geometry == GEOMETRY_SPHERE ? 1.0 : 0.0;
    double reach[3];
    for (int axis = 0; axis < 3; axis++) {
        const double *row = pose.rows[axis];
        reach[axis] = 0.5 * point_length((Point){row[0], thickness * row[1], row[2]});
    }
    bounds_grow(bounds, point_sub(transform_column(&pose, 3), point_from_array(reach)));
    bounds_grow(bounds, point_add(transform_column(&pose, 3), point_from_array(reach)));
}

/* Grows `bounds` round some objects of a snapshot, as posed at `time`. False without memory. */
static bool bound_objects(const Scene *scene, const Object *objects, size_t count, double time,
                          Bounds *bounds)
{
    Scene rest = *scene;
    rest.source = scene;
    rest.time = time;
    rest.objects.count = 0;
    rest.objects.items = malloc((count + 1) * sizeof *objects);
    if (!rest.objects.items)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (objects[i].is_hidden_from_camera)
            continue;
        if (objects[i].geometry == GEOMETRY_SPHERE || objects[i].geometry == GEOMETRY_DISC)
            bound_round_shape(scene, &objects[i], time, bounds);
        else
            rest.objects.items[rest.objects.count++] = objects[i];
    }
    const bool ok = scene_visit_hull(&rest, time, hull_visitor_that_grows(bounds));
    free(rest.objects.items);
    return ok;
}

static bool bound_scene(const Scene *scene, double time, Bounds *bounds)
{
    return bound_objects(scene, scene->objects.items, scene->objects.count, time, bounds);
}

/* The same, with the meshes deformed anew for that time. */
static bool bound_snapshot(const Scene *scene, double time, Bounds *bounds)
{
    Scene snapshot;
    const bool ok = scene_snapshot(scene, time, &snapshot) && bound_scene(&snapshot, time, bounds);
    snapshot_free(&snapshot);
    return ok;
}

/* A sequence has one floor for all its frames. Otherwise the floor would rise with a jump. */
static bool bound_animation(const Scene *scene, Bounds *bounds)
{
    Scene start;
    if (!scene_snapshot(scene, 0.0, &start))
        return false;
    bool ok = bound_scene(&start, 0.0, bounds) &&
              scene_visit_animation(scene, hull_visitor_that_grows(bounds));
    for (size_t i = 0; ok && i < start.objects.count; i++) {
        const Object *object = &start.objects.items[i];
        const Track *track = object->track == NO_INDEX ? NULL : &start.tracks.items[object->track];
        for (size_t k = 0; ok && track && track->kind == TRACK_KEYS && k < track->keys.count; k++)
            ok = bound_objects(&start, object, 1, track->keys.items[k].time, bounds);
    }
    snapshot_free(&start);
    return ok;
}

bool compile_shadow_catcher(const Compiler *compiler, CompiledScene *out)
{
    const HelioRenderOptions *options = compiler->options;
    if (!options->world.ground)
        return true;
    const bool moves = out->kernel.features & FEATURE_MOTION;
    Bounds casters = bounds_empty();
    Retained *retained = &out->retained;
    bool ok = true;
    if (options->camera.frames_whole_animation && !retained->knows_animation_bounds) {
        retained->animation_bounds = bounds_empty();
        ok = retained->knows_animation_bounds =
            bound_animation(compiler->scene, &retained->animation_bounds);
    }
    const Bounds animation = options->camera.frames_whole_animation
                                 ? bounds_to_upright(&retained->animation_bounds, out->up_axis)
                                 : bounds_empty();
    const bool deforms = out->buffers[BUFFER_DEFORMATIONS].size > 0;
    for (int i = 0; ok && i <= (moves ? SHUTTER_POSES : 0); i++) {
        const double time = options->time + options->shutter * i / SHUTTER_POSES;
        ok = (deforms ? bound_snapshot : bound_scene)(compiler->scene, time, &casters);
    }
    if (!ok)
        return error_out_of_memory(compiler->error);
    casters = bounds_to_upright(&casters, out->up_axis);
    const double radius = bounds_are_empty(&casters) ? 0.0 : bounds_radius(&casters);
    if (radius == 0.0)
        return true;

    const double lowest = bounds_are_empty(&animation) ? casters.min.y : animation.min.y;
    const double margin = radius * (moves ? MOTION_PADDING : STILL_PADDING);
    const Point padding = {margin, margin, margin};
    out->kernel.catcher = (KernelShadowCatcher){
        .height = (float)(lowest - STILL_PADDING * radius - out->origin.y),
        .casters = {point_to_vec3(point_sub(point_sub(casters.min, padding), out->origin)),
                    point_to_vec3(point_sub(point_add(casters.max, padding), out->origin))},
        .centre = point_to_vec3(point_sub(bounds_centre(&casters), out->origin)),
        .radius = (float)(radius + point_length(padding)),
    };
    out->kernel.features |= FEATURE_SHADOW_CATCHER | FEATURE_DENOISING;
    return true;
}

/* Under a sky, an emissive surface is more often a model's screen or label than a lamp, and the
 * model's own body would turn its glow into a false shadow. */
void compile_catcher_light(CompiledScene *out, const Brightness *brightness)
{
    const bool counts_emitters = brightness->sky_irradiance == 0.0f &&
                                 (out->kernel.features & FEATURE_SAMPLED_EMITTERS) &&
                                 (out->light_features & FEATURE_LIGHT_SAMPLING);
    out->kernel.catcher.sky_light = brightness->sky_irradiance;
    out->kernel.catcher.emitter_light = counts_emitters ? PI * brightness->typical : 0.0f;
}
