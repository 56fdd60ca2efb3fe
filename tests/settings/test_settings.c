/* Properties that every row of the table must have, so that a new row is tested as it is added. */
#include "settings/settings.h"
#include "settings/value.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BOTH_SCOPES (HELIO_SETTING_SAMPLES | HELIO_SETTING_OUTPUT)

static void set(HelioSceneSettings *settings, const char *name, const char *text)
{
    HelioError error;
    CHECK_OK(helio_setting_parse(helio_setting_find(name), settings, text, &error), error);
}

/* Numbers within the range, which need all their digits. */
static void choose_numbers(const HelioSetting *setting, double numbers[MAX_SETTING_NUMBERS])
{
    const bool is_real = setting->type == HELIO_TYPE_FLOAT || setting->type == HELIO_TYPE_DOUBLE;
    for (int i = 0; i < MAX_SETTING_NUMBERS; i++)
        numbers[i] = fmax(setting->low, 0.0) + (is_real ? (i + 1) / 7.0 : i + 2);
}

/* The defaults, with another value for this one setting. */
static HelioSceneSettings changed(const HelioSetting *setting)
{
    HelioSceneSettings settings = helio_settings_default();
    double numbers[MAX_SETTING_NUMBERS];
    choose_numbers(setting, numbers);
    int length = 0;
    HelioError error;
    if (setting_takes_numbers(setting)) {
        CHECK_OK(helio_setting_set_numbers(setting, &settings, numbers, setting->count, &error),
                 error);
    } else if (setting->type == HELIO_TYPE_TEXT || setting->type == HELIO_TYPE_PASSES) {
        set(&settings, setting->name, "albedo,depth");
    } else {
        const uint32_t index = setting_find_word(setting, setting->preset) == 0;
        const char *start = setting_word(setting, index, &length);
        char *word = strndup(start, length);
        set(&settings, setting->name, word);
        free(word);
    }
    return settings;
}

static bool same_bytes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(HelioSceneSettings)) == 0;
}

TEST(rows_are_complete_and_named_once)
{
    size_t count = 0;
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++, count++) {
        CHECK_MESSAGE(helio_setting_find(setting->name) == setting, "%s", setting->name);
        CHECK_MESSAGE(setting->help && setting->count >= 1 && setting->count <= MAX_SETTING_NUMBERS,
                      "%s", setting->name);
        CHECK(setting_is_render_option(setting) ||
              !(setting->changes || setting->flags & HELIO_SETTING_SAMPLES));
    }
    CHECK(count >= 59 && !helio_setting_find("nonsense") && !helio_setting_find(NULL));
}

TEST(defaults_are_in_range_and_are_the_presets)
{
    HelioSceneSettings defaults = helio_settings_default();
    HelioError error;
    CHECK_OK(render_options_check(&defaults.render, &error), error);
    CHECK_OK(device_options_check(&defaults.render.device, &error), error);
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++) {
        HelioSettingText buffer;
        const char *text = helio_setting_format(setting, &defaults, &buffer);
        assert_string_equal(text ? text : "unset", setting->preset ? setting->preset : "unset");
    }
}

/* Stored identities may leave out a default, so these must never change. More may be added. */
TEST(the_first_defaults_stay)
{
    static const char first[] =
        "resolution=1280x720\nspp=128\nmax-bounces=64\nseed=0\nfilter=blackman-harris\n"
        "integrator=path\ntime=0\nshutter=0\nfps=24\ntemporal=off\nenv=auto\nenv-strength=1\n"
        "env-rotation=0\nbackground=env\nground=off\ntonemap=neutral\nexposure=0\ngamma=srgb\n"
        "denoise=off\nradiance-cache=off\nlight-sampling=tree\nlight-samples=8\nlobe=phong\n"
        "roulette=on\nantialias=on\n";
    HelioSettingText name = {""};
    CHECK_MESSAGE(!helio_identities_differ(first, "", &name), "%s", name.text);
    CHECK(helio_render_options_default().camera.aperture == -1.0);
}

TEST(every_value_survives_being_written_and_read)
{
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++) {
        const HelioSceneSettings original = changed(setting);
        HelioSceneSettings copy = helio_settings_default();
        CHECK_MESSAGE(!same_bytes(&original, &copy), "%s", setting->name);
        HelioSettingText buffer;
        set(&copy, setting->name, helio_setting_format(setting, &original, &buffer));
        CHECK_MESSAGE(same_bytes(&original, &copy), "%s", setting->name);
    }
    static const char *const cases[][2] = {
        {"seed", "18446744073709551615"}, {"device", "cuda:3"}, {"env", "sky.hdr"},
        {"time", "0.30000000000000004"},  {"gamma", "2.2"},     {"passes", "albedo,id"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        HelioSceneSettings settings = helio_settings_default();
        HelioSettingText buffer;
        set(&settings, cases[i][0], cases[i][1]);
        assert_string_equal(
            helio_setting_format(helio_setting_find(cases[i][0]), &settings, &buffer), cases[i][1]);
    }
}

TEST(a_colour_may_be_written_as_in_css)
{
    HelioSceneSettings settings = helio_settings_default();
    const HelioWorldOptions *world = &settings.render.world;
    set(&settings, "background", "#20Ff00");
    CHECK(world->background == HELIO_BACKGROUND_COLOR);
    CHECK_NEAR(world->background_color[0], 0.0144438, 1e-7);
    CHECK(world->background_color[1] == 1.0f && world->background_color[2] == 0.0f);

    set(&settings, "clay", "#3a9");
    set(&settings, "env", "#33AA99");
    CHECK(world->clay && world->environment == HELIO_ENVIRONMENT_COLOR);
    assert_memory_equal(world->clay_color, world->environment_color, sizeof world->clay_color);

    set(&settings, "env", "#123.hdr");
    CHECK(world->environment == HELIO_ENVIRONMENT_FILE);
    assert_string_equal(world->environment_path, "#123.hdr");
}

TEST(a_wrong_value_is_named_and_changes_nothing)
{
    const HelioSceneSettings defaults = helio_settings_default();
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++) {
        HelioSceneSettings settings = helio_settings_default();
        HelioError error;
        const double wrong[] = {NAN, 2.0 * setting->low - 1e16, 2.0 * setting->high + 1e20};
        for (int i = 0; i < 2 + isfinite(setting->high); i++) {
            const double numbers[] = {wrong[i], wrong[i], wrong[i]};
            CHECK(!helio_setting_set_numbers(setting, &settings, numbers, setting->count, &error));
            CHECK(strncmp(error.message, setting->name, strlen(setting->name)) == 0);
        }
        CHECK(!helio_setting_parse(setting, &settings, "", &error));
        CHECK(setting->type == HELIO_TYPE_TEXT ||
              !helio_setting_parse(setting, &settings, "1,1,1,1", &error));
        CHECK(error.status == HELIO_BAD_ARGUMENT && same_bytes(&settings, &defaults));
    }
    CHECK(!helio_setting_parse(NULL, NULL, NULL, NULL) && !helio_identity(NULL, 0, NULL));
}

TEST(the_typed_structs_are_checked_against_every_range)
{
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++) {
        if (!setting_is_render_option(setting) || setting->type == HELIO_TYPE_BOOL ||
            setting->type == HELIO_TYPE_TEXT || setting->type == HELIO_TYPE_UINT64)
            continue;
        /* These bits are a NaN, or the largest whole number. */
        HelioRenderOptions options = helio_render_options_default();
        memset((char *)&options + (setting->kind ? setting->kind : setting->offset), 0xff,
               setting->type == HELIO_TYPE_DOUBLE ? 8 : 4);
        HelioError error;
        CHECK(!render_options_check(&options, &error) ||
              !device_options_check(&options.device, &error));
        CHECK_CONTAINS(error.message, setting->name);
    }
}

TEST(only_the_rows_of_a_scope_change_its_identity)
{
    const HelioSceneSettings defaults = helio_settings_default();
    for (uint32_t scope = HELIO_SETTING_SAMPLES; scope <= BOTH_SCOPES; scope += 2) {
        char *before = helio_identity(&defaults, scope, NULL);
        for (const HelioSetting *setting = helio_settings(); setting->name; setting++) {
            const HelioSceneSettings settings = changed(setting);
            char *after = helio_identity(&settings, scope, NULL);
            const bool counts = setting->flags & scope;
            CHECK_MESSAGE((strcmp(before, after) != 0) == counts, "%s", setting->name);
            HelioSettingText name = {""};
            CHECK(helio_identities_differ(before, after, &name) == counts);
            assert_string_equal(name.text, counts ? setting->name : "");
            CHECK(helio_identities_differ(after, "", NULL) == counts);
            free(after);
        }
        free(before);
    }
}

TEST(an_identity_holds_no_path_and_no_forged_line)
{
    HelioSceneSettings settings = helio_settings_default();
    set(&settings, "env", "/home/sky.hdr");
    set(&settings, "camera", "a\nseed=1");
    char *identity = helio_identity(&settings, BOTH_SCOPES, NULL);
    CHECK_CONTAINS(identity, "\nenv=file\n");
    CHECK_CONTAINS(identity, "\ncamera=a%0Aseed=1\n");
    free(identity);
    HelioSettingText name;
    CHECK(helio_identities_differ("from-a-later-version=on\n", NULL, &name));
    assert_string_equal(name.text, "from-a-later-version");
}

TEST(a_change_invalidates_what_its_row_says)
{
    const HelioRenderOptions defaults = helio_render_options_default();
    CHECK(settings_changes(&defaults, &defaults) == 0);
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++) {
        const HelioRenderOptions options = changed(setting).render;
        const bool is_whitted = options.integrator == HELIO_INTEGRATOR_WHITTED;
        const uint32_t expected = setting->changes | (is_whitted ? CHANGE_MATERIALS : 0);
        CHECK_MESSAGE(settings_changes(&defaults, &options) == expected, "%s", setting->name);
        CHECK_MESSAGE(settings_changes(&options, &defaults) == expected, "%s", setting->name);
    }
    HelioRenderOptions before = defaults;
    before.world.ground = true;
    HelioRenderOptions after = before;
    after.world.clay_color[0] = 0.5f;
    after.integrator = HELIO_INTEGRATOR_NORMALS;
    CHECK(settings_changes(&before, &after) == CHANGE_LIGHTS);
    after.camera.frames_whole_animation = true;
    CHECK(settings_changes(&before, &after) == (CHANGE_LIGHTS | CHANGE_POSES));
    before.world.environment = HELIO_ENVIRONMENT_FILE;
    before.camera.name = before.world.environment_path = "stale";
    CHECK(settings_changes(&before, &before) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_complete_and_named_once),
        cmocka_unit_test(defaults_are_in_range_and_are_the_presets),
        cmocka_unit_test(the_first_defaults_stay),
        cmocka_unit_test(every_value_survives_being_written_and_read),
        cmocka_unit_test(a_colour_may_be_written_as_in_css),
        cmocka_unit_test(a_wrong_value_is_named_and_changes_nothing),
        cmocka_unit_test(the_typed_structs_are_checked_against_every_range),
        cmocka_unit_test(only_the_rows_of_a_scope_change_its_identity),
        cmocka_unit_test(an_identity_holds_no_path_and_no_forged_line),
        cmocka_unit_test(a_change_invalidates_what_its_row_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
