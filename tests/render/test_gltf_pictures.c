/* Pictures of glTF files, whose nodes scale, mirror, move and light them. */
#include "import/gltf_files.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#define MESH(attributes) "'meshes':[{'primitives':[{'attributes':{" attributes "},'material':0}]}],"
#define GLOWING "'materials':[{'emissiveFactor':[1,1,1]}],"
#define PLAIN_GLOWING_MESH MESH("'POSITION':0") GLOWING
/* Sees from -2 to 2 in x and y, so that a triangle of area 1/2 covers 1/32 of the view. */
#define CAMERA "'cameras':[{'type':'orthographic','orthographic':{'ymag':2}}],"
#define CAMERA_NODE "{'camera':0,'translation':[0,0,5]}"

/* The scene's camera, or else the automatic one, in the dark. */
static HelioRenderOptions own_view(HelioDeviceKind device)
{
    HelioRenderOptions options = view_options(device, (Point){0}, (Point){0}, 0.0);
    options.camera = helio_render_options_default().camera;
    options.width = options.height = 32;
    options.samples = 64;
    return options;
}

/* Destroys `scene`. */
static HelioImage render_once(Scene *scene, const HelioRenderOptions *options)
{
    const HelioImage image = render_image(scene, options, NULL);
    helio_scene_destroy(scene);
    return image;
}

/* Frees both. */
static void check_alike(HelioImage image, HelioImage reference)
{
    CHECK(image_mean(&reference).x > 0.02);
    CHECK_BELOW(compare_images(&image, &reference, 0.0).rmse, 0.003);
    helio_image_free(&image);
    helio_image_free(&reference);
}

TEST(tiny_vertices_under_a_huge_scale_look_plain)
{
    const HelioDeviceKind device = test_device();
    HelioRenderOptions options = own_view(device);
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    Arrays plain = triangle_and_times();
    Arrays tiny = {0};
    ADD_FLOATS(&tiny, "VEC3", 0, 0, 0, 1e-4f, 0, 0, 0, 1e-4f, 0);
    check_alike(
        render_once(load_glb(&tiny, "'nodes':[{'mesh':0,'scale':[1e4,1e4,1e4]}]"), &options),
        render_once(load_glb(&plain, "'nodes':[{'mesh':0}]"), &options));
}

TEST(a_small_model_on_the_earths_surface_looks_plain)
{
    HelioRenderOptions options = own_view(test_device());
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    Arrays plain = triangle_and_times();
    Arrays placed = triangle_and_times();
    check_alike(
        render_once(load_glb(&placed,
                             "'nodes':[{'mesh':0,'scale':[0.1,0.1,0.1]}],"
                             "'extensions':{'CESIUM_RTC':{'center':[4000000.1,1e6,4.8e6]}}"),
                    &options),
        render_once(load_glb(&plain, "'nodes':[{'mesh':0}]"), &options));
}

TEST(a_quantized_mesh_on_a_tiny_armature_is_framed_as_posed)
{
    const HelioDeviceKind device = test_device();
    const HelioRenderOptions options = own_view(device);
    Arrays plain = triangle_and_times();
    Arrays rigged = {0};
    ADD_ARRAY(&rigged, "VEC3", uint16_t, UINT16, false, 0, 0, 0, 60000, 0, 0, 0, 30000, 0);
    ADD_ARRAY(&rigged, "VEC4", uint8_t, UINT8, false, [11] = 0);
    ADD_FLOATS(&rigged, "VEC4", [0] = 1, [4] = 1, [8] = 1, [11] = 0);
    Scene *scene =
        load_glb(&rigged, MESH("'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2") GLOWING
                 "'nodes':[{'mesh':0,'skin':0},{'scale':[0.01,0.01,0.01],'children':[2]},"
                 "{'scale':[1e-5,2e-5,1e-5],'translation':[9,9,9]}],'skins':[{'joints':[2]}]");
    check_alike(render_once(scene, &options),
                render_once(load_glb(&plain, PLAIN_GLOWING_MESH "'nodes':[{'mesh':0}]"), &options));
}

TEST(a_mirrored_emitter_still_shines_from_its_front)
{
    const HelioDeviceKind device = test_device();
    static const char *const documents[] = {
        PLAIN_GLOWING_MESH CAMERA "'nodes':[{'mesh':0},{'mesh':0,'scale':[-1,1,1]}," CAMERA_NODE
                                  "]",
        /* Moving, so that it is an instance. */
        PLAIN_GLOWING_MESH CAMERA "'nodes':[{'mesh':0},{'mesh':0,'scale':[-1,1,1]}," CAMERA_NODE
                                  "],"
                                  "'animations':[" ANIMATION(1, "translation", 2, "LINEAR") "]",
        MESH("'POSITION':0,'JOINTS_0':3,'WEIGHTS_0':3") GLOWING CAMERA
        "'nodes':[{'mesh':0},{'mesh':0,'skin':0},{'scale':[-1,1,1]}," CAMERA_NODE
        "],'skins':[{'joints':[2]}]",
    };
    HelioRenderOptions options = own_view(device);
    options.shutter = 3.0;
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        Arrays arrays = triangle_and_times();
        ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 0, 0, 1);
        ADD_ARRAY(&arrays, "VEC4", uint8_t, UINT8, false, [11] = 0);
        HelioImage image = render_once(load_glb(&arrays, documents[i]), &options);
        CHECK_NEAR(image_mean(&image).x, 2.0 / 32.0, 5e-4);
        CHECK_NEAR(image_pixel(&image, 14, 14).x, 1.0, 1e-5);
        helio_image_free(&image);
    }
}

/* A tetrahedron, whose faces wind the other way when `side` is -1. */
static Arrays tetrahedron(float side)
{
    Arrays arrays = {0};
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, side, 0, 0, 0, 1, 0, 0, 0, 1);
    if (side > 0.0f)
        ADD_ARRAY(&arrays, "SCALAR", uint8_t, UINT8, false, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3);
    else
        ADD_ARRAY(&arrays, "SCALAR", uint8_t, UINT8, false, 0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2);
    return arrays;
}

#define GLASS                                                                                      \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1,'material':0}]}],"          \
    "'materials':[{'pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':0},'extensions':{" \
    "'KHR_materials_transmission':{'transmissionFactor':1},'KHR_materials_volume':"                \
    "{'thicknessFactor':1,'attenuationDistance':1,'attenuationColor':[0.2,0.5,1]}}}],"

TEST(mirrored_glass_is_not_inside_out)
{
    const HelioDeviceKind device = test_device();
    HelioRenderOptions options = own_view(device);
    set_uniform_sky(&options, 1.0f);
    Arrays right = tetrahedron(1.0f);
    Arrays left = tetrahedron(-1.0f);
    check_alike(
        render_once(load_glb(&right, GLASS "'nodes':[{'mesh':0,'scale':[-1,1,1]}]"), &options),
        render_once(load_glb(&left, GLASS "'nodes':[{'mesh':0}]"), &options));
}

TEST(a_moving_node_or_camera_blurs_over_the_shutter)
{
    const HelioDeviceKind device = test_device();
    static const char *const documents[] = {
        PLAIN_GLOWING_MESH CAMERA "'nodes':[{'mesh':0}," CAMERA_NODE "],"
                                  "'animations':[" ANIMATION(0, "translation", 2, "LINEAR") "]",
        PLAIN_GLOWING_MESH CAMERA "'nodes':[{'mesh':0}," CAMERA_NODE "],"
                                  "'animations':[" ANIMATION(1, "translation", 3, "LINEAR") "]",
    };
    HelioRenderOptions options = own_view(device);
    options.time = 1.0;
    options.shutter = 2.0;
    options.samples = 256;
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        Arrays arrays = triangle_and_times();
        ADD_FLOATS(&arrays, "VEC3", -2, 0, 0, 1, 0, 0);
        ADD_FLOATS(&arrays, "VEC3", 2, 0, 5, -1, 0, 5);
        HelioImage image = render_once(load_glb(&arrays, documents[i]), &options);
        /* At y = 1/16 the triangle is 15/16 wide, and it travels 3. */
        CHECK_NEAR(image_pixel(&image, 16, 15).x, 15.0 / 16.0 / 3.0, 0.01);
        helio_image_free(&image);
    }
}

TEST(a_moving_lamp_gives_candela_over_distance_squared)
{
    const HelioDeviceKind device = test_device();
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 0.25f, 0.25f, 1, 0.25f, 0.25f, 3);
    Scene *scene = load_glb(
        &arrays, "'nodes':[{'mesh':0},{'extensions':{'KHR_lights_punctual':{'light':0}}}],"
                 "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point','intensity':8}]}},"
                 "'animations':[" ANIMATION(1, "translation", 2, "LINEAR") "]");
    scene->materials.items[0] = material_lambert(vec3_splat(0.5f));
    HelioRenderOptions options =
        view_options(device, (Point){0.25, 0.25, 5}, (Point){0.25, 0.25, 0}, 0.01);
    options.time = 2.0;
    CHECK_NEAR(render_mean(scene, &options), 0.5 / M_PI * 8.0 / 4.0, 1e-4);
    helio_scene_destroy(scene);
}

TEST(the_automatic_view_stays_still_and_holds_the_animation)
{
    const HelioDeviceKind device = test_device();
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 0, 1.25f, 0);
    Scene *scene = load_glb(&arrays, PLAIN_GLOWING_MESH
                            "'nodes':[{'mesh':0}],"
                            "'animations':[" ANIMATION(0, "translation", 2, "LINEAR") "]");
    HelioRenderOptions options = own_view(device);
    options.camera.frames_whole_animation = true;
    HelioImage start = render_image(scene, &options, NULL);
    options.time = 3.0;
    HelioImage end = render_once(scene, &options);
    /* The two add up to a still scene that has a triangle at each end of the way. */
    arrays = triangle_and_times();
    scene = load_glb(&arrays,
                     PLAIN_GLOWING_MESH "'nodes':[{'mesh':0},{'mesh':0,'translation':[0,1.25,0]}]");
    for (size_t i = 0; i < 4 * (size_t)end.width * end.height; i++)
        end.pixels[i] += start.pixels[i];
    check_alike(end, render_once(scene, &options));
    helio_image_free(&start);
}

TEST(a_still_is_framed_from_the_pose_that_it_shows)
{
    const HelioDeviceKind device = test_device();
    HelioRenderOptions options = own_view(device);
    options.time = 2.0;
    Arrays moving = triangle_and_times();
    ADD_FLOATS(&moving, "VEC3", 0, 0, 0, 0, 1.25f, 0);
    Scene *scene = load_glb(&moving, PLAIN_GLOWING_MESH
                            "'animations':[" ANIMATION(0, "translation", 2, "LINEAR") "]");
    Arrays plain = triangle_and_times();
    check_alike(render_once(scene, &options),
                render_once(load_glb(&plain, PLAIN_GLOWING_MESH "'nodes':[{'mesh':0}]"), &options));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_vertices_under_a_huge_scale_look_plain),
        cmocka_unit_test(a_small_model_on_the_earths_surface_looks_plain),
        cmocka_unit_test(a_quantized_mesh_on_a_tiny_armature_is_framed_as_posed),
        cmocka_unit_test(a_mirrored_emitter_still_shines_from_its_front),
        cmocka_unit_test(mirrored_glass_is_not_inside_out),
        cmocka_unit_test(a_moving_node_or_camera_blurs_over_the_shutter),
        cmocka_unit_test(a_moving_lamp_gives_candela_over_distance_squared),
        cmocka_unit_test(the_automatic_view_stays_still_and_holds_the_animation),
        cmocka_unit_test(a_still_is_framed_from_the_pose_that_it_shows),
    };
    return run_on_each_device(tests);
}
