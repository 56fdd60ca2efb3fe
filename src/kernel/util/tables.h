/* Tables that are the same for every scene. They are computed when the library is built. */
#pragma once

#include "kernel/util/vec.h"

#define FILTER_RADIUS 1.5 /* In pixels. */
#define FILTER_STEPS 256
#define ALBEDO_COSINES 32
#define ALBEDO_ROUGHNESSES 32
#define DIELECTRIC_ROUGHNESSES 16
#define DIELECTRIC_INDICES 32
#define DIELECTRIC_INDEX_RANGE 0.8f /* Covers relative indices from 0.22 to 4.6. */
#define ANISOTROPY_STRENGTHS 10
#define ANISOTROPY_ALIGNMENTS 8
#define ANISOTROPY_ROUGHNESSES 12
#define ANISOTROPY_COSINES 16
#define ANISOTROPY_IOR 1.5f
#define FRINGE_STEPS 512
#define FRINGE_RANGE 8192.0f /* Nanometres of path difference, past which fringes have faded. */
#define SPECTRUM_STEPS 64

/* The albedo tables are evenly spaced in the square root of the view cosine, in roughness, and in
 * the signed square root of (eta - 1) / (eta + 1), so they are finest where albedo changes
 * fastest. */
typedef struct KernelTables {
    float srgb_to_linear[256];
    /* The radius in pixels that leaves (step / steps)^2 of the Blackman-Harris weight outside. */
    float filter_offset[FILTER_STEPS + 1];
    /* The albedo of single-scattering GGX with a Fresnel term of 1. */
    float mirror_albedo[ALBEDO_ROUGHNESSES][ALBEDO_COSINES];
    /* The same, weighted by fresnel_dielectric_rise. */
    float rise_albedo[DIELECTRIC_INDICES][DIELECTRIC_ROUGHNESSES][ALBEDO_COSINES];
    /* The albedo of rough glass: reflection plus refraction. */
    float glass_albedo[DIELECTRIC_INDICES][DIELECTRIC_ROUGHNESSES][ALBEDO_COSINES];
    /* What anisotropy adds to those three albedos, outside and inside a solid of ANISOTROPY_IOR.
     * Alignment is the cosine between the axis and the view's azimuth, spaced by its square
     * root. */
    float anisotropy[2][ANISOTROPY_STRENGTHS][ANISOTROPY_ALIGNMENTS][ANISOTROPY_ROUGHNESSES]
                    [ANISOTROPY_COSINES][3];
    /* The albedo of white sheen. Rows are spaced by the square root of the remapped roughness. */
    float sheen_albedo[ALBEDO_ROUGHNESSES][ALBEDO_COSINES];
    /* The red, green and blue of cos(2 pi path difference / wavelength) in white light. */
    float fringes[3][FRINGE_STEPS];
    /* Equally likely wavelengths in nanometres, and their red, green and blue. */
    float wavelengths[SPECTRUM_STEPS];
    float spectrum[3][SPECTRUM_STEPS];
    float srgb16_to_linear[65536]; /* For 16-bit textures. */
} KernelTables;

typedef struct TableStep {
    uint32_t index;
    float share;
} TableStep;

/* Where `place`, from 0 to 1, falls among `count` evenly spaced entries. */
HELIO_KERNEL TableStep table_step(float place, uint32_t count)
{
    const float scaled = clamp_float(place, 0.0f, 1.0f) * (float)(count - 1);
    const uint32_t index = min_uint((uint32_t)(int32_t)scaled, count - 2);
    const TableStep step = {index, scaled - (float)(int32_t)index};
    return step;
}

/* `start` is the row's first index. SIMD gathers need a fixed base and one signed index. */
HELIO_KERNEL float table_read_row(const float *table, uint32_t start, TableStep step)
{
    const int32_t index = (int32_t)(start + step.index);
    return mix_float(table[index], (table + 1)[index], step.share);
}

HELIO_KERNEL float table_read(const float *row, TableStep step)
{
    return table_read_row(row, 0, step);
}

HELIO_KERNEL float table_read_slice(const float *table, uint32_t first_row, TableStep roughness,
                                    float cosine)
{
    const TableStep view = table_step(sqrtf(cosine), ALBEDO_COSINES);
    const uint32_t start = (first_row + roughness.index) * ALBEDO_COSINES;
    return mix_float(table_read_row(table, start, view),
                     table_read_row(table + ALBEDO_COSINES, start, view), roughness.share);
}

HELIO_KERNEL float table_read_albedo(const float (*rows)[ALBEDO_COSINES], TableStep roughness,
                                     float cosine)
{
    return table_read_slice((const float *)rows, 0, roughness, cosine);
}

HELIO_KERNEL float
table_read_dielectric(const float (*slices)[DIELECTRIC_ROUGHNESSES][ALBEDO_COSINES], float eta,
                      float roughness, float cosine)
{
    const float contrast = copysignf(sqrtf(fabsf(eta - 1.0f) / (eta + 1.0f)), eta - 1.0f);
    const TableStep slice =
        table_step(fmaf(contrast, 0.5f / DIELECTRIC_INDEX_RANGE, 0.5f), DIELECTRIC_INDICES);
    const TableStep row = table_step(roughness, DIELECTRIC_ROUGHNESSES);
    const uint32_t first_row = slice.index * DIELECTRIC_ROUGHNESSES;
    return mix_float(table_read_slice((const float *)slices, first_row, row, cosine),
                     table_read_slice((const float *)(slices + 1), first_row, row, cosine),
                     slice.share);
}

/* The weight of the entry at a step's index, or of the one after it. */
HELIO_KERNEL float table_weight(TableStep step, uint32_t after)
{
    return after ? step.share : 1.0f - step.share;
}

HELIO_KERNEL Vec3 table_read_anisotropy(const KernelTables *tables, bool is_inside, float strength,
                                        float alignment, float roughness, float cosine)
{
    const TableStep block = table_step(strength, ANISOTROPY_STRENGTHS);
    const TableStep slice = table_step(sqrtf(alignment), ANISOTROPY_ALIGNMENTS);
    const TableStep row = table_step(roughness, ANISOTROPY_ROUGHNESSES);
    const TableStep view = table_step(sqrtf(cosine), ANISOTROPY_COSINES);
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t corner = 0; corner < 16; corner++) {
        const uint32_t i = corner >> 3;
        const uint32_t j = (corner >> 2) & 1U;
        const uint32_t k = (corner >> 1) & 1U;
        const uint32_t l = corner & 1U;
        const float *entry = tables->anisotropy[is_inside][block.index + i][slice.index + j]
                                               [row.index + k][view.index + l];
        const float weight = table_weight(block, i) * table_weight(slice, j) *
                             table_weight(row, k) * table_weight(view, l);
        sum = vec3_add_scaled(sum, vec3(entry[0], entry[1], entry[2]), weight);
    }
    return sum;
}
