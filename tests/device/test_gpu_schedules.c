/* The GPU chooses its kernels by the size of the work and by its worlds. No choice changes a bit.
 */
#include "reuse/mixed_views.h"

#define FILM_VIEWS 6

/* Each needs another tier of kernels. */
typedef enum Company {
    COMPANY_OF_BAKED_MESHES,
    COMPANY_OF_INSTANCES,
    COMPANY_OF_SHAPES,
    COMPANY_COUNT,
} Company;

static Scene *lean_scene(Company company, uint64_t seed)
{
    Scene *scene = new_scene();
    Random random = {seed};
    add_instance(scene, add_square_mesh(scene), checkered(scene, 3.0f),
                 placed((Point){0, -1, 0}, 6.0));
    const uint32_t cube = add_cube_mesh(scene);
    for (int i = 0; i < 6; i++)
        add_instance(scene, cube, material_plastic(vec3(0.15f * (float)i, 0.8f, 0.7f), 0.4f),
                     placed(point_from_vec3(random_in_cube(&random, 1.0f)), 0.8))
            ->is_placed = company != COMPANY_OF_BAKED_MESHES;
    if (company == COMPANY_OF_SHAPES)
        add_shape(scene, GEOMETRY_SPHERE, material_metal(vec3_splat(0.9f), 0.2f),
                  placed((Point){1.5, 0, 0}, 1.0));
    add_punctual_lamps(scene, &(LampPlan){seed, .count = 2, .centre = {0, 3, 0}, .scale = 1.0});
    return scene;
}

/* Returns the number of rays. */
static uint64_t render_film(HelioRenderer *renderer, const HelioRenderOptions *options,
                            const HelioRenderView *views, size_t count, HelioImage *out)
{
    HelioError error;
    size_t taken = count;
    CHECK_OK(helio_renderer_restart_views(renderer, options, views, &taken, &error), error);
    assert_int_equal(taken, count);
    CHECK_OK(helio_renderer_render_views(renderer, NULL, NULL, out, count, &error), error);
    return helio_renderer_stats(renderer).rays;
}

static void check_and_free(HelioImage *picture, const HelioImage *wanted)
{
    CHECK(images_are_identical(picture, wanted));
    helio_image_free(picture);
}

/* The automatic schedule begins a large film as a wavefront, and ends it in a megakernel. */
static void check_schedules(const HelioRenderOptions *automatic, const HelioRenderView *views,
                            size_t count)
{
    HelioRenderer *renderer = open_for(automatic);
    HelioImage wanted[FILM_VIEWS];
    HelioImage pictures[FILM_VIEWS];
    const uint64_t rays = render_film(renderer, automatic, views, count, wanted);
    for (int variant = 0; variant < 4; variant++) {
        HelioRenderOptions options = *automatic;
        HelioTechniques *techniques = &options.techniques;
        techniques->schedule = variant == 0 ? HELIO_SCHEDULE_MEGAKERNEL : HELIO_SCHEDULE_WAVEFRONT;
        techniques->material_sort = variant == 2 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
        techniques->compaction = variant == 3 ? HELIO_SWITCH_OFF : HELIO_SWITCH_ON;
        assert_int_equal(render_film(renderer, &options, views, count, pictures), rays);
        for (size_t i = 0; i < count; i++)
            check_and_free(&pictures[i], &wanted[i]);
    }
    uint64_t rays_alone = 0;
    for (size_t i = 0; i < count; i++) {
        rays_alone += render_film(renderer, automatic, &views[i], 1, pictures);
        CHECK(image_mean(pictures).y > 0.01);
        check_and_free(pictures, &wanted[i]);
        helio_image_free(&wanted[i]);
    }
    assert_int_equal(rays_alone, rays);
    helio_renderer_destroy(renderer);
}

static HelioRenderOptions large_options(void)
{
    HelioRenderOptions options =
        view_options(HELIO_DEVICE_CUDA, (Point){0, 2, 5}, (Point){0}, 45.0);
    options.width = 99; /* Neither side is a whole number of tiles. */
    options.height = 77;
    options.samples = 13;
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    return options;
}

TEST(worlds_have_the_bits_and_the_rays_of_single_renders_in_each_tier_and_schedule)
{
    require_gpu();
    const HelioRenderOptions options = large_options();
    Mix mix;
    make_skies(&mix, &(Random){1});
    for (Company company = 0; company < COMPANY_COUNT; company++) {
        HelioRenderView views[FILM_VIEWS];
        Scene *scenes[FILM_VIEWS];
        for (uint32_t i = 0; i < FILM_VIEWS; i++) {
            scenes[i] = lean_scene(company, i);
            views[i] = (HelioRenderView){options.camera, .seed = i, .scene = scenes[i],
                                         .environment = &mix.skies[i % 2]};
        }
        check_schedules(&options, views, FILM_VIEWS);
        for (int i = 0; i < FILM_VIEWS; i++)
            helio_scene_destroy(scenes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(mix.maps); i++)
        helio_environment_release(mix.maps[i]);
}

/* Such a path has a hit to shade again, as well as a shadow ray. */
TEST(a_megakernel_takes_over_paths_that_are_asking_the_radiance_cache)
{
    require_gpu();
    HelioRenderOptions options = large_options();
    options.samples = 200;
    options.cleaning.radiance_cache = true;
    Scene *scene = lean_scene(COMPANY_OF_BAKED_MESHES, 0);
    check_schedules(&options, &(HelioRenderView){options.camera, .scene = scene}, 1);
    helio_scene_destroy(scene);
}

TEST(lamps_give_the_same_bits_in_each_tier_and_schedule)
{
    require_gpu();
    for (uint32_t round = 0; round < 2 * COMPANY_COUNT; round++) {
        HelioRenderOptions options = large_options();
        HelioLamp lamps[RIG_LAMPS];
        set_random_rig(&options, lamps, &(Random){round});
        if (round % 2)
            set_uniform_sky(&options, 0.1f);
        options.world.ground = round == 2;
        Scene *scene = lean_scene(round / 2, round);
        const HelioRenderView views[] = {{options.camera, .seed = 1, .scene = scene},
                                         {options.camera, .seed = 2, .scene = scene}};
        check_schedules(&options, views, COUNT_OF(views));
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            worlds_have_the_bits_and_the_rays_of_single_renders_in_each_tier_and_schedule),
        cmocka_unit_test(a_megakernel_takes_over_paths_that_are_asking_the_radiance_cache),
        cmocka_unit_test(lamps_give_the_same_bits_in_each_tier_and_schedule),
    };
    return run_on_each_device(tests);
}
