#include "inline_poses.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEFAULT_FOV_DEGREES 40.0

static const char *const lens_keys[] = {"fov",  "camera_angle_x", "camera_angle_y",
                                        "fl_x", "fl_y",           NULL};

bool inline_poses_is_lens_key(const char *key)
{
    const char *const *lens_key = lens_keys;
    while (*lens_key && strcmp(key, *lens_key) != 0)
        lens_key++;
    return *lens_key != NULL;
}

static int count_lens_keys(const json_t *object)
{
    int count = 0;
    for (const char *const *key = lens_keys; *key; key++)
        count += json_object_get(object, *key) != NULL;
    return count;
}

/* ---- Checking ------------------------------------------------------------------------------ */

static bool is_matrix(const json_t *value)
{
    const size_t rows = json_array_size(value);
    bool ok = rows == 3 || rows == 4;
    for (size_t i = 0; ok && i < rows; i++)
        ok = json_unpack_ex(json_array_get(value, i), NULL, JSON_VALIDATE_ONLY, "[FFFF!]") == 0;
    return ok;
}

static bool check_fov(const json_t *object, HelioError *error)
{
    const json_t *fov = json_object_get(object, "fov");
    if (fov && !(json_number_value(fov) > 0.0 && json_number_value(fov) < 180.0))
        return fail(error, HELIO_BAD_INPUT, "\"fov\" takes degrees, above 0 and below 180");
    return !fov || count_lens_keys(object) == 1 ||
           fail(error, HELIO_BAD_INPUT, "\"fov\" and another key both give the lens; keep one");
}

static bool check_outline(const json_t *root, HelioError *error)
{
    const json_t *frames = json_object_get(root, "frames");
    if (json_array_size(frames) == 0 || json_array_size(frames) > HELIO_MAX_VIEWS)
        return fail(error, HELIO_BAD_INPUT,
                    "\"poses\" takes a path, a list of 1 to %u camera-to-world matrices, or an "
                    "object with such a list as \"frames\" and a lens such as \"fov\"",
                    HELIO_MAX_VIEWS);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        if (!is_matrix(json_is_object(frame) ? json_object_get(frame, "transform_matrix") : frame))
            return fail(error, HELIO_BAD_INPUT,
                        "pose %zu must be a matrix of 3 or 4 rows of four numbers, or an object "
                        "with one as \"transform_matrix\"",
                        i);
        if (!check_fov(frame, error))
            return false;
    }
    return check_fov(root, error);
}

/* With its keys sorted, the text changes only when the cameras do. */
char *inline_poses_take(json_t *value, HelioError *error)
{
    json_t *root = json_is_object(value)
                       ? json_incref(value)
                       : json_pack(is_matrix(value) ? "{s[O]}" : "{sO}", "frames", value);
    char *text = NULL;
    if (check_outline(root, error) && !(text = json_dumps(root, JSON_COMPACT | JSON_SORT_KEYS)))
        describe_lack_of_memory(error);
    json_decref(root);
    return text;
}

/* ---- Reading ------------------------------------------------------------------------------- */

static bool set_angle(json_t *object, double fov_degrees)
{
    return json_object_set_new(object, "camera_angle_y", json_real(fov_degrees * M_PI / 180)) == 0;
}

/* Makes them a transforms.json in which every frame has a lens. False without memory. */
static bool spell_out(json_t *root, double fov_degrees)
{
    json_t *frames = json_object_get(root, "frames");
    const json_t *shared = json_object_get(root, "fov");
    const bool shares_other_lens = !shared && count_lens_keys(root) > 0;
    bool ok = root != NULL;
    for (size_t i = 0; ok && i < json_array_size(frames); i++) {
        if (json_is_array(json_array_get(frames, i)))
            ok = json_array_set_new(
                     frames, i, json_pack("{sO}", "transform_matrix", json_array_get(frames, i))) ==
                 0;
        json_t *frame = json_array_get(frames, i);
        const json_t *own = json_object_get(frame, "fov");
        if (own)
            ok = ok && set_angle(frame, json_number_value(own));
        else if (!shares_other_lens && count_lens_keys(frame) == 0)
            ok = ok && set_angle(frame, shared ? json_number_value(shared) : fov_degrees);
    }
    return ok;
}

/* The library reads poses only from a path, so they get one in memory. */
static bool read_as_file(const json_t *root, ListPlace place, const HelioPoseReadOptions *options,
                         HelioViewList *out, HelioError *error)
{
    char *text = json_dumps(root, JSON_COMPACT);
    const int file = memfd_create("poses", MFD_CLOEXEC);
    const HelioPath path = path_format("/proc/self/fd/%d", file);
    HelioError fault;
    const bool ok =
        ((text && file >= 0 && dprintf(file, "%s", text) > 0) ||
         fail(&fault, HELIO_OUT_OF_MEMORY, "cannot pass them on: %s", strerror(errno))) &&
        helio_poses_read(path.text, options, out, &fault);
    free(text);
    if (file >= 0)
        close(file);
    if (ok)
        return true;
    const size_t length = strlen(path.text);
    const bool names_path = strncmp(fault.message, path.text, length) == 0;
    return fail(error, fault.status, "%s: poses%s%s", list_place_text(place).text,
                names_path ? "" : ": ", fault.message + (names_path ? length : 0));
}

bool inline_poses_read(const char *text, ListPlace place, const HelioPoseReadOptions *options,
                       HelioViewList *out, HelioError *error)
{
    HelioPoseReadOptions reading = *options;
    reading.fov_degrees = 0.0;
    if (reading.width == 0) {
        const HelioRenderOptions usual = helio_render_options_default();
        reading.width = usual.width;
        reading.height = usual.height;
    }
    json_t *root = json_loads(text, JSON_ALLOW_NUL, NULL);
    const double fov = options->fov_degrees > 0.0 ? options->fov_degrees : DEFAULT_FOV_DEGREES;
    const bool ok = (spell_out(root, fov) || fail_out_of_memory(error)) &&
                    read_as_file(root, place, &reading, out, error);
    json_decref(root);
    return ok;
}
