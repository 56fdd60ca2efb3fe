/* Single-sided materials, and the order of surfaces that lie in one plane. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Point origin = {0, 0, 0};

static Material single_sided(Material material)
{
    material.is_single_sided = true;
    material.emits_from_back = false;
    return material;
}

static uint32_t add_inward_cube(Scene *scene)
{
    const uint32_t index = add_cube_mesh(scene);
    Mesh *mesh = &scene->meshes.items[index];
    for (uint32_t *corner = mesh->indices;
         corner < mesh->indices + (size_t)3 * mesh->triangle_count; corner += 3) {
        const uint32_t first = corner[0];
        corner[0] = corner[1];
        corner[1] = first;
    }
    return index;
}

static HelioRenderOptions under_a_white_sky(Point eye)
{
    HelioRenderOptions options = view_options(test_device(), eye, origin, 3.0);
    set_uniform_sky(&options, 1.0f);
    return options;
}

/* A convex body under a uniform sky shows its albedo, if the hulls round it take no light. */
TEST(what_is_seen_through_several_hulls_is_lit_as_if_they_were_absent)
{
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), single_sided(material_lambert(vec3_splat(0.5f))),
                 placed(origin, 1.0));
    const uint32_t hull = add_inward_cube(scene);
    HelioRenderOptions options = under_a_white_sky((Point){3, 4, 9});
    for (int count = 1; count <= 5; count++) {
        /* Every other one is mirrored, which must not turn it inside out. */
        const double size = 1.0 + 0.2 * count;
        const Point scale = {count % 2 ? size : -size, size, size};
        add_instance(scene, hull, single_sided(material_lambert(vec3_splat(0.0f))),
                     transform_from_euler(origin, origin, scale));
        CHECK_NEAR(render_mean(scene, &options), 0.5, 1e-4);
    }
    options.techniques.culling = false;
    CHECK_NEAR(render_mean(scene, &options), 0.0, 0.0);
    helio_scene_destroy(scene);
}

TEST(a_room_is_open_from_outside_and_closed_from_inside)
{
    Scene *scene = new_scene();
    add_instance(scene, add_inward_cube(scene), single_sided(material_lambert(vec3_splat(0.5f))),
                 placed(origin, 4.0));
    HelioRenderOptions options = under_a_white_sky((Point){1, 2, 9});
    CHECK_NEAR(render_mean(scene, &options), 0.5, 1e-4);
    options = under_a_white_sky((Point){1, 1, 1});
    CHECK_NEAR(render_mean(scene, &options), 0.0, 0.0);
    helio_scene_destroy(scene);
}

/* Only the floor and two far walls are left, so every part of the floor sees the same three things,
 * whichever of the other three the camera sees it through. */
TEST(a_room_of_separate_walls_is_lit_as_if_all_the_near_ones_were_absent)
{
    const Point turns[] = {{0, 0, 0},   {90, 0, 0},  {0, 0, -90},
                           {180, 0, 0}, {-90, 0, 0}, {0, 0, 90}};
    Scene *scene = new_scene();
    const uint32_t square = add_square_mesh(scene);
    HelioRenderOptions options = under_a_white_sky((Point){6, 5, 7});
    options.camera.fov_degrees = 20.0;
    HelioImage cut_away = {0};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        if (i == 3)
            cut_away = render_image(scene, &options, NULL);
        const Transform turn = transform_from_euler(origin, turns[i], (Point){2, 2, 2});
        const Transform down = transform_from_translation((Point){0, -0.5, 0});
        add_instance(scene, square, single_sided(material_lambert(vec3_splat(0.7f))),
                     transform_multiply(&turn, &down));
    }
    HelioImage whole = render_image(scene, &options, NULL);
    CHECK_BELOW(image_mean(&whole).x, 0.9);
    CHECK_BELOW(compare_images(&whole, &cut_away, 0.0).rmse, 2e-3);
    helio_image_free(&cut_away);
    helio_image_free(&whole);
    helio_scene_destroy(scene);
}

TEST(a_glowing_hull_still_lights_what_is_in_it)
{
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(0.5f)),
                 placed(origin, 1.0));
    add_instance(scene, add_inward_cube(scene), single_sided(material_emitter(white)),
                 placed(origin, 4.0));
    HelioRenderOptions options = view_options(test_device(), (Point){1, 2, 9}, origin, 3.0);
    options.samples = 256;
    CHECK_EXACT(scene, &options, 0.5);
    helio_scene_destroy(scene);
}

TEST(a_hull_is_culled_behind_a_window_too)
{
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), material_emitter(white), placed(origin, 1.0));
    add_instance(scene, add_inward_cube(scene), single_sided(material_lambert(white)),
                 placed(origin, 2.0));
    Material window = single_sided(material_glass(vec3_splat(0.5f), 1.0f, 0.0f));
    window.solid = false;
    add_instance(scene, add_inward_cube(scene), window, placed(origin, 3.0));
    const HelioRenderOptions options = view_options(test_device(), (Point){1, 2, 9}, origin, 3.0);
    CHECK_NEAR(render_mean(scene, &options), 0.5, 1e-4);
    helio_scene_destroy(scene);
}

TEST(closed_objects_and_glass_keep_their_bits)
{
    Scene *scene = new_scene();
    const uint32_t ball = add_ball_mesh(scene, 6, true);
    add_instance(scene, ball, single_sided(material_plastic(white, 0.3f)), placed(origin, 1.0));
    add_instance(scene, ball, single_sided(material_glass(white, 1.5f, 0.0f)),
                 placed((Point){0.5, 0, 1}, 0.8));
    HelioRenderOptions options = under_a_white_sky((Point){1, 1, 9});
    options.camera.fov_degrees = 12.0;
    HelioImage culled = render_image(scene, &options, NULL);
    options.techniques.culling = false;
    HelioImage whole = render_image(scene, &options, NULL);
    CHECK(images_are_identical(&culled, &whole));
    helio_image_free(&culled);
    helio_image_free(&whole);
    helio_scene_destroy(scene);
}

/* The camera sees the floor through the box's front, by alpha, and then through its culled back.
 * The sun has to pass two faces. */
TEST(a_closed_object_that_is_seen_through_keeps_its_shadow)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material_lambert(white), placed(origin, 9.0));
    Material veil = single_sided(material_lambert(vec3_splat(0.0f)));
    veil.alpha_mode = ALPHA_BLEND;
    veil.alpha = 0.25f;
    add_instance(scene, add_cube_mesh(scene), veil, placed((Point){0, 2, 0}, 2.0));
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.intensity = vec3_splat(PI);
    CHECK(array_push(&scene->lights, sun));
    HelioRenderOptions options = view_options(test_device(), (Point){0.1, 9, 0.3}, origin, 3.0);
    options.samples = 256;
    CHECK_EXACT(scene, &options, pow(0.75, 3));
    helio_scene_destroy(scene);
}

TEST(a_culled_back_does_not_take_a_wall_in_its_plane_with_it)
{
    Scene *scene = new_scene();
    const uint32_t square = add_square_mesh(scene);
    add_instance(scene, square, single_sided(material_lambert(white)), placed(origin, 4.0));
    add_instance(scene, square, material_lambert(vec3_splat(0.5f)), placed(origin, 4.0));
    const HelioRenderOptions options = under_a_white_sky((Point){1, -9, 2});
    CHECK_NEAR(render_mean(scene, &options), 0.5, 1e-4);
    helio_scene_destroy(scene);
}

/* The wall is turned at random, so the two lie in one plane only to within rounding. */
TEST(a_decal_shows_on_its_wall_and_is_lit)
{
    Random random = {9};
    for (int round = 0; round < 24; round++) {
        Scene *scene = new_scene();
        const uint32_t square = add_square_mesh(scene);
        const Point place = point_from_vec3(random_in_cube(&random, round % 2 ? 3.0f : 0.0f));
        const Point turn = point_from_vec3(random_in_cube(&random, 180.0f));
        const Transform pose = transform_from_euler(place, turn, (Point){1, 1, 1});
        const Transform large = transform_from_euler(place, turn, (Point){10, 10, 10});
        Material decal = material_lambert(vec3_splat(0.75f));
        decal.alpha_mode = round % 3 ? ALPHA_BLEND : ALPHA_MASK;
        add_instance(scene, square, material_lambert(vec3_splat(0.25f)), large);
        add_instance(scene, square, decal, pose);
        HelioRenderOptions options = view_options(
            test_device(), transform_point(&pose, (Point){0.25 * round, 3, 0.5}), place, 3.0);
        set_uniform_sky(&options, 1.0f);
        CHECK_NEAR(render_mean(scene, &options), 0.75, 2e-3);
        helio_scene_destroy(scene);
    }
}

static uint32_t add_posed_square(Scene *scene, const Transform *pose)
{
    const uint32_t index = add_square_mesh(scene);
    Mesh *mesh = &scene->meshes.items[index];
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->positions[i] =
            point_to_vec3(transform_point(pose, point_from_vec3(mesh->positions[i])));
    return index;
}

TEST(a_decal_shows_when_its_own_vertices_are_far_from_their_origin)
{
    Random random = {4};
    for (int round = 0; round < 24; round++) {
        Scene *scene = new_scene();
        const Point place =
            point_from_vec3(random_in_cube(&random, powf(2.0f, 4.0f + 0.4f * (float)round)));
        const Point turn = point_from_vec3(random_in_cube(&random, 180.0f));
        const Transform pose = transform_from_euler(place, turn, (Point){1, 1, 1});
        const Transform large = transform_from_euler(place, turn, (Point){6, 6, 6});
        Material decal = material_lambert(vec3_splat(0.75f));
        decal.alpha_mode = ALPHA_BLEND;
        add_instance(scene, add_posed_square(scene, &large), material_lambert(vec3_splat(0.25f)),
                     transform_identity());
        add_instance(scene, add_posed_square(scene, &pose), decal, transform_identity());
        HelioRenderOptions options =
            view_options(test_device(), transform_point(&pose, (Point){1, 3, 0.5}), place, 3.0);
        set_uniform_sky(&options, 1.0f);
        CHECK_NEAR(render_mean(scene, &options), 0.75, 2e-3);
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_seen_through_several_hulls_is_lit_as_if_they_were_absent),
        cmocka_unit_test(a_room_is_open_from_outside_and_closed_from_inside),
        cmocka_unit_test(a_room_of_separate_walls_is_lit_as_if_all_the_near_ones_were_absent),
        cmocka_unit_test(a_decal_shows_when_its_own_vertices_are_far_from_their_origin),
        cmocka_unit_test(a_glowing_hull_still_lights_what_is_in_it),
        cmocka_unit_test(a_hull_is_culled_behind_a_window_too),
        cmocka_unit_test(closed_objects_and_glass_keep_their_bits),
        cmocka_unit_test(a_closed_object_that_is_seen_through_keeps_its_shadow),
        cmocka_unit_test(a_culled_back_does_not_take_a_wall_in_its_plane_with_it),
        cmocka_unit_test(a_decal_shows_on_its_wall_and_is_lit),
    };
    return run_on_each_device(tests);
}
