/* Exporters' slips cost a warning where their meaning is plain, and are errors where it is not. */
#include "import/gltf_files.h"

#define PRIMITIVE(fields) "'meshes':[{'primitives':[{" fields "}]}]"
#define POSITION "'attributes':{'POSITION':0}"
#define MATERIALS(list) PRIMITIVE(POSITION ",'material':0") ",'materials':[" list "]"
#define NODES(list) "'scenes':[],'nodes':[" list "]"

/* The scene is the one triangle of GLTF(), where that puts it. Destroys it. */
static void check_is_the_triangle(Scene *scene)
{
    assert_int_equal(scene->objects.count, 1);
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 2);
    CHECK_XYZ(posed_vertex(scene, 0, 1, 0.0), 1, 0, 0);
    CHECK_XYZ(posed_vertex(scene, 0, 2, 0.0), 0, 1, 0);
    helio_scene_destroy(scene);
}

TEST(slips_leave_the_model_as_it_was_meant)
{
    static const char *const cases[][2] = {
        {GLTF("'nodes':[{'mesh':0,'skin':-1}]"), "nodes[0].skin: is -1"},
        {GLTF("'nodes':[{'mesh':0,'camera':4294967295}]"), "nodes[0].camera: is -1"},
        {GLTF("'nodes':[{'mesh':0,'children':[1]},{'mesh':-1}]"), "nodes[1].mesh: is -1"},
        {GLTF("'nodes':[{'mesh':0,'children':[-1]}]"), "entry 0 names no node"},
        {GLTF("'scenes':[{'nodes':[null,0]}]"), "entry 0 names no node"},
        {GLTF("'scene':-1"), "scene: is -1"},
        {GLTF("'scene':1"), "the only scene is shown"},
        {GLTF(PRIMITIVE(POSITION ",'indices':-1")), "indices: is -1"},
        {GLTF(PRIMITIVE(POSITION ",'material':-1")), "material: is -1"},
        {GLTF(PRIMITIVE(POSITION ",'material':0")), "the file has no materials"},
        {GLTF(PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':-1}")), "NORMAL: is -1"},
        {GLTF(PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':0},'targets':[{'NORMAL':-1}]")),
         "targets[0].NORMAL: is -1"},
        {GLTF(PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':7}")), "the attribute is left out"},
        {GLTF(PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':0,'TANGENT':0}")), "not suit TANGENT"},
        {GLTF(PRIMITIVE(POSITION ",'targets':[{'POSITION':7}]")), "the attribute is left out"},
        {GLTF(PRIMITIVE(POSITION "},{")), "no POSITION"},
        {GLTF("'meshes':[{'primitives':[null,{" POSITION "}]}]"), "entry 0 is null"},
        {GLTF(NODES("{'mesh':0},{'mesh':1}") ",'meshes':[{'primitives':[{" POSITION "}]},{}]"),
         "meshes[1]: has no primitives"},
        {GLTF(NODES("{'mesh':0},{'translation':[null,null,null]}")), "the node is left out"},
        {GLTF(NODES("{'mesh':0},{'matrix':[null],'children':[2]},{}")), "nodes[1].matrix"},
        {GLTF(NODES("{'mesh':0},{'scale':[NaN,1,1]}") ",'scenes':[{'nodes':[0]}]"), "has NaN"},
        {GLTF("'nodes':[{'mesh':0},{'children':[9]}]"), "the child is left out"},
        {GLTF("'scenes':[{'nodes':[0,0]}]"), "in the scene already"},
        {GLTF("'scenes':[{'nodes':[0,1]}],'nodes':[{'mesh':0,'translation':[0,0,1]},"
              "{'children':[0],'translation':[0,0,-1]}]"),
         "lists nodes[0]"},
        {GLTF("'nodes':[{'mesh':'0'}]"), "in quotation marks"},
        {GLTF("'nodes':[{'mesh':0,'scale':['1','1.0',1]}]"), "in quotation marks"},
        {GLTF("'nodes':[{'mesh':0,'camera':3}]"), "the camera is left out"},
        {GLTF("'nodes':[{'mesh':0,'camera':0}],'cameras':[{'perspective':7}]"),
         "camera is left out"},
        {GLTF(MATERIALS("{},{'alphaMode':'GLASS'}")), "the material is not used"},
        {GLTF("'asset':{}"), "states no version"},
        {GLTF("'extensionsUsed':[null]"), "only strings"},
        {GLTF("'extras':{'a\\u0000':'\\\\u0000\\u0000\\ud83d'}"), "holds a NUL"},
        {GLTF("'extras':'two\nlines'"), "control character"},
        {GLTF("'extras':[-Infinity,inf,-nan]"), "NaN or Infinity"},
        /* These are valid, unused or unmistakable, and need no warning. */
        {GLTF("'nodes':[{'mesh':0.0,'name':'1','matrix':[],'children':{},'extensions':[],"
              "'rotation':null,'extras':{'mesh':-1}},null],'skins':[7],'images':[null]"),
         NULL},
        {GLTF("'nodes':[{'mesh':0,'skin':0}],'skins':[{'joints':[null]}]"), NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_is_the_triangle(load_scene_text(cases[i][0], cases[i][1]));
}

TEST(a_fault_in_what_is_shown_is_still_an_error)
{
    static const char *const cases[][2] = {
        {GLTF("'nodes':[{'mesh':0,'translation':[null,0,0]}]"), "nodes[0].translation: must be"},
        {GLTF(NODES("{'mesh':0},{'children':[0],'scale':[NaN,1,1]}")), "nodes[1].scale: must be"},
        {GLTF("'nodes':[{'mesh':0,'children':[9]}]"), "there is no nodes[9]"},
        {GLTF("'scene':2,'scenes':[{},{}]"), "there is no scenes[2]"},
        {GLTF(MATERIALS("{'emissiveFactor':[1,null,1]}")), "materials[0].emissiveFactor: must be"},
        {GLTF(MATERIALS("7")), "materials: entry 0 must be an object"},
        {GLTF(PRIMITIVE(POSITION ",'material':-2") ",'materials':[{}]"), "must be an index"},
        {"{'heliograph':1,'objects':[{'shape':'box','scale':NaN}]}", "not valid JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_refused(cases[i][0], cases[i][1]);
}

TEST(a_repeated_slip_is_told_three_times)
{
    HelioError error;
    Scene *scene = try_scene_text(
        GLTF(NODES("{'mesh':0},{'skin':-1},{'skin':-1},{'skin':-1},{'skin':-1}")), &error);
    CHECK_OK(scene, error);
    assert_int_equal(scene->warnings.count, 3);
    helio_scene_destroy(scene);
}

TEST(a_nul_cannot_cut_a_name_short)
{
    scratch_write("corners.bin", (float[9]){[3] = 1, [7] = 1}, 36);
    check_scene_refused(GLTF("'buffers':[{'uri':'corners.bin\\u0000.txt'}]"), "cannot find");
    check_scene_refused(GLTF("'buffers':[{'uri':'corners.bin%00.txt'}]"), "cannot find");
    Scene *scene = load_scene_text(GLTF(MATERIALS("{'name':'a\\u0000\\ud83d\\ude00'}")), "NUL");
    assert_string_equal(material_of(scene, 0)->name, "a\xef\xbf\xbd\xf0\x9f\x98\x80");
    helio_scene_destroy(scene);
}

TEST(materials_are_read_as_they_were_meant)
{
    Scene *scene = load_scene_text(
        GLTF(MATERIALS(
            "{'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorFactor':[0.5,0.25,0]}}")),
        "should be 4 numbers");
    CHECK_XYZ(material_of(scene, 0)->color, 0.5, 0.25, 0);
    CHECK(material_of(scene, 0)->alpha == 1.0f);
    helio_scene_destroy(scene);
    scene = load_scene_text(GLTF(MATERIALS("{'emissiveFactor':[1,0.5,0,1]}")), "should be 3");
    CHECK_XYZ(material_of(scene, 0)->emission, 1, 0.5, 0);
    helio_scene_destroy(scene);
    scene = load_scene_text(GLTF(MATERIALS("{'alphaMode':'mask'}")), "should be spelled MASK");
    assert_int_equal(material_of(scene, 0)->alpha_mode, ALPHA_MASK);
    helio_scene_destroy(scene);
    scene = load_scene_text(GLTF(MATERIALS("{'doubleSided':1}")), "plain true or false");
    CHECK(!material_of(scene, 0)->is_single_sided);
    helio_scene_destroy(scene);
    /* No texture leaves the factor as it is, and a missing one does not let the material glow. */
#define GLOWING(index)                                                                             \
    GLTF(MATERIALS("{'emissiveFactor':[1,1,1],'emissiveTexture':{'index':" #index "}}"))
    scene = load_scene_text(GLOWING(-1), "index: is -1");
    CHECK_XYZ(material_of(scene, 0)->emission, 1, 1, 1);
    helio_scene_destroy(scene);
    scene = load_scene_text(GLOWING(5),
                            "there is no textures[5]; the list has 0; the texture is left out");
    CHECK_XYZ(material_of(scene, 0)->emission, 0, 0, 0);
    helio_scene_destroy(scene);
}

TEST(attributes_may_have_too_many_components_or_lack_their_flag)
{
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 9, 0.25f, 0.5f, 9, 1, 0.75f, 9);
    ADD_FLOATS(&arrays, "VEC4", [4] = 0, 0, 1, 7, [11] = 0);
    ADD_ARRAY(&arrays, "VEC3", uint8_t, UINT8, false, 0, 0, 1, 255, 51, 0, 0, 0, 0);
    Scene *scene = load_file(write_glb(
        &arrays, PRIMITIVE("'attributes':{'POSITION':0,'TEXCOORD_0':2,'NORMAL':3,'COLOR_0':4}")));
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_UV(mesh->uvs[0][1], 0.25, 0.5);
    CHECK_UV(mesh->uvs[0][2], 1, 0.75);
    CHECK_XYZ(mesh->normals[1], 0, 0, 1);
    CHECK_XYZ(mesh->colors[1], 1, 0.2, 0);
    CHECK(mesh->colors[1].w == 1.0f && scene->change_since_v1);
    check_warned(scene, "accessors[2]: has 3 components, of which the first 2 are used");
    check_warned(scene, "accessors[4]: holds colours");
    helio_scene_destroy(scene);
}

static const char *write_indexed(int type, const void *indices, size_t size)
{
    Arrays arrays = triangle_and_times();
    add_view(&arrays, indices, size);
    char text[96];
    snprintf(text, sizeof text, ",{'bufferView':2,'componentType':%d,'count':3,'type':'SCALAR'}",
             type);
    blob_add_text(&arrays.accessors, text);
    return write_glb(&arrays, PRIMITIVE(POSITION ",'indices':2"));
}

TEST(indices_may_be_signed_or_floats)
{
    const struct {
        int type;
        const void *indices;
        size_t size;
    } cases[] = {{INT8, (int8_t[]){0, 1, 2}, 3},
                 {INT16, (int16_t[]){0, 1, 2}, 6},
                 {5124, (int32_t[]){0, 1, 2}, 12},
                 {FLOAT, (float[]){0, 1, 2}, 12}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_file(write_indexed(cases[i].type, cases[i].indices, cases[i].size));
        check_warned(scene, "should be an unsigned integer type");
        check_is_the_triangle(scene);
    }
    const HelioLoadOptions none = {0};
    check_choice_refused(write_indexed(5124, (int32_t[]){0, 1, -1}, 12), none, HELIO_BAD_INPUT,
                         "names vertex");
    check_choice_refused(write_indexed(FLOAT, (float[]){0, 1, 1.5f}, 12), none, HELIO_BAD_INPUT,
                         "names vertex");
}

TEST(a_joint_that_no_vertex_follows_may_be_broken)
{
    Arrays arrays = triangle_and_times();
    ADD_ARRAY(&arrays, "VEC2", uint8_t, UINT8, false, 1, 0, 1, 0, 1, 2);
    ADD_FLOATS(&arrays, "VEC2", 1, 0, 1, 0, 1, 0);
    Scene *scene = load_file(write_glb(
        &arrays, PRIMITIVE("'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0'"
                           ":3}") ",'skins':[{'joints':[null,1,2]}],'nodes':[{'"
                                  "mesh':0,'skin':0},{},{'scale':[null,1,1]}],"
                                  "'animations':[" ANIMATION(1, "translation", 0, "STEP") "]"));
    check_warned(scene, "the joint is left out");
    check_is_the_triangle(scene);
}

/* Its data is 39 bytes, and ends with the indices. */
static Blob unpadded_glb(const char *buffer)
{
    Arrays arrays = {0};
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
    ADD_ARRAY(&arrays, "SCALAR", uint8_t, UINT8, false, 0, 1, 2);
    char fields[256];
    snprintf(fields, sizeof fields, PRIMITIVE(POSITION ",'indices':1") ",'buffers':[%s]", buffer);
    return finish_glb(&arrays, fields);
}

static void add_to_length(Blob *glb, size_t offset, int amount)
{
    const uint32_t length = read_le32(glb->items + offset) + (uint32_t)amount;
    memcpy(glb->items + offset, &length, sizeof length);
}

TEST(lengths_may_be_off_by_their_padding)
{
    check_is_the_triangle(load_blob(unpadded_glb("{'byteLength':40}")));
    const int header_errors[] = {1, 12, -12, -47};
    for (size_t i = 0; i < COUNT_OF(header_errors); i++) {
        Blob glb = unpadded_glb("{}");
        add_to_length(&glb, 8, header_errors[i]);
        add_to_length(&glb, glb.count - 47, i == 0);
        Scene *scene = load_blob(glb);
        check_warned(scene, "do not add up");
        check_is_the_triangle(scene);
    }
    for (int spaces = 0; spaces < 4; spaces++) { /* The JSON's length leaves its padding out. */
        Blob glb = unpadded_glb(&"   {}"[spaces]);
        while (glb.items[19 + read_le32(glb.items + 12)] == ' ')
            add_to_length(&glb, 12, -1);
        check_is_the_triangle(load_blob(glb));
    }
    Blob glb = unpadded_glb("{'byteLength':40}");
    add_to_length(&glb, 8, 1);
    add_to_length(&glb, glb.count - 47, 1);
    check_choice_refused(scratch_write("cut.glb", glb.items, glb.count - 1), (HelioLoadOptions){0},
                         HELIO_BAD_INPUT, "ends at byte 39");
    array_free(&glb);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slips_leave_the_model_as_it_was_meant),
        cmocka_unit_test(a_fault_in_what_is_shown_is_still_an_error),
        cmocka_unit_test(a_repeated_slip_is_told_three_times),
        cmocka_unit_test(a_nul_cannot_cut_a_name_short),
        cmocka_unit_test(materials_are_read_as_they_were_meant),
        cmocka_unit_test(attributes_may_have_too_many_components_or_lack_their_flag),
        cmocka_unit_test(indices_may_be_signed_or_floats),
        cmocka_unit_test(a_joint_that_no_vertex_follows_may_be_broken),
        cmocka_unit_test(lengths_may_be_off_by_their_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
