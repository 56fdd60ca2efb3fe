/* Small scene files that ask for a great deal are refused before it is made. */
#include "import/place.h"
#include "import/refusals.h"

#define TRIANGLES "would have over 268435456 triangles"
#define OBJECTS "would have over 16777216 objects"
#define PIXELS "would have over 8589934592 pixels of textures"
#define NUMBERS "unpack to over 1073741824 numbers"

/* Accessor 0 is a triangle. Accessors 1 and 2 have no data, and are long lists of zeroes. */
#define LONG_ACCESSORS                                                                             \
    "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"          \
    "  {'componentType': 5125, 'count': 4194303, 'type': 'SCALAR'},"                               \
    "  {'componentType': 5126, 'count': 4194303, 'type': 'VEC3'}], 'scenes': [],"
#define MANY_INSTANCES "'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'SCALE': 2}}}"

/* An attribute that is never read, and that keeps repeated primitives from sharing one mesh. */
#define UNSHARED ", 'JOINTS_+': 0"

static void add_item(Blob *file, const char *item, size_t length, int number)
{
    for (size_t i = 0; i < length; i++) {
        char text[16] = {item[i]};
        if (item[i] == '#' || item[i] == '+')
            snprintf(text, sizeof text, "%d", number + (item[i] == '+'));
        blob_add_text(file, item[i] == '\'' ? "\"" : text);
    }
}

/* What stands between < and > is written `count` times, with a comma between if the file is JSON.
 * There # is the count so far, and + one more. Apostrophes stand for double quotes. */
static const char *write_repeats(const char *name, const char *text, int count)
{
    const bool is_json = text[0] == '{';
    Blob file = {0};
    for (bool repeats = false; *text; repeats = !repeats) {
        const size_t length = strcspn(text, "<>");
        for (int i = 0; i < (repeats ? count : 1); i++) {
            if (is_json && i > 0)
                blob_add_text(&file, ",");
            add_item(&file, text, length, i);
        }
        text += length + (text[length] != '\0');
    }
    return write_blob(name, file);
}

static void check_repeats_refused(const char *text, int count, const char *message)
{
    check_quickly_refused(try_scene, write_repeats("scene", text, count), message);
}

TEST(triangles_are_limited)
{
    check_repeats_refused(GLTF(LONG_ACCESSORS
                               "'meshes': [{'primitives': [<{'attributes': {'POSITION': 2" UNSHARED
                               "}}>]}]"),
                          193, TRIANGLES);
    check_repeats_refused(GLTF(LONG_ACCESSORS "'nodes': [<{'mesh': #}>], 'meshes': [<{'primitives':"
                                              "[{'attributes': {'POSITION': 0" UNSHARED
                                              "}, 'indices': 1,"
                                              "  'mode': 5}]}>]"),
                          65, TRIANGLES);
    check_repeats_refused("ply\nformat ascii 1.0\nelement face 268435457\n"
                          "property list uchar int vertex_indices\nend_header\n",
                          0, TRIANGLES);
}

TEST(gltf_data_may_not_be_used_without_end)
{
    static const char *const files[] = {
        GLTF(LONG_ACCESSORS "'nodes': [<{'mesh': #}>], 'meshes': [<{'primitives': [{'attributes':"
                            "  {'POSITION': 2, 'NORMAL': 2" UNSHARED "}}]}>]"),
        GLTF(LONG_ACCESSORS "'meshes': [{'primitives': [{'attributes': {'POSITION': 2},"
                            "  'targets': [<{'POSITION': 2}>]}]}]"),
        GLTF(LONG_ACCESSORS "'nodes': [<{'mesh': 0, 'weights': [1]}>], 'meshes': [{'primitives':"
                            "  [{'attributes': {'POSITION': 2}, 'targets': [{}]}]}]"),
        GLTF(LONG_ACCESSORS "'nodes': [<{'mesh': 0}>], 'animations': [{'samplers': [{'input': 1,"
                            "  'output': 2}], 'channels': [<{'sampler': 0, 'target': {'node': #,"
                            "  'path': 'scale'}}>]}]"),
        GLTF("'bufferViews': [<{'extensions': {'EXT_meshopt_compression': {'buffer': 0,"
             "  'byteLength': 1e5, 'byteStride': 16, 'count': 4e6, 'mode': 'ATTRIBUTES'}}}>]"),
        GLTF("'bufferViews': [<{'buffer': 0, 'byteOffset': #, 'byteLength': 5e7}>],"
             "'images': [<{'bufferView': #}>]"),
        GLTF(LONG_ACCESSORS
             "'materials': [<{}>], 'animations': [{'samplers': [{'input': 1, 'output': 2}],"
             "  'channels': [<{'sampler': 0, 'target': {'path': 'pointer', 'extensions':"
             "  {'KHR_animation_pointer': {'pointer': '/materials/#/emissiveFactor'}}}}>]}]"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        check_repeats_refused(files[i], 100, NUMBERS);
}

TEST(objects_are_limited_after_expansion)
{
    check_repeats_refused(GLTF(LONG_ACCESSORS "'nodes': [<{'mesh': 0, " MANY_INSTANCES "}>]"), 5,
                          OBJECTS);
    check_repeats_refused(GLTF("'scenes': [], 'nodes': [<{'mesh': 0}>], 'meshes': [{'primitives':"
                               "  [<{'attributes': {'POSITION': 0}}>]}]"),
                          4097, OBJECTS);
    check_repeats_refused("16777217\n0 0 0 1\n", 0, OBJECTS);

    write_repeats("crowd.gltf", GLTF(LONG_ACCESSORS "'nodes': [{'mesh': 0, " MANY_INSTANCES "}]"),
                  0);
    for (const char *folder = "01234"; *folder; folder++)
        scratch_path((char[]){*folder, '/', '\0'});
    check_repeats_refused("{'heliograph': 1, 'objects': [<{'model': '#/../crowd.gltf'}>]}", 5,
                          OBJECTS);
    check_repeats_refused("MATERIAL 0\n<OBJECT #\nmesh\nFILE crowd.gltf\n>", 5, OBJECTS);
    write_repeats("parts.obj", OBJ_CORNERS "<usemtl m#\nf 1 2 3\n>", 4096);
    check_repeats_refused("{'heliograph': 1, 'objects': [<{'model': 'parts.obj'}>]}", 4097,
                          OBJECTS);
}

TEST(a_full_scene_takes_no_more_objects)
{
    Scene scene = {.objects.count = MAX_OBJECTS};
    HelioError error = {0};
    const Import import = {.scene = &scene, .path = "crowd.json", .error = &error};
    CHECK(!place_object(&import, &(Placement){transform_identity(), NO_INDEX},
                        object_of_geometry(GEOMETRY_BOX, 0)));
    CHECK_CONTAINS(error.message, "crowd.json: more than 16777216 objects");
}

#define CHAIN GLTF("'nodes': [<{'children': [+]}>, {'mesh': 0}]")

TEST(nodes_form_trees_of_limited_depth)
{
    helio_scene_destroy(load_file(write_repeats("scene", CHAIN, 1023)));
    check_repeats_refused(CHAIN, 1024, "nested more than 1024 deep");
    check_repeats_refused(CHAIN, 50000, "nested more than 1024 deep");
    check_repeats_refused(GLTF("'nodes': [<{'children': [+, +]}>, {'mesh': 0}]"), 64,
                          "two parents");
    check_repeats_refused(GLTF("'nodes': [<{'children': [+]}>, {'children': [0]}]"), 9, "cycle");
    /* Even one that is not on show. */
    check_repeats_refused(GLTF("'nodes': [{'mesh': 0}, {'children': [2]}, {'children': [1]}]"), 0,
                          "nodes[1]: is in a cycle");
}

TEST(scene_files_do_not_nest)
{
    const char *message = "a scene file, where a model is needed";
    write_repeats("other", "{'heliograph': 1, 'objects': [{'model': 'scene'}]}", 0);
    check_repeats_refused("{'heliograph': 1, 'objects': [{'model': 'scene'}]}", 0, message);
    check_repeats_refused("{'heliograph': 1, 'objects': [{'model': 'other'}]}", 0, message);
    check_repeats_refused("MATERIAL 0\nOBJECT 0\nmesh\nFILE scene\n", 0, message);
    check_repeats_refused(" {'heliograph': <[>", 100000, "maximum parsing depth");
}

/* A WebP of 16,383 pixels a side, all of one colour. */
static const uint8_t plain_webp[] = {
    'R', 'I', 'F', 'F', 22, 0,    0,    0,    'W',  'E',  'B',  'P',  'V',  'P',  '8',
    'L', 10,  0,   0,   0,  0x2f, 0xfe, 0xbf, 0xff, 0x0f, 0x88, 0x88, 0xfe, 0x07, 0,
};

TEST(textures_are_limited_over_the_whole_scene)
{
    for (int i = 0; i < 33; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.webp", i);
        /* Equal images would count once, so each has a byte of its own after its end. */
        Blob file = {0};
        blob_add(&file, plain_webp, sizeof plain_webp);
        blob_add(&file, &(uint8_t){(uint8_t)i}, 1);
        write_blob(name, file);
    }
    const char *model = "mtllib maps.mtl\n" OBJ_CORNERS "<usemtl m#\nf 1 2 3\n>";
    write_repeats("maps.mtl", "<newmtl m#\nmap_Kd #.webp\n>", 33);
    check_repeats_refused(model, 33, PIXELS);
    write_repeats("maps.mtl", "<newmtl m#\nmap_Pr -mm 0.#1 0.5 0.webp\n>", 99);
    check_repeats_refused(model, 99, PIXELS);
}

TEST(files_are_limited_in_size)
{
    const char *huge = write_sparse("huge.bin", OBJ_CORNERS, (32ULL << 30) + 1);
    check_quickly_refused(try_scene, huge, "over 32 GiB");
    check_repeats_refused(GLTF("'buffers': [{'uri': 'huge.bin'}]"), 0, "over 32 GiB");
    check_repeats_refused("{'heliograph': 1, 'objects': [{'model': 'huge.bin'}]}", 0,
                          "over 32 GiB");
    check_repeats_refused(
        "{'heliograph': 1, 'render': {'resolution': [32769, 1]}, 'objects': [{'shape': 'box'}]}", 0,
        "32768");
}

TEST(headers_may_not_promise_more_than_their_files_hold)
{
    check_repeats_refused("ply\nformat binary_little_endian 1.0\nelement vertex 200000000\n"
                          "property float x\nproperty float y\nproperty float z\nend_header\n",
                          0, "vertex 1 of 200000000");
    check_repeats_refused("16777216\n0 0 0 1\n", 0, "ends after 1 of its 16777216");
    check_repeats_refused(GLTF("'accessors': [{'bufferView': 0, 'componentType': 5126,"
                               "  'count': 1e8, 'type': 'VEC3'}]"),
                          0, "of a buffer view that has 36");
    check_repeats_refused(
        GLTF("'bufferViews': [{'extensions': {'EXT_meshopt_compression': {'buffer': 0,"
             "  'byteLength': 36, 'byteStride': 12, 'count': 1e8, 'mode': 'ATTRIBUTES'}}}]"),
        0, "does not suit the mode and the length of the data");

    const float stl[35] = {[20] = 1e-38f, [24] = 1.0f}; /* The count's bits make 7,136,238. */
    check_quickly_refused(try_scene, scratch_write("model", stl, sizeof stl), "2 of 7136238");
    const uint32_t glb[] = {0x46546c67, 2, UINT32_MAX};
    check_quickly_refused(try_scene, scratch_write("model", glb, sizeof glb),
                          "of 4294967295 bytes");
}

/* The header ends with the way that triangles are coded, and counts of 2^24 in base 128. */
static void check_draco_refused(uint8_t traversal, uint32_t size, int copies, const char *message)
{
    static uint8_t data[8192] = {
        'D', 'R', 'A', 'C', 'O', 2, 2, 1, 1, [12] = 128, 128, 128, 8, 128, 128, 128, 8};
    data[11] = traversal;
    scratch_write("packed.bin", data, size);
    char text[1024];
    snprintf(text, sizeof text,
             GLTF("'buffers': [{'uri': 'packed.bin'}], 'bufferViews': [{'buffer': 0, 'byteLength':"
                  "  %u}], 'meshes': [{'primitives': [<{'attributes': {'POSITION': 0" UNSHARED
                  "}, 'extensions':"
                  "  {'KHR_draco_mesh_compression': {'bufferView': 0}}}>]}]"),
             size);
    check_repeats_refused(text, copies, message);
}

TEST(draco_headers_are_counted_and_checked)
{
    check_draco_refused(0, 8192, 1, "promises more than it can hold");
    check_draco_refused(2, 1024, 1, "promises more than it can hold");
    check_draco_refused(2, 8192, 17, TRIANGLES);
}

TEST(a_file_is_read_once_however_many_buffers_name_it)
{
    write_sparse("zeroes.bin", "", 4U << 20);
    check_repeats_refused(
        GLTF("'buffers': [<{'uri': 'zeroes.bin'}>], 'bufferViews': [<{'buffer': #, 'byteLength':"
             "  36}>], 'accessors': [<{'bufferView': #, 'componentType': 5126, 'count': 3, 'type':"
             "  'VEC3'}>], 'meshes': [{'primitives': [<{'attributes': {'POSITION': #" UNSHARED
             "}}>, 0]}]"),
        2000, "entry 2000 must be an object");
}

TEST(few_vertices_of_a_long_list_are_quickly_found)
{
    const uint32_t corners[] = {4194302, 0, 77, 77, 0, 5};
    scratch_write("corners.bin", corners, sizeof corners);
#define FAR_CORNERS(last)                                                                          \
    GLTF("'buffers': [{'uri': 'corners.bin'}], 'bufferViews': [{'buffer': 0, 'byteLength': 24}],"  \
         "'accessors': [{'componentType': 5126, 'count': 4194303, 'type': 'VEC3'},"                \
         "  {'bufferView': 0, 'componentType': 5125, 'count': 6, 'type': 'SCALAR'}],"              \
         "'meshes': [{'primitives': [<{'attributes': {'POSITION': 0" UNSHARED                      \
         "}, 'indices': 1}>" last "]}]")
    Scene *scene = load_file(write_repeats("scene", FAR_CORNERS(""), 1));
    assert_int_equal(mesh_of(scene, 0)->vertex_count, 4);
    CHECK_INDICES(mesh_of(scene, 0), 3, 0, 2, 2, 0, 1);
    helio_scene_destroy(scene);
    check_repeats_refused(FAR_CORNERS(", 0"), 5000, "entry 5000 must be an object");
}

TEST(many_materials_are_quickly_found)
{
    write_repeats("many.mtl", "<newmtl Material_#\n>", 30000);
    check_repeats_refused("mtllib many.mtl\nv nan 0 0\nv 0 0 0\n<usemtl material_#\nf 1 1 1\n>",
                          3000, "nothing to show");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_are_limited),
        cmocka_unit_test(gltf_data_may_not_be_used_without_end),
        cmocka_unit_test(objects_are_limited_after_expansion),
        cmocka_unit_test(a_full_scene_takes_no_more_objects),
        cmocka_unit_test(nodes_form_trees_of_limited_depth),
        cmocka_unit_test(scene_files_do_not_nest),
        cmocka_unit_test(textures_are_limited_over_the_whole_scene),
        cmocka_unit_test(files_are_limited_in_size),
        cmocka_unit_test(headers_may_not_promise_more_than_their_files_hold),
        cmocka_unit_test(draco_headers_are_counted_and_checked),
        cmocka_unit_test(a_file_is_read_once_however_many_buffers_name_it),
        cmocka_unit_test(few_vertices_of_a_long_list_are_quickly_found),
        cmocka_unit_test(many_materials_are_quickly_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
