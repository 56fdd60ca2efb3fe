/* OBJ geometry. */
#include "import/mesh/cursor.h"
#include "import/model_files.h"

#include <float.h>

TEST(corners_are_welded_and_uvs_flipped)
{
    Scene *scene = load_scene_text(OBJ_CORNERS "v 1 1 0 1\nvt 0.25 0.125 0\nvt 1\nvn 0 0 2\n"
                                               "f 1/1/1 2/1/1 3/1/1\nf -2/-2/-1 2/2/1 4//1\n",
                                   NULL);
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_INDICES(mesh, 0, 1, 2, 2, 3, 4);
    CHECK_XYZ(mesh->positions[3], 1, 0, 0);
    CHECK_XYZ(mesh->positions[4], 1, 1, 0);
    CHECK_UV(mesh->uvs[0][1], 0.25, 0.875);
    CHECK_UV(mesh->uvs[0][3], 1, 1);
    CHECK_XYZ(mesh->normals[4], 0, 0, 2);
    CHECK(!mesh->colors);
    const Material *material = material_of(scene, 0);
    CHECK_XYZ(material->color, 0.5, 0.5, 0.5);
    CHECK(material->metallic == 0.0f && material->specular == 1.0f);
    helio_scene_destroy(scene);
}

TEST(files_read_the_same_however_they_were_saved)
{
    static const char *const spellings[] = {
        "v 0 0 0\r\nv 1.5 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n",
        "v 0 0 0\rv 1.5 0 0\rv 0 1 0\rf 1 2 3",
        "\xef\xbb\xbfv 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3\n\x1a",
        "V 0 0 0\nV 15E-1 0 0\nV 0 1. 0\nF 1 2 3\n",
        "# caf\xe9\n\n  v\t0\t0\t0 \nv  +.15e+01 -0 0 # x\no caf\xe9\nv 0 1 0\n\tf 1 2 3#\n",
        "v 0 0 0\nv 1.5 \\\r\n 0 0\nv 0 1 0\nf 1 2\\\n3\n",
        "f 1/1/1 2/2/2 3/3/3\nv 0 0 0\nv 1.500000000000000000000000 0 0\nv 0 1 0\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Scene *scene = load_scene_text(spellings[i], NULL);
        const Mesh *mesh = mesh_of(scene, 0);
        CHECK_INDICES(mesh, 0, 1, 2);
        CHECK_XYZ(mesh->positions[1], 1.5, 0, 0);
        CHECK_XYZ(mesh->positions[2], 0, 1, 0);
        helio_scene_destroy(scene);
    }
}

TEST(utf16_is_converted)
{
    Blob text = {0};
    blob_add_text(&text, "\xff\xfe");
    for (const char *letter = OBJ_CORNERS "f 1 2 3\n"; *letter; letter++)
        blob_add(&text, (char[]){*letter, 0}, 2);
    Scene *scene = load_blob(text);
    CHECK_XYZ(mesh_of(scene, 0)->positions[2], 0, 1, 0);
    helio_scene_destroy(scene);
}

TEST(the_number_parser_agrees_with_strtod)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 20000; i++) {
        const double value = (erand48(seed) - 0.5) * pow(10.0, 60.0 * erand48(seed) - 30.0);
        const int precision = i / 2 % 20;
        char text[128];
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", precision, value);
        Cursor cursor = cursor_over((Bytes){(uint8_t *)text, strlen(text)});
        double parsed = NAN;
        CHECK(cursor_number(&cursor, &parsed) && cursor_is_done(&cursor));
        const double expected = strtod(text, NULL);
        CHECK_NEAR(parsed, expected,
                   i % 2 && precision < 15 ? 0.0 : 2 * DBL_EPSILON * fabs(expected));
    }
}

/* Faces of the wrong winding, or outside the outline, would add to the unsigned area. */
static void check_area(const char *text, double expected)
{
    Scene *scene = load_scene_text(text, NULL);
    const Mesh *mesh = mesh_of(scene, 0);
    double area = 0.0;
    Vec3 total = {0};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        const Vec3 first = mesh->positions[corners[0]];
        const Vec3 normal = vec3_cross(vec3_sub(mesh->positions[corners[1]], first),
                                       vec3_sub(mesh->positions[corners[2]], first));
        area += 0.5 * vec3_length(normal);
        total = vec3_add(total, normal);
    }
    CHECK_NEAR(area, fabs(expected), 1e-6);
    CHECK_NEAR(0.5 * (total.x + total.y + total.z), expected, 1e-6);
    helio_scene_destroy(scene);
}

#define DART "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\n"
#define LETTER_U "v 0 0 0\nv 0 3 0\nv 0 3 3\nv 0 2 3\nv 0 2 1\nv 0 1 1\nv 0 1 3\nv 0 0 3\n"
#define FRAME "v 0 0 0\nv 0 0 3\nv 3 0 3\nv 3 0 0\nv 1 0 1\nv 2 0 1\nv 2 0 2\nv 1 0 2\n"

TEST(concave_polygons_are_filled_exactly)
{
    check_area(DART "f 1 2 3 4\n", 4.0);
    check_area(DART "f 2 3 4 1\n", 4.0);
    check_area(DART "f 4 3 2 1\n", -4.0);
    check_area(DART "f 1 1 2 3 3 4 1\n", 4.0);
    check_area(LETTER_U "f 1 2 3 4 5 6 7 8\n", 7.0);
    check_area(LETTER_U "f 4 3 2 1 8 7 6 5\n", -7.0);
    check_area(FRAME "f 1 2 3 4 1 5 6 7 8 5\n", 8.0);
}

#define FOLD OBJ_CORNERS "v 0 0 1\n"

TEST(smoothing_groups_share_normals)
{
    Scene *scene = load_scene_text(FOLD "s 1\nf 1 2 3\nf 1 4 2\n", NULL);
    assert_int_equal(mesh_of(scene, 0)->vertex_count, 4);
    CHECK_XYZ(mesh_of(scene, 0)->normals[0], 0, M_SQRT1_2, M_SQRT1_2);
    CHECK_XYZ(mesh_of(scene, 0)->normals[2], 0, 0, 1);
    helio_scene_destroy(scene);

    scene = load_scene_text(FOLD "s 1\nf 1 2 3\ns 2\nf 1 4 2\ns off\nf 1 3 4\n", NULL);
    assert_int_equal(mesh_of(scene, 0)->vertex_count, 9);
    CHECK_XYZ(mesh_of(scene, 0)->normals[0], 0, 0, 1);
    CHECK_XYZ(mesh_of(scene, 0)->normals[3], 0, 1, 0);
    CHECK_XYZ(mesh_of(scene, 0)->normals[6], 0, 0, 0);
    helio_scene_destroy(scene);
}

TEST(vertex_colours_are_decoded_from_srgb)
{
    static const char *const spellings[] = {
        "v 0 0 0\nv 1 0 0 1 0.4 0\nv 0 1 0\nf 1 2 3\n",
        "v 0 0 0 255 255 255\nv 1 0 0 255 102 0\nv 0 1 0\nf 1 2 3\n",
        OBJ_CORNERS "#MRGB 00ffffff00ff6600\nf 1 2 3\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Scene *scene = load_scene_text(spellings[i], NULL);
        const Vec4 *colors = mesh_of(scene, 0)->colors;
        CHECK_XYZ(colors[0], 1, 1, 1);
        CHECK_XYZ(colors[1], 1, 0.1328683, 0);
        CHECK_XYZ(colors[2], 1, 1, 1);
        CHECK_XYZ(material_of(scene, 0)->color, 1, 1, 1);
        helio_scene_destroy(scene);
    }
}

TEST(map_coordinates_keep_their_detail)
{
    Scene *scene = load_scene_text("v 500000 4500000.001 0\nv 500001 4500000.002 0\n"
                                   "v 500000 4500001.003 0\nf 1 2 3\n",
                                   NULL);
    const Point second = point_from_vec3(mesh_of(scene, 0)->positions[1]);
    CHECK_XYZ(world_point(scene, 0, 0.0, second), 500001, 4500000.002, 0);
    helio_scene_destroy(scene);
}

TEST(what_has_no_triangles_is_skipped_with_a_warning)
{
    check_loads("v 0 0 0\nv 1 2 3\nv -1 -2 -3\nf 1 2 3\n", "no face has any area");
    check_loads(OBJ_CORNERS "f 1 2\nf 1 2 3\n", "fewer than three corners");
    check_loads(OBJ_CORNERS "surf 0 1 0 1 1 2 3\nf 1 2 3\n", "free-form");
    check_loads(OBJ_CORNERS "vn -1.#IND00 nan 0\nf 1//1 2//1 3//1\n", "line 4: \"-1.#IND00\"");
    check_scene_refused(OBJ_CORNERS "surf 0 1 0 1 1 2 3\n",
                        "nothing to show: it has no triangles or shapes (skipped free");
}

TEST(faults_name_their_line)
{
    check_scene_refused(OBJ_CORNERS "f 1 2 4\nf 1 2 3\n", "line 4: a face uses \"v\" number 4");
    check_scene_refused(OBJ_CORNERS "vt 0 0\nf 1/1 2/2 3/1\n", "line 5: a face uses \"vt\"");
    check_scene_refused(OBJ_CORNERS "f 0 1 2\n", "line 4: \"0\" names no vertex");
    check_scene_refused(OBJ_CORNERS "f -4 1 2\n", "line 4: \"-4\" names no vertex");
    check_scene_refused(OBJ_CORNERS "f 1 2 3.5\n", "\"3.5\" names no vertex");
    check_scene_refused("v 0 0 0\r\nv 1 0\r\n", "line 2: has 2 of the 3 numbers");
    check_scene_refused("v 0,5 0 0\n", "line 1: \"0,5\" is not a number; use decimal points");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corners_are_welded_and_uvs_flipped),
        cmocka_unit_test(files_read_the_same_however_they_were_saved),
        cmocka_unit_test(utf16_is_converted),
        cmocka_unit_test(the_number_parser_agrees_with_strtod),
        cmocka_unit_test(concave_polygons_are_filled_exactly),
        cmocka_unit_test(smoothing_groups_share_normals),
        cmocka_unit_test(vertex_colours_are_decoded_from_srgb),
        cmocka_unit_test(map_coordinates_keep_their_detail),
        cmocka_unit_test(what_has_no_triangles_is_skipped_with_a_warning),
        cmocka_unit_test(faults_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
