/* What a change of settings invalidates. */
#include "settings/settings.h"
#include "settings/value.h"

static bool differs(const HelioSetting *setting, const void *a, const void *b)
{
    if (setting->type == HELIO_TYPE_TEXT || setting->path)
        return true; /* Its text cannot be compared, so it always counts as changed. */
    if (setting->kind &&
        MEMBER_AT(uint32_t, a, setting->kind) != MEMBER_AT(uint32_t, b, setting->kind))
        return true;
    if (setting->given && (setting_is_unset(setting, a) || setting_is_unset(setting, b)))
        return setting_is_unset(setting, a) != setting_is_unset(setting, b);
    if (setting->type == HELIO_TYPE_UINT64)
        return MEMBER_AT(uint64_t, a, setting->offset) != MEMBER_AT(uint64_t, b, setting->offset);
    for (uint32_t i = 0; i < setting->count; i++)
        if (setting_number(setting, a, i) != setting_number(setting, b, i))
            return true;
    return false;
}

uint32_t settings_changes(const HelioRenderOptions *before, const HelioRenderOptions *after)
{
    uint32_t changes = 0;
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++)
        if ((setting->changes & ~changes) && differs(setting, before, after))
            changes |= setting->changes;
    /* Whitted shading has materials of its own. */
    if ((before->integrator == HELIO_INTEGRATOR_WHITTED) !=
        (after->integrator == HELIO_INTEGRATOR_WHITTED))
        changes |= CHANGE_MATERIALS;
    /* The shadow catcher lies under whatever the camera frames. */
    if (after->world.ground &&
        before->camera.frames_whole_animation != after->camera.frames_whole_animation)
        changes |= CHANGE_POSES;
    return changes;
}
