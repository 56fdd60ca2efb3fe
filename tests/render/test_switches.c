/* Techniques change the time that a picture takes, not the picture. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"
#include "support/scratch.h"

/* Each needs a larger tier of GPU kernels than the one before; the last is for Whitted. */
typedef enum Richness {
    RICHNESS_DIFFUSE,
    RICHNESS_SURFACES,
    RICHNESS_GLASS,
    RICHNESS_LAYERS,
    RICHNESS_EVERYTHING,
    RICHNESS_WHITTED,
    RICHNESS_COUNT,
} Richness;

static const Vec3 white = {1.0f, 1.0f, 1.0f};

static void add_surfaces(Scene *scene, uint32_t ball)
{
    const uint8_t checker[16] = {250, 40,  40,  255, 90,  200, 230, 0,
                                 90,  200, 230, 0,   250, 240, 200, 255};
    Material cutout = material_plastic(white, 0.3f);
    cutout.alpha_mode = ALPHA_MASK;
    cutout.textures[SLOT_COLOR] = add_texture(scene, 2, 2, checker, true);
    cutout.textures[SLOT_NORMAL] = add_texture(scene, 2, 2, checker, false);
    cutout.normal_scale = 0.2f;
    add_instance(scene, ball, cutout, placed((Point){0.3, 1.1, 0.3}, 0.9));
    Light lamp = light_of_kind(LIGHT_POINT);
    lamp.position = (Point){-1, 2, 2};
    lamp.radius = 0.2f;
    CHECK(array_push(&scene->lights, lamp));
}

static void add_rough_glass(Scene *scene, uint32_t ball)
{
    Material glass = material_glass(white, 1.5f, 0.3f);
    glass.absorption = vec3(0.1f, 0.5f, 1.0f);
    add_instance(scene, ball, glass, placed((Point){0.6, 0.3, 0.9}, 0.6));
}

/* Solids that overlap and touch, and several panes in a row. Their glints are far smaller than the
 * blocks that the test of noise measures, so only the tests of bits have them. */
static void add_smooth_glass(Scene *scene)
{
    const uint32_t ball = add_ball_mesh(scene, 4, true);
    const uint32_t cube = add_cube_mesh(scene);
    for (int i = 0; i < 3; i++)
        add_instance(scene, cube, material_glass(white, 1.2f + 0.1f * (float)i, 0.0f),
                     placed((Point){0.5, 0.25, 1.0 + 0.25 * i}, 0.25));
    Material pane = material_glass(vec3(0.9f, 1.0f, 0.8f), 1.5f, 0.0f);
    pane.solid = false;
    add_instance(scene, ball, pane, placed((Point){-0.6, 1.5, 1.2}, 1.1));
    add_instance(scene, cube, pane, placed((Point){-0.6, 1.5, 1.2}, 0.5));
}

static void add_layers(Scene *scene, uint32_t ball)
{
    Material coated = material_metal(vec3(0.9f, 0.3f, 0.2f), 0.5f);
    coated.clearcoat = coated.anisotropy = coated.iridescence = 0.7f;
    coated.sheen_color = vec3(0.1f, 0.2f, 0.4f);
    add_instance(scene, ball, coated, placed((Point){-0.8, 1.1, 0.5}, 0.5));
}

static void add_everything_else(Scene *scene, uint32_t ball)
{
    Material ward = material_of_kind(MATERIAL_WARD);
    ward.roughness = 0.3f;
    add_shape(scene, GEOMETRY_BOX, ward, placed((Point){-0.7, 0.2, 1}, 0.4))->casts_shadow = false;
    add_shape(scene, GEOMETRY_PLANE, material_of_kind(MATERIAL_OREN_NAYAR),
              placed((Point){0, -0.1, 0}, 1.0));
    Material mix = material_of_kind(MATERIAL_MIX);
    mix.parts[0] = (MixPart){add_material(scene, material_of_kind(MATERIAL_PHONG)), 0.4f};
    mix.parts[1] = (MixPart){add_material(scene, material_of_kind(MATERIAL_MIRROR)), 0.4f};
    mix.part_count = 2;
    Object *moving = add_instance(scene, ball, mix, placed((Point){1, 0.4, 0}, 0.7));
    set_in_motion(scene, moving, (Point){0, 0.3, 0}, (Point){0, 20, 0});
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3(2, 1, 0)),
              placed((Point){-1.3, 1, 0}, 0.6));
}

static Scene *still_life(Richness richness)
{
    Scene *scene = new_scene();
    const uint32_t square = add_square_mesh(scene);
    const uint32_t ball = add_ball_mesh(scene, 5, true);
    add_instance(scene, square, material_lambert(vec3(0.8f, 0.7f, 0.6f)), placed((Point){0}, 5.0));
    add_instance(scene, square, material_emitter(vec3_splat(2.0f)),
                 placed((Point){0, 2.2, 0}, 2.0));
    add_instance(scene, ball, material_lambert(vec3(0.9f, 0.9f, 0.4f)),
                 placed((Point){-0.3, 0.5, 0}, 1.0));
    /* The camera sees part of the scene through this awning's back. */
    Material awning = material_lambert(white);
    awning.is_single_sided = true;
    add_instance(
        scene, square, awning,
        transform_from_euler((Point){0.2, 1.1, 1.8}, (Point){-70, 0, 0}, (Point){0.4, 1, 0.5}));
    if (richness >= RICHNESS_SURFACES)
        add_surfaces(scene, ball);
    if (richness >= RICHNESS_GLASS)
        add_rough_glass(scene, ball);
    if (richness >= RICHNESS_LAYERS)
        add_layers(scene, ball);
    if (richness >= RICHNESS_EVERYTHING)
        add_everything_else(scene, ball);
    return scene;
}

static HelioRenderOptions still_life_options(HelioDeviceKind device, Richness richness)
{
    HelioRenderOptions options = view_options(device, (Point){0, 1.2, 3}, (Point){0, 0.6, 0}, 45.0);
    options.width = 37; /* Neither side is a whole number of tiles. */
    options.height = 23;
    options.samples = 5;
    options.shutter = 1.0;
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    options.techniques.light_samples = 2;
    if (richness == RICHNESS_WHITTED)
        options.integrator = HELIO_INTEGRATOR_WHITTED;
    return options;
}

/* Applies variant number `index`, or is false when there are no more. */
typedef bool (*Variation)(HelioRenderOptions *options, size_t index);

static void check_same_bits(Variation vary)
{
    for (int richness = 0; richness < RICHNESS_COUNT; richness++) {
        HelioRenderOptions usual = still_life_options(test_device(), (Richness)richness);
        usual.camera.aperture = 0.001; /* So that no tile is skipped, and every ray is counted. */
        Scene *scene = still_life((Richness)richness);
        if (richness >= RICHNESS_GLASS)
            add_smooth_glass(scene);
        HelioRenderStats expected_stats;
        HelioImage expected = render_image(scene, &usual, &expected_stats);
        CHECK(image_mean(&expected).x > 0.1);
        HelioRenderOptions options = usual;
        for (size_t i = 0; vary(&options, i); i++, options = usual) {
            HelioRenderStats stats;
            HelioImage image = render_image(scene, &options, &stats);
            CHECK_MESSAGE(images_are_identical(&image, &expected) &&
                              stats.rays == expected_stats.rays,
                          "variant %zu of scene %d differs", i, richness);
            helio_image_free(&image);
        }
        helio_image_free(&expected);
        helio_scene_destroy(scene);
    }
}

static bool vary_host(HelioRenderOptions *options, size_t index)
{
    const uint32_t thread_counts[] = {0, 1, 3, 16};
    options->device.thread_count = thread_counts[index % COUNT_OF(thread_counts)];
    options->device.instruction_set = (HelioInstructionSet)(index % COUNT_OF(thread_counts));
    HelioDeviceInfo info;
    if (!cpu_device_info(&options->device, &info, NULL))
        options->device.instruction_set = HELIO_ISA_AUTO;
    return index < COUNT_OF(thread_counts);
}

TEST(another_run_thread_count_or_instruction_set_gives_the_same_bits)
{
    check_same_bits(vary_host);
}

static bool vary_tree(HelioRenderOptions *options, size_t index)
{
    const HelioAccel accels[] = {HELIO_ACCEL_BVH, HELIO_ACCEL_BVH, HELIO_ACCEL_AABB,
                                 HELIO_ACCEL_NONE};
    options->techniques.accel = accels[index % COUNT_OF(accels)];
    options->techniques.spatial_splits = index == 0 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
    return index < COUNT_OF(accels);
}

TEST(any_tree_or_none_gives_the_same_bits)
{
    check_same_bits(vary_tree);
}

static bool vary_schedule(HelioRenderOptions *options, size_t index)
{
    const uint32_t blocks[][2] = {{0, 0}, {1, 1}, {7, 9}, {16, 16}, {32, 32}};
    const size_t schedule = index % 5;
    options->techniques.schedule =
        schedule == 4 ? HELIO_SCHEDULE_MEGAKERNEL : HELIO_SCHEDULE_WAVEFRONT;
    options->techniques.compaction = schedule & 1 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
    options->techniques.material_sort = schedule & 2 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
    memcpy(options->device.block, blocks[index / 5 % COUNT_OF(blocks)], sizeof blocks[0]);
    options->device.unified_film = index % 4 == 3;
    return index < 5 * COUNT_OF(blocks);
}

TEST(any_schedule_block_size_or_film_memory_gives_the_same_bits)
{
    require_gpu();
    check_same_bits(vary_schedule);
}

TEST(a_wavefront_with_more_paths_than_its_pool_gives_the_same_bits)
{
    require_gpu();
    HelioRenderOptions options = still_life_options(HELIO_DEVICE_CUDA, RICHNESS_GLASS);
    options.samples = 12000;
    options.techniques.schedule = HELIO_SCHEDULE_MEGAKERNEL;
    Scene *scene = still_life(RICHNESS_GLASS);
    add_smooth_glass(scene);
    HelioImage expected = render_image(scene, &options, NULL);
    for (size_t i = 0; i < 4; i++) {
        vary_schedule(&options, i);
        HelioImage image = render_image(scene, &options, NULL);
        CHECK(images_are_identical(&image, &expected));
        helio_image_free(&image);
    }
    helio_image_free(&expected);
    helio_scene_destroy(scene);
}

static void count_warnings(void *count, HelioLogLevel level, const char *message)
{
    *(int *)count += level == HELIO_LOG_WARNING && strstr(message, "first-bounce cache");
}

TEST(the_first_bounce_cache_saves_rays_or_warns_and_changes_no_bit)
{
    for (int variant = 0; variant < 2 * 5; variant++) {
        const int obstacle = variant / 2; /* Antialiasing, a lens, motion; then none, twice. */
        const Richness richness = obstacle == 4 ? RICHNESS_WHITTED : RICHNESS_EVERYTHING;
        HelioRenderOptions options = still_life_options(test_device(), richness);
        options.techniques.schedule =
            variant % 2 ? HELIO_SCHEDULE_WAVEFRONT : HELIO_SCHEDULE_MEGAKERNEL;
        options.techniques.antialias = obstacle == 0;
        options.camera.aperture = obstacle == 1 ? 0.1 : 0.0;
        options.shutter = obstacle == 2 ? 1.0 : 0.0;
        int warnings = 0;
        options.log = (HelioLog){count_warnings, &warnings};
        Scene *scene = still_life(richness);
        HelioRenderStats plain;
        HelioRenderStats cached;
        HelioImage expected = render_image(scene, &options, &plain);
        options.techniques.first_bounce_cache = true;
        HelioImage image = render_image(scene, &options, &cached);
        CHECK(images_are_identical(&image, &expected));
        const uint64_t saved = plain.paths - plain.paths / options.samples;
        CHECK(warnings == (obstacle < 3) && plain.rays - cached.rays == (obstacle < 3 ? 0 : saved));
        helio_image_free(&image);
        helio_image_free(&expected);
        helio_scene_destroy(scene);
    }
}

enum {
    BLOCKS = 3,
    SEEDS = 24
};

/* Each pixel of a tiny picture is the mean of a block of a large one. */
static void measure_blocks(const Scene *scene, HelioRenderOptions options, uint64_t first_seed,
                           Moments blocks[BLOCKS * BLOCKS + 1])
{
    options.width = options.height = BLOCKS;
    options.samples = 4096;
    for (options.seed = first_seed; options.seed < first_seed + SEEDS; options.seed++) {
        HelioImage image = render_image(scene, &options, NULL);
        for (uint32_t i = 0; i < BLOCKS * BLOCKS; i++)
            moments_add(&blocks[i],
                        vec3_mean(vec4_xyz(image_pixel(&image, i % BLOCKS, i / BLOCKS))));
        moments_add(&blocks[(size_t)BLOCKS * BLOCKS], image_mean(&image).y);
        helio_image_free(&image);
    }
}

TEST(roulette_and_light_sampling_change_only_the_noise)
{
    const HelioRenderOptions usual = still_life_options(test_device(), RICHNESS_EVERYTHING);
    Scene *scene = still_life(RICHNESS_EVERYTHING);
    Moments expected[BLOCKS * BLOCKS + 1] = {0};
    measure_blocks(scene, usual, 0, expected);
    for (int variant = 0; variant < 2; variant++) {
        HelioRenderOptions options = usual;
        options.techniques.roulette = variant == 1;
        options.techniques.light_sampling =
            variant == 1 ? HELIO_LIGHT_SAMPLING_OFF : HELIO_LIGHT_SAMPLING_POWER;
        Moments blocks[BLOCKS * BLOCKS + 1] = {0};
        measure_blocks(scene, options, SEEDS, blocks);
        for (int i = 0; i <= BLOCKS * BLOCKS; i++) {
            const double mean = moments_mean(&expected[i]);
            const double noise =
                hypot(moments_standard_error(&blocks[i]), moments_standard_error(&expected[i]));
            CHECK_BELOW(noise, (i == BLOCKS * BLOCKS ? 0.002 : 0.008) * mean);
            CHECK_NEAR(moments_mean(&blocks[i]), mean, 4.5 * noise);
        }
    }
    helio_scene_destroy(scene);
}

static bool stop_at_once(void *user, double fraction)
{
    (void)user;
    return fraction >= 1.0;
}

TEST(a_cancelled_render_carries_on_to_the_same_bits)
{
    HelioRenderOptions options = still_life_options(test_device(), RICHNESS_DIFFUSE);
    options.samples = options.device.kind == HELIO_DEVICE_CUDA ? 40000 : 100; /* Over one batch. */
    Scene *scene = still_life(RICHNESS_DIFFUSE);
    HelioImage expected = render_image(scene, &options, NULL);
    HelioError error;
    HelioImage image = {0};
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK(!helio_renderer_render(renderer, stop_at_once, NULL, &image, &error));
    CHECK(error.status == HELIO_CANCELLED && !image.pixels);
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
    CHECK(images_are_identical(&image, &expected));
    helio_renderer_destroy(renderer);
    helio_image_free(&image);
    helio_image_free(&expected);
    helio_scene_destroy(scene);
}

static HelioComparison compare_renders(const Scene *scene, const HelioRenderOptions *first,
                                       const HelioRenderOptions *second)
{
    HelioImage image = render_image(scene, first, NULL);
    HelioImage reference = render_image(scene, second, NULL);
    const HelioComparison comparison = compare_images(&image, &reference, 0.01);
    helio_image_free(&image);
    helio_image_free(&reference);
    return comparison;
}

TEST(the_two_devices_differ_far_less_than_two_seeds)
{
    require_gpu();
    for (int richness = 0; richness < RICHNESS_COUNT; richness++) {
        const HelioRenderOptions gpu = still_life_options(HELIO_DEVICE_CUDA, (Richness)richness);
        const HelioRenderOptions cpu = still_life_options(HELIO_DEVICE_CPU, (Richness)richness);
        HelioRenderOptions reseeded = cpu;
        reseeded.seed = 1;
        Scene *scene = still_life((Richness)richness);
        CHECK_BELOW(compare_renders(scene, &gpu, &cpu).rmse,
                    0.1 * compare_renders(scene, &reseeded, &cpu).rmse);
        helio_scene_destroy(scene);
    }
}

TEST(a_sphere_list_is_the_same_picture_on_both_devices)
{
    require_gpu();
    for (uint32_t count = 10; count <= 10000; count *= 10) {
        HelioError error;
        const char *path = scratch_path("spheres.txt");
        CHECK_OK(helio_generate_spheres(path, count, 1, &error), error);
        Scene *scene = helio_scene_load(path, NULL, &error);
        CHECK_OK(scene, error);
        HelioRenderOptions cpu = helio_scene_settings(scene).render;
        HelioRenderOptions gpu = cpu;
        cpu.device.kind = HELIO_DEVICE_CPU;
        gpu.device.kind = HELIO_DEVICE_CUDA;
        const HelioComparison comparison = compare_renders(scene, &gpu, &cpu);
        CHECK_BELOW((double)comparison.mismatched_pixels, 0.001 * (double)comparison.pixels);
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_run_thread_count_or_instruction_set_gives_the_same_bits),
        cmocka_unit_test(any_tree_or_none_gives_the_same_bits),
        cmocka_unit_test(any_schedule_block_size_or_film_memory_gives_the_same_bits),
        cmocka_unit_test(a_wavefront_with_more_paths_than_its_pool_gives_the_same_bits),
        cmocka_unit_test(the_first_bounce_cache_saves_rays_or_warns_and_changes_no_bit),
        cmocka_unit_test(roulette_and_light_sampling_change_only_the_noise),
        cmocka_unit_test(a_cancelled_render_carries_on_to_the_same_bits),
        cmocka_unit_test(the_two_devices_differ_far_less_than_two_seeds),
        cmocka_unit_test(a_sphere_list_is_the_same_picture_on_both_devices),
    };
    return run_on_each_device(tests);
}
