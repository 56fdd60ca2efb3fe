/* Cameras from a pose file of any dialect. A frame's own keys win over those at the top. */
#include "views.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A rotation written with three decimals passes. */
#define RIGID_TOLERANCE 2e-3
#define ROUNDING 1e-12
#define LARGEST_NUMBER 1e15

/* Ten times what MAX_VIEWS cameras take, each with its own lens. */
#define MAX_FILE_GIB 1

typedef struct PoseFrame {
    const json_t *root, *own;
    FilePath place; /* For messages. */
} PoseFrame;

static const json_t *find(const PoseFrame *frame, const char *key)
{
    const json_t *value = json_object_get(frame->own, key);
    if (!value || json_is_null(value))
        value = json_object_get(frame->root, key);
    return json_is_null(value) ? NULL : value;
}

/* Leaves `out` alone if the key is absent. */
static bool read_number(const PoseFrame *frame, const char *key, double above, double below,
                        double *out)
{
    const json_t *value = find(frame, key);
    if (!value)
        return true;
    *out = json_number_value(value);
    return (json_is_number(value) && *out > above && *out < below) ||
           refuse("%s: \"%s\" must be a number between %g and %g", frame->place.text, key, above,
                  below);
}

/* ---- The lens ------------------------------------------------------------------------------ */

static bool is_zero(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_zero(json_array_get(value, i)))
            return false;
    return !value || json_is_array(value) || json_is_false(value) ||
           (json_is_number(value) && json_number_value(value) == 0.0);
}

static bool check_pinhole(const PoseFrame *frame)
{
    static const char *const distortions[] = {
        "k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "distortion_params", "is_fisheye", NULL};
    for (const char *const *key = distortions; *key; key++)
        if (!is_zero(find(frame, *key)))
            return refuse("%s: \"%s\" asks for lens distortion, which is not rendered; remove it",
                          frame->place.text, *key);

    static const char *const pinholes[] = {"OPENCV", "FULL_OPENCV",   "PINHOLE", "SIMPLE_PINHOLE",
                                           "RADIAL", "SIMPLE_RADIAL", NULL};
    const char *model = json_string_value(find(frame, "camera_model"));
    for (const char *const *pinhole = pinholes; *pinhole; pinhole++)
        if (!model || strcasecmp(model, *pinhole) == 0)
            return true;
    return refuse("%s: the camera model \"%.100s\" is not rendered; use OPENCV or PINHOLE",
                  frame->place.text, model);
}

/* The keys of one axis of the picture. */
typedef struct AxisKeys {
    const char *size, *focal, *angle, *centre;
} AxisKeys;

static const AxisKeys axis_keys[2] = {
    {"w", "fl_x", "camera_angle_x", "cx"},
    {"h", "fl_y", "camera_angle_y", "cy"},
};

/* In the file's pixels. */
typedef struct Axis {
    double size, centre;
    double focal; /* 0 if the file has none. */
    bool is_from_angle;
} Axis;

static bool read_axis(const PoseFrame *frame, const AxisKeys *keys, uint32_t default_size,
                      Axis *out)
{
    *out = (Axis){.size = default_size};
    double angle = 0.0;
    if (!read_number(frame, keys->size, 0, HELIO_MAX_IMAGE_SIDE + 1, &out->size))
        return false;
    if (out->size != floor(out->size))
        return refuse("%s: \"%s\" must be a whole number", frame->place.text, keys->size);
    out->centre = 0.5 * out->size;
    if (!read_number(frame, keys->centre, -LARGEST_NUMBER, LARGEST_NUMBER, &out->centre) ||
        !read_number(frame, keys->focal, 0, LARGEST_NUMBER, &out->focal) ||
        !read_number(frame, keys->angle, 0, M_PI, &angle))
        return false;
    const bool has_nearer_angle =
        json_object_get(frame->own, keys->angle) && !json_object_get(frame->own, keys->focal);
    out->is_from_angle = angle > 0.0 && (out->focal == 0.0 || has_nearer_angle);
    if (out->is_from_angle)
        out->focal = 0.5 * out->size / tan(0.5 * angle);
    return true;
}

static bool read_lens(const PoseFrame *frame, const HelioRenderOptions *render, bool size_given,
                      Intrinsics *out)
{
    Axis axes[2];
    if (!check_pinhole(frame) || !read_axis(frame, &axis_keys[0], render->width, &axes[0]) ||
        !read_axis(frame, &axis_keys[1], render->height, &axes[1]))
        return false;
    if (axes[0].focal == 0.0 && axes[1].focal == 0.0)
        return refuse("%s: no lens; give \"fl_x\" or \"camera_angle_x\"", frame->place.text);
    const bool has_pixels = find(frame, "fl_x") || find(frame, "fl_y") || find(frame, "cx");
    const bool has_width = find(frame, "w"), has_height = find(frame, "h");
    if (!size_given && has_width != has_height)
        return refuse(
            "%s: the size needs both \"w\" and \"h\"; add the other, or give --resolution",
            frame->place.text);
    if (has_pixels && !size_given && !has_width)
        return refuse("%s: the lens is in pixels, but of what size? Add \"w\" and \"h\", or give "
                      "--resolution",
                      frame->place.text);

    out->width = size_given ? render->width : (uint32_t)axes[0].size;
    out->height = size_given ? render->height : (uint32_t)axes[1].size;
    const double stretch[2] = {out->width / axes[0].size, out->height / axes[1].size};
    for (int i = 0; i < 2; i++) {
        const int source = axes[i].focal > 0.0 ? i : 1 - i; /* With one alone, pixels are square. */
        out->focal[i] = axes[source].focal * stretch[source];
        out->centre[i] = axes[i].centre * stretch[i];
        if (!(out->focal[i] > 1.0 / LARGEST_NUMBER && out->focal[i] < LARGEST_NUMBER))
            return refuse("%s: the lens has a focal length of %g pixels; give a real one",
                          frame->place.text, out->focal[i]);
    }
    return true;
}

/* ---- The pose ------------------------------------------------------------------------------ */

static bool read_rows(const json_t *rows, double matrix[4][4])
{
    const size_t count = json_array_size(rows);
    bool ok = count == 3 || count == 4;
    for (size_t row = 0; ok && row < count; row++) {
        double *to = matrix[row];
        ok = json_unpack(json_array_get(rows, row), "[FFFF!]", to, to + 1, to + 2, to + 3) == 0;
    }
    return ok;
}

static void normalize(double vector[3])
{
    const double length = sqrt(vector_dot(vector, vector));
    for (int i = 0; i < 3; i++)
        vector[i] /= length;
}

static bool read_pose(const PoseFrame *frame, double pose[4][3])
{
    double matrix[4][4] = {[3] = {0, 0, 0, 1}};
    if (!read_rows(json_object_get(frame->own, "transform_matrix"), matrix))
        return refuse("%s: \"transform_matrix\" must be four rows of four numbers",
                      frame->place.text);
    double error = 0.0;
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 3; row++)
            pose[column][row] = matrix[row][column];
        error = fmax(error, fabs(matrix[3][column] - (column == POSE_EYE)));
    }
    if (error > RIGID_TOLERANCE)
        return refuse("%s: the matrix's last row is not 0, 0, 0, 1; write it by rows",
                      frame->place.text);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            error = fmax(error, fabs(vector_dot(pose[i], pose[j]) - (i == j)));
    if (error > RIGID_TOLERANCE)
        return refuse("%s: the matrix scales or shears; a camera may only turn and move",
                      frame->place.text);
    double right[3];
    vector_cross(pose[POSE_UP], pose[POSE_BACK], right);
    if (vector_dot(right, pose[POSE_RIGHT]) < 0.0)
        return refuse("%s: the matrix mirrors; the camera has +X right, +Y up and looks down -Z",
                      frame->place.text);
    if (error > ROUNDING) { /* So that the pose which is written is the one which is rendered. */
        normalize(right);
        normalize(pose[POSE_BACK]);
        memcpy(pose[POSE_RIGHT], right, sizeof right);
        vector_cross(pose[POSE_BACK], right, pose[POSE_UP]);
    }
    return true;
}

/* ---- The file ------------------------------------------------------------------------------ */

static json_t *read_json(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > (off_t)MAX_FILE_GIB << 30) {
        report_error("%s: the file is over %d GiB; split its frames", path, MAX_FILE_GIB);
        return NULL;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        report_error("%s: cannot open: %s", path, strerror(errno));
        return NULL;
    }
    int letter = fgetc(file);
    while (letter == 0xEF || letter == 0xBB || letter == 0xBF) /* A byte-order mark. */
        letter = fgetc(file);
    ungetc(letter, file);
    json_error_t error;
    json_t *root = json_loadf(file, JSON_DECODE_INT_AS_REAL, &error);
    if (ferror(file))
        report_error("%s: cannot read: %s", path, strerror(errno));
    else if (!root)
        report_error("%s:%d:%d: not JSON: %s", path, error.line, error.column, error.text);
    fclose(file);
    return root;
}

bool views_read(const Request *request, bool size_given, ViewList *out)
{
    const char *path = request->batch.poses_path;
    json_t *root = read_json(path);
    if (!root)
        return false;
    const json_t *frames = json_object_get(root, "frames");
    const size_t count = json_array_size(frames);
    bool ok = (count > 0 && count <= MAX_VIEWS) ||
              refuse("%s: \"frames\" must be a list of 1 to %d cameras", path, MAX_VIEWS);
    if (ok) {
        *out = (ViewList){calloc(count, sizeof(View)), (uint32_t)count};
        ok = out->items || refuse("out of memory");
    }
    for (size_t i = 0; ok && i < count; i++) {
        const PoseFrame frame = {root, json_array_get(frames, i),
                                 path_format("%s: frames[%zu]", path, i)};
        ok = read_pose(&frame, out->items[i].pose) &&
             read_lens(&frame, &request->settings.render, size_given, &out->items[i].lens);
    }
    json_decref(root);
    return ok;
}
