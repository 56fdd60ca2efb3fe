/* The features that a scene can need of the kernel. A build that defines KERNEL_FEATURES as a
 * subset leaves out the code for the rest, and so uses fewer registers. Every subset that covers a
 * scene gives the same bits. */
#pragma once

#define FEATURE_LIGHT_SAMPLING 0x001U
#define FEATURE_ENVIRONMENT_MAP 0x002U
#define FEATURE_PUNCTUAL_LIGHTS 0x004U
#define FEATURE_TEXTURES 0x008U   /* With alpha and vertex colours. */
#define FEATURE_PRINCIPLED 0x010U /* Any principled lobe other than Lambert's. */
#define FEATURE_CLASSIC 0x020U    /* The other kinds of material. */
#define FEATURE_SHAPES 0x040U
#define FEATURE_INSTANCES 0x080U
#define FEATURE_MOTION 0x100U
#define FEATURE_SHADOWLESS 0x200U
#define FEATURE_WHITTED 0x400U
#define FEATURE_NO_BVH 0x800U
#define FEATURE_LIGHT_TREE 0x1000U
/* Guides, variances, stopped pixels, the clamp and the radiance cache. */
#define FEATURE_DENOISING 0x2000U
/* Clearcoat and the other LAYER_ flags, and UV sets past the first. */
#define FEATURE_LAYERS 0x4000U
#define FEATURE_SAMPLED_EMITTERS 0x8000U
#define FEATURE_VERTEX_NORMALS 0x10000U
#define FEATURE_SHADOW_CATCHER 0x20000U /* It needs FEATURE_DENOISING too. */
#define FEATURE_TRANSMISSION 0x40000U   /* Light that passes through surfaces, and media. */
#define FEATURE_CLIPPING 0x80000U       /* A camera with a near or a far plane. */
#define FEATURE_DEEP_TEXTURES 0x100000U /* Of 16-bit or float samples. */
#define FEATURE_CULLING 0x200000U       /* Single-sided materials, and unseen objects. */
#define FEATURE_CAPSULES 0x400000U      /* Points and lines. It needs FEATURE_INSTANCES too. */
#define FEATURE_LAMPS                                                                              \
    0x800000U /* The render's own lights. It needs FEATURE_LIGHT_SAMPLING too.                     \
               */

/* The tiers that are built. */
#define FEATURES_SKY                                                                               \
    (FEATURE_LIGHT_SAMPLING | FEATURE_ENVIRONMENT_MAP | FEATURE_VERTEX_NORMALS |                   \
     FEATURE_CLIPPING | FEATURE_CULLING)
#define FEATURES_DIFFUSE (FEATURES_SKY | FEATURE_SAMPLED_EMITTERS)
#define FEATURES_SURFACE                                                                           \
    (FEATURES_SKY | FEATURE_PUNCTUAL_LIGHTS | FEATURE_TEXTURES | FEATURE_PRINCIPLED)
#define FEATURES_LIT                                                                               \
    (FEATURES_SURFACE | FEATURE_SAMPLED_EMITTERS | FEATURE_LIGHT_TREE | FEATURE_DENOISING)
#define FEATURES_LAMPS (FEATURES_LIT | FEATURE_LAMPS)
#define FEATURES_GLASS (FEATURES_LIT | FEATURE_TRANSMISSION)
#define FEATURES_SHADOW_CATCHER (FEATURES_GLASS | FEATURE_SHADOW_CATCHER)
#define FEATURES_LAYERED (FEATURES_GLASS | FEATURE_LAYERS)
#define FEATURES_SHAPES (FEATURES_LIT | FEATURE_CLASSIC | FEATURE_SHAPES | FEATURE_INSTANCES)
#define FEATURES_INSTANCES (FEATURES_LIT | FEATURE_INSTANCES)
#define FEATURES_PRINCIPLED_SHAPES (FEATURES_INSTANCES | FEATURE_SHAPES)
#define FEATURES_GLASS_SHAPES (FEATURES_SHAPES | FEATURE_TRANSMISSION)
#define FEATURES_UNLAYERED                                                                         \
    (FEATURES_NO_CAPSULES & ~(FEATURE_LAYERS | FEATURE_SHADOW_CATCHER | FEATURE_DEEP_TEXTURES))
#define FEATURES_NO_CAPSULES (FEATURES_ALL & ~(FEATURE_CAPSULES | FEATURE_LAMPS))
#define FEATURES_ALL 0xffffffU

/* The CPU's lockstep shader is opt-in, so that it cannot silently skip a new feature. It takes only
 * materials whose features are all in the first list, and is compiled with the second. It runs only
 * in scenes whose features are all in the third, which adds the features that belong to other
 * materials or are handled before or after shading. */
#define FEATURES_LOCKSTEP_MATERIALS (FEATURE_TEXTURES | FEATURE_PRINCIPLED)
#define FEATURES_LOCKSTEP                                                                          \
    (FEATURES_LOCKSTEP_MATERIALS | FEATURES_DIFFUSE | FEATURE_PUNCTUAL_LIGHTS |                    \
     FEATURE_LIGHT_TREE | FEATURE_DENOISING | FEATURE_SHADOWLESS | FEATURE_LAMPS)
#define FEATURES_BESIDE_LOCKSTEP                                                                   \
    (FEATURES_LOCKSTEP | FEATURE_CLASSIC | FEATURE_LAYERS | FEATURE_TRANSMISSION |                 \
     FEATURE_SHAPES | FEATURE_INSTANCES | FEATURE_MOTION | FEATURE_NO_BVH |                        \
     FEATURE_SHADOW_CATCHER | FEATURE_DEEP_TEXTURES | FEATURE_CAPSULES)

/* In the CPU's largest tier, rarely used functions are not inlined, and the common case of a loop
 * gets its own copy, so that rare features do not slow other scenes. On the GPU, both calls and
 * copies cost more than they save. */
#ifdef __CUDACC__
#define HELIO_KERNEL_RARE HELIO_KERNEL
#define KERNEL_COPIES_COMMON_CASES false
#else
#define HELIO_KERNEL_RARE static __attribute__((noinline, unused))
#define KERNEL_COPIES_COMMON_CASES KERNEL_HAS(FEATURE_CLASSIC)
#endif

#ifndef KERNEL_FEATURES
#define KERNEL_FEATURES FEATURES_ALL
#endif

/* Whether a GPU tier gives each path a world of its own. Otherwise the one scene is among the
 * kernel's parameters, which take neither registers nor loads. */
#ifndef TIER_HAS_WORLDS
#define TIER_HAS_WORLDS 0
#endif

/* Whether this build has the code for any of `wanted`. It is a compile-time constant. */
#define KERNEL_HAS(wanted) ((KERNEL_FEATURES & (wanted)) != 0)

#define SCENE_USES(scene, wanted) ((KERNEL_FEATURES & (wanted) & (scene)->features) != 0)
