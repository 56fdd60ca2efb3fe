/* glTF containers, accessors, primitives, nodes and cameras. */
#include "import/model_files.h"

#define GLB_BUFFER "'buffers': [{}]"
#define FOUR_POINTS                                                                                \
    GLB_BUFFER ", 'bufferViews': [{'buffer': 0, 'byteLength': 48}],"                               \
               "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4,"                \
               "  'type': 'VEC3'}]"

static const float square_corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};

TEST(a_data_uri_holds_a_triangle)
{
    Scene *scene = load_scene_text(GLTF("'scene': 0"), NULL);
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_INDICES(mesh, 0, 1, 2);
    CHECK_XYZ(mesh->positions[1], 1, 0, 0);
    CHECK_XYZ(mesh->positions[2], 0, 1, 0);
    CHECK(!mesh->normals && !mesh->uvs[0] && !mesh->tangents && !mesh->colors);
    CHECK(material_of(scene, 0)->metallic == 1.0f && material_of(scene, 0)->roughness == 1.0f);
    helio_scene_destroy(scene);
}

TEST(file_names_may_be_percent_encoded_or_not)
{
    const char *path = scratch_write("caf\xc3\xa9 1.bin", square_corners, 36);
    Scene *scene = load_scene_text(GLTF("'buffers': [{'uri': 'caf%C3%A9%201.bin'}]"), NULL);
    assert_int_equal(scene->files.count, 2);
    assert_string_equal(scene->files.items[1].path, path);
    helio_scene_destroy(scene);
    scratch_write("100%25.bin", square_corners, 36);
    check_loads(GLTF("'buffers': [{'uri': '100%25.bin'}]"), NULL);
}

TEST(interleaved_quantized_attributes_are_decoded)
{
    const struct {
        int16_t position[4];
        int8_t normal[4], tangent[4];
        uint16_t uv[2];
        uint8_t color[4];
    } vertices[3] = {
        [1] = {{-300, 2, 7}, {-128, 127, 0}, {127, 0, 0, -127}, {65535, 13107}, {255, 51, 0, 9}}};
    Scene *scene = load_blob(make_glb(
        GLTF(GLB_BUFFER
             ", 'extensionsRequired': ['KHR_mesh_quantization'],"
             "'bufferViews': [{'buffer': 0, 'byteLength': 72, 'byteStride': 24}],"
             "'meshes': [{'primitives': [{'attributes':"
             "  {'POSITION': 0, 'NORMAL': 1, 'TANGENT': 2, 'TEXCOORD_0': 3, 'COLOR_0': 4}}]}],"
             "'accessors': [{'bufferView': 0, 'componentType': 5122, 'count': 3, 'type': 'VEC3'},"
             "  {'bufferView': 0, 'byteOffset': 8, 'componentType': 5120, 'normalized': true,"
             "   'count': 3, 'type': 'VEC3'},"
             "  {'bufferView': 0, 'byteOffset': 12, 'componentType': 5120, 'normalized': true,"
             "   'count': 3, 'type': 'VEC4'},"
             "  {'bufferView': 0, 'byteOffset': 16, 'componentType': 5123, 'normalized': true,"
             "   'count': 3, 'type': 'VEC2'},"
             "  {'bufferView': 0, 'byteOffset': 20, 'componentType': 5121, 'normalized': true,"
             "   'count': 3, 'type': 'VEC3'}]"),
        vertices, sizeof vertices));
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_XYZ(mesh->positions[1], -300, 2, 7);
    CHECK_XYZ(mesh->normals[1], -1, 1, 0);
    CHECK_XYZ(mesh->tangents[1], 1, 0, 0);
    CHECK_UV(mesh->uvs[0][1], 1, 0.2);
    CHECK_XYZ(mesh->colors[1], 1, 0.2, 0);
    CHECK(mesh->tangents[1].w == -1.0f && mesh->colors[1].w == 1.0f);
    helio_scene_destroy(scene);
}

#define SPARSE(base)                                                                               \
    GLTF(GLB_BUFFER                                                                                \
         ", 'bufferViews': [{'buffer': 0, 'byteLength': 64}],"                                     \
         "'accessors': [{" base "'componentType': 5126, 'count': 3, 'type': 'VEC3', 'sparse':"     \
         "  {'count': 2, 'indices': {'bufferView': 0, 'byteOffset': 60, 'componentType': 5123},"   \
         "   'values': {'bufferView': 0, 'byteOffset': 36}}}]")

TEST(sparse_values_replace_data_or_zeroes)
{
    const struct {
        float base[9], values[6];
        uint16_t indices[2];
    } data = {{1, 1, 1, 2, 2, 2, 3, 3, 3}, {4, 5, 6, 7, 8, 9}, {0, 2}};
    const char *documents[] = {SPARSE(""), SPARSE("'bufferView': 0,")};
    for (int has_base = 0; has_base < 2; has_base++) {
        Scene *scene = load_blob(make_glb(documents[has_base], &data, sizeof data));
        const Vec3 *positions = mesh_of(scene, 0)->positions;
        CHECK_XYZ(positions[0], 4, 5, 6);
        CHECK_XYZ(positions[1], 2 * has_base, 2 * has_base, 2 * has_base);
        CHECK_XYZ(positions[2], 7, 8, 9);
        helio_scene_destroy(scene);
    }
}

TEST(strips_and_fans_keep_their_winding)
{
    Scene *scene =
        load_blob(make_glb(GLTF(FOUR_POINTS ", 'meshes': [{'primitives': ["
                                            "  {'attributes': {'POSITION': 0}, 'mode': 5},"
                                            "  {'attributes': {'POSITION': 0}, 'mode': 6}]}]"),
                           square_corners, sizeof square_corners));
    assert_int_equal(scene->objects.count, 2);
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2, 1, 3, 2);
    CHECK_INDICES(mesh_of(scene, 1), 1, 2, 0, 2, 3, 0);
    helio_scene_destroy(scene);
}

TEST(unused_and_infinite_vertices_leave_no_trace)
{
    const struct {
        float positions[15];
        uint8_t indices[8];
    } data = {{9, 9, 9, 1, 0, 0, 2, 0, 0, NAN, 0, 0, 4, 1, 0}, {1, 2, 3, 4, 1, 2}};
    Scene *scene = load_blob(make_glb(
        GLTF(GLB_BUFFER
             ", 'bufferViews': [{'buffer': 0, 'byteLength': 68}],"
             "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}],"
             "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 5, 'type': 'VEC3'},"
             "  {'bufferView': 0, 'byteOffset': 60, 'componentType': 5121, 'count': 6,"
             "   'type': 'SCALAR'}]"),
        &data, sizeof data));
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_INDICES(mesh, 3, 0, 1);
    CHECK_XYZ(mesh->positions[0], 1, 0, 0);
    CHECK_XYZ(mesh->positions[2], 0, 0, 0);
    check_warned(scene, "not finite");
    helio_scene_destroy(scene);
}

TEST(nodes_compose_in_double_and_share_meshes)
{
    Scene *scene = load_scene_text(
        GLTF("'scene': 1, 'scenes': [{'nodes': [3]}, {'nodes': [0]}], 'nodes': ["
             "  {'translation': [1e9, 0, 0], 'rotation': [0, 0, 1, 1], 'scale': [2, 2, 2],"
             "   'children': [1, 2]},"
             "  {'mesh': 0, 'translation': [0, 0.125, 0]},"
             "  {'mesh': 0, 'matrix': [-1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,3,1]}, {'mesh': 0}]"),
        NULL);
    CHECK(scene->objects.count == 2 && scene->meshes.count == 1);
    CHECK_XYZ(world_point(scene, 0, 0.0, (Point){1, 0, 0}), 1e9 - 0.25, 2, 0);
    CHECK_XYZ(world_point(scene, 1, 0.0, (Point){1, 0, 0}), 1e9, -2, 6);
    helio_scene_destroy(scene);
}

TEST(without_scenes_every_tree_is_shown)
{
    Scene *scene = load_scene_text(
        GLTF("'scenes': [], 'nodes': [{'mesh': 0}, {'children': [0], 'translation': [0, 0, 4]}]"),
        NULL);
    assert_int_equal(scene->objects.count, 1);
    CHECK_XYZ(world_point(scene, 0, 0.0, (Point){0}), 0, 0, 4);
    helio_scene_destroy(scene);
}

TEST(cameras_come_in_the_order_of_their_list)
{
    Scene *scene = load_scene_text(
        GLTF("'scenes': [{'nodes': [0, 1]}], 'nodes': [{'mesh': 0, 'camera': 1, 'name': 'Plan'},"
             "  {'camera': 0, 'translation': [1, 2, 3], 'rotation': [0, 1, 0, 1],"
             "   'scale': [5, 5, 5]}],"
             "'cameras': [{'name': 'Side', 'type': 'perspective', 'perspective': {'yfov': 0.5}},"
             "  {'type': 'orthographic', 'orthographic': {'xmag': 9, 'ymag': 1.5}}]"),
        NULL);
    assert_int_equal(scene->cameras.count, 2);
    const Camera *cameras = scene->cameras.items;
    assert_string_equal(cameras[0].name, "Side");
    CHECK_NEAR(cameras[0].fov_degrees, 28.6478898, 1e-6);
    CHECK_XYZ(cameras[0].keys.items->eye, 1, 2, 3);
    CHECK_XYZ(cameras[0].keys.items->look_at, 0.5, 2, 3); /* As deep as the middle. */
    CHECK_XYZ(cameras[0].keys.items->up, 0, 1, 0);
    assert_string_equal(cameras[1].name, "Plan");
    CHECK(cameras[0].orthographic_height == 0.0 && cameras[1].orthographic_height == 3.0);
    helio_scene_destroy(scene);
}

TEST(what_is_not_supported_is_named)
{
    check_scene_refused(GLTF("'extensionsRequired': ['ACME_warp']"), "ACME_warp is not supported");
    check_loads(GLTF("'extensionsUsed': ['KHR_materials_ior', 'ACME_warp']"), "ACME_warp");
    check_loads(GLTF("'nodes': [{'mesh': 0, 'camera': 0}], 'cameras': [{}]"), "skipped cameras[0]");
    check_scene_refused(GLTF("'asset': {'version': '1.0'}"), "glTF 1 is not supported");
}

#define PRIMITIVE(fields) GLTF("'meshes': [{'primitives': [{" fields "}]}]")
#define ACCESSOR(fields)                                                                           \
    GLTF("'accessors': [{'componentType': 5126, 'count': 3, 'type': 'VEC3', " fields "}]")

TEST(faults_name_their_json_path)
{
    static const char *const cases[][2] = {
        {GLTF("'nodes': [{'mesh': 1}]"), "nodes[0].mesh: there is no meshes[1]"},
        {GLTF("'nodes': [{'children': [1]}, {'children': [0]}]"), "nodes[0]: is in a cycle"},
        {GLTF("'nodes': [{'mesh': 0, 'scale': [1, 1]}]"), "nodes[0].scale: must be 3"},
        {GLTF("'nodes': [7]"), "nodes: entry 0 must be an object"},
        {GLTF("'buffers': [{'uri': 'gone.bin'}]"), "buffers[0].uri: cannot find \"gone.bin\""},
        {GLTF("'buffers': [{'uri': 'data:;base64,AA*A'}]"), "not valid base64"},
        {GLTF("'buffers': [{'uri': 'data:,ab', 'byteLength': 36}]"), "cut short at 2 of 36"},
        {GLTF("'bufferViews': [{'buffer': 0, 'byteLength': 37}]"), "bufferViews[0]: ends at"},
        {ACCESSOR("'bufferView': 0, 'byteOffset': 4"), "accessors[0]: ends at byte 40"},
        {ACCESSOR("'bufferView': 0, 'type': 'VEC2'"), "accessors[0].type: does not suit POSITION"},
        {ACCESSOR("'count': 100000000"), "accessors[0].count: must be at most"},
        {PRIMITIVE("'attributes': {'POSITION': -2}"), "primitives[0].attributes.POSITION: must"},
        {PRIMITIVE("'attributes': {'NORMAL': 0}"), "nothing to show"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_refused(cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_data_uri_holds_a_triangle),
        cmocka_unit_test(file_names_may_be_percent_encoded_or_not),
        cmocka_unit_test(interleaved_quantized_attributes_are_decoded),
        cmocka_unit_test(sparse_values_replace_data_or_zeroes),
        cmocka_unit_test(strips_and_fans_keep_their_winding),
        cmocka_unit_test(unused_and_infinite_vertices_leave_no_trace),
        cmocka_unit_test(nodes_compose_in_double_and_share_meshes),
        cmocka_unit_test(without_scenes_every_tree_is_shown),
        cmocka_unit_test(cameras_come_in_the_order_of_their_list),
        cmocka_unit_test(what_is_not_supported_is_named),
        cmocka_unit_test(faults_name_their_json_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
