/* Telling a cube map from an ordinary picture of the same shape, and finding its faces. A cross is
 * told by its blank squares, and a strip by the breaks between its faces. */
#include "base/error.h"
#include "image/cube_map.h"

#include <math.h>
#include <sys/param.h>

/* Smaller squares than these are too few pixels to tell anything from. */
#define SMALLEST_SIDE 4

/* A square is looked at in this many places each way. */
#define PROBES 16

/* Colours count as the same below this contrast, which allows for lossy compression. */
#define FAINT 0.03

/* A break has this many times the contrast of the lines of pixels on either side of it. */
#define BREAK_RATIO 3.0

typedef struct Survey {
    const Raster *image;
    uint32_t side;
    double dim; /* Differences in colours darker than this count for little. */
} Survey;

static const float *pixel_at(const Survey *survey, size_t x, size_t y)
{
    return (const float *)survey->image->samples + 4 * (y * survey->image->width + x);
}

static double brightness(const float *color)
{
    return (double)color[0] + color[1] + color[2];
}

/* From 0 to 1, whatever the exposure. */
static double contrast(const Survey *survey, const float *a, const float *b)
{
    double difference = 0.0;
    for (int i = 0; i < 3; i++)
        difference += fabs((double)a[i] - b[i]);
    return difference > 0.0 ? difference / (brightness(a) + brightness(b) + survey->dim) : 0.0;
}

/* The probes keep off a square's borders, where compression blurs its neighbours into it. */
static const float *probe(const Survey *survey, CubeCell cell, size_t index)
{
    const size_t side = survey->side;
    const size_t margin = side / 8;
    const size_t x = margin + (side - 2 * margin) * (index % PROBES) / PROBES;
    const size_t y = margin + (side - 2 * margin) * (index / PROBES) / PROBES;
    return pixel_at(survey, cell.column * side + x, cell.row * side + y);
}

static Survey start_survey(const Raster *image, uint32_t side)
{
    Survey survey = {image, side, 0.0};
    const uint32_t columns = image->width / side;
    const uint32_t cells = columns * (image->height / side);
    for (uint32_t i = 0; i < cells * PROBES * PROBES; i++) {
        const CubeCell cell = {i % cells % columns, i % cells / columns, false};
        survey.dim += 0.1 * brightness(probe(&survey, cell, i / cells)) / cells / PROBES / PROBES;
    }
    return survey;
}

/* The mean contrast across the cube's twelve edges, which is low if the faces are rightly placed.
 */
static double seam_contrast(const Survey *survey, const CubeMap *cube)
{
    double total = 0.0;
    for (int edge = 0; edge < 12; edge++) {
        for (int i = 0; i < 2 * PROBES * PROBES; i += 2) {
            float colors[2][4] = {0};
            for (int face = 0; face < 2; face++) {
                float direction[3];
                direction[edge % 3] = (i + 1.0f) / (PROBES * PROBES) - 1.0f;
                direction[(edge + 1) % 3] = (edge / 3 % 2 ? 1.0f : -1.0f) * (face ? 1.0f : 0.9999f);
                direction[(edge + 2) % 3] = (edge / 6 ? 1.0f : -1.0f) * (face ? 0.9999f : 1.0f);
                cube_map_add(cube, direction, 1.0f, colors[face]);
            }
            total += contrast(survey, colors[0], colors[1]);
        }
    }
    return total / (12 * PROBES * PROBES);
}

static void keep_better(const Survey *survey, CubeMap *cube, const CubeMap *other)
{
    if (seam_contrast(survey, other) < seam_contrast(survey, cube))
        *cube = *other;
}

/* ---- Crosses ------------------------------------------------------------------------------- */

static double share_in_color(const Survey *survey, CubeCell cell, const float *color)
{
    double count = 0.0;
    for (int i = 0; i < PROBES * PROBES; i++)
        count += contrast(survey, probe(survey, cell, i), color) < FAINT;
    return count / (PROBES * PROBES);
}

/* The squares that hold no face must be of one colour, and the faces mostly of others. But many
 * skies leave the ground blank too. */
static bool fits_cross(const Survey *survey, const CubeMap *cube)
{
    const uint32_t columns = survey->image->width / survey->side;
    const CubeCell corner = {.column = cube->cells[FACE_UP].column == 0 ? columns - 1 : 0};
    const float *blank = probe(survey, corner, PROBES * (PROBES + 1) / 2);
    for (uint32_t i = 0; i < 12; i++) {
        const CubeCell cell = {i % columns, i / columns, false};
        CubeFace face = 0;
        while (face < FACE_COUNT &&
               (cube->cells[face].column != cell.column || cube->cells[face].row != cell.row))
            face++;
        const double share = share_in_color(survey, cell, blank);
        if (face == FACE_COUNT ? share < 0.95 : face != FACE_DOWN && share > 0.5)
            return false;
    }
    return true;
}

/* The front is where the arms cross, in any column of a wide cross. */
static CubeMap cross_at(const Survey *survey, uint32_t front)
{
    const bool is_wide = survey->image->width > survey->image->height;
    return (CubeMap){
        survey->image, survey->side,
        .cells = {
            [FACE_RIGHT] = {(front + 1) % 4, 1, false},
            [FACE_LEFT] = {(front + 3) % 4, 1, false},
            [FACE_UP] = {front, 0, false},
            [FACE_DOWN] = {front, 2, false},
            [FACE_FRONT] = {front, 1, false},
            [FACE_BACK] = {is_wide ? (front + 2) % 4 : front, is_wide ? 1 : 3, !is_wide},
        }};
}

static void find_cross(const Survey *survey, CubeMap *out)
{
    const bool is_wide = survey->image->width > survey->image->height;
    for (uint32_t front = 0; front < 4; front++) {
        CubeMap cube = cross_at(survey, front);
        if ((!is_wide && front != 1) || !fits_cross(survey, &cube))
            continue;
        /* Some programs leave the back upright at the foot of a tall cross. */
        *out = cube;
        cube.cells[FACE_BACK].is_upside_down = false;
        keep_better(survey, out, &cube);
    }
}

/* ---- Strips -------------------------------------------------------------------------------- */

typedef enum StripOrder {
    ORDER_GPU,
    ORDER_EXR,
    ORDER_PANORAMA,
    ORDER_COUNT,
} StripOrder;

/* Where each face is along the strip. A GPU's cube is left-handed, so its +Z face is our front,
 * while OpenEXR's is our back. Panorama viewers take left, front, right, back, up and down. */
static const uint32_t strip_places[ORDER_COUNT][FACE_COUNT] = {
    [ORDER_GPU] = {0, 1, 2, 3, 4, 5},
    [ORDER_EXR] = {0, 1, 2, 3, 5, 4},
    [ORDER_PANORAMA] = {2, 0, 4, 5, 1, 3},
};

static CubeMap strip_of(const Raster *image, StripOrder order)
{
    const bool is_wide = image->width > image->height;
    CubeMap cube = {image, MIN(image->width, image->height),
                    .has_pixels_on_edges = order == ORDER_EXR};
    for (CubeFace face = 0; face < FACE_COUNT; face++) {
        const uint32_t place = strip_places[order][face];
        cube.cells[face] = (CubeCell){is_wide ? place : 0, is_wide ? 0 : place, false};
    }
    return cube;
}

/* The mean contrast between a line of pixels across the strip and the line before it. */
static double line_contrast(const Survey *survey, size_t line)
{
    const bool is_wide = survey->image->width > survey->image->height;
    const size_t count = MIN(survey->side, 4 * PROBES);
    double total = 0.0;
    for (size_t i = 0; i < count; i++) {
        const size_t across = (2 * i + 1) * survey->side / (2 * count);
        const float *pixel = pixel_at(survey, is_wide ? line : across, is_wide ? across : line);
        total += contrast(survey, pixel, pixel - (is_wide ? 4 : (size_t)4 * survey->side));
    }
    return total / (double)count;
}

/* Whether the picture breaks at most of the joins between its squares, and more often there than
 * elsewhere, as one in stripes would not. Three joins of a cube break even in a plain sky. */
static bool is_in_squares(const Survey *survey)
{
    const size_t side = survey->side;
    unsigned at_joins = 0;
    unsigned elsewhere = 0;
    for (size_t line = 2; line + 1 < FACE_COUNT * side; line++) {
        const double own = line_contrast(survey, line);
        const double beside = line_contrast(survey, line - 1) + line_contrast(survey, line + 1);
        if (own > FAINT && own > BREAK_RATIO * beside / 2)
            ++*(line % side == 0 ? &at_joins : &elsewhere);
    }
    return at_joins >= 3 && at_joins > elsewhere;
}

/* It is a cube map if its squares meet far better when folded up than they do in the strip. */
static bool find_strip(const Survey *survey, CubeMap *out, HelioError *error)
{
    unsigned visible_joins = 0;
    double join_contrast = 0.0;
    for (size_t join = 1; join < FACE_COUNT; join++) {
        const double own = line_contrast(survey, join * survey->side);
        visible_joins += own > FAINT;
        join_contrast += own / (FACE_COUNT - 1);
    }
    if (visible_joins < 2)
        return true;
    CubeMap cube = strip_of(survey->image, ORDER_GPU);
    for (StripOrder order = ORDER_EXR; order < ORDER_COUNT; order++) {
        const CubeMap other = strip_of(survey->image, order);
        keep_better(survey, &cube, &other);
    }
    if (2.0 * seam_contrast(survey, &cube) < join_contrast)
        *out = cube;
    else if (is_in_squares(survey))
        return error_set(error, HELIO_BAD_INPUT,
                         "it looks like a cube map, but its six faces do not meet in any usual "
                         "order; convert it to an equirectangular image");
    return true;
}

bool cube_map_find(const Raster *image, CubeMap *out, HelioError *error)
{
    *out = (CubeMap){0};
    const uint32_t shorter = MIN(image->width, image->height);
    const uint32_t longer = MAX(image->width, image->height);
    const bool is_strip = longer == FACE_COUNT * shorter;
    if (image->projection == PROJECTION_EQUIRECTANGULAR)
        return true;
    if (image->projection != PROJECTION_UNSTATED) {
        *out = strip_of(image, image->projection == PROJECTION_EXR_CUBE ? ORDER_EXR : ORDER_GPU);
        return (is_strip && image->width == shorter) ||
               error_set(error, HELIO_BAD_INPUT,
                         "it is marked as a cube map, but %ux%u is not six squares from top to "
                         "bottom; convert it to an equirectangular image",
                         image->width, image->height);
    }
    const uint32_t side = is_strip ? shorter : 3 * longer == 4 * shorter ? shorter / 3 : 0;
    if (side < SMALLEST_SIDE)
        return true;
    const Survey survey = start_survey(image, side);
    if (is_strip)
        return find_strip(&survey, out, error);
    find_cross(&survey, out);
    return true;
}
