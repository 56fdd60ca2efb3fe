#include "base/file.h"
#include "import/scene_files.h"

static void check_two_spheres(const char *text, const char *warning)
{
    Scene *scene = load_scene_text(text, warning);
    CHECK(scene->objects.count == 2 && scene->objects.items[1].geometry == GEOMETRY_SPHERE);
    CHECK_XYZ(world_point(scene, 0, 0, (Point){0.5, 0, 0}), 1.5, 2, -3);
    CHECK_XYZ(world_point(scene, 1, 0, (Point){0, 0.5, 0}), -4, 7, -6);
    helio_scene_destroy(scene);
}

TEST(any_white_space_parts_the_numbers)
{
    check_two_spheres("2\n1 2 -3 0.5\n-4 5 -6 2\n", NULL);
    check_two_spheres("\xef\xbb\xbf\r\n 2 1\t2 -3 .5 \r\n\r\n# second\r-4 5\n-6 2e0", NULL);
    check_two_spheres("2\n1 2 -3 0.5\n-4 5 -6 2\n0 0 0 1\n", "line 4: the count is 2");
}

TEST(a_list_is_shown_by_its_normals)
{
    Scene *scene = load_scene_text("1\n0 0 -2 1", NULL);
    const HelioRenderOptions *render = &scene->settings.render;
    CHECK(render->integrator == HELIO_INTEGRATOR_NORMALS && !render->techniques.antialias);
    CHECK(render->width == 800 && render->height == 600 && render->samples == 1);
    CHECK(render->world.environment == HELIO_ENVIRONMENT_COLOR);
    CHECK(render->world.environment_color[1] == 0.7f);
    CHECK(scene->settings.finish.tone_mapper == HELIO_TONEMAP_NONE);
    CHECK(scene->settings.finish.gamma == 1 && scene->cameras.items[0].fov_degrees == 90);
    CHECK_XYZ(scene->cameras.items[0].keys.items[0].look_at, 0, 0, -1);
    helio_scene_destroy(scene);
}

TEST(errors_name_the_place_and_the_mend)
{
    check_scene_refused("3\n0 0 0 1\n0 0", "ends after 1 of its 3 spheres");
    check_scene_refused("99999999999999999999999\n0 0 0 1", "over 16777216 objects");
    check_scene_refused("1\n\n0,5 0 0 1", "line 3: \"0,5\" is not a usable number");
    check_scene_refused("1\n0 inf 0 1", "\"inf\" is not a usable number");
    check_scene_refused("1\n0 0 0 -1", "\"-1\" is not a radius");
}

TEST(generated_spheres_fill_their_ranges)
{
    const char *path = scratch_path("many.txt");
    HelioError error;
    CHECK_OK(helio_generate_spheres(path, 20000, 1, &error), error);
    Scene *scene = helio_scene_load(path, NULL, &error);
    CHECK_OK(scene, error);
    CHECK(scene->objects.count == 20000 && scene->warnings.count == 0);
    Bounds centres = bounds_empty();
    Bounds sizes = bounds_empty();
    for (size_t i = 0; i < scene->objects.count; i++) {
        bounds_grow(&centres, transform_column(&scene->objects.items[i].transform, 3));
        bounds_grow(&sizes, transform_column(&scene->objects.items[i].transform, 0));
    }
    CHECK_XYZ(centres.min, -10, -10, -10);
    CHECK_XYZ(centres.max, 9.99, 9.99, 9.99);
    CHECK(sizes.min.x == 2 * 0.01 && sizes.max.x == 2 * 1.0);
    helio_scene_destroy(scene);
}

/* The first outputs of SplitMix64 from 0 are e220a8397b1dcdaf, 6e789e6aa1b965f4, 06c45d188009454f
 * and f88bb8a8724c81ec. */
TEST(a_seed_fixes_the_file)
{
    const char *path = scratch_path("one.txt");
    for (uint64_t seed = 0; seed < 2; seed++) {
        Bytes text = {0};
        CHECK(helio_generate_spheres(path, 1, seed, NULL) && file_read(path, &text, NULL));
        CHECK((strcmp((char *)text.data, "1\n5.35 7.00 6.79 0.45\n") == 0) == (seed == 0));
        bytes_free(&text);
    }
    HelioError error;
    CHECK(!helio_generate_spheres(path, 0, 0, &error) && error.status == HELIO_BAD_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_white_space_parts_the_numbers),
        cmocka_unit_test(a_list_is_shown_by_its_normals),
        cmocka_unit_test(errors_name_the_place_and_the_mend),
        cmocka_unit_test(generated_spheres_fill_their_ranges),
        cmocka_unit_test(a_seed_fixes_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
