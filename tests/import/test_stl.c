/* STL meshes. The good ones all hold the same square, as two triangles. */
#include "import/model_files.h"

#define FACET(corners) "facet normal 0 0 -1\n outer loop\n" corners " endloop\nendfacet\n"
#define FIRST FACET("vertex 0 0 2\nvertex 1 0 2\nvertex 1 1.5 2\n")
#define SECOND FACET("vertex 0 0 2\nvertex 1 1.5 2\nvertex 0 1.5 2\n")

static void check_square(Scene *scene)
{
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_INDICES(mesh, 0, 1, 2, 0, 2, 3);
    CHECK_XYZ(mesh->positions[2], 1, 1.5, 2);
    CHECK(!mesh->normals && !mesh->colors);
    helio_scene_destroy(scene);
}

static Blob binary_square(const char *title, uint32_t count, uint16_t first_word,
                          uint16_t second_word)
{
    char padded[80] = {0};
    snprintf(padded, sizeof padded, "%s", title);
    Blob stl = {0};
    blob_add(&stl, padded, sizeof padded);
    blob_add(&stl, &count, 4);
    blob_add(&stl, (float[]){NAN, NAN, NAN, 0, 0, 2, 1, 0, 2, 1, 1.5f, 2}, 48);
    blob_add(&stl, &first_word, 2);
    blob_add(&stl, (float[]){0, 0, 0, 0, 0, 2, 1, 1.5f, 2, 0, 1.5f, 2}, 48);
    blob_add(&stl, &second_word, 2);
    return stl;
}

TEST(text_reads_the_same_however_it_was_saved)
{
    static const char *const texts[] = {
        "solid\n" FIRST SECOND "endsolid",
        "\xef\xbb\xbf\r\n solid a vertex\n" FIRST "endsolid a vertex\nsolid b\n" SECOND
        "endsolid b\n",
        "SOLID\rFACET NORMAL -1.#IND 0 0 OUTER LOOP\tVERTEX 0 0 2 VERTEX +1 0 2E0 VERTEX 1 15e-1 "
        "2\r"
        "VERTEX 0 1.5 2 ENDLOOP ENDFACET ENDSOLID\r",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check_square(load_scene_text(texts[i], NULL));
    check_square(load_scene_text("solid\n" FIRST SECOND, "no endsolid"));
}

TEST(faults_in_text_name_their_line)
{
    check_scene_refused("solid\n" FACET("vertex 0 0,5 2\n"), "line 4: \"0,5\" is not a number");
    check_scene_refused("solid\n" FACET("vertex 0 0\n"), "line 4: too few values");
    check_scene_refused("solid\n" FIRST "facet\nouter loop\nvertex 0 0 2", "cut short");
    check_scene_refused("solid empty\nendsolid\n", "nothing to show");
}

TEST(binary_may_begin_with_solid_miscount_or_have_a_tail)
{
    static const uint32_t counts[] = {2, 0, 1, 1000000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Scene *scene = load_blob(binary_square("solid part\nfacet", counts[i], 0, 0));
        assert_int_equal(scene->warnings.count, counts[i] != 2);
        check_square(scene);
    }
    Blob stl = binary_square("", 2, 0x2020, 0x2020);
    blob_add_text(&stl, "\r\n");
    check_square(load_blob(stl));
}

TEST(a_truncated_binary_file_is_refused_unless_it_ends_with_a_triangle)
{
    Blob stl = binary_square("solid", 2, 0, 0);
    for (size_t size = 0; size < stl.count; size++) {
        HelioError error;
        Scene *scene = helio_scene_load(scratch_write("cut.stl", stl.items, size), NULL, &error);
        assert_int_equal(scene != NULL, size == 134);
        if (size > 134)
            CHECK_CONTAINS(error.message, "triangle 2 of 2: the file is cut short");
        helio_scene_destroy(scene);
    }
    array_free(&stl);
}

static void check_colors(Blob stl, Vec3 first, Vec3 second)
{
    Scene *scene = load_blob(stl);
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK(mesh->colors);
    CHECK_XYZ(mesh->colors[mesh->indices[0]], first.x, first.y, first.z);
    CHECK_XYZ(mesh->colors[mesh->indices[3]], second.x, second.y, second.z);
    helio_scene_destroy(scene);
}

TEST(both_conventions_for_colour_are_read)
{
    const Vec3 red = {1, 0, 0};
    const Vec3 white = {1, 1, 1};
    check_colors(binary_square("VisCAM", 2, 0x801f, 0xfc00), vec3(0, 0, 1), red);
    check_colors(binary_square("COLOR=\xff\xff\xff\xff", 2, 0x001f, 0x8000), red, white);
    check_colors(binary_square("part COLOR=\xff", 2, 0, 0), red, red);
}

TEST(a_scene_file_may_place_one)
{
    scratch_write_text("square.stl", "solid\n" FIRST SECOND "endsolid");
    check_square(load_scene_text("{'heliograph': 1, 'objects': [{'model': 'square.stl'}]}", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_the_same_however_it_was_saved),
        cmocka_unit_test(faults_in_text_name_their_line),
        cmocka_unit_test(binary_may_begin_with_solid_miscount_or_have_a_tail),
        cmocka_unit_test(a_truncated_binary_file_is_refused_unless_it_ends_with_a_triangle),
        cmocka_unit_test(both_conventions_for_colour_are_read),
        cmocka_unit_test(a_scene_file_may_place_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
