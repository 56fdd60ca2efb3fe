/* The names of a picture's files, and writing them under those names. */
#include "base/error.h"
#include "base/file.h"

#include <string.h>
#include <strings.h>

static bool has_layers(const char *path)
{
    return strcasecmp(path_extension(path), ".exr") == 0;
}

/* `path` with ".NAME" and another extension in place of its own. */
static HelioPath path_beside(const char *path, const char *name, const char *extension)
{
    HelioPath beside = {0};
    const int stem = (int)(strlen(path) - strlen(path_extension(path)));
    snprintf(beside.text, sizeof beside.text, "%.*s.%s%s", stem, path, name, extension);
    return beside;
}

HelioPath helio_pass_path_as(const char *picture_path, HelioPass pass, HelioPassFormat format)
{
    HelioPath path = {0};
    const char *name = helio_pass_name(pass);
    if (!picture_path || !name || (unsigned)format > HELIO_PASS_FORMAT_NPY)
        return path;
    if (format != HELIO_PASS_FORMAT_EXR)
        return path_beside(picture_path, name, format == HELIO_PASS_FORMAT_PNG ? ".png" : ".npy");
    const char *extension = path_extension(picture_path);
    if (!has_layers(picture_path))
        return path_beside(picture_path, name,
                           strcasecmp(extension, ".pfm") == 0 ? extension : ".exr");
    snprintf(path.text, sizeof path.text, "%s", picture_path);
    return path;
}

HelioPath helio_pass_path(const char *picture_path, HelioPass pass)
{
    return helio_pass_path_as(picture_path, pass, HELIO_PASS_FORMAT_EXR);
}

HelioPath helio_id_names_path(const char *picture_path)
{
    return picture_path ? path_beside(picture_path, helio_pass_name(HELIO_PASS_ID), ".json")
                        : (HelioPath){0};
}

bool helio_image_write_with_passes_as(const HelioImage *image, const HelioPassImage *passes,
                                      size_t pass_count, const char *path,
                                      const HelioFinishOptions *finish,
                                      const HelioPassFileOptions *files, HelioError *error)
{
    const HelioPassFileOptions own = files ? *files : (HelioPassFileOptions){0};
    if (!path || (!passes && pass_count > 0) || (unsigned)own.format > HELIO_PASS_FORMAT_NPY)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "writing needs the passes, a known format for them and a file's name");
    if (own.format == HELIO_PASS_FORMAT_EXR && has_layers(path))
        return helio_image_write_layers(image, passes, pass_count, path, error);
    bool ok = true;
    for (size_t i = 0; ok && i < pass_count; i++)
        ok = helio_image_check_replaceable(
            helio_pass_path_as(path, passes[i].pass, own.format).text, error);
    ok = ok && helio_image_write(image, path, finish, error);
    for (size_t i = 0; ok && i < pass_count; i++) {
        const HelioPass pass = passes[i].pass;
        const bool is_length = pass == HELIO_PASS_DEPTH || pass == HELIO_PASS_DISTANCE;
        ok = helio_pass_write_in_range(&passes[i], helio_pass_path_as(path, pass, own.format).text,
                                       is_length ? own.max_depth : 0.0, error);
    }
    return ok;
}

bool helio_image_write_with_passes(const HelioImage *image, const HelioPassImage *passes,
                                   size_t pass_count, const char *path,
                                   const HelioFinishOptions *finish, HelioError *error)
{
    return helio_image_write_with_passes_as(image, passes, pass_count, path, finish, NULL, error);
}
