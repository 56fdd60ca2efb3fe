#include "import/scene_files.h"

#include <stdio.h>

#define GREY "MATERIAL 0\nRGB .5 .5 .5\n"
#define CAMERA "CAMERA\nEYE 0 0 10\nLOOKAT 0 0 0\n"
#define BALL "OBJECT 0\nsphere\nmaterial 0\n"

static void check_plain_scene(const char *text)
{
    Scene *scene = load_scene_text(text, NULL);
    const HelioRenderOptions *render = &scene->settings.render;
    CHECK(render->width == 40 && render->height == 30);
    CHECK(render->samples == 12 && render->max_bounces == 7 && render->shutter == 0);
    CHECK(render->world.environment == HELIO_ENVIRONMENT_NONE);
    assert_string_equal(scene->settings.output_name, "room");
    const Camera *camera = &scene->cameras.items[0];
    CHECK(camera->fov_degrees == 50 && camera->aperture == 0);
    CHECK_XYZ(camera->keys.items[0].eye, 0, 5, 10);
    CHECK_XYZ(camera->keys.items[0].look_at, 0, 5, 9);
    CHECK(scene->objects.count == 1 && scene->objects.items[0].geometry == GEOMETRY_BOX);
    CHECK_XYZ(world_point(scene, 0, 0, (Point){0.5, 0, 0}), 1, 4, 3);
    CHECK_XYZ(material_of(scene, 0)->emission, 4, 2, 1);
    helio_scene_destroy(scene);
}

TEST(every_way_of_saving_gives_one_scene)
{
    check_plain_scene("MATERIAL 0\nRGB 1 .5 .25\nEMITTANCE 4\n\n"
                      "CAMERA\nRES 40 30\nFOVY 25\nITERATIONS 12\nDEPTH 8\nFILE room\n"
                      "EYE 0 5 10\nLOOKAT 0 5 9\nUP 0 1 0\n\n"
                      "OBJECT 0\ncube\nmaterial 0\nTRANS 1 2 3\nROTAT 0 0 90\nSCALE 4 4 4\n");
    check_plain_scene("\xef\xbb\xbf// caf\xe9\r\nobject 0\r\n\r\n  Cube \r\nMATERIAL 0//lamp\r\n"
                      "frame 0\r\nscale 4\r\nrotat\t0, 0, 90\r\ntrans\xc2\xa0"
                      "1 2 3 # why\r\n"
                      "camera\rres 40 30\rfovy 2.5e1\riterations 6\rspp 2\rdepth 8\r"
                      "file C:\\renders\\room.BMP\rframe 0\reye 0 5 10\rview 0 0 -3\r"
                      "MATERIAL 0\nEMITTANCE 4\nRGB 1 .5 .25");
    check_plain_scene(
        "{'Objects': [{'TYPE': 'cube', 'MATERIAL': 'lamp', 'TRANS': [1, 2, 3],"
        " 'ROTAT': [0, 0, 90], 'SCALE': [4, 4, 4]}],"
        "'Materials': {'lamp': {'TYPE': 'Emitting', 'RGB': [1, 0.5, 0.25], 'EMITTANCE': 4}},"
        "'Camera': {'RES': [40, 30], 'FOVY': 25, 'ITERATIONS': 12, 'DEPTH': 8, 'FILE': '../room',"
        " 'EYE': [0, 5, 10], 'LOOKAT': [0, 5, 9], 'UP': [0, 1, 0]}}");
}

static Material only_material(const char *format, const char *content)
{
    char text[512];
    snprintf(text, sizeof text, format, content);
    Scene *scene = load_scene_text(text, NULL);
    const Material material = *material_of(scene, 0);
    helio_scene_destroy(scene);
    return material;
}

static Material text_material(const char *lines)
{
    return only_material(BALL "MATERIAL 0\n%s", lines);
}

static Material json_material(const char *members)
{
    return only_material(
        "{'Camera': {'EYE': [0, 0, 9], 'LOOKAT': [0, 0, 0]},"
        "'Objects': [{'TYPE': 'sphere', 'MATERIAL': 'm'}], 'Materials': {'m': {%s}}}",
        members);
}

TEST(reflection_is_a_mirror_a_lobe_or_plastic)
{
    Material m = text_material("RGB .9 .9 .9\nSPECRGB .5 .5 .5\nREFL 1\nREFRIOR 0");
    CHECK(m.kind == MATERIAL_MIRROR && m.color.x == 0.5f);
    CHECK(text_material("RGB 0 0 0\nSPECRGB 1 1 1\nREFL 1\nREFRIOR 2").kind == MATERIAL_MIRROR);
    CHECK(text_material("REFL 1\nSPECEX 1e8").kind == MATERIAL_MIRROR);
    m = text_material("REFL 1\nSPECEX 40");
    CHECK(m.kind == MATERIAL_CHOSEN_LOBE && m.exponent == 40);
    CHECK(text_material("REFL 1\nSPECEX .25").exponent == 3);
    m = text_material("RGB .5 0 0\nSPECRGB 1 1 .25\nREFL 1\nREFRIOR 2\nSPECEX 30");
    CHECK(m.kind == MATERIAL_PRINCIPLED && m.specular == 1 && m.ior == 2 && m.roughness == 0.5f);
    CHECK(m.color.x == 0.5f && m.specular_color.z == 0.25f);
    CHECK(text_material("SPECRGB 1 1 1\nREFRIOR 2").specular == 1);
    CHECK(text_material("SPECRGB 1 1 1\nREFRIOR 0").specular == 0);
    m = json_material("'TYPE': 'Specular', 'RGB': [0.5, 1, 1], 'IOR': 1.5");
    CHECK(m.kind == MATERIAL_MIRROR && m.color.x == 0.5f);
    CHECK(json_material("'TYPE': 'Specular', 'ROUGHNESS': 0.5").exponent == 30);
}

TEST(refraction_is_glass)
{
    Material m = text_material("RGB 0 0 0\nSPECRGB 1 1 .5\nREFL 1\nREFR 1\nIOR 2.25");
    CHECK(m.transmission == 1 && m.solid && m.ior == 2.25f && m.roughness == 0);
    CHECK_XYZ(m.color, 1, 1, 0.5);
    CHECK(text_material("RGB .5 .5 .5\nREFR 1").color.x == 0.5f);
    CHECK(text_material("RGB 0 0 0\nREFR 1").color.x == 1);
    CHECK(text_material("REFR 1.75\nREFRIOR 0").ior == 1.75f);
    m = json_material("'TYPE': 'Specular Transmissive', 'ETA': 1.25, 'ROUGHNESS': 0.5");
    CHECK(m.transmission == 1 && m.ior == 1.25f && m.roughness == 0.5f);
    CHECK(json_material("'TYPE': 'Specular', 'REFRACTIVE': true").transmission == 1);
}

TEST(dialects_keep_their_own_meanings)
{
    CHECK(text_material("REFR 1\n" CAMERA "FOCALLENGTH 4").kind == MATERIAL_REFRACTION);
    CHECK(text_material("REFR 1\nREFL 1\n" CAMERA "FOCALLENGTH 4").kind == MATERIAL_PRINCIPLED);
    const Material m = text_material("REFL 1\nREFRIOR 1.5\nSPECEX 10\nBACKGROUND_COLOR 0 0 1");
    CHECK(m.kind == MATERIAL_CHOSEN_LOBE && m.exponent == 0);

    Scene *scene = load_scene_text("BACKGROUND_COLOR 0 .5 1\n" GREY BALL, NULL);
    const HelioWorldOptions *world = &scene->settings.render.world;
    CHECK(world->environment == HELIO_ENVIRONMENT_COLOR && world->environment_color[1] == 0.5f);
    helio_scene_destroy(scene);
}

TEST(fractions_make_a_mixture_whose_diffuse_part_is_textured)
{
    write_grey_image("grey.png");
    Scene *scene = load_scene_text(
        GREY "REFL .125\nREFR .5\nTEXTURE grey.png\nNORMAL_MAP grey.png\n" BALL, NULL);
    const Material *mix = material_of(scene, 0);
    const Material *all = scene->materials.items;
    CHECK(mix->kind == MATERIAL_MIX && mix->part_count == 3);
    CHECK(mix->parts[0].weight == 0.5f && all[mix->parts[0].material].transmission == 1);
    CHECK(mix->parts[1].weight == 0.125f && all[mix->parts[1].material].kind == MATERIAL_MIRROR);
    const Material *diffuse = &all[mix->parts[2].material];
    CHECK(mix->parts[2].weight == 0.375f && diffuse->color.x == 1);
    CHECK(diffuse->textures[SLOT_COLOR] != NO_INDEX && mix->textures[SLOT_NORMAL] != NO_INDEX);
    helio_scene_destroy(scene);
}

TEST(of_two_materials_with_one_number_the_one_in_sequence_wins)
{
    Scene *scene = load_scene_text("MATERIAL 1\nRGB 1 0 0\n" GREY "MATERIAL 1\nRGB 0 1 0\n"
                                   "OBJECT 0\ncube\nmaterial 1",
                                   "line 5: material 1 is defined twice");
    CHECK_XYZ(material_of(scene, 0)->color, 0, 1, 0);
    helio_scene_destroy(scene);
}

static void check_lens(const char *text, const char *warning, double radius, double distance)
{
    Scene *scene = load_scene_text(text, warning);
    CHECK_NEAR(scene->cameras.items[0].aperture, radius, 0);
    CHECK_NEAR(scene->cameras.items[0].focus_distance, distance, 0);
    helio_scene_destroy(scene);
}

TEST(lenses_in_their_spellings)
{
    check_lens(GREY BALL CAMERA "LENS_RADIUS .5\nFOCAL_LENGTH 5", NULL, 0.5, 5);
    check_lens(GREY BALL CAMERA "LENSDIAMETER .5", NULL, 0.25, 0);
    check_lens(GREY BALL CAMERA "DOF 1 10.5", NULL, 1, 10.5);
    check_lens(GREY BALL CAMERA "DOF 0\nFD 9\nAR .25", NULL, 0, 9);
    check_lens(GREY BALL CAMERA "DOF 1\nFD 9\nAR .25", NULL, 0.25, 9);
    check_lens(GREY BALL CAMERA "DOF 12\nAPERATURE 1500", "cannot be a lens radius", 0, 12);
}

static void check_motion(const char *text, const char *warning, double shutter, double x_at_half)
{
    Scene *scene = load_scene_text(text, warning);
    CHECK_NEAR(scene->settings.render.shutter, shutter, 0);
    CHECK_NEAR(world_point(scene, 0, 0.5, (Point){0.5, 0, 0}).x, x_at_half, 1e-12);
    helio_scene_destroy(scene);
}

#define TWO_FRAMES "frame 0\nTRANS 1 0 0\nframe 1\nTRANS 3 0 0\n"

TEST(motion_in_its_spellings)
{
    check_motion(GREY BALL "TRANS 1 0 0\nMOTION 4 0 0", NULL, 1, 3.5);
    check_motion(GREY BALL "TRANS_END 4 0 0\nTRANS 1 0 0", NULL, 1, 3);
    check_motion(GREY BALL "SCALE_DST 3 3 3", NULL, 1, 1);
    check_motion(GREY BALL "AROTAT 0 360 0", NULL, 1, -0.5);
    check_motion(GREY BALL "TRANS 1 0 0\nTRANS_END 1 0 0", NULL, 0, 1.5);
    check_motion(GREY BALL "MOVEGOAL 4 0 0\nISMOVE 0\nSPEED 1", NULL, 0, 0.5);
    check_motion(GREY BALL "BLUR 1\n" TWO_FRAMES, NULL, 1, 2.5);
    check_motion(GREY BALL "BLUR 1\n" TWO_FRAMES CAMERA "BLUR 0", NULL, 0, 2.5);
    check_motion(GREY BALL "MOVETO 4 0 0\n" BALL "TRANS 0 1 0\nMOVETO 4 0 0", "--shutter 1", 0,
                 2.5);
    check_motion("{'Camera': {'EYE': [0, 0, 9], 'LOOKAT': [0, 0, 0]}, 'Materials': {'m': {}},"
                 "'Objects': [{'FRAMES': [{'T': 0}, {'T': 2, 'TRANS': [4, 0, 0]}],"
                 " 'TYPE': 'cube', 'MATERIAL': 'm', 'SCALE': 2}]}",
                 NULL, 2, 2);
}

TEST(frames_are_separate_stills)
{
    Scene *scene = load_scene_text(GREY BALL TWO_FRAMES "CAMERA\nframe 0\nEYE 0 0 9\nVIEW 0 0 -1\n"
                                                        "frame 1\nEYE 2 0 9\nVIEW 0 0 -1\n",
                                   NULL);
    const double second_frame = 1 / scene->settings.frames_per_second;
    CHECK(scene->settings.render.shutter == 0);
    CHECK_XYZ(world_point(scene, 0, 0.9 * second_frame, (Point){0}), 1, 0, 0);
    CHECK_XYZ(world_point(scene, 0, second_frame, (Point){0}), 3, 0, 0);
    CHECK_XYZ(camera_pose(&scene->cameras.items[0], 0.9 * second_frame).look_at, 0, 0, 8);
    CHECK_XYZ(camera_pose(&scene->cameras.items[0], second_frame).look_at, 2, 0, 8);
    helio_scene_destroy(scene);
}

TEST(meshes_in_their_spellings_share_one_load)
{
    write_two_part_model();
    Scene *scene = load_scene_text(GREY "OBJECT 0\nparts.obj\nmaterial 0\n"
                                        "OBJECT 1\nmesh\n.\\Parts.obj\nmaterial -1\n"
                                        "OBJECT 2\nmesh\nmaterial 0\nFILE parts.obj // why\n"
                                        "OBJECT 3\nmesh D:\\my models\\parts.obj\nmaterial 0\n",
                                   NULL);
    const char *const names[] = {"0", "0", "Paint", "Trim", "0", "0", "0", "0"};
    CHECK(scene->objects.count == COUNT_OF(names) && scene->meshes.count == 2);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(material_of(scene, i)->name, names[i]);
    helio_scene_destroy(scene);
}

TEST(own_materials_are_read_as_the_course_reads_them)
{
    write_grey_image("grey.png");
    scratch_write_text("sign.mtl", "newmtl Sign\nKd .5 .5 .5\nKe 1 1 1\nmap_Kd grey.png\n");
    scratch_write_text("sign.obj", "mtllib sign.mtl\nusemtl Sign\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                                   "vt 0 0\nf 1/1 2/1 3/1\n");
    Scene *scene = load_scene_text("OBJECT 0\nsign.obj\nmaterial -1", NULL);
    CHECK(material_of(scene, 0)->color.x == 1 && material_of(scene, 0)->emits_from_back);
    helio_scene_destroy(scene);
}

TEST(only_the_gltf_line_ignores_nodes)
{
    write_node_model();
    Scene *scene = load_scene_text(
        GREY "OBJECT 0\ngltf node.gltf\nmaterial 0\nOBJECT 1\nmesh\nnode.gltf\nmaterial 0", NULL);
    CHECK_XYZ(world_point(scene, 0, 0, (Point){0}), 0, 0, 0);
    CHECK_XYZ(world_point(scene, 1, 0, (Point){0}), 0, 0, 5);
    helio_scene_destroy(scene);
}

#define LAMP_AT_EYE                                                                                \
    CAMERA GREY BALL "MATERIAL 1\nEMITTANCE 1\nOBJECT 1\ncube\nmaterial 1\nTRANS 0 0 10\n"

TEST(a_lamp_round_the_eye_moves_behind_it_but_a_sky_stays)
{
    Scene *scene = load_scene_text(LAMP_AT_EYE "SCALE 4 4 2", "the camera is inside a light");
    CHECK_XYZ(world_point(scene, 1, 0, (Point){0, 0, -0.5}), 0, 0, 10.01);
    helio_scene_destroy(scene);
    scene = load_scene_text(LAMP_AT_EYE "SCALE 50", NULL);
    CHECK_XYZ(world_point(scene, 1, 0, (Point){0}), 0, 0, 10);
    helio_scene_destroy(scene);
}

TEST(doubtful_input_is_a_warning_with_its_place)
{
    static const char *const cases[][2] = {
        {GREY "SHEEN 1\n" BALL, "line 3: unknown keyword \"SHEEN\" in a material"},
        {"My scene\r\n" GREY BALL, "line 1: unknown keyword \"My\" in the scene"},
        {GREY BALL "TRANS 1.5.5 0 0", "line 6: \"1.5.5 0 0\" has stray characters"},
        {GREY "SCATTER 1\n" BALL, "line 3: scattering media are not supported"},
        {GREY "RGB 255 0 0\n" BALL, "line 1: a colour above 1"},
        {BALL, "line 1: material 0 is not defined"},
        {"{'Camera': {'EYE': [0, 0, 9], 'LOOKAT': [0, 0, 0], 'ISO': 1}, 'Materials': {'m': {}},"
         "'Objects': [{'TYPE': 'cube', 'MATERIAL': 'm'}]}",
         "Camera.ISO: unknown keyword"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        helio_scene_destroy(load_scene_text(cases[i][0], cases[i][1]));
}

TEST(errors_name_the_place_and_the_mend)
{
    static const char *const cases[][2] = {
        {CAMERA "FOVY -10", "line 4: FOVY is half the vertical angle"},
        {CAMERA "FOVY 90", "not 90"},
        {CAMERA "RES 800", "line 4: RES needs 2 numbers, and has 1"},
        {CAMERA "DEPTH 0", "DEPTH must be from 1"},
        {CAMERA "LOOKAT 0 0 10", "line 1: the camera looks nowhere"},
        {"CAMERA\nRES 8 8", "the camera needs EYE"},
        {GREY "RGB 0,5 0,5 0,5", "line 3: cannot tell what the commas"},
        {GREY "REFL -1", "REFL must be 0 or more"},
        {GREY BALL "TRANS nan 0 0", "line 6: TRANS is nan"},
        {GREY BALL "frame 1\nframe 0", "line 7: frame 0 comes after frame 1"},
        {GREY "OBJECT 0\nmesh\nmaterial 0", "line 3: the mesh names no file"},
        {GREY "OBJECT 0\nmesh\nlost.obj", "line 5: missing mesh: cannot find \"lost.obj\"; tried"},
        {"{'Camera': {}, 'Objects': [{'TRANS': [1, '2', 3]}]}", "Objects[0].TRANS: TRANS needs 3"},
        {"{'Camera': {}, 'Objects': {}}", "Objects: must be a list"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_scene_refused(cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_one_scene),
        cmocka_unit_test(reflection_is_a_mirror_a_lobe_or_plastic),
        cmocka_unit_test(refraction_is_glass),
        cmocka_unit_test(dialects_keep_their_own_meanings),
        cmocka_unit_test(fractions_make_a_mixture_whose_diffuse_part_is_textured),
        cmocka_unit_test(of_two_materials_with_one_number_the_one_in_sequence_wins),
        cmocka_unit_test(lenses_in_their_spellings),
        cmocka_unit_test(motion_in_its_spellings),
        cmocka_unit_test(frames_are_separate_stills),
        cmocka_unit_test(meshes_in_their_spellings_share_one_load),
        cmocka_unit_test(own_materials_are_read_as_the_course_reads_them),
        cmocka_unit_test(only_the_gltf_line_ignores_nodes),
        cmocka_unit_test(a_lamp_round_the_eye_moves_behind_it_but_a_sky_stays),
        cmocka_unit_test(doubtful_input_is_a_warning_with_its_place),
        cmocka_unit_test(errors_name_the_place_and_the_mend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
