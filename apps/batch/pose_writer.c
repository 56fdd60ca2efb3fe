#include "pose_writer.h"

#include <math.h>

/* In pixels: a tenth of what anyone could notice. */
#define LENS_TOLERANCE 0.01

FilePath picture_name(uint32_t view)
{
    return path_format("%03u.png", view);
}

FilePath pass_name(uint32_t view, HelioPass pass)
{
    return path_format("%03u.%s.exr", view, helio_pass_name(pass));
}

static bool lenses_match(const Intrinsics *a, const Intrinsics *b, double tolerance)
{
    bool match = a->width == b->width && a->height == b->height;
    for (int i = 0; i < 2; i++)
        match &= fabs(a->focal[i] - b->focal[i]) <= tolerance &&
                 fabs(a->centre[i] - b->centre[i]) <= tolerance;
    return match;
}

bool poses_check_dialect(Dialect dialect, const ViewList *views)
{
    for (uint32_t i = 0; dialect != DIALECT_NERFSTUDIO && i < views->count; i++) {
        const Intrinsics *lens = &views->items[i].lens;
        const Intrinsics plain = {lens->width,
                                  lens->height,
                                  {lens->focal[0], lens->focal[0]},
                                  {0.5 * lens->width, 0.5 * lens->height}};
        if (!lenses_match(lens, &plain, LENS_TOLERANCE))
            return refuse("camera %u is off centre or has oblong pixels, which only --pose-format "
                          "nerfstudio can describe",
                          i);
        if (dialect == DIALECT_NERF && !lenses_match(lens, &views->items[0].lens, LENS_TOLERANCE))
            return refuse("cameras 0 and %u differ in lens or size, which --pose-format nerf "
                          "cannot describe; use nerfstudio",
                          i);
    }
    return true;
}

static json_t *lens_as_json(Dialect dialect, const Intrinsics *lens)
{
    const int width = (int)lens->width, height = (int)lens->height;
    if (dialect == DIALECT_NERFSTUDIO)
        return json_pack("{sf sf sf sf si si}", "fl_x", lens->focal[0], "fl_y", lens->focal[1],
                         "cx", lens->centre[0], "cy", lens->centre[1], "w", width, "h", height);
    return json_pack("{sf si si}", "camera_angle_x", 2.0 * atan(0.5 * width / lens->focal[0]), "w",
                     width, "h", height);
}

static json_t *point_as_json(const double point[3])
{
    return json_pack("[fff]", point[0], point[1], point[2]);
}

static json_t *matrix_as_json(const View *view)
{
    json_t *rows = json_array();
    for (int row = 0; row < 3; row++)
        json_array_append_new(rows, json_pack("[ffff]", view->pose[0][row], view->pose[1][row],
                                              view->pose[2][row], view->pose[3][row]));
    json_array_append_new(rows, json_pack("[ffff]", 0.0, 0.0, 0.0, 1.0));
    return rows;
}

static json_t *frame_as_json(const Plan *plan, uint32_t index)
{
    const Dialect dialect = plan->request->batch.dialect;
    const FilePath file =
        dialect == DIALECT_NERF ? path_format("./%03u", index) : picture_name(index);
    json_t *frame = json_pack("{ss so}", "file_path", file.text, "transform_matrix",
                              matrix_as_json(&plan->views.items[index]));
    if (dialect == DIALECT_NERFSTUDIO && plan_has_pass(plan, HELIO_PASS_DEPTH))
        json_object_set_new(frame, "depth_file_path",
                            json_string(pass_name(index, HELIO_PASS_DEPTH).text));
    return frame;
}

static bool shares_lens(Dialect dialect, const ViewList *views)
{
    if (dialect != DIALECT_NERFSTUDIO)
        return dialect == DIALECT_NERF;
    for (uint32_t i = 1; i < views->count; i++)
        if (!lenses_match(&views->items[i].lens, &views->items[0].lens, 0.0))
            return false;
    return true;
}

json_t *poses_as_json(const Plan *plan, const Normalization *placement)
{
    const BatchRequest *batch = &plan->request->batch;
    const ViewList *views = &plan->views;
    const bool is_shared = shares_lens(batch->dialect, views);
    json_t *root = is_shared ? lens_as_json(batch->dialect, &views->items[0].lens) : json_object();
    if (batch->dialect == DIALECT_NERFSTUDIO)
        json_object_set_new(root, "camera_model", json_string("OPENCV"));
    if (batch->dialect == DIALECT_TRELLIS)
        json_object_set_new(
            root, "aabb",
            json_pack("[oo]", point_as_json(placement->box[0]), point_as_json(placement->box[1])));
    json_object_set_new(root, "scale", json_real(placement->scale));
    json_object_set_new(root, "offset", point_as_json(placement->offset));

    json_t *frames = json_array();
    for (uint32_t i = 0; i < views->count; i++) {
        json_t *frame = frame_as_json(plan, i);
        if (!is_shared)
            json_object_update_new(frame, lens_as_json(batch->dialect, &views->items[i].lens));
        json_array_append_new(frames, frame);
    }
    json_object_set_new(root, "frames", frames);
    return root;
}

json_t *poses_companions(Dialect dialect, json_t *poses)
{
    if (dialect != DIALECT_NERF)
        return json_object();
    /* NeRF's loader fails on an empty split. */
    json_t *first_only = json_copy(poses);
    json_object_set_new(first_only, "frames",
                        json_pack("[O]", json_array_get(json_object_get(poses, "frames"), 0)));
    return json_pack("{so sO so}", "transforms_train.json", json_copy(poses), "transforms_val.json",
                     first_only, "transforms_test.json", first_only);
}
