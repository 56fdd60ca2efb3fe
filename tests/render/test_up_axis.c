/* A scene with another up axis looks as its upright copy does, and keeps its own coordinates. */
#include "import/scene_files.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

/* Written out, so that the library's own turns are not tested against themselves. */
static const struct {
    HelioUpAxis axis;
    Transform from_upright;
} TURNS[] = {
    {HELIO_UP_X, {{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}}}},
    {HELIO_UP_Z, {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}}},
};

static const char WEDGE_STL[] = "solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 "
                                "3\nendloop\nendfacet\nendsolid\n";

/* A mesh, a shape, a moving mesh and two lights, far enough out that the kernel's origin moves. */
static Scene *still_life(const Transform *turn)
{
    Scene *scene = new_scene();
    const Material grey = material_plastic(vec3_splat(0.5f), 0.3f);
    const uint32_t cube = add_cube_mesh(scene);
    add_instance(scene, cube, grey, placed((Point){20, 30, 40}, 1.0));
    add_shape(scene, GEOMETRY_SPHERE, grey, placed((Point){21, 31, 40}, 1.0));
    Object *mover = add_instance(scene, cube, grey, placed((Point){19, 30.5, 41}, 0.5));
    set_in_motion(scene, mover, transform_direction(turn, (Point){0, 0.5, 0.25}), (Point){0});
    for (size_t i = 0; i < scene->objects.count; i++)
        scene->objects.items[i].transform =
            transform_multiply(turn, &scene->objects.items[i].transform);
    for (int i = 0; i < 2; i++) {
        Light light = light_of_kind(i ? LIGHT_DIRECTIONAL : LIGHT_SPOT);
        light.position = (Point){20, 32, 41};
        light.direction = (Point){0.3, -1, -0.5};
        CHECK(array_push(&scene->lights, light_transformed(light, turn)));
    }
    return scene;
}

static HelioRenderOptions framed_options(HelioUpAxis up)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0}, (Point){0}, 0.0);
    options.camera = helio_render_options_default().camera;
    options.width = options.height = 24;
    options.samples = 16;
    options.shutter = 0.5;
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    options.world.environment_rotation_degrees = 40.0f;
    options.world.ground = true;
    options.world.up_axis = up;
    return options;
}

typedef struct Shot {
    HelioImage picture;
    HelioPassImage passes[2];
    HelioCameraOptions camera;
} Shot;

/* The renderer starts with Y up, so that the change is tested too. */
static Shot shoot(const Scene *scene, const HelioRenderOptions *options)
{
    HelioError error;
    Shot shot;
    const HelioRenderOptions first = framed_options(HELIO_UP_Y);
    HelioRenderer *renderer = helio_renderer_create(scene, &first, &error);
    CHECK_OK(renderer && helio_renderer_restart(renderer, options, &error) &&
                 helio_renderer_render(renderer, NULL, NULL, &shot.picture, &error) &&
                 helio_renderer_pass(renderer, HELIO_PASS_NORMAL, &shot.passes[0], &error) &&
                 helio_renderer_pass(renderer, HELIO_PASS_POSITION, &shot.passes[1], &error),
             error);
    shot.camera = helio_renderer_camera(renderer);
    helio_renderer_destroy(renderer);
    return shot;
}

static void shot_free(Shot *shot)
{
    helio_image_free(&shot->picture);
    helio_pass_free(&shot->passes[0]);
    helio_pass_free(&shot->passes[1]);
}

static void check_turned(Point own, const Transform *turn, Point upright)
{
    CHECK_BELOW(point_length(point_sub(own, transform_point(turn, upright))), 1e-4);
}

static void check_same_view(Shot shot, const Transform *turn, const Shot *upright)
{
    CHECK_BELOW(compare_images(&shot.picture, &upright->picture, 0.0).rmse, 1e-3);
    check_turned(point_from_array(shot.camera.eye), turn, point_from_array(upright->camera.eye));
    check_turned(point_from_array(shot.camera.up), turn, (Point){0, 1, 0});
    for (size_t pass = 0; pass < COUNT_OF(shot.passes); pass++) {
        const Vec3 *own = (const Vec3 *)shot.passes[pass].values;
        const Vec3 *expected = (const Vec3 *)upright->passes[pass].values;
        for (uint32_t i = 0; i < shot.picture.width * shot.picture.height; i++)
            check_turned(point_from_vec3(own[i]), turn, point_from_vec3(expected[i]));
    }
    shot_free(&shot);
}

TEST(the_normals_integrator_shows_the_scenes_own_axes)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material_lambert(vec3_splat(0.5f)),
                 placed((Point){0}, 9.0));
    HelioRenderOptions options = view_options(test_device(), (Point){1, 3, 1}, (Point){0}, 5.0);
    options.integrator = HELIO_INTEGRATOR_NORMALS;
    for (size_t i = 0; i < COUNT_OF(TURNS); i++) {
        options.world.up_axis = TURNS[i].axis;
        const Point color = render_mean_color(scene, &options);
        CHECK_BELOW(point_length(point_sub(color, (Point){0.5, 1, 0.5})), 1e-5);
    }
    helio_scene_destroy(scene);
}

TEST(the_world_turns_and_the_coordinates_stay)
{
    const Transform identity = transform_identity();
    const HelioRenderOptions usual = framed_options(HELIO_UP_AUTO);
    Scene *scene = still_life(&identity);
    Shot upright = shoot(scene, &usual);
    helio_scene_destroy(scene);
    for (size_t i = 0; i < COUNT_OF(TURNS); i++) {
        const Transform *turn = &TURNS[i].from_upright;
        scene = still_life(turn);
        HelioRenderOptions options = framed_options(TURNS[i].axis);
        check_same_view(shoot(scene, &options), turn, &upright);
        options.camera = upright.camera;
        options.camera.has_up = false;
        point_to_array(transform_point(turn, point_from_array(upright.camera.eye)),
                       options.camera.eye);
        point_to_array(transform_point(turn, point_from_array(upright.camera.look_at)),
                       options.camera.look_at);
        check_same_view(shoot(scene, &options), turn, &upright);
        helio_scene_destroy(scene);
    }
    shot_free(&upright);
}

static Point up_of_camera(const Scene *scene, HelioUpAxis wanted)
{
    const HelioRenderOptions options = framed_options(wanted);
    Shot shot = shoot(scene, &options);
    shot_free(&shot);
    return point_from_array(shot.camera.up);
}

TEST(a_bare_stl_file_has_z_up_unless_told_otherwise)
{
    Scene *scene = load_scene_text(WEDGE_STL, NULL);
    const Point automatic = up_of_camera(scene, HELIO_UP_AUTO),
                told = up_of_camera(scene, HELIO_UP_Y);
    CHECK_XYZ(automatic, 0, 0, 1);
    CHECK_XYZ(told, 0, 1, 0);
    CHECK(helio_scene_info(scene).bounds[1][2] == 3.0);
    helio_scene_destroy(scene);
}

TEST(a_placed_model_turns_only_if_it_is_given_an_axis)
{
    const struct {
        const char *world, *model;
        Point size, up;
    } cases[] = {
        {"", "", {1, 2, 3}, {0, 1, 0}},
        {"", ",'up_axis':'z'", {1, 3, 2}, {0, 1, 0}},
        {"", ",'up_axis':'x','scale':[1,10,1]", {2, 10, 3}, {0, 1, 0}},
        {"'up_axis':'z'", "", {1, 2, 3}, {0, 0, 1}},
        {"'up_axis':'z'", ",'up_axis':'y'", {1, 3, 2}, {0, 0, 1}},
    };
    scratch_write_text("wedge.stl", WEDGE_STL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "{'heliograph':1,'world':{%s},'objects':[{'model':'wedge.stl'%s}]}",
                 cases[i].world, cases[i].model);
        Scene *scene = load_scene_text(text, NULL);
        Bounds bounds;
        CHECK(scene_measure(scene, 0.0, &bounds, NULL));
        CHECK(point_equals(point_sub(bounds.max, bounds.min), cases[i].size));
        CHECK(point_dot(bounds.min, cases[i].up) == 0.0);
        CHECK(point_equals(up_of_camera(scene, HELIO_UP_AUTO), cases[i].up));
        helio_scene_destroy(scene);
    }
}

TEST(the_defaults_of_cameras_and_lights_follow_the_axis)
{
    Scene *scene =
        load_scene_text("{'heliograph':1,'world':{'up_axis':'z'},'objects':[{'shape':'box'}],"
                        "'cameras':[{'eye':[3,3,3]}],'lights':[{'type':'directional'}]}",
                        NULL);
    CHECK_XYZ(scene->lights.items->direction, 0, 0, -1);
    CHECK(point_equals(up_of_camera(scene, HELIO_UP_AUTO), (Point){0, 0, 1}));
    CHECK(point_equals(up_of_camera(scene, HELIO_UP_X), (Point){1, 0, 0}));
    helio_scene_destroy(scene);
    scene = load_scene_text(
        "{'heliograph':1,'objects':[{'shape':'box'}],'cameras':[{'eye':[3,3,3],'up':[0,1,0]}]}",
        NULL);
    CHECK(point_equals(up_of_camera(scene, HELIO_UP_Z), (Point){0, 1, 0}));
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_normals_integrator_shows_the_scenes_own_axes),
        cmocka_unit_test(the_world_turns_and_the_coordinates_stay),
        cmocka_unit_test(a_bare_stl_file_has_z_up_unless_told_otherwise),
        cmocka_unit_test(a_placed_model_turns_only_if_it_is_given_an_axis),
        cmocka_unit_test(the_defaults_of_cameras_and_lights_follow_the_axis),
    };
    return run_on_each_device(tests);
}
