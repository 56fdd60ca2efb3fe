/* OFF meshes. The good ones all hold the same square. */
#include "import/damage.h"

#define CORNERS "0 0 2\n1 0 2\n1 1.5 2\n0 1.5 2\n"
#define COLORED                                                                                    \
    "COFF\n4 2 0\n0 0 2 255 0 0 255\n1 0 2 0 255 0\n1 1.5 2\n0 1.5 2\n3 0 1 2\n3 0 2 3 0 0 255\n"

TEST(it_reads_the_same_however_it_was_saved)
{
    static const char *const texts[] = {
        "OFF\n4 1 0\n" CORNERS "4 0 1 2 3",
        "OFF4 1 0\n" CORNERS "4 0 1 2 3 7\n",
        "\xef\xbb\xbf# A square\r\n\r\nOFF # Keyword\r\n4\r\n\t1\r\n\r\n" CORNERS
        "# Face\r4 0 1 2 3\r\r",
        "4nOFF 3 4 1 4\n0 0 4 2\n1 0 2 1\n1 1.5 2 1\n0 1.5 2 1\n4 0 1 2 3\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Scene *scene = load_scene_text(texts[i], NULL);
        const Mesh *mesh = mesh_of(scene, 0);
        CHECK_INDICES(mesh, 0, 1, 2, 0, 2, 3);
        CHECK_XYZ(mesh->positions[0], 0, 0, 2);
        CHECK_XYZ(mesh->positions[2], 1, 1.5, 2);
        CHECK(!mesh->normals && !mesh->colors);
        helio_scene_destroy(scene);
    }
}

TEST(a_faces_colour_replaces_those_of_its_vertices)
{
    Scene *scene = load_scene_text(COLORED, NULL);
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_XYZ(mesh->colors[mesh->indices[0]], 1, 0, 0);
    CHECK_XYZ(mesh->colors[mesh->indices[1]], 0, 1, 0);
    CHECK_XYZ(mesh->colors[mesh->indices[3]], 0, 0, 1);
    helio_scene_destroy(scene);
}

TEST(normals_colours_and_uvs_come_in_that_order)
{
    Scene *scene = load_scene_text("STCNOFF 3 1 0\n0 0 0 0 1 0 1.0 0.5 0.0 1.0 0.5 0.25\n"
                                   "1 0 0 0 0 1 0 0\n0 1 0 0 0 1 0 0\n3 0 1 2\n",
                                   NULL);
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_XYZ(mesh->normals[0], 0, 1, 0);
    CHECK_XYZ(mesh->colors[0], 1, 0.21404114, 0);
    CHECK_UV(mesh->uvs[0][0], 0.5, 0.75);
    helio_scene_destroy(scene);
}

TEST(faults_name_their_line)
{
    check_scene_refused("OFF\n4 2 0\n" CORNERS "4 0 1 2 3\n", "cut short");
    check_scene_refused("OFF\n4 1 0\n" CORNERS "3 0 1 4\n", "line 7: a face names vertex 4");
    check_scene_refused("OFF\n1 0 0\n0 0,5 2\n", "line 3: \"0,5\" is not a number");
    check_scene_refused("OFF\n900000000 1 0\n", "line 2: it promises 900000000 vertices");
    check_scene_refused("OFF BINARY\n", "save it as text");
    check_loads("OFF\n4 1 0\n" CORNERS "3 0 1 2\n3 0 2 3\n",
                "line 8 and the rest are past its counts");
}

TEST(damaged_copies_load_soundly_or_are_refused)
{
    damage_copies((Subject){"model.off", "model.off", false, 0}, COLORED, strlen(COLORED), 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_faces_colour_replaces_those_of_its_vertices),
        cmocka_unit_test(normals_colours_and_uvs_come_in_that_order),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(damaged_copies_load_soundly_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
