/* Choices within a glTF file, and the extensions that are not about materials. */
#include "import/draco_squares.h"
#include "import/gltf_files.h"

#include <meshoptimizer.h>

TEST(a_scene_is_chosen_by_name_or_number)
{
    Arrays arrays = triangle_and_times();
    const char *path = write_glb(
        &arrays,
        "'nodes':[{'mesh':0},{'mesh':0},{'mesh':0}],'scene':1,"
        "'scenes':[{'name':'2','nodes':[0]},{'nodes':[0,1]},{'name':'All','nodes':[0,1,2]}]");
    static const struct {
        const char *choice;
        size_t objects;
    } cases[] = {{NULL, 2}, {"0", 1}, {"All", 3}, {"2", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_choosing(path, (HelioLoadOptions){.scene = cases[i].choice});
        assert_int_equal(scene->objects.count, cases[i].objects);
        assert_string_equal(helio_scene_list(scene, HELIO_SCENE_SCENES, 2), "All");
        helio_scene_destroy(scene);
    }
    check_choice_refused(path, (HelioLoadOptions){.scene = "-1"}, HELIO_BAD_ARGUMENT,
                         "the file has 0 \"2\", 1, 2 \"All\"");
    check_choice_refused(path, (HelioLoadOptions){.variant = "0"}, HELIO_BAD_ARGUMENT,
                         "the file has none");
    check_choice_refused(scratch_write_text("plain.obj", OBJ_CORNERS "f 1 2 3\n"),
                         (HelioLoadOptions){.animation = "Run"}, HELIO_BAD_ARGUMENT, "only glTF");
}

TEST(a_variant_replaces_the_materials_that_it_maps)
{
    Arrays arrays = triangle_and_times();
    const char *path = write_glb(
        &arrays,
        "'materials':[{'name':'own'},{'name':'red'}],'extensions':{'KHR_materials_variants':"
        "{'variants':[{'name':'Plain'},{'name':'Ruby'}]}},'meshes':[{'primitives':[{"
        "'attributes':{'POSITION':0},'material':0,'extensions':{'KHR_materials_variants':"
        "{'mappings':[{'material':1,'variants':[1]}]}}}]}]");
    static const char *const cases[][2] = {{NULL, "own"}, {"Plain", "own"}, {"Ruby", "red"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_choosing(path, (HelioLoadOptions){.variant = cases[i][0]});
        assert_string_equal(material_of(scene, 0)->name, cases[i][1]);
        assert_string_equal(helio_scene_list(scene, HELIO_SCENE_VARIANTS, 1), "Ruby");
        helio_scene_destroy(scene);
    }
}

#define LIGHT(index) "'KHR_lights_punctual':{'light':" #index "}"
#define LIGHTS(list) "'extensions':{'KHR_lights_punctual':{'lights':[" list "]}}"

TEST(lights_keep_their_units_under_any_scale)
{
    Arrays arrays = triangle_and_times();
    Scene *scene = load_glb(
        &arrays, "'nodes':[{'mesh':0,'scale':[9,9,9],'translation':[1,2,3],'extensions':{" LIGHT(
                     0) "}},"
                        "{'rotation':[-1,0,0,1],'extensions':{" LIGHT(1) "}}]," LIGHTS(
                            "{'type':'spot','color':[1,0.5,0],'intensity':100,'range':2,"
                            "'spot':{'innerConeAngle':0.5235987756}},{'type':'directional'}"));
    const Light *lights = scene->lights.items;
    CHECK(scene->lights.count == 2 && helio_scene_settings(scene).render.meters_exposure);
    CHECK(lights[0].kind == LIGHT_SPOT && lights[1].kind == LIGHT_DIRECTIONAL);
    CHECK_XYZ(lights[0].intensity, 100, 50, 0);
    CHECK_XYZ(lights[0].position, 1, 2, 3);
    CHECK_XYZ(lights[0].direction, 0, 0, -1);
    CHECK(lights[0].inner_cone_degrees == 30.0f && lights[0].outer_cone_degrees == 45.0f);
    CHECK_XYZ(lights[1].intensity, 1, 1, 1);
    CHECK_XYZ(lights[1].direction, 0, -1, 0);
    helio_scene_destroy(scene);
    check_scene_refused(GLTF("'nodes':[{'extensions':{" LIGHT(0) "}}]"),
                        "light: must be the index");
    check_scene_refused(GLTF("'nodes':[{'extensions':{" LIGHT(0) "}}]," LIGHTS("{'type':'area'}")),
                        "lights[0].type: must be");
}

TEST(a_hidden_node_hides_the_meshes_and_lights_below_it_but_not_cameras)
{
    Arrays arrays = triangle_and_times();
    Scene *scene = load_glb(
        &arrays, "'nodes':[{'mesh':0},{'children':[2],'extensions':{'KHR_node_visibility':{'"
                 "visible':false}}},"
                 "{'mesh':0,'camera':0,'extensions':{'KHR_node_visibility':{'visible':true}," LIGHT(
                     0) "}}],"
                        "'cameras':[{'type':'perspective','perspective':{'yfov':1}}]," LIGHTS(
                            "{'type':'point'}"));
    CHECK(scene->objects.count == 1 && scene->lights.count == 0 && scene->cameras.count == 1);
    helio_scene_destroy(scene);
}

#define INSTANCES(attributes)                                                                      \
    "'nodes':[{'mesh':0,'scale':[2,2,2],'extensions':"                                             \
    "{'EXT_mesh_gpu_instancing':{'attributes':{" attributes "}}}}]"

TEST(instances_lie_within_their_moving_node)
{
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 1, 0, 0, 5);
    ADD_ARRAY(&arrays, "VEC4", int8_t, INT8, true, 0, 0, 0, 127, 0, 0, 90, 90);
    ADD_FLOATS(&arrays, "VEC3", 1, 1, 1, 3, 1, 1);
    Scene *scene = load_glb(
        &arrays,
        INSTANCES("'TRANSLATION':2,'ROTATION':3,'SCALE':4,'_ID':0") ",'animations':[" ANIMATION(
            0, "translation", 2, "LINEAR") "]");
    assert_int_equal(scene->objects.count, 2);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 2.0), 2, 0, 5);
    CHECK_XYZ(posed_vertex(scene, 1, 1, 2.0), 0, 6, 13);
    helio_scene_destroy(scene);
    arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 1, 1, 1);
    check_glb_refused(&arrays, INSTANCES("'TRANSLATION':0,'SCALE':2"),
                      "has 1 elements for 3 instances");
}

TEST(a_hundred_thousand_instances_share_one_mesh)
{
    Arrays arrays = triangle_and_times();
    blob_add_text(&arrays.accessors, ",{'componentType':5126,'count':100000,'type':'VEC3'}");
    Scene *scene = load_glb(&arrays, INSTANCES("'TRANSLATION':2"));
    CHECK(scene->objects.count == 100000 && scene->meshes.count == 1 && scene->tracks.count == 0);
    helio_scene_destroy(scene);
}

/* Adds a view whose own buffer, number 1, is a placeholder or the fallback. */
static void add_meshopt_view(Arrays *arrays, const char *prefix, const char *fields,
                             const uint8_t *packed, size_t size)
{
    CHECK(size > 0);
    char text[320];
    snprintf(text, sizeof text,
             "%s{'buffer':1,'byteLength':36,'extensions':{'%s_meshopt_compression':"
             "{'buffer':0,'byteOffset':%zu,'byteLength':%zu,%s}}}",
             arrays->count++ > 0 ? "," : "", prefix, arrays->binary.count, size, fields);
    blob_add_text(&arrays->views, text);
    blob_add(&arrays->binary, packed, size);
}

static void add_meshopt_attribute(Arrays *arrays, const char *filter, const void *data,
                                  size_t stride)
{
    uint8_t packed[512];
    char fields[128];
    snprintf(fields, sizeof fields, "'mode':'ATTRIBUTES','count':3,'byteStride':%zu,'filter':'%s'",
             stride, filter);
    add_meshopt_view(arrays, "EXT", fields, packed,
                     meshopt_encodeVertexBuffer(packed, sizeof packed, data, 3, stride));
}

TEST(meshopt_decodes_every_mode_and_filter)
{
    Arrays arrays = {0};
    uint32_t filtered[9];
    meshopt_encodeFilterExp(filtered, 3, 12, 12, (float[]){0, 0, 0, 1.5f, 0, 0, 0, -40, 0});
    add_meshopt_attribute(&arrays, "EXPONENTIAL", filtered, 12);
    meshopt_encodeFilterOct(filtered, 3, 8, 12, (float[]){0, 0, -1, 1, 1, 0, 0, -1, 0, 1, 0, 1});
    add_meshopt_attribute(&arrays, "OCTAHEDRAL", filtered, 8);
    meshopt_encodeFilterQuat(filtered, 3, 8, 12, (float[]){0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 0});
    add_meshopt_attribute(&arrays, "QUATERNION", filtered, 8);
    uint8_t packed[64];
    add_meshopt_view(&arrays, "EXT", "'mode':'TRIANGLES','count':3,'byteStride':2", packed,
                     meshopt_encodeIndexBuffer(packed, sizeof packed, (unsigned[]){0, 1, 2}, 3));
    add_meshopt_view(&arrays, "KHR", "'mode':'INDICES','count':3,'byteStride':4", packed,
                     meshopt_encodeIndexSequence(packed, sizeof packed, (unsigned[]){2, 1, 0}, 3));
    Scene *scene = load_glb(
        &arrays,
        "'extensionsRequired':['EXT_meshopt_compression','KHR_meshopt_compression'],"
        "'buffers':[{},{'byteLength':99}],'accessors':["
        "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':1,'componentType':5122,'count':3,'type':'VEC4','normalized':true},"
        "{'bufferView':2,'componentType':5122,'count':3,'type':'VEC4','normalized':true},"
        "{'bufferView':3,'componentType':5123,'count':3,'type':'SCALAR'},"
        "{'bufferView':4,'componentType':5125,'count':3,'type':'SCALAR'}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':0,'TANGENT':1},'indices':3},"
        "{'attributes':{'POSITION':0},'indices':4}]}]," INSTANCES("'ROTATION':2"));
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2);
    CHECK_INDICES(mesh_of(scene, 3), 2, 1, 0);
    CHECK_XYZ(mesh_of(scene, 0)->positions[2], 0, -40, 0);
    CHECK_XYZ(mesh_of(scene, 0)->tangents[0], 0, 0, -1);
    CHECK_XYZ(mesh_of(scene, 0)->tangents[1], 1, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 1, 1, 0.0), -3, 0, 0);
    helio_scene_destroy(scene);
}

#define ONE_MESHOPT_VIEW(fallback)                                                                 \
    "'buffers':[{},{" fallback "}],"                                                               \
    "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}]"
#define POSITIONS "'mode':'ATTRIBUTES','count':3,'byteStride':12"

TEST(newer_meshopt_data_needs_its_fallback_and_damaged_data_is_refused)
{
    static const struct {
        uint8_t header;
        const char *fields, *message;
    } cases[] = {
        {0xa1, POSITIONS, "version 1 of the attribute codec is not supported"},
        {0xa0, POSITIONS ",'filter':'COLOR'", "its filter is not supported"},
        {0xa0, POSITIONS, "is damaged"},
        {0xa0, POSITIONS ",'filter':'QUATERNION'", "byteStride: does not suit"},
        {0xa0, POSITIONS ",'byteStride':260", "byteStride: does not suit"},
        {0xa0, POSITIONS ",'count':1e9", "count: does not suit"},
        {0xe1, "'mode':'TRIANGLES','count':4,'byteStride':2", "count: does not suit"},
        {0xa0, POSITIONS ",'mode':'ZIP'", "mode: must be"},
        {0xa0, POSITIONS ",'byteLength':9", "ends at byte 9"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arrays arrays = {0};
        add_meshopt_view(&arrays, "KHR", cases[i].fields, (uint8_t[8]){cases[i].header}, 8);
        check_glb_refused(&arrays, ONE_MESHOPT_VIEW(""), cases[i].message);
    }
    scratch_write("fallback.bin", (float[]){0, 0, 0, 7, 0, 0, 0, 1, 0}, 36);
    Arrays arrays = {0};
    add_meshopt_view(&arrays, "KHR", POSITIONS, (uint8_t[8]){0xa1}, 8);
    Scene *scene = load_glb(&arrays, ONE_MESHOPT_VIEW("'uri':'fallback.bin'"));
    CHECK_XYZ(mesh_of(scene, 0)->positions[1], 7, 0, 0);
    helio_scene_destroy(scene);
}

TEST(a_draco_mesh_takes_its_skin)
{
    Arrays arrays = {0};
    add_view(&arrays, edgebreaker_square, sizeof edgebreaker_square);
    Scene *scene = load_glb(&arrays, DRACO_SQUARE("", ""));
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK(mesh->triangle_count == 2 && mesh->vertex_count == 4);
    for (size_t triangle = 0; triangle < 2; triangle++) {
        const uint32_t *corners = &mesh->indices[3 * triangle];
        const Point first = posed_vertex(scene, 0, corners[0], 0.0);
        CHECK_XYZ(point_cross(point_sub(posed_vertex(scene, 0, corners[1], 0.0), first),
                              point_sub(posed_vertex(scene, 0, corners[2], 0.0), first)),
                  0, -2, 1);
    }
    helio_scene_destroy(scene);
}

TEST(a_draco_mesh_takes_uncompressed_morph_targets)
{
    Arrays arrays = {0};
    add_view(&arrays, sequential_square, sizeof sequential_square);
    add_view(&arrays, (float[]){[9] = 5, [11] = 0}, 48);
    Scene *scene = load_glb(
        &arrays, DRACO_SQUARE(",{'bufferView':1,'componentType':5126,'count':4,'type':'VEC3'}",
                              "'targets':[{'POSITION':3}],"));
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2, 2, 1, 3);
    CHECK_XYZ(posed_vertex(scene, 0, 3, 0.0), 6, 1, 2);
    helio_scene_destroy(scene);
}

TEST(damaged_draco_data_is_refused)
{
    for (size_t size = 1; size < sizeof edgebreaker_square; size++) {
        Arrays arrays = {0};
        add_view(&arrays, edgebreaker_square, size);
        check_glb_refused(&arrays, DRACO_SQUARE("", ""), "cannot decode the Draco data");
    }
    Arrays arrays = {0};
    add_view(&arrays, sequential_square, sizeof sequential_square);
    memcpy(&arrays.binary.items[11], (uint8_t[]){0xff, 0xff, 0xff, 0x7f}, 4); /* The triangles. */
    check_glb_refused(&arrays, DRACO_SQUARE("", ""), "promises more than it can hold");
}

TEST(cesium_rtc_moves_the_model_in_the_earths_axes)
{
    Scene *scene = load_scene_text(
        GLTF("'extensionsRequired':['CESIUM_RTC'],'nodes':[{'mesh':0,'scale':[0.001,1,1]}],"
             "'extensions':{'CESIUM_RTC':{'center':[4000000.125,1000000,4800000]}}"),
        NULL);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 4000000.126, 4800000, -1000000);
    CHECK_XYZ(posed_vertex(scene, 0, 2, 0.0), 4000000.125, 4800001, -1000000);
    helio_scene_destroy(scene);
}

TEST(vrm_avatars_face_the_front)
{
    Scene *scene = load_scene_text(
        GLTF("'extensionsUsed':['VRM'],'nodes':[{'mesh':0,'translation':[0,0,-1]}],'extensions':"
             "{'VRM':{'specVersion':'0.0','meta':{'texture':-1},'humanoid':[{'node':-1}]}}"),
        NULL);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), -1, 0, 1);
    CHECK(scene->change_since_v1);
    helio_scene_destroy(scene);
    scene = load_scene_text(GLTF("'extensionsUsed':['VRMC_vrm','VRMC_materials_mtoon'],"
                                 "'extensionsRequired':['VRMC_vrm'],'extensions':{'VRMC_vrm':{}}"),
                            NULL);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 1, 0, 0);
    CHECK(!scene->change_since_v1);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_is_chosen_by_name_or_number),
        cmocka_unit_test(a_variant_replaces_the_materials_that_it_maps),
        cmocka_unit_test(lights_keep_their_units_under_any_scale),
        cmocka_unit_test(a_hidden_node_hides_the_meshes_and_lights_below_it_but_not_cameras),
        cmocka_unit_test(instances_lie_within_their_moving_node),
        cmocka_unit_test(a_hundred_thousand_instances_share_one_mesh),
        cmocka_unit_test(meshopt_decodes_every_mode_and_filter),
        cmocka_unit_test(newer_meshopt_data_needs_its_fallback_and_damaged_data_is_refused),
        cmocka_unit_test(a_draco_mesh_takes_its_skin),
        cmocka_unit_test(a_draco_mesh_takes_uncompressed_morph_targets),
        cmocka_unit_test(damaged_draco_data_is_refused),
        cmocka_unit_test(cesium_rtc_moves_the_model_in_the_earths_axes),
        cmocka_unit_test(vrm_avatars_face_the_front),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
