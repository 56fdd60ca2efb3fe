/* Primitives and images that are made of the same data are stored once. */
#include "import/draco_squares.h"
#include "import/gltf_files.h"

#define MESH(fields) "{'primitives':[{" fields "}]}"
#define POSITION(index) "'attributes':{'POSITION':" #index "}"
#define TWO_MESHES(first, second)                                                                  \
    "'nodes':[{'mesh':0},{'mesh':1}],'meshes':[" MESH(first) "," MESH(second) "]"
#define VEC3(fields) "{'componentType':5126,'count':3,'type':'VEC3'," fields "}"

static size_t count_meshes(const char *fields)
{
    Arrays arrays = {0};
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 2, 1, 0, 2, 2, 0);
    ADD_ARRAY(&arrays, "SCALAR", uint8_t, UINT8, false, 0, 1, 2);
    Scene *scene = load_glb(&arrays, fields);
    const size_t count = scene->meshes.count;
    assert_int_equal(scene->objects.count, 2);
    helio_scene_destroy(scene);
    return count;
}

/* The first mesh has the second to fourth vertices. */
#define AGAINST(view, accessor)                                                                    \
    TWO_MESHES(POSITION(0), POSITION(1))                                                           \
    ",'bufferViews':[{'buffer':0,'byteLength':72},{'buffer':0," view "}],"                         \
    "'accessors':[" VEC3("'bufferView':0,'byteOffset':12") "," VEC3("'bufferView':1" accessor) "]"

TEST(only_primitives_with_the_same_data_share_a_mesh)
{
    static const struct {
        const char *fields;
        size_t meshes;
    } cases[] = {
        {TWO_MESHES(POSITION(0), POSITION(0) ",'mode':4"), 1},
        {TWO_MESHES("'attributes':{'POSITION':0,'NORMAL':0}",
                    "'attributes':{'NORMAL':0,'_BATCHID':1,'POSITION':0}"),
         1},
        {AGAINST("'byteOffset':12,'byteLength':36", ""), 1},
        {AGAINST("'byteOffset':4,'byteLength':48,'byteStride':12", ",'byteOffset':8"), 1},
        {AGAINST("'byteOffset':12,'byteLength':60,'byteStride':24", ""), 2},
        {AGAINST("'byteOffset':12,'byteLength':60", ",'byteOffset':12"), 2},
        {AGAINST("'byteOffset':12,'byteLength':60", ",'count':4"), 2},
        {AGAINST("'byteOffset':12,'byteLength':60", ",'componentType':5123"), 2},
        {TWO_MESHES(POSITION(0), POSITION(0) ",'mode':5"), 2},
        {TWO_MESHES(POSITION(0), POSITION(0) ",'indices':1"), 2},
        {TWO_MESHES("'attributes':{'POSITION':0,'NORMAL':0}",
                    "'attributes':{'POSITION':0,'COLOR_0':0}"),
         2},
        {TWO_MESHES(POSITION(0) ",'targets':[{},{'POSITION':0}]",
                    POSITION(0) ",'targets':[{'POSITION':0},{}]"),
         2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_MESSAGE(count_meshes(cases[i].fields) == cases[i].meshes, "%s", cases[i].fields);
}

TEST(a_shared_mesh_has_the_uv_sets_of_all_its_materials)
{
    write_pixel_image("map.png", 1, 2, 3);
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC2", 0, 0, 0.5f, 0.25f, 0, 1);
#define UVS "'attributes':{'POSITION':0,'TEXCOORD_1':2,'TEXCOORD_2':2}"
    Scene *scene = load_glb(
        &arrays,
        TWO_MESHES(UVS ",'material':0",
                   UVS ",'material':1") ",'materials':[{'name':'plain'},{'name':'mapped','"
                                        "normalTexture':{'index':0,'texCoord':1}}],"
                                        "'textures':[{'source':0}],'images':[{'uri':'map.png'}]");
    assert_int_equal(scene->meshes.count, 1);
    assert_string_equal(material_of(scene, 0)->name, "plain");
    assert_string_equal(material_of(scene, 1)->name, "mapped");
    CHECK_UV(mesh_of(scene, 1)->uvs[1][1], 0.5, 0.25);
    CHECK(!mesh_of(scene, 1)->uvs[2]);
    helio_scene_destroy(scene);
}

TEST(meshes_that_share_data_keep_their_own_weights)
{
    Arrays arrays = triangle_and_times();
#define MORPH(weight)                                                                              \
    "{'weights':[" #weight "],'primitives':[{" POSITION(0) ",'targets':[{'POSITION':0}]}]}"
    Scene *scene =
        load_glb(&arrays, "'nodes':[{'mesh':0},{'mesh':1}],'meshes':[" MORPH(1) "," MORPH(2) "]");
    CHECK(scene->meshes.count == 1 && scene->rigs.count == 1);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 2, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 1, 1, 0.0), 3, 0, 0);
    helio_scene_destroy(scene);
}

TEST(draco_data_is_decoded_and_skinned_once)
{
    Arrays arrays = {0};
    add_view(&arrays, edgebreaker_square, sizeof edgebreaker_square);
#define IDS "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}"
#define PACKED IDS ",'extensions':{'KHR_draco_mesh_compression':{'bufferView':0," IDS "}}"
    Scene *scene =
        load_glb(&arrays, DRACO_SQUARE("", "") "," TWO_MESHES(
                              PACKED, PACKED) ",'nodes':[{'mesh':0,'skin':0},{'mesh':1,'skin':0}]");
    CHECK(scene->objects.count == 2 && scene->meshes.count == 1 && scene->deformers.count == 1);
    helio_scene_destroy(scene);
}

TEST(shared_data_counts_once_against_the_limits)
{
    Blob fields = {0}; /* These would be 300 million triangles, and 2 billion numbers. */
    blob_add_text(&fields, "'accessors':[{'componentType':5126,'count':300000,'type':'VEC3'}],"
                           "'meshes':[{'primitives':[{" POSITION(0) "}");
    for (int i = 1; i < 3000; i++)
        blob_add_text(&fields, ",{" POSITION(0) "}");
    blob_add(&fields, "]}]", 4);
    Arrays arrays = triangle_and_times();
    Scene *scene = load_glb(&arrays, (const char *)fields.items);
    CHECK(scene->objects.count == 3000 && scene->meshes.count == 1);
    helio_scene_destroy(scene);
    array_free(&fields);
}

TEST(images_on_the_same_bytes_are_one_image)
{
    Arrays arrays = triangle_and_times();
    add_view(&arrays, "P6 1 1 255 abc", 14);
    add_view(&arrays, "P6 1 1 255 xyz", 14);
    blob_add_text(&arrays.views, ",{'buffer':0,'byteOffset':44,'byteLength':14}");
    Scene *scene = load_file(write_glb(
        &arrays,
        "'meshes':[" MESH(POSITION(
            0) ",'material':0") "],'materials':[{'normalTexture':{'index':0},"
                                "'pbrMetallicRoughness':{'baseColorTexture':{'index':1},'"
                                "metallicRoughnessTexture':{'index':2}}}],"
                                "'textures':[{'source':0},{'source':1},{'source':2}],"
                                "'images':[{'bufferView':2},{'bufferView':3},{'bufferView':4}]"));
    assert_int_equal(scene->images.count, 2);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 'x');
    assert_int_equal(red_of(scene, 0, SLOT_METALLIC_ROUGHNESS), 'a');
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_primitives_with_the_same_data_share_a_mesh),
        cmocka_unit_test(a_shared_mesh_has_the_uv_sets_of_all_its_materials),
        cmocka_unit_test(meshes_that_share_data_keep_their_own_weights),
        cmocka_unit_test(draco_data_is_decoded_and_skinned_once),
        cmocka_unit_test(shared_data_counts_once_against_the_limits),
        cmocka_unit_test(images_on_the_same_bytes_are_one_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
