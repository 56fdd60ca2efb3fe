/* The light tree gives the picture that the other ways of finding light give, with less noise. */
#include "support/devices.h"
#include "support/lamps.h"
#include "support/pictures.h"

#define SEEDS 16

static const LampPlan usual_plan = {11, 30, {0, 0, 0}, 1.0};

/* Among the lamps, a matte ball or a pane of frosted glass that fills the view. */
static Scene *lit_subject(const LampPlan *plan, bool is_glass, bool has_punctuals)
{
    Scene *scene = new_scene();
    add_emissive_lamps(scene, plan);
    if (has_punctuals)
        add_punctual_lamps(scene, plan);
    Material glass = material_glass(vec3_splat(1.0f), 1.5f, 0.9f);
    glass.solid = false;
    const double size = 0.6 * plan->scale;
    add_instance(scene, is_glass ? add_square_mesh(scene) : add_ball_mesh(scene, 5, true),
                 is_glass ? glass : material_lambert(vec3_splat(0.8f)),
                 transform_from_euler(plan->centre, (Point){90, 0, 0}, (Point){size, size, size}));
    return scene;
}

static Moments measure(const Scene *scene, const LampPlan *plan, HelioLightSampling sampling)
{
    const Point eye = point_add(plan->centre, (Point){0, 0, 0.6 * plan->scale});
    HelioRenderOptions options = view_options(test_device(), eye, plan->centre, 35.0);
    options.width = options.height = 2;
    options.samples = sampling == HELIO_LIGHT_SAMPLING_TREE ? 2048 : 8192;
    options.max_bounces = 1;
    options.shutter = 1.0;
    options.techniques.light_sampling = sampling;
    const float sky[2] = {0.1f, 0.02f};
    set_sky_map(&options, 1, 2, sky);
    Moments runs = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        options.seed = seed + SEEDS * sampling;
        moments_add(&runs, render_mean(scene, &options));
    }
    return runs;
}

static void check_agree(Moments runs, Moments expected)
{
    const double noise = hypot(moments_standard_error(&runs), moments_standard_error(&expected));
    CHECK_BELOW(noise, 0.01 * moments_mean(&expected));
    CHECK_NEAR(moments_mean(&runs), moments_mean(&expected), 4.5 * noise);
}

static void check_tree_agrees(HelioLightSampling other, bool has_punctuals)
{
    test_device(); /* Skips before anything is allocated. */
    for (int is_glass = 0; is_glass < 2; is_glass++) {
        Scene *scene = lit_subject(&usual_plan, is_glass, has_punctuals);
        check_agree(measure(scene, &usual_plan, HELIO_LIGHT_SAMPLING_TREE),
                    measure(scene, &usual_plan, other));
        helio_scene_destroy(scene);
    }
}

TEST(the_tree_agrees_with_sampling_by_power)
{
    check_tree_agrees(HELIO_LIGHT_SAMPLING_POWER, true);
}

TEST(the_tree_agrees_with_no_light_sampling)
{
    check_tree_agrees(HELIO_LIGHT_SAMPLING_OFF, false);
}

TEST(the_picture_is_the_same_at_any_scale_or_place)
{
    test_device(); /* Skips before anything is allocated. */
    const LampPlan plans[] = {usual_plan,
                              {11, 30, {0, 0, 0}, 1e-3},
                              {11, 30, {0, 0, 0}, 1e4},
                              {11, 30, {1e6, 0, -2e6}, 1.0}};
    Moments runs[COUNT_OF(plans)];
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        Scene *scene = lit_subject(&plans[i], false, true);
        runs[i] = measure(scene, &plans[i], HELIO_LIGHT_SAMPLING_TREE);
        check_agree(runs[i], runs[0]);
        helio_scene_destroy(scene);
    }
}

/* The relative mean squared error, from the difference between two seeds. */
static double noise_of(const Scene *scene, HelioRenderOptions options, HelioLightSampling sampling)
{
    options.techniques.light_sampling = sampling;
    HelioImage first = render_image(scene, &options, NULL);
    options.seed++;
    HelioImage second = render_image(scene, &options, NULL);
    options.seed++;
    options.samples *= 8;
    options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_TREE;
    HelioImage clean = render_image(scene, &options, NULL);
    const size_t count = 4 * (size_t)clean.width * clean.height;
    double sum = 0.0;
    for (size_t i = 0; i < count; i++)
        sum += square(first.pixels[i] - second.pixels[i]) / (square(clean.pixels[i]) + 0.01);
    helio_image_free(&first);
    helio_image_free(&second);
    helio_image_free(&clean);
    return 0.5 * sum / (double)count;
}

TEST(the_tree_has_a_twentieth_of_the_error_under_200_small_lamps)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 6.5, 5}, (Point){0}, 45.0);
    options.width = options.height = 48;
    options.samples = 16;
    Scene *scene = new_scene();
    const uint32_t square = add_square_mesh(scene);
    add_instance(scene, square, material_lambert(vec3_splat(0.65f)), placed((Point){0}, 12.0));
    Random random = {3};
    for (int i = 0; i < 200; i++) {
        Point place = point_from_vec3(random_in_cube(&random, 4.0f));
        place.y = random_between(&random, 0.2f, 0.9f);
        Material lamp =
            material_emitter(vec3_splat(powf(10.0f, random_between(&random, -0.3f, 2.7f))));
        lamp.emits_from_back = false;
        add_instance(scene, square, lamp,
                     transform_from_euler(place, (Point){180, 0, 0}, (Point){0.06, 0.06, 0.06}));
    }
    CHECK_BELOW(noise_of(scene, options, HELIO_LIGHT_SAMPLING_TREE),
                noise_of(scene, options, HELIO_LIGHT_SAMPLING_POWER) / 20.0);
    helio_scene_destroy(scene);
}

/* A sphere that fills a quarter of a white floor's sky, by projected solid angle, and is black but
 * for its glow. From outside, one that is little brighter than the sky is left to scattered rays.
 */
TEST(a_faint_glow_lights_a_floor_as_a_bright_one_does)
{
    HelioRenderOptions options = view_options(test_device(), (Point){30, 10, 0}, (Point){0}, 0.01);
    set_uniform_sky(&options, 1.0f);
    options.max_bounces = 1;
    for (int glow = 2; glow <= 8; glow *= 4) {
        Scene *scene = new_scene();
        add_shape(scene, GEOMETRY_DISC, material_lambert(vec3_splat(1.0f)),
                  placed((Point){0}, 1.0));
        add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3_splat((float)glow)),
                  placed((Point){0, 2, 0}, 2.0));
        Loaded loaded = load_on_device(scene, &options, 0);
        CHECK(((loaded.compiled.kernel.features & FEATURE_SAMPLED_EMITTERS) != 0) == (glow == 8));
        loaded_free(&loaded);
        CHECK_EXACT(scene, &options, 0.75 + 0.25 * glow);
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_agrees_with_sampling_by_power),
        cmocka_unit_test(the_tree_agrees_with_no_light_sampling),
        cmocka_unit_test(the_picture_is_the_same_at_any_scale_or_place),
        cmocka_unit_test(a_faint_glow_lights_a_floor_as_a_bright_one_does),
        cmocka_unit_test(the_tree_has_a_twentieth_of_the_error_under_200_small_lamps),
    };
    return run_on_each_device(tests);
}
