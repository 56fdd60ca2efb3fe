/* The render's own lamps, against exact answers and against lights that are part of the scene. */
#include "render/renderer.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"
#include "support/scratch.h"

#include <sys/mman.h>
#include <unistd.h>

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

static HelioLamp lamp_of(HelioLampType type, double intensity, Point position)
{
    return (HelioLamp){type,
                       {intensity, intensity, intensity},
                       {position.x, position.y, position.z},
                       .direction = {0, -1, 0}};
}

static HelioLamp flat_lamp(HelioLampType type, Point position, double width, double height)
{
    HelioLamp lamp = lamp_of(type, 1.0, position);
    lamp.size[0] = width;
    lamp.size[1] = height;
    return lamp;
}

static HelioLamp square_above(double height, double side)
{
    return flat_lamp(HELIO_LAMP_RECTANGLE, (Point){0, height, 0}, side, side);
}

static HelioLamp ball(double intensity, Point position, double radius)
{
    HelioLamp lamp = lamp_of(HELIO_LAMP_POINT, intensity, position);
    lamp.radius = radius;
    return lamp;
}

/* Its light meets the floor with a cosine of 0.8. */
static HelioLamp sun(double irradiance, double angle_degrees)
{
    HelioLamp lamp = lamp_of(HELIO_LAMP_DIRECTIONAL, irradiance, origin);
    point_to_array((Point){3, -4, 0}, lamp.direction);
    lamp.angle_degrees = angle_degrees;
    return lamp;
}

/* Looks straight down at a speck of the floor. */
static HelioRenderOptions floor_options(const HelioLamp *lamps, uint32_t count)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0.05, 0}, origin, 0.5);
    options.width = options.height = 2;
    options.max_bounces = 1;
    options.samples = 512;
    options.world.lamps = lamps;
    options.world.lamp_count = count;
    return options;
}

static Scene *floor_of(Material material)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material, placed(origin, 10.0));
    return scene;
}

static void add_roof(Scene *scene, Material material, double height)
{
    add_instance(scene, 0, material, placed((Point){0, height, 0}, 1000.0));
}

/* Lambert's form factor of a rectangle at height 1, which runs from straight overhead to (x, z). */
static double corner_share(double x, double z)
{
    const double a = hypot(1.0, x), b = hypot(1.0, z);
    return (x / a * atan(z / a) + z / b * atan(x / b)) / (2.0 * M_PI);
}

/* The same for a rectangle lamp that faces down, with its width along x. */
static double rectangle_share(const HelioLamp *lamp)
{
    double sum = 0.0;
    for (int x = -1; x <= 1; x += 2) {
        for (int z = -1; z <= 1; z += 2)
            sum += x * z *
                   corner_share((lamp->position[0] + 0.5 * x * lamp->size[0]) / lamp->position[1],
                                (lamp->position[2] + 0.5 * z * lamp->size[1]) / lamp->position[1]);
    }
    return sum;
}

/* The path tracer weighs aiming at a lamp against meeting it, and Whitted's tracer only aims. */
static void check_lights_floor(HelioLamp lamp, double exact)
{
    Scene *scene = floor_of(material_lambert(white));
    HelioRenderOptions options = floor_options(&lamp, 1);
    CHECK_EXACT(scene, &options, exact);
    options.integrator = HELIO_INTEGRATOR_WHITTED;
    options.techniques.light_samples = 1;
    CHECK_EXACT(scene, &options, exact);
    helio_scene_destroy(scene);
}

TEST(rectangles_give_their_form_factors)
{
    const HelioLamp lamps[] = {
        square_above(2.0, 2.0),
        square_above(0.1, 100.0),
        square_above(10.0, 0.01),
        flat_lamp(HELIO_LAMP_RECTANGLE, (Point){1, 1, -2}, 0.5, 6.0),
        flat_lamp(HELIO_LAMP_RECTANGLE, (Point){-30, 1, 20}, 58.0, 100.0),
    };
    for (size_t i = 0; i < COUNT_OF(lamps); i++)
        check_lights_floor(lamps[i], rectangle_share(&lamps[i]));
    HelioLamp turned = flat_lamp(HELIO_LAMP_RECTANGLE, (Point){1, 1, -2}, 6.0, 0.5);
    point_to_array((Point){5, 1, 0}, turned.up);
    check_lights_floor(turned, rectangle_share(&lamps[3]));
}

TEST(discs_balls_suns_and_spots_give_their_irradiance)
{
    const double widths[] = {0.02, 2.0, 200.0};
    for (const double *width = widths; width < widths + COUNT_OF(widths); width++)
        check_lights_floor(flat_lamp(HELIO_LAMP_DISC, (Point){0, 1, 0}, *width, *width),
                           1.0 / (1.0 + 4.0 / (*width * *width)));
    const double radii[] = {0.0, 1e-9, 0.01, 3.0};
    for (size_t i = 0; i < COUNT_OF(radii); i++) {
        check_lights_floor(ball(50.0, (Point){3, 4, 0}, radii[i]), 50.0 * 0.8 / 25.0 / M_PI);
        check_lights_floor(sun(2.0, 30.0 * radii[i]), 2.0 * 0.8 / M_PI);
    }
    check_lights_floor(ball(4.0, (Point){0.5, 0.5, 0}, 2.0), 1.0 / M_PI); /* From inside it. */
    HelioLamp spot = lamp_of(HELIO_LAMP_SPOT, 4.0, (Point){0, 2, 0});
    point_to_array((Point){0.6, -0.8, 0}, spot.direction);
    spot.outer_degrees = 60.0;
    check_lights_floor(spot, pow((0.8 - 0.5) / (1.0 - 0.5), 2) / M_PI);
    /* This cone passes only the light that comes from within 30 degrees of straight overhead. */
    spot = (HelioLamp){HELIO_LAMP_SPOT,      {1, 1, 1},     {0, 1.5, 0},
                       {0, -1, 0},           .radius = 1.0, .inner_degrees = 30.0,
                       .outer_degrees = 30.0};
    check_lights_floor(spot, 0.25 / M_PI);
}

TEST(lamps_block_nothing_and_add_to_all_other_light)
{
    HelioLamp lamps[] = {square_above(0.5, 100.0), ball(50.0, (Point){3, 4, 0}, 3.0),
                         sun(1.0, 40.0), square_above(-1.0, 4.0), square_above(0.3, 9.0)};
    lamps[4].direction[1] = 1.0; /* The last two face away. */
    Scene *scene = floor_of(material_lambert(white));
    Light own = light_of_kind(LIGHT_POINT);
    own.position = (Point){0, 40, 0};
    own.intensity = vec3_splat(1600.0f);
    CHECK(array_push(&scene->lights, own));
    add_instance(scene, 0, material_emitter(vec3_splat(8.0f)), placed((Point){0, 100, 0}, 20.0));
    const HelioLamp emitter = square_above(100.0, 20.0);
    HelioRenderOptions options = floor_options(lamps, COUNT_OF(lamps));
    options.samples = 2048;
    /* The emitter hides some of the sky, and nothing else. */
    const double of_lamps = rectangle_share(&lamps[0]) + (1.6 + 0.8) / M_PI;
    const double exact = of_lamps + 0.5 + (8.0 - 0.5) * rectangle_share(&emitter);
    set_sky_map(&options, 2, 1, (float[]){0.5f, 0.5f});
    const HelioLightSampling ways[] = {HELIO_LIGHT_SAMPLING_TREE, HELIO_LIGHT_SAMPLING_POWER,
                                       HELIO_LIGHT_SAMPLING_OFF};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        options.techniques.light_sampling = ways[i];
        CHECK_EXACT(scene, &options, exact + 1.0 / M_PI);
    }
    set_uniform_sky(&options, 0.5f);
    options.world.ignores_punctual_lights = true;
    CHECK_EXACT(scene, &options, exact);
    helio_scene_destroy(scene);
}

TEST(shadows_fall_unless_a_lamp_casts_none)
{
    HelioLamp lamps[] = {square_above(2.0, 4.0), ball(50.0, (Point){3, 4, 0}, 0.0), sun(1.0, 30.0)};
    const double exact = rectangle_share(&lamps[0]) + (1.6 + 0.8) / M_PI;
    HelioRenderOptions options = floor_options(lamps, COUNT_OF(lamps));
    options.max_bounces = 3;
    const Material roofs[] = {material_lambert(vec3_splat(0.0f)),
                              material_glass(white, 1.0f, 0.0f)};
    for (size_t roof = 0; roof < COUNT_OF(roofs); roof++) {
        Scene *scene = floor_of(material_lambert(white));
        Material thin = roofs[roof];
        thin.solid = false;
        add_roof(scene, thin, 1.0);
        for (uint32_t none = 0; none < 2; none++) {
            for (size_t i = 0; i < COUNT_OF(lamps); i++)
                lamps[i].casts_no_shadow = none;
            if (roof == 0 && !none)
                CHECK(render_mean(scene, &options) == 0.0);
            else
                CHECK_EXACT(scene, &options, exact);
        }
        helio_scene_destroy(scene);
    }
}

TEST(a_lamp_with_no_shadow_costs_no_ray)
{
    HelioLamp lamp = sun(1.0, 0.0);
    lamp.casts_no_shadow = true;
    HelioRenderOptions options = floor_options(&lamp, 1);
    Scene *scene = floor_of(material_lambert(white));
    HelioRenderStats lit, unlit;
    HelioImage image = render_image(scene, &options, &lit);
    helio_image_free(&image);
    options.world.lamp_count = 0;
    image = render_image(scene, &options, &unlit);
    helio_image_free(&image);
    CHECK(lit.rays == unlit.rays);
    helio_scene_destroy(scene);
}

TEST(a_lamp_that_lies_on_a_ceiling_is_not_hidden_by_it)
{
    const HelioLamp lamp = square_above(1.0, 3.0);
    Scene *scene = floor_of(material_lambert(white));
    add_roof(scene, material_lambert(white), 1.0);
    const HelioRenderOptions options = floor_options(&lamp, 1);
    CHECK_EXACT(scene, &options, rectangle_share(&lamp));
    helio_scene_destroy(scene);
}

TEST(mirrors_and_glass_show_lamps_and_the_camera_does_not)
{
    HelioLamp lamps[] = {square_above(1.0, 1.0), ball(M_PI, (Point){0, 3, 0}, 0.5),
                         sun(0.25 * M_PI, 60.0),
                         flat_lamp(HELIO_LAMP_DISC, (Point){0, 2, 0}, 1, 2)};
    lamps[2].direction[0] = 0.0;
    lamps[3].casts_no_shadow = true;
    const double radiance = 1.0 + 4.0 + 1.0 + 1.0;
    HelioRenderOptions options = floor_options(lamps, COUNT_OF(lamps));
    options.samples = 4;
    Scene *mirror = floor_of(material_metal(white, 0.0f));
    CHECK_NEAR(render_mean(mirror, &options), radiance, 1e-3);

    options.camera.look_at[1] = 1.0;
    set_uniform_sky(&options, 0.25f);
    CHECK_NEAR(render_mean(mirror, &options), 0.25, 1e-5);
    Material cut_out = material_lambert(white);
    cut_out.alpha_mode = ALPHA_MASK;
    cut_out.alpha = 0.0f;
    add_roof(mirror, cut_out, 0.5);
    CHECK_NEAR(render_mean(mirror, &options), 0.25, 1e-5);
    Material pane = material_glass(white, 1.0f, 0.0f);
    pane.solid = false;
    add_roof(mirror, pane, 1.5);
    CHECK_NEAR(render_mean(mirror, &options), 0.25 + radiance - 1.0, 1e-3);
    helio_scene_destroy(mirror);
}

static Scene *ball_on_floor(Material material, Point place, double size)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material_plastic(vec3_splat(0.6f), 0.3f),
                 placed(place, 3.0 * size));
    add_instance(scene, add_ball_mesh(scene, 8, true), material,
                 placed(point_add(place, (Point){0, 0.5 * size, 0}), size));
    return scene;
}

static HelioRenderOptions ball_options(Point place, double size)
{
    HelioRenderOptions options =
        view_options(test_device(), point_add(place, (Point){0, size, 2.0 * size}), place, 40.0);
    options.samples = 16;
    options.max_bounces = 4;
    return options;
}

/* With no other light, nothing is lost behind an emitter. */
TEST(a_lamp_lights_glossy_and_clear_things_as_an_emitter_does)
{
    const Material materials[] = {material_metal(white, 0.2f),
                                  material_glass(vec3(0.9f, 0.8f, 0.7f), 1.5f, 0.3f)};
    const HelioLamp lamp = square_above(2.0, 3.0);
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        Scene *scene = ball_on_floor(materials[i], origin, 1.0);
        HelioRenderOptions options = ball_options(origin, 1.0);
        options.world.lamps = &lamp;
        options.world.lamp_count = 1;
        const Moments of_lamp = render_seeds(scene, &options);
        options.world.lamp_count = 0;
        add_instance(scene, 0, material_emitter(white), placed((Point){0, 2, 0}, 3.0));
        const Moments of_emitter = render_seeds(scene, &options);
        const double noise =
            hypot(moments_standard_error(&of_lamp), moments_standard_error(&of_emitter));
        CHECK(noise < 0.005 * moments_mean(&of_lamp));
        CHECK_NEAR(moments_mean(&of_lamp), moments_mean(&of_emitter), 4.5 * noise);
        helio_scene_destroy(scene);
    }
}

/* A key light, a wide light overhead and a sun, for a scene of that size. */
static void give_rig(HelioRenderOptions *options, HelioLamp lamps[3], Point place, double size)
{
    lamps[0] =
        ball(80.0 * size * size, point_add(place, (Point){4 * size, 6 * size, size}), 0.5 * size);
    lamps[1] = flat_lamp(HELIO_LAMP_RECTANGLE, point_add(place, (Point){0, 10 * size, 0}),
                         100 * size, 100 * size);
    lamps[2] = sun(1.0, 10.0);
    options->world.lamps = lamps;
    options->world.lamp_count = 3;
}

static double mean_under_rig(Point place, double size)
{
    Scene *scene = ball_on_floor(material_plastic(white, 0.5f), place, size);
    HelioRenderOptions options = ball_options(place, size);
    HelioLamp lamps[3];
    give_rig(&options, lamps, place, size);
    const double mean = render_mean(scene, &options);
    helio_scene_destroy(scene);
    return mean;
}

TEST(the_size_and_the_place_of_a_scene_do_not_matter)
{
    const double expected = mean_under_rig(origin, 1.0);
    CHECK(expected > 0.3);
    CHECK_NEAR(mean_under_rig(origin, 1e-6), expected, 0.003 * expected);
    CHECK_NEAR(mean_under_rig(origin, 1e6), expected, 0.003 * expected);
    CHECK_NEAR(mean_under_rig((Point){3e7, -1e7, 0}, 1.0), expected, 0.003 * expected);
}

TEST(lamps_are_in_the_scenes_own_axes)
{
    HelioLamp lamp = flat_lamp(HELIO_LAMP_RECTANGLE, (Point){1, 1, -2}, 0.5, 6.0);
    lamp.up[2] = 1.0;
    Scene *scene = floor_of(material_lambert(white));
    HelioRenderOptions options = floor_options(&lamp, 1);
    for (HelioUpAxis up = HELIO_UP_X; up <= HELIO_UP_Z; up++) {
        options.world.up_axis = up;
        CHECK_EXACT(scene, &options, rectangle_share(&lamp));
    }
    helio_scene_destroy(scene);
}

TEST(the_radiance_cache_keeps_light_that_has_no_shadow)
{
    Scene *room = new_scene();
    add_instance(room, add_cube_mesh(room), material_lambert(vec3_splat(0.7f)), placed(origin, 4));
    HelioLamp lamp = sun(1.0, 0.0);
    lamp.casts_no_shadow = true;
    HelioRenderOptions options = view_options(test_device(), origin, (Point){0, 1, 1}, 60.0);
    options.world.lamps = &lamp;
    options.world.lamp_count = 1;
    options.width = options.height = 24;
    options.samples = 32;
    const double plain = render_mean(room, &options);
    options.cleaning.radiance_cache = true;
    CHECK_NEAR(render_mean(room, &options), plain, 0.04 * plain);
    helio_scene_destroy(room);
}

/* A ball that lies above the horizon, and before a lamp, takes its form factor from that lamp's. */
TEST(the_ground_catches_the_shadows_of_lamps)
{
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_SPHERE, material_lambert(white), placed((Point){0, 1, 0}, 2.0));
    HelioLamp lamps[] = {square_above(4.0, 1e4), sun(2.0, 5.0)};
    const double distances[] = {1.1, 2.5};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        const double x = distances[i];
        HelioRenderOptions options = floor_options(lamps, 2);
        options.camera.eye[0] = options.camera.look_at[0] = x;
        options.world.ground = true;
        options.world.background = HELIO_BACKGROUND_TRANSPARENT;
        const double of_sun = 2.0 * 0.8 / M_PI;
        for (uint32_t none = 0; none < 2; none++) {
            lamps[1].casts_no_shadow = none;
            const double lost = pow(1.0 + x * x, -1.5) + (i == 0 && !none ? of_sun : 0.0);
            HelioImage image = render_image(scene, &options, NULL);
            CHECK_NEAR(image_pixel(&image, 1, 1).w, lost / (1.0 + of_sun), i == 0 ? 0.02 : 0.003);
            helio_image_free(&image);
        }
    }
    helio_scene_destroy(scene);
}

TEST(a_packed_scene_takes_new_lamps_at_each_restart_and_for_many_views)
{
    Scene *scene = ball_on_floor(material_plastic(white, 0.2f), origin, 1.0);
    HelioRenderOptions options = ball_options(origin, 1.0);
    options.samples = 4;
    options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    HelioError error;
    const int descriptor = memfd_create("packed", 0);
    CHECK_OK(helio_scene_pack(scene, &options, descriptor, &error), error);
    HelioRenderer *renderer = helio_renderer_open(&options.device, NULL, &error);
    CHECK_OK(helio_renderer_load_packed(renderer, descriptor, &options, &error), error);
    close(descriptor);
    HelioWorldOptions sky = options.world;
    sky.environment = HELIO_ENVIRONMENT_COLOR;
    sky.environment_color[1] = 0.3f;
    for (uint32_t round = 0; round < 4; round++) {
        HelioLamp lamps[3];
        give_rig(&options, lamps, origin, 1.0 + round);
        options.world.lamp_count = 3 - round;
        HelioRenderView views[] = {{options.camera, .seed = 1}, {options.camera, .seed = 2}};
        views[1].camera.eye[0] = 1.0;
        views[1].environment = round % 2 ? &sky : NULL;
        size_t count = COUNT_OF(views);
        HelioImage images[COUNT_OF(views)];
        CHECK_OK(helio_renderer_restart_views(renderer, &options, views, &count, &error), error);
        CHECK_OK(helio_renderer_render_views(renderer, NULL, NULL, images, 2, &error), error);
        for (size_t i = 0; i < count; i++) {
            HelioRenderOptions own = options;
            options_take_view(&options, &views[i], &own);
            HelioImage alone = render_image(scene, &own, NULL);
            CHECK(images_are_identical(&images[i], &alone));
            helio_image_free(&alone);
            helio_image_free(&images[i]);
        }
    }
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

TEST(lamps_replace_the_automatic_studio)
{
    const HelioLamp lamp = sun(M_PI, 0.0);
    HelioRenderOptions options = floor_options(&lamp, 1);
    options.world.environment = HELIO_ENVIRONMENT_AUTO;
    Scene *scene = floor_of(material_lambert(white));
    CHECK_NEAR(render_mean(scene, &options), 0.8, 1e-4);
    helio_scene_destroy(scene);
}

static void check_refused(const Scene *scene, const HelioRenderOptions *options, const char *words)
{
    HelioError error;
    CHECK(!helio_renderer_create(scene, options, &error));
    CHECK_CONTAINS(error.message, words);
}

TEST(a_checkpoint_belongs_to_its_lamps)
{
    Scene *scene = floor_of(material_lambert(white));
    HelioLamp lamp = sun(1.0, 5.0);
    HelioRenderOptions options = floor_options(&lamp, 1);
    options.checkpoint.path = scratch_path(test_device() == HELIO_DEVICE_CPU ? "cpu" : "gpu");
    const double first = render_mean(scene, &options);
    lamp.radius = 2.0; /* A sun has none. */
    CHECK(render_mean(scene, &options) == first);
    lamp.angle_degrees = 6.0;
    check_refused(scene, &options, "set of lamps");
    options.world.lamp_count = 0;
    check_refused(scene, &options, "set of lamps");
    helio_scene_destroy(scene);
}

TEST(wrong_lamps_are_refused_by_name)
{
    const struct {
        HelioLamp lamp;
        const char *words;
    } cases[] = {
        {{.type = (HelioLampType)7}, "lamps[1] is of an unknown type"},
        {ball(-1.0, origin, 0.0), "lamps[1].intensity has the value -1"},
        {ball(1.0, (Point){0, NAN, 0}, 0.0), "lamps[1].position"},
        {ball(1.0, origin, INFINITY), "lamps[1].radius"},
        {sun(1.0, 181.0), "lamps[1].angle_degrees"},
        {square_above(1.0, 0.0), "lamps[1].size"},
        {{.type = HELIO_LAMP_DIRECTIONAL}, "direction is zero"},
        {{HELIO_LAMP_DISC, .direction = {0, 1, 0}, .up = {0, -2, 0}, .size = {1, 1}}, "up vector"},
        {lamp_of(HELIO_LAMP_SPOT, 1.0, origin), "no width"},
        {{HELIO_LAMP_SPOT, .direction = {1}, .inner_degrees = 9, .outer_degrees = 8}, "wider"},
    };
    Scene *scene = floor_of(material_lambert(white));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const HelioLamp lamps[] = {sun(1.0, 0.0), cases[i].lamp};
        const HelioRenderOptions options = floor_options(lamps, 2);
        check_refused(scene, &options, cases[i].words);
    }
    HelioRenderOptions options = floor_options(NULL, 1);
    check_refused(scene, &options, "NULL");
    options.world.lamp_count = HELIO_MAX_LAMPS + 1;
    check_refused(scene, &options, "the limit is 64");
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rectangles_give_their_form_factors),
        cmocka_unit_test(discs_balls_suns_and_spots_give_their_irradiance),
        cmocka_unit_test(lamps_block_nothing_and_add_to_all_other_light),
        cmocka_unit_test(shadows_fall_unless_a_lamp_casts_none),
        cmocka_unit_test(a_lamp_with_no_shadow_costs_no_ray),
        cmocka_unit_test(a_lamp_that_lies_on_a_ceiling_is_not_hidden_by_it),
        cmocka_unit_test(mirrors_and_glass_show_lamps_and_the_camera_does_not),
        cmocka_unit_test(a_lamp_lights_glossy_and_clear_things_as_an_emitter_does),
        cmocka_unit_test(the_size_and_the_place_of_a_scene_do_not_matter),
        cmocka_unit_test(lamps_are_in_the_scenes_own_axes),
        cmocka_unit_test(the_radiance_cache_keeps_light_that_has_no_shadow),
        cmocka_unit_test(the_ground_catches_the_shadows_of_lamps),
        cmocka_unit_test(a_packed_scene_takes_new_lamps_at_each_restart_and_for_many_views),
        cmocka_unit_test(lamps_replace_the_automatic_studio),
        cmocka_unit_test(a_checkpoint_belongs_to_its_lamps),
        cmocka_unit_test(wrong_lamps_are_refused_by_name),
    };
    return run_on_each_device(tests);
}
