/* What the camera sees: lens, motion, framing, backgrounds, textures and normals. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#include <stdio.h>

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

/* Looks down -Z at the square from (-1, -1, 0) to (1, 1, 0). */
static HelioRenderOptions front_options(uint32_t side)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 1}, origin, 90.0);
    options.width = options.height = side;
    options.samples = 1024;
    return options;
}

static Transform facing_camera(Point centre, double size)
{
    return transform_from_euler(centre, (Point){90, 0, 0}, (Point){size, size, size});
}

/* Renders, and holds the middle row's red channel to `expected`. */
static void check_row(const Scene *scene, const HelioRenderOptions *options, const double *expected,
                      double tolerance)
{
    HelioImage image = render_image(scene, options, NULL);
    for (uint32_t x = 0; x < image.width; x++)
        CHECK_NEAR(image_pixel(&image, x, image.height / 2).x, expected[x], tolerance);
    helio_image_free(&image);
}

/* A lamp that fills the view left of x = `edge`. */
static Object *add_left_lamp(Scene *scene, GeometryKind geometry, double edge)
{
    Object *lamp = add_shape(scene, geometry, material_emitter(white),
                             facing_camera((Point){edge - 10.0, 0, 0}, 20.0));
    lamp->mesh = add_square_mesh(scene);
    return lamp;
}

TEST(a_moving_edge_covers_each_pixel_for_its_share_of_the_shutter)
{
    HelioRenderOptions options = front_options(4);
    options.techniques.antialias = false;
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        Scene *scene = new_scene();
        Object *lamp = add_left_lamp(scene, is_mesh ? GEOMETRY_MESH : GEOMETRY_RECTANGLE, -1.0);
        set_in_motion(scene, lamp, (Point){2, 0, 0}, origin);
        options.time = 0.0;
        options.shutter = 1.0;
        check_row(scene, &options, (double[]){0.875, 0.625, 0.375, 0.125}, 2e-3);
        options.time = options.shutter = 0.5;
        check_row(scene, &options, (double[]){1.0, 1.0, 0.75, 0.25}, 2e-3);
        options.shutter = 0.0;
        check_row(scene, &options, (double[]){1.0, 1.0, 0.0, 0.0}, 0.0);
        helio_scene_destroy(scene);
    }
}

TEST(whole_turns_are_followed_round)
{
    HelioRenderOptions options = front_options(4);
    options.shutter = 1.0;
    options.techniques.antialias = false;
    Scene *scene = new_scene();
    set_in_motion(scene, add_left_lamp(scene, GEOMETRY_MESH, 0.0), origin, (Point){0, 0, 720});
    check_row(scene, &options, (double[]){0.5, 0.5, 0.5, 0.5}, 4e-3);
    helio_scene_destroy(scene);
}

TEST(a_moving_camera_blurs_a_still_scene)
{
    HelioRenderOptions options = front_options(4);
    options.camera = helio_render_options_default().camera;
    options.techniques.antialias = false;
    options.shutter = 1.0;
    Scene *scene = new_scene();
    add_left_lamp(scene, GEOMETRY_MESH, -1.0);
    CHECK(array_push(&scene->cameras, (Camera){.fov_degrees = 90.0}));
    Camera *camera = &scene->cameras.items[0];
    CHECK(array_push(&camera->keys, (CameraKey){0.0, {0, 0, 1}, {0, 0, 0}, {0, 1, 0}}));
    CHECK(array_push(&camera->keys, (CameraKey){1.0, {-2, 0, 1}, {-2, 0, 0}, {0, 1, 0}}));
    check_row(scene, &options, (double[]){0.875, 0.625, 0.375, 0.125}, 2e-3);
    helio_scene_destroy(scene);
}

TEST(the_lens_spreads_an_edge_over_its_circle_of_confusion)
{
    HelioRenderOptions options = front_options(4);
    options.techniques.antialias = false;
    options.camera.aperture = 1.0;
    Scene *scene = new_scene();
    add_left_lamp(scene, GEOMETRY_RECTANGLE, 0.0);
    check_row(scene, &options, (double[]){1.0, 1.0, 0.0, 0.0}, 0.0); /* Focused on the target. */
    options.camera.focus_distance =
        2.0; /* The circle has radius 0.5; a chord halves that radius. */
    const double segment = 1.0 / 3.0 - sqrt(3.0) / (4.0 * M_PI);
    check_row(scene, &options, (double[]){1.0, 1.0 - segment, segment, 0.0}, 6e-3);
    helio_scene_destroy(scene);
}

TEST(a_half_covered_pixel_is_half_opaque)
{
    HelioRenderOptions options = front_options(1);
    set_uniform_sky(&options, 7.0f);
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    Scene *scene = new_scene();
    add_left_lamp(scene, GEOMETRY_MESH, 0.0);
    HelioImage image = render_image(scene, &options, NULL);
    for (int channel = 0; channel < 4; channel++)
        CHECK_NEAR(image.pixels[channel], 0.5, 1e-3);
    helio_image_free(&image);
    options.world.background = HELIO_BACKGROUND_COLOR;
    options.world.background_color[0] = 3.0f;
    check_row(scene, &options, (double[]){2.0}, 2e-3);
    helio_scene_destroy(scene);
}

TEST(colour_texels_are_decoded_before_the_factor)
{
    HelioRenderOptions options = front_options(2);
    set_uniform_sky(&options, 1.0f);
    Scene *scene = new_scene();
    Material painted = material_lambert(vec3(0.2f, 1.0f, 0.7f));
    painted.textures[SLOT_COLOR] = add_texture(scene, 1, 1, (uint8_t[]){64, 124, 231, 255}, true);
    add_instance(scene, add_square_mesh(scene), painted, facing_camera(origin, 3.0));
    const Point mean = render_mean_color(scene, &options);
    CHECK_NEAR(mean.x, 0.010254, 1e-5);
    CHECK_NEAR(mean.y, 0.201556, 1e-5);
    CHECK_NEAR(mean.z, 0.559372, 1e-5);
    helio_scene_destroy(scene);
}

TEST(textures_wrap_and_filter_as_asked)
{
    const struct {
        WrapMode wrap;
        bool nearest;
        double row[8]; /* At u = 1/8, 3/8 and so on to 15/8, over a black and a white texel. */
    } cases[] = {
        {WRAP_REPEAT, false, {0.25, 0.25, 0.75, 0.75, 0.25, 0.25, 0.75, 0.75}},
        {WRAP_CLAMP, false, {0, 0.25, 0.75, 1, 1, 1, 1, 1}},
        {WRAP_MIRROR, false, {0, 0.25, 0.75, 1, 1, 0.75, 0.25, 0}},
        {WRAP_REPEAT, true, {0, 0, 1, 1, 0, 0, 1, 1}},
    };
    HelioRenderOptions options = front_options(8);
    options.techniques.antialias = false;
    options.samples = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Scene *scene = new_scene();
        Material screen = material_emitter(white);
        screen.textures[SLOT_EMISSION] =
            add_texture(scene, 2, 1, (uint8_t[]){0, 0, 0, 255, 255, 255, 255, 255}, true);
        Texture *texture = &scene->textures.items[0];
        texture->wrap_u = cases[i / 2].wrap;
        texture->nearest = cases[i / 2].nearest;
        texture->uv_transform[0][0] = 2.0f;
        add_shape(scene, i % 2 ? GEOMETRY_MESH : GEOMETRY_RECTANGLE, screen,
                  facing_camera(origin, 2.0))
            ->mesh = add_square_mesh(scene);
        check_row(scene, &options, cases[i / 2].row, 1e-5);
        helio_scene_destroy(scene);
    }
}

TEST(a_normal_map_tilts_toward_the_images_right_and_top)
{
    HelioRenderOptions options = front_options(2);
    options.integrator = HELIO_INTEGRATOR_NORMALS;
    options.samples = 1;
    for (int variant = 0; variant < 4; variant++) {
        Scene *scene = new_scene();
        Material bumpy = material_lambert(white);
        bumpy.textures[SLOT_NORMAL] =
            add_texture(scene, 1, 1, (uint8_t[]){148, 158, 188, 255}, false);
        const double mirror = variant < 2 ? 1.0 : -1.0;
        const Transform pose =
            transform_from_euler(origin, (Point){90, 0, 0}, (Point){3 * mirror, 3, 3});
        add_shape(scene, variant % 2 ? GEOMETRY_MESH : GEOMETRY_RECTANGLE, bumpy, pose)->mesh =
            add_square_mesh(scene);
        const Point mean = render_mean_color(scene, &options);
        CHECK_NEAR(mean.x, 0.5 + 0.5 * mirror * 2.0 / 7.0, 1e-5);
        CHECK_NEAR(mean.y, 0.5 + 0.5 * 3.0 / 7.0, 1e-5);
        CHECK_NEAR(mean.z, 0.5 + 0.5 * 6.0 / 7.0, 1e-5);
        helio_scene_destroy(scene);
    }
}

TEST(coincident_faces_each_show_on_their_own_side)
{
    for (int side = -1; side <= 1; side += 2) {
        HelioRenderOptions options =
            view_options(test_device(), (Point){0.3, 2 * side, 0.5}, origin, 20.0);
        set_uniform_sky(&options, 1.0f);
        Scene *scene = new_scene();
        const uint32_t square = add_square_mesh(scene);
        add_instance(scene, square, material_lambert(vec3(1, 0, 0)),
                     transform_from_euler(origin, (Point){0, 0, 25}, (Point){3, 3, 3}));
        add_instance(scene, square, material_lambert(vec3(0, 0, 1)),
                     transform_from_euler(origin, (Point){0, 0, 205}, (Point){3, 3, 3}));
        const Point mean = render_mean_color(scene, &options);
        CHECK_NEAR(side > 0 ? mean.x : mean.z, 1.0, 1e-6);
        helio_scene_destroy(scene);
    }
}

TEST(automatic_framing_holds_the_scene_snugly)
{
    for (uint32_t width = 30; width <= 120; width += 90) {
        HelioRenderOptions options = front_options(60);
        options.camera = helio_render_options_default().camera;
        options.width = width;
        options.samples = 4;
        Scene *scene = new_scene();
        add_instance(
            scene, add_cube_mesh(scene), material_emitter(white),
            transform_from_euler((Point){50, -20, 7}, (Point){0, 10, 5}, (Point){0.3, 0.2, 0.1}));
        HelioImage image = render_image(scene, &options, NULL);
        double reach = 0.0;
        for (uint32_t y = 0; y < image.height; y++) {
            for (uint32_t x = 0; x < image.width; x++) {
                const double out =
                    fmax(fabs((x + 0.5) / image.width - 0.5), fabs((y + 0.5) / image.height - 0.5));
                reach = image_pixel(&image, x, y).x > 0.0f ? fmax(reach, 2.0 * out) : reach;
            }
        }
        CHECK_NEAR(reach, 0.88, 0.05);
        helio_image_free(&image);
        helio_scene_destroy(scene);
    }
}

TEST(an_orthographic_height_makes_the_view_parallel)
{
    HelioRenderOptions options = front_options(4);
    options.filter = HELIO_FILTER_BOX;
    options.camera.orthographic_height = 8.0;
    Scene *scene = new_scene();
    add_left_lamp(scene, GEOMETRY_MESH, 0.5);
    HelioError error;
    CHECK(!helio_renderer_create(scene, &options, &error));
    CHECK_CONTAINS(error.message, "no field of view");
    options.camera.fov_degrees = 0.0;
    for (int distance = 1; distance <= 100; distance *= 10) {
        options.camera.eye[2] = distance;
        check_row(scene, &options, (double[]){1.0, 1.0, 0.25, 0.0}, 2e-3);
    }
    options.camera.orthographic_height = -1.0;
    CHECK(!helio_renderer_create(scene, &options, &error));
    CHECK_CONTAINS(error.message, "ortho-height is -1");
    helio_scene_destroy(scene);
}

TEST(an_automatic_orthographic_camera_aims_at_the_middle)
{
    HelioRenderOptions options = front_options(4);
    options.camera = helio_render_options_default().camera;
    options.camera.orthographic_height = 3.0;
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), material_emitter(white), placed((Point){5, 6, 7}, 2));
    HelioRenderer *renderer = helio_renderer_create(scene, &options, NULL);
    CHECK(renderer);
    const HelioCameraOptions camera = helio_renderer_camera(renderer);
    CHECK(camera.orthographic_height == 3.0 && camera.fov_degrees == 0.0);
    for (int axis = 0; axis < 3; axis++)
        CHECK_NEAR(camera.look_at[axis], 5 + axis, 1e-9);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

static void keep_message(void *last, HelioLogLevel level, const char *message)
{
    (void)level;
    snprintf(last, 256, "%s", message);
}

TEST(the_studio_is_added_unless_the_scenes_own_lights_light_the_view)
{
    for (int is_room = 0; is_room < 2; is_room++) {
        char last[256] = "";
        HelioRenderOptions options = front_options(2);
        options.world.environment = HELIO_ENVIRONMENT_AUTO;
        options.log = (HelioLog){keep_message, last};
        Scene *scene = new_scene();
        add_shape(scene, GEOMETRY_BOX, material_lambert(vec3_splat(0.5f)),
                  placed(origin, is_room ? 4.0 : 1.0));
        add_shape(scene, GEOMETRY_DISC, material_emitter(vec3_splat(20.0f)),
                  facing_camera((Point){0, 0.2, 0.501}, 0.3));
        CHECK(render_mean(scene, &options) > 0.05);
        CHECK_CONTAINS(last, is_room ? "own lights" : "studio");
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moving_edge_covers_each_pixel_for_its_share_of_the_shutter),
        cmocka_unit_test(whole_turns_are_followed_round),
        cmocka_unit_test(a_moving_camera_blurs_a_still_scene),
        cmocka_unit_test(the_lens_spreads_an_edge_over_its_circle_of_confusion),
        cmocka_unit_test(a_half_covered_pixel_is_half_opaque),
        cmocka_unit_test(colour_texels_are_decoded_before_the_factor),
        cmocka_unit_test(textures_wrap_and_filter_as_asked),
        cmocka_unit_test(a_normal_map_tilts_toward_the_images_right_and_top),
        cmocka_unit_test(coincident_faces_each_show_on_their_own_side),
        cmocka_unit_test(automatic_framing_holds_the_scene_snugly),
        cmocka_unit_test(an_orthographic_height_makes_the_view_parallel),
        cmocka_unit_test(an_automatic_orthographic_camera_aims_at_the_middle),
        cmocka_unit_test(the_studio_is_added_unless_the_scenes_own_lights_light_the_view),
    };
    return run_on_each_device(tests);
}
