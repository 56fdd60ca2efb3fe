/* Weighs the lobes of a principled material that has layers, for one view. */
#pragma once

#include "kernel/bsdf/layers.h"
#include "kernel/bsdf/thin_film.h"

/* A faint lobe can still reflect a bright light, so it is sampled as at least this share of the
 * albedo. */
#define LEAST_LAYER_SHARE 0.15f

/* The layers' values at a point, after textures. Directions are in the shading frame. */
typedef struct LayerInputs {
    uint32_t flags;
    KernelLayers values;
    Vec3 coat_normal;
} LayerInputs;

/* Increases the microfacets' roughness along the anisotropy axis. */
HELIO_KERNEL void anisotropy_prepare(Bsdf *bsdf, const KernelLayers *values)
{
    const float along = mix_float(bsdf->alpha, 1.0f, square(values->anisotropy));
    if (along < SMOOTH_ALPHA)
        return;
    bsdf->layer_flags |= LAYER_ANISOTROPY;
    bsdf->alpha = max_float(bsdf->alpha, SMOOTH_ALPHA);
    bsdf->layers.axis = values->anisotropy_axis;
    bsdf->layers.stretch = along / bsdf->alpha;
}

/* Corrects the albedos for anisotropy, from a table that is computed for ANISOTROPY_IOR. */
HELIO_KERNEL void anisotropy_correct(FacetAlbedos *albedos, const Bsdf *bsdf,
                                     const KernelTables *tables, float strength, Vec3 wo)
{
    const Vec2 axis = bsdf->layers.axis;
    const float sine = sqrtf(max_float(fmaf(wo.x, wo.x, wo.y * wo.y), 1e-20f));
    const float alignment = fabsf(fmaf(wo.x, axis.x, wo.y * axis.y)) / sine;
    const Vec3 change = table_read_anisotropy(tables, bsdf->eta < 1.0f, strength, alignment,
                                              sqrtf(bsdf->alpha), wo.z);
    const float reflected = mix_float(change.y, change.x, vec3_max_component(bsdf->f0));
    albedos->mirror += change.x;
    albedos->dielectric =
        clamp_float(fmaf(bsdf->specular, reflected, albedos->dielectric), 0.0f, 1.0f);
    albedos->glass = bsdf->solid ? max_float(albedos->glass + change.z, 0.2f) : albedos->mirror;
}

/* As KHR_materials_iridescence says, the film is evaluated at the view angle, not per
 * microfacet. */
HELIO_KERNEL void iridescence_prepare(Bsdf *bsdf, FacetAlbedos *albedos, const KernelTables *tables,
                                      const KernelLayers *values, float view_cosine)
{
    BsdfLayers *layers = &bsdf->layers;
    const float cosine_in_air = bsdf->eta < 1.0f
                                    ? safe_sqrt(refracted_cosine_squared(view_cosine, bsdf->eta))
                                    : view_cosine;
    const ThinFilm film =
        thin_film_create(tables, values->iridescence_ior, values->film_thickness, cosine_in_air);
    bsdf->layer_flags |= LAYER_IRIDESCENCE;
    layers->film = values->iridescence;
    layers->film_on_metal = thin_film_reflectance(&film, bsdf->color);
    layers->film_on_dielectric = thin_film_reflectance(&film, vec3_scale(bsdf->f0, bsdf->specular));
    albedos->dielectric =
        mix_float(albedos->dielectric,
                  vec3_max_component(layers->film_on_dielectric) * albedos->mirror, layers->film);
}

HELIO_KERNEL void sheen_prepare(Bsdf *bsdf, const KernelTables *tables, const KernelLayers *values,
                                float view_cosine)
{
    BsdfLayers *layers = &bsdf->layers;
    const float roughness = max_float(values->sheen_roughness, LEAST_SHEEN_ROUGHNESS);
    const float place = (roughness - LEAST_SHEEN_ROUGHNESS) / (1.0f - LEAST_SHEEN_ROUGHNESS);
    const float albedo = table_read_albedo(
        tables->sheen_albedo, table_step(sqrtf(place), ALBEDO_ROUGHNESSES), view_cosine);
    bsdf->layer_flags |= LAYER_SHEEN;
    layers->sheen_alpha = square(roughness);
    layers->sheen_lambda_out = sheen_lambda(view_cosine, layers->sheen_alpha);
    /* Normalize, since the fitted masking term gains energy at low roughness near the horizon. */
    layers->sheen = vec3_scale(values->sheen_color, 1.0f / max_float(albedo, 1.0f));
    layers->sheen_albedo = albedo;
}

HELIO_KERNEL void clearcoat_prepare(Bsdf *bsdf, const KernelTables *tables, const LayerInputs *in,
                                    Vec3 wo)
{
    BsdfLayers *layers = &bsdf->layers;
    const float cosine = max_float(vec3_dot(wo, in->coat_normal), 0.0f);
    const TableStep row = table_step(in->values.clearcoat_roughness, ALBEDO_ROUGHNESSES);
    bsdf->layer_flags |= LAYER_CLEARCOAT;
    layers->coat = in->values.clearcoat * fresnel_dielectric(cosine, CLEARCOAT_IOR);
    layers->coat_normal = in->coat_normal;
    layers->coat_alpha = square(in->values.clearcoat_roughness);
    layers->coat_gain = 1.0f / table_read_albedo(tables->mirror_albedo, row, cosine);
}

HELIO_KERNEL float layer_importance(float albedo, float total)
{
    return albedo > 0.0f ? max_float(albedo, LEAST_LAYER_SHARE * total) : 0.0f;
}

/* Attenuates each lobe by those above it, and sets the probability of sampling each. */
HELIO_KERNEL void layers_stack(Bsdf *bsdf, float base_albedo)
{
    BsdfLayers *layers = &bsdf->layers;
    const float under_coat = 1.0f - layers->coat;
    const float under_sheen =
        under_coat *
        max_float(1.0f - vec3_max_component(layers->sheen) * layers->sheen_albedo, 0.0f);
    layers->sheen = vec3_scale(layers->sheen, under_coat);
    layers->diffuse_transmission = vec3_scale(layers->diffuse_transmission, under_sheen);
    bsdf->diffuse = vec3_scale(bsdf->diffuse, under_sheen);
    bsdf->metal = vec3_scale(bsdf->metal, under_sheen);
    bsdf->transmitted = vec3_scale(bsdf->transmitted, under_sheen);
    bsdf->dielectric *= under_sheen;
    bsdf->thin_glass *= under_sheen;

    /* Keep the base above 0: microfacets with an F0 of 0 still reflect at other angles. */
    const float base = max_float(base_albedo * under_sheen, 1e-6f);
    const float sheen = vec3_mean(layers->sheen) * layers->sheen_albedo;
    const float diffuse_transmission = vec3_mean(layers->diffuse_transmission);
    const float total = base + layers->coat + sheen + diffuse_transmission;
    const float base_importance = layer_importance(base, total);
    const float coat_importance = layer_importance(layers->coat, total);
    const float sheen_importance = layer_importance(sheen, total);
    const float scale =
        1.0f / (base_importance + coat_importance + sheen_importance + diffuse_transmission);
    layers->base_chance = base_importance * scale;
    layers->coat_chance = coat_importance * scale;
    layers->sheen_chance = sheen_importance * scale;
    layers->transmission_chance = diffuse_transmission * scale;
}

HELIO_KERNEL void layered_prepare(Bsdf *bsdf, const KernelTables *tables, PrincipledInputs base,
                                  const LayerInputs *in, Vec3 wo)
{
    const KernelLayers *values = &in->values;
    BsdfLayers *layers = &bsdf->layers;
    memset(layers, 0, sizeof *layers);
    principled_set_facets(bsdf, &base);
    if (values->anisotropy > 0.0f && !principled_is_matched(&base))
        anisotropy_prepare(bsdf, values);
    FacetAlbedos albedos = principled_albedos(bsdf, tables, &base, wo.z);
    if (bsdf_has_layer(bsdf, LAYER_ANISOTROPY))
        anisotropy_correct(&albedos, bsdf, tables, values->anisotropy, wo);
    if (values->iridescence > 0.0f && values->film_thickness > 0.0f)
        iridescence_prepare(bsdf, &albedos, tables, values, wo.z);
    principled_set_weights(bsdf, &base, albedos);

    if (in->flags & LAYER_SPECULAR_GLOSSINESS) {
        /* This model uses the dielectric lobe for metals too, so it needs energy compensation. */
        const float gain = fmaf(vec3_max_component(bsdf->f0), 1.0f / albedos.mirror - 1.0f, 1.0f);
        const float opaque = principled_opaque_share(&base);
        bsdf->dielectric = fmaf(opaque, gain, bsdf->dielectric - opaque);
        bsdf->diffuse =
            vec3_scale(base.color, opaque * max_float(1.0f - gain * albedos.dielectric, 0.0f));
    }
    if (values->diffuse_transmission > 0.0f) {
        bsdf->layer_flags |= LAYER_DIFFUSE_TRANSMISSION;
        layers->diffuse_transmission =
            vec3_scale(values->diffuse_transmission_color,
                       values->diffuse_transmission * principled_diffuse_share(&base, albedos));
        bsdf->diffuse = vec3_scale(bsdf->diffuse, 1.0f - values->diffuse_transmission);
    }
    const float base_albedo = principled_set_chance(bsdf, &base, albedos, wo.z);
    if (vec3_max_component(values->sheen_color) > 0.0f)
        sheen_prepare(bsdf, tables, values, wo.z);
    if (values->clearcoat > 0.0f)
        clearcoat_prepare(bsdf, tables, in, wo);
    if (bsdf_has_layer(bsdf, LAYERS_WITH_LOBES))
        layers_stack(bsdf, base_albedo);
}
