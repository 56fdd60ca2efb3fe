/* Pose files, and the names of pictures and passes. */
#include "support/check.h"
#include "support/refusal.h"
#include "support/scratch.h"

#include <errno.h>
#include <jansson.h>
#include <unistd.h>

static HelioView two_views[] = {
    {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {0, -2, 0}}, {8, 6, {4, 4}, .centre = {4, 3}}, .seed = 0},
    {{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}, {0.1, 0, 0}},
     {8, 6, {4, 4}, .centre = {4, 3}},
     .seed = HELIO_MAX_VIEW_SEED},
};

static const HelioPoseReadOptions own_size = {.width = 100, .height = 100};

#define MATRIX_0 "'transform_matrix': [[1, 0, 0, 0], [0, 0, -1, -2], [0, 1, 0, 0], [0, 0, 0, 1]]"
#define MATRIX_1                                                                                   \
    "'seed': 9007199254740991, "                                                                   \
    "'transform_matrix': [[0, 0, 1, 0.1], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]"
#define ANGLE "'camera_angle_x': 1.5707963267948966, 'w': 8, 'h': 6, "
#define PLACEMENT "'aabb': [[-1, -2, -3], [4, 5, 6]], 'scale': 2, 'offset': [1, 2, 3], "

static HelioPoses example(HelioPoseFormat format)
{
    return (HelioPoses){format,
                        {two_views, 2},
                        {2, {1, 2, 3}, {{-1, -2, -3}, {4, 5, 6}}, HELIO_UP_Y},
                        .has_depth = true};
}

/* Writes JSON that is given with single quotes. */
static const char *write_json(const char *name, const char *text)
{
    char json[1024];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return scratch_write_text(name, json);
}

static void check_json(const char *name, const char *expected_text)
{
    json_t *written = json_load_file(scratch_path(name), JSON_DECODE_INT_AS_REAL, NULL);
    json_t *expected =
        json_load_file(write_json("expected.json", expected_text), JSON_DECODE_INT_AS_REAL, NULL);
    CHECK_MESSAGE(json_equal(written, expected), "%s is not %s", name, expected_text);
    json_decref(written);
    json_decref(expected);
}

static void write_example(HelioPoseFormat format)
{
    const HelioPoses poses = example(format);
    HelioError error;
    CHECK_OK(helio_poses_write(&poses, 0, scratch_path("."), &error), error);
}

TEST(each_format_has_what_its_tools_read)
{
    write_example(HELIO_POSES_NERFSTUDIO);
    check_json("transforms.json",
               "{'fl_x': 4, 'fl_y': 4, 'cx': 4, 'cy': 3, 'w': 8, 'h': 6, 'camera_model': "
               "'OPENCV', " PLACEMENT "'frames': ["
               "{'file_path': '000.png', 'depth_file_path': '000.depth.exr', " MATRIX_0 "},"
               "{'file_path': '001.png', 'depth_file_path': '001.depth.exr', " MATRIX_1 "}]}");
    write_example(HELIO_POSES_TRELLIS);
    check_json("transforms.json", "{" PLACEMENT "'frames': ["
                                  "{'file_path': '000.png', " ANGLE MATRIX_0 "},"
                                  "{'file_path': '001.png', " ANGLE MATRIX_1 "}]}");
    CHECK(access(scratch_path("transforms_train.json"), F_OK) != 0);

#define TOP "{" ANGLE PLACEMENT "'frames': ["
#define FRAME_0 "{'file_path': './000', " MATRIX_0 "}"
#define FRAME_1 "{'file_path': './001', " MATRIX_1 "}"
    write_example(HELIO_POSES_NERF);
    check_json("transforms.json", TOP FRAME_0 "," FRAME_1 "]}");
    check_json("transforms_train.json", TOP FRAME_0 "]}");
    check_json("transforms_val.json", TOP FRAME_1 "]}");
    check_json("transforms_test.json", TOP FRAME_1 "]}");
}

TEST(every_format_reads_back)
{
    for (HelioPoseFormat format = 0; format <= HELIO_POSES_TRELLIS; format++) {
        write_example(format);
        HelioViewList views;
        CHECK(helio_poses_read(scratch_path("transforms.json"), &own_size, &views, NULL));
        CHECK(views.count == 2 && views.items[1].lens.width == 8);
        assert_memory_equal(&views.items[1].pose, &two_views[1].pose, sizeof(HelioPose));
        CHECK_NEAR(views.items[1].lens.focal[1], 4, 1e-12);
        CHECK(views.items[0].seed == 0 && views.items[1].seed == HELIO_MAX_VIEW_SEED);
        free(views.items);
    }
}

TEST(a_lens_is_resized_and_a_rounded_rotation_is_made_exact)
{
    const char *path =
        write_json("in.json", "\xEF\xBB\xBF{'fl_x': 4, 'cx': 1, 'w': 8, 'h': 6, 'frames': [{"
                              "'transform_matrix': [[0.707, -0.707, 0, 1], [0.707, 0.707, 0, 2], "
                              "[0, 0, 1, 3]]}]}");
    HelioViewList views;
    CHECK(helio_poses_read(path, &(HelioPoseReadOptions){16, 12, .resizes = true}, &views, NULL));
    const HelioIntrinsics expected = {16, 12, {8, 8}, .centre = {2, 6}};
    assert_memory_equal(&views.items->lens, &expected, sizeof expected);
    CHECK_NEAR(views.items->pose.right[0], M_SQRT1_2, 1e-15);
    CHECK_NEAR(views.items->pose.up[0], -M_SQRT1_2, 1e-15);
    CHECK(helio_poses_check(HELIO_POSES_NERFSTUDIO, &views, NULL));
    CHECK_REFUSED(helio_poses_check(HELIO_POSES_TRELLIS, &views, error));
    free(views.items);
}

TEST(a_bad_pose_file_is_refused_with_the_place)
{
    static const char *const cases[][2] = {
        {"", "in.json:1:0: not JSON"},
        {"{'frames': []}", "in.json: \"frames\" must be"},
        {"{'frames': [{" ANGLE MATRIX_0 "}, {" MATRIX_0 "}]}", "in.json: frames[1]: no lens"},
        {"{'k1': 1, 'frames': [{" ANGLE MATRIX_0 "}]}", "frames[0]: \"k1\" asks for"},
        {"{'frames': [{'transform_matrix': [[2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 0]]}]}",
         "frames[0]: the matrix scales"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *path = write_json("in.json", cases[i][0]);
        HelioViewList views = {0};
        HelioError failure;
        CHECK(!helio_poses_read(path, &own_size, &views, &failure) && !views.items);
        CHECK(failure.status == HELIO_BAD_INPUT);
        CHECK_CONTAINS(failure.message, cases[i][1]);
        CHECK_REFUSED(helio_poses_read(path, &own_size, &views, error));
    }
}

TEST(bad_arguments_for_pose_files_are_refused)
{
    const char *path = write_json("in.json", "{'frames': [{" ANGLE MATRIX_0 "}]}");
    HelioViewList views;
    CHECK_REFUSED(helio_poses_read(NULL, &own_size, &views, error));
    CHECK_REFUSED(helio_poses_read(scratch_path("absent"), &own_size, &views, error));
    CHECK_REFUSED(helio_poses_read(path, &(HelioPoseReadOptions){.resizes = true}, &views, error));
    CHECK_REFUSED(helio_poses_read(path, &(HelioPoseReadOptions){.width = 8}, &views, error));
    CHECK_REFUSED(helio_poses_read(path, &own_size, NULL, error));
    CHECK(helio_poses_read(path, NULL, &views, NULL)); /* The file has a size of its own. */
    free(views.items);
    CHECK_REFUSED(helio_poses_check(HELIO_POSES_NERF, NULL, error));

    const HelioPoses good = example(HELIO_POSES_NERFSTUDIO);
    HelioPoses bad[] = {good, good, good, good, good, good, good, good};
    bad[0].format = (HelioPoseFormat)(HELIO_POSES_NPY + 1);
    bad[1].views.items = NULL;
    bad[2].views.count = 0;
    bad[3].views = (HelioViewList){&(HelioView){{.eye = {NAN}}, .lens = two_views->lens}, 1};
    bad[4].normalization.scale = 0;
    bad[5].views = (HelioViewList){
        &(HelioView){two_views->pose, two_views->lens, .seed = HELIO_MAX_VIEW_SEED + 1}, 1};
    bad[6].has_holdout = bad[7].has_holdout = true;
    bad[6].format = HELIO_POSES_TRELLIS;
    bad[7].format = HELIO_POSES_NERF;
    bad[7].holdout = 2;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK_REFUSED(helio_poses_review(&bad[i], NULL, error));
        CHECK_REFUSED(helio_poses_encode(&bad[i], error));
        CHECK_REFUSED(helio_poses_write(&bad[i], 0, scratch_path("."), error));
    }
    CHECK_REFUSED(helio_poses_encode(NULL, error));
    CHECK_REFUSED(helio_poses_write(NULL, 0, scratch_path("."), error));
    CHECK_REFUSED(helio_poses_write(&good, 0, NULL, error));
    CHECK_REFUSED(helio_poses_write(&good, 0, scratch_path("absent"), error));
}

static long until_failure;

static void *allocate_or_fail(size_t size)
{
    if (--until_failure != 0)
        return malloc(size);
    errno = ENOMEM;
    return NULL;
}

/* Jansson can drop a key or a letter without saying so when one of its allocations fails. */
TEST(a_failed_allocation_gives_the_right_poses_or_an_error)
{
    const HelioPoses poses = example(HELIO_POSES_NERFSTUDIO);
    char *expected = helio_poses_encode(&poses, NULL);
    CHECK(expected);
    size_t failures = 0;
    const char *path = scratch_write_text("whole.json", expected);
    json_set_alloc_funcs(allocate_or_fail, free);
    for (long failing = 1; until_failure <= 0; failing++) {
        until_failure = failing;
        HelioViewList views = {0};
        HelioError error;
        char *text = helio_poses_encode(&poses, &error);
        if (text && helio_poses_read(path, &own_size, &views, &error)) {
            CHECK(strcmp(text, expected) == 0 && views.count == 2);
            assert_memory_equal(views.items, two_views, sizeof two_views);
        } else {
            CHECK_MESSAGE(error.status == HELIO_OUT_OF_MEMORY, "%s", error.message);
            failures++;
        }
        free(text);
        free(views.items);
    }
    json_set_alloc_funcs(malloc, free);
    CHECK(failures > 50);
    free(expected);
}

TEST(pictures_and_passes_have_their_names)
{
    static const char *const cases[][2] = {
        {"a.png", "a.depth.exr"}, {"x.y/a.b.jpg", "x.y/a.b.depth.exr"}, {"a.PFM", "a.depth.PFM"},
        {"a.EXR", "a.EXR"},       {"x.y/a", "x.y/a.depth.exr"},         {NULL, ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(helio_pass_path(cases[i][0], HELIO_PASS_DEPTH).text, cases[i][1]);
    assert_string_equal(helio_pass_path("a.png", HELIO_PASS_COUNT).text, "");
    assert_string_equal(helio_view_picture_name(7).text, "007.png");
    assert_string_equal(helio_view_picture_name(1234).text, "1234.png");
}

static float first_value(const char *name)
{
    HelioImage image;
    HelioError error;
    CHECK_OK(helio_image_read(scratch_path(name), &image, &error), error);
    const float value = image.pixels[0];
    helio_image_free(&image);
    return value;
}

TEST(a_picture_is_written_with_its_passes)
{
    const HelioImage image = {1, 1, .pixels = (float[]){0.25f, 0, 0, 1}};
    const HelioPassImage passes[] = {{HELIO_PASS_DEPTH, 1, 1, (float[]){3}},
                                     {HELIO_PASS_NORMAL, 1, 1, (float[]){-1, 0, 0}}};
    static const char *const names[] = {"a.png", "b.pfm", "c.exr"};
    for (size_t i = 0; i < 3; i++)
        CHECK(helio_image_write_with_passes(&image, passes, 2, scratch_path(names[i]), NULL, NULL));
    CHECK(first_value("a.png") > 0 && first_value("a.depth.exr") == 3);
    CHECK(first_value("a.normal.exr") == -1);
    CHECK(first_value("b.pfm") == 0.25f && first_value("b.depth.pfm") == 3);
    CHECK(first_value("c.exr") == 0.25f && access(scratch_path("c.depth.exr"), F_OK) != 0);

    const char *path = scratch_path("d.png");
    const HelioPassImage unknown = {HELIO_PASS_COUNT, 1, 1, passes->values};
    CHECK_REFUSED(helio_image_write_with_passes(NULL, passes, 2, path, NULL, error));
    CHECK_REFUSED(helio_image_write_with_passes(&image, NULL, 2, path, NULL, error));
    CHECK_REFUSED(helio_image_write_with_passes(&image, passes, 2, NULL, NULL, error));
    CHECK_REFUSED(helio_image_write_with_passes(&image, &unknown, 1, path, NULL, error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_has_what_its_tools_read),
        cmocka_unit_test(every_format_reads_back),
        cmocka_unit_test(a_lens_is_resized_and_a_rounded_rotation_is_made_exact),
        cmocka_unit_test(a_bad_pose_file_is_refused_with_the_place),
        cmocka_unit_test(bad_arguments_for_pose_files_are_refused),
        cmocka_unit_test(a_failed_allocation_gives_the_right_poses_or_an_error),
        cmocka_unit_test(pictures_and_passes_have_their_names),
        cmocka_unit_test(a_picture_is_written_with_its_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
