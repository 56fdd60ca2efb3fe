#include "thumbnails.h"

#include "escape.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A slate blue, against which black, grey and white assets all stand out. */
static const float backdrop[3] = {0.36f, 0.42f, 0.5f};

enum {
    LONGEST_SIDE = 128,
    MOST_THUMBNAILS = 8, /* Of one asset. */
    MOST_JPEG_BYTES = 4 * LONGEST_SIDE * LONGEST_SIDE,
};

static HelioPath thumbnail_path(const char *folder, uint32_t index)
{
    return path_format("%s/.heliograph-thumbnail-%u.jpg", folder, index);
}

/* Averages squares of `step` pixels a side. NULL without memory. */
static float *shrink(const HelioImage *picture, const float *values, uint32_t step, HelioImage size)
{
    float *sums = calloc((size_t)size.width * size.height, 4 * sizeof *sums);
    for (uint32_t y = 0; sums && y < picture->height; y++) {
        const uint32_t rows = y / step + 1 < size.height ? step : picture->height - y / step * step;
        const float *from = values + (size_t)4 * y * picture->width;
        float *to = sums + (size_t)4 * (y / step) * size.width;
        for (uint32_t x = 0; x < picture->width; x += step, to += 4) {
            const uint32_t columns = picture->width - x < step ? picture->width - x : step;
            const float weight = 1.0f / (float)(rows * columns);
            for (uint32_t i = 0; i < columns; i++, from += 4)
                for (int channel = 0; channel < 4; channel++)
                    to[channel] += weight * from[channel];
        }
    }
    return sums;
}

/* JPEG has no alpha. This leaves the 8-bit colours, over the backdrop, in `pixels`. */
static bool flatten(HelioImage *image, const HelioFinishOptions *finish, HelioError *error)
{
    uint8_t bytes[4 * LONGEST_SIDE * LONGEST_SIDE];
    if (!helio_image_tone_map(image, finish, bytes, error))
        return false;
    for (size_t i = 0; i < (size_t)4 * image->width * image->height; i += 4) {
        const float alpha = (float)bytes[i + 3] / 255.0f;
        for (size_t at = i; at < i + 3; at++)
            image->pixels[at] =
                alpha * (float)bytes[at] / 255.0f + (1.0f - alpha) * backdrop[at - i];
        image->pixels[i + 3] = 1.0f;
    }
    return true;
}

bool thumbnail_write(const Shoot *shoot, uint32_t view, const HelioImage *picture,
                     const HelioFinishOptions *finish, const char *folder, HelioError *error)
{
    const uint32_t spacing = (shoot->views.count + MOST_THUMBNAILS - 1) / MOST_THUMBNAILS;
    if (shoot->plan->request->batch.packing == PACKING_NONE || view % spacing != 0)
        return true;
    const uint32_t side = picture->width > picture->height ? picture->width : picture->height;
    const uint32_t step = (side + LONGEST_SIDE - 1) / LONGEST_SIDE;
    HelioImage small = {(picture->width + step - 1) / step,
                        .height = (picture->height + step - 1) / step};
    small.pixels = shrink(picture, picture->pixels, step, small);
    small.untoned = picture->untoned ? shrink(picture, picture->untoned, step, small) : NULL;
    const bool ok =
        ((small.pixels && (small.untoned || !picture->untoned)) || fail_out_of_memory(error)) &&
        flatten(&small, finish, error) &&
        helio_image_write(&(HelioImage){small.width, small.height, .pixels = small.pixels},
                          thumbnail_path(folder, view / spacing).text,
                          &(HelioFinishOptions){HELIO_TONEMAP_NONE, .gamma = 1.0f}, error);
    free(small.pixels);
    free(small.untoned);
    return ok;
}

/* ---- Collecting them ----------------------------------------------------------------------- */

/* NULL if there is no such file. */
static json_t *read_as_base64(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    uint8_t bytes[MOST_JPEG_BYTES];
    char text[BASE64_ENCODE_RAW_LENGTH(MOST_JPEG_BYTES)];
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    base64_encode_raw(text, size, bytes);
    return json_stringn_nocheck(text, BASE64_ENCODE_RAW_LENGTH(size));
}

/* Half a line would spoil the whole script, so it is written in one call, or taken back. */
static bool append_line(const char *path, const char *line, HelioError *error)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    const off_t end = file >= 0 ? lseek(file, 0, SEEK_END) : -1;
    errno = file >= 0 ? ENOSPC : errno; /* A short write sets none. */
    const bool ok = (end >= 0 && write(file, line, strlen(line)) == (ssize_t)strlen(line)) ||
                    fail(error, HELIO_IO_ERROR, "%s: cannot write: %s", path, strerror(errno));
    if (!ok && end >= 0 && ftruncate(file, end) != 0)
        unlink(path);
    if (file >= 0)
        close(file);
    return ok;
}

typedef struct ThumbnailRange {
    uint32_t first, end;
    const char *ending; /* Of their script. */
} ThumbnailRange;

bool thumbnails_collect(const Asset *asset, const char *folder, HelioPath stem, HelioError *error)
{
    static const ThumbnailRange ranges[] = {
        {0, 1, THUMBNAILS_ENDING}, {1, MOST_THUMBNAILS, THUMBNAILS_MORE THUMBNAILS_ENDING}};
    bool ok = true;
    for (const ThumbnailRange *range = ranges; ok && range < ranges + 2; range++) {
        json_t *arguments = json_pack("[o]", escape_text(asset->name));
        for (uint32_t i = range->first; i < range->end; i++)
            json_array_append_new(arguments, read_as_base64(thumbnail_path(folder, i).text));
        char *text = json_dumps(arguments, JSON_COMPACT | JSON_ENSURE_ASCII), *line = NULL;
        ok = (text && asprintf(&line, "thumbnails(...%s);\n", text) > 0) ||
             fail_out_of_memory(error);
        ok = ok && append_line(path_format("%s%s", stem.text, range->ending).text, line, error);
        free(line);
        free(text);
        json_decref(arguments);
    }
    return ok;
}
