/* Cameras from a transforms.json of any format. A frame's own keys win over those at the top. */
#include "base/array.h"
#include "base/file.h"
#include "dataset/pose_reader.h"
#include "import/model.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

/* Ten times what HELIO_MAX_VIEWS cameras take, each with its own lens. */
#define MAX_FILE_GIB 1

typedef struct PoseFrame {
    const json_t *root, *own;
    HelioError *error;
} PoseFrame;

/* Fills the error and is false. The caller puts the frame's place before the message. */
#define refuse(frame, ...) error_set((frame)->error, HELIO_BAD_INPUT, __VA_ARGS__)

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
           refuse(frame, "\"%s\" must be a number between %g and %g", key, above, below);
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

static bool read_model(const PoseFrame *frame, bool *is_orthographic)
{
    static const char *const distortions[] = {
        "k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "distortion_params", "is_fisheye", NULL};
    for (const char *const *key = distortions; *key; key++)
        if (!is_zero(find(frame, *key)))
            return refuse(
                frame, "\"%s\" asks for lens distortion, which is not rendered; remove it", *key);

    const char *model = json_string_value(find(frame, "camera_model"));
    *is_orthographic = model && strcasecmp(model, PARALLEL_MODEL) == 0;
    return !model || *is_orthographic || colmap_model_is_pinhole(model) ||
           refuse(frame,
                  "the camera model \"%.100s\" is not rendered; use OPENCV, PINHOLE "
                  "or " PARALLEL_MODEL,
                  model);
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
typedef struct LensAxis {
    double size, centre;
    double focal; /* 0 if the file has none. */
} LensAxis;

static bool read_axis(const PoseFrame *frame, const AxisKeys *keys, uint32_t default_size,
                      LensAxis *out)
{
    *out = (LensAxis){.size = default_size};
    double angle = 0.0;
    if (!read_number(frame, keys->size, 0, HELIO_MAX_IMAGE_SIDE + 1, &out->size))
        return false;
    if (out->size != floor(out->size))
        return refuse(frame, "\"%s\" must be a whole number", keys->size);
    out->centre = 0.5 * out->size;
    if (!read_number(frame, keys->centre, -LARGEST_LENGTH, LARGEST_LENGTH, &out->centre) ||
        !read_number(frame, keys->focal, 0, LARGEST_LENGTH, &out->focal) ||
        !read_number(frame, keys->angle, 0, M_PI, &angle))
        return false;
    const bool has_nearer_angle =
        json_object_get(frame->own, keys->angle) && !json_object_get(frame->own, keys->focal);
    if (angle > 0.0 && (out->focal == 0.0 || has_nearer_angle))
        out->focal = 0.5 * out->size / tan(0.5 * angle);
    return true;
}

static bool has_lens_in_pixels(const PoseFrame *frame)
{
    return find(frame, "fl_x") || find(frame, "fl_y") || find(frame, "cx");
}

static bool settle_parallel_lens(const PoseFrame *frame, HelioIntrinsics *lens)
{
    const HelioIntrinsics plain = lens_made_plain(lens);
    if (find(frame, "camera_angle_x") || find(frame, "camera_angle_y"))
        return refuse(frame, "an orthographic view has no angle; give only \"fl_x\", as the "
                             "pixels in a unit of length");
    if (!lenses_match(lens, &plain, LENS_TOLERANCE))
        return refuse(frame, "an orthographic view must be centred and have square pixels, so any "
                             "--resolution must keep its shape");
    *lens = plain;
    return true;
}

static bool read_lens(const PoseFrame *frame, const HelioPoseReadOptions *options,
                      HelioIntrinsics *out)
{
    const bool has_width = find(frame, "w"), has_height = find(frame, "h");
    if (!options->resizes && has_width != has_height)
        return refuse(frame,
                      "the size needs both \"w\" and \"h\"; add the other, or give --resolution");
    if (has_lens_in_pixels(frame) && !options->resizes && !has_width)
        return refuse(frame,
                      "the lens is in pixels, but of what size? Add \"w\" and \"h\", or give "
                      "--resolution");

    LensAxis axes[2];
    if (!read_model(frame, &out->is_orthographic) ||
        !read_axis(frame, &axis_keys[0], options->width, &axes[0]) ||
        !read_axis(frame, &axis_keys[1], options->height, &axes[1]))
        return false;
    if (axes[0].focal == 0.0 && axes[1].focal == 0.0)
        return refuse(frame, "no lens; give \"fl_x\" or \"camera_angle_x\"");

    out->width = options->resizes ? options->width : (uint32_t)axes[0].size;
    out->height = options->resizes ? options->height : (uint32_t)axes[1].size;
    const double stretch[2] = {out->width / axes[0].size, out->height / axes[1].size};
    for (int i = 0; i < 2; i++) {
        const int source = axes[i].focal > 0.0 ? i : 1 - i; /* With one alone, pixels are square. */
        out->focal[i] = axes[source].focal * stretch[source];
        out->centre[i] = axes[i].centre * stretch[i];
        if (!focal_length_is_sound(out->focal[i]))
            return refuse(frame, "the lens has a focal length of %g pixels; give a real one",
                          out->focal[i]);
    }
    return !out->is_orthographic || settle_parallel_lens(frame, out);
}

/* ---- A size for a file that has none ------------------------------------------------------- */

/* The formats' own loaders take the size from the pictures, and so does this if the frame's lies in
 * the pose file's folder or below it. Only TRELLIS has a lens in each frame. */
static bool choose_size(const char *path, const PoseFrame *frame, HelioPoseReadOptions *options)
{
    const char *name = json_string_value(json_object_get(frame->own, "file_path"));
    const bool has_picture = name && name[0] != '/' && !strstr(name, "..");
    HelioPath picture; /* NeRF's names have no extension. */
    if (has_picture)
        snprintf(picture.text, sizeof picture.text, "%.*s%s%s", (int)(path_base_name(path) - path),
                 path, name, *path_extension(name) ? "" : ".png");
    const bool is_trellis = json_object_get(frame->own, "camera_angle_x");
    return choose_missing_size(
        path, has_picture ? picture.text : NULL, is_trellis ? TRELLIS_SIDE : NERF_SIDE,
        is_trellis ? "TRELLIS's pictures" : "NeRF's pictures", options, frame->error);
}

/* ---- The file ------------------------------------------------------------------------------ */

static bool read_pose(const PoseFrame *frame, HelioPose *out)
{
    const json_t *rows = json_object_get(frame->own, "transform_matrix");
    const size_t count = json_array_size(rows);
    double matrix[16];
    bool ok = count == 3 || count == 4;
    for (size_t row = 0; ok && row < count; row++) {
        double *to = &matrix[4 * row];
        ok = json_unpack(json_array_get(rows, row), "[FFFF!]", to, to + 1, to + 2, to + 3) == 0;
    }
    if (!ok)
        return refuse(frame, "\"transform_matrix\" must be four rows of four numbers");
    HelioError fault; /* It has the status of a wrong call, but here the file is to blame. */
    return pose_from_rigid_matrix(matrix, count, out, &fault) || refuse(frame, "%s", fault.message);
}

/* Another program's file may mean something else by the key, so what is no seed is passed over. */
static uint64_t read_seed(const PoseFrame *frame)
{
    const double seed = json_number_value(json_object_get(frame->own, "seed"));
    const bool is_seed = seed > 0.0 && seed <= (double)HELIO_MAX_VIEW_SEED && seed == floor(seed);
    return is_seed ? (uint64_t)seed : 0;
}

/* Other programs use these keys too, so it takes all three to make a frame of ours. */
static HelioViewFrame read_place_in_animation(const PoseFrame *frame)
{
    const json_t *camera = json_object_get(frame->own, "camera");
    const json_t *number = json_object_get(frame->own, "frame");
    const double values[] = {json_number_value(camera), json_number_value(number)};
    if (!json_is_number(camera) || !json_is_number(number) ||
        !json_object_get(frame->own, "seconds") || fmin(values[0], values[1]) < 0.0 ||
        fmax(values[0], values[1]) > UINT32_MAX)
        return (HelioViewFrame){0};
    return (HelioViewFrame){true, (uint32_t)values[0], .number = (uint32_t)values[1]};
}

/* Unlike file_read, this takes a pipe, so that a script can give poses without a file. */
static bool read_text(const char *path, Bytes *out, HelioError *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, errno == ENOMEM ? HELIO_OUT_OF_MEMORY : HELIO_IO_ERROR,
                         "%s: cannot open: %s", path, strerror(errno));
    const off_t limit = (off_t)MAX_FILE_GIB << 30;
    struct stat status;
    bool ok = true, is_too_large = fstat(fileno(file), &status) == 0 && status.st_size > limit;
    ARRAY(uint8_t) text = {0};
    while (ok && !is_too_large && !feof(file)) {
        ok = array_reserve(&text, text.count + BUFSIZ) || error_out_of_memory(error);
        text.count += ok ? fread(text.items + text.count, 1, BUFSIZ, file) : 0;
        if (ferror(file))
            ok = error_set(error, HELIO_IO_ERROR, "%s: cannot read: %s", path, strerror(errno));
        is_too_large = text.count > (size_t)limit;
    }
    fclose(file);
    *out = (Bytes){text.items, text.count};
    if (is_too_large)
        return error_set(error, HELIO_BAD_INPUT, "%s: the file is over %d GiB; split its frames",
                         path, MAX_FILE_GIB);
    return ok;
}

static json_t *parse_text(const char *path, Bytes text, HelioError *error)
{
    static const uint8_t byte_order_mark[] = {0xEF, 0xBB, 0xBF};
    for (; text.size > 0 && memchr(byte_order_mark, *text.data, 3); text.size--)
        text.data++;
    json_error_t failure;
    bool lacked_memory = false;
    json_t *root = import_try_json(text, JSON_DECODE_INT_AS_REAL, &failure, &lacked_memory);
    if (lacked_memory)
        error_write(error, HELIO_OUT_OF_MEMORY, "%s: out of memory", path);
    else if (!root)
        error_write(error, HELIO_BAD_INPUT, "%s:%d:%d: not JSON: %s", path, failure.line,
                    failure.column, failure.text);
    return root;
}

static bool read_frames(const char *path, const json_t *root, HelioPoseReadOptions options,
                        HelioViewList *out, HelioError *error)
{
    const json_t *frames = json_object_get(root, "frames");
    const size_t count = json_array_size(frames);
    if (count == 0 || count > HELIO_MAX_VIEWS)
        return error_set(error, HELIO_BAD_INPUT, "%s: \"frames\" must be a list of 1 to %u cameras",
                         path, HELIO_MAX_VIEWS);
    HelioView *views = calloc(count, sizeof *views);
    if (!views)
        return error_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        const PoseFrame frame = {root, json_array_get(frames, i), error};
        const bool lacks_size = options.width == 0 && !find(&frame, "w") && !find(&frame, "h") &&
                                !has_lens_in_pixels(&frame);
        views[i].seed = read_seed(&frame);
        views[i].frame = read_place_in_animation(&frame);
        if (!read_pose(&frame, &views[i].pose) ||
            (lacks_size && !choose_size(path, &frame, &options)) ||
            !read_lens(&frame, &options, &views[i].lens)) {
            free(views);
            return error_prefix(error, "%s: frames[%zu]: ", path, i);
        }
    }
    *out = (HelioViewList){views, (uint32_t)count};
    return true;
}

bool transforms_read(const char *path, const HelioPoseReadOptions *options, HelioViewList *out,
                     HelioError *error)
{
    Bytes text = {0};
    json_t *root = read_text(path, &text, error) ? parse_text(path, text, error) : NULL;
    bytes_free(&text);
    const bool ok = root && read_frames(path, root, *options, out, error);
    json_decref(root);
    return ok;
}
