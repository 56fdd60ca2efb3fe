/* A checkpoint is of the bytes that were loaded, each in the place that the scene gave it. */
#include "base/file.h"
#include "reuse/ranks.h"
#include "support/scratch.h"

#include <sys/stat.h>
#include <unistd.h>

#define RED "P3 1 1 255 255 0 0"
#define BLUE "P3 1 1 255 0 0 255"
#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
#define BALL(texture)                                                                              \
    "{\"shape\":\"sphere\",\"material\":{\"textures\":{\"color\":\"" texture "\"}}}"
#define SCENE(objects) "{\"heliograph\":1,\"objects\":[" objects "]}"

static HelioScene *load(const char *path)
{
    HelioError error;
    HelioScene *scene = helio_scene_load(path, NULL, &error);
    CHECK_OK(scene, error);
    return scene;
}

static HelioRenderOptions with_new_checkpoint(void)
{
    HelioRenderOptions options = helio_render_options_default();
    options.width = options.height = 4;
    options.samples = 1;
    options.device.kind = test_device();
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.checkpoint.path = scratch_path("checkpoint");
    unlink(options.checkpoint.path);
    return options;
}

/* These two destroy the scene. */
static void render_once(HelioScene *scene, const HelioRenderOptions *options)
{
    HelioImage image = render_image(scene, options, &(HelioRenderStats){0});
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

static void check_is_refused(HelioScene *scene, const HelioRenderOptions *options, const char *why)
{
    HelioError error;
    CHECK(!helio_renderer_create(scene, options, &error));
    CHECK_CONTAINS(error.message, why);
    helio_scene_destroy(scene);
}

static void check_swap_is_noticed(const char *path, const char *first, const char *second)
{
    const HelioRenderOptions options = with_new_checkpoint();
    scratch_write_text(first, RED);
    scratch_write_text(second, BLUE);
    render_once(load(path), &options);
    render_once(load(path), &options);
    scratch_write_text(first, BLUE);
    scratch_write_text(second, RED);
    check_is_refused(load(path), &options, "another scene");
}

TEST(textures_that_swap_names_make_another_scene)
{
    check_swap_is_noticed(scratch_write_text("two.json", SCENE(BALL("a.ppm") "," BALL("b.ppm"))),
                          "a.ppm", "b.ppm");
    scratch_write_text("packed.mtl", "newmtl m\nmap_Kd a.ppm\nmap_d b.ppm\n");
    check_swap_is_noticed(scratch_write_text("packed.obj", "mtllib packed.mtl\n" TRIANGLE), "a.ppm",
                          "b.ppm");
}

TEST(one_name_in_two_models_is_two_references)
{
    mkdir(scratch_path("x"), 0700);
    mkdir(scratch_path("y"), 0700);
    scratch_write_text("x/m.mtl", "newmtl m\nmap_Kd t.ppm\n");
    scratch_write_text("y/m.mtl", "newmtl m\nmap_Kd t.ppm\n");
    scratch_write_text("x/m.obj", "mtllib m.mtl\n" TRIANGLE);
    scratch_write_text("y/m.obj", "mtllib m.mtl\n" TRIANGLE);
    check_swap_is_noticed(
        scratch_write_text("models.json", SCENE("{\"model\":\"x/m.obj\"},{\"model\":\"y/m.obj\"}")),
        "x/t.ppm", "y/t.ppm");
}

TEST(a_link_that_leads_to_another_texture_makes_another_scene)
{
    const HelioRenderOptions options = with_new_checkpoint();
    const char *path =
        scratch_write_text("links.json", SCENE(BALL("a.ppm") "," BALL("b.ppm") "," BALL("l.ppm")));
    scratch_write_text("a.ppm", RED);
    scratch_write_text("b.ppm", BLUE);
    const char *link_path = scratch_path("l.ppm");
    unlink(link_path); /* The run on another device may have left it. */
    CHECK(symlink("a.ppm", link_path) == 0);
    render_once(load(path), &options);
    CHECK(unlink(link_path) == 0 && symlink("b.ppm", link_path) == 0);
    check_is_refused(load(path), &options, "another scene");
}

TEST(an_edit_after_the_load_is_no_part_of_the_picture)
{
    const char *const edits[][3] = {
        {"one.json", SCENE(BALL("a.ppm")), SCENE(BALL("b.ppm"))},
        {"a.ppm", RED, BLUE},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const HelioRenderOptions options = with_new_checkpoint();
        const char *path = scratch_write_text(edits[0][0], edits[0][1]);
        scratch_write_text(edits[1][0], edits[1][1]);
        HelioScene *scene = load(path);
        scratch_write_text(edits[i][0], edits[i][2]);
        render_once(scene, &options);
        check_is_refused(load(path), &options, "another scene");
        scratch_write_text(edits[i][0], edits[i][1]);
        scene = load(path);
        CHECK(unlink(scratch_path(edits[i][0])) == 0);
        render_once(scene, &options);
    }
}

TEST(a_version_1_checkpoint_is_not_matched_by_a_later_edit)
{
    Bytes text, stored;
    CHECK(file_read("tests/reuse/stored/ball.json", &text, NULL));
    CHECK(file_read("tests/reuse/stored/plain.1.checkpoint", &stored, NULL));
    HelioScene *scene = load(scratch_write_text("ball.json", SCENE("{\"shape\":\"box\"}")));
    scratch_write("ball.json", text.data, text.size);
    const HelioRenderOptions options = with_new_checkpoint();
    scratch_write("checkpoint", stored.data, stored.size);
    check_is_refused(scene, &options, "has changed since it was loaded");
    bytes_free(&text);
    bytes_free(&stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textures_that_swap_names_make_another_scene),
        cmocka_unit_test(one_name_in_two_models_is_two_references),
        cmocka_unit_test(a_link_that_leads_to_another_texture_makes_another_scene),
        cmocka_unit_test(an_edit_after_the_load_is_no_part_of_the_picture),
        cmocka_unit_test(a_version_1_checkpoint_is_not_matched_by_a_later_edit),
    };
    return run_on_each_device(tests);
}
