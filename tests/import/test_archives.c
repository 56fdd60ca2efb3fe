/* Models in zip and gzip files. */
#include "import/zip_files.h"

#include <sys/stat.h>

#define TRIANGLE OBJ_CORNERS "f 1 2 3\n"
#define MODEL "mtllib a.mtl\n" OBJ_CORNERS "vt 0 0\nf 1/1 2/1 3/1\n"
#define LIBRARY(texture) "newmtl paint\nmap_Kd " texture "\n"
#define PIXEL(red) "P3 1 1 255 " #red " 0 0\n"
#define STL "solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\nendsolid\n"

#define DOWNLOAD(...) write_blob("download.zip", ZIP(__VA_ARGS__))
#define FILE_OF(path, content)                                                                     \
    {                                                                                              \
        path, .text = (content)                                                                    \
    }

static void check_shows(const char *path, int red)
{
    Scene *scene = load_file(path);
    CHECK_MESSAGE(scene->warnings.count == 0, "%s", scene->warnings.items[0]);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), red);
    for (size_t i = 0; i < scene->files.count; i++)
        CHECK(access(scene->files.items[i].path, R_OK) == 0);
    helio_scene_destroy(scene);
}

static void check_warns(const char *path, const char *warning)
{
    Scene *scene = load_file(path);
    check_warned(scene, warning);
    helio_scene_destroy(scene);
}

static void check_refusal(const char *path, const char *message)
{
    check_quickly_refused(try_scene, path, message);
}

static Blob blanks(size_t size)
{
    Blob blob = {malloc(size), size, size};
    CHECK(blob.items);
    memset(blob.items, ' ', size);
    return blob;
}

TEST(a_zip_with_one_model_is_that_model)
{
    for (int is_stored = 0; is_stored < 2; is_stored++)
        check_shows(DOWNLOAD({"kit/a.obj", MODEL, .is_stored = is_stored},
                             {"kit\\A.MTL", LIBRARY("C:\\me\\skin.ppm"), .is_stored = is_stored},
                             {"./kit/textures/skin.ppm", PIXEL(7), .is_stored = is_stored},
                             FILE_OF("kit/", ""), FILE_OF("__MACOSX/kit/._a.obj", "junk"),
                             FILE_OF("kit/.backup/b.obj", TRIANGLE), FILE_OF("kit/a.blend", "x")),
                    7);
}

/* Info-ZIP's `zip -fz` wrote this one. */
TEST(zip64_and_bytes_before_the_archive_are_read)
{
    const char *path = "tests/fuzz/seeds/archive/zip64.zip";
    check_shows(path, 200);
    Bytes zip;
    CHECK(file_read(path, &zip, NULL) && zip.data);
    Blob shifted = {0};
    blob_add_text(&shifted, "#!/bin/sh\n");
    blob_add(&shifted, zip.data, zip.size);
    check_shows(write_blob("shifted.zip", shifted), 200);
    bytes_free(&zip);
}

TEST(names_may_be_decomposed_or_in_the_old_code_page)
{
    check_shows(DOWNLOAD(FILE_OF("a.obj", MODEL), FILE_OF("a.mtl", LIBRARY("T\xc3\x9cR.ppm")),
                         FILE_OF("tu\xcc\x88r.ppm", PIXEL(8))),
                8);
    check_shows(DOWNLOAD(FILE_OF("a.obj", MODEL), FILE_OF("a.mtl", LIBRARY("t\xc3\xbcr.ppm")),
                         FILE_OF("t\x81r.ppm", PIXEL(9))),
                9);
}

TEST(a_model_in_an_inner_zip_finds_its_own_textures_and_then_the_outer_ones)
{
    check_shows(DOWNLOAD({"source/m.zip", .data = ZIP(FILE_OF("a.obj", MODEL),
                                                      FILE_OF("a.mtl", LIBRARY("D:/x/s.jpg")))},
                         FILE_OF("textures/s.jpeg", PIXEL(10))),
                10);
    check_shows(DOWNLOAD({"source/m.zip",
                          .data = ZIP(FILE_OF("a.obj", MODEL), FILE_OF("a.mtl", LIBRARY("s.ppm")),
                                      FILE_OF("pictures/s.ppm", PIXEL(11)))},
                         FILE_OF("textures/s.ppm", PIXEL(12))),
                11);
}

static void count_model(void *counts, const char *path, HelioFileKind kind)
{
    ((int *)counts)[kind]++;
    assert_int_equal(helio_path_on_disk(path), strlen(scratch_path("download.zip")));
}

TEST(of_several_models_the_user_names_one)
{
    const char *path =
        DOWNLOAD(FILE_OF("x/a.obj", MODEL), FILE_OF("x/a.mtl", LIBRARY("s.ppm")),
                 FILE_OF("x/s.ppm", PIXEL(13)), FILE_OF("y/a.obj", MODEL),
                 FILE_OF("y/a.mtl", LIBRARY("s.ppm")), FILE_OF("y/a.usdc", "PXR-USDC"));
    check_refusal(path, "holds 2 models");
    check_refusal(path,
                  "download.zip/x/a.obj\", or give it to `heliograph batch`: x/a.obj, y/a.obj");
    check_shows(scratch_path("download.zip/x/a.obj"), 13);
    check_warns(scratch_path("download.zip/y/a.obj"), "x/s.ppm seems to be another model's");
    HelioError error;
    CHECK(!helio_scene_load(scratch_path("download.zip/z.obj"), NULL, &error));
    CHECK_CONTAINS(error.message, "holds no file \"z.obj\"");
    int counts[4] = {0};
    CHECK_OK(helio_archive_list(path, count_model, counts, &error), error);
    CHECK(counts[HELIO_FILE_MODEL] == 2 && counts[HELIO_FILE_UNSUPPORTED] == 1);
    CHECK(!helio_archive_list(scratch_write_text("no.zip", TRIANGLE), count_model, counts, &error));
    CHECK_CONTAINS(error.message, "no.zip: the zip file is damaged");
}

TEST(one_model_in_several_formats_is_read_in_the_richest)
{
    check_warns(DOWNLOAD(FILE_OF("STL format/a.stl", STL), FILE_OF("OBJ/a.obj", TRIANGLE)),
                "download.zip/OBJ/a.obj");
    check_refusal(DOWNLOAD(FILE_OF("cat/model.stl", STL), FILE_OF("dog/model.obj", TRIANGLE)),
                  "holds 2 models");
}

TEST(a_manifest_names_the_main_model)
{
    const char *path = write_blob(
        "b.zae", ZIP(FILE_OF("manifest.xml", "<?xml?>\n<dae_root>./the%20a.obj#x</dae_root>"),
                     FILE_OF("part.obj", TRIANGLE), FILE_OF("the a.obj", MODEL),
                     FILE_OF("a.mtl", LIBRARY("s.ppm")), FILE_OF("s.ppm", PIXEL(14))));
    check_shows(path, 14);
}

TEST(a_scene_file_places_them)
{
    DOWNLOAD(FILE_OF("x/a.obj", MODEL), FILE_OF("x/a.mtl", LIBRARY("s.ppm")),
             FILE_OF("x/s.ppm", PIXEL(15)));
    const char *scenes[] = {
        "{\"heliograph\": 1, \"objects\": [{\"model\": \"download.zip\"}]}",
        "{\"heliograph\": 1, \"objects\": [{\"model\": \"Download.zip/X/a.obj\"}]}",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        check_shows(scratch_write_text("placing.json", scenes[i]), 15);
    DOWNLOAD(FILE_OF("scene.json", "{\"heliograph\": 1}"));
    check_refusal(scratch_path("download.zip/scene.json"), "not read from a zip file");
}

TEST(references_never_leave_the_zip)
{
    scratch_write_text("outside.ppm", PIXEL(16));
    check_warns(DOWNLOAD(FILE_OF("a.obj", MODEL), FILE_OF("a.mtl", LIBRARY("outside.ppm"))),
                "cannot find");
    check_warns(DOWNLOAD(FILE_OF("a.obj", MODEL), FILE_OF("a.mtl", LIBRARY("../outside.ppm"))),
                "climbs out");
    check_warns(DOWNLOAD(FILE_OF("a.obj", MODEL), FILE_OF("a.mtl", LIBRARY("link.ppm")),
                         {"link.ppm", "../outside.ppm", .unix_mode = S_IFLNK | 0777}),
                "cannot find");
    const char *names[] = {"../a.obj", "x\\..\\..\\a.obj", "/a.obj", "C:\\a.obj"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_refusal(DOWNLOAD(FILE_OF(names[i], TRIANGLE)), "climbs out of the archive");
}

static uint64_t hash_with(const char *pixel, const char *unused)
{
    Scene *scene = load_file(DOWNLOAD(FILE_OF("a.obj", MODEL), FILE_OF("a.mtl", LIBRARY("s.ppm")),
                                      FILE_OF("s.ppm", pixel), FILE_OF("notes.txt", unused)));
    const uint64_t hash = helio_scene_hash(scene);
    CHECK(scene->files.count == 1 && scene->change_since_v1);
    helio_scene_destroy(scene);
    return hash;
}

TEST(the_hash_is_of_the_members_that_were_read)
{
    CHECK(hash_with(PIXEL(1), "a") == hash_with(PIXEL(1), "b"));
    CHECK(hash_with(PIXEL(1), "a") != hash_with(PIXEL(2), "a"));
}

TEST(what_cannot_be_unpacked_says_why)
{
    check_refusal(DOWNLOAD({"a.obj", TRIANGLE, .flags = 1}), "a.obj: it is encrypted");
    check_refusal(DOWNLOAD({"a.obj", TRIANGLE, .method = 14}), "packed by method 14");
    check_refusal(DOWNLOAD(FILE_OF("notes.txt", TRIANGLE)), "holds no model in glTF, OBJ");
    check_refusal(write_blob("empty.zip", make_zip(&(ZipEntry){0})), "holds no model");
    check_refusal(write_blob("a.usdz", ZIP(FILE_OF("a.usdc", "PXR-USDC"))), "a USD file");
    Blob zip = ZIP({"a.obj", TRIANGLE, .is_stored = true});
    for (size_t size = 4; size < zip.count; size += 9)
        check_refusal(scratch_write("cut.obj", zip.items, size), "damaged or cut short");
    zip.items[40] ^= 1;
    check_refusal(write_blob("flipped.zip", zip), "a.obj: the zip file is damaged");
}

TEST(bombs_are_refused_quickly)
{
    check_refusal(DOWNLOAD({"a.obj", .data = blanks(1 << 20), .copies = 2000}), "overlap");
    check_refusal(DOWNLOAD({"a.obj", TRIANGLE, .stated_size = 4000000000U}), "zip bomb");
    check_refusal(DOWNLOAD({"a.obj", TRIANGLE, .stated_size = 90000000}), "damaged");
    check_refusal(DOWNLOAD({"a.obj", .data = blanks(1 << 20), .stated_size = 9000}), "damaged");
    check_refusal(DOWNLOAD({"a.obj", .data = blanks(101 << 20)}), "zip bomb");
    Blob zip = ZIP(FILE_OF("a.obj", TRIANGLE));
    for (int depth = 0; depth < 3; depth++)
        zip = ZIP({"in.zip", .data = zip});
    check_refusal(write_blob("deep.zip", zip), "over 3 deep");

    Blob plain = blanks(1 << 20), member = deflated(plain.items, plain.count, true), bomb = {0};
    for (int i = 0; i < 120; i++)
        blob_add(&bomb, member.items, member.count);
    HelioError error;
    CHECK(!try_scene(write_blob("bomb.obj.gz", bomb), &error));
    CHECK_CONTAINS(error.message, "zip bomb");
    array_free(&plain);
    array_free(&member);
}

TEST(gzip_files_find_their_parts_packed_or_not)
{
    const char *path = write_gzip("gz/a.obj.gz", MODEL);
    write_gzip("gz/a.mtl.gz", LIBRARY("s.ppm"));
    write_gzip("gz/s.ppm.gz", PIXEL(17));
    check_shows(path, 17);
    scratch_write_text("gz/a.mtl", LIBRARY("t.ppm"));
    scratch_write_text("gz/t.ppm", PIXEL(18));
    check_shows(path, 18);
    check_shows(write_gzip("gz/served.obj", MODEL), 18);
    check_shows(scratch_write_text("gz/unpacked.obj.gz", MODEL), 18);
    check_warns(write_gzip("gz/a.obj.gz", "usemtl paint\n" TRIANGLE), "took its materials from");

    Blob joined = deflated(MODEL, 20, true), rest = deflated(&MODEL[20], strlen(MODEL) - 20, true);
    blob_add(&joined, rest.items, rest.count);
    array_free(&rest);
    check_shows(scratch_write("gz/joined.obj.gz", joined.items, joined.count), 18);
    check_refusal(scratch_write("gz/cut.obj.gz", joined.items, joined.count - 9), "cut short");
    joined.items[joined.count - 6] ^= 1;
    check_refusal(write_blob("gz/bad.obj.gz", joined), "damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zip_with_one_model_is_that_model),
        cmocka_unit_test(zip64_and_bytes_before_the_archive_are_read),
        cmocka_unit_test(names_may_be_decomposed_or_in_the_old_code_page),
        cmocka_unit_test(a_model_in_an_inner_zip_finds_its_own_textures_and_then_the_outer_ones),
        cmocka_unit_test(of_several_models_the_user_names_one),
        cmocka_unit_test(one_model_in_several_formats_is_read_in_the_richest),
        cmocka_unit_test(a_manifest_names_the_main_model),
        cmocka_unit_test(a_scene_file_places_them),
        cmocka_unit_test(references_never_leave_the_zip),
        cmocka_unit_test(the_hash_is_of_the_members_that_were_read),
        cmocka_unit_test(what_cannot_be_unpacked_says_why),
        cmocka_unit_test(bombs_are_refused_quickly),
        cmocka_unit_test(gzip_files_find_their_parts_packed_or_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
