/* Which files a scene may refer to, and where they are looked for. */
#include "import/model_files.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODEL "pack/scenes/model.obj"

static const char *write_model(const char *name, const char *texture)
{
    char text[PATH_MAX + 32];
    snprintf(text, sizeof text, "newmtl paint\nmap_Kd %s\n", texture);
    scratch_write_text("pack/scenes/a b.mtl", text);
    return scratch_write_text(name, "mtllib A B.mtl\n" OBJ_CORNERS "vt 0 0\nf 1/1 2/1 3/1\n");
}

static void check_shows(const char *path, const char *asset_root, int red)
{
    HelioError error;
    Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.asset_root = asset_root}, &error);
    CHECK_OK(scene, error);
    CHECK_MESSAGE(scene->warnings.count == 0, "%s", scene->warnings.items[0]);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), red);
    helio_scene_destroy(scene);
}

static void check_found(const char *texture, int red)
{
    check_shows(write_model(MODEL, texture), NULL, red);
}

static void check_left_out(const char *texture, const char *reason)
{
    Scene *scene = load_file(write_model(MODEL, texture));
    check_warned(scene, reason);
    CHECK(scene->images.count == 0 && scene->files.count == 2);
    helio_scene_destroy(scene);
}

TEST(backslashes_letter_case_and_quotes_do_not_matter)
{
    write_pixel_image("pack/scenes/Tex/a b.png", 1, 0, 0);
    check_found("tex\\A B.PNG", 1);
    check_found("\".\\Tex\\\\a b.png\"", 1);
    write_pixel_image("pack/scenes/Tex/A B.png", 2, 0, 0);
    check_found("Tex/a b.png", 1);
    check_found("Tex/A B.png", 2);
}

TEST(an_absolute_or_stale_path_is_reduced_to_its_longest_end)
{
    write_pixel_image("pack/scenes/wood.png", 3, 0, 0);
    write_pixel_image("pack/scenes/deep/wood.png", 4, 0, 0);
    check_found(scratch_path("pack/scenes/deep/wood.png"), 4);
    check_found("C:\\Users\\me\\deep\\wood.png", 4);
    check_found("D:wood.png", 3);
    check_found("\\\\server\\share\\wood.png", 3);
    check_found("../old/place/wood.png", 3);
    check_found("../scenes/deep/wood.png", 4);
}

TEST(only_siblings_with_usual_names_are_inside)
{
    write_pixel_image("pack/Textures/brick.png", 5, 0, 0);
    write_pixel_image("pack/textures-private/key.png", 6, 0, 0);
    write_pixel_image("pack/scenes2/key.png", 6, 0, 0);
    write_pixel_image("pack/key.png", 6, 0, 0);
    write_pixel_image("textures/key.png", 6, 0, 0);
    check_found("../textures/brick.png", 5);
    check_left_out("../textures-private/key.png", "--asset-root");
    check_left_out("../scenes2/key.png", "--asset-root");
    check_left_out("../Textures/../key.png", "--asset-root");
    check_left_out("../../textures/key.png", "--asset-root");
}

TEST(the_asset_root_sets_another_boundary)
{
    write_pixel_image("library/stone.png", 7, 0, 0);
    const char *path = write_model(MODEL, "../../library/stone.png");
    check_shows(path, scratch_path("."), 7);

    Scene *scene =
        helio_scene_load(path, &(HelioLoadOptions){.asset_root = scratch_path("library")}, NULL);
    CHECK(scene);
    check_warned(scene, "a b.mtl lies outside");
    helio_scene_destroy(scene);

    HelioError error;
    CHECK(!helio_scene_load(path, &(HelioLoadOptions){.asset_root = path}, &error));
    CHECK_CONTAINS(error.message, "cannot be the asset root");
}

TEST(links_are_resolved_before_the_boundary_is_checked)
{
    write_pixel_image("private/photo.png", 8, 0, 0);
    write_pixel_image("pack/scenes/own.png", 9, 0, 0);
    CHECK(symlink(scratch_path("private/photo.png"), scratch_path("pack/scenes/out.png")) == 0);
    CHECK(symlink(scratch_path("private"), scratch_path("pack/maps")) == 0);
    CHECK(symlink("own.png", scratch_path("pack/scenes/in.png")) == 0);
    check_left_out("out.png", "--asset-root");
    check_left_out("../maps/photo.png", "--asset-root");
    check_found("in.png", 9);

    const char *shortcut = scratch_path("desk/shortcut.obj");
    CHECK(symlink(write_model(MODEL, "own.png"), shortcut) == 0);
    check_shows(shortcut, NULL, 9);
}

TEST(only_regular_files_are_opened)
{
    CHECK(mkfifo(scratch_path("pack/scenes/pipe.png"), 0600) == 0);
    check_left_out("pipe.png", "not a regular file");
    check_left_out(".", "not a regular file");
    write_pixel_image("pack/scenes/logo.png", 10, 0, 0);
    check_left_out("scheme://logo.png", "is a URL");
}

TEST(a_failure_names_the_paths_tried)
{
    check_left_out("maps/gone.png", scratch_path("pack/scenes/maps/gone.png"));
    check_left_out("maps/gone.png", scratch_path("pack/scenes/gone.png"));
}

TEST(references_start_from_their_own_file_inside_the_top_boundary)
{
    write_pixel_image("pack/scenes/skin.png", 11, 0, 0);
    write_pixel_image("pack/materials/skin.png", 12, 0, 0);
    scratch_write_text("pack/materials/far.mtl", "newmtl paint\nmap_Kd skin.png\n");
    const char *path = scratch_write_text(MODEL, "mtllib ../materials/far.mtl\n" OBJ_CORNERS
                                                 "vt 0 0\nf 1/1 2/1 3/1\n");
    check_shows(path, NULL, 12);

    char *start = getcwd(NULL, 0);
    CHECK(start && chdir(scratch_path("pack/scenes")) == 0);
    check_shows("model.obj", NULL, 12);
    CHECK(chdir(start) == 0);
    free(start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(backslashes_letter_case_and_quotes_do_not_matter),
        cmocka_unit_test(an_absolute_or_stale_path_is_reduced_to_its_longest_end),
        cmocka_unit_test(only_siblings_with_usual_names_are_inside),
        cmocka_unit_test(the_asset_root_sets_another_boundary),
        cmocka_unit_test(links_are_resolved_before_the_boundary_is_checked),
        cmocka_unit_test(only_regular_files_are_opened),
        cmocka_unit_test(a_failure_names_the_paths_tried),
        cmocka_unit_test(references_start_from_their_own_file_inside_the_top_boundary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
