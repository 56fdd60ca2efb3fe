/* The tangents that are made for a clear coat's normal map. */
#include "import/gltf_files.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

/* Black under a coat that tilts along u. The UVs of accessor 2 run the other way from those of 3.
 */
#define COATED(first_uvs, map_set)                                                                 \
    "'meshes':[{'primitives':[{'material':0,'attributes':"                                         \
    "  {'POSITION':0,'TEXCOORD_0':" #first_uvs ",'TEXCOORD_1':3}}]}],"                             \
    "'images':[{'uri':'tilt.png'}],'textures':[{'source':0}],"                                     \
    "'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,1]},"                          \
    "  'extensions':{'KHR_materials_clearcoat':{'clearcoatFactor':1,"                              \
    "  'clearcoatRoughnessFactor':0.4,"                                                            \
    "  'clearcoatNormalTexture':{'index':0,'texCoord':" #map_set "}}}}]"

static double highlight(HelioDeviceKind device, const char *document)
{
    write_pixel_image("tilt.png", 176, 128, 245);
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC2", 1, 0, 0, 0, 1, 1);
    ADD_FLOATS(&arrays, "VEC2", 0, 1, 1, 1, 0, 0);
    Scene *scene = load_glb(&arrays, document);
    Light lamp = light_of_kind(LIGHT_POINT);
    lamp.position = (Point){1.25, 0.25, 1};
    CHECK(array_push(&scene->lights, lamp));
    const HelioRenderOptions options =
        view_options(device, (Point){0.25, 0.25, 5}, (Point){0.25, 0.25, 0}, 0.01);
    const double mean = render_mean(scene, &options);
    helio_scene_destroy(scene);
    return mean;
}

TEST(they_follow_the_uv_set_of_the_map)
{
    const HelioDeviceKind device = test_device();
    const double toward_lamp = highlight(device, COATED(3, 0));
    CHECK_BELOW(highlight(device, COATED(2, 0)), 0.1 * toward_lamp);
    CHECK_NEAR(highlight(device, COATED(2, 1)), toward_lamp, 1e-3 * toward_lamp);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_follow_the_uv_set_of_the_map),
    };
    return run_on_each_device(tests);
}
