/* Layouts, poses, and the way between a scene's own space and the dataset's world. */
#include "support/check.h"
#include "support/refusal.h"

#define CHECK_VECTOR(vector, x, y, z)                                                              \
    do {                                                                                           \
        CHECK_NEAR((vector)[0], x, 1e-12);                                                         \
        CHECK_NEAR((vector)[1], y, 1e-12);                                                         \
        CHECK_NEAR((vector)[2], z, 1e-12);                                                         \
    } while (0)

/* It stands at -Y and looks at the origin, with a lens of 90 degrees. */
static const HelioView front = {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {0, -2, 0}},
                                .lens = {2, 2, {1, 1}, .centre = {1, 1}}};

/* That of make_wall, whose centre is (12, 21, 30) and whose longest side is 4. */
static const HelioNormalization wall_placement = {0.25, .offset = {-3, 7.5, -5.25}};

static HelioScene *make_wall(void)
{
    const HelioMesh mesh = {
        4, 2, .positions = (const float[]){10, 20, 30, 14, 20, 30, 14, 22, 30, 10, 22, 30},
        .indices = (const uint32_t[]){0, 1, 2, 0, 2, 3}};
    const HelioMaterial material = helio_material_default();
    HelioScene *scene = helio_scene_create(NULL);
    CHECK(helio_scene_add_mesh(scene, &mesh, &material, NULL));
    return scene;
}

TEST(a_ring_starts_at_the_front_and_runs_anticlockwise)
{
    const HelioLayoutOptions ring = {
        HELIO_LAYOUT_RING, 4, 8, 6, .elevation_degrees = 30, .fov_degrees = 90, .distance = 2};
    HelioViewList views;
    CHECK(helio_views_lay_out(&ring, &views, NULL) && views.count == 4);
    CHECK_VECTOR(views.items[0].pose.eye, 0, -sqrt(3), 1);
    CHECK_VECTOR(views.items[1].pose.eye, sqrt(3), 0, 1);
    CHECK_VECTOR(views.items[1].pose.right, 0, 1, 0);
    CHECK_VECTOR(views.items[1].pose.up, -0.5, 0, sqrt(0.75));
    CHECK_VECTOR(views.items[1].pose.back, sqrt(0.75), 0, 0.5);
    const HelioIntrinsics *lens = &views.items[3].lens;
    CHECK(lens->width == 8 && lens->height == 6 && lens->centre[0] == 4 && lens->centre[1] == 3);
    CHECK_NEAR(lens->focal[0], 3, 1e-12);
    CHECK_NEAR(lens->focal[1], 3, 1e-12);
    free(views.items);
}

TEST(a_sphere_has_hammersley_points_far_enough_for_the_unit_cube)
{
    HelioViewList views;
    const HelioLayoutOptions sphere = {HELIO_LAYOUT_SPHERE, 4, .width = 8, .height = 8};
    CHECK(helio_views_lay_out(&sphere, &views, NULL));
    const double distance = 1.03 * sqrt(0.75) / sin(M_PI / 9);
    const double outer = distance * sqrt(7) / 4, inner = distance * sqrt(15) / 4;
    CHECK_VECTOR(views.items[0].pose.eye, 0, -outer, 0.75 * distance);
    CHECK_VECTOR(views.items[1].pose.eye, 0, inner, 0.25 * distance);
    CHECK_VECTOR(views.items[2].pose.eye, inner, 0, -0.25 * distance);
    CHECK_VECTOR(views.items[3].pose.eye, -outer, 0, -0.75 * distance);
    free(views.items);
}

/* The mean of the fourth powers of a direction's three components. */
static double mean_fourth_powers(HelioLayout layout)
{
    const HelioLayoutOptions options = {layout, 20000, .seed = 7};
    HelioViewList views;
    CHECK(helio_views_lay_out(&options, &views, NULL));
    double sum = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        double mean = 0.0, square = 0.0;
        for (uint32_t i = 0; i < views.count; i++) {
            const double along = views.items[i].pose.back[axis];
            mean += along / views.count;
            square += along * along / views.count;
            sum += pow(along, 4) / views.count;
        }
        CHECK_NEAR(mean, 0.0, 0.02);
        CHECK_NEAR(square, 1.0 / 3.0, 0.01);
    }
    free(views.items);
    return sum;
}

TEST(random_directions_are_even_and_a_cubes_favour_its_corners)
{
    CHECK_NEAR(mean_fourth_powers(HELIO_LAYOUT_RANDOM), 0.6, 0.006);
    enum {
        STEPS = 40
    };
    double cube = 0.0;
    for (int i = 0; i < STEPS * STEPS * STEPS; i++) {
        const int cell[] = {i % STEPS, i / STEPS % STEPS, i / STEPS / STEPS};
        const double x = pow(cell[0] + 0.5, 2), y = pow(cell[1] + 0.5, 2),
                     z = pow(cell[2] + 0.5, 2);
        cube += (x * x + y * y + z * z) / pow(x + y + z, 2) / pow(STEPS, 3);
    }
    CHECK_BELOW(cube, 0.56);
    CHECK_NEAR(mean_fourth_powers(HELIO_LAYOUT_CUBE), cube, 0.006);
}

TEST(jitter_fills_its_reach_round_each_place_on_the_ring)
{
    const HelioLayoutOptions ring = {HELIO_LAYOUT_RING, 360, .elevation_degrees = 20,
                                     .azimuth_degrees = 30, .jitter_degrees = 5};
    double most[2] = {0};
    for (uint32_t i = 0; i < ring.view_count; i++) {
        HelioView view;
        CHECK(helio_view_lay_out(&ring, i, &view, NULL));
        const double *back = view.pose.back;
        const double round = remainder(atan2(back[0], -back[1]) * 180 / M_PI - 30 - i, 360);
        most[0] = fmax(most[0], fabs(round));
        most[1] = fmax(most[1], fabs(asin(back[2]) * 180 / M_PI - 20));
    }
    CHECK_NEAR(most[0], 4.9, 0.1);
    CHECK_NEAR(most[1], 4.9, 0.1);
    CHECK_REFUSED(helio_view_lay_out(&ring, 360, &(HelioView){0}, error));
}

TEST(a_fitted_lens_just_holds_its_ball_across_the_narrower_side)
{
    HelioLayoutOptions ring = {HELIO_LAYOUT_RING, 1, 6, 8, .distance = 5, .fitted_radius = 3};
    HelioView view;
    CHECK(helio_view_lay_out(&ring, 0, &view, NULL));
    CHECK_NEAR(view.lens.focal[1], 4, 1e-12);
    ring.distance = 3;
    CHECK_REFUSED(helio_view_lay_out(&ring, 0, &view, error));
}

TEST(a_parallel_view_keeps_its_height_and_places_its_pixels_side_by_side)
{
    HelioView view;
    const HelioLayoutOptions ring = {HELIO_LAYOUT_RING,         1, 2, 1, .distance = 2,
                                     .orthographic_height = 0.5};
    CHECK(helio_view_lay_out(&ring, 0, &view, NULL));
    HelioCameraOptions camera;
    CHECK(helio_view_camera(&view, &wall_placement, 0, 0, &camera, NULL));
    CHECK(camera.orthographic_height == 2 && camera.focal[0] == 0);
    const HelioPassImage depth = {HELIO_PASS_DEPTH, 2, 1, .values = (float[]){4, 12}};
    HelioPassImage places = {HELIO_PASS_POSITION, 2, 1, .values = (float[6]){0}};
    CHECK(helio_view_convert_pass(&view, &wall_placement, &places, &depth, NULL));
    CHECK_VECTOR(places.values, -0.25, -1, 0);
    CHECK_VECTOR(places.values + 3, 0.25, 1, 0);
}

TEST(a_scene_is_centred_and_turned_so_that_z_is_up)
{
    HelioScene *scene = make_wall();
    HelioNormalization placement;
    CHECK(helio_scene_normalization(scene, 0, false, &placement, NULL) && placement.scale == 0.25);
    CHECK_VECTOR(placement.offset, -3, 7.5, -5.25);
    CHECK_VECTOR(placement.box[0], -0.5, -0.5, -0.5);
    CHECK(helio_scene_normalization(scene, 0, true, &placement, NULL) && placement.scale == 1);
    CHECK_VECTOR(placement.offset, 0, 0, 0);
    CHECK_VECTOR(placement.box[0], 10, -30, 20);
    CHECK_VECTOR(placement.box[1], 14, -30, 22);
    CHECK_REFUSED(helio_scene_normalization(scene, NAN, false, &placement, error));
    CHECK_REFUSED(helio_scene_normalization(scene, 0, false, NULL, error));
    CHECK_REFUSED(helio_scene_normalization(NULL, 0, false, &placement, error));
    helio_scene_destroy(scene);

    HelioError error;
    scene = helio_scene_create(NULL);
    CHECK(!helio_scene_normalization(scene, 0, false, &placement, &error));
    CHECK(error.status == HELIO_BAD_INPUT && placement.scale == 1);
    helio_scene_destroy(scene);
}

TEST(a_view_becomes_a_camera_in_the_scenes_own_space)
{
    HelioCameraOptions camera;
    CHECK(helio_view_camera(&front, &wall_placement, 0.5, 0, &camera, NULL));
    CHECK(camera.has_eye && camera.has_look_at && camera.has_up);
    CHECK_VECTOR(camera.eye, 12, 21, 38);
    CHECK_VECTOR(camera.look_at, 12, 21, 30);
    CHECK_VECTOR(camera.up, 0, 1, 0);
    CHECK(camera.aperture == 2 && camera.focus_distance == 8);
    CHECK(camera.focal[1] == 1 && camera.centre[0] == 1);
    CHECK(helio_view_camera(&front, &wall_placement, 0, 3, &camera, NULL));
    CHECK(camera.focus_distance == 12);
}

TEST(passes_move_into_the_world)
{
    float depths[4] = {8, 0, 0, 4}, positions[12] = {0}, normals[12] = {0, 0.6f, 0.8f};
    HelioPassImage depth = {HELIO_PASS_DEPTH, 2, 2, depths};
    HelioPassImage position = {HELIO_PASS_POSITION, 2, 2, positions};
    HelioPassImage normal = {HELIO_PASS_NORMAL, 2, 2, normals};
    CHECK(helio_view_convert_pass(&front, &wall_placement, &position, &depth, NULL));
    CHECK_VECTOR(positions, -1, 0, 1);
    CHECK_VECTOR(positions + 3, 0, 0, 0);
    CHECK_VECTOR(positions + 9, 0.5, -1, -0.5);
    CHECK(helio_view_convert_pass(&front, &wall_placement, &depth, NULL, NULL));
    CHECK(depths[0] == 2 && depths[1] == 0 && depths[3] == 1);
    CHECK(helio_view_convert_pass(&front, &wall_placement, &normal, NULL, NULL));
    CHECK_VECTOR(normals, 0, -0.8f, 0.6f);
    normal.pass = HELIO_PASS_CAMERA_NORMAL;
    CHECK(helio_view_convert_pass(&front, &wall_placement, &normal, NULL, NULL));
    CHECK_VECTOR(normals, 0, -0.8f, 0.6f);

    CHECK_REFUSED(helio_view_convert_pass(&front, &wall_placement, &position, NULL, error));
    CHECK_REFUSED(helio_view_convert_pass(&front, &wall_placement, &position, &normal, error));
    CHECK_REFUSED(helio_view_convert_pass(&front, &wall_placement, NULL, NULL, error));
    CHECK_REFUSED(helio_view_convert_pass(&front, NULL, &depth, NULL, error));
    CHECK_REFUSED(helio_view_convert_pass(NULL, &wall_placement, &depth, NULL, error));
    depth.width = 1;
    CHECK_REFUSED(helio_view_convert_pass(&front, &wall_placement, &position, &depth, error));
    CHECK_REFUSED(helio_view_convert_pass(&front, &wall_placement, &depth, NULL, error));
}

TEST(a_matrix_sets_only_the_pose_and_its_scale_is_ignored)
{
    const double matrix[16] = {0, 0, 2, 5, 0, 2, 0, 6, -2, 0, 0, 7, 0, 0, 0, 1};
    for (size_t rows = 3; rows <= 4; rows++) {
        HelioCameraOptions camera = {.fov_degrees = 25};
        CHECK(helio_camera_set_pose(&camera, matrix, rows, NULL));
        CHECK(camera.has_eye && camera.has_look_at && camera.has_up && camera.fov_degrees == 25);
        CHECK_VECTOR(camera.eye, 5, 6, 7);
        CHECK_VECTOR(camera.look_at, 4, 6, 7);
        CHECK_VECTOR(camera.up, 0, 1, 0);
    }
    HelioCameraOptions camera = {0};
    CHECK_REFUSED(helio_camera_set_pose(NULL, matrix, 4, error));
    CHECK_REFUSED(helio_camera_set_pose(&camera, NULL, 4, error));
    CHECK_REFUSED(helio_camera_set_pose(&camera, matrix, 2, error));
    CHECK_REFUSED(helio_camera_set_pose(&camera, matrix, 5, error));
}

TEST(a_matrix_that_is_no_pose_is_refused)
{
    const struct {
        int place;
        double value;
        const char *message;
    } cases[] = {{0, -1, "mirrors"}, {1, 0.006, "shears"}, {5, 0, "shears"},  {5, 1e300, "shears"},
                 {12, 3, "by rows"}, {15, 0, "by rows"},   {3, NAN, "finite"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
        matrix[cases[i].place] = cases[i].value;
        HelioCameraOptions camera = {0};
        HelioError error;
        CHECK(!helio_camera_set_pose(&camera, matrix, 4, &error) && !camera.has_eye);
        CHECK(error.status == HELIO_BAD_ARGUMENT);
        CHECK_CONTAINS(error.message, cases[i].message);
    }
}

TEST(bad_layouts_and_views_are_refused)
{
    const HelioLayoutOptions layouts[] = {
        {(HelioLayout)(HELIO_LAYOUT_TRELLIS + 1), 1, 8, 8, .distance = 0},
        {HELIO_LAYOUT_RING, 0, 8, 8, .distance = 0},
        {HELIO_LAYOUT_RING, HELIO_MAX_VIEWS + 1, 8, 8, .distance = 0},
        {HELIO_LAYOUT_RING, 1, 0, 8, .distance = 0},
        {HELIO_LAYOUT_RING, 1, 8, HELIO_MAX_IMAGE_SIDE + 1, .distance = 0},
        {HELIO_LAYOUT_RING, 1, 8, 8, .elevation_degrees = 91},
        {HELIO_LAYOUT_RING, 1, 8, 8, .fov_degrees = 180},
        {HELIO_LAYOUT_RING, 1, 8, 8, .distance = NAN},
        {HELIO_LAYOUT_RING, 1, 8, 8, .distance = INFINITY},
        {HELIO_LAYOUT_RING, 1, 8, 8, .format = (HelioPoseFormat)(HELIO_POSES_NPY + 1)},
        {HELIO_LAYOUT_RING, 1, 8, 8, .jitter_degrees = -1},
        {HELIO_LAYOUT_RING, 1, 8, 8, .fitted_radius = 1, .orthographic_height = 1},
    };
    HelioViewList views = {0};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        CHECK_REFUSED(helio_views_lay_out(&layouts[i], &views, error));
    CHECK_REFUSED(helio_views_lay_out(NULL, &views, error));
    CHECK_REFUSED(
        helio_views_lay_out(&(HelioLayoutOptions){0, 1, 8, 8, .distance = 0}, NULL, error));
    CHECK(!views.items);

    HelioCameraOptions camera;
    CHECK_REFUSED(helio_view_camera(NULL, &wall_placement, 0, 0, &camera, error));
    CHECK_REFUSED(helio_view_camera(&(HelioView){0}, &wall_placement, 0, 0, &camera, error));
    CHECK_REFUSED(helio_view_camera(&front, NULL, 0, 0, &camera, error));
    CHECK_REFUSED(helio_view_camera(&front, &(HelioNormalization){0}, 0, 0, &camera, error));
    CHECK_REFUSED(helio_view_camera(&front, &wall_placement, NAN, 0, &camera, error));
    CHECK_REFUSED(helio_view_camera(&front, &wall_placement, 0, -1, &camera, error));
    CHECK_REFUSED(helio_view_camera(&front, &wall_placement, 0, 0, NULL, error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_starts_at_the_front_and_runs_anticlockwise),
        cmocka_unit_test(a_sphere_has_hammersley_points_far_enough_for_the_unit_cube),
        cmocka_unit_test(random_directions_are_even_and_a_cubes_favour_its_corners),
        cmocka_unit_test(jitter_fills_its_reach_round_each_place_on_the_ring),
        cmocka_unit_test(a_fitted_lens_just_holds_its_ball_across_the_narrower_side),
        cmocka_unit_test(a_parallel_view_keeps_its_height_and_places_its_pixels_side_by_side),
        cmocka_unit_test(a_scene_is_centred_and_turned_so_that_z_is_up),
        cmocka_unit_test(a_view_becomes_a_camera_in_the_scenes_own_space),
        cmocka_unit_test(passes_move_into_the_world),
        cmocka_unit_test(a_matrix_sets_only_the_pose_and_its_scale_is_ignored),
        cmocka_unit_test(a_matrix_that_is_no_pose_is_refused),
        cmocka_unit_test(bad_layouts_and_views_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
