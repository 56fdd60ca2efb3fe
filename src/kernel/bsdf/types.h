/* The types that all BSDFs share. Directions are as in microfacet.h. */
#pragma once

#include "kernel/bsdf/material_data.h"

/* What the LAYER_ flags add to the principled model. Weights allow for the layers above. */
typedef struct BsdfLayers {
    Vec2 axis;     /* The unit axis of anisotropy. */
    float stretch; /* The GGX alpha along that axis, over the alpha across it. */
    float film;
    Vec3 film_on_dielectric, film_on_metal; /* Reflectances. */
    Vec3 diffuse_transmission;              /* Diffuse transmission. */
    Vec3 sheen;
    float sheen_alpha, sheen_albedo, sheen_lambda_out;
    Vec3 coat_normal;
    float coat, coat_alpha;
    float coat_gain; /* The coat's energy compensation. */
    float base_chance, coat_chance, sheen_chance, transmission_chance;
} BsdfLayers;

/* One material at one point, seen from one direction. */
typedef struct Bsdf {
    uint32_t kind;
    Vec3 color;
    float alpha; /* The lobe's width: a slope, an exponent or a roughness, by kind. */
    float alpha_across;
    float eta;
    /* The principled model's lobes, each with its weight and energy compensation folded in. */
    Vec3 diffuse, metal, transmitted;
    float dielectric;
    float thin_glass; /* The part of `dielectric` that is a thin wall, which has two faces. */
    float specular;
    Vec3 f0;
    float facet_chance; /* The probability of sampling the microfacets, not the diffuse lobe. */
    float facet_albedo; /* Before Fresnel terms and compensation. */
    bool solid;
    uint32_t layer_flags;
    BsdfLayers layers; /* Valid only when `layer_flags` is not 0. */
} Bsdf;

HELIO_KERNEL bool bsdf_has_layer(const Bsdf *bsdf, uint32_t flags)
{
    return KERNEL_HAS(FEATURE_LAYERS) && (bsdf->layer_flags & flags);
}

/* The value and pdf of the non-delta lobes. */
typedef struct BsdfValue {
    Vec3 value; /* The BSDF times |wi.z|. */
    float pdf;
} BsdfValue;

typedef enum ScatterEvent {
    SCATTER_ABSORBED,
    SCATTER_NON_DELTA, /* The weight comes from evaluating the BSDF in that direction. */
    SCATTER_DELTA,
} ScatterEvent;

typedef struct BsdfSample {
    uint32_t event;
    Vec3 direction;
    Vec3 weight; /* Set only for a delta event. */
} BsdfSample;

HELIO_KERNEL BsdfValue bsdf_value(Vec3 value, float pdf)
{
    const BsdfValue result = {value, pdf};
    return result;
}

HELIO_KERNEL BsdfValue bsdf_value_none(void)
{
    return bsdf_value(vec3_splat(0.0f), 0.0f);
}

/* `is_valid` says whether the direction came out on the side that its lobe is for. */
HELIO_KERNEL BsdfSample bsdf_sample_non_delta(Vec3 direction, bool is_valid)
{
    const BsdfSample sample = {is_valid ? (uint32_t)SCATTER_NON_DELTA : (uint32_t)SCATTER_ABSORBED,
                               direction, vec3_splat(0.0f)};
    return sample;
}

HELIO_KERNEL BsdfSample bsdf_sample_delta(Vec3 direction, Vec3 weight)
{
    const BsdfSample sample = {SCATTER_DELTA, direction, weight};
    return sample;
}

HELIO_KERNEL Vec3 mirror_direction(Vec3 wo)
{
    return vec3(-wo.x, -wo.y, wo.z);
}
