#include "import/gltf/factors.h"

#include "import/model.h"

#include <float.h>

static_assert(FACTOR_COUNT <= MAX_DRIVER_VALUES, "a driver holds all the factors");

/* An IOR of 0 means infinity and is read as this, which specular-glossiness converters write. */
#define LARGEST_IOR 1000.0f
#define LARGEST_REAL_IOR 10.0f
#define USUAL_REFLECTANCE 0.04f

static float up_to(double factor, float limit)
{
    return (float)fmin(fmax(factor, 0.0), limit);
}

static Vec3 color_up_to(const double *color, float limit)
{
    return vec3(up_to(color[0], limit), up_to(color[1], limit), up_to(color[2], limit));
}

static float with_sign(double factor)
{
    return (float)fmin(fmax(factor, -FLT_MAX), FLT_MAX);
}

/* Beer's law, solved for the coefficient that leaves `remaining` of the light at `distance`. */
static float absorption_coefficient(float remaining, double distance)
{
    return (float)fmin(log(1.0 / fmax(remaining, 1e-30)) / distance, MAX_NUMBER);
}

/* Paths measure the real thickness, so thicknessFactor only tells a solid from a thin wall. */
static void apply_transmission(const double *factors, Material *material)
{
    material->transmission = up_to(factors[FACTOR_TRANSMISSION], 1.0f);
    if (material->transmission == 0.0f)
        material->textures[SLOT_TRANSMISSION] = NO_INDEX;
    material->dispersion = up_to(factors[FACTOR_DISPERSION], MAX_NUMBER);
    material->solid = factors[FACTOR_THICKNESS] > 0.0;
    const double distance = factors[FACTOR_ATTENUATION_DISTANCE];
    const Vec3 remaining = color_up_to(&factors[FACTOR_ATTENUATION_COLOR], 1.0f);
    material->absorption = vec3_splat(0.0f);
    if (material->solid && distance > 0.0)
        material->absorption = vec3(absorption_coefficient(remaining.x, distance),
                                    absorption_coefficient(remaining.y, distance),
                                    absorption_coefficient(remaining.z, distance));
}

/* Converters from specular-glossiness write an IOR far above any real one, so that the specular
 * colour is F0. Reflectance should then rise toward grazing angles, but the exact Fresnel equations
 * make it fall. So the IOR is replaced unless it refracts. */
static void apply_specular(const double *factors, Material *material)
{
    material->specular = up_to(factors[FACTOR_SPECULAR], 1.0f);
    material->specular_color = color_up_to(&factors[FACTOR_SPECULAR_COLOR], MAX_NUMBER);
    const float given = up_to(factors[FACTOR_IOR], LARGEST_IOR);
    const float ior = material->ior = given == 0.0f ? LARGEST_IOR : max_float(given, 1.0f);
    if (ior <= LARGEST_REAL_IOR || (material->solid && material->transmission > 0.0f))
        return;
    const float f0 = ior < LARGEST_IOR ? square((ior - 1.0f) / (ior + 1.0f)) : 1.0f;
    material->ior = USUAL_IOR;
    material->specular_color = vec3_scale(material->specular_color, f0 / USUAL_REFLECTANCE);
}

static void apply_clearcoat(const double *factors, Material *material)
{
    material->clearcoat = up_to(factors[FACTOR_CLEARCOAT], 1.0f);
    if (material->clearcoat == 0.0f) {
        material->textures[SLOT_CLEARCOAT] = material->textures[SLOT_CLEARCOAT_ROUGHNESS] =
            material->textures[SLOT_CLEARCOAT_NORMAL] = NO_INDEX;
        return;
    }
    material->clearcoat_roughness = up_to(factors[FACTOR_CLEARCOAT_ROUGHNESS], 1.0f);
    material->clearcoat_normal_scale = with_sign(factors[FACTOR_CLEARCOAT_NORMAL_SCALE]);
}

static void apply_sheen(const double *factors, Material *material)
{
    material->sheen_color = color_up_to(&factors[FACTOR_SHEEN_COLOR], 1.0f);
    if (vec3_max_component(material->sheen_color) == 0.0f)
        material->textures[SLOT_SHEEN_COLOR] = material->textures[SLOT_SHEEN_ROUGHNESS] = NO_INDEX;
    else
        material->sheen_roughness = up_to(factors[FACTOR_SHEEN_ROUGHNESS], 1.0f);
}

static void apply_anisotropy(const double *factors, Material *material)
{
    material->anisotropy = up_to(factors[FACTOR_ANISOTROPY], 1.0f);
    if (material->anisotropy == 0.0f)
        material->textures[SLOT_ANISOTROPY] = NO_INDEX;
    else
        material->anisotropy_rotation = with_sign(factors[FACTOR_ANISOTROPY_ROTATION]);
}

static void apply_iridescence(const double *factors, Material *material)
{
    material->iridescence = up_to(factors[FACTOR_IRIDESCENCE], 1.0f);
    if (material->iridescence == 0.0f) {
        material->textures[SLOT_IRIDESCENCE] = material->textures[SLOT_IRIDESCENCE_THICKNESS] =
            NO_INDEX;
        return;
    }
    material->iridescence_ior = up_to(factors[FACTOR_IRIDESCENCE_IOR], LARGEST_IOR);
    material->least_film_thickness = up_to(factors[FACTOR_LEAST_FILM_THICKNESS], MAX_NUMBER);
    material->film_thickness = up_to(factors[FACTOR_FILM_THICKNESS], MAX_NUMBER);
}

static void apply_diffuse_transmission(const double *factors, Material *material)
{
    material->diffuse_transmission = up_to(factors[FACTOR_DIFFUSE_TRANSMISSION], 1.0f);
    if (material->diffuse_transmission == 0.0f)
        material->textures[SLOT_DIFFUSE_TRANSMISSION] =
            material->textures[SLOT_DIFFUSE_TRANSMISSION_COLOR] = NO_INDEX;
    else
        material->diffuse_transmission_color =
            color_up_to(&factors[FACTOR_DIFFUSE_TRANSMISSION_COLOR], 1.0f);
}

static void apply_metallic_roughness(const double *factors, Material *material)
{
    material->metallic = up_to(factors[FACTOR_METALLIC], 1.0f);
    material->roughness = up_to(factors[FACTOR_ROUGHNESS], 1.0f);
    if (factors[FACTOR_NAMES_METALLIC_TEXTURE] > 0.0 &&
        material->textures[SLOT_METALLIC_ROUGHNESS] == NO_INDEX)
        material_use_fallback(material, SLOT_METALLIC_ROUGHNESS);
    apply_transmission(factors, material);
    apply_specular(factors, material);
    apply_clearcoat(factors, material);
    apply_sheen(factors, material);
    apply_anisotropy(factors, material);
    apply_iridescence(factors, material);
    apply_diffuse_transmission(factors, material);
}

void gltf_apply_factors(const double *factors, void *target)
{
    Material *material = target;
    material->color = color_up_to(&factors[FACTOR_BASE_COLOR], 1.0f);
    material->alpha =
        material->alpha_mode == ALPHA_OPAQUE ? 1.0f : up_to(factors[FACTOR_ALPHA], 1.0f);
    material->alpha_cutoff = up_to(factors[FACTOR_ALPHA_CUTOFF], FLT_MAX);
    if (material->unlit)
        return;
    if (material->specular_glossiness) {
        material->specular_color = color_up_to(&factors[FACTOR_SPECULAR_COLOR], 1.0f);
        material->roughness = 1.0f - up_to(factors[FACTOR_GLOSSINESS], 1.0f);
    } else {
        apply_metallic_roughness(factors, material);
    }
    material->normal_scale = with_sign(factors[FACTOR_NORMAL_SCALE]);
    material->emission = vec3_scale(color_up_to(&factors[FACTOR_EMISSIVE], MAX_NUMBER),
                                    up_to(factors[FACTOR_EMISSIVE_STRENGTH], MAX_NUMBER));
    if (!material_emits(material) || (factors[FACTOR_NAMES_EMISSIVE_TEXTURE] > 0.0 &&
                                      material->textures[SLOT_EMISSION] == NO_INDEX))
        material_use_fallback(material, SLOT_EMISSION);
}
