/* One renderer for many pictures: nothing of one picture may show in the next. */
#include "compile/compile.h"
#include "reuse/crowded_stage.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    VIEW_CHANGES = 14,
    GEOMETRY_CHANGES = 6,
};

static void change_view(HelioRenderOptions *options, uint32_t which, Random *random)
{
    const bool coin = random_bits(random) & 256;
    const float share = random_between(random, 0.0f, 1.0f);
    switch (which) {
    case 0:
        options->camera.eye[0] = 4.0 * share - 2.0;
        break;
    case 1:
        options->width = 4 + (uint32_t)(28.0f * share);
        break;
    case 2:
        options->world.environment = HELIO_ENVIRONMENT_STUDIO + (uint32_t)(2.99f * share);
        options->world.environment_color[1] = share;
        break;
    case 3:
        options->world.environment_rotation_degrees = 360.0f * share;
        options->world.environment_strength = 0.5f + share;
        break;
    case 4:
        options->world.background = coin ? HELIO_BACKGROUND_TRANSPARENT : HELIO_BACKGROUND_COLOR;
        break;
    case 5:
        options->cleaning.denoiser = coin ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
        break;
    case 6:
        options->cleaning.noise = coin ? 0.3f : 0.0f;
        options->samples = coin ? 20 : 2;
        break;
    case 7:
        options->cleaning.radiance_cache = share < 0.2f;
        break;
    case 8:
        options->techniques.light_sampling = (uint32_t)(2.99f * share);
        break;
    case 9:
        options->techniques.antialias = coin;
        options->techniques.first_bounce_cache = !coin;
        break;
    case 10:
        options->techniques.schedule = (uint32_t)(2.99f * share);
        break;
    case 11:
        options->world.ignores_punctual_lights = coin;
        break;
    case 12:
        options->camera.aperture = coin ? 0.1 : 0.0;
        break;
    default:
        options->seed = random_bits(random);
    }
}

static void change_geometry(HelioRenderOptions *options, uint32_t which, Random *random)
{
    const float share = random_between(random, 0.0f, 1.0f);
    switch (which) {
    case 0:
        options->time = share;
        break;
    case 1:
        options->shutter = share < 0.5f ? share : 0.0;
        break;
    case 2:
        options->world.clay = share < 0.5f;
        options->world.clay_color[0] = share;
        break;
    case 3:
        options->techniques.accel = (uint32_t)(2.99f * share);
        break;
    case 4:
        options->world.ground = share < 0.4f;
        break;
    default:
        options->integrator = (uint32_t)(2.99f * share * share);
    }
}

TEST(a_restart_gives_the_bits_of_a_new_renderer)
{
    Stage stage = crowded_stage(test_device());
    HelioRenderer *renderer = open_renderer(&stage);
    HelioError error;
    CHECK_OK(helio_renderer_load(renderer, stage.scene, &stage.options, &error), error);
    Random random = {1};
    for (uint32_t round = 0; round < 5 * (VIEW_CHANGES + GEOMETRY_CHANGES); round++) {
        const uint32_t which = round % (VIEW_CHANGES + GEOMETRY_CHANGES);
        if (which < VIEW_CHANGES)
            change_view(&stage.options, which, &random);
        else
            change_geometry(&stage.options, which - VIEW_CHANGES, &random);
        CHECK_OK(helio_renderer_restart(renderer, &stage.options, &error), error);
        check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    }
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

/* The ground's height is compiled with the geometry, and depends on how the scene is framed. */
TEST(the_ground_follows_a_change_of_framing)
{
    Stage stage = crowded_stage(test_device());
    Object *diver = add_shape(stage.scene, GEOMETRY_SPHERE, material_metal(vec3_splat(0.7f), 0.2f),
                              placed((Point){0, 1, 0}, 0.6));
    set_in_motion(stage.scene, diver, (Point){0, -9, 0}, (Point){0});
    stage.options.world.ground = true;
    stage.options.camera.eye[2] = 20.0; /* To see past the checks. */
    HelioRenderer *renderer = open_renderer(&stage);
    HelioError error;
    CHECK_OK(helio_renderer_load(renderer, stage.scene, &stage.options, &error), error);
    stage.options.camera.frames_whole_animation = true;
    CHECK_OK(helio_renderer_restart(renderer, &stage.options, &error), error);
    check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

static int pack(const Stage *stage)
{
    HelioError error;
    const int descriptor = memfd_create("packed", 0);
    CHECK_OK(helio_scene_pack(stage->scene, &stage->options, descriptor, &error), error);
    return descriptor;
}

TEST(each_packed_pose_gives_the_bits_of_a_loaded_scene_in_any_order)
{
    enum {
        POSES = 2 * GEOMETRY_CHANGES
    };
    Stage stage = crowded_stage(test_device());
    HelioRenderOptions poses[POSES];
    Random random = {3};
    for (uint32_t i = 0; i < POSES; i++) {
        change_geometry(&stage.options, i % GEOMETRY_CHANGES, &random);
        poses[i] = stage.options;
    }
    HelioError error;
    const int descriptor = memfd_create("packed", 0);
    CHECK_OK(helio_scene_pack_poses(stage.scene, poses, POSES, descriptor, &error), error);
    HelioRenderer *renderer = open_renderer(&stage);
    for (uint32_t i = POSES; i-- > 0;) {
        stage.options = poses[i];
        CHECK_OK(helio_renderer_load_packed_pose(renderer, descriptor, i, &poses[i], &error),
                 error);
        check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    }
    CHECK(!helio_renderer_load_packed_pose(renderer, descriptor, POSES, poses, NULL));
    close(descriptor);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

TEST(poses_that_are_alike_are_packed_once)
{
    Stage stage = crowded_stage(test_device());
    const HelioRenderOptions poses[] = {stage.options, stage.options, stage.options};
    off_t sizes[3];
    for (size_t i = 0; i < 3; i++) {
        const int descriptor = memfd_create("packed", 0);
        CHECK(helio_scene_pack_poses(stage.scene, poses, i + 1, descriptor, NULL));
        sizes[i] = lseek(descriptor, 0, SEEK_END);
        close(descriptor);
    }
    CHECK(sizes[2] - sizes[1] == sizes[1] - sizes[0]);
    CHECK_BELOW(sizes[1] - sizes[0], 2.0 * sizeof(CompiledScene));
    stage_free(&stage);
}

TEST(a_packed_scene_gives_the_bits_of_a_loaded_one)
{
    Stage stage = crowded_stage(test_device());
    HelioRenderer *renderer = open_renderer(&stage);
    Random random = {2};
    for (uint32_t round = 0; round < 2 * GEOMETRY_CHANGES; round++) {
        change_geometry(&stage.options, round % GEOMETRY_CHANGES, &random);
        const int descriptor = pack(&stage);
        HelioError error;
        CHECK_OK(helio_renderer_load_packed(renderer, descriptor, &stage.options, &error), error);
        close(descriptor);
        check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
        change_view(&stage.options, round, &random);
        CHECK_OK(helio_renderer_restart(renderer, &stage.options, &error), error);
        check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    }
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

TEST(a_packed_scene_refuses_what_it_cannot_do)
{
    Stage stage = crowded_stage(test_device());
    HelioRenderer *renderer = open_renderer(&stage);
    int descriptor = pack(&stage);
    HelioError error;
    HelioRenderOptions later = stage.options;
    later.time = 0.5;
    CHECK(!helio_renderer_load_packed(renderer, descriptor, &later, &error));
    CHECK_CONTAINS(error.message, "pack the scene again");
    later = stage.options;
    later.camera.has_eye = false;
    CHECK(!helio_renderer_restart(renderer, &later, &error));
    CHECK_CONTAINS(error.message, "give the eye");
    HelioImage image;
    CHECK(!helio_renderer_render(renderer, NULL, NULL, &image, &error));

    close(descriptor);
    descriptor = pack(&stage);
    CHECK(ftruncate(descriptor, lseek(descriptor, 0, SEEK_END) - 1) == 0);
    CHECK(!helio_renderer_load_packed(renderer, descriptor, &stage.options, &error));
    CHECK(error.status == HELIO_IO_ERROR);
    CHECK(!helio_renderer_restart(renderer, &stage.options, &error));
    close(descriptor);

    CHECK_OK(helio_renderer_load(renderer, stage.scene, &stage.options, &error), error);
    check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

TEST(a_scene_may_go_before_the_next_is_loaded)
{
    Stage first = crowded_stage(test_device());
    Stage second = small_opening(test_device(), 1);
    HelioRenderer *renderer = open_renderer(&first);
    HelioError error;
    CHECK_OK(helio_renderer_load(renderer, first.scene, &first.options, &error), error);
    stage_free(&first);
    CHECK_OK(helio_renderer_load(renderer, second.scene, &second.options, &error), error);
    check_is_what_a_new_renderer_gives(finish_picture(renderer), &second);
    helio_renderer_destroy(renderer);
    stage_free(&second);
}

TEST(a_changed_environment_file_is_read_again)
{
    Stage stage = crowded_stage(test_device());
    const float texels[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    set_sky_map(&stage.options, 4, 2, texels);
    HelioRenderer *renderer = open_renderer(&stage);
    HelioError error;
    CHECK_OK(helio_renderer_load(renderer, stage.scene, &stage.options, &error), error);
    set_sky_map(&stage.options, 2, 1, texels + 5);
    CHECK_OK(helio_renderer_restart(renderer, &stage.options, &error), error);
    check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

/* The camera, the time and the size all change, and two renderers take turns. */
TEST(a_history_on_the_device_gives_the_bits_of_one_in_memory)
{
    Stage stage = crowded_stage(test_device());
    HelioRenderOptions options = stage.options;
    options.cleaning.history = helio_history_create();
    stage.options.cleaning.history = helio_history_create();
    HelioRenderer *renderers[2] = {open_renderer(&stage), open_renderer(&stage)};
    HelioError error;
    for (int i = 0; i < 2; i++)
        CHECK_OK(helio_renderer_load(renderers[i], stage.scene, &options, &error), error);
    for (uint32_t frame = 0; frame < 12; frame++) {
        stage.options.camera.eye[0] = options.camera.eye[0] = 0.05 * frame;
        stage.options.time = options.time = frame < 3 ? 0.0 : 0.1;
        stage.options.width = options.width = frame < 5 ? 20 : 28;
        HelioRenderer *renderer = renderers[frame == 7 || frame == 8];
        CHECK_OK(helio_renderer_restart(renderer, &options, &error), error);
        check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    }
    helio_history_destroy(options.cleaning.history);
    helio_history_destroy(stage.options.cleaning.history);
    for (int i = 0; i < 2; i++)
        helio_renderer_destroy(renderers[i]);
    stage_free(&stage);
}

TEST(the_reported_camera_gives_the_same_picture)
{
    Stage stage = crowded_stage(test_device());
    stage.options.camera = helio_render_options_default().camera;
    HelioRenderer *renderer = open_renderer(&stage);
    HelioError error;
    CHECK_OK(helio_renderer_load(renderer, stage.scene, &stage.options, &error), error);
    stage.options.camera = helio_renderer_camera(renderer);
    CHECK(stage.options.camera.has_eye && stage.options.camera.fov_degrees > 0.0);
    check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restart_gives_the_bits_of_a_new_renderer),
        cmocka_unit_test(the_ground_follows_a_change_of_framing),
        cmocka_unit_test(a_packed_scene_gives_the_bits_of_a_loaded_one),
        cmocka_unit_test(each_packed_pose_gives_the_bits_of_a_loaded_scene_in_any_order),
        cmocka_unit_test(poses_that_are_alike_are_packed_once),
        cmocka_unit_test(a_packed_scene_refuses_what_it_cannot_do),
        cmocka_unit_test(a_scene_may_go_before_the_next_is_loaded),
        cmocka_unit_test(a_changed_environment_file_is_read_again),
        cmocka_unit_test(a_history_on_the_device_gives_the_bits_of_one_in_memory),
        cmocka_unit_test(the_reported_camera_gives_the_same_picture),
    };
    return run_on_each_device(tests);
}
