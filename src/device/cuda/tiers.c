#include "device/cuda/tiers.h"

/* Smallest first, each with the settings that were fastest on an H100. Sorting pays only where
 * materials run different code. The last tier has every feature and kernel. */
static const TunedTier tiers[] = {
    {&gpu_tier_plain, .megakernel_idle_lanes = 13},
    {&gpu_tier_culling, .megakernel_idle_lanes = 13},
    {&gpu_tier_diffuse, .megakernel_idle_lanes = 20},
    {&gpu_tier_surface, .megakernel_idle_lanes = 30},
    {&gpu_tier_lit, .megakernel_idle_lanes = 30},
    {&gpu_tier_lamps, .megakernel_idle_lanes = 30},
    {.kernels = &gpu_tier_glass},
    {&gpu_tier_layered, .sorts = true},
    {&gpu_tier_shapes, .megakernel_idle_lanes = 30, .sorts = true},
    {&gpu_tier_glass_shapes, .sorts = true},
    {&gpu_tier_unlayered, .sorts = true},
    {.kernels = &gpu_tier_shadow_catcher},
    {&gpu_tier_no_capsules, .sorts = true},
    {&gpu_tier_full, .megakernel_idle_lanes = 30, .sorts = true},
    {0},
};

static const TunedTier world_tiers[] = {
    {.kernels = &gpu_tier_worlds_lit},
    {&gpu_tier_worlds_instances, .megakernel_idle_lanes = 30},
    {.kernels = &gpu_tier_worlds_shapes},
    {&gpu_tier_worlds_full, .sorts = true},
    {0},
};

/* The first tier from `tier` on that has all the scene's features, or the end of the table. */
static const TunedTier *find_tier(const KernelScene *scene, const TunedTier *tier)
{
    while (tier->kernels && (scene->features & ~tier->kernels->features))
        tier++;
    return tier;
}

const TunedTier *tier_for_scene(const KernelScene *scene)
{
    return find_tier(scene, scene->worlds ? world_tiers : tiers);
}

const TunedTier *tier_for_megakernel(const KernelScene *scene)
{
    const TunedTier *tier = tier_for_scene(scene);
    while (tier->kernels && !tier->kernels->megakernel)
        tier = find_tier(scene, tier + 1);
    return tier->kernels ? tier : NULL;
}

const void *tier_pixel_kernel(const KernelScene *scene, PixelKernelKind kind)
{
    if (kind == PIXEL_TRAIN_CACHE) {
        const TunedTier *tier = find_tier(scene, tiers);
        while (!tier->kernels->train_cache)
            tier = find_tier(scene, tier + 1);
        return tier->kernels->train_cache;
    }
    const uint32_t features = scene->features & ~FEATURE_LAMPS; /* No pass shows them. */
    if (kind == PIXEL_TRACE_PASS && !(features & ~gpu_passes_surface.features))
        return gpu_passes_surface.kernel;
    if (kind == PIXEL_TRACE_PASS && !(features & ~gpu_passes_instances.features))
        return gpu_passes_instances.kernel;
    return gpu_pixel_kernels[kind];
}
