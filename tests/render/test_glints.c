/* The glints of punctual lights in polished surfaces, and dielectrics as bright as metals. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

/* A ball of radius r and reflectance R turns an irradiance E into an intensity of E R r^2 / 4 in
 * every direction. The sun is behind the camera, so the reflectance is that head on. */
TEST(a_polished_balls_glint_has_the_energy_of_the_suns_image)
{
    Material coated = material_lambert(vec3_splat(0.0f));
    coated.clearcoat = 1.0f;
    const Material materials[] = {material_metal(vec3_splat(0.8f), 0.0f),
                                  material_plastic(vec3_splat(0.0f), 0.0f), coated,
                                  material_of_kind(MATERIAL_MIRROR)};
    const double reflectances[] = {0.8, 0.04, 0.04, 1.0};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        Scene *scene = new_scene();
        add_shape(scene, GEOMETRY_SPHERE, materials[i], placed(origin, 2.0));
        Light sun = light_of_kind(LIGHT_DIRECTIONAL);
        sun.direction = (Point){0, 0, -1};
        CHECK(array_push(&scene->lights, sun));
        HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 5}, origin, 0.0);
        options.camera.orthographic_height = 0.2;
        options.samples = 1024;
        const double intensity = render_mean(scene, &options) * 0.2 * 0.2;
        CHECK_NEAR(intensity / (0.25 * reflectances[i]), 1.0, 0.01);
        helio_scene_destroy(scene);
    }
}

TEST(a_glint_throws_no_fireflies_on_what_is_round_it)
{
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_PLANE, material_lambert(white), placed(origin, 1.0));
    add_shape(scene, GEOMETRY_SPHERE, material_metal(white, 0.0f), placed((Point){1.2, 1, 0}, 2.0));
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.intensity = vec3_splat(PI);
    CHECK(array_push(&scene->lights, sun));
    HelioRenderOptions options = view_options(test_device(), (Point){-1, 3, 0}, origin, 2.0);
    options.max_bounces = 2;
    CHECK_NEAR(render_mean(scene, &options), 1.0, 1e-5);
    helio_scene_destroy(scene);
}

TEST(a_dielectric_that_reflects_everything_vanishes_in_a_furnace)
{
    for (int step = 0; step <= 4; step++) {
        Scene *scene = new_scene();
        Material bright = material_plastic(vec3_splat(0.0f), 0.25f * (float)step);
        bright.specular_color = vec3_splat(25.0f);
        add_shape(scene, GEOMETRY_SPHERE, bright, placed(origin, 2.0));
        HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 5}, origin, 15.0);
        set_uniform_sky(&options, 1.0f);
        CHECK_NEAR(render_mean(scene, &options), 1.0, 0.01);
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_polished_balls_glint_has_the_energy_of_the_suns_image),
        cmocka_unit_test(a_glint_throws_no_fireflies_on_what_is_round_it),
        cmocka_unit_test(a_dielectric_that_reflects_everything_vanishes_in_a_furnace),
    };
    return run_on_each_device(tests);
}
