/* Chi-square tests of the samplers of lights, the environment, the lens and the pixel filter. */
#include "support/chi_square.h"
#include "support/props.h"

#define SAMPLES 50000

static const Point origin = {0, 0, 0};

static HelioRenderOptions probe_options(void)
{
    HelioRenderOptions options = view_options(test_device(), origin, (Point){0, 0, -1}, 90.0);
    options.techniques.accel = HELIO_ACCEL_NONE;
    options.shutter = 1.0;
    return options;
}

/* Lights have sharp edges, so their pdf is integrated finely. Destroys the scene. */
static void check_lights(Scene *scene, const HelioRenderOptions *options)
{
    Loaded loaded = load_on_device(scene, options, 0);
    const Vec3 viewer = point_to_vec3(point_sub(origin, loaded.compiled.origin));
    const ProbeSetting setting = {.kind = PROBE_LIGHT, .viewer = viewer};
    const Histogram histogram = histogram_of_directions(&loaded, setting, SAMPLES, 32);
    CHECK(histogram_fits(&histogram));
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

static Transform skewed(Point position, double size)
{
    return transform_from_euler(position, (Point){25, 40, 70},
                                (Point){size, -1.6 * size, 0.7 * size});
}

static void check_shape(GeometryKind geometry, Transform transform)
{
    const HelioRenderOptions options = probe_options();
    Scene *scene = new_scene();
    add_shape(scene, geometry, material_emitter(vec3_splat(1.0f)), transform);
    check_lights(scene, &options);
}

TEST(stretched_shapes_from_outside)
{
    check_shape(GEOMETRY_SPHERE, skewed((Point){1, 0.8, 0.6}, 1.5));
    check_shape(GEOMETRY_BOX, skewed((Point){2, 1.5, -1.8}, 1.5));
    check_shape(GEOMETRY_RECTANGLE, skewed((Point){-1, 0.2, 1}, 2.5));
    check_shape(GEOMETRY_DISC, skewed((Point){-1, 0.2, 1}, 2.5));
}

/* From filling almost half the view, down to near where sampling by area takes over. */
TEST(triangles_and_rectangles_from_near_and_far)
{
    const double heights[] = {0.05, 2.5};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        const Transform pose = transform_from_euler((Point){0.3, heights[i], -0.1},
                                                    (Point){0, 30, 0}, (Point){2.5, 1, 1.5});
        check_shape(GEOMETRY_RECTANGLE, pose);
        const HelioRenderOptions options = probe_options();
        Scene *scene = new_scene();
        add_instance(scene, add_square_mesh(scene), material_emitter(vec3_splat(1.0f)), pose);
        check_lights(scene, &options);
    }
}

TEST(stretched_solids_from_inside)
{
    check_shape(GEOMETRY_SPHERE, skewed((Point){0.3, 0.2, 0.1}, 2.0));
    check_shape(GEOMETRY_BOX, skewed((Point){0.3, 0.2, 0.1}, 2.0));
}

TEST(baked_instanced_and_moving_lights_of_unequal_power)
{
    HelioRenderOptions options = probe_options();
    Scene *scene = new_scene();
    const uint32_t square = add_square_mesh(scene);
    add_instance(scene, add_square_mesh(scene), material_emitter(vec3_splat(1.0f)),
                 placed((Point){0, 1, 0}, 2.0));
    add_instance(scene, square, material_emitter(vec3_splat(3.0f)),
                 skewed((Point){-1, 0.2, 1}, 2.0));
    Object *moving = add_instance(scene, square, material_emitter(vec3(5.0f, 0.0f, 1.0f)),
                                  placed((Point){0, -1, 0}, 1.5));
    set_in_motion(scene, moving, (Point){1, 0, 0}, (Point){30, 0, 0});
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(2.0f)),
              placed((Point){1, 0, -1}, 1.2));
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    check_lights(scene, &options);
}

TEST(a_turned_environment_with_dark_texels_and_a_sun)
{
    HelioRenderOptions options = probe_options();
    enum {
        WIDTH = 12,
        HEIGHT = 7
    };
    float texels[HEIGHT * WIDTH];
    Random random = {4};
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        texels[i] = fmaxf(random_between(&random, -0.5f, 1.0f), 0.0f);
    texels[(size_t)3 * WIDTH] = 30.0f; /* On the seam. */
    set_sky_map(&options, WIDTH, HEIGHT, texels);
    options.world.environment_rotation_degrees = 50.0f;
    check_lights(new_scene(), &options);
}

/* The sun gives half of the light. The sky keeps a tenth of its weight, and the sun nearly all. */
TEST(an_even_sky_is_left_mostly_to_scattered_rays)
{
    enum {
        WIDTH = 128,
        HEIGHT = 63
    };
    float texels[HEIGHT * WIDTH];
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        texels[i] = 1.0f;
    texels[(size_t)HEIGHT / 2 * WIDTH] += (float)(WIDTH * HEIGHT * 2.0 / M_PI); /* Toward -x. */
    HelioRenderOptions options = probe_options();
    set_sky_map(&options, WIDTH, HEIGHT, texels);
    Scene *scene = new_scene();
    Loaded loaded = load_on_device(scene, &options, 0);
    Probe *probes = random_probes(SAMPLES, 3);
    run_probes(&loaded, (ProbeSetting){.kind = PROBE_LIGHT}, probes, SAMPLES);
    double at_sun = 0.0;
    for (size_t i = 0; i < SAMPLES; i++)
        at_sun += probes[i].direction.x < -0.99f;
    CHECK_NEAR(at_sun / SAMPLES, 1.0 / 1.1, 0.01);
    free(probes);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

typedef double (*SquarePdf)(double x, double y);

/* Tests a point of each camera ray, mapped from (-reach, reach) to the unit square. */
static void check_camera(const HelioRenderOptions *options, bool on_lens, double reach,
                         SquarePdf pdf)
{
    enum {
        COUNT = 400000,
        POINTS = 64 * HISTOGRAM_SIDE
    };
    Scene *scene = new_scene();
    Loaded loaded = load_on_device(scene, options, 0);
    Probe *probes = random_probes(COUNT, 6);
    run_probes(&loaded, (ProbeSetting){.kind = PROBE_CAMERA}, probes, COUNT);
    Histogram histogram = {.sample_count = COUNT};
    for (const Probe *probe = probes; probe < probes + COUNT; probe++) {
        const Vec3 point =
            on_lens ? probe->value : vec3_scale(probe->direction, -1.0f / probe->direction.z);
        histogram_add(&histogram, 0.5 + 0.5 * point.x / reach, 0.5 + 0.5 * point.y / reach);
    }
    for (int row = 0; row < POINTS; row++) {
        for (int column = 0; column < POINTS; column++)
            histogram.expected[row / 64][column / 64] +=
                pdf((column + 0.5) / POINTS, (row + 0.5) / POINTS) * COUNT / POINTS / POINTS;
    }
    CHECK(histogram_fits(&histogram));
    free(probes);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

static double disc_pdf(double x, double y)
{
    return hypot(x - 0.5, y - 0.5) < 0.5 ? 4.0 / M_PI : 0.0;
}

static double window(double x)
{
    const double cosine = cos(2.0 * M_PI * x);
    const double doubled = 2.0 * cosine * cosine - 1.0;
    return 1.0 +
           (-0.48829 * cosine + 0.14128 * doubled - 0.01168 * cosine * (2.0 * doubled - 1.0)) /
               0.35875;
}

static double blackman_harris_pdf(double x, double y)
{
    return window(x) * window(y);
}

static double even_pdf(double x, double y)
{
    (void)x;
    (void)y;
    return 1.0;
}

TEST(the_lens_is_an_even_disc)
{
    HelioRenderOptions options = probe_options();
    options.camera.aperture = 0.25;
    check_camera(&options, true, 0.25, disc_pdf);
}

/* The picture is one pixel, which spans -1 to 1. */
TEST(pixel_filters_have_their_shapes)
{
    HelioRenderOptions options = probe_options();
    options.width = options.height = 1;
    check_camera(&options, false, 1.0, even_pdf);
    options.filter = HELIO_FILTER_BLACKMAN_HARRIS;
    check_camera(&options, false, 3.0, blackman_harris_pdf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stretched_shapes_from_outside),
        cmocka_unit_test(triangles_and_rectangles_from_near_and_far),
        cmocka_unit_test(stretched_solids_from_inside),
        cmocka_unit_test(baked_instanced_and_moving_lights_of_unequal_power),
        cmocka_unit_test(a_turned_environment_with_dark_texels_and_a_sun),
        cmocka_unit_test(an_even_sky_is_left_mostly_to_scattered_rays),
        cmocka_unit_test(the_lens_is_an_even_disc),
        cmocka_unit_test(pixel_filters_have_their_shapes),
    };
    return run_on_each_device(tests);
}
