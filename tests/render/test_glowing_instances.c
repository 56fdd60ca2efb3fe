/* Instances that multiply a small mesh into over a million emissive triangles. */
#include "compile/emitters.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

/* One ball of radius 0.5 hangs 2 above a white floor, and the rest are hidden under it. */
static Scene *new_crowd(void)
{
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_PLANE, material_lambert(vec3_splat(1.0f)), transform_identity());
    const uint32_t mesh = add_ball_mesh(scene, 64, false);
    const uint32_t triangles = scene->meshes.items[mesh].triangle_count;
    add_instance(scene, mesh, material_emitter(vec3_splat(1.0f)), placed((Point){0, 2, 0}, 1.0));
    for (uint32_t total = triangles; total <= 1U << 20; total += triangles)
        add_instance(scene, mesh, material_emitter(vec3_splat(1.0f)),
                     placed((Point){0, -2.0 - 1e-4 * total, 0}, 0.01));
    return scene;
}

TEST(faint_ones_under_a_sky_cost_little_memory)
{
    Scene *scene = new_crowd();
    HelioRenderOptions options = view_options(test_device(), (Point){0, 1, 500}, (Point){0}, 1.0);
    set_uniform_sky(&options, 1.0f);
    Loaded loaded = load_on_device(scene, &options, DEFAULT_COPY_BUDGET);
    CHECK(count_emitters(&loaded.compiled).total > 1U << 20);
    CHECK(loaded.compiled.buffers[BUFFER_EMITTER_MEASURES].size < 1U << 20);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

TEST(they_give_the_right_light_when_they_are_sampled)
{
    Scene *scene = new_crowd();
    HelioRenderOptions options = view_options(test_device(), (Point){0, 1, 3}, (Point){0}, 1.0);
    options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_POWER;
    options.max_bounces = 1;
    options.width = options.height = 16;
    options.samples = 256;
    /* Under a ball, a white floor has the ball's radiance times its squared sine. */
    CHECK_NEAR(render_mean(scene, &options), 1.0 / 16.0, 0.001);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faint_ones_under_a_sky_cost_little_memory),
        cmocka_unit_test(they_give_the_right_light_when_they_are_sampled),
    };
    return run_on_each_device(tests);
}
