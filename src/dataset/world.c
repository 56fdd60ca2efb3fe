/* Converting between a scene's own space and the dataset's world, which has +Z up. */
#include "dataset/views.h"
#include "scene/upright.h"

#include <string.h>

static Point turn_to_world(Point point, HelioUpAxis up)
{
    return point_from_upright(point_to_upright(point, up), HELIO_UP_Z);
}

static void turn_to_scene(double vector[3], HelioUpAxis up)
{
    const Point upright = point_to_upright(point_from_array(vector), HELIO_UP_Z);
    point_to_array(point_from_upright(upright, up), vector);
}

bool normalization_check(const HelioNormalization *normalization, HelioError *error)
{
    bool ok = normalization && normalization->scale > 0.0 && isfinite(normalization->scale) &&
              (unsigned)normalization->up_axis <= HELIO_UP_Z;
    for (int i = 0; ok && i < 3; i++)
        ok = isfinite(normalization->offset[i]) && isfinite(normalization->box[0][i]) &&
             isfinite(normalization->box[1][i]);
    return ok ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "a normalisation needs finite numbers, a scale above 0 and a known up axis");
}

bool helio_scene_normalization_over(const HelioScene *scene, const HelioRenderOptions *options,
                                    const double *times, size_t time_count, bool keeps_size,
                                    HelioNormalization *out, HelioError *error)
{
    bool ok = scene && options && times && time_count > 0 && out &&
              (unsigned)options->world.up_axis <= HELIO_UP_Z;
    for (size_t i = 0; ok && i < time_count; i++)
        ok = isfinite(times[i]);
    if (!ok)
        return error_set(
            error, HELIO_BAD_ARGUMENT,
            "normalising needs a scene, a finite time, a known up axis and a place for the result");
    const HelioUpAxis up = scene_up_axis(scene, options->world.up_axis);
    Bounds box = bounds_empty();
    for (size_t i = 0; i < time_count; i++) {
        double corners[2][3];
        if (!helio_scene_bounds(scene, times[i], corners))
            return error_out_of_memory(error);
        for (int corner = 0; corner < 2; corner++)
            bounds_grow(&box, turn_to_world(point_from_array(corners[corner]), up));
    }
    const Point size = point_sub(box.max, box.min);
    const double longest = fmax(size.x, fmax(size.y, size.z));
    if (!isnormal(longest))
        return error_set(error, HELIO_BAD_INPUT, "nothing to show: it has no finite extent");
    *out = (HelioNormalization){keeps_size ? 1.0 : 1.0 / longest, .up_axis = up};
    if (!keeps_size) {
        const Point middle = point_scale(point_add(box.min, box.max), 0.5 * out->scale);
        point_to_array(point_sub((Point){0}, middle), out->offset);
        box = (Bounds){{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}};
    }
    point_to_array(box.min, out->box[0]);
    point_to_array(box.max, out->box[1]);
    return true;
}

bool helio_scene_normalization_for(const HelioScene *scene, const HelioRenderOptions *options,
                                   bool keeps_size, HelioNormalization *out, HelioError *error)
{
    return helio_scene_normalization_over(scene, options, options ? &options->time : NULL, 1,
                                          keeps_size, out, error);
}

bool helio_scene_normalization(const HelioScene *scene, double time, bool keeps_size,
                               HelioNormalization *out, HelioError *error)
{
    return helio_scene_normalization_for(scene, &(HelioRenderOptions){.time = time}, keeps_size,
                                         out, error);
}

bool helio_lamp_to_scene(HelioLamp *lamp, const HelioNormalization *normalization,
                         HelioError *error)
{
    if (!normalization_check(normalization, error))
        return false;
    if (!lamp)
        return error_set(error, HELIO_BAD_ARGUMENT, "there is no lamp");
    const double scale = normalization->scale;
    /* Lux and radiance stay the same when the world is scaled, but candela fall off with distance.
     */
    const bool is_in_candela = lamp->type == HELIO_LAMP_POINT || lamp->type == HELIO_LAMP_SPOT;
    for (int i = 0; i < 3; i++) {
        lamp->position[i] = (lamp->position[i] - normalization->offset[i]) / scale;
        lamp->intensity[i] /= is_in_candela ? scale * scale : 1.0;
    }
    lamp->size[0] /= scale;
    lamp->size[1] /= scale;
    lamp->radius /= scale;
    turn_to_scene(lamp->position, normalization->up_axis);
    turn_to_scene(lamp->direction, normalization->up_axis);
    turn_to_scene(lamp->up, normalization->up_axis);
    return true;
}

static bool view_holds_box(const HelioView *view, const double box[2][3])
{
    const HelioIntrinsics *lens = &view->lens;
    const Bounds bounds = {point_from_array(box[0]), point_from_array(box[1])};
    bool holds = true;
    for (int corner = 0; corner < 8; corner++) {
        const Point offset =
            point_sub(bounds_corner(&bounds, corner), point_from_array(view->pose.eye));
        const double depth = -point_dot(offset, point_from_array(view->pose.back));
        const double shrink = lens->is_orthographic ? 1.0 : depth;
        const double right = point_dot(offset, point_from_array(view->pose.right));
        const double up = point_dot(offset, point_from_array(view->pose.up));
        const double x = lens->centre[0] + lens->focal[0] * right / shrink;
        const double y = lens->centre[1] - lens->focal[1] * up / shrink;
        holds &= depth > 0.0 && x >= 0.0 && x <= lens->width && y >= 0.0 && y <= lens->height;
    }
    return holds;
}

bool helio_view_camera(const HelioView *view, const HelioNormalization *normalization,
                       double aperture, double focus_distance, HelioCameraOptions *out,
                       HelioError *error)
{
    if (!view_check(view, error) || !normalization_check(normalization, error))
        return false;
    if (!out || !isfinite(aperture + focus_distance) || focus_distance < 0.0)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a camera needs a finite aperture, a focus distance that is not negative "
                         "and a place for the result");
    const HelioPose *pose = &view->pose;
    const double scale = normalization->scale;
    const double origin_depth =
        point_dot(point_from_array(pose->eye), point_from_array(pose->back));
    if (focus_distance == 0.0)
        focus_distance = origin_depth > 0.0 ? origin_depth : 1.0;
    /* A target too near the eye would lose the direction to rounding. */
    const double reach = fmax(1.0, point_length(point_from_array(pose->eye)));

    *out = (HelioCameraOptions){
        .has_eye = true,
        .has_look_at = true,
        .has_up = true,
        .aperture = aperture / scale,
        .focus_distance = focus_distance / scale,
        .fades_shadow = view_holds_box(view, normalization->box),
    };
    if (view->lens.is_orthographic) {
        out->orthographic_height = view->lens.height / view->lens.focal[1] / scale;
    } else {
        memcpy(out->focal, view->lens.focal, sizeof out->focal);
        memcpy(out->centre, view->lens.centre, sizeof out->centre);
    }
    for (int i = 0; i < 3; i++) {
        out->eye[i] = (pose->eye[i] - normalization->offset[i]) / scale;
        out->look_at[i] = out->eye[i] - pose->back[i] * reach / scale;
        out->up[i] = pose->up[i];
    }
    turn_to_scene(out->eye, normalization->up_axis);
    turn_to_scene(out->look_at, normalization->up_axis);
    turn_to_scene(out->up, normalization->up_axis);
    return true;
}

static void turn_normal(float value[3], HelioUpAxis up)
{
    double normal[3];
    point_to_array(turn_to_world((Point){value[0], value[1], value[2]}, up), normal);
    for (int i = 0; i < 3; i++)
        value[i] = (float)normal[i];
}

static void place_on_ray(const HelioView *view, size_t pixel, double depth, float out[3])
{
    const HelioIntrinsics *lens = &view->lens;
    const HelioPose *pose = &view->pose;
    const size_t column = pixel % lens->width, row = pixel / lens->width;
    const double right = (column + 0.5 - lens->centre[0]) / lens->focal[0];
    const double down = (row + 0.5 - lens->centre[1]) / lens->focal[1];
    for (int i = 0; i < 3; i++) {
        const double aside = right * pose->right[i] - down * pose->up[i];
        out[i] = (float)(lens->is_orthographic ? pose->eye[i] + aside - depth * pose->back[i]
                                               : pose->eye[i] + depth * (aside - pose->back[i]));
    }
}

static bool is_pass_of(const HelioView *view, const HelioPassImage *image)
{
    return image && image->values && helio_pass_name(image->pass) &&
           image->width == view->lens.width && image->height == view->lens.height;
}

bool helio_view_convert_pass(const HelioView *view, const HelioNormalization *normalization,
                             HelioPassImage *image, const HelioPassImage *depth, HelioError *error)
{
    if (!view_check(view, error) || !normalization_check(normalization, error))
        return false;
    if (!is_pass_of(view, image))
        return error_set(error, HELIO_BAD_ARGUMENT, "the pass is empty, or not of the view's size");
    const HelioPass pass = image->pass;
    if (pass == HELIO_PASS_POSITION &&
        !(is_pass_of(view, depth) && depth->pass == HELIO_PASS_DEPTH))
        return error_set(error, HELIO_BAD_ARGUMENT, "positions need the view's depth pass too");
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        if (pass == HELIO_PASS_DEPTH || pass == HELIO_PASS_DISTANCE)
            image->values[i] = (float)(normalization->scale * image->values[i]);
        else if (pass == HELIO_PASS_NORMAL)
            turn_normal(&image->values[3 * i], normalization->up_axis);
        else if (pass == HELIO_PASS_POSITION && depth->values[i] > 0.0f)
            place_on_ray(view, i, normalization->scale * depth->values[i], &image->values[3 * i]);
    }
    return true;
}
