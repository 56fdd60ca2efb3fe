/* The cameras and images of a COLMAP model (colmap.github.io/format.html), in text or binary. Its
 * rigs and frames are not needed, since each image has its own pose too. */
#include "base/array.h"
#include "base/file.h"
#include "dataset/pose_reader.h"
#include "import/model.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

/* Key points take nearly all of it: this holds 170 million in binary. */
#define COLMAP_FILE_LIMIT ((FileLimit){4, "remove its key points, or keep fewer images"})

/* One that was written with two decimals passes. */
#define QUATERNION_TOLERANCE 0.02

#define BLANKS " \t\r"

enum {
    MOST_PARAMETERS = 12,
    POSE_NUMBERS = 7, /* A quaternion (w, x, y, z) and a translation, from world to camera. */
    KEY_POINT_BYTES = 24,
};

/* Its parameters are one or two focal lengths, the centre, and then the distortion. */
typedef struct CameraModel {
    const char *name;
    uint32_t id, focal_count, parameter_count;
} CameraModel;

/* The other models, such as fisheyes, are no pinholes whatever their parameters. */
static const CameraModel pinhole_models[] = {
    {"SIMPLE_PINHOLE", 0, 1, 3}, {"PINHOLE", COLMAP_PINHOLE, 2, 4},
    {"SIMPLE_RADIAL", 2, 1, 4},  {"RADIAL", 3, 1, 5},
    {"OPENCV", 4, 2, 8},         {"FULL_OPENCV", 6, 2, MOST_PARAMETERS},
};

typedef struct ColmapCamera {
    uint32_t id;
    HelioIntrinsics lens;
} ColmapCamera;

typedef struct ColmapImage {
    const char *name; /* Within the file's bytes. */
    uint32_t place;   /* In the file. */
    HelioView view;
} ColmapImage;

typedef struct ColmapModel {
    const HelioPoseReadOptions *options;
    HelioError *error;
    ARRAY(ColmapCamera) cameras; /* In order of id, once all are read. */
    ARRAY(ColmapImage) images;
} ColmapModel;

/* Fills the error and is false. The caller puts the place before the message. */
#define refuse(model, ...) error_set((model)->error, HELIO_BAD_INPUT, __VA_ARGS__)

#define UNDISTORT "which is not rendered; run colmap image_undistorter, and give its model"

/* By its name, or by its id if that is NULL. */
static const CameraModel *find_model(const char *name, uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(pinhole_models); i++)
        if (name ? strcasecmp(name, pinhole_models[i].name) == 0 : id == pinhole_models[i].id)
            return &pinhole_models[i];
    return NULL;
}

bool colmap_model_is_pinhole(const char *name)
{
    return find_model(name, 0) != NULL;
}

/* ---- What both forms hold ------------------------------------------------------------------ */

static bool add_camera(ColmapModel *model, uint32_t id, const CameraModel *kind,
                       const uint64_t size[2], const double *parameters)
{
    for (uint32_t i = kind->focal_count + 2; i < kind->parameter_count; i++)
        if (parameters[i] != 0.0)
            return refuse(model, "camera %u is %s with lens distortion, " UNDISTORT, id,
                          kind->name);
    if (size[0] - 1 >= HELIO_MAX_IMAGE_SIDE || size[1] - 1 >= HELIO_MAX_IMAGE_SIDE)
        return refuse(model, "camera %u must have sides of 1 to %u pixels", id,
                      HELIO_MAX_IMAGE_SIDE);
    const HelioPoseReadOptions *options = model->options;
    HelioIntrinsics lens = {.width = options->resizes ? options->width : (uint32_t)size[0],
                            .height = options->resizes ? options->height : (uint32_t)size[1]};
    for (uint32_t i = 0; i < 2; i++) {
        const double stretch = (i == 0 ? lens.width : lens.height) / (double)size[i];
        lens.focal[i] = parameters[kind->focal_count == 2 ? i : 0] * stretch;
        lens.centre[i] = parameters[kind->focal_count + i] * stretch;
        if (!(focal_length_is_sound(lens.focal[i]) && fabs(lens.centre[i]) < LARGEST_LENGTH))
            return refuse(model, "camera %u needs a focal length above 0, and a finite centre", id);
    }
    if (model->cameras.count == HELIO_MAX_VIEWS)
        return refuse(model, "there are over %u cameras; keep fewer", HELIO_MAX_VIEWS);
    return array_push(&model->cameras, (ColmapCamera){id, lens}) ||
           error_out_of_memory(model->error);
}

static int compare_ids(const void *a, const void *b)
{
    const uint32_t first = ((const ColmapCamera *)a)->id, second = ((const ColmapCamera *)b)->id;
    return (first > second) - (first < second);
}

static bool add_image(ColmapModel *model, const double pose[POSE_NUMBERS], uint32_t camera_id,
                      const char *name)
{
    const ColmapCamera *camera = bsearch(&(ColmapCamera){.id = camera_id}, model->cameras.items,
                                         model->cameras.count, sizeof *camera, compare_ids);
    if (!camera)
        return refuse(model, "\"%.200s\" has camera %u, which the model lacks", name, camera_id);
    const double length = hypot(pose[0], point_length(point_from_array(pose + 1)));
    const Point translation = point_from_array(pose + 4);
    if (!(fabs(length - 1.0) < QUATERNION_TOLERANCE && point_length(translation) < LARGEST_LENGTH))
        return refuse(model, "\"%.200s\" needs a quaternion of length 1 and a finite translation",
                      name);
    if (model->images.count == HELIO_MAX_VIEWS)
        return refuse(model, "there are over %u images; keep fewer", HELIO_MAX_VIEWS);
    const Transform matrix = transform_from_quaternion(
        translation, (double[]){pose[1], pose[2], pose[3], pose[0]}, (Point){1.0, 1.0, 1.0});
    const ColmapImage image = {
        name,
        (uint32_t)model->images.count,
        {pose_from_world_to_camera(&matrix, AXES_OPENCV), camera->lens,
         .frame = frame_of_name(name)},
    };
    return array_push(&model->images, image) || error_out_of_memory(model->error);
}

/* ---- Binary -------------------------------------------------------------------------------- */

/* Takes bytes off the front of `rest`, and copies them unless `out` is NULL. */
static bool take(ColmapModel *model, Bytes *rest, void *out, uint64_t size)
{
    if (size > rest->size)
        return refuse(model, "the file ends early");
    if (out)
        memcpy(out, rest->data, size);
    *rest = (Bytes){rest->data + size, rest->size - size};
    return true;
}

static bool take_camera(ColmapModel *model, Bytes *rest)
{
    uint32_t id = 0, model_id = 0;
    uint64_t size[2];
    double parameters[MOST_PARAMETERS];
    if (!take(model, rest, &id, sizeof id) || !take(model, rest, &model_id, sizeof model_id) ||
        !take(model, rest, size, sizeof size))
        return false;
    const CameraModel *kind = find_model(NULL, model_id);
    if (!kind)
        return refuse(model, "camera %u has model %u, such as a fisheye's, " UNDISTORT, id,
                      model_id);
    return take(model, rest, parameters, kind->parameter_count * sizeof *parameters) &&
           add_camera(model, id, kind, size, parameters);
}

static bool take_image(ColmapModel *model, Bytes *rest)
{
    uint32_t id = 0, camera_id = 0;
    uint64_t key_points = 0;
    double pose[POSE_NUMBERS];
    if (!take(model, rest, &id, sizeof id) || !take(model, rest, pose, sizeof pose) ||
        !take(model, rest, &camera_id, sizeof camera_id))
        return false;
    const char *name = (const char *)rest->data;
    return take(model, rest, NULL, strnlen(name, rest->size) + 1) &&
           take(model, rest, &key_points, sizeof key_points) &&
           take(model, rest, NULL,
                key_points > rest->size ? key_points : key_points * KEY_POINT_BYTES) &&
           add_image(model, pose, camera_id, name);
}

static bool read_binary(ColmapModel *model, const char *path, Bytes rest, bool has_images)
{
    uint64_t count = 0;
    bool ok = take(model, &rest, &count, sizeof count);
    if (ok && count > HELIO_MAX_VIEWS)
        ok = refuse(model, "it counts over %u entries, so it is too large or not COLMAP's binary",
                    HELIO_MAX_VIEWS);
    for (uint64_t i = 0; ok && i < count; i++)
        ok = has_images ? take_image(model, &rest) : take_camera(model, &rest);
    if (ok && rest.size > 0)
        ok = refuse(model, "more bytes follow its last entry, so it is damaged");
    return ok || error_prefix(model->error, "%s: ", path);
}

/* ---- Text ---------------------------------------------------------------------------------- */

/* Each of these takes a field off the front of a line. */

static const char *take_word(char **line)
{
    char *word = *line + strspn(*line, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *line = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static bool take_numbers(char **line, double *out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *word = take_word(line);
        char *end = NULL;
        out[i] = strtod(word, &end);
        if (end == word || *end)
            return false;
    }
    return true;
}

static bool take_whole(char **line, uint32_t *out)
{
    double value = 0.0;
    const bool ok = take_numbers(line, &value, 1) && value >= 0.0 && value <= UINT32_MAX &&
                    value == floor(value);
    *out = ok ? (uint32_t)value : 0;
    return ok;
}

static bool read_camera_line(ColmapModel *model, char *line)
{
    uint32_t id = 0, width = 0, height = 0;
    const bool has_id = take_whole(&line, &id);
    const char *name = take_word(&line);
    if (!has_id || !take_whole(&line, &width) || !take_whole(&line, &height))
        return refuse(model, "a camera is CAMERA_ID MODEL WIDTH HEIGHT and its parameters, with "
                             "spaces between them");
    const CameraModel *kind = find_model(name, 0);
    if (!kind)
        return refuse(model, "camera %u has the model \"%.100s\", " UNDISTORT, id, name);
    double parameters[MOST_PARAMETERS];
    if (!take_numbers(&line, parameters, kind->parameter_count) || *take_word(&line))
        return refuse(model, "a %s camera has %u numbers after its size, such as 512.5", kind->name,
                      kind->parameter_count);
    return add_camera(model, id, kind, (uint64_t[]){width, height}, parameters);
}

static bool read_image_line(ColmapModel *model, char *line)
{
    uint32_t id = 0, camera_id = 0;
    double pose[POSE_NUMBERS];
    if (!take_whole(&line, &id) || !take_numbers(&line, pose, POSE_NUMBERS) ||
        !take_whole(&line, &camera_id) || !*line)
        return refuse(model, "an image is IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, with "
                             "spaces between them");
    return add_image(model, pose, camera_id, line + strspn(line, BLANKS));
}

/* The line after an image's holds three numbers for each key point. When that line is empty,
 * scripts and editors often leave it out, so it is known by its content and not by its place. */
static bool holds_key_points(const char *line)
{
    size_t fields = 0;
    for (const char *at = line; *at; at += strspn(at, BLANKS), fields++) {
        at += strspn(at, "0123456789+-.eE");
        if (*at && !strchr(BLANKS, *at))
            return false;
    }
    return fields % 3 == 0;
}

static char *trim(char *line)
{
    for (size_t end = strlen(line); end > 0 && isspace((unsigned char)line[end - 1]); end--)
        line[end - 1] = '\0';
    return line + strspn(line, BLANKS);
}

static bool read_text(ColmapModel *model, const char *path, Bytes bytes, bool has_images)
{
    if (memchr(bytes.data, '\0', bytes.size))
        return refuse(model, "%s: this is not UTF-8 text; save it as that", path);
    char *rest = (char *)text_after_mark(bytes).data;
    const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
    bool follows_image = false;
    for (size_t number = 1; rest; number++) {
        char *line = trim(strsep(&rest, line_end));
        if (!*line || *line == '#')
            continue;
        const bool is_skipped = follows_image && holds_key_points(line);
        follows_image = has_images && !is_skipped;
        if (!is_skipped && !(has_images ? read_image_line : read_camera_line)(model, line))
            return error_prefix(model->error, "%s:%zu: ", path, number);
    }
    return true;
}

/* ---- The model ----------------------------------------------------------------------------- */

static HelioPath file_path(const char *folder, bool has_images, const char *form)
{
    char name[32];
    snprintf(name, sizeof name, "%s%s", has_images ? "images" : "cameras", form);
    return path_within(folder, name);
}

const char *colmap_form_in(const char *folder)
{
    static const char *const forms[] = {".bin", ".txt"}; /* COLMAP prefers the first too. */
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (access(file_path(folder, false, forms[i]).text, F_OK) == 0)
            return forms[i];
    return NULL;
}

static bool read_file(ColmapModel *model, const char *folder, const char *form, bool has_images,
                      Bytes *bytes)
{
    const HelioPath path = file_path(folder, has_images, form);
    if (!file_read_within(path.text, COLMAP_FILE_LIMIT, bytes, model->error) ||
        !(strcmp(form, ".bin") == 0 ? read_binary : read_text)(model, path.text, *bytes,
                                                               has_images))
        return false;
    if ((has_images ? model->images.count : model->cameras.count) == 0)
        return refuse(model, "%s: it has no %s", path.text, has_images ? "images" : "cameras");
    if (has_images)
        return true;
    ColmapCamera *cameras = model->cameras.items;
    qsort(cameras, model->cameras.count, sizeof *cameras, compare_ids);
    for (size_t i = 1; i < model->cameras.count; i++)
        if (cameras[i].id == cameras[i - 1].id)
            return refuse(model, "%s: two cameras have the id %u", path.text, cameras[i].id);
    return true;
}

/* Numbers count by their value, so that 1000.png follows 999.png. */
static int compare_names(const void *a, const void *b)
{
    const ColmapImage *first = a, *second = b;
    const int order = strverscmp(first->name, second->name);
    return order != 0 ? order : (first->place > second->place) - (first->place < second->place);
}

static bool list_views(ColmapModel *model, HelioViewList *out)
{
    const size_t count = model->images.count;
    HelioView *views = calloc(count, sizeof *views);
    if (!views)
        return error_out_of_memory(model->error);
    qsort(model->images.items, count, sizeof *model->images.items, compare_names);
    for (size_t i = 0; i < count; i++)
        views[i] = model->images.items[i].view;
    *out = (HelioViewList){views, (uint32_t)count};
    return true;
}

bool colmap_read(const char *folder, const char *form, const HelioPoseReadOptions *options,
                 HelioViewList *out, HelioError *error)
{
    ColmapModel model = {.options = options, .error = error};
    Bytes cameras = {0}, images = {0};
    const bool ok = read_file(&model, folder, form, false, &cameras) &&
                    read_file(&model, folder, form, true, &images) && list_views(&model, out);
    if (ok)
        log_write(&options->log, HELIO_LOG_NOTE, "the cameras are those of %s, in order of name",
                  file_path(folder, true, form).text);
    bytes_free(&cameras);
    bytes_free(&images);
    array_free(&model.cameras);
    array_free(&model.images);
    return ok;
}
