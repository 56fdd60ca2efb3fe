/* A material's factors as glTF gives them, which is the form that animations interpolate. */
#pragma once

#include "scene/material.h"

/* Places in a driver's values. A colour takes three, and the base colour four. */
enum {
    FACTOR_BASE_COLOR = 0,
    FACTOR_ALPHA = 3,
    FACTOR_EMISSIVE = 4,
    FACTOR_SPECULAR_COLOR = 7,
    FACTOR_ATTENUATION_COLOR = 10,
    FACTOR_SHEEN_COLOR = 13,
    FACTOR_DIFFUSE_TRANSMISSION_COLOR = 16,
    FACTOR_EMISSIVE_STRENGTH = 19,
    FACTOR_ALPHA_CUTOFF,
    FACTOR_NORMAL_SCALE,
    FACTOR_METALLIC,
    FACTOR_ROUGHNESS,
    FACTOR_GLOSSINESS,
    FACTOR_SPECULAR,
    FACTOR_IOR,
    FACTOR_TRANSMISSION,
    FACTOR_DISPERSION,
    FACTOR_THICKNESS,
    FACTOR_ATTENUATION_DISTANCE,
    FACTOR_CLEARCOAT,
    FACTOR_CLEARCOAT_ROUGHNESS,
    FACTOR_CLEARCOAT_NORMAL_SCALE,
    FACTOR_SHEEN_ROUGHNESS,
    FACTOR_ANISOTROPY,
    FACTOR_ANISOTROPY_ROTATION,
    FACTOR_IRIDESCENCE,
    FACTOR_IRIDESCENCE_IOR,
    FACTOR_LEAST_FILM_THICKNESS,
    FACTOR_FILM_THICKNESS,
    FACTOR_DIFFUSE_TRANSMISSION,
    /* These are 1 if the material names such a texture, which may turn out to be missing. */
    FACTOR_NAMES_EMISSIVE_TEXTURE,
    FACTOR_NAMES_METALLIC_TEXTURE,
    FACTOR_COUNT,
};

#define USUAL_IOR 1.5f

/* Sets the numbers of a Material that has its model, alpha mode and textures, and takes off the
 * textures of the layers that are not there. */
void gltf_apply_factors(const double *factors, void *target);
