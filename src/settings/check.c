/* Checking the typed structs, which C callers fill without going through the table. */
#include "base/error.h"
#include "settings/settings.h"
#include "settings/value.h"

static bool refuse(const HelioSetting *setting, double number, HelioError *error)
{
    HelioSettingText held = {""};
    setting_append_numbers(&held, &number, 1, ',', setting->type == HELIO_TYPE_FLOAT);
    return error_set(error, HELIO_BAD_ARGUMENT, "%s is %s; it must be %s", setting->name, held.text,
                     helio_setting_describe(setting).text);
}

static bool check_setting(const HelioSetting *setting, const void *values, HelioError *error)
{
    const bool takes_numbers = setting_takes_numbers(setting);
    if (setting->kind || (setting->type == HELIO_TYPE_UINT32 && !takes_numbers)) {
        const uint32_t kind =
            MEMBER_AT(uint32_t, values, setting->kind ? setting->kind : setting->offset);
        if (kind >= setting_word_count(setting) + takes_numbers + (setting->path != 0) &&
            !setting_holds_array(setting, values))
            return refuse(setting, kind, error);
    }
    if (setting->low >= setting->high || (!setting->given && setting_is_unset(setting, values)))
        return true;
    for (uint32_t i = 0; i < setting->count; i++) {
        const double number = setting_number(setting, values, i);
        /* A 0 may stand for a word. */
        if (!setting_is_in_range(setting, number) &&
            !(number == 0.0 && setting_word_count(setting) > 0))
            return refuse(setting, number, error);
    }
    return true;
}

/* `machine` is HELIO_SETTING_MACHINE for the rows that have that flag, or 0 for the others. */
static bool check_settings(const HelioRenderOptions *options, uint32_t machine, HelioError *error)
{
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++)
        if (setting_is_render_option(setting) &&
            (setting->flags & HELIO_SETTING_MACHINE) == machine &&
            !check_setting(setting, options, error))
            return false;
    return true;
}

bool device_options_check(const HelioDeviceOptions *device, HelioError *error)
{
    const uint64_t threads = (uint64_t)device->block[0] * device->block[1];
    if (threads > HELIO_MAX_BLOCK_THREADS || (!threads && (device->block[0] || device->block[1])))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the number of threads in a block is %ju; it must be from 1 to %u",
                         (uintmax_t)threads, HELIO_MAX_BLOCK_THREADS);
    return check_settings(&(HelioRenderOptions){.device = *device}, HELIO_SETTING_MACHINE, error);
}

/* A message about values that are each in range but do not go together, or NULL. */
static const char *find_contradiction(const HelioRenderOptions *options)
{
    const HelioCameraOptions *camera = &options->camera;
    if (options->world.environment == HELIO_ENVIRONMENT_FILE && !options->world.environment_path)
        return "the environment is a file, but has no path";
    if (options->world.environment == HELIO_ENVIRONMENT_MAP && !options->world.environment_map)
        return "the environment is a map, but `environment_map` is NULL";
    if (options->team.size > 1 && !options->team.sum)
        return "a team needs a function that sums over it";
    if (options->team.rank > 0 && options->team.rank >= options->team.size)
        return "the rank in the team must be less than the team's size";
    if (camera->has_up && camera->up[0] == 0.0 && camera->up[1] == 0.0 && camera->up[2] == 0.0)
        return "the up vector is zero; give it a direction";
    if ((camera->focal[0] == 0.0) != (camera->focal[1] == 0.0))
        return "the focal length in pixels is 0 along one axis; give both fx and fy";
    if (camera->orthographic_height > 0.0 && camera->focal[0] > 0.0)
        return "an orthographic view has no focal length; leave that out, or the height";
    if (camera->orthographic_height > 0.0 && camera->fov_degrees > 0.0)
        return "an orthographic view has no field of view; leave that out, or the height";
    return NULL;
}

static bool check_consistent(const HelioRenderOptions *options, HelioError *error)
{
    const char *contradiction = find_contradiction(options);
    return !contradiction || error_set(error, HELIO_BAD_ARGUMENT, "%s", contradiction);
}

bool render_options_check_member(const HelioRenderOptions *options, const void *member, size_t size,
                                 HelioError *error)
{
    const size_t start = (size_t)((const char *)member - (const char *)options);
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++)
        if (setting->offset - start < size && !check_setting(setting, options, error))
            return false;
    return check_consistent(options, error);
}

bool render_options_check(const HelioRenderOptions *options, HelioError *error)
{
    if (!options)
        return error_set(error, HELIO_BAD_ARGUMENT, "a renderer needs options");
    if (!check_settings(options, 0, error) || !lamps_check(&options->world, error))
        return false;
    const uint64_t pixels = (uint64_t)options->width * options->height;
    if (pixels > HELIO_MAX_IMAGE_PIXELS)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the number of pixels is %ju; it must be from 1 to %u", (uintmax_t)pixels,
                         HELIO_MAX_IMAGE_PIXELS);
    return check_consistent(options, error);
}
