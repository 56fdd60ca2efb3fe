/* Scenes against another renderer. The first references hold the 4x4 block means of a Cycles
 * 3.4.1 render at 128x128 and over 1,700 samples a pixel, with 64 bounces, a box filter, and no
 * clamping or denoising. */
#include "support/devices.h"
#include "support/pictures.h"

#include <stdio.h>

static void check_against_reference(const char *name, uint32_t samples)
{
    const HelioDeviceKind device = test_device();
    char path[128];
    HelioError error;
    HelioImage reference;
    snprintf(path, sizeof path, "tests/render/truth/%s.pfm", name);
    CHECK_OK(helio_image_read(path, &reference, &error), error);
    snprintf(path, sizeof path, "tests/render/truth/%s.gltf", name);
    Scene *scene = helio_scene_load(path, NULL, &error);
    CHECK_OK(scene, error);

    HelioRenderOptions options = helio_render_options_default();
    options.width = reference.width;
    options.height = reference.height;
    options.samples = samples;
    options.filter = HELIO_FILTER_BOX;
    options.device.kind = device;
    HelioImage image = render_image(scene, &options, NULL);
    CHECK_NEAR(image_mean(&image).y / image_mean(&reference).y, 1.0, 0.004);
    for (size_t i = 0; i < 4 * (size_t)image.width * image.height; i++)
        CHECK_NEAR(image.pixels[i], reference.pixels[i], 0.03 * (reference.pixels[i] + 0.01));
    helio_image_free(&image);
    helio_image_free(&reference);
    helio_scene_destroy(scene);
}

TEST(a_cornell_box)
{
    check_against_reference("cornell", 32768);
}

TEST(a_mirror_and_glass_with_caustics)
{
    check_against_reference("mirror_glass", 131072);
}

TEST(a_texture_and_a_cutout_under_unequal_lights)
{
    check_against_reference("texture_alpha", 32768);
}

/* This reference is the whole picture, at 4,864 samples a pixel. */
TEST(the_light_tree_has_a_fifth_of_the_error_under_many_lights)
{
    HelioRenderOptions options = helio_render_options_default();
    options.device.kind = test_device();
    HelioError error;
    HelioImage reference;
    CHECK_OK(helio_image_read("tests/render/truth/many_lights.pfm", &reference, &error), error);
    Scene *scene = helio_scene_load("tests/render/truth/many_lights.gltf", NULL, &error);
    CHECK_OK(scene, error);
    options.width = reference.width;
    options.height = reference.height;
    options.samples = 16;
    options.filter = HELIO_FILTER_BOX;
    HelioImage by_tree = render_image(scene, &options, NULL);
    options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_POWER;
    HelioImage by_power = render_image(scene, &options, NULL);
    CHECK_BELOW(5.0 * compare_images(&by_tree, &reference, 0.0).relative_mse,
                compare_images(&by_power, &reference, 0.0).relative_mse);
    CHECK_NEAR(image_mean(&by_tree).y / image_mean(&reference).y, 1.0, 0.01);
    helio_image_free(&by_tree);
    helio_image_free(&by_power);
    helio_image_free(&reference);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cornell_box),
        cmocka_unit_test(a_mirror_and_glass_with_caustics),
        cmocka_unit_test(a_texture_and_a_cutout_under_unequal_lights),
        cmocka_unit_test(the_light_tree_has_a_fifth_of_the_error_under_many_lights),
    };
    return run_on_each_device(tests);
}
