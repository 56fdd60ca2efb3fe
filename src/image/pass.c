/* What each pass and its channels are called, and writing passes to files. */
#include "base/error.h"
#include "image/write.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    const char *channels; /* A letter each, as a layer of an EXR has them. */
} known_passes[HELIO_PASS_COUNT] = {
    [HELIO_PASS_ALBEDO] = {"albedo", "RGB"},
    [HELIO_PASS_NORMAL] = {"normal", "XYZ"},
    [HELIO_PASS_CAMERA_NORMAL] = {"camera-normal", "XYZ"},
    [HELIO_PASS_DEPTH] = {"depth", "Z"},
    [HELIO_PASS_DISTANCE] = {"distance", "Z"},
    [HELIO_PASS_POSITION] = {"position", "XYZ"},
    [HELIO_PASS_ID] = {"id", "X"},
};

const char *helio_pass_name(HelioPass pass)
{
    return (unsigned)pass < HELIO_PASS_COUNT ? known_passes[pass].name : NULL;
}

uint32_t helio_pass_channels(HelioPass pass)
{
    return (unsigned)pass < HELIO_PASS_COUNT ? (uint32_t)strlen(known_passes[pass].channels) : 0;
}

void helio_pass_free(HelioPassImage *image)
{
    if (!image)
        return;
    free(image->values);
    *image = (HelioPassImage){0};
}

static bool check_pass(const HelioPassImage *image, const char *path, HelioError *error)
{
    if (!image || !path)
        return error_set(error, HELIO_BAD_ARGUMENT, "writing a pass needs it and a file's name");
    return (image->values && helio_pass_name(image->pass)) ||
           error_set(error, HELIO_BAD_ARGUMENT, "%s: the pass is empty or unknown", path);
}

/* Alone in a file, a pass takes the channels of a colour or grey picture, which any reader opens.
 */
bool helio_pass_write(const HelioPassImage *image, const char *path, HelioError *error)
{
    if (!check_pass(image, path, error))
        return false;
    PlanarImage planar = {.width = image->width, .height = image->height};
    planar_add(&planar, "", helio_pass_channels(image->pass) == 1 ? "Y" : "RGB", image->values);
    return planar_write(planar, NULL, NULL, path, error);
}

bool helio_image_write_layers(const HelioImage *image, const HelioPassImage *passes,
                              size_t pass_count, const char *path, HelioError *error)
{
    if (!image || !path || (!passes && pass_count > 0))
        return error_set(error, HELIO_BAD_ARGUMENT, "layers need an image, passes and a name");
    if (strcasecmp(path_extension(path), ".exr") != 0)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "%s: only an EXR has layers; end the name in .exr", path);
    PlanarImage planar = planar_from_picture(image);
    bool is_added[HELIO_PASS_COUNT] = {0};
    for (size_t i = 0; i < pass_count; i++) {
        const HelioPassImage *layer = &passes[i];
        if (!check_pass(layer, path, error))
            return false;
        const char *name = helio_pass_name(layer->pass);
        if (is_added[layer->pass])
            return error_set(error, HELIO_BAD_ARGUMENT, "%s: the %s pass is given twice", path,
                             name);
        if (layer->width != image->width || layer->height != image->height)
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "%s: the %s pass is %ux%u, but the picture is %ux%u", path, name,
                             layer->width, layer->height, image->width, image->height);
        is_added[layer->pass] = true;
        planar_add(&planar, name, known_passes[layer->pass].channels, layer->values);
    }
    return planar_write(planar, NULL, NULL, path, error);
}
