/* The environment light: an equirectangular map, importance sampled by its filtered brightness. The
 * pdf comes from the same four texels as the radiance, so evaluating it needs no table. */
#pragma once

#include "kernel/bsdf/texture.h"
#include "kernel/sample/sampler.h"
#include "kernel/sample/warp.h"

#define LEAST_WEIGHT_SHARE 0.1f /* A texel's weight is at least this share of its brightness. */

typedef struct EnvironmentValue {
    Vec3 radiance;
    float pdf; /* Over solid angle. */
} EnvironmentValue;

/* The texels at the corners of a cell. Cell (0, 0) is centred on the image's top left corner. */
typedef struct EnvironmentCell {
    Vec3 upper_left, upper_right, lower_left, lower_right;
    float top, bottom; /* In v. The first and last rows are half as tall as the rest. */
} EnvironmentCell;

HELIO_KERNEL EnvironmentCell environment_cell(const KernelEnvironment *map, int32_t column,
                                              int32_t row)
{
    const int32_t left = column > 0 ? column - 1 : map->width - 1;
    const int32_t right = column < map->width ? column : 0;
    const int32_t upper = row > 0 ? row - 1 : 0;
    const int32_t lower = row < map->height ? row : map->height - 1;
    const float texel_height = 1.0f / (float)map->height;
    const EnvironmentCell cell = {texel_fetch_floats(map->texels, map->width, left, upper),
                                  texel_fetch_floats(map->texels, map->width, right, upper),
                                  texel_fetch_floats(map->texels, map->width, left, lower),
                                  texel_fetch_floats(map->texels, map->width, right, lower),
                                  max_float(((float)row - 0.5f) * texel_height, 0.0f),
                                  min_float(((float)row + 0.5f) * texel_height, 1.0f)};
    return cell;
}

/* The sine of the polar angle at the cell's middle, which is used for the whole cell. */
HELIO_KERNEL float environment_cell_sine(const EnvironmentCell *cell)
{
    return unit_circle_point(0.25f * (cell->top + cell->bottom)).y;
}

/* MIS compensation (Karlik et al. 2019). BSDF sampling handles the uniform part of a sky well, so
 * most of that is subtracted from the weights, and more samples go to the bright parts. */
HELIO_KERNEL float environment_weight(const KernelEnvironment *map, Vec3 texel)
{
    const float brightness = vec3_mean(texel);
    return max_float(brightness - map->even_part, LEAST_WEIGHT_SHARE * brightness);
}

/* The weights on a cell's left and right edges: x is at the top, and y at the bottom. */
typedef struct CellWeights {
    Vec2 left, right;
} CellWeights;

HELIO_KERNEL CellWeights environment_cell_weights(const KernelEnvironment *map,
                                                  const EnvironmentCell *cell)
{
    const CellWeights weights = {
        {environment_weight(map, cell->upper_left), environment_weight(map, cell->lower_left)},
        {environment_weight(map, cell->upper_right), environment_weight(map, cell->lower_right)}};
    return weights;
}

HELIO_KERNEL EnvironmentValue environment_in_cell(const KernelEnvironment *map,
                                                  const EnvironmentCell *cell, Vec2 place,
                                                  float sine)
{
    const Vec3 texel = vec3_mix(vec3_mix(cell->upper_left, cell->upper_right, place.x),
                                vec3_mix(cell->lower_left, cell->lower_right, place.x), place.y);
    const CellWeights weights = environment_cell_weights(map, cell);
    const float weight = mix_float(mix_float(weights.left.x, weights.left.y, place.y),
                                   mix_float(weights.right.x, weights.right.y, place.y), place.x);
    const float on_square = weight * map->pdf_scale * environment_cell_sine(cell);
    const EnvironmentValue value = {vec3_mul(texel, map->scale),
                                    on_square / (TWO_PI * PI * max_float(sine, 1e-7f))};
    return value;
}

/* Evaluation and sampling are split into short steps, each of which waits on memory or a division.
 * The CPU runs one step for many paths at once, so that the waits overlap. */
typedef struct SkySample {
    uint32_t row, column;
    Vec2 place; /* Within that cell. */
    float sine; /* The sine of the polar angle. */
    Vec3 direction;
    EnvironmentValue value;
} SkySample;

HELIO_KERNEL EnvironmentCell sky_cell(const KernelEnvironment *map, const SkySample *sample)
{
    return environment_cell(map, (int32_t)sample->column, (int32_t)sample->row);
}

HELIO_KERNEL void sky_locate(const KernelEnvironment *map, Vec3 direction, SkySample *sample)
{
    const float x = fmaf(direction.x, map->rotation.x, -direction.z * map->rotation.y);
    const float z = fmaf(direction.x, map->rotation.y, direction.z * map->rotation.x);
    sample->sine = sqrtf(fmaf(x, x, z * z));
    const float u = clamp_float(0.5f + turn_of_point(x, z), 0.0f, 1.0f);
    const float v = clamp_float(2.0f * turn_of_point(direction.y, sample->sine), 0.0f, 1.0f);
    const float across = fmaf(u, (float)map->width, 0.5f);
    const float down = fmaf(v, (float)map->height, 0.5f);
    const int32_t column = (int32_t)across;
    const int32_t row = (int32_t)down;
    sample->column = (uint32_t)column;
    sample->row = (uint32_t)row;
    sample->place = vec2(across - (float)column, down - (float)row);
}

HELIO_KERNEL EnvironmentValue sky_read(const KernelEnvironment *map, const SkySample *sample)
{
    const EnvironmentCell cell = sky_cell(map, sample);
    return environment_in_cell(map, &cell, sample->place, sample->sine);
}

HELIO_KERNEL EnvironmentValue environment_evaluate(const KernelScene *scene, Vec3 direction)
{
    const KernelEnvironment *map = &scene->environment;
    if (!SCENE_USES(scene, FEATURE_ENVIRONMENT_MAP)) {
        const EnvironmentValue uniform = {map->scale, 0.0f};
        return uniform;
    }
    SkySample sample;
    sky_locate(map, direction, &sample);
    return sky_read(map, &sample);
}

HELIO_KERNEL void sky_pick_row(const KernelEnvironment *map, uint32_t bits, SkySample *sample)
{
    const Choice row = distribution_pick(map->rows, (uint32_t)map->height + 1, bits);
    sample->row = row.index;
    sample->place.y = row.remainder;
}

HELIO_KERNEL const DistributionEntry *sky_columns(const KernelEnvironment *map,
                                                  const SkySample *sample)
{
    return map->columns + (size_t)sample->row * ((uint32_t)map->width + 1);
}

HELIO_KERNEL void sky_pick_column(const KernelEnvironment *map, uint32_t bits, SkySample *sample)
{
    const Choice column = distribution_pick(sky_columns(map, sample), (uint32_t)map->width, bits);
    sample->column = column.index;
    sample->place.x = column.remainder;
}

/* Warps the uniform `place` so that it follows the cell's bilinear weights. */
HELIO_KERNEL void sky_place_in_cell(const KernelEnvironment *map, const EnvironmentCell *cell,
                                    SkySample *sample)
{
    const CellWeights weights = environment_cell_weights(map, cell);
    const Vec2 left = weights.left;
    const Vec2 right = weights.right;
    const float down = warp_to_ramp(sample->place.y, left.x + right.x, left.y + right.y);
    const float across = warp_to_ramp(sample->place.x, mix_float(left.x, left.y, down),
                                      mix_float(right.x, right.y, down));
    sample->place = vec2(across, down);
}

HELIO_KERNEL void sky_aim(const KernelEnvironment *map, const EnvironmentCell *cell,
                          SkySample *sample)
{
    const float turn = ((float)sample->column + sample->place.x - 0.5f) / (float)map->width + 0.5f;
    const Vec2 around = unit_circle_point(turn < 1.0f ? turn : turn - 1.0f);
    const Vec2 polar =
        unit_circle_point(0.5f * mix_float(cell->top, cell->bottom, sample->place.y));
    sample->direction =
        vec3(polar.y * fmaf(around.x, map->rotation.x, around.y * map->rotation.y), polar.x,
             polar.y * fmaf(around.y, map->rotation.x, -around.x * map->rotation.y));
    sample->value = environment_in_cell(map, cell, sample->place, polar.y);
}

HELIO_KERNEL EnvironmentValue environment_sample(const KernelScene *scene, SampleBits bits,
                                                 Vec3 *direction)
{
    const KernelEnvironment *map = &scene->environment;
    SkySample sample;
    sky_pick_row(map, bits.x, &sample);
    sky_pick_column(map, bits.y, &sample);
    const EnvironmentCell cell = sky_cell(map, &sample);
    sky_place_in_cell(map, &cell, &sample);
    sky_aim(map, &cell, &sample);
    *direction = sample.direction;
    return sample.value;
}
