/* Each kind of light over a white floor, against its closed form. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};
static const Point overhead = {0, 2, 0};

/* Looks straight down at a speck of the floor. */
static HelioRenderOptions floor_options(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0.1, 0}, origin, 0.5);
    options.max_bounces = 1;
    options.samples = 32;
    return options;
}

static Scene *floor_of(Material material)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material, placed(origin, 10.0));
    return scene;
}

static Scene *white_floor(void)
{
    return floor_of(material_lambert(white));
}

static Light *add_light(Scene *scene, LightKind kind, Point position)
{
    Light light = light_of_kind(kind);
    light.position = position;
    CHECK(array_push(&scene->lights, light));
    return &scene->lights.items[scene->lights.count - 1];
}

/* The answer must hold with light sampling and without. Destroys the scene. */
static void check_both_ways(Scene *scene, HelioRenderOptions options, double exact)
{
    CHECK_EXACT(scene, &options, exact);
    options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
    options.samples = 256;
    CHECK_EXACT(scene, &options, exact);
    helio_scene_destroy(scene);
}

/* Lambert's form factor of a square of that half side, straight overhead at height 1. */
static double square_share(double half_side)
{
    const double slope = half_side / hypot(1.0, half_side);
    return 4.0 / M_PI * slope * atan(slope);
}

TEST(point_spot_and_directional_lights_add_up)
{
    const HelioRenderOptions options = floor_options();
    Scene *scene = white_floor();
    add_light(scene, LIGHT_POINT, (Point){3, 4, 0})->intensity = vec3_splat(50.0f);
    add_light(scene, LIGHT_DIRECTIONAL, origin)->direction = (Point){0, -3, 4};
    Light *spot = add_light(scene, LIGHT_SPOT, overhead);
    spot->direction = (Point){0.6, -0.8, 0};
    spot->inner_cone_degrees = 0.0f;
    spot->outer_cone_degrees = 60.0f;
    add_light(scene, LIGHT_SPOT, overhead)->direction = (Point){1, 0, 0}; /* Misses. */
    const double in_cone = pow((0.8 - 0.5) / (1.0 - 0.5), 2);
    check_both_ways(scene, options, (50.0 * 0.8 / 25.0 + 0.6 + in_cone / 4.0) / M_PI);
}

TEST(lamps_on_both_sides_light_a_leaf)
{
    HelioRenderOptions options = floor_options();
    options.samples = 128;
    Material leaf = material_lambert(white);
    leaf.diffuse_transmission = 0.25f;
    Scene *scene = floor_of(leaf);
    add_light(scene, LIGHT_POINT, overhead)->intensity = vec3_splat(4.0f);
    add_light(scene, LIGHT_POINT, (Point){3, -4, 0})->intensity = vec3_splat(50.0f);
    add_instance(scene, 0, material_emitter(white), placed((Point){0, -8, 0}, 8.0));
    check_both_ways(scene, options,
                    0.75 / M_PI + 0.25 * (50.0 * 0.8 / 25.0 / M_PI + square_share(0.5)));
}

TEST(emissive_shapes_give_their_form_factors)
{
    const HelioRenderOptions options = floor_options();
    const struct {
        GeometryKind geometry;
        double share;
    } cases[] = {
        {GEOMETRY_SPHERE, 0.25},
        {GEOMETRY_DISC, 0.2},
        {GEOMETRY_RECTANGLE, square_share(0.5)},
        {GEOMETRY_MESH, square_share(0.5)},
        {GEOMETRY_BOX, square_share(1.0)},
        {GEOMETRY_PLANE, 1.0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = white_floor();
        add_shape(scene, cases[i].geometry, material_emitter(white), placed(overhead, 2.0))->mesh =
            0;
        check_both_ways(scene, options, cases[i].share);
    }
}

TEST(one_sided_emitters_shine_from_their_front_even_when_mirrored)
{
    const HelioRenderOptions options = floor_options();
    Material lamp = material_emitter(white);
    lamp.emits_from_back = false;
    for (int variant = 0; variant < 4; variant++) {
        const bool faces_down = variant % 2;
        Scene *scene = white_floor();
        const Transform pose =
            transform_from_euler(overhead, origin, (Point){2, faces_down ? -2 : 2, 2});
        add_shape(scene, variant < 2 ? GEOMETRY_MESH : GEOMETRY_RECTANGLE, lamp, pose)->mesh = 0;
        CHECK_NEAR(render_mean(scene, &options), faces_down ? square_share(0.5) : 0.0, 1e-3);
        helio_scene_destroy(scene);
    }
}

TEST(a_lamp_counts_once_among_coincident_and_collapsed_faces)
{
    const HelioRenderOptions options = floor_options();
    Scene *scene = white_floor();
    const Transform facing_down =
        transform_from_euler(overhead, (Point){180, 0, 0}, (Point){2, 2, 2});
    const Transform ceiling = transform_from_euler(overhead, (Point){180, 20, 0}, (Point){5, 5, 5});
    add_instance(scene, 0, material_lambert(white), ceiling);
    add_instance(scene, 0, material_emitter(white), facing_down);
    add_instance(scene, 0, material_emitter(white), facing_down);
    add_instance(scene, 0, material_emitter(white), placed(overhead, 2.0));
    const Vec3 collapsed[6] = {{0, 1, 0}, {0, 1, 0}, {1, 1, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}};
    add_instance(scene, add_triangles(scene, collapsed, 2), material_emitter(white),
                 transform_identity());
    check_both_ways(scene, options, square_share(0.5));
}

TEST(objects_that_cast_no_shadow_let_all_light_through_and_stay_visible)
{
    HelioRenderOptions options = floor_options();
    set_uniform_sky(&options, 0.5f);
    Scene *scene = white_floor();
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(white), placed(overhead, 2.0));
    add_shape(scene, GEOMETRY_BOX, material_lambert(white), placed((Point){0.25, 0.6, 0}, 0.5))
        ->casts_shadow = false;
    HelioRenderOptions upward = view_options(test_device(), (Point){0.25, 0.1, 0}, overhead, 1.0);
    upward.max_bounces = 0;
    CHECK(render_mean(scene, &upward) == 0.0);
    check_both_ways(scene, options, 0.25 + 0.75 * 0.5);
}

TEST(alpha_thins_shadows_and_lamps_and_costs_no_bounce)
{
    HelioRenderOptions options = floor_options();
    options.samples = 512;
    Scene *scene = white_floor();
    Material lamp = material_emitter(white);
    Material veil = material_lambert(white);
    lamp.alpha_mode = veil.alpha_mode = ALPHA_BLEND;
    lamp.alpha = 0.8f;
    add_instance(scene, 0, lamp, placed(overhead, 8.0));
    for (int layer = 0; layer < 27; layer++) {
        veil.alpha = layer == 0 ? 0.25f : 0.0f;
        add_instance(scene, 0, veil, placed((Point){0, 1.0 + 0.01 * layer, 0}, 8.0));
    }
    check_both_ways(scene, options, 0.8 * 0.75 * square_share(2.0));
}

TEST(a_one_texel_sun_gives_its_exact_light_cleanly)
{
    enum {
        WIDTH = 128,
        HEIGHT = 64,
        ROW = 15
    };
    HelioRenderOptions options = floor_options();
    options.samples = 16;
    static float texels[HEIGHT][WIDTH];
    texels[ROW][40] = 3e5f;
    set_sky_map(&options, WIDTH, HEIGHT, &texels[0][0]);
    /* The integral of a tent, one texel to each side, times cos * sin = sin(2 polar) / 2. */
    const double step = M_PI / HEIGHT;
    const double exact =
        3e5 * step * step * 0.5 * sin(2.0 * (ROW + 0.5) * step) * pow(sin(step) / step, 2) / M_PI;
    Scene *scene = white_floor();
    CHECK_EXACT(scene, &options, exact);
    HelioImage image = render_image(scene, &options, NULL);
    for (uint32_t i = 0; i < image.width; i++)
        CHECK_NEAR(image_pixel(&image, i, i).x, exact, 0.01 * exact);
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

TEST(a_mirror_ball_shows_one_lit_texel_as_one_spot)
{
    enum {
        WIDTH = 16,
        HEIGHT = 8,
        SIDE = 32
    };
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 100}, origin,
                                              2.0 * atan(0.01) / RADIANS_PER_DEGREE);
    options.width = options.height = SIDE;
    options.samples = 16;
    static float texels[HEIGHT][WIDTH];
    texels[2][9] = 100.0f;
    set_sky_map(&options, WIDTH, HEIGHT, &texels[0][0]);
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_SPHERE, material_of_kind(MATERIAL_MIRROR), placed(origin, 2.0));
    const double polar = M_PI * 2.5 / HEIGHT;
    const double turn = 2.0 * M_PI * (9.5 / WIDTH - 0.5);
    const Point normal =
        point_normalize((Point){sin(polar) * cos(turn), cos(polar), sin(polar) * sin(turn) + 1.0});
    HelioImage image = render_image(scene, &options, NULL);
    CHECK(image_mean(&image).y > 0.1);
    for (uint32_t y = 0; y < SIDE; y++) {
        for (uint32_t x = 0; x < SIDE; x++) {
            const double miss = hypot(2.0 * (x + 0.5) / SIDE - 1.0 - normal.x,
                                      1.0 - 2.0 * (y + 0.5) / SIDE - normal.y);
            CHECK(miss < 0.35 || image_pixel(&image, x, y).y == 0.0f);
        }
    }
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

TEST(the_maps_centre_faces_plus_x_and_turns_anticlockwise)
{
    const float texels[8] = {1, 1, 2, 2, 2, 4, 4, 4};
    const struct {
        Point direction;
        float rotation;
        double radiance;
    } cases[] = {
        {{1, 0, 0}, 0, 2},    {{0, 0, 1}, 0, 4},  {{0, 0, -1}, 0, 1.5},
        {{-1, 0, 0}, 0, 2.5}, {{1, 0, 0}, 90, 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HelioRenderOptions options = view_options(test_device(), origin, cases[i].direction, 0.01);
        set_sky_map(&options, 8, 1, texels);
        options.world.environment_rotation_degrees = cases[i].rotation;
        options.world.environment_strength = 3.0f;
        Scene *scene = new_scene();
        CHECK_NEAR(render_mean(scene, &options), 3.0 * cases[i].radiance, 1e-3);
        helio_scene_destroy(scene);
    }
}

TEST(whitted_sums_ambient_diffuse_specular_and_reflected_terms)
{
    HelioRenderOptions options = floor_options();
    options.integrator = HELIO_INTEGRATOR_WHITTED;
    set_uniform_sky(&options, 0.5f);
    Material phong = material_of_kind(MATERIAL_WHITTED);
    phong.ambient = vec3_splat(0.3f);
    phong.color = vec3_splat(0.6f);
    phong.specular_color = vec3_splat(0.2f);
    phong.exponent = 4.0f;
    phong.reflection = vec3_splat(0.1f);
    Scene *scene = floor_of(phong);
    scene->has_ambient = true;
    scene->ambient = vec3_splat(0.2f);
    add_light(scene, LIGHT_POINT, (Point){3, 4, 0})->attenuation = vec3(0.5f, 0.1f, 0.04f);
    add_light(scene, LIGHT_DIRECTIONAL, origin);
    add_light(scene, LIGHT_POINT, (Point){-3, 4, 0}); /* Behind the ball. */
    add_shape(scene, GEOMETRY_SPHERE, phong, placed((Point){-1.5, 2, 0}, 1.0));
    const double point = (0.6 * 0.8 + 0.2 * pow(0.8, 4)) / (0.5 + 0.1 * 5.0 + 0.04 * 25.0);
    CHECK_EXACT(scene, &options, 0.2 * 0.3 + point + (0.6 + 0.2) + 0.1 * 0.5);
    helio_scene_destroy(scene);
}

TEST(whitted_takes_the_chosen_number_of_samples_for_a_soft_shadow)
{
    HelioRenderOptions options = floor_options();
    options.integrator = HELIO_INTEGRATOR_WHITTED;
    Scene *scene = white_floor();
    Light *disc = add_light(scene, LIGHT_POINT, overhead);
    disc->radius = 1.0f;
    disc->attenuation = vec3(1.0f, 0.0f, 0.0f);
    add_shape(scene, GEOMETRY_RECTANGLE, material_lambert(white), placed((Point){1, 1, 0}, 2.0));
    for (uint32_t count = 3; count <= 8; count += 5) {
        options.techniques.light_samples = count;
        /* Half the disc is hidden, and the mean cosine over it is 4 (sqrt 5 - 2). */
        CHECK_EXACT(scene, &options, 2.0 * (sqrt(5.0) - 2.0));
        HelioRenderStats stats;
        HelioImage image = render_image(scene, &options, &stats);
        CHECK(stats.rays == stats.paths * (1 + count));
        helio_image_free(&image);
    }
    helio_scene_destroy(scene);
}

TEST(whitted_is_lit_by_emitters_as_the_path_tracer_is)
{
    HelioRenderOptions options = floor_options();
    options.integrator = HELIO_INTEGRATOR_WHITTED;
    Scene *scene = white_floor();
    add_instance(scene, 0, material_emitter(white), placed(overhead, 2.0));
    CHECK_EXACT(scene, &options, square_share(0.5));
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(point_spot_and_directional_lights_add_up),
        cmocka_unit_test(lamps_on_both_sides_light_a_leaf),
        cmocka_unit_test(emissive_shapes_give_their_form_factors),
        cmocka_unit_test(one_sided_emitters_shine_from_their_front_even_when_mirrored),
        cmocka_unit_test(a_lamp_counts_once_among_coincident_and_collapsed_faces),
        cmocka_unit_test(objects_that_cast_no_shadow_let_all_light_through_and_stay_visible),
        cmocka_unit_test(alpha_thins_shadows_and_lamps_and_costs_no_bounce),
        cmocka_unit_test(a_one_texel_sun_gives_its_exact_light_cleanly),
        cmocka_unit_test(a_mirror_ball_shows_one_lit_texel_as_one_spot),
        cmocka_unit_test(the_maps_centre_faces_plus_x_and_turns_anticlockwise),
        cmocka_unit_test(whitted_sums_ambient_diffuse_specular_and_reflected_terms),
        cmocka_unit_test(whitted_takes_the_chosen_number_of_samples_for_a_soft_shadow),
        cmocka_unit_test(whitted_is_lit_by_emitters_as_the_path_tracer_is),
    };
    return run_on_each_device(tests);
}
