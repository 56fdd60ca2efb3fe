/* The ground's height is compiled with the geometry, and depends on how the scene is framed. */
#include "reuse/crowded_stage.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ground_follows_a_change_of_framing),
    };
    return run_on_each_device(tests);
}
