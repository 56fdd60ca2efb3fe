/* The light tree's choices, against the probabilities that it replays. */
#include "compile/light_tree.h"
#include "support/chi_square.h"
#include "support/lamps.h"

#define PROBES 1000
#define RECEIVERS 24

static const LampPlan plans[] = {
    {1, 30, {0, 0, 0}, 1.0},
    {2, 30, {0, 0, 0}, 1e-6},
    {3, 30, {0, 0, 0}, 1e8},
    {4, 30, {3e5, 0, -1e5}, 1.0},
};

static HelioRenderOptions probe_options(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0}, (Point){0, 0, -1}, 90.0);
    options.techniques.accel = HELIO_ACCEL_NONE;
    options.shutter = 1.0;
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    options.world.environment_strength = 0.05f; /* So that no lamp is too faint to be sampled. */
    return options;
}

static Loaded load_with_tree(Scene *scene)
{
    const HelioRenderOptions options = probe_options();
    Loaded loaded = load_on_device(scene, &options, 0);
    CHECK(loaded.compiled.kernel.features & FEATURE_LIGHT_TREE);
    return loaded;
}

/* Among the lamps. Every third one transmits, and all start their rays well off the surface. */
static ProbeSetting random_receiver(Random *random, const Loaded *loaded, const LampPlan *plan,
                                    int index)
{
    const Vec3 centre = point_to_vec3(point_sub(plan->centre, loaded->compiled.origin));
    const Vec3 normal = random_in_cube(random, index % 3 == 0 ? 0.0f : 1.0f);
    return (ProbeSetting){
        .viewer = vec3_add(centre, random_in_cube(random, 3.0f * (float)plan->scale)),
        .normal = normal,
        .clearance = 0.05f * (float)plan->scale,
    };
}

typedef void (*ProbeCheck)(const Probe *probe, int *tested, int *failed);

static void check_receivers(ProbeKind kind, ProbeCheck check, int most_failures)
{
    test_device(); /* Skips before anything is allocated. */
    for (const LampPlan *plan = plans; plan < plans + COUNT_OF(plans); plan++) {
        Scene *scene = new_scene();
        add_emissive_lamps(scene, plan);
        Loaded loaded = load_with_tree(scene);
        Random random = {plan->seed};
        int tested = 0;
        int failed = 0;
        for (int i = 0; i < RECEIVERS; i++) {
            ProbeSetting setting = random_receiver(&random, &loaded, plan, i);
            setting.kind = kind;
            Probe *probes = random_probes(PROBES, (uint64_t)i);
            for (int j = 0; j < PROBES; j++)
                probes[j].direction = vec3_normalize(random_in_cube(&random, 1.0f));
            run_probes(&loaded, setting, probes, PROBES);
            for (int j = 0; j < PROBES; j++)
                check(&probes[j], &tested, &failed);
            free(probes);
        }
        CHECK(tested > RECEIVERS * PROBES / 3);
        CHECK_MESSAGE(failed <= most_failures, "%d of %d fail at scale %g", failed, tested,
                      plan->scale);
        loaded_free(&loaded);
        helio_scene_destroy(scene);
    }
}

static void check_replay(const Probe *probe, int *tested, int *failed)
{
    if (probe->pdf == 0.0f)
        return;
    *tested += 1;
    *failed += !(fabsf(probe->value.y / probe->value.z - 1.0f) < 1e-3f);
}

TEST(a_scattered_ray_replays_the_pdf_that_the_light_sample_weighed_with)
{
    check_receivers(PROBE_LIGHT, check_replay, 3); /* Rounding moves rays between the sky's rows. */
}

static void check_has_chance(const Probe *probe, int *tested, int *failed)
{
    if (probe->value.x == 0.0f)
        return;
    *tested += 1;
    *failed += !(probe->pdf > 0.0f);
}

TEST(every_emitter_that_a_ray_can_find_has_a_chance)
{
    check_receivers(PROBE_LIGHT_PDF, check_has_chance, 0);
}

TEST(samples_follow_their_pdf_on_opaque_and_transmitting_surfaces)
{
    test_device(); /* Skips before anything is allocated. */
    const LampPlan plan = {5, 10, {0, 0, 0}, 1.0};
    Scene *scene = new_scene();
    add_emissive_lamps(scene, &plan);
    Loaded loaded = load_with_tree(scene);
    const Vec3 normals[] = {{0, 0, 0}, {0.3f, -1, 0.5f}};
    for (size_t i = 0; i < COUNT_OF(normals); i++) {
        const ProbeSetting setting = {.kind = PROBE_LIGHT, .normal = normals[i]};
        const Histogram histogram = histogram_of_directions(&loaded, setting, 50000, 20);
        CHECK(histogram_fits(&histogram));
    }
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

TEST(only_three_or_more_lights_get_a_tree)
{
    for (uint32_t count = 0; count <= 2; count++) {
        const HelioRenderOptions options = probe_options();
        Scene *scene = new_scene();
        add_punctual_lamps(scene, &(LampPlan){.count = count, .scale = 1.0});
        Loaded loaded = load_on_device(scene, &options, 0);
        /* The environment is one more. */
        CHECK(((loaded.compiled.kernel.features & FEATURE_LIGHT_TREE) != 0) == (count == 2));
        loaded_free(&loaded);
        helio_scene_destroy(scene);
    }
}

/* Points in tight clusters whose sizes and powers fall by steps, which makes the tree lopsided. */
static LightGroup *lopsided_lights(uint32_t count)
{
    LightGroup *lights = calloc(count, sizeof *lights);
    CHECK(lights);
    Random random = {7};
    for (uint32_t i = 0; i < count; i++) {
        const float size = ldexpf(1.0f, 30 - (int)(i % 70));
        const Vec3 place =
            vec3_add_scaled(vec3_splat(size), random_in_cube(&random, size), i % 3 ? 0.01f : 0.0f);
        lights[i] = (LightGroup){.power = (double)size / count * 1e-8,
                                 .bounds = {place, place},
                                 .centre = place,
                                 .axis = {0, 1, 0},
                                 .half_angle = PI};
    }
    return lights;
}

TEST(a_lopsided_tree_reaches_every_light_and_is_the_same_for_any_thread_count)
{
    enum {
        COUNT = 30000
    };
    LightGroup *lights = lopsided_lights(COUNT);
    Buffer nodes[2] = {0};
    Buffer trails[2] = {0};
    for (uint32_t i = 0; i < 2; i++) {
        ThreadPool *pool = pool_create(1 + 4 * i, NULL);
        CHECK(light_tree_build(pool, lights, COUNT, &nodes[i], &trails[i]));
        pool_destroy(pool);
    }
    CHECK(nodes[0].size == nodes[1].size &&
          memcmp(nodes[0].data, nodes[1].data, nodes[0].size) == 0);
    CHECK(memcmp(trails[0].data, trails[1].data, trails[0].size) == 0);

    const KernelLights tree = {.nodes = nodes[0].data, .trails = trails[0].data};
    const Receiver receiver = {vec3(0.0f, -1.0f, 0.0f), bytes_from_direction(vec3(0, 1, 0))};
    double total = 0.0;
    for (uint32_t light = 0; light < COUNT; light++) {
        const float probability = light_tree_probability(&tree, &receiver, light);
        CHECK(probability > 0.0f);
        total += probability;
    }
    CHECK_NEAR(total, 1.0, 1e-5);
    for (uint32_t i = 0; i < 2; i++) {
        buffer_free(&nodes[i]);
        buffer_free(&trails[i]);
    }
    free(lights);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scattered_ray_replays_the_pdf_that_the_light_sample_weighed_with),
        cmocka_unit_test(every_emitter_that_a_ray_can_find_has_a_chance),
        cmocka_unit_test(samples_follow_their_pdf_on_opaque_and_transmitting_surfaces),
        cmocka_unit_test(only_three_or_more_lights_get_a_tree),
        cmocka_unit_test(a_lopsided_tree_reaches_every_light_and_is_the_same_for_any_thread_count),
    };
    return run_on_each_device(tests);
}
