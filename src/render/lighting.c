#include "render/lighting.h"

#include "base/hash.h"
#include "render/renderer.h"

#define DIMMEST_HIGHLIGHT 0.03f /* Below it, an 8-bit picture is black. */
#define METERED_HIGHLIGHT 0.8f
#define STUDIO_VANISHING_STOPS (-3.0f) /* At this exposure, the studio's sky is nearly black. */

#define MANY_SURVEYS 16U

/* In half stops, so that both devices agree and the figure is easy to pass on. */
float exposure_for_highlight(float radiance)
{
    return 0.5f * roundf(2.0f * log2f(METERED_HIGHLIGHT / radiance));
}

static bool update_survey(HelioRenderer *renderer, SceneState *state,
                          const HelioRenderOptions *options, bool may_enter, HelioError *error)
{
    const HelioWorldOptions *world = &options->world;
    const uint64_t facts[] = {state->scene->revision,         options->integrator,
                              options->techniques.lobe,       world->clay,
                              world->ignores_punctual_lights, world->up_axis};
    const uint64_t inputs =
        hash_bytes(hash_bytes(0, facts, sizeof facts), world->clay_color, sizeof world->clay_color);
    if (state->survey_inputs == inputs && (state->survey_may_enter || !may_enter))
        return true;
    const bool ok = survey_scene(renderer, state, options, may_enter, &state->survey, error);
    state->survey_may_enter = may_enter;
    renderer->surveys.repeats += state->survey.was_probed && state->survey_inputs != 0;
    state->survey_inputs = ok ? inputs : 0;
    return ok;
}

/* With an environment, the picture never counts as black, and counts as white only if enough of it
 * is, because a lamp may glare on its own shade. */
float meter_exposure(const Survey *survey, HelioEnvironmentKind environment)
{
    const float highlight = survey->highlight;
    const bool has_no_sky = environment == HELIO_ENVIRONMENT_NONE;
    const bool is_black =
        has_no_sky && survey->can_brighten && highlight > 0.0f && highlight < DIMMEST_HIGHLIGHT;
    const bool is_white =
        survey->can_darken && highlight > WHITE_RADIANCE && (has_no_sky || survey->is_washed_out);
    return is_black || is_white ? exposure_for_highlight(highlight) : 0.0f;
}

/* Lights that would outshine the studio until it could not be seen get none. */
static HelioEnvironmentKind choose_environment(const Survey *survey)
{
    const bool outshines_studio =
        meter_exposure(survey, HELIO_ENVIRONMENT_STUDIO) <= STUDIO_VANISHING_STOPS;
    return survey->lights_itself || outshines_studio ? HELIO_ENVIRONMENT_NONE
                                                     : HELIO_ENVIRONMENT_STUDIO;
}

void lighting_report(const Lighting *lighting, const HelioRenderOptions *options)
{
    if (options->world.environment == HELIO_ENVIRONMENT_AUTO && options->world.lamp_count == 0)
        log_write(&options->log, HELIO_LOG_NOTE, "lit by %s; --env chooses another environment",
                  lighting->environment == HELIO_ENVIRONMENT_NONE ? "the scene's own lights"
                                                                  : "the built-in studio");
    if (lighting->exposure != 0.0f)
        log_write(&options->log, HELIO_LOG_NOTE,
                  "exposure %+g, metered because the scene's lights would leave the picture %s; "
                  "--exposure chooses another",
                  lighting->exposure, lighting->exposure > 0.0f ? "black" : "white");
    if (lighting->enters_room)
        log_write(&options->log, HELIO_LOG_NOTE,
                  "the camera stands inside, since the scene is a closed room; --eye moves it");
}

void lighting_report_surveys(SurveyCount *surveys, const HelioLog *log)
{
    if (surveys->repeats < MANY_SURVEYS || surveys->was_reported || !log->write)
        return;
    surveys->was_reported = true;
    log_write(log, HELIO_LOG_NOTE,
              "after each edit, a scene with lights is rendered in small to choose its environment "
              "and exposure; naming both saves that time");
}

bool choose_lighting(HelioRenderer *renderer, SceneState *state, const HelioRenderOptions *options,
                     Lighting *out, HelioError *error)
{
    const bool is_automatic = options->world.environment == HELIO_ENVIRONMENT_AUTO;
    /* Naming the choice that would have been made must give the same picture. */
    const bool may_enter = state->scene->cameras.count == 0 && !state->is_packed &&
                           !options->camera.has_eye &&
                           (is_automatic || (options->world.environment == HELIO_ENVIRONMENT_NONE &&
                                             state->scene->settings.render.meters_exposure));
    /* Whoever gives lamps has lit the scene, so it gets no studio and no metering. */
    const bool has_lamps = options->world.lamp_count > 0;
    const bool needs_survey =
        (may_enter || (!has_lamps && (is_automatic || options->meters_exposure))) &&
        options->integrator != HELIO_INTEGRATOR_NORMALS;
    if (needs_survey && !update_survey(renderer, state, options, may_enter, error))
        return false;
    const Survey survey = needs_survey ? state->survey : (Survey){0};
    out->environment = options->world.environment;
    if (is_automatic)
        out->environment = has_lamps ? HELIO_ENVIRONMENT_NONE : choose_environment(&survey);
    out->exposure =
        options->meters_exposure && !has_lamps ? meter_exposure(&survey, out->environment) : 0.0f;
    out->enters_room = may_enter && survey.standpoint.is_closed;
    out->eye = survey.standpoint.eye;
    return true;
}

void lighting_apply(const Lighting *lighting, HelioRenderOptions *options)
{
    options->world.environment = lighting->environment;
    if (lighting->enters_room) {
        options->camera.has_eye = true;
        point_to_array(lighting->eye, options->camera.eye);
    }
}
