/* Objects that are hidden from the camera. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Point origin = {0, 0, 0};
static const Vec3 white = {1.0f, 1.0f, 1.0f};

static void check_same_passes(const Scene *a, const Scene *b, const HelioRenderOptions *options)
{
    HelioError error;
    const Scene *scenes[] = {a, b};
    HelioPassImage depths[2] = {0};
    for (int i = 0; i < 2; i++) {
        HelioRenderer *renderer = helio_renderer_create(scenes[i], options, &error);
        CHECK_OK(renderer && helio_renderer_pass(renderer, HELIO_PASS_DEPTH, &depths[i], &error),
                 error);
        helio_renderer_destroy(renderer);
    }
    assert_memory_equal(depths[0].values, depths[1].values,
                        sizeof(float) * options->width * options->height);
    helio_pass_free(&depths[0]);
    helio_pass_free(&depths[1]);
}

/* A convex body in a glowing shell shows its albedo. Each count of objects packs lists otherwise.
 */
TEST(unseen_shells_still_light_what_is_in_them)
{
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        Scene *scene = new_scene();
        add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(0.5f)),
                     placed(origin, 1.0));
        Material glow = material_emitter(white);
        glow.emits_from_back = true;
        HelioRenderOptions options = view_options(test_device(), (Point){1, 2, 19}, origin, 1.0);
        options.samples = 512;
        for (int count = 1; count <= 4; count++) {
            const Transform pose = placed(origin, 3.0 + 0.01 * count);
            Object *shell = is_mesh ? add_instance(scene, add_cube_mesh(scene), glow, pose)
                                    : add_shape(scene, GEOMETRY_SPHERE, glow, pose);
            shell->is_hidden_from_camera = true;
            if (count % 2)
                CHECK_EXACT(scene, &options, 0.5);
        }
        helio_scene_destroy(scene);
    }
}

TEST(an_unseen_object_shows_in_a_mirror_and_casts_a_shadow)
{
    Scene *scene = new_scene();
    const Material mirror = material_metal(white, 0.0f);
    add_instance(scene, add_square_mesh(scene), mirror, placed(origin, 1.0));
    add_instance(scene, add_square_mesh(scene), material_lambert(vec3_splat(0.0f)),
                 placed((Point){0, 1, 0}, 1e4))
        ->is_hidden_from_camera = true;
    HelioRenderOptions options = view_options(test_device(), (Point){1, 9, 1}, origin, 1.0);
    set_uniform_sky(&options, 1.0f);
    CHECK_NEAR(render_mean(scene, &options), 0.0, 0.0);
    scene->materials.items[1] = material_emitter(vec3_splat(3.0f));
    scene->materials.items[1].emits_from_back = true;
    CHECK_NEAR(render_mean(scene, &options), 3.0, 1e-3);
    helio_scene_destroy(scene);
}

static Scene *glowing_floor(void)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material_emitter(white), placed(origin, 2.0));
    return scene;
}

/* Some lie in the floor's own plane, some far off and some below it. One is glass round the eye. */
TEST(the_picture_the_framing_and_the_ground_are_as_if_they_were_absent)
{
    Scene *bare = glowing_floor();
    Scene *scene = glowing_floor();
    const uint32_t square = add_square_mesh(scene);
    for (int i = 0; i < 40; i++) {
        const Point place = {0.01 * i, i < 3 ? 0.0 : 0.3 * (i - 20), 0};
        add_instance(scene, square, material_emitter(white), placed(place, 1.0 + i))
            ->is_hidden_from_camera = true;
    }
    add_shape(scene, GEOMETRY_SPHERE, material_glass(white, 1.5f, 0.0f), placed(origin, 100.0))
        ->is_hidden_from_camera = true;
    HelioRenderOptions options = view_options(test_device(), origin, origin, 40.0);
    options.camera = helio_render_options_default().camera;
    options.max_bounces = 0;
    for (int has_ground = 0; has_ground < 2; has_ground++) {
        options.world.ground = has_ground;
        HelioImage expected = render_image(bare, &options, NULL);
        HelioImage image = render_image(scene, &options, NULL);
        CHECK(image_mean(&expected).x > 0.05);
        CHECK_BELOW(compare_images(&image, &expected, 0.0).max_error, 1e-5);
        check_same_passes(scene, bare, &options);
        helio_image_free(&image);
        helio_image_free(&expected);
    }
    helio_scene_destroy(scene);
    helio_scene_destroy(bare);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unseen_shells_still_light_what_is_in_them),
        cmocka_unit_test(an_unseen_object_shows_in_a_mirror_and_casts_a_shadow),
        cmocka_unit_test(the_picture_the_framing_and_the_ground_are_as_if_they_were_absent),
    };
    return run_on_each_device(tests);
}
