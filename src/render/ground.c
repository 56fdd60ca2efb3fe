#include "render/ground.h"

/* The filter's taps double their spacing each time, so it reaches 30 pixels. */
#define SHADOW_FILTER_LEVELS 4

bool ground_shadow_start(GroundShadow *shadow, Device *device, bool is_filtered, HelioError *error)
{
    *shadow = (GroundShadow){.is_filtered = is_filtered};
    const uint32_t pixels = device_pixel_count(device);
    return !(device->scene->features & FEATURE_GROUND) ||
           (device_allocate(device, &shadow->layers[0], pixels, error) &&
            (!is_filtered || device_allocate(device, &shadow->layers[1], pixels, error)) &&
            device_allocate(device, &shadow->shadowed, pixels, error));
}

/* Each step reads what the last one wrote. */
static bool run_step(const GroundShadow *shadow, Device *device, Sweep *sweep, SweepKind kind,
                     HelioError *error)
{
    ShadowSweep *step = &sweep->of.shadow;
    step->from = step->to;
    step->to = shadow->layers[step->from == shadow->layers[0]];
    return device_sweep(device, sweep, kind, device_pixel_count(device), error);
}

bool ground_shadow_lay(const GroundShadow *shadow, Device *device, const DevelopSweep *develop,
                       HelioError *error)
{
    Sweep sweep = {.of.shadow = {.develop = *develop, .shadowed = shadow->shadowed}};
    bool ok = run_step(shadow, device, &sweep, SWEEP_DEVELOP_SHADOW, error);
    if (ok && shadow->is_filtered)
        ok = run_step(shadow, device, &sweep, SWEEP_POOL_SHADOW, error);
    for (int level = 0; ok && shadow->is_filtered && level < SHADOW_FILTER_LEVELS; level++) {
        sweep.of.shadow.stride = 1 << level;
        ok = run_step(shadow, device, &sweep, SWEEP_FILTER_SHADOW, error);
    }
    return ok && run_step(shadow, device, &sweep, SWEEP_LAY_SHADOW, error);
}
