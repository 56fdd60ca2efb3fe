/* PLY meshes. */
#include "import/model_files.h"

#define POSITIONS "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES "element face 1\nproperty list uchar int vertex_indices\n"
#define SQUARE "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
#define TEXT_PLY(header, body) "ply\nformat ascii 1.0\n" header "end_header\n" body

#define RICH_HEADER                                                                                \
    "comment a square\nelement vertex 4\nproperty double x\nproperty short y\nproperty char z\n"   \
    "property float nx\nproperty float ny\nproperty float nz\nproperty float s\n"                  \
    "property float t\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"            \
    "element extra 1\nproperty list ushort uint things\n" FACES "end_header\n"

static void check_rich_square(Scene *scene)
{
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_INDICES(mesh, 0, 1, 2, 0, 2, 3);
    CHECK_XYZ(mesh->positions[2], 1.5, -300, -2);
    CHECK_XYZ(mesh->normals[2], 0, 0, -1);
    CHECK_UV(mesh->uvs[0][2], 0.5, 0.75);
    CHECK_XYZ(mesh->colors[2], 1, 0.1328683, 0);
    CHECK_XYZ(material_of(scene, 0)->color, 1, 1, 1);
    CHECK(mesh->colors[2].w == 1.0f && scene->warnings.count == 0);
    helio_scene_destroy(scene);
}

TEST(text_holds_normals_uvs_colours_and_polygons)
{
    check_rich_square(load_scene_text("ply\nformat ascii 1.0\n" RICH_HEADER
                                      "0 0 -2 0 0 -1 0.5 0.25 255 102 0\n"
                                      "1.5 0 -2 0 0 -1 0.5 0.25 255 102 0\n"
                                      "1.5 -300 -2 0 0 -1 0.5 0.25 255 102 0\n"
                                      "0 -300 -2 0 0 -1 0.5 0.25 255 102 0\n1 77\n4 0 1 2 3\n",
                                      NULL));
}

static void add_value(Blob *blob, const void *value, size_t size, bool is_big_endian)
{
    for (size_t i = 0; i < size; i++)
        blob_add(blob, (const uint8_t *)value + (is_big_endian ? size - 1 - i : i), 1);
}

static Blob make_binary_square(bool is_big_endian)
{
    Blob ply = {0};
    blob_add_text(&ply, is_big_endian ? "ply\nformat binary_big_endian 1.0\n" RICH_HEADER
                                      : "ply\nformat binary_little_endian 1.0\n" RICH_HEADER);
    for (int i = 0; i < 4; i++) {
        add_value(&ply, &(double){i == 1 || i == 2 ? 1.5 : 0.0}, 8, is_big_endian);
        add_value(&ply, &(int16_t){i >= 2 ? -300 : 0}, 2, is_big_endian);
        blob_add(&ply, &(int8_t){-2}, 1);
        const float normal_and_uv[] = {0, 0, -1, 0.5f, 0.25f};
        for (size_t part = 0; part < COUNT_OF(normal_and_uv); part++)
            add_value(&ply, &normal_and_uv[part], 4, is_big_endian);
        blob_add(&ply, (uint8_t[]){255, 102, 0}, 3);
    }
    add_value(&ply, &(uint16_t){1}, 2, is_big_endian);
    add_value(&ply, &(uint32_t){77}, 4, is_big_endian);
    blob_add(&ply, "\4", 1);
    for (int32_t i = 0; i < 4; i++)
        add_value(&ply, &i, 4, is_big_endian);
    return ply;
}

TEST(both_byte_orders_read_as_the_text_does)
{
    check_rich_square(load_blob(make_binary_square(false)));
    check_rich_square(load_blob(make_binary_square(true)));
}

TEST(binary_data_may_begin_with_a_line_feed)
{
    for (const char *line_end = "\n\r"; *line_end; line_end++) {
        char text[] = "ply|format binary_big_endian 1.0|element vertex 3|property uchar x|"
                      "property uchar y|property uchar z|element face 1|"
                      "property list uchar uchar vertex_index|end_header|\n\1\1\2\1\1\1\2\1\3\2\1";
        for (char *bar = strchr(text, '|'); bar; bar = strchr(bar, '|'))
            *bar = *line_end;
        Scene *scene = load_file(scratch_write("model", text, sizeof text));
        CHECK_XYZ(mesh_of(scene, 0)->positions[2], 10, 1, 1);
        helio_scene_destroy(scene);
    }
}

TEST(files_read_the_same_however_they_were_saved)
{
    static const char *const spellings[] = {
        "\xef\xbb\xbfPLY\r\nFORMAT ASCII 1.0\r\nMade by caf\xe9\r\n" POSITIONS FACES
        "end_header \r\n\r\n0 0 0\r\n\t1\t0\t0 \r\n1e0 1. 0\r\n0 1 0\r\n4 0 1 2 3",
        TEXT_PLY(FACES POSITIONS, "4 0 1 2 3\r0 0 0\r1 0 0\r1 1 0\r0 1 0\r"),
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Scene *scene = load_scene_text(spellings[i], NULL);
        CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2, 0, 2, 3);
        CHECK_XYZ(mesh_of(scene, 0)->positions[2], 1, 1, 0);
        helio_scene_destroy(scene);
    }
}

#define WITH_ALPHA(a, b, c)                                                                        \
    TEXT_PLY("element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"            \
             "property uchar alpha\n" FACES,                                                       \
             "0 0 0 " #a "\n1 0 0 " #b "\n0 1 0 " #c "\n3 0 1 2\n")

TEST(alpha_is_not_opacity_and_is_a_warning_when_it_might_be)
{
    check_loads(WITH_ALPHA(255, 255, 255), NULL);
    check_loads(WITH_ALPHA(0, 0, 0), NULL);
    check_loads(WITH_ALPHA(0, 255, 255), "drawn opaque");
    Scene *scene = load_scene_text(WITH_ALPHA(128, 128, 128), "drawn opaque");
    CHECK(material_of(scene, 0)->alpha_mode == ALPHA_OPAQUE);
    helio_scene_destroy(scene);
}

TEST(faces_may_carry_colours)
{
    Scene *scene = load_scene_text(
        TEXT_PLY(POSITIONS "element face 2\nproperty list uchar int vertex_indices\n"
                           "property float red\nproperty float green\nproperty float blue\n",
                 SQUARE "3 0 1 2 1 0 0\n3 0 2 3 0 0 1\n"),
        NULL);
    assert_int_equal(mesh_of(scene, 0)->vertex_count, 6);
    CHECK_XYZ(mesh_of(scene, 0)->colors[0], 1, 0, 0);
    CHECK_XYZ(mesh_of(scene, 0)->colors[3], 0, 0, 1);
    helio_scene_destroy(scene);
}

TEST(faces_may_carry_uvs_and_choose_a_texture)
{
    write_pixel_image("first scan.png", 10, 0, 0);
    write_pixel_image("second.png", 20, 0, 0);
    Scene *scene = load_scene_text(
        TEXT_PLY(
            "comment TextureFile first scan.png\ncomment TextureFile second.png\n" POSITIONS FACES
            "property list uchar float texcoord\nproperty int texnumber\n",
            SQUARE "3 0 1 2 6 0 0 0.5 0.25 1 1 1\n"),
        NULL);
    CHECK_UV(mesh_of(scene, 0)->uvs[0][1], 0.5, 0.75);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 20);
    helio_scene_destroy(scene);
}

TEST(strips_alternate_and_restart)
{
    Scene *scene = load_scene_text(
        TEXT_PLY(POSITIONS "element tristrips 1\nproperty list int int vertex_indices\n",
                 SQUARE "8 0 1 2 3 -1 3 0 1\n"),
        NULL);
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2, 2, 1, 3, 3, 0, 1);
    helio_scene_destroy(scene);
}

TEST(faults_name_their_place)
{
    static const char *const cases[][2] = {
        {TEXT_PLY("element vertex 0\n", ""), "nothing to show"},
        {TEXT_PLY(POSITIONS "property\u00a0uchar red\n", SQUARE), "no-break space"},
        {TEXT_PLY(POSITIONS FACES, SQUARE "3 0 1 4\n"),
         "line 14: face 1 of 1: there is no vertex 4"},
        {TEXT_PLY(POSITIONS FACES, "0 0 0\n1 0\n1 1 0\n"), "line 11: vertex 2 of 4: too few"},
        {TEXT_PLY(POSITIONS FACES, "0,5 0 0\n"), "use decimal points"},
        {TEXT_PLY(POSITIONS FACES, SQUARE), "face 1 of 1: the file is cut short"},
        {TEXT_PLY("element vertex 1\nproperty real x\n", ""), "line 4: unknown type \"real\""},
        {TEXT_PLY("element vertex 1\nproperty float x\n", ""), "needs x, y and z"},
        {TEXT_PLY("element vertex 99999999999\n", ""), "a count up to"},
        {"ply\nformat ascii 1.0\n" POSITIONS, "before end_header"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_refused(cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_holds_normals_uvs_colours_and_polygons),
        cmocka_unit_test(both_byte_orders_read_as_the_text_does),
        cmocka_unit_test(binary_data_may_begin_with_a_line_feed),
        cmocka_unit_test(files_read_the_same_however_they_were_saved),
        cmocka_unit_test(alpha_is_not_opacity_and_is_a_warning_when_it_might_be),
        cmocka_unit_test(faces_may_carry_colours),
        cmocka_unit_test(faces_may_carry_uvs_and_choose_a_texture),
        cmocka_unit_test(strips_alternate_and_restart),
        cmocka_unit_test(faults_name_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
