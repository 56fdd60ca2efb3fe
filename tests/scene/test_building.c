/* Scenes built from arrays, against the same meshes loaded from files. */
#include "import/model_files.h"
#include "support/devices.h"
#include "support/pictures.h"

/* A tetrahedron, laid out as a glTF buffer. */
typedef struct Arrays {
    float positions[12], normals[12], uvs[8], colors[16];
    uint32_t indices[12];
} Arrays;

static const Arrays tetrahedron = {
    .positions = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1},
    .normals = {-1, -1, -1, 1, 0, 0, 0, 1, 0, 0, 0, 1},
    .uvs = {0, 0, 1, 0, 0, 1, 1.5f, 1},
    .colors = {1, 1, 1, 1, 1, 0.5f, 0.5f, 1, 0.5f, 1, 0.5f, 1, 0.5f, 0.5f, 1, 1},
    .indices = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3},
};
static const double placement[16] = {0, 0, 2, 5, 0, 1, 0, 6, -1, 0, 0, 7, 0, 0, 0, 1};
static const uint8_t texels[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 90, 90, 90, 255};

#define TETRAHEDRON_GLTF                                                                           \
    "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}],"                                    \
    "'nodes': [{'mesh': 0, 'matrix': [0, 0, -1, 0, 0, 1, 0, 0, 2, 0, 0, 0, 5, 6, 7, 1]}],"         \
    "'meshes': [{'primitives': [{'indices': 4, 'material': 0,"                                     \
    "  'attributes': {'POSITION': 0, 'NORMAL': 1, 'TEXCOORD_0': 2, 'COLOR_0': 3}}]}],"             \
    "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},"          \
    "  {'bufferView': 0, 'byteOffset': 48, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},"    \
    "  {'bufferView': 0, 'byteOffset': 96, 'componentType': 5126, 'count': 4, 'type': 'VEC2'},"    \
    "  {'bufferView': 0, 'byteOffset': 128, 'componentType': 5126, 'count': 4, 'type': 'VEC4'},"   \
    "  {'bufferView': 0, 'byteOffset': 192, 'componentType': 5125, 'count': 12,"                   \
    "   'type': 'SCALAR'}],"                                                                       \
    "'bufferViews': [{'buffer': 0, 'byteLength': 240}], 'buffers': [{'byteLength': 240}],"         \
    "'images': [{'uri': 'texels.ppm'}], 'textures': [{'source': 0}],"                              \
    "'materials': [{'doubleSided': true, 'alphaMode': 'BLEND', 'emissiveFactor': [0.25, 0, 0],"    \
    "  'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0.75, 1, 0.875],"                         \
    "    'baseColorTexture': {'index': 0}, 'metallicFactor': 0.25, 'roughnessFactor': 0.375},"     \
    "  'extensions': {'KHR_materials_transmission': {'transmissionFactor': 0.5},"                  \
    "    'KHR_materials_volume': {'thicknessFactor': 1}, 'KHR_materials_ior': {'ior': 1.25}}}]}"

static HelioMesh mesh_of_arrays(const Arrays *arrays)
{
    return (HelioMesh){4,
                       4,
                       arrays->positions,
                       arrays->indices,
                       arrays->normals,
                       arrays->uvs,
                       arrays->colors,
                       .transform = placement};
}

static HelioMaterial textured_material(void)
{
    HelioMaterial material = helio_material_default();
    material.texture = (HelioTexture){2, 2, texels};
    return material;
}

static Scene *build(const HelioMesh *mesh, const HelioMaterial *material)
{
    HelioError error;
    Scene *scene = helio_scene_create(&error);
    CHECK_OK(scene && helio_scene_add_mesh(scene, mesh, material, &error), error);
    return scene;
}

/* With the scene's own defaults for the camera and the light. Destroys it. */
static HelioImage render_and_destroy(Scene *scene, HelioDeviceKind device)
{
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.width = options.height = 32;
    options.samples = 4;
    options.device.kind = device;
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    const HelioImage image = render_image(scene, &options, NULL);
    helio_scene_destroy(scene);
    return image;
}

static void check_same_picture(Scene *built, Scene *loaded, HelioDeviceKind device)
{
    HelioImage image = render_and_destroy(built, device);
    HelioImage reference = render_and_destroy(loaded, device);
    CHECK(point_length(image_mean(&reference)) > 0.01);
    CHECK(images_are_identical(&image, &reference));
    helio_image_free(&image);
    helio_image_free(&reference);
}

TEST(test_a_bare_mesh_looks_as_its_obj_file_does)
{
    const HelioDeviceKind device = test_device();
    const HelioMesh mesh = {4, 4, tetrahedron.positions, .indices = tetrahedron.indices};
    HelioMaterial grey = helio_material_default();
    grey.base_color[0] = grey.base_color[1] = grey.base_color[2] = 0.5f;
    const char *obj = OBJ_CORNERS "v 0 0 1\ns off\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    check_same_picture(build(&mesh, &grey), load_scene_text(obj, NULL), device);
}

TEST(test_every_attribute_is_copied_and_means_what_it_does_in_gltf)
{
    const HelioDeviceKind device = test_device();
    Arrays arrays = tetrahedron;
    uint8_t pixels[sizeof texels];
    memcpy(pixels, texels, sizeof pixels);
    const HelioMesh mesh = mesh_of_arrays(&arrays);
    const HelioMaterial material = {
        .base_color = {0.5f, 0.75f, 1.0f, 0.875f},
        .texture = {2, 2, pixels},
        .metallic = 0.25f,
        .roughness = 0.375f,
        .emission = {0.25f, 0, 0},
        .transmission = 0.5f,
        .ior = 1.25f,
        .solid = true,
    };
    Scene *built = build(&mesh, &material);
    memset(&arrays, 0, sizeof arrays);
    memset(pixels, 0, sizeof pixels);

    scratch_write_text("texels.ppm", "P3 2 2 255 255 0 0 0 255 0 0 0 255 90 90 90\n");
    Scene *loaded = load_blob(make_glb(TETRAHEDRON_GLTF, &tetrahedron, sizeof tetrahedron));
    check_same_picture(built, loaded, device);
}

TEST(test_meshes_join_a_loaded_scene_and_share_an_image)
{
    Scene *scene = load_scene_text(OBJ_CORNERS "f 1 2 3\n", NULL);
    const HelioMesh mesh = mesh_of_arrays(&tetrahedron);
    HelioMaterial material = textured_material();
    CHECK(helio_scene_add_mesh(scene, &mesh, &material, NULL));
    CHECK(helio_scene_add_mesh(scene, &mesh, &material, NULL));
    material.texture.pixels = (const uint8_t[sizeof texels]){7};
    CHECK(helio_scene_add_mesh(scene, &mesh, &material, NULL));

    const HelioSceneInfo info = helio_scene_info(scene);
    assert_int_equal(info.triangles, 13);
    assert_int_equal(info.images, 2);
    CHECK_XYZ(point_from_array(info.bounds[1]), 7, 7, 7);
    assert_int_equal(red_of(scene, 2, SLOT_COLOR), 255);
    assert_int_equal(red_of(scene, 3, SLOT_COLOR), 7);
    CHECK(material_of(scene, 2)->alpha_mode != ALPHA_BLEND);
    CHECK(material_of(scene, 3)->alpha_mode == ALPHA_BLEND);
    helio_scene_destroy(scene);
}

static void check_refused(const HelioMesh *mesh, const HelioMaterial *material, const char *message)
{
    HelioError error;
    Scene *scene = helio_scene_create(&error);
    CHECK_OK(scene, error);
    CHECK_MESSAGE(!helio_scene_add_mesh(scene, mesh, material, &error), "no word of %s", message);
    assert_int_equal(error.status, HELIO_BAD_ARGUMENT);
    CHECK_CONTAINS(error.message, message);
    assert_int_equal(scene->meshes.count + scene->materials.count + scene->objects.count +
                         scene->images.count,
                     0);
    helio_scene_destroy(scene);
}

/* Spoils one thing in a good mesh and material. */
#define CHECK_REFUSED(change, message)                                                             \
    do {                                                                                           \
        Arrays arrays = tetrahedron;                                                               \
        double matrix[16];                                                                         \
        HelioMesh mesh = mesh_of_arrays(&arrays);                                                  \
        mesh.transform = memcpy(matrix, placement, sizeof matrix);                                 \
        HelioMaterial material = textured_material();                                              \
        change;                                                                                    \
        check_refused(&mesh, &material, message);                                                  \
    } while (0)

TEST(test_bad_input_is_refused_and_changes_nothing)
{
    check_refused(NULL, NULL, "are needed");
    CHECK_REFUSED(mesh.positions = NULL, "needs positions");
    CHECK_REFUSED(mesh.triangle_count = 0, "and triangles");
    CHECK_REFUSED(mesh.triangle_count = SIZE_MAX / 3 + 1, "split this one");
    CHECK_REFUSED(mesh.vertex_count = (size_t)1 << 32, "split this one");
    CHECK_REFUSED(arrays.indices[11] = 4, "triangle 3 names vertex 4 of only 4");
    CHECK_REFUSED(arrays.positions[11] = NAN, "positions[3] holds nan");
    CHECK_REFUSED(arrays.normals[3] = INFINITY, "normals[1] holds inf");
    CHECK_REFUSED(arrays.uvs[7] = -1e30f, "uvs[3]");
    CHECK_REFUSED(arrays.colors[15] = 255, "colors[3] holds 255; it must be from 0 to 1");
    CHECK_REFUSED(matrix[11] = NAN, "the transform holds nan");
    CHECK_REFUSED(matrix[12] = 5, "transposed");
    CHECK_REFUSED(matrix[15] = NAN, "last row");
    CHECK_REFUSED(mesh.uvs = NULL, "needs uvs");
    CHECK_REFUSED(material.texture.width = 0, "no pixels");
    CHECK_REFUSED(material.texture.height = HELIO_MAX_IMAGE_SIDE + 1, "past the limit");
    CHECK_REFUSED(material.base_color[3] = 2, "base_color holds 2");
    CHECK_REFUSED(material.metallic = -1, "metallic");
    CHECK_REFUSED(material.roughness = NAN, "roughness");
    CHECK_REFUSED(material.emission[2] = -1, "emission");
    CHECK_REFUSED(material.transmission = 1.5f, "transmission");
    CHECK_REFUSED(material.ior = 0, "ior");
}

int main(void)
{
    const struct CMUnitTest pictures[] = {
        cmocka_unit_test(test_a_bare_mesh_looks_as_its_obj_file_does),
        cmocka_unit_test(test_every_attribute_is_copied_and_means_what_it_does_in_gltf),
    };
    const struct CMUnitTest checks[] = {
        cmocka_unit_test(test_meshes_join_a_loaded_scene_and_share_an_image),
        cmocka_unit_test(test_bad_input_is_refused_and_changes_nothing),
    };
    return run_on_each_device(pictures) + cmocka_run_group_tests(checks, NULL, NULL);
}
