/* Solids that lie in one another, overlap or touch. The camera looks along -Z at a white lamp. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Point origin = {0, 0, 0};

static Material drink(float ior, float absorption)
{
    Material material = material_glass(vec3_splat(1.0f), ior, 0.0f);
    material.absorption = vec3_splat(absorption);
    return material;
}

typedef struct Bench {
    Scene *scene;
    Transform pose; /* Of everything, so that faces meet only to within rounding. */
    bool uses_shapes;
    uint32_t cube;
} Bench;

static Object *add_slab(Bench *bench, Material material, double from, double to, double width)
{
    const Transform own = transform_from_euler((Point){0, 0, 0.5 * (from + to)}, origin,
                                               (Point){width, width, to - from});
    const Transform pose = transform_multiply(&bench->pose, &own);
    return bench->uses_shapes ? add_shape(bench->scene, GEOMETRY_BOX, material, pose)
                              : add_instance(bench->scene, bench->cube, material, pose);
}

static Bench bench_with_lamp(Random *random, bool uses_shapes)
{
    Bench bench = {new_scene(), transform_identity(), uses_shapes, 0};
    bench.cube = add_cube_mesh(bench.scene);
    if (random)
        bench.pose =
            transform_from_euler(point_from_vec3(random_in_cube(random, 5.0f)),
                                 point_from_vec3(random_in_cube(random, 180.0f)), (Point){1, 1, 1});
    add_slab(&bench, material_emitter(vec3_splat(1.0f)), -5.0, -4.0, 30.0);
    return bench;
}

static HelioRenderOptions looking_from(const Bench *bench, double z)
{
    HelioRenderOptions options =
        view_options(test_device(), transform_point(&bench->pose, (Point){0, 0, z}),
                     transform_point(&bench->pose, (Point){0, 0, -4}), 1.0);
    options.techniques.roulette = false;
    return options;
}

static double face_transmittance(double ior, double other)
{
    return 1.0 - pow((ior - other) / (ior + other), 2);
}

/* One bounce is left for the last of the four faces, and none for a pair of reflections. */
TEST(free_refractions_are_not_bounces)
{
    Bench bench = bench_with_lamp(NULL, false);
    add_slab(&bench, drink(1.5f, 0.0f), 1.0, 1.2, 4.0);
    add_slab(&bench, drink(1.5f, 0.0f), -1.2, -1.0, 4.0);
    HelioRenderOptions options = looking_from(&bench, 6.0);
    options.max_bounces = 1;
    options.free_refractions = 2;
    CHECK(render_mean(bench.scene, &options) == 0.0);
    for (options.free_refractions = 3; options.free_refractions < 6; options.free_refractions++)
        CHECK_EXACT(bench.scene, &options, pow(face_transmittance(1.0, 1.5), 4));
    /* A refracted ray is no camera ray, and so sees what is hidden from the camera. */
    bench.scene->objects.items[0].is_hidden_from_camera = true;
    CHECK_EXACT(bench.scene, &options, pow(face_transmittance(1.0, 1.5), 4));
    helio_scene_destroy(bench.scene);
}

/* With four bounces, only the ray that is refracted at every face reaches the lamp. */
TEST(overlap_and_exact_contact_give_the_same_drink)
{
    const double exact =
        pow(face_transmittance(1.0, 1.5) * face_transmittance(1.5, 1.33), 2) * exp(-2.0 * 0.5);
    Random random = {18};
    for (int round = 0; round < 12; round++) {
        Bench bench = bench_with_lamp(round < 2 ? NULL : &random, round % 4 == 3);
        const double reach = round % 2 == 0 && round % 3 != 2 ? 1.1 : 1.0;
        if (round % 3 == 0)
            add_slab(&bench, drink(1.33f, 0.5f), -reach, reach, 3.0);
        add_slab(&bench, drink(1.5f, 0.0f), 1.0, 1.2, 4.0);
        add_slab(&bench, drink(1.5f, 0.0f), -1.2, -1.0, 4.0);
        if (round % 3 != 0)
            add_slab(&bench, drink(1.33f, 0.5f), -reach, reach, 3.0);
        HelioRenderOptions options = looking_from(&bench, 6.0);
        options.max_bounces = 4;
        CHECK_EXACT(bench.scene, &options, exact);
        helio_scene_destroy(bench.scene);
    }
}

TEST(a_drinks_base_colour_tints_it_whether_it_overlaps_or_touches)
{
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        Bench bench = bench_with_lamp(NULL, false);
        add_slab(&bench, drink(1.0f, 0.0f), 1.0, 1.2, 4.0);
        add_slab(&bench, drink(1.0f, 0.0f), -1.2, -1.0, 4.0);
        const double reach = overlaps ? 1.1 : 1.0;
        add_slab(&bench, material_glass(vec3_splat(0.7f), 1.0f, 0.0f), -reach, reach, 3.0);
        const HelioRenderOptions options = looking_from(&bench, 6.0);
        CHECK_NEAR(render_mean(bench.scene, &options), 0.49, 1e-4);
        helio_scene_destroy(bench.scene);
    }
}

TEST(the_innermost_of_many_solids_absorbs_unless_a_priority_says_otherwise)
{
    Bench bench = bench_with_lamp(NULL, false);
    double depth = 0.0;
    for (int shell = 0; shell < 7; shell++) {
        const double half = 3.5 - 0.5 * shell;
        add_slab(&bench, drink(1.0f, 0.05f * (float)shell), -half, half, 2.0 * half);
        depth += 0.05 * shell;
    }
    const HelioRenderOptions options = looking_from(&bench, 6.0);
    CHECK_NEAR(render_mean(bench.scene, &options), exp(-depth), 2e-4);
    bench.scene->materials.items[bench.scene->objects.items[2].material].priority = 1;
    CHECK_NEAR(render_mean(bench.scene, &options), exp(-0.05 * 6.0), 2e-4);
    helio_scene_destroy(bench.scene);
}

TEST(a_ball_in_a_block_of_its_own_index_is_invisible)
{
    Bench bench = bench_with_lamp(NULL, false);
    add_slab(&bench, material_lambert(vec3_splat(0.0f)), -3.5, -3.0, 1.0);
    add_slab(&bench, drink(1.5f, 0.2f), -1.5, 1.5, 3.0);
    HelioRenderOptions options = looking_from(&bench, 6.0);
    options.camera.fov_degrees = 15.0;
    options.samples = 1024;
    HelioImage plain = render_image(bench.scene, &options, NULL);
    add_instance(bench.scene, add_ball_mesh(bench.scene, 8, true), drink(1.5f, 0.2f),
                 placed(origin, 2.0));
    HelioImage with_ball = render_image(bench.scene, &options, NULL);
    CHECK_BELOW(compare_images(&with_ball, &plain, 0.0).max_error, 0.03);
    helio_image_free(&plain);
    helio_image_free(&with_ball);
    helio_scene_destroy(bench.scene);
}

/* Opaque parts of a glass object's material must not vanish inside its own shell. */
TEST(what_a_hidden_face_does_not_transmit_still_blocks)
{
    Bench bench = bench_with_lamp(NULL, false);
    Material shell = drink(1.0f, 0.0f);
    shell.priority = 1;
    add_slab(&bench, shell, -2.0, 2.0, 4.0);
    Material cloudy = drink(1.5f, 0.0f);
    cloudy.transmission = 0.5f;
    add_slab(&bench, cloudy, -1.0, 1.0, 2.0);
    HelioRenderOptions options = looking_from(&bench, 6.0);
    options.max_bounces = 2;
    options.samples = 256;
    CHECK_EXACT(bench.scene, &options, 0.25);
    helio_scene_destroy(bench.scene);
}

/* The lamp is in the water too, so no face of the water is ever met. */
TEST(a_camera_may_start_inside_a_solid)
{
    Random random = {5};
    for (int round = 0; round < 4; round++) {
        Bench bench = bench_with_lamp(&random, round % 2);
        add_slab(&bench, drink(1.33f, 0.1f), -9.0, 9.0, 40.0);
        add_slab(&bench, drink(1.5f, 0.0f), 0.0, 1.0, 3.0);
        HelioRenderOptions options = looking_from(&bench, 6.0);
        options.max_bounces = 2;
        options.techniques.antialias = round != 1;
        options.techniques.first_bounce_cache = round == 1;
        if (round >= 2) {
            options.camera.fov_degrees = 0.0;
            options.camera.orthographic_height = 1.0;
        }
        CHECK_EXACT(bench.scene, &options, pow(face_transmittance(1.33, 1.5), 2) * exp(-0.9));
        helio_scene_destroy(bench.scene);
    }
}

TEST(a_camera_under_the_open_surface_of_a_sea_is_in_the_water)
{
    Bench bench = bench_with_lamp(NULL, false);
    add_instance(bench.scene, add_square_mesh(bench.scene), drink(1.33f, 0.1f),
                 placed((Point){0, 16, 0}, 100.0));
    const HelioRenderOptions options = looking_from(&bench, 6.0);
    CHECK_NEAR(render_mean(bench.scene, &options), exp(-1.0), 1e-4);
    helio_scene_destroy(bench.scene);
}

TEST(white_nested_solids_vanish_in_a_furnace)
{
    Scene *scene = new_scene();
    Random random = {7};
    const uint32_t cube = add_cube_mesh(scene);
    for (int i = 0; i < 6; i++) {
        const Material glass = material_glass(vec3_splat(1.0f), random_between(&random, 1.0f, 1.7f),
                                              i % 3 ? 0.0f : 0.2f);
        const Transform pose =
            placed(point_from_vec3(random_in_cube(&random, 0.4f)), 1.5 - 0.2 * i);
        if (i % 2)
            add_shape(scene, GEOMETRY_SPHERE, glass, pose);
        else
            add_instance(scene, cube, glass, pose);
    }
    HelioRenderOptions options = view_options(test_device(), (Point){1, 2, 5}, origin, 15.0);
    options.max_bounces = 1000;
    set_uniform_sky(&options, 1.0f);
    CHECK_NEAR(render_mean(scene, &options), 1.0, 0.01);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_refractions_are_not_bounces),
        cmocka_unit_test(overlap_and_exact_contact_give_the_same_drink),
        cmocka_unit_test(a_drinks_base_colour_tints_it_whether_it_overlaps_or_touches),
        cmocka_unit_test(the_innermost_of_many_solids_absorbs_unless_a_priority_says_otherwise),
        cmocka_unit_test(a_ball_in_a_block_of_its_own_index_is_invisible),
        cmocka_unit_test(what_a_hidden_face_does_not_transmit_still_blocks),
        cmocka_unit_test(a_camera_may_start_inside_a_solid),
        cmocka_unit_test(a_camera_under_the_open_surface_of_a_sea_is_in_the_water),
        cmocka_unit_test(white_nested_solids_vanish_in_a_furnace),
    };
    return run_on_each_device(tests);
}
