#include "render/identity.h"

#include "denoise/history.h"
#include "settings/settings.h"

#include <inttypes.h>
#include <stdio.h>

HelioInputs identity_of_inputs(const Scene *scene, const CompiledScene *compiled,
                               HelioEnvironmentKind environment)
{
    return (HelioInputs){
        .scene_hash = helio_scene_hash(scene),
        .environment_hash =
            environment >= HELIO_ENVIRONMENT_FILE ? compiled->environment_source.hash : 0,
        .picture_revision = PICTURE_REVISION,
    };
}

char *identity_of_picture(const HelioInputs *inputs, const HelioRenderOptions *options,
                          const Film *film, HelioError *error)
{
    char *settings =
        helio_identity(&(HelioSceneSettings){.render = *options}, HELIO_SETTING_SAMPLES, error);
    /* Each frame's samples follow on from the last one's, so a frame cannot be given more. */
    const HelioHistory *history = options->cleaning.history;
    /* With no lamps there is no line, as in the checkpoints of releases that had none. */
    char lamps[32] = "";
    if (options->world.lamp_count > 0)
        snprintf(lamps, sizeof lamps, "lamps=%016" PRIx64 "\n", lamps_hash(&options->world));
    char *text = NULL;
    if (settings &&
        asprintf(&text,
                 "picture-revision=%d\nscene-hash=%016" PRIx64
                 "\ndevice-kind=%d\n%senv-hash=%016" PRIx64 "\nhas-guides=%d\nsequence=%u+%u\n%s",
                 PICTURE_REVISION, inputs->scene_hash, film->device->methods->kind, settings,
                 inputs->environment_hash, film->buffers[FILM_GUIDES] != NULL,
                 history_next_sample(history), history ? options->samples : 0, lamps) < 0) {
        text = NULL;
        (void)error_out_of_memory(error);
    }
    free(settings);
    return text;
}

bool identities_differ(const char *a, const char *b, HelioSettingText *what)
{
    static const char *const phrases[][2] = {
        {"picture-revision", "release, whose pictures differ"},
        {"scene-hash", "scene, or another version of its files"},
        {"device-kind", "kind of device (CPU or GPU)"},
        {"env-hash", "environment, or another version of its file or array"},
        {"lamps", "set of lamps"},
        {"has-guides", "choice of --denoise or --temporal"},
        {"sequence", "choice of --temporal, or of its first frame or --spp"},
    };
    HelioSettingText name;
    if (!helio_identities_differ(a, b, &name))
        return false;
    snprintf(what->text, sizeof what->text, "%.100s setting", name.text);
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (strcmp(name.text, phrases[i][0]) == 0)
            snprintf(what->text, sizeof what->text, "%s", phrases[i][1]);
    }
    return true;
}
