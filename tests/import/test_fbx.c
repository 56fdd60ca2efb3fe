/* FBX, as text. Each file holds a triangle with corners at the origin, (1, 0, 0) and (0, 2, 0). */
#include "import/converted_files.h"

/* clang-format off */
#define PROPERTIES(list) "Properties70: {\n" list "}\n"
#define INTEGER(name, value) "P: '" name "', 'int', '', ''," #value "\n"
#define NUMBER(name, value) "P: '" name "', 'double', '', ''," #value "\n"
#define VECTOR(name, x, y, z) "P: '" name "', 'Vector3D', '', ''," #x "," #y "," #z "\n"
#define LIST(name, count, values) name ": *" #count " {\na: " values "\n}\n"
#define LINK(child, parent) "C: 'OO'," #child "," #parent "\n"
#define BIND(child, parent, property) "C: 'OP'," #child "," #parent ", '" property "'\n"
#define MODEL(id, name, properties)                                                                \
    "Model: " #id ", 'Model::" name "', 'Mesh' {\n" PROPERTIES(properties) "}\n"
#define LAYER(kind, mapping, lists)                                                                \
    kind ": 0 {\nMappingInformationType: '" mapping "'\n"                                          \
    "ReferenceInformationType: 'Direct'\n" lists                                                   \
    "}\nLayer: 0 {\nLayerElement: {\nType: '" kind "'\nTypedIndex: 0\n}\n}\n"

/* The geometry is object 1, and is shown by model 2. */
#define FBX_BY(program, settings, layers, objects, links)                                          \
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\nCreator: '" program        \
    "'\n}\nGlobalSettings: {\n" PROPERTIES(settings) "}\nObjects: {\n"                             \
    "Geometry: 1, 'Geometry::', 'Mesh' {\n" LIST("Vertices", 9, "0,0,0,1,0,0,0,2,0")               \
    LIST("PolygonVertexIndex", 3, "0,1,-3") layers "}\n" objects "}\nConnections: {\n"             \
    LINK(1, 2) links "}\n"
#define METRES NUMBER("UnitScaleFactor", 100) INTEGER("TimeMode", 6)
#define FBX(objects, links) FBX_BY("test", METRES, "", objects, links)
#define SETTINGS(settings) FBX_BY("test", settings, "", MODEL(2, "A", ""), LINK(2, 0))

/* The material is object 3. */
#define PAINTED_BY(program, properties, objects, links)                                            \
    FBX_BY(program, METRES,                                                                        \
           "LayerElementMaterial: 0 {\nMappingInformationType: 'AllSame'\n"                        \
           "ReferenceInformationType: 'IndexToDirect'\n" LIST("Materials", 1, "0") "}\n"           \
           "Layer: 1 {\nLayerElement: {\nType: 'LayerElementMaterial'\nTypedIndex: 0\n}\n}\n"      \
           LAYER("LayerElementUV", "ByPolygonVertex", LIST("UV", 6, "0,0,1,0,0,0.75")),            \
           MODEL(2, "A", "") "Material: 3, 'Material::Paint', '' {\n" PROPERTIES(properties) "}\n" \
           objects, LINK(2, 0) LINK(3, 2) links)
#define PAINTED(properties) PAINTED_BY("test", properties, "", "")
#define TEXTURE(id, file, properties)                                                              \
    "Texture: " #id ", 'Texture::', '' {\nRelativeFilename: '" file "'\n"                          \
    PROPERTIES(properties) "}\n"

/* One curve, which runs from 0 to `end` in the first second. */
#define TAKE(id, name, end)                                                                        \
    "AnimationStack: " #id "0, 'AnimStack::" name "', '' {\n}\n"                                   \
    "AnimationLayer: " #id "1, 'AnimLayer::', '' {\n}\n"                                           \
    "AnimationCurveNode: " #id "2, 'AnimCurveNode::', '' {\n}\n"                                   \
    "AnimationCurve: " #id "3, 'AnimCurve::', '' {\n" LIST("KeyTime", 2, "0,46186158000")          \
    LIST("KeyValueFloat", 2, "0," #end) "}\n"
#define TAKE_LINKS(id, channel, target, property)                                                  \
    LINK(id##1, id##0) LINK(id##2, id##1) BIND(id##2, target, property) BIND(id##3, id##2, channel)
/* clang-format on */

TEST(units_become_metres_and_the_up_axis_is_kept)
{
    Scene *scene = load_sound_text(SETTINGS(NUMBER("UnitScaleFactor", 2.54)), NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, 0, 0.0254, 0.0508, 0);
    assert_int_equal(scene->settings.render.world.up_axis, HELIO_UP_Y);
    CHECK(!material_of(scene, 0)->is_single_sided);
    helio_scene_destroy(scene);

    scene = load_sound_text(
        SETTINGS(METRES INTEGER("UpAxis", 2) INTEGER("FrontAxis", 1) INTEGER("FrontAxisSign", -1)),
        NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, 0, 1, 2, 0);
    assert_int_equal(scene->settings.render.world.up_axis, HELIO_UP_Z);
    helio_scene_destroy(scene);

    scene = load_sound_text(SETTINGS(METRES INTEGER("UpAxisSign", -1) INTEGER("CoordAxisSign", -1)),
                            NULL);
    CHECK_BOUNDS(scene, 0.0, -1, -2, 0, 0, 0, 0);
    helio_scene_destroy(scene);
}

TEST(a_geometric_transform_moves_the_mesh_and_not_the_children)
{
    Scene *scene = load_sound_text(FBX(MODEL(2, "A", VECTOR("GeometricTranslation", 0, 0, 5))
                                           MODEL(4, "B", VECTOR("Lcl Scaling", -1, 1, 1)),
                                       LINK(2, 0) LINK(4, 2) LINK(1, 4)),
                                   NULL);
    assert_int_equal(scene->meshes.count, 1);
    assert_int_equal(scene->objects.count, 2);
    CHECK_BOUNDS(scene, 0.0, -1, 0, 0, 1, 2, 5);
    helio_scene_destroy(scene);
}

TEST(a_joint_may_decline_its_parents_scale)
{
    Scene *scene = load_sound_text(
        FBX(MODEL(4, "Parent", VECTOR("Lcl Scaling", 3, 3, 3))
                MODEL(2, "A", INTEGER("InheritType", 2) VECTOR("Lcl Translation", 1, 0, 0)),
            LINK(4, 0) LINK(2, 4)),
        NULL);
    CHECK_BOUNDS(scene, 0.0, 3, 0, 0, 4, 2, 0);
    helio_scene_destroy(scene);
}

TEST(hidden_nodes_hide_their_children)
{
    Scene *scene = load_sound_text(
        FBX(MODEL(2, "A", "") MODEL(4, "Group", "P: 'Visibility', 'Visibility', '', 'A',0\n")
                MODEL(5, "B", VECTOR("Lcl Translation", 9, 0, 0)),
            LINK(2, 0) LINK(4, 0) LINK(5, 4) LINK(1, 5)),
        NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, 0, 1, 2, 0);
    helio_scene_destroy(scene);
}

/* Every joint of a Mixamo character has a pre-rotation. FBX applies a post-rotation's inverse. */
TEST(pre_and_post_rotations_apply_once_to_a_node_that_moves)
{
    Scene *scene = load_sound_text(
        FBX(MODEL(2, "A", VECTOR("PreRotation", 0, 0, 90) VECTOR("Lcl Translation", 0, 0, 1))
                TAKE(1, "Slide", 4),
            LINK(2, 0) TAKE_LINKS(1, "d|X", 2, "Lcl Translation")),
        NULL);
    CHECK_BOUNDS(scene, 0.5, 0, 0, 1, 2, 1, 1);
    helio_scene_destroy(scene);

    scene = load_sound_text(FBX(MODEL(2, "A", VECTOR("PostRotation", 0, 0, 90)) TAKE(1, "Slide", 4),
                                LINK(2, 0) TAKE_LINKS(1, "d|Z", 2, "Lcl Translation")),
                            NULL);
    CHECK_BOUNDS(scene, 0.5, 0, -1, 2, 2, 0, 2);
    helio_scene_destroy(scene);
}

TEST(a_node_turns_about_its_pivot)
{
    Scene *scene =
        load_sound_text(FBX(MODEL(2, "A", VECTOR("RotationPivot", 1, 0, 0)) TAKE(1, "Turn", 90),
                            LINK(2, 0) TAKE_LINKS(1, "d|Z", 2, "Lcl Rotation")),
                        NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, 0, 1, 2, 0);
    CHECK_BOUNDS(scene, 1.0, -1, -1, 0, 1, 0, 0);
    helio_scene_destroy(scene);
}

TEST(a_take_is_chosen_by_name)
{
    helio_scene_destroy(
        load_sound_text(FBX(MODEL(2, "A", "") TAKE(1, "Slide", 4) TAKE(2, "Rise", 6),
                            LINK(2, 0) TAKE_LINKS(1, "d|X", 2, "Lcl Translation")
                                TAKE_LINKS(2, "d|Y", 2, "Lcl Translation")),
                        NULL));
    HelioError error;
    Scene *scene =
        helio_scene_load(scratch_path("scene"), &(HelioLoadOptions){.animation = "Rise"}, &error);
    CHECK_OK(scene, error);
    CHECK_BOUNDS(scene, 0.5, 0, 3, 0, 1, 5, 0);
    helio_scene_destroy(scene);
}

#define IDENTITY "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1"

TEST(a_bone_moves_its_vertices_and_the_rest_stay_with_the_mesh)
{
    Scene *scene = load_sound_text(
        FBX(MODEL(2, "A", VECTOR("Lcl Translation", 5, 0, 0))
                MODEL(4, "Bone",
                      "") "Deformer: 5, 'Deformer::', 'Skin' {\n}\nDeformer: 6, 'SubDeformer::', "
                          "'Cluster' {\n" LIST("Indexes", 1, "2") LIST("Weights", 1, "1")
                              LIST("Transform", 16, "1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1")
                                  LIST("TransformLink", 16, IDENTITY) "}\n" TAKE(1, "Stretch", 4),
            LINK(2, 0) LINK(4, 0) LINK(5, 1) LINK(6, 5) LINK(4, 6)
                TAKE_LINKS(1, "d|Y", 4, "Lcl Translation")),
        NULL);
    CHECK_BOUNDS(scene, 0.0, 5, 0, 0, 6, 2, 0);
    CHECK_BOUNDS(scene, 0.5, 5, 0, 0, 6, 4, 0);
    helio_scene_destroy(scene);
}

TEST(a_blend_shape_rests_at_zero_and_follows_its_curve)
{
    Scene *scene = load_sound_text(
        FBX(MODEL(2, "A", "") "Deformer: 5, 'Deformer::', 'BlendShape' {\n}\n"
                              "Deformer: 6, 'SubDeformer::Bend', 'BlendShapeChannel' {\n}\n"
                              "Geometry: 7, 'Geometry::Bend', 'Shape' {\n" LIST("Indexes", 1, "1")
                                  LIST("Vertices", 3, "0,0,8")
                                      LIST("Normals", 3, "0,0,0") "}\n" TAKE(1, "Bend", 100),
            LINK(2, 0) LINK(5, 1) LINK(6, 5) LINK(7, 6)
                TAKE_LINKS(1, "d|DeformPercent", 6, "DeformPercent")),
        NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, 0, 1, 2, 0);
    CHECK_BOUNDS(scene, 0.25, 0, 0, 0, 1, 2, 2);
    helio_scene_destroy(scene);
}

/* clang-format off */
#define DEFORMER(id) "Deformer: " #id ", 'Deformer::', 'BlendShape' {\n}\n"
#define CHANNEL(id, percent)                                                                       \
    "Deformer: " #id ", 'SubDeformer::', 'BlendShapeChannel' {\nDeformPercent: " #percent "\n}\n"
#define SHAPE(id, step)                                                                            \
    "Geometry: " #id ", 'Geometry::', 'Shape' {\n" LIST("Indexes", 1, "1")                         \
    LIST("Vertices", 3, step) "}\n"
/* clang-format on */

TEST(blend_shapes_keep_their_resting_weights_and_their_own_curves)
{
    Scene *scene = load_sound_text(
        FBX(MODEL(2, "A", "") DEFORMER(5) CHANNEL(6, 100) SHAPE(7, "9,9,9") SHAPE(8, "3,0,0")
                DEFORMER(20) CHANNEL(21, 0) SHAPE(22, "0,0,8") TAKE(1, "Bend", 100),
            LINK(2, 0) LINK(5, 1) LINK(6, 5) LINK(7, 6) LINK(8, 6) LINK(20, 1) LINK(21, 20)
                LINK(22, 21) TAKE_LINKS(1, "d|DeformPercent", 21, "DeformPercent")),
        "in-between");
    CHECK_BOUNDS(scene, 0.25, 0, 0, 0, 4, 2, 2);
    helio_scene_destroy(scene);

    scene = load_sound_text(FBX(MODEL(2, "A", "") DEFORMER(5) CHANNEL(6, 50) SHAPE(7, "0,0,8"),
                                LINK(2, 0) LINK(5, 1) LINK(6, 5) LINK(7, 6)),
                            NULL);
    CHECK_BOUNDS(scene, 0.0, 0, 0, 0, 1, 2, 4);
    helio_scene_destroy(scene);
}

TEST(nodes_of_one_name_keep_their_own_curves)
{
    Scene *scene = load_sound_text(FBX(MODEL(2, "A", "") MODEL(4, "A", "") TAKE(1, "Slide", 4),
                                       LINK(2, 0) LINK(4, 0) LINK(1, 4)
                                           TAKE_LINKS(1, "d|X", 4, "Lcl Translation")),
                                   NULL);
    CHECK_BOUNDS(scene, 0.5, 0, 0, 0, 3, 2, 0);
    helio_scene_destroy(scene);
}

TEST(instances_keep_their_own_materials)
{
    Scene *scene = load_sound_text(
        PAINTED_BY("test", VECTOR("DiffuseColor", 1, 0, 0),
                   MODEL(4, "B", "")
                       MODEL(5, "C", "") "Material: 6, 'Material::Paint', '' {\n" PROPERTIES(
                           VECTOR("DiffuseColor", 0, 1, 0)) "}\n",
                   LINK(4, 0) LINK(1, 4) LINK(6, 4) LINK(5, 0) LINK(1, 5) LINK(6, 5)),
        NULL);
    assert_int_equal(scene->meshes.count, 2);
    CHECK_XYZ(material_of(scene, 0)->color, 1, 0, 0);
    CHECK_XYZ(material_of(scene, 1)->color, 0, 1, 0);
    CHECK_XYZ(material_of(scene, 2)->color, 0, 1, 0);
    helio_scene_destroy(scene);
}

TEST(phong_materials_take_their_factors)
{
    Scene *scene = load_sound_text(
        PAINTED(VECTOR("DiffuseColor", 1, 0.5, 0) NUMBER("DiffuseFactor", 0.5)
                    VECTOR("EmissiveColor", 1, 1, 0) NUMBER("EmissiveFactor", 3)
                        VECTOR("SpecularColor", 1, 1, 1) NUMBER("SpecularFactor", 0.25)
                            NUMBER("ShininessExponent", 30) NUMBER("Opacity", 0.75)),
        NULL);
    const Material *material = material_of(scene, 0);
    assert_string_equal(material->name, "Paint");
    CHECK_XYZ(material->color, 0.5, 0.25, 0);
    CHECK_XYZ(material->emission, 3, 3, 0);
    CHECK_XYZ(vec3(material->specular, material->roughness, material->alpha), 0.5, 0.5, 0.75);
    helio_scene_destroy(scene);

    scene = load_sound_text(
        PAINTED(VECTOR("TransparentColor", 1, 1, 1) NUMBER("TransparencyFactor", 1)),
        "drawn as opaque");
    CHECK_NEAR(material_of(scene, 0)->alpha, 1.0, 0.0);
    helio_scene_destroy(scene);
}

TEST(physically_based_materials_keep_roughness_and_metal)
{
    static const char *const files[] = {
        PAINTED_BY("Blender (stable FBX IO)",
                   VECTOR("DiffuseColor", 0.5, 0.25, 0) NUMBER("ShininessExponent", 49)
                       NUMBER("ReflectionFactor", 0.75),
                   "", ""),
        PAINTED(VECTOR("Maya|baseColor", 1, 0.5, 0) NUMBER("Maya|base", 0.5)
                    NUMBER("Maya|specularRoughness", 0.3) NUMBER("Maya|metalness", 0.75)),
        PAINTED(VECTOR("Maya|base_color", 0.5, 0.25, 0) NUMBER("Maya|roughness", 0.3)
                    NUMBER("Maya|metallic", 0.75)),
        PAINTED(VECTOR("3dsMax|Parameters|base_color", 0.5, 0.25, 0) NUMBER(
            "3dsMax|Parameters|roughness", 0.7) INTEGER("3dsMax|Parameters|roughness_inv", 1)
                    NUMBER("3dsMax|Parameters|metalness", 0.75)),
        PAINTED(VECTOR("3dsMax|main|basecolor", 0.5, 0.25, 0) NUMBER("3dsMax|main|roughness", 0.3)
                    INTEGER("3dsMax|main|useGlossiness", 2) NUMBER("3dsMax|main|metalness", 0.75)),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = load_sound_text(files[i], NULL);
        const Material *material = material_of(scene, 0);
        CHECK_XYZ(material->color, 0.5, 0.25, 0);
        CHECK_XYZ(vec3(material->roughness, material->metallic, material->alpha), 0.3, 0.75, 1);
        helio_scene_destroy(scene);
    }
}

TEST(a_texture_replaces_the_colour_and_is_placed_with_v_downward)
{
    scratch_write_text("textures/wood.ppm", PIXEL_IMAGE("ABC"));
    Scene *scene = load_sound_text(
        PAINTED_BY("test", VECTOR("DiffuseColor", 0, 0, 0),
                   TEXTURE(4, "textures\\wood.ppm",
                           VECTOR("Scaling", 2, 3, 1) VECTOR("Translation", 0.5, 0.25, 0)
                               INTEGER("WrapModeV", 1)),
                   BIND(4, 3, "DiffuseColor")),
        NULL);
    CHECK_XYZ(material_of(scene, 0)->color, 1, 1, 1);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), 'A');
    CHECK_UV(mesh_of(scene, 0)->uvs[0][2], 0, 0.25);
    assert_int_equal(texture_of(scene, 0, SLOT_COLOR)->wrap_u, WRAP_REPEAT);
    assert_int_equal(texture_of(scene, 0, SLOT_COLOR)->wrap_v, WRAP_CLAMP);
    const float expected[2][3] = {{2, 0, 0.5f}, {0, 3, -2.25f}};
    for (int i = 0; i < 6; i++)
        CHECK_NEAR(texture_of(scene, 0, SLOT_COLOR)->uv_transform[i / 3][i % 3],
                   expected[i / 3][i % 3], 0.0);
    helio_scene_destroy(scene);
}

/* The image is PIXEL_IMAGE("ABC") in Base64. */
TEST(an_embedded_glossiness_map_is_inverted)
{
    Scene *scene = load_sound_text(
        PAINTED_BY(
            "test",
            VECTOR("3dsMax|main|basecolor", 1, 1, 1) NUMBER("3dsMax|main|glossiness", 1)
                INTEGER("3dsMax|main|useGlossiness", 1),
            TEXTURE(4, "gloss.ppm",
                    INTEGER("WrapModeU",
                            1)) "Video: 5, 'Video::', 'Clip' {\nRelativeFilename: 'gloss.ppm'\n"
                                "Content: ,\n'UDYKMSAxCjI1NQpBQkM='\n}\n",
            BIND(4, 3, "3dsMax|main|glossiness_map") LINK(5, 4)),
        NULL);
    const TextureImage *image =
        &scene->images.items[texture_of(scene, 0, SLOT_METALLIC_ROUGHNESS)->image];
    assert_int_equal(texture_of(scene, 0, SLOT_METALLIC_ROUGHNESS)->wrap_u, WRAP_CLAMP);
    CHECK_NEAR(image->pixels[1] * material_of(scene, 0)->roughness, 255 - 'B', 0.5);
    helio_scene_destroy(scene);
}

TEST(vertex_colours_are_srgb)
{
    Scene *scene = load_sound_text(FBX_BY("test", METRES,
                                          LAYER("LayerElementColor", "ByPolygonVertex",
                                                LIST("Colors", 12, "1,0.5,0,0,1,1,1,0,1,1,1,0")),
                                          MODEL(2, "A", ""), LINK(2, 0)),
                                   NULL);
    CHECK_XYZ(mesh_of(scene, 0)->colors[0], 1, 0.21404114, 0);
    CHECK_NEAR(mesh_of(scene, 0)->colors[0].w, 1.0, 0.0);
    CHECK_XYZ(material_of(scene, 0)->color, 1, 1, 1);
    helio_scene_destroy(scene);
}

#define FILMED(pose, objects, links)                                                               \
    FBX(MODEL(2, "A", "")                                                                          \
            MODEL(4, "Shot", pose) "NodeAttribute: 5, 'NodeAttribute::', 'Camera' {\n" PROPERTIES( \
                NUMBER("FieldOfView", 90) NUMBER("AspectWidth", 4)                                 \
                    NUMBER("AspectHeight", 2)) "}\n" objects,                                      \
        LINK(2, 0) LINK(4, 0) LINK(5, 4) links)

static void check_view(const char *text, double x, double y, double z)
{
    Scene *scene = load_sound_text(text, NULL);
    assert_int_equal(scene->cameras.count, 1);
    const Camera *camera = scene->cameras.items;
    assert_string_equal(camera->name, "Shot");
    CHECK_NEAR(camera->fov_degrees, 2.0 * atan(0.5) / RADIANS_PER_DEGREE, 1e-4);
    CHECK_XYZ(point_normalize(point_sub(camera->keys.items->look_at, camera->keys.items->eye)), x,
              y, z);
    helio_scene_destroy(scene);
}

TEST(a_camera_looks_along_x_or_at_its_target)
{
    check_view(FILMED(VECTOR("Lcl Translation", -9, 0, 0), "", ""), 1, 0, 0);
    check_view(FILMED(VECTOR("Lcl Translation", 0, 0, 9), MODEL(6, "Shot.Target", ""), LINK(6, 0)),
               0, 0, -1);
    Scene *scene =
        load_sound_text(FILMED(VECTOR("Lcl Translation", 9, 0, 0), "", ""), "looks away");
    assert_int_equal(scene->cameras.count, 0);
    helio_scene_destroy(scene);
}

/* clang-format off */
#define LENS_BY(program, lens)                                                                     \
    FBX_BY(program, METRES, "",                                                                    \
           MODEL(2, "A", "") MODEL(4, "Shot", VECTOR("Lcl Translation", -3, 0, 0))                 \
           "NodeAttribute: 5, 'NodeAttribute::', 'Camera' {\n" PROPERTIES(lens) "}\n",             \
           LINK(2, 0) LINK(4, 0) LINK(5, 4))
#define ORTHOGRAPHIC_BY(program)                                                                   \
    LENS_BY(program, INTEGER("CameraProjectionType", 1) NUMBER("OrthoZoom", 0.5)                   \
            NUMBER("AspectWidth", 4) NUMBER("AspectHeight", 2))
/* clang-format on */

TEST(blenders_angle_spans_the_longer_side)
{
    Scene *scene =
        load_sound_text(LENS_BY("Blender", NUMBER("FieldOfView", 40) NUMBER("AspectWidth", 2)
                                               NUMBER("AspectHeight", 4)),
                        NULL);
    CHECK_NEAR(scene->cameras.items->fov_degrees, 40, 1e-4);
    helio_scene_destroy(scene);
}

TEST(an_orthographic_zoom_is_the_longer_side)
{
    static const char *const files[] = {ORTHOGRAPHIC_BY("Blender"), ORTHOGRAPHIC_BY("test")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = load_sound_text(files[i], NULL);
        assert_int_equal(scene->cameras.count, 1);
        CHECK_NEAR(scene->cameras.items->orthographic_height, i == 0 ? 0.25 : 7.5, 1e-5);
        helio_scene_destroy(scene);
    }
}

#define LIT_BY(program, position, properties)                                                      \
    FBX_BY(program, METRES, "",                                                                    \
           MODEL(2, "A", "") MODEL(4, "Lamp", position) "NodeAttribute: 5, 'NodeAttribute::', "    \
                                                        "'Light' {\n" PROPERTIES(NUMBER(           \
                                                            "Intensity", 200) properties) "}\n",   \
           LINK(2, 0) LINK(4, 0) LINK(5, 4))

TEST(a_light_that_does_not_fade_is_matched_at_the_models_middle)
{
    Scene *scene = load_sound_text(LIT_BY("test", VECTOR("Lcl Translation", 0.5, 6, 0),
                                          INTEGER("LightType", 2) INTEGER("DecayType", 0)
                                              NUMBER("InnerAngle", 20) NUMBER("OuterAngle", 60)),
                                   NULL);
    const Light *light = scene->lights.items;
    CHECK(scene->lights.count == 1 && light->kind == LIGHT_SPOT);
    CHECK_NEAR(light->intensity.x, 2 * M_PI * 25, 1e-3);
    CHECK_XYZ(point_normalize(light->direction), 0, -1, 0);
    CHECK_NEAR(light->outer_cone_degrees, 30, 1e-4);
    helio_scene_destroy(scene);

    scene =
        load_sound_text(LIT_BY("Blender", VECTOR("Lcl Translation", 4.0762, 5.9039, -1.0055), ""),
                        "where Blender first puts it");
    assert_int_equal(scene->lights.count, 0);
    helio_scene_destroy(scene);
}

TEST(damage_is_refused)
{
    check_scene_refused("FBXHeaderExtension: {\nFBXVersion: 7400\n", "damaged or unsupported FBX");
    check_scene_refused(FBX(MODEL(2, "A", "") MODEL(4, "B", ""), LINK(2, 0) LINK(4, 2) LINK(2, 4)),
                        "export it again");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_become_metres_and_the_up_axis_is_kept),
        cmocka_unit_test(a_geometric_transform_moves_the_mesh_and_not_the_children),
        cmocka_unit_test(a_joint_may_decline_its_parents_scale),
        cmocka_unit_test(hidden_nodes_hide_their_children),
        cmocka_unit_test(pre_and_post_rotations_apply_once_to_a_node_that_moves),
        cmocka_unit_test(a_node_turns_about_its_pivot),
        cmocka_unit_test(a_take_is_chosen_by_name),
        cmocka_unit_test(a_bone_moves_its_vertices_and_the_rest_stay_with_the_mesh),
        cmocka_unit_test(a_blend_shape_rests_at_zero_and_follows_its_curve),
        cmocka_unit_test(blend_shapes_keep_their_resting_weights_and_their_own_curves),
        cmocka_unit_test(nodes_of_one_name_keep_their_own_curves),
        cmocka_unit_test(instances_keep_their_own_materials),
        cmocka_unit_test(blenders_angle_spans_the_longer_side),
        cmocka_unit_test(an_orthographic_zoom_is_the_longer_side),
        cmocka_unit_test(phong_materials_take_their_factors),
        cmocka_unit_test(physically_based_materials_keep_roughness_and_metal),
        cmocka_unit_test(a_texture_replaces_the_colour_and_is_placed_with_v_downward),
        cmocka_unit_test(an_embedded_glossiness_map_is_inverted),
        cmocka_unit_test(vertex_colours_are_srgb),
        cmocka_unit_test(a_camera_looks_along_x_or_at_its_target),
        cmocka_unit_test(a_light_that_does_not_fade_is_matched_at_the_models_middle),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
