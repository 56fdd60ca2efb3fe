/* Averaging the frames of a sequence. */
#include "denoise/stages.h"
#include "support/rigs.h"

typedef void (*Director)(HelioRenderOptions *options, int frame);

/* Leaves the stage's options at the last frame, with the history of those before it. */
static void render_all_but_last(Stage *stage, Director direct, int frames)
{
    stage->options.cleaning.history = helio_history_create();
    for (int frame = 0; frame + 1 < frames; frame++) {
        direct(&stage->options, frame);
        HelioImage image = render_image(stage->scene, &stage->options, NULL);
        helio_image_free(&image);
    }
    direct(&stage->options, frames - 1);
}

static void end_sequence(Stage *stage)
{
    helio_history_destroy(stage->options.cleaning.history);
    stage->options.cleaning.history = NULL;
}

static void orbit(HelioRenderOptions *options, int frame)
{
    options->camera.eye[0] = 4.0 * sin(2.0 * RADIANS_PER_DEGREE * frame);
    options->camera.eye[2] = 4.0 * cos(2.0 * RADIANS_PER_DEGREE * frame);
}

static void stand_still(HelioRenderOptions *options, int frame)
{
    (void)options;
    (void)frame;
}

static void play(HelioRenderOptions *options, int frame)
{
    options->time = frame / 10.0;
}

static void check_cuts_error(Stage *stage, Director direct, int frames, double share)
{
    render_all_but_last(stage, direct, frames);
    stage_render_reference(stage, 128);
    const Outcome averaged = stage_measure(stage);
    end_sequence(stage);
    CHECK_BELOW(averaged.error, share * stage_measure(stage).error);
    CHECK_NEAR(averaged.mean, 1.0, 0.03);
    stage_free(stage);
}

TEST(an_orbit_has_under_half_the_error)
{
    Stage stage = ball_on_checks(test_device(), 48, 4);
    check_cuts_error(&stage, orbit, 30, 0.5);
}

TEST(so_has_one_with_a_parallel_camera_far_from_the_origin)
{
    Stage stage = ball_on_checks(test_device(), 48, 4);
    Camera camera = {.orthographic_height = 3.0};
    for (size_t i = 0; i < stage.scene->objects.count; i++)
        stage.scene->objects.items[i].transform.rows[0][3] += 1e7;
    for (int i = 0; i < 2; i++) {
        const CameraKey key = {i, {1e7 + i, 2, 4}, {1e7, 0.3, 0}, {0, 1, 0}};
        CHECK(array_push(&camera.keys, key));
    }
    CHECK(array_push(&stage.scene->cameras, camera));
    stage.options.camera = helio_render_options_default().camera;
    check_cuts_error(&stage, play, 11, 0.5);
}

TEST(still_frames_add_up_like_samples)
{
    Stage stage = ball_on_checks(test_device(), 32, 2);
    check_cuts_error(&stage, stand_still, 16, 1.0 / 12.0);
}

/* The whole view is one sliding, turning object, whose checks would smear if it were not followed.
 */
TEST(history_follows_a_moving_mesh_or_shape)
{
    const HelioDeviceKind device = test_device();
    for (int is_shape = 0; is_shape < 2; is_shape++) {
        Stage stage = ball_on_checks(device, 48, 4);
        stage.scene->objects.count = 2;
        Object *floor = &stage.scene->objects.items[0];
        floor->geometry = is_shape ? GEOMETRY_RECTANGLE : GEOMETRY_MESH;
        set_in_motion(stage.scene, floor, (Point){0.8, 0, 0}, (Point){0, 30, 0});
        stage.options.camera.eye[2] = 0.5;
        check_cuts_error(&stage, play, 11, 0.3);
    }
}

TEST(history_follows_a_blurred_morph)
{
    Stage stage = ball_on_checks(test_device(), 48, 4);
    stage.scene->objects.count = 2;
    add_slide(stage.scene, stage.scene->objects.items, vec3(0.2f, 0, 0), RISING);
    stage.options.shutter = 0.05;
    stage.options.camera.eye[2] = 0.5;
    check_cuts_error(&stage, play, 11, 0.3);
}

/* A white block and its hard shadow cross a floor whose light is noisy. */
TEST(a_moving_block_and_its_shadow_leave_no_trail)
{
    Stage stage = ball_on_checks(test_device(), 48, 4);
    Scene *scene = stage.scene;
    scene->objects.count = 2;
    scene->objects.items[0].material = add_material(scene, material_lambert(vec3_splat(0.2f)));
    scene->objects.items[1].casts_shadow = false;
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.direction = (Point){0, -1, 1};
    sun.intensity = vec3_splat(20.0f);
    CHECK(array_push(&scene->lights, sun));
    Object *block = add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(1.0f)),
                                 placed((Point){-1, 0.5, -0.5}, 0.6));
    set_in_motion(scene, block, (Point){2, 0, 0}, (Point){0});
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_TREE;
    stage.options.samples = 8;

    render_all_but_last(&stage, play, 11);
    HelioImage last = render_image(scene, &stage.options, NULL);
    end_sequence(&stage);
    stage_render_reference(&stage, 128);
    HelioImage now = stage.reference;
    stage.reference = (HelioImage){0};
    /* How much of each of the last frames shows through, by least squares. */
    for (int frame = 7; frame < 10; frame++) {
        play(&stage.options, frame);
        stage_render_reference(&stage, 64);
        double overlap = 0.0;
        double total = 0.0;
        for (size_t i = 1; i < 4 * (size_t)now.width * now.height; i += 4) {
            const double change = (double)stage.reference.pixels[i] - now.pixels[i];
            const double weight = 1.0 / (now.pixels[i] + stage.reference.pixels[i] + 0.1);
            overlap += weight * change * (last.pixels[i] - now.pixels[i]);
            total += weight * change * change;
        }
        CHECK_BELOW(overlap / total, 0.06);
    }
    helio_image_free(&last);
    helio_image_free(&now);
    stage_free(&stage);
}

static void cut_and_resize(HelioRenderOptions *options, int frame)
{
    options->width = 24 + 8 * (uint32_t)frame;
    options->camera.eye[1] = frame == 2 ? -2.0 : 2.0;
}

TEST(a_cut_or_another_scene_starts_afresh)
{
    Stage stage = ball_on_checks(test_device(), 24, 4);
    stage.scene->objects.count = 2;
    render_all_but_last(&stage, cut_and_resize, 3);
    stage.options.camera.fov_degrees = 10.0; /* Only the floor's dark underside. */
    CHECK_BELOW(render_mean(stage.scene, &stage.options), 1e-6);

    Scene *other = new_scene();
    add_shape(other, GEOMETRY_SPHERE, material_emitter(vec3_splat(3.0f)), placed((Point){0}, 4.0));
    CHECK_NEAR(render_mean(other, &stage.options), 3.0, 1e-5);
    helio_scene_destroy(other);
    end_sequence(&stage);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_orbit_has_under_half_the_error),
        cmocka_unit_test(so_has_one_with_a_parallel_camera_far_from_the_origin),
        cmocka_unit_test(still_frames_add_up_like_samples),
        cmocka_unit_test(history_follows_a_moving_mesh_or_shape),
        cmocka_unit_test(history_follows_a_blurred_morph),
        cmocka_unit_test(a_moving_block_and_its_shadow_leave_no_trail),
        cmocka_unit_test(a_cut_or_another_scene_starts_afresh),
    };
    return run_on_each_device(tests);
}
