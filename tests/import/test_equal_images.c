/* Images with equal bytes are decoded and stored once. */
#include "import/model_files.h"

static size_t decoded_count(const Scene *scene)
{
    size_t count = 0;
    for (size_t i = 0; i < scene->images.count; i++)
        count += scene->images.items[i].pixels != NULL;
    return count;
}

/* A triangle, with the first image as its colour, the second as its emission and the third as its
 * roughness. */
static Scene *load_with_images(const char *first, const char *second, const char *third)
{
    char text[2048];
    snprintf(text, sizeof text,
             GLTF("'images': [{'uri': '%s'}, {'uri': '%s'}, {'uri': '%s'}],"
                  "'textures': [{'source': 0}, {'source': 1}, {'source': 2}],"
                  "'materials': [{'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 1},"
                  "  'pbrMetallicRoughness': {'baseColorTexture': {'index': 0},"
                  "  'metallicRoughnessTexture': {'index': 2}}}],"
                  "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}]"),
             first, second, third);
    HelioError error;
    Scene *scene = try_scene_text(text, &error);
    CHECK_OK(scene, error);
    return scene;
}

TEST(equal_files_and_data_uris_share_their_pixels)
{
    scratch_write_text("a.ppm", "P3 1 1 255 9 0 0 ");
    scratch_write_text("b.ppm", "P3 1 1 255 9 0 0 ");
    scratch_write_text("c.ppm", "P3 1 1 255 8 0 0 ");
    const char *uri = "data:,P3 1 1 255 9 0 0 ";
    const char *cases[][3] = {{"a.ppm", "b.ppm", uri}, {uri, uri, uri}, {"c.ppm", uri, "b.ppm"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_with_images(cases[i][0], cases[i][1], cases[i][2]);
        assert_int_equal(decoded_count(scene), i < 2 ? 1 : 2);
        assert_int_equal(red_of(scene, 0, SLOT_COLOR), i < 2 ? 9 : 8);
        assert_int_equal(red_of(scene, 0, SLOT_EMISSION), 9);
        assert_int_equal(red_of(scene, 0, SLOT_METALLIC_ROUGHNESS), 9);
        helio_scene_destroy(scene);
    }
}

TEST(each_copy_of_a_bad_image_is_named)
{
    scratch_write_text("bad.ppm", "P3 2 2 255 9");
    scratch_write_text("worse.ppm", "P3 2 2 255 9");
    Scene *scene = load_with_images("bad.ppm", "worse.ppm", "bad.ppm");
    check_warned(scene, "bad.ppm: ");
    check_warned(scene, "worse.ppm: ");
    assert_int_equal(decoded_count(scene), 0);
    helio_scene_destroy(scene);
}

static float first_sample(const Scene *scene, TextureSlot slot)
{
    return *(const float *)scene->images.items[texture_of(scene, 0, slot)->image].pixels;
}

TEST(a_float_image_is_divided_by_its_alpha_once_and_only_as_a_colour)
{
    const char *names[] = {"a.exr", "b.exr", "c.exr"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const HelioImage image = {1, 1, .pixels = (float[]){0.25f, 0.25f, 0.25f, 0.5f}};
        CHECK(helio_image_write(&image, scratch_path(names[i]), NULL, NULL));
    }
    Scene *scene = load_with_images(names[0], names[1], names[2]);
    assert_int_equal(decoded_count(scene), 2);
    CHECK(first_sample(scene, SLOT_COLOR) == 0.5f && first_sample(scene, SLOT_EMISSION) == 0.5f);
    CHECK(first_sample(scene, SLOT_METALLIC_ROUGHNESS) == 0.25f);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_files_and_data_uris_share_their_pixels),
        cmocka_unit_test(each_copy_of_a_bad_image_is_named),
        cmocka_unit_test(a_float_image_is_divided_by_its_alpha_once_and_only_as_a_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
