#include "image/cube_map.h"

#include "base/error.h"
#include "image/raster.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

/* Each side of a panorama's pixel has this many samples, so that a small sun keeps its power. */
#define SUBSAMPLES 2

/* A panorama has rows enough to keep small faces' edges sharp, and stays within the limits. */
#define FEWEST_ROWS 256U
#define MOST_ROWS 11584U

/* The directions of each face's right and bottom. */
static const float face_axes[FACE_COUNT][2][3] = {
    [FACE_RIGHT] = {{0, 0, 1}, {0, -1, 0}}, [FACE_LEFT] = {{0, 0, -1}, {0, -1, 0}},
    [FACE_UP] = {{1, 0, 0}, {0, 0, -1}},    [FACE_DOWN] = {{1, 0, 0}, {0, 0, 1}},
    [FACE_FRONT] = {{1, 0, 0}, {0, -1, 0}}, [FACE_BACK] = {{-1, 0, 0}, {0, -1, 0}},
};

void cube_map_add(const CubeMap *cube, const float direction[3], float weight, float sum[4])
{
    const float x = direction[0];
    const float y = direction[1];
    const float z = direction[2];
    const float depth = MAX(MAX(fabsf(x), fabsf(y)), fabsf(z));
    const CubeFace face = depth == fabsf(x)   ? (x > 0 ? FACE_RIGHT : FACE_LEFT)
                          : depth == fabsf(y) ? (y > 0 ? FACE_UP : FACE_DOWN)
                                              : (z < 0 ? FACE_FRONT : FACE_BACK);
    const CubeCell cell = cube->cells[face];
    const float last = (float)cube->side - 1.0f;
    const float span = cube->has_pixels_on_edges ? last : (float)cube->side;
    const float scale = (cell.is_upside_down ? -0.5f : 0.5f) * span / depth;
    size_t pixels[2][2]; /* The two columns, and then the two rows, on either side. */
    float shares[2];
    for (int i = 0; i < 2; i++) {
        const float *axis = face_axes[face][i];
        const float exact = 0.5f * last + scale * (x * axis[0] + y * axis[1] + z * axis[2]);
        const float place = MIN(MAX(exact, 0.0f), last);
        const uint32_t before = (uint32_t)place;
        pixels[i][0] = (size_t)(i == 0 ? cell.column : cell.row) * cube->side + before;
        pixels[i][1] = pixels[i][0] + (before + 1 < cube->side);
        shares[i] = place - (float)before;
    }
    for (int corner = 0; corner < 4; corner++) {
        const size_t pixel = pixels[1][corner / 2] * cube->image->width + pixels[0][corner % 2];
        const float share = weight * (corner % 2 ? shares[0] : 1.0f - shares[0]) *
                            (corner / 2 ? shares[1] : 1.0f - shares[1]);
        const float *color = (const float *)cube->image->samples + 4 * pixel;
        for (size_t i = 0; i < 4; i++)
            sum[i] = MIN(sum[i] + share * color[i], FLT_MAX); /* Rounding could overflow. */
    }
}

/* `headings` has room for a cosine and a sine for each column of samples. */
static void fill_panorama(const CubeMap *cube, float (*headings)[2], Raster *panorama)
{
    const size_t columns = (size_t)SUBSAMPLES * panorama->width;
    const size_t rows = (size_t)SUBSAMPLES * panorama->height;
    for (size_t x = 0; x < columns; x++) {
        const double azimuth = 2.0 * M_PI * ((x + 0.5) / columns - 0.5);
        headings[x][0] = (float)cos(azimuth);
        headings[x][1] = (float)sin(azimuth);
    }
    for (size_t y = 0; y < rows; y++) {
        const double polar = M_PI * (y + 0.5) / rows;
        const float radius = (float)sin(polar);
        const float height = (float)cos(polar);
        float *row = (float *)panorama->samples + y / SUBSAMPLES * panorama->width * 4;
        for (size_t x = 0; x < columns; x++) {
            const float direction[] = {radius * headings[x][0], height, radius * headings[x][1]};
            cube_map_add(cube, direction, 1.0f / (SUBSAMPLES * SUBSAMPLES),
                         row + x / SUBSAMPLES * 4);
        }
    }
}

bool cube_map_unwrap(Raster *image, HelioError *error)
{
    CubeMap cube;
    if (!cube_map_find(image, &cube, error))
        return false;
    if (cube.side == 0)
        return true;
    const size_t height = MIN(MAX(2 * cube.side, FEWEST_ROWS), MOST_ROWS);
    float(*headings)[2] = calloc(2 * height * SUBSAMPLES, sizeof *headings);
    Raster panorama;
    const bool ok = headings ? raster_create(2 * height, height, SAMPLE_FLOAT, &panorama, error)
                             : error_out_of_memory(error);
    if (ok) {
        fill_panorama(&cube, headings, &panorama);
        raster_replace(image, panorama);
        image->traits.differs_from_v1 = true;
    }
    free(headings);
    return ok;
}
