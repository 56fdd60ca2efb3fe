/* Sampling and evaluating a material of any kind, weighted mixtures included. */
#pragma once

#include "kernel/bsdf/classic.h"
#include "kernel/bsdf/layers.h"

/* With one part the loops below vanish, and the mixture stays in registers. */
#define MIXTURE_CAPACITY (KERNEL_HAS(FEATURE_CLASSIC) ? MAX_MIX_PARTS : 1)

typedef struct Mixture {
    Vec3 wo;
    uint32_t count;
    bool is_principled; /* One principled BSDF, not mixed with anything. */
    float total_weight;
    float chances[MIXTURE_CAPACITY]; /* Each part's share of that weight. */
    Bsdf parts[MIXTURE_CAPACITY];
} Mixture;

typedef struct Scattering {
    Vec3 direction;
    Vec3 weight; /* The BSDF times the cosine over the pdf; zero when absorbed. */
    float pdf;   /* 0 for a delta event. */
    WideBool transmits;
} Scattering;

HELIO_KERNEL bool bsdf_is_classic(const Bsdf *bsdf)
{
    return KERNEL_HAS(FEATURE_CLASSIC) && bsdf->kind != MATERIAL_PRINCIPLED;
}

HELIO_KERNEL uint32_t mixture_count(const Mixture *mixture)
{
    return KERNEL_HAS(FEATURE_CLASSIC) ? mixture->count : 1;
}

HELIO_KERNEL bool mixture_skips_loop(const Mixture *mixture)
{
    return !KERNEL_HAS(FEATURE_CLASSIC) || (KERNEL_COPIES_COMMON_CASES && mixture->is_principled);
}

/* Whether any part has a non-delta lobe, without which light sampling is useless. */
HELIO_KERNEL bool mixture_has_non_delta(const Mixture *mixture)
{
    if (mixture_skips_loop(mixture))
        return layered_has_non_delta(&mixture->parts[0]);
    for (uint32_t i = 0; i < mixture->count; i++) {
        const Bsdf *part = &mixture->parts[i];
        if (bsdf_is_classic(part) ? classic_has_non_delta(part) : layered_has_non_delta(part))
            return true;
    }
    return false;
}

HELIO_KERNEL bool mixture_transmits(const Mixture *mixture)
{
    for (uint32_t i = 0; KERNEL_HAS(FEATURE_TRANSMISSION) && i < mixture_count(mixture); i++) {
        const Bsdf *part = &mixture->parts[i];
        if (!bsdf_is_classic(part) && principled_has_facets(part) && principled_transmits(part))
            return true;
    }
    return false;
}

HELIO_KERNEL BsdfValue mixture_evaluate(const Mixture *mixture, Vec3 wi)
{
    if (mixture_skips_loop(mixture))
        return layered_evaluate(&mixture->parts[0], mixture->wo, wi);
    BsdfValue sum = bsdf_value_none();
    for (uint32_t i = 0; i < mixture_count(mixture); i++) {
        const Bsdf *part = &mixture->parts[i];
        const BsdfValue one = bsdf_is_classic(part) ? classic_evaluate(part, mixture->wo, wi)
                                                    : layered_evaluate(part, mixture->wo, wi);
        if (mixture_count(mixture) == 1 && mixture->total_weight == 1.0f)
            return one;
        sum.value =
            vec3_add_scaled(sum.value, one.value, mixture->chances[i] * mixture->total_weight);
        sum.pdf = fmaf(one.pdf, mixture->chances[i], sum.pdf);
    }
    return sum;
}

/* `u.z` matters only when mixture_transmits. */
HELIO_KERNEL Scattering mixture_sample(const Mixture *mixture, Vec3 u)
{
    uint32_t index = 0;
    if (mixture_count(mixture) > 1) {
        for (; index + 1 < mixture->count && u.x >= mixture->chances[index]; index++)
            u.x -= mixture->chances[index];
        u.x = remap_sample(u.x, 0.0f, mixture->chances[index]);
    }
    const Bsdf *part = &mixture->parts[index];
    const BsdfSample sample = bsdf_is_classic(part)
                                  ? classic_sample(part, mixture->wo, vec2(u.x, u.y))
                                  : layered_sample(part, mixture->wo, u);
    Scattering result = {sample.direction, vec3_scale(sample.weight, mixture->total_weight), 0.0f,
                         sample.direction.z < 0.0f};
    if (sample.event == SCATTER_NON_DELTA) {
        const BsdfValue value = mixture_evaluate(mixture, sample.direction);
        if (value.pdf > 1e-20f) {
            result.weight = vec3_scale(value.value, 1.0f / value.pdf);
            result.pdf = value.pdf;
        }
    }
    return result;
}
