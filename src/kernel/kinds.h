/* Names that the scene description and the kernel share. */
#pragma once

/* Shapes are centred on the origin and one unit across. Flat ones lie in y = 0 and face +Y. */
typedef enum GeometryKind {
    GEOMETRY_MESH,
    GEOMETRY_SPHERE,
    GEOMETRY_BOX,
    GEOMETRY_RECTANGLE,
    GEOMETRY_DISC,
    GEOMETRY_PLANE, /* Infinite. */
} GeometryKind;

/* The points of a cloud are sorted so that each run of this many lies close together. */
#define CAPSULE_RUN 8U

typedef enum MaterialKind {
    MATERIAL_PRINCIPLED, /* glTF's model, which covers Lambert, plastic, metal and glass. */
    MATERIAL_OREN_NAYAR,
    MATERIAL_MIRROR,
    MATERIAL_REFRACTION, /* Reflects only past the critical angle. */
    MATERIAL_PHONG,
    MATERIAL_BLINN,
    MATERIAL_MICROFACET,  /* Torrance-Sparrow, over the Blinn-Phong distribution. */
    MATERIAL_CHOSEN_LOBE, /* One of the three above, chosen by the `lobe` setting. */
    MATERIAL_WARD,
    MATERIAL_WHITTED, /* Ambient, diffuse, specular and reflected terms. */
    MATERIAL_MIX,
} MaterialKind;

#define MAX_MIX_PARTS 4

typedef enum AlphaMode {
    ALPHA_OPAQUE,
    ALPHA_MASK,
    ALPHA_BLEND,
} AlphaMode;

/* Each texture multiplies the material's value of the same name. Channels are glTF's. */
typedef enum TextureSlot {
    SLOT_COLOR,              /* RGB, and alpha in A. */
    SLOT_METALLIC_ROUGHNESS, /* B and G. */
    SLOT_NORMAL,             /* Tangent space, with +Y toward the top of the image. */
    SLOT_EMISSION,
    SLOT_SPECULAR, /* A. */
    SLOT_SPECULAR_COLOR,
    SLOT_TRANSMISSION, /* R. */
    SLOT_CLEARCOAT_NORMAL,
    SLOT_CLEARCOAT,           /* R. */
    SLOT_CLEARCOAT_ROUGHNESS, /* G. */
    SLOT_SHEEN_COLOR,
    SLOT_SHEEN_ROUGHNESS,       /* A. */
    SLOT_ANISOTROPY,            /* A direction in RG, and the strength in B. */
    SLOT_IRIDESCENCE,           /* R. */
    SLOT_IRIDESCENCE_THICKNESS, /* G, from the thinnest film to the thickest. */
    SLOT_DIFFUSE_TRANSMISSION,  /* A. */
    SLOT_DIFFUSE_TRANSMISSION_COLOR,
    SLOT_SPECULAR_GLOSSINESS, /* RGB and A. */
    SLOT_COUNT,
    FIRST_LAYER_SLOT = SLOT_CLEARCOAT_NORMAL,
} TextureSlot;

typedef enum WrapMode {
    WRAP_REPEAT,
    WRAP_CLAMP,
    WRAP_MIRROR,
} WrapMode;

typedef enum LightKind {
    LIGHT_POINT,
    LIGHT_SPOT,
    LIGHT_DIRECTIONAL,
} LightKind;
