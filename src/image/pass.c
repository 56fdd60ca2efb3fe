/* What each pass and its channels are called, and writing passes to files. */
#include "base/error.h"
#include "base/memory.h"
#include "image/npy.h"
#include "image/pass_png.h"
#include "image/write.h"
#include "kernel/util/vec.h"

#include <endian.h>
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
    [HELIO_PASS_ROUGHNESS] = {"roughness", "X"},
    [HELIO_PASS_METALLIC] = {"metallic", "X"},
    [HELIO_PASS_EMISSION] = {"emission", "RGB"},
    [HELIO_PASS_MASK] = {"mask", "X"},
    [HELIO_PASS_FLOW] = {"flow", "XY"},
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

static bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(path_extension(path), extension) == 0;
}

static bool check_pass(const HelioPassImage *image, const char *path, HelioError *error)
{
    if (!image || !path)
        return error_set(error, HELIO_BAD_ARGUMENT, "writing a pass needs it and a file's name");
    return pass_is_whole(image) ||
           error_set(error, HELIO_BAD_ARGUMENT, "%s: the pass is empty or unknown", path);
}

/* Alone in a file, a pass takes the channels of a colour or grey picture, which any reader opens.
 * So flow gets a third channel of zeroes. */
static bool write_planes(const HelioPassImage *image, const char *path, HelioError *error)
{
    static const float zero = 0.0f;
    static const char *const letters[] = {[1] = "Y", [2] = "RG", [3] = "RGB"};
    PlanarImage planar = {image->width, image->height, .has_passes = true};
    planar_add(&planar, "", letters[helio_pass_channels(image->pass)], image->values);
    if (planar.count == 2)
        planar.planes[planar.count++] = (Plane){"B", &zero, .stride = 0};
    return planar_write(planar, NULL, NULL, path, error);
}

static bool encode_npy(const void *context, FILE *stream, HelioError *error)
{
    const HelioPassImage *image = ((const RangedPass *)context)->image;
    const bool is_id = image->pass == HELIO_PASS_ID;
    const size_t shape[] = {image->height, image->width, helio_pass_channels(image->pass)};
    const size_t count = shape[1] * shape[2];
    uint32_t *row = memory_for_table(count, sizeof *row);
    if (!row)
        return error_out_of_memory(error);
    npy_write_header(stream, is_id ? "<i4" : "<f4", shape, shape[2] == 1 ? 2 : 3);
    for (size_t y = 0; y < image->height; y++) {
        for (size_t i = 0; i < count; i++) {
            const float value = nearest_finite(image->values[y * count + i]);
            row[i] = htole32(is_id ? (uint32_t)lrintf(value) : float_to_bits(value));
        }
        fwrite(row, sizeof *row, count, stream);
    }
    free(row);
    return true;
}

bool helio_pass_write_in_range(const HelioPassImage *image, const char *path, double range,
                               HelioError *error)
{
    if (!check_pass(image, path, error))
        return false;
    if (has_extension(path, ".exr") || has_extension(path, ".pfm"))
        return write_planes(image, path, error);
    if (!has_extension(path, ".png") && !has_extension(path, ".npy"))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "%s: this format cannot hold a pass; end the name in .png, .npy, .exr or "
                         ".pfm",
                         path);
    void *data = NULL;
    size_t size = 0;
    const bool ok = encode_to_memory(has_extension(path, ".png") ? pass_encode_png : encode_npy,
                                     &(RangedPass){image, range}, path, &data, &size, error) &&
                    helio_file_write(path, data, size, error);
    free(data);
    return ok;
}

bool helio_pass_write(const HelioPassImage *image, const char *path, HelioError *error)
{
    return helio_pass_write_in_range(image, path, 0.0, error);
}

bool helio_image_write_layers(const HelioImage *image, const HelioPassImage *passes,
                              size_t pass_count, const char *path, HelioError *error)
{
    if (!image || !path || (!passes && pass_count > 0))
        return error_set(error, HELIO_BAD_ARGUMENT, "layers need an image, passes and a name");
    if (!has_extension(path, ".exr"))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "%s: only an EXR has layers; end the name in .exr", path);
    PlanarImage planar = planar_from_picture(image);
    planar.has_passes = pass_count > 0;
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
