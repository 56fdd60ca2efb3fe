/* The text of transforms.json, in the dialect of each format. */
#include "base/c_locale.h"
#include "dataset/pose_formats.h"
#include "dataset/pose_writer.h"

#include <jansson.h>
#include <string.h>

/* What is decided once for all the frames of a file. */
typedef struct Layout {
    const HelioPoses *poses;
    Holdout holdout;
    bool shares_lens, shares_model;
    double first_time, last_time;
} Layout;

static Layout layout_of(const HelioPoses *poses)
{
    const HelioView *views = poses->views.items;
    Layout layout = {
        poses,
        holdout_of(poses),
        .shares_lens = format_has_full_lens(poses->format) ? views_share_lens(&poses->views, 0.0)
                                                           : poses->format == HELIO_POSES_NERF,
        .shares_model = true,
        .first_time = INFINITY,
        .last_time = -INFINITY,
    };
    for (uint32_t i = 0; i < poses->views.count; i++) {
        layout.shares_model &= views[i].lens.is_orthographic == views->lens.is_orthographic;
        layout.first_time = fmin(layout.first_time, views[i].frame.time);
        layout.last_time = fmax(layout.last_time, views[i].frame.time);
    }
    return layout;
}

/* Moves the keys of `second` to the end of `first`. Either is NULL if memory ran out, and so is the
 * result. */
static json_t *merge(json_t *first, json_t *second)
{
    if (json_object_update_new(first, second) == 0)
        return first;
    json_decref(first);
    return NULL;
}

static json_t *lens_as_json(HelioPoseFormat format, const HelioIntrinsics *lens)
{
    const int width = (int)lens->width, height = (int)lens->height;
    if (format_has_full_lens(format))
        return json_pack("{sf sf sf sf si si}", "fl_x", lens->focal[0], "fl_y", lens->focal[1],
                         "cx", lens->centre[0], "cy", lens->centre[1], "w", width, "h", height);
    return json_pack("{sf si si}", "camera_angle_x", 2.0 * atan(0.5 * width / lens->focal[0]), "w",
                     width, "h", height);
}

static json_t *model_as_json(const HelioIntrinsics *lens)
{
    return json_pack("{ss}", "camera_model", lens->is_orthographic ? PARALLEL_MODEL : "OPENCV");
}

static json_t *point_as_json(const double point[3])
{
    return json_pack("[fff]", point[0], point[1], point[2]);
}

static json_t *row_as_json(const HelioPose *pose, int row)
{
    return json_pack("[ffff]", pose->right[row], pose->up[row], pose->back[row], pose->eye[row]);
}

/* D-NeRF and nerfstudio take "time" to run from 0 to 1 over the clip. */
static json_t *moment_as_json(const Layout *layout, const HelioViewFrame *frame)
{
    const double duration = layout->last_time - layout->first_time;
    const double share = isnormal(duration) ? (frame->time - layout->first_time) / duration : 0.0;
    return json_pack("{sf sf sI sI}", "time", share, "seconds", frame->time, "frame",
                     (json_int_t)frame->number, "camera", (json_int_t)frame->camera);
}

static json_t *depth_as_json(const HelioPoses *poses, const char *picture)
{
    return json_pack("{ss}", "depth_file_path",
                     helio_pass_path_as(picture, HELIO_PASS_DEPTH, poses->depth_files.format).text);
}

static json_t *frame_as_json(const Layout *layout, uint32_t index)
{
    const HelioPoses *poses = layout->poses;
    const HelioView *view = &poses->views.items[index];
    const HelioPath picture = helio_views_picture_name(&poses->views, index);
    const bool is_nerf = poses->format == HELIO_POSES_NERF; /* Its loader adds the extension. */
    const size_t length = strlen(picture.text) - (is_nerf ? strlen(".png") : 0);
    json_t *frame =
        json_pack("{ss+% s[ooo[ffff]]}", "file_path", is_nerf ? "./" : "", picture.text, length,
                  "transform_matrix", row_as_json(&view->pose, 0), row_as_json(&view->pose, 1),
                  row_as_json(&view->pose, 2), 0.0, 0.0, 0.0, 1.0);
    if (poses->has_depth && format_has_full_lens(poses->format))
        frame = merge(frame, depth_as_json(poses, picture.text));
    if (view->seed != 0)
        frame = merge(frame, json_pack("{sI}", "seed", (json_int_t)view->seed));
    if (view->frame.given)
        frame = merge(frame, moment_as_json(layout, &view->frame));
    if (!layout->shares_lens)
        frame = merge(frame, lens_as_json(poses->format, &view->lens));
    return layout->shares_model ? frame : merge(frame, model_as_json(&view->lens));
}

static json_t *name_as_json(const Layout *layout, uint32_t index)
{
    return json_string(helio_views_picture_name(&layout->poses->views, index).text);
}

static json_t *list_split(const Layout *layout, Split split,
                          json_t *(*view_as_json)(const Layout *, uint32_t))
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < layout->poses->views.count; i++) {
        if (split_has_view(split, &layout->holdout, i) &&
            json_array_append_new(list, view_as_json(layout, i)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *splits_as_json(const Layout *layout)
{
    return json_pack("{so so so}", "train_filenames",
                     list_split(layout, SPLIT_TRAINING, name_as_json), "val_filenames",
                     list_split(layout, SPLIT_HELD_OUT, name_as_json), "test_filenames",
                     list_split(layout, SPLIT_HELD_OUT, name_as_json));
}

static json_t *poses_as_json(const HelioPoses *poses, Split split)
{
    const Layout layout = layout_of(poses);
    const HelioNormalization *placement = &poses->normalization;
    const HelioIntrinsics *first_lens = &poses->views.items->lens;
    json_t *root = layout.shares_lens ? lens_as_json(poses->format, first_lens) : json_object();
    if (format_has_full_lens(poses->format) && layout.shares_model)
        root = merge(root, model_as_json(first_lens));
    const HelioPassFileOptions *depth = &poses->depth_files;
    if (poses->has_depth && depth->format == HELIO_PASS_FORMAT_PNG && depth->max_depth > 0.0)
        root = merge(root, json_pack("{sf}", "depth_unit_scale_factor",
                                     helio_pass_coding(HELIO_PASS_DEPTH, depth->max_depth).scale));
    /* To instant-ngp, "scale" and "offset" move the world into its unit cube. Given a box, it
     * ignores them and fits that. */
    root = merge(root, json_pack("{s[oo]}", "aabb", point_as_json(placement->box[0]),
                                 point_as_json(placement->box[1])));
    if (placement->up_axis == HELIO_UP_X || placement->up_axis == HELIO_UP_Z)
        root =
            merge(root, json_pack("{ss}", "up_axis", placement->up_axis == HELIO_UP_X ? "x" : "z"));
    root = merge(root, json_pack("{sf so}", "scale", placement->scale, "offset",
                                 point_as_json(placement->offset)));
    if (poses->has_holdout && format_has_full_lens(poses->format))
        root = merge(root, splits_as_json(&layout));
    return merge(root, json_pack("{so}", "frames", list_split(&layout, split, frame_as_json)));
}

char *transforms_encode(const HelioPoses *poses, Split split)
{
    const locale_t host_locale = c_locale_enter();
    if (!host_locale)
        return NULL;
    json_t *root = poses_as_json(poses, split);
    /* The text is measured first, because json_dumps can drop a key when memory runs out. */
    const size_t length = json_dumpb(root, NULL, 0, JSON_INDENT(2));
    char *text = length > 0 ? malloc(length + sizeof "\n") : NULL;
    const bool ok = text && json_dumpb(root, text, length, JSON_INDENT(2)) == length;
    json_decref(root);
    c_locale_leave(host_locale);
    if (ok)
        memcpy(text + length, "\n", sizeof "\n");
    else
        free(text);
    return ok ? text : NULL;
}
