#include "scene/driver.h"

#include "scene/curve.h"

#include <assert.h>
#include <string.h>

static void sample_values(const Scene *scene, const Driver *driver, double time,
                          double values[MAX_DRIVER_VALUES])
{
    memcpy(values, driver->values, sizeof driver->values);
    for (uint32_t i = 0; i < driver->channels.count; i++) {
        const Channel *channel = &scene->channels.items[driver->channels.first + i];
        const Curve *curve = &scene->curves.items[channel->curve];
        curve_sample(curve, time, 0, curve->width, &values[channel->first_value]);
    }
}

static void copy_fixed_words(const Driver *driver, void *to, const void *from)
{
    for (size_t word = 0; word < MAX_DRIVEN_WORDS; word++) {
        if (driver->fixed_words[word / 64] >> word % 64 & 1U)
            memcpy((char *)to + 4 * word, (const char *)from + 4 * word, 4);
    }
}

void driver_apply(const Scene *scene, uint32_t driver, double time, void *target)
{
    if (driver == 0)
        return;
    const Driver *own = &scene->drivers.items[driver - 1];
    double values[MAX_DRIVER_VALUES];
    sample_values(scene, own, time, values);
    uint32_t fixed[MAX_DRIVEN_WORDS];
    copy_fixed_words(own, fixed, target);
    own->apply(values, target);
    copy_fixed_words(own, target, fixed);
}

void driver_fix(Scene *scene, uint32_t driver, size_t offset, size_t size)
{
    static_assert(sizeof(Material) <= MAX_DRIVEN_WORDS * sizeof(uint32_t), "the largest target");
    for (size_t word = offset / 4; driver != 0 && 4 * word < offset + size; word++)
        scene->drivers.items[driver - 1].fixed_words[word / 64] |= 1ULL << word % 64;
}

static bool is_switched_on(const Scene *scene, const VisibilityTrack *visibility, double time)
{
    double value = 0.0;
    curve_sample(&scene->curves.items[visibility->curve], time, 0, 1, &value);
    return value != 0.0;
}

bool visibility_at(const Scene *scene, uint32_t visibility, double time)
{
    while (visibility != 0) {
        const VisibilityTrack *own = &scene->visibilities.items[visibility - 1];
        if (!is_switched_on(scene, own, time))
            return false;
        visibility = own->parent;
    }
    return true;
}

static bool values_differ(const Scene *scene, const Driver *driver, double from, double to)
{
    double before[MAX_DRIVER_VALUES];
    double after[MAX_DRIVER_VALUES];
    sample_values(scene, driver, from, before);
    sample_values(scene, driver, to, after);
    for (int i = 0; i < MAX_DRIVER_VALUES; i++) {
        if (before[i] != after[i])
            return true;
    }
    return false;
}

uint32_t drivers_changes_between(const Scene *scene, double from, double to)
{
    uint32_t changes = 0;
    for (size_t i = 0; i < scene->drivers.count; i++) {
        const Driver *driver = &scene->drivers.items[i];
        if ((driver->changes & ~changes) && values_differ(scene, driver, from, to))
            changes |= driver->changes;
    }
    for (size_t i = 0; i < scene->visibilities.count; i++) {
        const VisibilityTrack *visibility = &scene->visibilities.items[i];
        /* A compiled material depends on whether the meshes that show it have tangents. */
        if (is_switched_on(scene, visibility, from) != is_switched_on(scene, visibility, to))
            return changes | CHANGE_POSES | CHANGE_MATERIALS | CHANGE_LIGHTS;
    }
    return changes;
}

bool scene_has_driven_materials(const Scene *scene)
{
    for (size_t i = 0; i < scene->drivers.count; i++) {
        if (scene->drivers.items[i].changes & CHANGE_MATERIALS)
            return true;
    }
    return false;
}
