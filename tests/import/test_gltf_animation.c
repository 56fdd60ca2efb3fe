/* glTF animation of nodes, cameras and lights. */
#include "import/gltf_files.h"

#define ANIMATIONS(list) "'animations':[" list "]"
#define SLIDE ANIMATION(0, "translation", 2, "LINEAR")

/* Accessor 2 goes from the origin to (4, 0, 0). */
static Arrays sliding_triangle(void)
{
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 4, 0, 0);
    return arrays;
}

TEST(linear_keys_are_mixed_and_held_outside_their_times)
{
    Arrays arrays = sliding_triangle();
    Scene *scene =
        load_glb(&arrays, "'nodes':[{'translation':[9,9,9],'scale':[2,2,2],"
                          "'children':[1]},{'mesh':0,'translation':[0,1,0]},"
                          "{'children':[0],'rotation':[0,0,1,1]},{'mesh':0}]," ANIMATIONS(SLIDE));
    CHECK_XYZ(posed_vertex(scene, 0, 0, -5.0), -2, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 0, 1.5), -2, 1, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 99.0), -2, 6, 0);
    CHECK(scene->objects.items[1].track == NO_INDEX);
    const HelioSceneInfo info = helio_scene_info(scene);
    CHECK(info.duration == 3.0 && info.bounds[0][0] == -4.0 && info.bounds[1][1] == 2.0);
    helio_scene_destroy(scene);
}

TEST(a_step_comes_on_its_frame_though_its_time_was_rounded_up)
{
    Arrays arrays = {0};
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
    ADD_FLOATS(&arrays, "SCALAR", 0, 0.1f);
    ADD_FLOATS(&arrays, "VEC3", 1, 1, 1, 5, 1, 1);
    Scene *scene = load_glb(&arrays, ANIMATIONS(ANIMATION(0, "scale", 2, "STEP")));
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0999), 1, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.1), 5, 0, 0);
    helio_scene_destroy(scene);
}

TEST(rotations_go_the_short_way_at_an_even_pace)
{
    Arrays arrays = triangle_and_times();
    ADD_ARRAY(&arrays, "VEC4", int16_t, INT16, true, 0, 0, 0, 32767, 0, 0, -23170, -23170);
    Scene *scene = load_glb(&arrays, ANIMATIONS(ANIMATION(0, "rotation", 2, "LINEAR")));
    for (int eighth = 0; eighth <= 8; eighth++) {
        const double angle = M_PI_2 * eighth / 8.0;
        CHECK_XYZ(posed_vertex(scene, 0, 1, 1.0 + eighth / 4.0), cos(angle), sin(angle), 0);
    }
    helio_scene_destroy(scene);
}

TEST(a_cubic_spline_reproduces_a_cubic)
{
    /* (t^3, t^2, t) and its slopes. The outer two slopes are never used. */
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 99, 99, 99, 1, 1, 1, 3, 2, 1, 27, 6, 1, 27, 9, 3, 99, 99, 99);
    Scene *scene = load_glb(&arrays, ANIMATIONS(ANIMATION(0, "translation", 2, "CUBICSPLINE")));
    for (int step = 0; step <= 16; step++) {
        const double t = fmin(fmax(step / 4.0, 1.0), 3.0);
        CHECK_XYZ(posed_vertex(scene, 0, 0, step / 4.0), t * t * t, t * t, t);
    }
    helio_scene_destroy(scene);
}

TEST(a_cubic_rotation_does_not_scale)
{
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC4", [7] = 1, [18] = 1, [23] = 0);
    Scene *scene = load_glb(&arrays, ANIMATIONS(ANIMATION(0, "rotation", 2, "CUBICSPLINE")));
    CHECK_XYZ(posed_vertex(scene, 0, 1, 2.0), 0, 1, 0);
    helio_scene_destroy(scene);
}

TEST(animations_that_do_not_clash_play_together_unless_one_is_chosen)
{
    Arrays arrays = sliding_triangle();
    ADD_FLOATS(&arrays, "VEC3", 1, 1, 1, 2, 7, 2);
    const char *path = write_glb(
        &arrays, ANIMATIONS(SLIDE "," ANIMATION(0, "translation", 3,
                                                "LINEAR") "," ANIMATION(0, "scale", 3, "LINEAR")));
    static const struct {
        const char *choice;
        double x;
    } cases[] = {{NULL, 6}, {"0", 5}, {"translation-3", 3}, {"2", 2}, {"none", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_choosing(path, (HelioLoadOptions){.animation = cases[i].choice});
        CHECK_NEAR(posed_vertex(scene, 0, 1, 3.0).x, cases[i].x, 1e-9);
        assert_string_equal(helio_scene_list(scene, HELIO_SCENE_ANIMATIONS, 2), "scale-3");
        helio_scene_destroy(scene);
    }
    check_choice_refused(path, (HelioLoadOptions){.animation = "3"}, HELIO_BAD_ARGUMENT,
                         "has 0 \"translation-2\", 1 \"translation-3\", 2 \"scale-3\"");
}

TEST(cameras_and_lights_ride_their_nodes)
{
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC4", 0, 0, 0, 1, 0, 1, 0, 1);
    Scene *scene = load_glb(
        &arrays, "'nodes':[{'children':[1]},{'camera':0,'translation':[0,0,5],'scale':[3,3,3],"
                 "'extensions':{'KHR_lights_punctual':{'light':0}}},{'mesh':0}],"
                 "'cameras':[{'type':'perspective','perspective':{'yfov':1}}],"
                 "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot'}]}}," ANIMATIONS(
                     ANIMATION(0, "rotation", 2, "LINEAR")));
    const CameraKey view = camera_world_pose(scene, &scene->cameras.items[0], 3.0);
    CHECK_XYZ(view.eye, 5, 0, 0);
    CHECK_XYZ(view.look_at, 0, 0, 0);
    CHECK_XYZ(view.up, 0, 1, 0);
    Scene snapshot = snapshot_at(scene, 3.0);
    CHECK_XYZ(snapshot.lights.items[0].position, 5, 0, 0);
    CHECK_XYZ(snapshot.lights.items[0].direction, -1, 0, 0);
    snapshot_free(&snapshot);
    helio_scene_destroy(scene);
}

TEST(a_placed_model_keeps_its_animation_but_not_its_lights)
{
    Arrays arrays = sliding_triangle();
    write_glb(
        &arrays,
        "'nodes':[{'mesh':0,'extensions':{'KHR_lights_punctual':{'light':0}}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}}," ANIMATIONS(SLIDE));
    Scene *scene = load_scene_text(
        "{'heliograph':1,'objects':[{'model':'model.glb','rotation':[0,0,90]},{'model':'model.glb',"
        "'scale':2,'keys':[{'time':0},{'time':4,'position':[0,0,4]}]}]}",
        NULL);
    CHECK_XYZ(posed_vertex(scene, 0, 0, 2.0), 0, 2, 0);
    CHECK_XYZ(posed_vertex(scene, 1, 1, 2.0), 6, 0, 2);
    CHECK(scene->lights.count == 0 && !scene->settings.render.meters_exposure);
    CHECK(scene->animation_names.count == 0 && helio_scene_info(scene).duration == 4.0);
    helio_scene_destroy(scene);
}

TEST(a_bad_channel_is_skipped_with_a_warning)
{
    static const char *const cases[][2] = {
        {ANIMATIONS(ANIMATION(0, "translation", 0, "LINEAR")), "differ in number"},
        {ANIMATIONS(ANIMATION(0, "translation", 2, "CUBICSPLINE")), "differ in number"},
        {ANIMATIONS(ANIMATION(0, "translation", 3, "LINEAR")), "not finite"},
        {ANIMATIONS("{'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}],"
                    "'samplers':[{'input':4,'output':2}]}"),
         "out of order"},
        {"'nodes':[{'mesh':0,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]}]," ANIMATIONS(SLIDE),
         "placed by a matrix"},
        {ANIMATIONS(ANIMATION(1, "scale", 2, "STEP")), "target.node: there is no nodes[1]"},
        {ANIMATIONS(ANIMATION(0, "rotation", 2, "STEP")), "accessors[2].type: does not suit"},
        {ANIMATIONS(ANIMATION(0, "scale", 2, "BOUNCE")), "samplers[0].interpolation: must be"},
        {ANIMATIONS("{'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}"),
         "animations[0].channels[0].sampler: must be the index"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arrays arrays = sliding_triangle();
        ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, NAN, 0, 0);
        ADD_FLOATS(&arrays, "SCALAR", 2, 1);
        Scene *scene = load_file(write_glb(&arrays, cases[i][0]));
        check_warned(scene, cases[i][1]);
        CHECK_XYZ(posed_vertex(scene, 0, 1, 3.0), 1, 0, 0);
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_keys_are_mixed_and_held_outside_their_times),
        cmocka_unit_test(a_step_comes_on_its_frame_though_its_time_was_rounded_up),
        cmocka_unit_test(rotations_go_the_short_way_at_an_even_pace),
        cmocka_unit_test(a_cubic_spline_reproduces_a_cubic),
        cmocka_unit_test(a_cubic_rotation_does_not_scale),
        cmocka_unit_test(animations_that_do_not_clash_play_together_unless_one_is_chosen),
        cmocka_unit_test(cameras_and_lights_ride_their_nodes),
        cmocka_unit_test(a_placed_model_keeps_its_animation_but_not_its_lights),
        cmocka_unit_test(a_bad_channel_is_skipped_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
