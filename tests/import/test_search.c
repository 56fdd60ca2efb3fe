/* Finding files that are not where a model says, without taking another asset's. */
#include "import/model_files.h"

#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Each test has a folder of its own, two deep, so that none is another's sibling. */
static char test_folder[64];

static int start_test(void **state)
{
    static int count;
    (void)state;
    snprintf(test_folder, sizeof test_folder, "%d/root", count++);
    return 0;
}

static const char *in_test(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", test_folder, name);
    return path;
}

static void write_texture(const char *name, int red)
{
    char text[32];
    snprintf(text, sizeof text, "P3 1 1 255 %d 0 0\n", red);
    scratch_write_text(in_test(name), text);
}

/* Writes STEM.obj and its library. */
static const char *write_model(const char *stem, const char *texture)
{
    char name[256], text[PATH_MAX];
    snprintf(name, sizeof name, "%s.mtl", stem);
    snprintf(text, sizeof text, "newmtl paint\nmap_Kd %s\n", texture);
    scratch_write_text(in_test(name), text);
    snprintf(text, sizeof text, "mtllib %s\n" OBJ_CORNERS "vt 0 0\nf 1/1 2/1 3/1\n",
             path_base_name(name));
    snprintf(name, sizeof name, "%s.obj", stem);
    return scratch_write_text(in_test(name), text);
}

static Scene *load_within(const char *path, const char *root)
{
    const HelioLoadOptions options = {root ? scratch_path(in_test(root)) : NULL, .thread_count = 1};
    HelioError error;
    Scene *scene = helio_scene_load(path, &options, &error);
    CHECK_OK(scene, error);
    return scene;
}

static void check_found(const char *path, const char *root, int red)
{
    Scene *scene = load_within(path, root);
    CHECK_MESSAGE(scene->warnings.count == 0, "%s", scene->warnings.items[0]);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), red);
    helio_scene_destroy(scene);
}

static void check_left_out(const char *path, const char *root, const char *reason)
{
    Scene *scene = load_within(path, root);
    check_warned(scene, reason);
    CHECK(scene->images.count == 0);
    helio_scene_destroy(scene);
}

TEST(an_exact_path_lists_nothing)
{
    write_texture("maps/t.ppm", 1);
    Scene *scene = load_within(write_model("a", "maps/t.ppm"), NULL);
    CHECK(!helio_scene_list(scene, HELIO_SCENE_SEARCHED, 0) && !scene->change_since_v1);
    helio_scene_destroy(scene);
    scene = load_within(write_model("a", "t.ppm"), NULL);
    CHECK(helio_scene_list(scene, HELIO_SCENE_SEARCHED, 0) && scene->change_since_v1);
    helio_scene_destroy(scene);
}

TEST(a_file_in_a_folder_of_another_name_is_used_with_a_warning)
{
    write_texture("textures/metal/t.jpeg", 3);
    check_found(write_model("a", "maps/t.jpg"), NULL, 3);
    Scene *scene = load_within(write_model("a", "wood/t.jpeg"), NULL);
    check_warned(scene, "metal/t.jpeg stands in for it");
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 3);
    helio_scene_destroy(scene);
}

TEST(robotics_layouts_and_schemes)
{
    write_texture("mug/materials/textures/a b.ppm", 2);
    const char *references[] = {
        "a b.ppm",
        "model://mug/materials/textures/a b.ppm",
        "MODEL://renamed/materials/textures/a%20b.ppm",
        "package://mug/materials/textures/a b.ppm",
        "file:///home/me/mug/a%20b.ppm",
        "file:///C:/me/a b.ppm",
        "file://../materials/textures/a b.ppm",
    };
    for (size_t i = 0; i < COUNT_OF(references); i++)
        check_found(write_model("mug/meshes/model", references[i]), NULL, 2);
    check_left_out(write_model("mug/meshes/model", "scheme://mug/a b.ppm"), NULL, "is a URL");

    write_texture("plate/materials/textures/a b.ppm", 3);
    const char *path = write_model("mug/meshes/model", "model://plate/materials/textures/a b.ppm");
    check_left_out(path, NULL, "--asset-root");
    check_found(path, ".", 3);
}

TEST(case_and_unicode_form_do_not_matter)
{
    write_texture("Stra\xc3\x9f"
                  "e/Glasu\xcc\x88r.ppm",
                  4);
    check_found(write_model("a", "STRASSE/GLAS\xc3\x9cR.PPM"), NULL, 4);
    check_found(write_model("a", "Glas\xc3\xbcr.ppm"), NULL, 4);
    check_left_out(write_model("a", "Glasur.ppm"), NULL, "cannot find");
}

TEST(the_longest_end_wins_and_a_tie_names_both)
{
    write_texture("art/oak/bark.ppm", 5);
    write_texture("art/elm/bark.ppm", 6);
    check_found(write_model("a", "C:\\trees\\Oak\\bark.ppm"), NULL, 5);
    const char *path = write_model("a", "bark.ppm");
    check_left_out(path, NULL, "art/elm/bark.ppm and ");
    check_left_out(path, NULL, "art/oak/bark.ppm fit equally well");
    write_texture("bark.ppm", 7);
    check_found(write_model("a", "/trees/elm/bark.ppm"), NULL, 6);
    check_found(write_model("a", "/trees/ash/bark.ppm"), NULL, 7);
    write_texture("BARK.ppm", 8);
    check_left_out(write_model("a", "Bark.ppm"), NULL, "BARK.ppm and bark.ppm fit equally well");
}

TEST(another_assets_texture_is_not_taken)
{
    write_model("b/meshes/model", "t.ppm");
    write_texture("b/materials/textures/t.ppm", 9);
    const char *path = write_model("a/meshes/model", "materials/textures/t.ppm");
    check_left_out(path, ".", "b/materials/textures/t.ppm seems to be another model's");
    check_left_out(write_model("top", "t.ppm"), NULL, "another model's");
    check_found(write_model("top", "/old/b/materials/textures/t.ppm"), NULL, 9);
    write_texture("textures/t.ppm", 10);
    check_found(path, ".", 10);
    write_texture("a/materials/t.ppm", 11);
    check_found(write_model("a/meshes/model", "t.ppm"), ".", 11);
}

TEST(folders_named_after_models_are_theirs)
{
    write_model("table", "t.ppm");
    write_texture("textures/table_maps/t.ppm", 12);
    const char *path = write_model("chair", "t.ppm");
    check_left_out(path, NULL, "another model's");
    write_texture("chair.fbm/t.ppm", 13);
    check_found(path, NULL, 13);

    write_texture("woods/oak/rings.ppm", 14);
    write_texture("woods/elm/bark.ppm", 15);
    check_left_out(write_model("tree", "woods/oak/bark.ppm"), NULL, "woods/elm/bark.ppm seems");

    scratch_write_text(in_test("Work Files/lamp.blend"), "");
    write_texture("Work Files/shade.ppm", 16);
    check_found(write_model("lamp", "shade.ppm"), NULL, 16);
}

TEST(the_search_stays_inside_and_skips_what_is_not_the_models)
{
    write_texture("private/t.ppm", 17);
    const char *path = write_model("a/a", "t.ppm");
    write_texture("a/.history/t.ppm", 18);
    write_texture("a/dataset/x/t.ppm", 19);
    scratch_write_text(in_test("a/dataset/.heliograph-lock"), "");
    CHECK(symlink("../private", scratch_path(in_test("a/maps"))) == 0);
    check_left_out(path, NULL, "cannot find");
    CHECK(symlink("../../private/t.ppm", scratch_path(in_test("a/deep/t.ppm"))) == 0);
    check_left_out(path, NULL, "lies outside");
    check_left_out(write_model("a/a", scratch_path(in_test("private/t.ppm"))), NULL, "cannot");

    write_texture("a/other/u.ppm", 20);
    write_texture("private/u.ppm", 21);
    check_left_out(write_model("a/a", "../private/u.ppm"), NULL, "lies outside");
}

/* ---- Large folders ------------------------------------------------------------------------- */

static void fill(const char *folder, int count, bool with_folders)
{
    const char *first = scratch_write_text(in_test("first"), "");
    const char *top = scratch_path(in_test(folder));
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%05d", top, i);
        CHECK((with_folders ? mkdir(path, 0700) : link(first, path)) == 0);
    }
}

/* A listing is remembered only once its folder is older than a tick of the clock. */
static void settle(const char *folder)
{
    struct stat status;
    CHECK(stat(scratch_path(in_test(folder)), &status) == 0);
    usleep(status.st_ctim.tv_nsec ? 50000 : 2100000);
}

static double seconds_to_load(const char *path, int times)
{
    const clock_t start = clock();
    for (int i = 0; i < times; i++)
        helio_scene_destroy(load_within(path, NULL));
    return (double)(clock() - start) / CLOCKS_PER_SEC / times;
}

static void *load_often(void *path)
{
    size_t loaded = 0;
    for (int i = 0; i < 200; i++) {
        Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, NULL);
        loaded += scene && scene->images.count == 1;
        helio_scene_destroy(scene);
    }
    return loaded == 200 ? path : NULL;
}

TEST(a_large_folder_is_listed_once_until_it_changes)
{
    const char *path = write_model("a", "lost.ppm");
    fill(".", 20000, false);
    settle(".");
    const double first = seconds_to_load(path, 1);
    CHECK_BELOW(seconds_to_load(path, 20), first / 5);
    write_texture("new/LOST.ppm", 22);
    check_found(path, NULL, 22);

    settle(".");
    CHECK(helio_scene_prepare(path, NULL, NULL));
    CHECK_BELOW(seconds_to_load(path, 20), first / 5);
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, load_often, (void *)path) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        CHECK(pthread_join(threads[i], &result) == 0 && result);
    }
    const pid_t child = fork();
    if (child == 0)
        _exit(load_often((void *)path) == NULL);
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

TEST(a_huge_tree_is_searched_only_near_the_model)
{
    const char *path = write_model("a", "near.ppm");
    fill(".", 2100, true);
    write_texture("textures/wood/near.ppm", 23);
    write_texture("02099/far.ppm", 24);
    check_found(path, NULL, 23);
    check_left_out(write_model("a", "far.ppm"), NULL, "too many folders");
    check_found(write_model("a", "C:/02099/far.ppm"), NULL, 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_exact_path_lists_nothing, start_test),
        cmocka_unit_test_setup(a_file_in_a_folder_of_another_name_is_used_with_a_warning,
                               start_test),
        cmocka_unit_test_setup(robotics_layouts_and_schemes, start_test),
        cmocka_unit_test_setup(case_and_unicode_form_do_not_matter, start_test),
        cmocka_unit_test_setup(the_longest_end_wins_and_a_tie_names_both, start_test),
        cmocka_unit_test_setup(another_assets_texture_is_not_taken, start_test),
        cmocka_unit_test_setup(folders_named_after_models_are_theirs, start_test),
        cmocka_unit_test_setup(the_search_stays_inside_and_skips_what_is_not_the_models,
                               start_test),
        cmocka_unit_test_setup(a_large_folder_is_listed_once_until_it_changes, start_test),
        cmocka_unit_test_setup(a_huge_tree_is_searched_only_near_the_model, start_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
