/* What can be set on the things in a scene, with the calls of editing.h. */
#ifndef HELIOGRAPH_PROPERTIES_H
#define HELIOGRAPH_PROPERTIES_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum HelioKind {
    HELIO_KIND_NONE,
    HELIO_KIND_MODEL,  /* A group of objects, materials and lights, with one transform. */
    HELIO_KIND_OBJECT, /* A mesh or an analytic shape, which shows one material. */
    HELIO_KIND_MATERIAL,
    HELIO_KIND_LIGHT,
} HelioKind;

/* Names and meanings are those of a scene file, but its material's `color` is `base_color` here.
 * Colours are linear, angles are in degrees, a flag is 0 or 1, and a choice is its index. */
typedef enum HelioProperty {
    /* Models, objects and lights. A part has one of these flags only while its model has it too. */
    HELIO_PROPERTY_VISIBLE,
    HELIO_PROPERTY_VISIBLE_TO_CAMERA, /* Without it, a thing still emits, reflects and shades. */
    HELIO_PROPERTY_CASTS_SHADOW,

    /* Lights. */
    HELIO_PROPERTY_TYPE, /* A HelioLightType. An area light can only become another area light. */
    HELIO_PROPERTY_COLOR,
    HELIO_PROPERTY_INTENSITY, /* Candela; lux for a directional light; radiance for an area. */
    HELIO_PROPERTY_POSITION,
    HELIO_PROPERTY_DIRECTION, /* That the light travels in. */
    HELIO_PROPERTY_LOOK_AT,   /* Sets the direction, from where the light now is. */
    HELIO_PROPERTY_RADIUS,    /* Of a point or spot light. For an area light, half its size. */
    HELIO_PROPERTY_RANGE,     /* Where a point or spot light has faded to nothing; 0 for never. */
    HELIO_PROPERTY_ATTENUATION,
    HELIO_PROPERTY_INNER_ANGLE, /* It counts as the outer angle while it is larger. */
    HELIO_PROPERTY_OUTER_ANGLE,
    HELIO_PROPERTY_SIZE, /* The width and height of an area light. A sphere takes the width. */
    HELIO_PROPERTY_UP,   /* Which way an area light's height runs. */

    /* Materials. */
    HELIO_PROPERTY_BASE_COLOR,
    HELIO_PROPERTY_ALPHA,
    /* Opaque, mask or blend. Until it is set, opaque turns into blend while the alpha is under 1.
     * Unless a file gave the material, so does an alpha in its texture or its mesh's colours. */
    HELIO_PROPERTY_ALPHA_MODE,
    HELIO_PROPERTY_ALPHA_CUTOFF,
    HELIO_PROPERTY_EMISSION,
    HELIO_PROPERTY_EMITS_FROM_BACK,
    HELIO_PROPERTY_DOUBLE_SIDED, /* Otherwise the camera sees through its back. */
    HELIO_PROPERTY_NORMAL_SCALE,
    HELIO_PROPERTY_ROUGHNESS,
    HELIO_PROPERTY_IOR,
    HELIO_PROPERTY_SPECULAR_COLOR,
    HELIO_PROPERTY_PRIORITY,
    /* Only the principled model has the rest. */
    HELIO_PROPERTY_UNLIT,
    HELIO_PROPERTY_METALLIC,
    HELIO_PROPERTY_SPECULAR,
    HELIO_PROPERTY_TRANSMISSION,
    HELIO_PROPERTY_SOLID,
    HELIO_PROPERTY_ABSORPTION,
    HELIO_PROPERTY_DISPERSION,
    HELIO_PROPERTY_CLEARCOAT,
    HELIO_PROPERTY_CLEARCOAT_ROUGHNESS,
    HELIO_PROPERTY_CLEARCOAT_NORMAL_SCALE,
    HELIO_PROPERTY_SHEEN_COLOR,
    HELIO_PROPERTY_SHEEN_ROUGHNESS,
    HELIO_PROPERTY_ANISOTROPY,
    HELIO_PROPERTY_ANISOTROPY_ROTATION,
    HELIO_PROPERTY_IRIDESCENCE,
    HELIO_PROPERTY_IRIDESCENCE_IOR,
    HELIO_PROPERTY_IRIDESCENCE_THICKNESS,
    HELIO_PROPERTY_DIFFUSE_TRANSMISSION,
    HELIO_PROPERTY_DIFFUSE_TRANSMISSION_COLOR,
    /* glTF's older model: the specular colour stands in for metallic, specular and ior. */
    HELIO_PROPERTY_SPECULAR_GLOSSINESS,
    HELIO_PROPERTY_COUNT,
} HelioProperty;

typedef enum HelioPropertyType {
    HELIO_PROPERTY_IS_NUMBERS,
    HELIO_PROPERTY_IS_WHOLE,
    HELIO_PROPERTY_IS_FLAG,
    HELIO_PROPERTY_IS_CHOICE,
} HelioPropertyType;

typedef struct HelioPropertyInfo {
    const char *name; /* Such as "base_color". */
    uint32_t kinds;   /* The bit 1 << kind, for each HelioKind that has it. */
    HelioPropertyType type;
    uint32_t count;             /* Of its numbers: from 1 to 3. */
    double least, most;         /* Of each number. */
    const char *const *choices; /* The names of a choice's values, ending with NULL. */
} HelioPropertyInfo;

/* NULL past the last property. */
HELIO_API const HelioPropertyInfo *helio_property_info(HelioProperty property);

/* A texture multiplies the value of the same name, using the channels that glTF does. */
typedef enum HelioTextureSlot {
    HELIO_TEXTURE_BASE_COLOR,         /* RGB, and alpha in A. */
    HELIO_TEXTURE_METALLIC_ROUGHNESS, /* B and G. */
    HELIO_TEXTURE_NORMAL,             /* Tangent space, with +Y toward the top of the image. */
    HELIO_TEXTURE_EMISSION,
    HELIO_TEXTURE_SPECULAR, /* A. */
    HELIO_TEXTURE_SPECULAR_COLOR,
    HELIO_TEXTURE_TRANSMISSION, /* R. */
    HELIO_TEXTURE_CLEARCOAT_NORMAL,
    HELIO_TEXTURE_CLEARCOAT,           /* R. */
    HELIO_TEXTURE_CLEARCOAT_ROUGHNESS, /* G. */
    HELIO_TEXTURE_SHEEN_COLOR,
    HELIO_TEXTURE_SHEEN_ROUGHNESS,       /* A. */
    HELIO_TEXTURE_ANISOTROPY,            /* A direction in RG, and the strength in B. */
    HELIO_TEXTURE_IRIDESCENCE,           /* R. */
    HELIO_TEXTURE_IRIDESCENCE_THICKNESS, /* G. */
    HELIO_TEXTURE_DIFFUSE_TRANSMISSION,  /* A. */
    HELIO_TEXTURE_DIFFUSE_TRANSMISSION_COLOR,
    HELIO_TEXTURE_SPECULAR_GLOSSINESS, /* RGB and A. */
    HELIO_TEXTURE_COUNT,
} HelioTextureSlot;

/* Such as "base_color". NULL past the last slot. */
HELIO_API const char *helio_texture_slot_name(HelioTextureSlot slot);

#ifdef __cplusplus
}
#endif

#endif
