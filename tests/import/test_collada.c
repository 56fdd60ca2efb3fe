/* COLLADA. Each file holds a dart, a concave polygon of area 1 within (0, 0, 0) and (2, 2, 0). */
#include "import/converted_files.h"

/* clang-format off */
#define SOURCE(id, count, stride, numbers, parameters)                                             \
    "<source id='" id "'><float_array id='" id "-a' count='" #count "'>" numbers                   \
    "</float_array><technique_common><accessor source='#" id "-a' count='4' stride='" #stride "'>" \
    parameters "</accessor></technique_common></source>"
#define PARAMETER(name) "<param name='" name "' type='float'/>"
#define XYZ PARAMETER("X") PARAMETER("Y") PARAMETER("Z")
#define UVS(id, numbers) SOURCE(id, 8, 2, numbers, PARAMETER("S") PARAMETER("T"))
#define DART_AS(primitives)                                                                        \
    "<library_geometries><geometry id='dart'><mesh>"                                               \
    SOURCE("p", 12, 3, "2 0 0 0.5 0.5 0 0 2 0 0 0 0", XYZ)                                         \
    UVS("uv1", "0 0 0 0 0 0 0 0") UVS("uv2", "0.5 0.25 0 0 0 0 0 0")                               \
    "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices>" primitives              \
    "</mesh></geometry></library_geometries>"
#define VERTICES "<input semantic='VERTEX' source='#v' offset='0'/>"
#define POLYGON                                                                                    \
    "<polylist count='1' material='m'>" VERTICES                                                   \
    "<input semantic='TEXCOORD' source='#uv1' offset='0' set='1'/>"                                \
    "<input semantic='TEXCOORD' source='#uv2' offset='0' set='2'/>"                                \
    "<vcount>4</vcount><p>0 1 2 3</p></polylist>"
#define LINES "<lines count='1'>" VERTICES "<p>0 2</p></lines>"
#define DART DART_AS(POLYGON)
#define SHOW_DART "<instance_geometry url='#dart'/>"

#define COLLADA(asset, libraries, nodes)                                                           \
    "<?xml version='1.0'?>\n<COLLADA version='1.4.1'><asset>" asset "</asset>\n" libraries         \
    "<library_visual_scenes><visual_scene id='s'>" nodes "</visual_scene></library_visual_scenes>" \
    "<scene><instance_visual_scene url='#s'/></scene></COLLADA>"
#define ALONE(asset) COLLADA(asset, DART, "<node>" SHOW_DART "</node>")

#define PAINTED_BY(program, shading)                                                               \
    COLLADA("<contributor><authoring_tool>" program "</authoring_tool></contributor>",             \
            "<library_images><image id='wood'><init_from>\n file:///C:/art/old%20wood.ppm\n"       \
            "</init_from></image></library_images><library_effects><effect id='e'>"                \
            "<profile_COMMON><technique sid='t'>" shading "</technique></profile_COMMON>"          \
            "</effect></library_effects>"                                                          \
            "<library_materials><material id='paint'><instance_effect url='#e'/></material>"       \
            "</library_materials>" DART,                                                           \
            "<node><instance_geometry url='#dart'><bind_material><technique_common>"               \
            "<instance_material symbol='m' target='#paint'><bind_vertex_input semantic='UV' "      \
            "input_semantic='TEXCOORD' input_set='2'/></instance_material></technique_common>"     \
            "</bind_material></instance_geometry></node>")
#define PAINTED(shading) PAINTED_BY("test", shading)
#define CLEAR(mode, color, amount)                                                                 \
    PAINTED("<phong><transparent opaque='" mode "'><color>" color "</color></transparent>"         \
            "<transparency><float>" amount "</float></transparency></phong>")
/* clang-format on */

static double area_of(const Mesh *mesh)
{
    double area = 0.0;
    for (const uint32_t *corners = mesh->indices;
         corners < mesh->indices + 3 * (size_t)mesh->triangle_count; corners += 3) {
        const Vec3 first = mesh->positions[corners[0]];
        area += 0.5 * vec3_length(vec3_cross(vec3_sub(mesh->positions[corners[1]], first),
                                             vec3_sub(mesh->positions[corners[2]], first)));
    }
    return area;
}

TEST(a_concave_polygon_is_filled_exactly)
{
    Scene *scene = load_sound_text(ALONE(""), NULL);
    CHECK_NEAR(area_of(mesh_of(scene, 0)), 1.0, 1e-6);
    assert_int_equal(mesh_of(scene, 0)->vertex_count, 4);
    helio_scene_destroy(scene);
}

/* clang-format off */
#define WALL                                                                                       \
    COLLADA("", "<library_geometries><geometry id='dart'><mesh>" UVS("uv", "0 0 0 0 0 0 0 0")      \
            "<source id='w'><float_array id='w-a' count='120'>0 0 0 7 0 0 7 0 7 0 0 7%s"           \
            "</float_array><technique_common><accessor source='#w-a' count='40' stride='3'>" XYZ   \
            "</accessor></technique_common></source><vertices id='v'>"                             \
            "<input semantic='POSITION' source='#w'/></vertices><polygons count='1'>" VERTICES     \
            "<input semantic='TEXCOORD' source='#uv' offset='1'/><ph><p>0 0 1 0 2 0 3 0</p>%s"     \
            "</ph></polygons></mesh></geometry></library_geometries>",                             \
            "<node>" SHOW_DART "</node>")
/* clang-format on */

/* A wall of 7 by 7 has a window of 1 by 1 for each of nine bits. They are wound in both ways. */
static void check_wall(int windows)
{
    char points[1024] = "";
    char holes[512] = "";
    for (int i = 0; i < 9; i++) {
        const int x = 1 + 2 * (i % 3);
        const int z = 1 + 2 * (i / 3);
        const int first = 4 + 4 * i;
        snprintf(strchr(points, '\0'), sizeof points - strlen(points),
                 " %d 0 %d %d 0 %d %d 0 %d %d 0 %d", x, z, x + 1, z, x + 1, z + 1, x, z + 1);
        if (windows >> i & 1)
            snprintf(strchr(holes, '\0'), 48, "<h>%d 0 %d 0 %d 0 %d 0</h>\n", first,
                     first + (i % 2 ? 1 : 3), first + 2, first + (i % 2 ? 3 : 1));
    }
    char text[4096];
    snprintf(text, sizeof text, WALL, points, holes);
    Scene *scene = load_sound_text(text, NULL);
    CHECK_NEAR(area_of(mesh_of(scene, 0)), 49 - __builtin_popcount(windows), 1e-5);
    helio_scene_destroy(scene);
}

TEST(a_polygon_keeps_its_holes)
{
    for (int windows = 511; windows >= 0; windows -= 7)
        check_wall(windows);
}

TEST(the_unit_and_the_up_axis_hold_however_the_file_was_saved)
{
    static const char text[] = ALONE("<unit meter='0.5'/><up_axis>\r\n Z_UP\r\n</up_axis>");
    Blob wide = {0};
    blob_add(&wide, "\xff\xfe", 2);
    for (const char *letter = text; *letter; letter++)
        blob_add(&wide, (char[]){*letter, 0}, 2);
    Scene *const scenes[] = {load_sound_text(text, NULL), load_blob(wide)};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        CHECK_BOUNDS(scenes[i], 0.0, 0, 0, 0, 1, 1, 0);
        assert_int_equal(scenes[i]->settings.render.world.up_axis, HELIO_UP_Z);
        helio_scene_destroy(scenes[i]);
    }
}

TEST(a_scene_file_stands_a_model_up_by_the_axis_that_it_states)
{
    scratch_write_text("dart.dae", ALONE("<up_axis>Z_UP</up_axis>"));
    Scene *scene = load_sound_text("{'heliograph': 1, 'objects': [{'model': 'dart.dae'}]}", NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, -2, 2, 0, 0);
    helio_scene_destroy(scene);
    scene = load_sound_text("{'heliograph': 1, 'objects': [{'model': 'dart.dae', 'up_axis': 'y'}]}",
                            NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, 0, 2, 2, 0);
    helio_scene_destroy(scene);
}

TEST(every_instance_of_a_node_shares_its_mesh_and_its_motion)
{
    Scene *scene = load_sound_text(
        COLLADA("",
                DART
                "<library_animations><animation>" SOURCE("t", 4, 1, "0 1 2 3", PARAMETER("TIME"))
                    SOURCE("z", 4, 1, "0 2 4 6",
                           PARAMETER("Z")) "<sampler id='k'><input semantic='INPUT' "
                                           "source='#t'/><input semantic='OUTPUT' source='#z'/>"
                                           "</sampler><channel source='#k' "
                                           "target='part/at.Z'/></animation></library_animations>",
                "<node id='part'><translate sid='at'>0 0 0</translate>" SHOW_DART "</node>"
                "<node><translate>5 0 0</translate><instance_node url='#part'/></node>"),
        NULL);
    assert_int_equal(scene->meshes.count, 1);
    CHECK_BOUNDS(scene, 1.5, 0, 0, 3, 7, 2, 3);
    helio_scene_destroy(scene);
}

TEST(lines_are_drawn_only_where_there_is_no_surface)
{
    Scene *scene =
        load_sound_text(COLLADA("", DART_AS(LINES POLYGON), "<node>" SHOW_DART "</node>"),
                        "skipped the points and lines");
    assert_int_equal(scene->objects.count, 1);
    helio_scene_destroy(scene);
    check_loads(COLLADA("", DART_AS(LINES), "<node>" SHOW_DART "</node>"), NULL);
}

TEST(colours_are_linear_except_from_sketchup)
{
#define GREY "<lambert><diffuse><color>\n 0.5 0.5 0.5 1\n</color></diffuse></lambert>"
    Scene *scene = load_sound_text(PAINTED(GREY), NULL);
    CHECK_XYZ(material_of(scene, 0)->color, 0.5, 0.5, 0.5);
    CHECK_NEAR(material_of(scene, 0)->specular, 0.0, 0.0);
    helio_scene_destroy(scene);
    scene = load_sound_text(PAINTED_BY("SketchUp 23", GREY), NULL);
    CHECK_NEAR(material_of(scene, 0)->color.x, 0.21404114, 1e-6);
    helio_scene_destroy(scene);
}

#define SIDE(id, normals, corners)                                                                 \
    SOURCE(id, 12, 3, normals, XYZ)                                                                \
    "<triangles count='1'>" VERTICES "<input semantic='NORMAL' source='#" id "' offset='0'/>"      \
    "<p>" corners "</p></triangles>"
#define FRONT SIDE("front", "0 0 1 0 0 1 0 0 1 0 0 1", "0 1 3")
#define BACK SIDE("back", "0 0 -1 0 0 -1 0 0 -1 0 0 -1", "3 1 0")
#define SKETCH(sides)                                                                              \
    COLLADA("<contributor><authoring_tool>SketchUp</authoring_tool></contributor>",                \
            DART_AS(sides), "<node>" SHOW_DART "</node>")

TEST(faces_that_sketchup_doubles_are_each_seen_from_one_side)
{
    for (int is_doubled = 0; is_doubled < 2; is_doubled++) {
        Scene *scene = load_sound_text(is_doubled ? SKETCH(FRONT BACK) : SKETCH(FRONT), NULL);
        assert_int_equal(material_of(scene, 0)->is_single_sided, is_doubled);
        helio_scene_destroy(scene);
    }
}

TEST(both_kinds_of_transparency_give_an_opacity)
{
    static const struct {
        const char *text, *warning;
        double alpha;
    } cases[] = {
        {CLEAR("A_ONE", "0 0 0 0.5", "0.5"), NULL, 0.25},
        {CLEAR("RGB_ZERO", "0.5 0.5 0.5 1", "0.5"), NULL, 0.75},
        {CLEAR("RGB_ZERO", "0 0 0 1", "1"), NULL, 1.0},
        {CLEAR("A_ONE", "1 1 1 1", "0"), "drawn as opaque", 1.0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = load_sound_text(cases[i].text, cases[i].warning);
        CHECK_NEAR(material_of(scene, 0)->alpha, cases[i].alpha, 1e-6);
        helio_scene_destroy(scene);
    }
}

TEST(a_texture_takes_its_bound_uv_set_and_its_wrap_modes)
{
    scratch_write_text("old wood.ppm", PIXEL_IMAGE("ABC"));
    Scene *scene = load_sound_text(PAINTED("<constant><emission><texture texture='wood' "
                                           "texcoord='UV'><extra><technique profile='MAYA'>"
                                           "<wrapU>false</wrapU><mirrorV>true</mirrorV></"
                                           "technique></extra></texture></emission></constant>"),
                                   NULL);
    const Texture *texture = texture_of(scene, 0, SLOT_COLOR);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 'A');
    CHECK(material_of(scene, 0)->unlit);
    CHECK(texture->wrap_u == WRAP_CLAMP && texture->wrap_v == WRAP_MIRROR);
    CHECK_UV(mesh_of(scene, 0)->uvs[texture->uv_set][0], 0.5, 0.75);
    helio_scene_destroy(scene);
}

/* clang-format off */
#define SAMPLED(program, image, sampler, emission)                                                 \
    COLLADA("<contributor><authoring_tool>" program "</authoring_tool></contributor>",             \
            "<library_images><image id='i'>" image "</image></library_images><library_effects>"    \
            "<effect id='e'><profile_COMMON><newparam sid='k'><sampler2D><source>i</source>"       \
            sampler "</sampler2D></newparam><technique><phong><emission><color>" emission          \
            "</color></emission><diffuse><texture texture='k' texcoord='UV'/></diffuse></phong>"   \
            "</technique></profile_COMMON></effect></library_effects><library_materials>"          \
            "<material id='m'><instance_effect url='#e'/></material></library_materials>" DART,    \
            "<node>" SHOW_DART "</node>")
/* clang-format on */
#define PIXEL_DIGITS "50360A3120310a3235350A\n 4a4243" /* PIXEL_IMAGE("JBC") */

TEST(an_image_may_be_hexadecimal_and_a_sampler_may_clamp_or_mirror_it)
{
    static const char *const files[] = {
        SAMPLED("test", "<data>" PIXEL_DIGITS "</data>",
                "<wrap_s>CLAMP</wrap_s><wrap_t>MIRROR</wrap_t>", "0 0 0 1"),
        SAMPLED("test", "<init_from><hex format='PPM'>" PIXEL_DIGITS "</hex></init_from>",
                "<wrap_s>WRAP</wrap_s>", "0 0 0 1"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = load_sound_text(files[i], NULL);
        assert_int_equal(red_of(scene, 0, SLOT_COLOR), 'J');
        assert_int_equal(texture_of(scene, 0, SLOT_COLOR)->wrap_u,
                         i == 0 ? WRAP_CLAMP : WRAP_REPEAT);
        assert_int_equal(texture_of(scene, 0, SLOT_COLOR)->wrap_v,
                         i == 0 ? WRAP_MIRROR : WRAP_REPEAT);
        helio_scene_destroy(scene);
    }
}

TEST(the_white_that_blender_writes_for_an_emission_map_is_ignored)
{
    Scene *scene = load_sound_text(
        SAMPLED("Blender 4.2", "<data>" PIXEL_DIGITS "</data>", "", "1 1 1 1"), "white glow");
    CHECK_XYZ(material_of(scene, 0)->emission, 0, 0, 0);
    helio_scene_destroy(scene);
}

/* The armature is at x = 5, and the mesh is 1 above it. */
/* clang-format off */
#define LIST_OF(id, kind, count, values, stride, type)                                             \
    "<source id='" id "'><" kind " id='" id "-a' count='" #count "'>" values "</" kind ">"         \
    "<technique_common><accessor source='#" id "-a' count='1' stride='" #stride "'>"               \
    "<param type='" type "' name='N'/></accessor></technique_common></source>"
#define RIGGED(program, bind_x)                                                                    \
    COLLADA("<contributor><authoring_tool>" program "</authoring_tool></contributor>",             \
            DART "<library_controllers><controller id='c'><skin source='#dart'>"                   \
            "<bind_shape_matrix>1 0 0 " #bind_x " 0 1 0 1 0 0 1 0 0 0 0 1</bind_shape_matrix>"     \
            LIST_OF("j", "Name_array", 1, "bone", 1, "name")                                       \
            LIST_OF("b", "float_array", 16, "1 0 0 -5 0 1 0 0 0 0 1 0 0 0 0 1", 16, "float4x4")    \
            LIST_OF("w", "float_array", 1, "1", 1, "float")                                        \
            "<joints><input semantic='JOINT' source='#j'/>"                                        \
            "<input semantic='INV_BIND_MATRIX' source='#b'/></joints><vertex_weights count='4'>"   \
            "<input semantic='JOINT' source='#j' offset='0'/>"                                     \
            "<input semantic='WEIGHT' source='#w' offset='1'/><vcount>1 1 1 1</vcount>"            \
            "<v>0 0 0 0 0 0 0 0</v></vertex_weights></skin></controller></library_controllers>",   \
            "<node><translate>5 0 0</translate><node id='bone' type='JOINT'/><node>"               \
            "<translate>0 1 0</translate><instance_controller url='#c'/></node></node>")
/* clang-format on */

TEST(a_bind_shape_is_in_the_world_unless_blender_wrote_it_in_the_parent)
{
    static const char *const files[] = {RIGGED("Blender", 0), RIGGED("Blender", 5),
                                        RIGGED("test", 0)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = load_sound_text(files[i], NULL);
        const double x = i < 2 ? 5 : 0;
        CHECK_BOUNDS(scene, 0.0, x, 1, 0, x + 2, 3, 0);
        helio_scene_destroy(scene);
    }
}

TEST(version_one_and_a_half_names_its_images_in_its_own_way)
{
    scratch_write_text("bark.ppm", PIXEL_IMAGE("XYZ"));
    Scene *scene = load_sound_text(
        "<COLLADA version='1.5.0'><library_images><image id='i'><init_from><ref>bark.ppm</ref>"
        "</init_from></image></library_images><library_effects><effect id='e'><profile_COMMON>"
        "<newparam sid='k'><sampler2D><instance_image url='#i'/></sampler2D></newparam><technique>"
        "<phong><diffuse><texture texture='k' texcoord='UV'/></diffuse></phong></technique>"
        "</profile_COMMON></effect></library_effects><library_materials><material id='m'>"
        "<instance_effect url='#e'/></material></library_materials>" DART
        "<library_visual_scenes><visual_scene id='s'><node>" SHOW_DART "</node></visual_scene>"
        "</library_visual_scenes><scene><instance_visual_scene url='#s'/></scene></COLLADA>",
        NULL);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 'X');
    helio_scene_destroy(scene);
}

#define FILMED_AS(kind, lens)                                                                      \
    COLLADA("",                                                                                    \
            DART "<library_cameras><camera id='c'><optics><technique_common><" kind ">" lens       \
                 "</" kind "></technique_common></optics></camera></library_cameras>",             \
            "<node>" SHOW_DART                                                                     \
            "</node><node><translate>1 1 9</translate><instance_camera url='#c'/></node>")
#define FILMED(lens) FILMED_AS("perspective", lens)

TEST(an_orthographic_camera_may_give_either_magnification)
{
    static const char *const files[] = {
        FILMED_AS("orthographic",
                  "<xmag sid='x'>4</xmag><aspect_ratio>2</aspect_ratio><zfar>99</zfar>"),
        FILMED_AS("orthographic", "<xmag>4</xmag><ymag>2</ymag><znear>1</znear>"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = load_sound_text(files[i], NULL);
        assert_int_equal(scene->cameras.count, 1);
        CHECK_NEAR(scene->cameras.items->orthographic_height, 4, 1e-6);
        CHECK_NEAR(scene->cameras.items->aspect_ratio, 2, 1e-6);
        helio_scene_destroy(scene);
    }
}

TEST(a_camera_may_give_either_angle)
{
    static const char *const files[] = {
        FILMED("<yfov>53.130102</yfov>"),
        FILMED("<yfov>53.130102</yfov><aspect_ratio>1.5</aspect_ratio>"),
        FILMED("<xfov>90</xfov><aspect_ratio>2</aspect_ratio>"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = load_sound_text(files[i], NULL);
        assert_int_equal(scene->cameras.count, 1);
        CHECK_NEAR(scene->cameras.items->fov_degrees, 53.130102, 1e-3);
        CHECK_XYZ(scene->cameras.items->keys.items->look_at, 1, 1, 0);
        helio_scene_destroy(scene);
    }
}

TEST(a_camera_that_shows_only_a_speck_is_skipped)
{
    Scene *scene = load_sound_text(FILMED("<yfov>170</yfov>"), "shows the model as a speck");
    assert_int_equal(scene->cameras.count, 0);
    helio_scene_destroy(scene);
}

TEST(faults_name_their_cause)
{
    check_loads(COLLADA("", DART, "<node>" SHOW_DART "<instance_geometry url='#lost'/></node>"),
                "a part is left out");
    check_scene_refused("<COLLADA>\n<asset>\n</assets>", "line 3: not valid XML: mismatched tag");
    check_scene_refused("<COLLADA>\n<asset>\n", "the file is cut short");
    check_scene_refused(
        COLLADA("", DART_AS("<triangles count='1'>" VERTICES "<p>0 1 9</p></triangles>"),
                "<node>" SHOW_DART "</node>"),
        "damaged or unsupported COLLADA");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_concave_polygon_is_filled_exactly),
        cmocka_unit_test(the_unit_and_the_up_axis_hold_however_the_file_was_saved),
        cmocka_unit_test(a_scene_file_stands_a_model_up_by_the_axis_that_it_states),
        cmocka_unit_test(every_instance_of_a_node_shares_its_mesh_and_its_motion),
        cmocka_unit_test(lines_are_drawn_only_where_there_is_no_surface),
        cmocka_unit_test(colours_are_linear_except_from_sketchup),
        cmocka_unit_test(faces_that_sketchup_doubles_are_each_seen_from_one_side),
        cmocka_unit_test(both_kinds_of_transparency_give_an_opacity),
        cmocka_unit_test(a_texture_takes_its_bound_uv_set_and_its_wrap_modes),
        cmocka_unit_test(version_one_and_a_half_names_its_images_in_its_own_way),
        cmocka_unit_test(a_polygon_keeps_its_holes),
        cmocka_unit_test(an_image_may_be_hexadecimal_and_a_sampler_may_clamp_or_mirror_it),
        cmocka_unit_test(the_white_that_blender_writes_for_an_emission_map_is_ignored),
        cmocka_unit_test(a_bind_shape_is_in_the_world_unless_blender_wrote_it_in_the_parent),
        cmocka_unit_test(an_orthographic_camera_may_give_either_magnification),
        cmocka_unit_test(a_camera_may_give_either_angle),
        cmocka_unit_test(a_camera_that_shows_only_a_speck_is_skipped),
        cmocka_unit_test(faults_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
