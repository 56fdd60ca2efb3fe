/* Telling formats apart, refusing what is none, and real files. */
#include "import/zip_files.h"

#include <limits.h>
#include <unistd.h>

#define BENCH_FOLDER "../shared/scenes/bench"

static void check_file_refused(const char *path, const char *message)
{
    HelioError error;
    CHECK(!helio_scene_load(path, NULL, &error));
    CHECK_CONTAINS(error.message, path);
    CHECK_CONTAINS(error.message, message);
    CHECK(!helio_scene_load(path, NULL, NULL));
}

TEST(content_outranks_the_extension)
{
    Scene *scene = load_file(scratch_write_text("wrong.glb", OBJ_CORNERS "f 1 2 3\n"));
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2);
    helio_scene_destroy(scene);
}

TEST(what_is_no_scene_gets_one_clear_line)
{
    check_file_refused(scratch_path("gone.obj"), "cannot open: No such file");
    check_file_refused(scratch_path("."), "not a regular file");
    check_file_refused(scratch_write_text("page.GLB", "<html>"), "holds no GLB data");
    check_scene_refused("", "is empty");
    check_scene_refused("\xef\xbb\xbf \r\n", "is empty");
    check_scene_refused("Dear diary,\n", "not a scene or model in a known format");
    check_scene_refused("{'shopping': []}", "not a scene or model in a known format");
    check_scene_refused("version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
    check_scene_refused("{'asset': {'version': '2.0'}}", "nothing to show");
    check_scene_refused("{'asset':\n  {'version' '2.0'}}", "line 2, column 18: not valid JSON");
    check_scene_refused("{'asset': {", "cut short");
}

#define CHECK_NAMED(name, start, message)                                                          \
    check_file_refused(scratch_write(name, start, sizeof(start) - 1), message)

TEST(formats_that_cannot_be_read_are_named_with_the_mend)
{
    CHECK_NAMED("a.fbx", "Kaydara FBX Binary  \0\x1a\0\xd4\x17\0\0", "FBX 6, which is too old");
    CHECK_NAMED("a.fbx", "; FBX 6.1.0 project file\n", "export it as FBX 7");
    CHECK_NAMED("a", "; notes\nFBXHeaderExtension: {\n FBXVersion: 6100\n", "FBX 6");
    CHECK_NAMED("a.usd", "#usda 1.0\n", "a USD file, which cannot be read; convert it");
    CHECK_NAMED("a.obj", "PXR-USDC\0", "a USD file");
    CHECK_NAMED("a", "BLENDER-v293REND", "File > Export > glTF");
    CHECK_NAMED("a.blend", "\x28\xb5\x2f\xfd\0", "a Blender file");
    check_file_refused(write_gzip("a.blend1", "BLENDER_v249"), "a Blender file");
    check_file_refused(write_gzip("a.bin", "NGSP\2"), "Gaussian splats");
    CHECK_NAMED("a.splat", "\0\0\x80\x3f", "Gaussian splats");
    CHECK_NAMED("a.ksplat", "\0\1", "Gaussian splats");
    char tar[1024] = {0};
    snprintf(tar + 257, sizeof tar - 257, "ustar\n" OBJ_CORNERS "f 1 2 3\n");
    check_file_refused(scratch_write("a.tar", tar, sizeof tar), "a tar archive");
}

static const char *write_large(const char *name, const char *line, const char *end)
{
    Blob blob = {0};
    while (blob.count < 8000)
        blob_add_text(&blob, line);
    blob_add_text(&blob, end);
    return write_blob(name, blob);
}

TEST(a_large_file_that_is_no_model_is_refused_from_its_first_bytes)
{
    const uint64_t size = 2ULL << 30;
    check_quickly_refused(try_scene, write_sparse("clip.mp4", "\1\1\1\30ftypisom", size),
                          "a video");
    check_quickly_refused(try_scene, write_sparse("disk.obj", "\x7f", size), "holds no OBJ data");
    const char *lines[] = {"12:00 all is well\n", "{\"all\": \"well\"}\n", "<tr>\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *log = write_large("server.log", lines[i], "");
        CHECK(truncate(log, (off_t)size) == 0);
        check_quickly_refused(try_scene, log, "not a scene or model");
    }
}

TEST(a_large_model_may_start_with_nothing_that_tells_it)
{
    const char *path = write_large("scan", "# Notes\n", OBJ_CORNERS "f 1 2 3\n");
    FILE *file = fopen(path, "a");
    CHECK(file && fprintf(file, "#%*s\n", 17 << 20, "") > 0 && fclose(file) == 0);
    helio_scene_destroy(load_file(path));

    const uint32_t count = 350000;
    const float triangle[] = {0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0};
    path = write_sparse("part", "BLENDER-v", 84 + 50 * count);
    file = fopen(path, "r+");
    CHECK(file && fseek(file, 80, SEEK_SET) == 0 && fwrite(&count, sizeof count, 1, file) == 1);
    CHECK(fseek(file, -50, SEEK_END) == 0 && fwrite(triangle, sizeof triangle, 1, file) == 1);
    CHECK(fclose(file) == 0);
    helio_scene_destroy(load_file(path));
}

TEST(json_may_have_a_byte_order_mark_and_huge_whole_numbers)
{
    check_loads("\xef\xbb\xbf\r\n" GLTF("'extras': 340282346638528860000000000000000000000"), NULL);
}

/* The figures are those published with the files, which are not part of the repository. */
TEST(the_benchmark_scenes_have_their_known_size)
{
    static const struct {
        const char *name;
        uint64_t triangles;
        double bounds[2][3];
    } files[] = {
        {"sponza/Sponza.gltf", 262267, {{-15.368, -1.012, -9.462}, {14.399, 11.435, 8.843}}},
        {"dragon/dragon_vrip.ply", 871414, {{-0.108, 0.053, -0.050}, {0.096, 0.197, 0.041}}},
        {"helmet/DamagedHelmet.glb", 15452, {{-0.947, -0.901, -1.187}, {0.942, 0.901, 0.813}}},
        {"modern_hall/modern_hall.glb", 31037, {{-21.72, -3.688, -3.081}, {7.163, 11.385, 6.951}}},
        {"cornell/CornellBox-Original.obj", 36, {{-1.02, 0, -1.04}, {1.00, 1.99, 0.99}}},
        {"cornell/CornellBox-Sphere.obj", 2186, {{-1.02, 0, -1.04}, {1.00, 1.59, 0.99}}},
        {"cornell/CornellBox-Water.obj", 7089, {{-1.02, 0, -1.04}, {1.004, 1.59, 0.99}}},
    };
    if (access(BENCH_FOLDER, R_OK) != 0)
        skip();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, BENCH_FOLDER "/%s", files[i].name);
        Scene *scene = load_file(path);
        CHECK_MESSAGE(scene->warnings.count == 0, "%s", scene->warnings.items[0]);
        const HelioSceneInfo info = helio_scene_info(scene);
        assert_int_equal(info.triangles, files[i].triangles);
        for (int side = 0; side < 2; side++) {
            for (int axis = 0; axis < 3; axis++)
                CHECK_NEAR(info.bounds[side][axis], files[i].bounds[side][axis], 0.001);
        }
        helio_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(content_outranks_the_extension),
        cmocka_unit_test(what_is_no_scene_gets_one_clear_line),
        cmocka_unit_test(formats_that_cannot_be_read_are_named_with_the_mend),
        cmocka_unit_test(a_large_file_that_is_no_model_is_refused_from_its_first_bytes),
        cmocka_unit_test(a_large_model_may_start_with_nothing_that_tells_it),
        cmocka_unit_test(json_may_have_a_byte_order_mark_and_huge_whole_numbers),
        cmocka_unit_test(the_benchmark_scenes_have_their_known_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
