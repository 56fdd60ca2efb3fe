/* The names of a picture's files, and writing them under those names. */
#include "base/error.h"
#include "base/file.h"

#include <string.h>
#include <strings.h>

static bool has_layers(const char *path)
{
    return strcasecmp(path_extension(path), ".exr") == 0;
}

HelioPath helio_pass_path(const char *picture_path, HelioPass pass)
{
    HelioPath path = {0};
    if (!picture_path || !helio_pass_name(pass))
        return path;
    const char *extension = path_extension(picture_path);
    const int stem = (int)(strlen(picture_path) - strlen(extension));
    if (has_layers(picture_path))
        snprintf(path.text, sizeof path.text, "%s", picture_path);
    else
        snprintf(path.text, sizeof path.text, "%.*s.%s%s", stem, picture_path,
                 helio_pass_name(pass), strcasecmp(extension, ".pfm") == 0 ? extension : ".exr");
    return path;
}

bool helio_image_write_with_passes(const HelioImage *image, const HelioPassImage *passes,
                                   size_t pass_count, const char *path,
                                   const HelioFinishOptions *finish, HelioError *error)
{
    if (!path || (!passes && pass_count > 0))
        return error_set(error, HELIO_BAD_ARGUMENT, "writing needs the passes and a file's name");
    if (has_layers(path))
        return helio_image_write_layers(image, passes, pass_count, path, error);
    bool ok = true;
    for (size_t i = 0; ok && i < pass_count; i++)
        ok = helio_image_check_replaceable(helio_pass_path(path, passes[i].pass).text, error);
    ok = ok && helio_image_write(image, path, finish, error);
    for (size_t i = 0; ok && i < pass_count; i++)
        ok = helio_pass_write(&passes[i], helio_pass_path(path, passes[i].pass).text, error);
    return ok;
}
