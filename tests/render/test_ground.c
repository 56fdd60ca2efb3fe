/* The ground's shadow, against the exact shadows of a ball. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#define SIDE 24U
#define HEIGHT 10.0 /* Of the camera. */

typedef struct Stage {
    Scene *scene;
    HelioRenderOptions options;
    double half_width; /* Of the floor in view. */
} Stage;

/* A ball of radius 1 rests on the origin, turned so that its box does not. Each pixel looks down at
 * one point of the floor. */
static Stage ball_from_above(HelioDeviceKind device, double half_width)
{
    Stage stage = {
        .scene = new_scene(),
        .options = view_options(device, (Point){0, HEIGHT, 0}, (Point){0},
                                2.0 * atan(half_width / HEIGHT) / RADIANS_PER_DEGREE),
        .half_width = half_width,
    };
    add_shape(stage.scene, GEOMETRY_SPHERE, material_lambert(vec3_splat(0.5f)),
              transform_from_euler((Point){0, 1, 0}, (Point){30, 0, 40}, (Point){2, 2, 2}));
    stage.options.width = stage.options.height = SIDE;
    stage.options.camera.has_up = true;
    stage.options.camera.up[2] = -1.0;
    stage.options.techniques.antialias = false;
    stage.options.world.ground = true;
    stage.options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    set_uniform_sky(&stage.options, 1.0f);
    return stage;
}

static Point floor_point(const Stage *stage, uint32_t pixel)
{
    const uint32_t row = pixel / SIDE;
    return (Point){((pixel % SIDE + 0.5) * 2.0 / SIDE - 1.0) * stage->half_width, 0.0,
                   ((row + 0.5) * 2.0 / SIDE - 1.0) * stage->half_width};
}

/* By how much the line from a point clears the ball; negative when it is blocked. */
static double clearance(Point from, Point toward)
{
    const Point to_ball = point_sub((Point){0, 1, 0}, from);
    const double along = fmax(point_dot(to_ball, point_normalize(toward)), 0.0);
    return sqrt(fmax(point_dot(to_ball, to_ball) - along * along, 0.0)) - 1.0;
}

static bool is_in_view(Point point)
{
    return clearance(point, point_sub((Point){0, HEIGHT, 0}, point)) > 0.01;
}

/* The form factor of a sphere that lies above the horizon: its squared sine times the cosine. */
static double sky_blocked(Point point)
{
    return pow(1.0 + point_dot(point, point), -1.5);
}

/* The share of the light that a point loses; or NAN where that cannot be told. */
typedef double ExactShadow(Point point);

/* Over the points that are in view, and near enough for nothing to have faded. */
typedef struct Errors {
    double mean, rms, worst;
    double darkest; /* Of the exact shadow. */
} Errors;

static Errors measure(const Stage *stage, ExactShadow *exact)
{
    HelioImage image = render_image(stage->scene, &stage->options, NULL);
    Errors errors = {0};
    uint32_t count = 0;
    for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++) {
        const Point point = floor_point(stage, pixel);
        if (!is_in_view(point) || isnan(exact(point)))
            continue;
        const Vec4 color = image_pixel(&image, pixel % SIDE, pixel / SIDE);
        CHECK(color.x == 0.0f && color.y == 0.0f && color.z == 0.0f);
        const double error = color.w - exact(point);
        errors.mean += error;
        errors.rms += error * error;
        errors.worst = fmax(errors.worst, fabs(error));
        errors.darkest = fmax(errors.darkest, exact(point));
        count++;
    }
    CHECK(count > SIDE * SIDE / 2);
    errors.mean /= count;
    errors.rms = sqrt(errors.rms / count);
    helio_image_free(&image);
    return errors;
}

static void check_matches(const Stage *stage, ExactShadow *exact, double worst, double mean)
{
    const Errors errors = measure(stage, exact);
    CHECK(errors.darkest > 0.2);
    CHECK_BELOW(errors.worst, worst);
    CHECK_NEAR(errors.mean, 0.0, mean);
}

TEST(a_uniform_sky_loses_the_form_factor_of_a_ball)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    stage.options.samples = 512;
    check_matches(&stage, sky_blocked, 0.02, 5e-4);
    const float even[8] = {3, 3, 3, 3, 3, 3, 3, 3};
    set_sky_map(&stage.options, 2, 4, even);
    check_matches(&stage, sky_blocked, 0.02, 5e-4);
    helio_scene_destroy(stage.scene);
}

/* One texel of a 256 by 128 map, which gives the floor three times the light of the rest. */
enum {
    MAP_HEIGHT = 128,
    SUN_ROW = 32,
};
static const double sun_polar_angle = M_PI * (SUN_ROW + 0.5) / MAP_HEIGHT;

static double sun_and_sky_blocked(Point point)
{
    const double turn = M_PI * 0.5 / MAP_HEIGHT;
    const double margin =
        clearance(point, (Point){sin(sun_polar_angle) * cos(turn), cos(sun_polar_angle),
                                 sin(sun_polar_angle) * sin(turn)});
    return fabs(margin) < 0.1 ? NAN : 0.25 * sky_blocked(point) + (margin < 0.0 ? 0.75 : 0.0);
}

TEST(a_sun_takes_its_share_of_the_light)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    static float map[MAP_HEIGHT][2 * MAP_HEIGHT];
    for (size_t row = 0; row < MAP_HEIGHT; row++) {
        for (size_t column = 0; column < COUNT_OF(map[0]); column++)
            map[row][column] = row <= MAP_HEIGHT / 2 ? 1.0f : 2.0f; /* Below, it must not count. */
    }
    const double solid_angle = pow(M_PI / MAP_HEIGHT, 2.0) * sin(sun_polar_angle);
    map[SUN_ROW][MAP_HEIGHT] += (float)(3.0 * M_PI / (solid_angle * cos(sun_polar_angle)));
    set_sky_map(&stage.options, 2 * MAP_HEIGHT, MAP_HEIGHT, &map[0][0]);
    stage.options.samples = 512;
    check_matches(&stage, sun_and_sky_blocked, 0.02, 5e-4);
    helio_scene_destroy(stage.scene);
}

static const Point lamp_position = {3, 4, 1};
static const Point toward_sun = {-0.6, 0.8, 0};
#define LAMP_CANDELA 60.0
#define SUN_LUX 2.0

static double lamps_blocked(Point point, double sun_light, double sky_light)
{
    const Point to_lamp = point_sub(lamp_position, point);
    const double lamp_light = LAMP_CANDELA * to_lamp.y / pow(point_length(to_lamp), 3.0);
    const double margins[] = {clearance(point, to_lamp), clearance(point, toward_sun)};
    if (fabs(margins[0]) < 0.03 || fabs(margins[1]) < 0.03)
        return NAN;
    return ((margins[0] < 0.0 ? lamp_light : 0.0) + (margins[1] < 0.0 ? sun_light : 0.0) +
            sky_light * sky_blocked(point)) /
           (lamp_light + sun_light + sky_light);
}

static double lamp_blocked(Point point)
{
    return lamps_blocked(point, 0.0, 0.0);
}

static double lamp_and_sun_blocked(Point point)
{
    return lamps_blocked(point, SUN_LUX * toward_sun.y, 0.0);
}

static double all_three_blocked(Point point)
{
    return lamps_blocked(point, SUN_LUX * toward_sun.y, M_PI);
}

static void add_sun(Scene *scene, Point toward)
{
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.direction = point_scale(toward, -1.0);
    sun.intensity = vec3_splat(SUN_LUX);
    CHECK(array_push(&scene->lights, sun));
}

TEST(punctual_lights_take_their_shares)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    Light lamp = light_of_kind(LIGHT_POINT);
    lamp.position = lamp_position;
    lamp.intensity = vec3_splat(LAMP_CANDELA);
    CHECK(array_push(&stage.scene->lights, lamp));
    stage.options.world.environment = HELIO_ENVIRONMENT_NONE;
    stage.options.samples = 1;
    check_matches(&stage, lamp_blocked, 1e-6, 1e-6);
    add_sun(stage.scene, toward_sun);
    stage.options.samples = 256;
    check_matches(&stage, lamp_and_sun_blocked, 0.01, 5e-4);
    set_uniform_sky(&stage.options, 1.0f);
    check_matches(&stage, all_three_blocked, 0.02, 5e-4);
    stage.options.integrator = HELIO_INTEGRATOR_WHITTED;
    check_matches(&stage, all_three_blocked, 0.02, 5e-4);
    helio_scene_destroy(stage.scene);
}

TEST(with_no_sky_an_emitter_casts_a_shadow)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    const double radius = 0.01;
    add_shape(stage.scene, GEOMETRY_SPHERE,
              material_emitter(vec3_splat((float)(LAMP_CANDELA / (M_PI * radius * radius)))),
              placed(lamp_position, 2.0 * radius));
    stage.options.world.environment = HELIO_ENVIRONMENT_NONE;
    stage.options.samples = 2;
    check_matches(&stage, lamp_blocked, 1e-6, 1e-6);
    add_sun(stage.scene, toward_sun);
    stage.options.samples = 256;
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
    check_matches(&stage, lamp_and_sun_blocked, 0.02, 1e-3);
    helio_scene_destroy(stage.scene);
}

static float alpha_at(const HelioImage *image, uint32_t pixel)
{
    return image->pixels[4 * (size_t)pixel + 3];
}

TEST(far_from_the_scene_the_floor_is_exactly_clear)
{
    Stage stage = ball_from_above(test_device(), 24.0);
    stage.options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    for (int is_denoised = 0; is_denoised < 2; is_denoised++) {
        stage.options.cleaning.denoiser =
            is_denoised ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
        HelioImage image = render_image(stage.scene, &stage.options, NULL);
        for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++) {
            const double distance = point_length(floor_point(&stage, pixel));
            CHECK(distance < (is_denoised ? 13.0 : 7.0) || alpha_at(&image, pixel) == 0.0f);
            CHECK(distance > 3.5 || alpha_at(&image, pixel) > 0.0f);
        }
        helio_image_free(&image);
    }
    helio_scene_destroy(stage.scene);
}

TEST(a_low_sun_keeps_its_long_shadow)
{
    Stage stage = ball_from_above(test_device(), 12.0);
    stage.options.world.environment_strength = 0.01f;
    add_sun(stage.scene, (Point){-1, 0.1, 0});
    HelioImage image = render_image(stage.scene, &stage.options, NULL);
    const double sun_light = SUN_LUX * 0.1 / sqrt(1.01);
    CHECK_NEAR(image_pixel(&image, SIDE - 1, SIDE / 2).w, sun_light / (sun_light + 0.01 * M_PI),
               1e-3);
    CHECK(image_pixel(&image, 0, SIDE / 2).w == 0.0f);
    helio_image_free(&image);
    helio_scene_destroy(stage.scene);
}

/* Edges included; and the scene itself is lit as if there were no floor. */
TEST(over_any_background_it_is_the_transparent_picture_laid_on_that)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    HelioRenderOptions *options = &stage.options;
    options->techniques.antialias = true;
    options->samples = 16;
    set_uniform_sky(options, 0.7f);
    HelioImage cut_out = render_image(stage.scene, options, NULL);
    options->world.background = HELIO_BACKGROUND_ENVIRONMENT;
    HelioImage on_sky = render_image(stage.scene, options, NULL);
    options->world.background = HELIO_BACKGROUND_COLOR;
    options->world.background_color[1] = 2.0f;
    HelioImage on_green = render_image(stage.scene, options, NULL);
    options->world.ground = false;
    HelioImage floorless = render_image(stage.scene, options, NULL);
    for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++) {
        const size_t red = 4 * (size_t)pixel;
        const double own = cut_out.pixels[red];
        const double clear = 1.0 - alpha_at(&cut_out, pixel);
        CHECK_NEAR(on_sky.pixels[red], own + 0.7 * clear, 1e-5);
        CHECK_NEAR(on_green.pixels[red + 1], own + 2.0 * clear, 1e-5);
        CHECK(on_green.pixels[red] == floorless.pixels[red]);
        CHECK(alpha_at(&on_sky, pixel) == 1.0f && alpha_at(&on_green, pixel) == 1.0f);
    }
    helio_image_free(&cut_out);
    helio_image_free(&on_sky);
    helio_image_free(&on_green);
    helio_image_free(&floorless);
    helio_scene_destroy(stage.scene);
}

static bool ground_changes_picture(const Stage *stage)
{
    HelioRenderOptions floorless = stage->options;
    floorless.world.ground = false;
    HelioImage with = render_image(stage->scene, &stage->options, NULL);
    HelioImage without = render_image(stage->scene, &floorless, NULL);
    const bool differ = !images_are_identical(&with, &without);
    helio_image_free(&with);
    helio_image_free(&without);
    return differ;
}

TEST(nothing_shows_from_below_or_without_light_or_a_caster)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    stage.options.samples = 4;
    CHECK(ground_changes_picture(&stage));
    stage.options.camera.eye[1] = -HEIGHT;
    CHECK(!ground_changes_picture(&stage));
    stage.options.camera.eye[1] = HEIGHT;
    stage.options.world.environment = HELIO_ENVIRONMENT_NONE;
    CHECK(!ground_changes_picture(&stage));
    stage.options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    stage.scene->objects.items[0].casts_shadow = false;
    CHECK(!ground_changes_picture(&stage));
    stage.scene->objects.count = 0;
    CHECK(!ground_changes_picture(&stage));
    helio_scene_destroy(stage.scene);
}

/* The ball starts 3 above the floor, and has come down to it after a second. */
static double raised_ball_blocked(Point point)
{
    return 4.0 * pow(16.0 + point_dot(point, point), -1.5);
}

TEST(a_sequence_has_one_floor)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    Object *ball = &stage.scene->objects.items[0];
    ball->transform = placed((Point){0, 4, 0}, 2.0);
    set_in_motion(stage.scene, ball, (Point){0, -3, 0}, (Point){0});
    stage.options.camera.frames_whole_animation = true;
    stage.options.samples = 256;
    HelioImage image = render_image(stage.scene, &stage.options, NULL);
    const uint32_t pixel = SIDE / 2 * SIDE + 2;
    CHECK_NEAR(alpha_at(&image, pixel), raised_ball_blocked(floor_point(&stage, pixel)), 0.01);
    helio_image_free(&image);
    stage.options.time = 1.0;
    check_matches(&stage, sky_blocked, 0.03, 1e-3);
    helio_scene_destroy(stage.scene);
}

TEST(the_shadow_is_denoised_and_sampled_until_it_is_clean)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    stage.options.samples = 8;
    const Errors noisy = measure(&stage, sky_blocked);
    stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    const Errors denoised = measure(&stage, sky_blocked);
    CHECK_BELOW(2.0 * denoised.rms, noisy.rms);
    CHECK_NEAR(denoised.mean, 0.0, 0.01);

    stage.scene->materials.items[0].color = vec3_splat(0.0f); /* So only the shadow is noisy. */
    stage.options.cleaning = (HelioCleaningOptions){.noise = 0.02f};
    stage.options.samples = 4096;
    check_matches(&stage, sky_blocked, 0.03, 1e-3);
    HelioRenderStats stats;
    HelioImage image = render_image(stage.scene, &stage.options, &stats);
    CHECK(stats.samples > 256 && stats.samples < 4096);
    helio_image_free(&image);
    helio_scene_destroy(stage.scene);
}

TEST(the_bits_depend_on_no_thread_batch_or_schedule)
{
    Stage stage = ball_from_above(test_device(), 2.3);
    add_sun(stage.scene, toward_sun);
    HelioRenderOptions *options = &stage.options;
    options->world.environment = HELIO_ENVIRONMENT_STUDIO;
    options->samples = 12;
    options->cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    options->techniques.schedule = HELIO_SCHEDULE_MEGAKERNEL;
    HelioImage expected = render_image(stage.scene, options, NULL);
    for (int variant = 0; variant < 4; variant++) {
        options->device.thread_count = 1 + variant;
        options->techniques.schedule =
            variant ? HELIO_SCHEDULE_WAVEFRONT : HELIO_SCHEDULE_MEGAKERNEL;
        options->techniques.compaction = variant == 2 ? HELIO_SWITCH_OFF : HELIO_SWITCH_AUTO;
        options->techniques.first_bounce_cache = variant % 3 == 0;
        HelioError error;
        HelioRenderer *renderer = helio_renderer_create(stage.scene, options, &error);
        CHECK_OK(renderer, error);
        HelioImage image = {0};
        for (bool is_finished = false; !is_finished;) {
            helio_image_free(&image);
            CHECK_OK(helio_renderer_advance(renderer, 0.0, &is_finished, &error), error);
            CHECK_OK(helio_renderer_picture(renderer, &image, &error), error);
        }
        CHECK_MESSAGE(images_are_identical(&image, &expected), "variant %d differs", variant);
        helio_image_free(&image);
        helio_renderer_destroy(renderer);
    }
    helio_image_free(&expected);
    helio_scene_destroy(stage.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_uniform_sky_loses_the_form_factor_of_a_ball),
        cmocka_unit_test(a_sun_takes_its_share_of_the_light),
        cmocka_unit_test(punctual_lights_take_their_shares),
        cmocka_unit_test(with_no_sky_an_emitter_casts_a_shadow),
        cmocka_unit_test(far_from_the_scene_the_floor_is_exactly_clear),
        cmocka_unit_test(a_low_sun_keeps_its_long_shadow),
        cmocka_unit_test(over_any_background_it_is_the_transparent_picture_laid_on_that),
        cmocka_unit_test(nothing_shows_from_below_or_without_light_or_a_caster),
        cmocka_unit_test(a_sequence_has_one_floor),
        cmocka_unit_test(the_shadow_is_denoised_and_sampled_until_it_is_clean),
        cmocka_unit_test(the_bits_depend_on_no_thread_batch_or_schedule),
    };
    return run_on_each_device(tests);
}
