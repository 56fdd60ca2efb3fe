/* A host program in a locale whose decimal mark is a comma. */
#include "import/model_files.h"

#include <locale.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Few machines have such a locale installed, so one is built with only the part that matters. */
static void enter_comma_locale(void)
{
    const char *source = scratch_write_text(
        "comma.def",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    const char *arguments[] = {
        "localedef", "--force", "--quiet", "-i", source, scratch_path("locales/comma"), NULL};
    pid_t child = 0;
    if (posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) == 0)
        waitpid(child, NULL, 0);
    setenv("LOCPATH", scratch_path("locales"), 1);
    const bool is_built = setlocale(LC_NUMERIC, "comma") != NULL;
    unsetenv("LOCPATH"); /* While it is set, glibc leaks a copy of it in newlocale. */
    if (!is_built)
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
}

/* It has too many digits for the fast parser, so that the C library reads it. */
#define HALF "0.5000000000000000000000001"

TEST(files_are_read_and_written_as_in_the_c_locale)
{
    enter_comma_locale();
    scratch_write_text("half.mtl", "newmtl half\nKd " HALF " 0 0\n");
    static const char *const scenes[] = {
        "mtllib half.mtl\nv " HALF " 0 0\n" OBJ_CORNERS "f 1 2 4",
        "solid\nvertex " HALF " 0 0\nvertex 0 1 0\nvertex 0 0 1\nendloop\nendsolid",
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
        "property float z\nelement face 1\nproperty list uchar int vertex_indices\n"
        "end_header\n" HALF " 0 0\n0 1 0\n0 0 1\n3 0 1 2\n",
        GLTF("'nodes': [{'mesh': 0, 'translation': [0.5, 0, 0]}]"),
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        Scene *scene = load_scene_text(scenes[i], NULL);
        const Point first = point_from_vec3(mesh_of(scene, 0)->positions[0]);
        CHECK_XYZ(world_point(scene, 0, 0.0, first), 0.5, 0, 0);
        if (i == 0)
            CHECK_XYZ(material_of(scene, 0)->color, 0.5, 0, 0);
        helio_scene_destroy(scene);
    }
    check_scene_refused(GLTF("'asset': {'version': '1.5'}"), "glTF 1.5");

    write_grey_image("grey.pfm");
    Bytes written;
    CHECK(file_read(scratch_path("grey.pfm"), &written, NULL));
    CHECK_CONTAINS((const char *)written.data, "PF\n1 1\n-1.0\n");
    bytes_free(&written);
    HelioImage image;
    CHECK(helio_image_read(scratch_path("grey.pfm"), &image, NULL) && image.pixels[0] == 0.5f);
    helio_image_free(&image);

    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_read_and_written_as_in_the_c_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
