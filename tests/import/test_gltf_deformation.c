/* glTF skins and morph targets. */
#include "import/gltf_files.h"

#define SKINNED_MESH                                                                               \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3,"             \
    "'NORMAL':4,'TANGENT':5}}]}],"

/* Vertex 0 follows joint 0, vertex 1 joint 1, and vertex 2 both alike. */
static Arrays skinned_triangle(void)
{
    Arrays arrays = triangle_and_times();
    ADD_ARRAY(&arrays, "VEC4", uint8_t, UINT8, false, 0, 255, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0);
    ADD_FLOATS(&arrays, "VEC4", 1, 0, 0, 0, 0, 0, 0, 0, 0.3f, 0.3f, 0, 0);
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1);
    ADD_FLOATS(&arrays, "VEC4", 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1);
    return arrays;
}

TEST(joints_alone_place_a_skinned_mesh)
{
    Arrays arrays = skinned_triangle();
    ADD_FLOATS(&arrays, "MAT4", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0,
               0, 0, 0, 1, 0, 0, 0, -2, 1);
    ADD_FLOATS(&arrays, "VEC4", 0, 0, 0, 1, 0, 1, 0, 1);
    Scene *scene = load_glb(
        &arrays, SKINNED_MESH
        "'nodes':[{'mesh':0,'skin':0,'translation':[50,50,50]},{'children':[2]},"
        "{'translation':[0,0,2]}],'skins':[{'joints':[1,2],'inverseBindMatrices':6}],"
        "'scenes':[{'nodes':[0]}],'animations':[" ANIMATION(2, "rotation", 7, "LINEAR") "]");
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 1, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 0, 3.0), 0, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 3.0), -2, 0, 1);
    CHECK_XYZ(posed_vertex(scene, 0, 2, 3.0), -1, 1, 1);
    Scene snapshot = snapshot_at(scene, 3.0);
    CHECK_XYZ(mesh_of(&snapshot, 0)->normals[1], 1, 0, 0);
    CHECK_XYZ(mesh_of(&snapshot, 0)->normals[2], M_SQRT1_2, 0, M_SQRT1_2);
    CHECK_XYZ(mesh_of(&snapshot, 0)->tangents[1], 0, 0, -1);
    Bounds late, early;
    CHECK(scene_measure(&snapshot, 3.0, &late, NULL) &&
          scene_measure(&snapshot, 0.0, &early, NULL));
    CHECK_XYZ(late.min, -2, 0, 0);
    CHECK_XYZ(early.max, 1, 1, 0);
    snapshot_free(&snapshot);
    helio_scene_destroy(scene);
}

TEST(every_set_of_joints_counts)
{
    Arrays arrays = triangle_and_times();
    ADD_ARRAY(&arrays, "VEC4", uint16_t, UINT16, false, [11] = 0);
    ADD_ARRAY(&arrays, "VEC4", uint8_t, UINT8, true, [0] = 51, [11] = 0);
    ADD_ARRAY(&arrays, "VEC4", uint8_t, UINT8, false, [3] = 1, [11] = 0);
    ADD_FLOATS(&arrays, "VEC4", [3] = 0.6f, [11] = 0);
    Scene *scene = load_glb(
        &arrays, "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3,"
                 "'JOINTS_1':4,'WEIGHTS_1':5}}]}],'skins':[{'joints':[0,1]}],"
                 "'nodes':[{'mesh':0,'skin':0},{'translation':[0,0,4]}]");
    CHECK_XYZ(posed_vertex(scene, 0, 0, 0.0), 0, 0, 3);
    helio_scene_destroy(scene);
}

TEST(one_mesh_takes_different_skins_or_none)
{
    Arrays arrays = skinned_triangle();
    Scene *scene = load_glb(&arrays, SKINNED_MESH
                            "'nodes':[{'mesh':0,'skin':0},{'mesh':0,'skin':1,'scale':[3,3,3]},"
                            "{'mesh':0,'translation':[0,0,7]},{'mesh':0,'skin':1}],"
                            "'skins':[{'joints':[1,1]},{'joints':[0,2]}]");
    CHECK_XYZ(posed_vertex(scene, 0, 2, 0.0), 0, 3, 0);
    CHECK_XYZ(posed_vertex(scene, 1, 2, 0.0), 0, 1, 3.5);
    CHECK_XYZ(posed_vertex(scene, 2, 2, 0.0), 0, 1, 7);
    CHECK(scene->meshes.count == 1 && scene->deformers.count == 2);
    helio_scene_destroy(scene);
}

TEST(a_tiny_armature_far_from_the_origin_keeps_its_shape)
{
    Arrays arrays = skinned_triangle();
    Scene *scene = load_glb(&arrays, SKINNED_MESH
                            "'nodes':[{'mesh':0,'skin':0},{'children':[2],'translation':[1e8,0,0],"
                            "'scale':[0.01,0.01,0.01]},{}],'skins':[{'joints':[1,2]}]");
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 1e8 + 0.01, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 2, 0.0), 1e8, 0.01, 0);
    CHECK_NEAR(helio_scene_info(scene).bounds[1][0], 1e8 + 0.01, 1e-6);
    helio_scene_destroy(scene);
}

TEST(a_mirrored_skin_is_not_inside_out)
{
    Arrays arrays = skinned_triangle();
    Scene *scene =
        load_glb(&arrays, SKINNED_MESH "'nodes':[{'mesh':0,'skin':0},{'scale':[-1,1,1]}],"
                                       "'skins':[{'joints':[1,1]}]");
    Scene snapshot = snapshot_at(scene, 0.0);
    const Mesh *mesh = mesh_of(&snapshot, 0);
    CHECK_INDICES(mesh, 0, 2, 1);
    CHECK_XYZ(mesh->normals[0], 0, 0, 1);
    CHECK_XYZ(mesh->tangents[0], -1, 0, 0);
    CHECK(mesh->tangents[0].w == -1.0f);
    snapshot_free(&snapshot);
    helio_scene_destroy(scene);
}

TEST(a_snapshot_moves_on_with_the_root_of_its_skeleton)
{
    Arrays arrays = skinned_triangle();
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 0, 0, 4);
    write_glb(&arrays, SKINNED_MESH
              "'nodes':[{'mesh':0,'skin':0},{'children':[2,3]},{},{}],'skins':[{'joints':[2,3]}],"
              "'animations':[" ANIMATION(1, "translation", 6, "LINEAR") "," ANIMATION(
                  3, "translation", 6, "LINEAR") "]");
    Scene *scene = load_scene_text("{'heliograph':1,'objects':[{'model':'model.glb'},"
                                   "{'model':'model.glb','position':[0,5,0],'scale':2}]}",
                                   NULL);
    CHECK_XYZ(posed_vertex(scene, 1, 1, 2.0), 2, 5, 8);
    Scene snapshot = snapshot_at(scene, 2.0);
    CHECK(mesh_of(&snapshot, 0) == mesh_of(&snapshot, 1));
    const Point vertex = point_from_vec3(mesh_of(&snapshot, 0)->positions[1]);
    CHECK_XYZ(world_point(&snapshot, 0, 3.0, vertex), 1, 0, 6);
    snapshot_free(&snapshot);
    helio_scene_destroy(scene);
}

TEST(animated_weights_outrank_a_nodes_which_outrank_its_meshs)
{
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 1, 0, 0, 0, 0, 0, 0);
    ADD_FLOATS(&arrays, "VEC3", 0, 8, 0, 0, 0, 0, 0, 0, 0);
    ADD_ARRAY(&arrays, "SCALAR", uint8_t, UINT8, true, 0, 255, 255, 0);
    Scene *scene = load_glb(
        &arrays,
        "'meshes':[{'weights':[2,0.5],'primitives':[{'attributes':{'POSITION':0},"
        "'targets':[{'POSITION':2},{'POSITION':3}]}]}],'nodes':[{'mesh':0},"
        "{'mesh':0,'weights':[-1,0]},{'mesh':0,'weights':[0,0]},{'mesh':0,'weights':[5,5]}],"
        "'animations':[" ANIMATION(3, "weights", 4, "LINEAR") "]");
    CHECK_XYZ(posed_vertex(scene, 0, 0, 0.0), 0, 4, 2);
    CHECK_XYZ(posed_vertex(scene, 1, 0, 0.0), 0, 0, -1);
    CHECK_XYZ(posed_vertex(scene, 2, 0, 0.0), 0, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 3, 0, 1.5), 0, 6, 0.25);
    helio_scene_destroy(scene);
}

TEST(every_attribute_morphs_and_then_is_skinned)
{
    Arrays arrays = skinned_triangle();
    ADD_FLOATS(&arrays, "VEC2", 0, 0, 0.5f, 0.25f, 0, 0);
    Scene *scene = load_glb(
        &arrays, "'meshes':[{'weights':[1],'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':2,"
                 "'WEIGHTS_0':3,'NORMAL':4,'TANGENT':5,'COLOR_0':0,'TEXCOORD_0':6},'targets':"
                 "[{'POSITION':4,'NORMAL':0,'TANGENT':4,'COLOR_0':5,'TEXCOORD_0':6}]}]}],"
                 "'nodes':[{'mesh':0,'skin':0},{'rotation':[1,0,0,0]}],'skins':[{'joints':[1,1]}]");
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 1, 0, -1);
    Scene snapshot = snapshot_at(scene, 0.0);
    const Mesh *mesh = mesh_of(&snapshot, 0);
    CHECK_XYZ(mesh->normals[1], M_SQRT1_2, 0, -M_SQRT1_2);
    CHECK_XYZ(mesh->tangents[1], M_SQRT1_2, 0, -M_SQRT1_2);
    CHECK_XYZ(mesh->colors[1], 1, 0, 0);
    CHECK_XYZ(mesh->colors[2], 1, 1, 0);
    CHECK_UV(mesh->uvs[0][1], 1, 0.5);
    snapshot_free(&snapshot);
    helio_scene_destroy(scene);
}

TEST(a_morph_target_may_be_sparse)
{
    Arrays arrays = triangle_and_times();
    add_view(&arrays, &(uint8_t){2}, 1);
    add_view(&arrays, (float[]){0, 0, 6}, 12);
    blob_add_text(&arrays.accessors,
                  ",{'componentType':5126,'count':3,'type':'VEC3','sparse':{'count':1,"
                  "'indices':{'bufferView':2,'componentType':5121},'values':{'bufferView':3}}}");
    Scene *scene = load_glb(&arrays, "'meshes':[{'weights':[0.5],'primitives':[{'attributes':"
                                     "{'POSITION':0},'targets':[{'POSITION':2}]}]}]");
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 1, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 2, 0.0), 0, 1, 3);
    helio_scene_destroy(scene);
}

#define SKIN(fields) SKINNED_MESH "'nodes':[{'mesh':0,'skin':0},{},{}],'skins':[{" fields "}]"

TEST(faults_in_skins_and_morphs_name_their_json_path)
{
    static const char *const cases[][2] = {
        {SKIN("'joints':[0]"), "nodes[0].skin: has 1 joints, but the mesh uses joint 1"},
        {SKIN("'joints':[0,3]"), "skins[0].joints: there is no nodes[3]"},
        {SKIN("'joints':[0,1]") ",'nodes':[{'mesh':0,'skin':0},{'children':[1]}]", "is in a cycle"},
        {SKIN("'name':'bare'"), "skins[0].joints: is missing"},
        {SKIN("'joints':[0,0],'inverseBindMatrices':3"), "does not suit inverseBindMatrices"},
        {SKIN("'joints':[0,0],'inverseBindMatrices':8"), "has 1 matrices for 2 joints"},
        {SKIN("'joints':[0],'inverseBindMatrices':6"), "matrix 0 is not finite"},
        {"'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':7,'WEIGHTS_0':7}}]}],'"
         "skins':[{}]",
         "attributes.JOINTS_0: has 1 elements for 3 positions"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arrays arrays = skinned_triangle();
        ADD_FLOATS(&arrays, "MAT4", [0] = INFINITY, [15] = 1);
        ADD_FLOATS(&arrays, "VEC3", 0, 0, 1);
        ADD_FLOATS(&arrays, "MAT4", [15] = 1);
        check_glb_refused(&arrays, cases[i][0], cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joints_alone_place_a_skinned_mesh),
        cmocka_unit_test(every_set_of_joints_counts),
        cmocka_unit_test(one_mesh_takes_different_skins_or_none),
        cmocka_unit_test(a_tiny_armature_far_from_the_origin_keeps_its_shape),
        cmocka_unit_test(a_mirrored_skin_is_not_inside_out),
        cmocka_unit_test(a_snapshot_moves_on_with_the_root_of_its_skeleton),
        cmocka_unit_test(animated_weights_outrank_a_nodes_which_outrank_its_meshs),
        cmocka_unit_test(every_attribute_morphs_and_then_is_skinned),
        cmocka_unit_test(a_morph_target_may_be_sparse),
        cmocka_unit_test(faults_in_skins_and_morphs_name_their_json_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
