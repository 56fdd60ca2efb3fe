#include "image/primaries.h"

#include <math.h>

/* Files round their chromaticities, so a conversion this near to none is taken for none. */
#define NEGLIGIBLE_CHANGE 2e-3

/* No real colour space needs a weight this large. */
#define LARGEST_WEIGHT 100.0

const Primaries rec709_primaries = {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, {0.3127, 0.3290}};
const Primaries xyz_primaries = {{1, 0}, {0, 1}, {0, 0}, {1.0 / 3, 1.0 / 3}};

typedef struct ColorMatrix {
    double at[3][3]; /* By row and column. */
} ColorMatrix;

/* From XYZ to the cone responses of the Bradford transform (Lam 1985), as ACES and ICC use it. */
static const ColorMatrix bradford = {
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

static ColorMatrix multiply(ColorMatrix a, ColorMatrix b)
{
    ColorMatrix product = {0};
    for (int i = 0; i < 9; i++) {
        for (int k = 0; k < 3; k++)
            product.at[i / 3][i % 3] += a.at[i / 3][k] * b.at[k][i % 3];
    }
    return product;
}

static double cofactor(const ColorMatrix *m, int row, int column)
{
    const double *first = m->at[(row + 1) % 3];
    const double *second = m->at[(row + 2) % 3];
    return first[(column + 1) % 3] * second[(column + 2) % 3] -
           first[(column + 2) % 3] * second[(column + 1) % 3];
}

/* A singular matrix gives values that are not finite. */
static ColorMatrix invert(ColorMatrix m)
{
    double determinant = 0.0;
    for (int column = 0; column < 3; column++)
        determinant += m.at[0][column] * cofactor(&m, 0, column);
    ColorMatrix inverse;
    for (int i = 0; i < 9; i++)
        inverse.at[i / 3][i % 3] = cofactor(&m, i % 3, i / 3) / determinant;
    return inverse;
}

/* A diagonal matrix of what `from_xyz` makes of this white, at a luminance of 1. */
static ColorMatrix response_to_white(ColorMatrix from_xyz, Chromaticity white)
{
    ColorMatrix response = {0};
    for (int i = 0; i < 3; i++) {
        const double *row = from_xyz.at[i];
        response.at[i][i] =
            (row[0] * white.x + row[2] * (1 - white.x - white.y)) / white.y + row[1];
    }
    return response;
}

static ColorMatrix rgb_to_xyz(const Primaries *primaries)
{
    const Chromaticity r = primaries->red;
    const Chromaticity g = primaries->green;
    const Chromaticity b = primaries->blue;
    const ColorMatrix unscaled = {
        {{r.x, g.x, b.x}, {r.y, g.y, b.y}, {1 - r.x - r.y, 1 - g.x - g.y, 1 - b.x - b.y}}};
    return multiply(unscaled, response_to_white(invert(unscaled), primaries->white));
}

static ColorMatrix adapt_white(Chromaticity from, Chromaticity to)
{
    const ColorMatrix gains =
        multiply(response_to_white(bradford, to), invert(response_to_white(bradford, from)));
    return multiply(invert(bradford), multiply(gains, bradford));
}

void traits_set_primaries(ImageTraits *traits, const Primaries *primaries,
                          const Chromaticity *neutral)
{
    const bool is_xyz = primaries->red.x == 1 && primaries->green.y == 1 && primaries->blue.y == 0;
    if (!neutral)
        neutral = is_xyz ? &rec709_primaries.white : &primaries->white;
    const ColorMatrix conversion =
        multiply(invert(rgb_to_xyz(&rec709_primaries)),
                 multiply(adapt_white(*neutral, rec709_primaries.white), rgb_to_xyz(primaries)));
    ImageTraits converting = {.has_own_primaries = true, .differs_from_v1 = true};
    double change = 0.0;
    for (int i = 0; i < 9; i++) {
        const double weight = conversion.at[i / 3][i % 3];
        if (isnan(weight) || fabs(weight) > LARGEST_WEIGHT)
            return;
        change = fmax(change, fabs(weight - (i / 3 == i % 3)));
        converting.to_rec709[i / 3][i % 3] = (float)weight;
    }
    if (change > NEGLIGIBLE_CHANGE)
        *traits = converting;
}

void colors_to_rec709(ImageTraits *traits, float *pixels, size_t count)
{
    for (; traits->has_own_primaries && count > 0; count--, pixels += 4) {
        float stored[3];
        for (int i = 0; i < 3; i++)
            stored[i] = finite_sample(pixels[i]);
        for (int i = 0; i < 3; i++) {
            const float *row = traits->to_rec709[i];
            pixels[i] = finite_sample(row[0] * stored[0] + row[1] * stored[1] + row[2] * stored[2]);
        }
    }
    traits->has_own_primaries = false;
}
