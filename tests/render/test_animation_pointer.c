/* KHR_animation_pointer. At each time, an animated file must give the very picture of a still file
 * that states the interpolated value, whether its renderer is new or was kept from other times. */
#include "compile/compile.h"
#include "import/gltf_files.h"
#include "render/renderer.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#include <jansson.h>

#define MATERIAL "/materials/0/"
#define PBR MATERIAL "pbrMetallicRoughness/"
#define KHR(name) MATERIAL "extensions/KHR_materials_" #name "/"
#define GLOSSY "/materials/2/extensions/KHR_materials_pbrSpecularGlossiness/"
#define TRANSFORM "/extensions/KHR_texture_transform/"
#define LIGHT "/extensions/KHR_lights_punctual/lights/0/"
#define VISIBLE "/extensions/KHR_node_visibility/visible"
#define MAP "{'index':0}"

/* A triangle with every layer stands in front of a wall, beside a glossy one and a cut-out. */
static const char stage[] =
    "{'extensionsRequired':['KHR_animation_pointer'],'images':[{'uri':'map.ppm'}],"
    "'textures':[{'source':0}],'materials':[{'alphaMode':'BLEND','doubleSided':true,"
    "'emissiveFactor':[0.1,0.1,0.1],'emissiveTexture':" MAP ",'normalTexture':" MAP ","
    "'pbrMetallicRoughness':{'metallicFactor':0.25,'roughnessFactor':0.5,'baseColorTexture':" MAP
    "},"
    "'extensions':{'KHR_materials_clearcoat':{'clearcoatFactor':0.5,'clearcoatNormalTexture':" MAP
    "},"
    "'KHR_materials_transmission':{'transmissionFactor':0.5,'transmissionTexture':" MAP "},"
    "'KHR_materials_volume':{'thicknessFactor':1,'attenuationDistance':1,"
    "'attenuationColor':[0.5,0.5,0.5]},'KHR_materials_anisotropy':{'anisotropyStrength':0.5},"
    "'KHR_materials_sheen':{'sheenColorFactor':[0.5,0.5,0.5],'sheenRoughnessFactor':0.5,'"
    "sheenColorTexture':" MAP "},"
    "'KHR_materials_iridescence':{'iridescenceFactor':0.5,'iridescenceThicknessTexture':" MAP "},"
    "'KHR_materials_diffuse_transmission':{'diffuseTransmissionFactor':0.5}}},"
    "{'pbrMetallicRoughness':{'metallicFactor':0}},"
    "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{'specularFactor':[0.5,0.5,0.5]}}},"
    "{'alphaMode':'MASK','pbrMetallicRoughness':{'baseColorFactor':[1,0,0,0.5]}}],"
    "'meshes':[{'weights':[0.25,0.5],'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':2},"
    "'material':0,'targets':[{'POSITION':0},{'POSITION':3}]}]},"
    "{'primitives':[{'attributes':{'POSITION':0},'material':1}]},"
    "{'primitives':[{'attributes':{'POSITION':0},'material':2}]},"
    "{'primitives':[{'attributes':{'POSITION':0},'material':3}]}],"
    "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':20}]}},"
    "'cameras':[{'perspective':{'yfov':0.75}},"
    "{'type':'orthographic','orthographic':{'xmag':1,'ymag':1}}],"
    "'nodes':[{'mesh':0,'weights':[0.25,0.5]},{'mesh':1,'translation':[-3,-3,-1],'scale':[9,9,1]},"
    "{'mesh':2,'translation':[-1,0,0]},{'mesh':3,'translation':[0,-1,0]},"
    "{'camera':0,'translation':[0,0,3]},{'camera':1,'translation':[0,0,3]},"
    "{'translation':[0,0,2],'extensions':{'KHR_lights_punctual':{'light':0}}},{'children':[2,6]}]}";

typedef struct Change {
    const char *pointer;
    uint32_t width;
    float from[4], to[4]; /* At times 1 and 3. */
} Change;

static const Change changes[] = {
    {PBR "baseColorFactor", 4, {1, 0, 0, 1}, {0, 1, 0.5f, 0.25f}},
    {PBR "metallicFactor", 1, {0}, {1}},
    {PBR "roughnessFactor", 1, {0}, {1}},
    {PBR "baseColorTexture" TRANSFORM "offset", 2, {0, 0}, {0.5f, 0.25f}},
    {MATERIAL "normalTexture" TRANSFORM "rotation", 1, {0}, {2}},
    {MATERIAL "emissiveTexture" TRANSFORM "scale", 2, {1, 1}, {3, -2}},
    {KHR(sheen) "sheenColorTexture" TRANSFORM "offset", 2, {0, 0}, {0.5f, 0}},
    {MATERIAL "emissiveFactor", 3, {0, 0, 0}, {0, 1, 0}},
    {"/materials/1/emissiveFactor", 3, {0, 0, 0}, {1, 0, 0}},
    {MATERIAL "normalTexture/scale", 1, {0}, {2}},
    {"/materials/3/alphaCutoff", 1, {0.25f}, {1}},
    {KHR(emissive_strength) "emissiveStrength", 1, {0}, {8}},
    {KHR(specular) "specularFactor", 1, {1}, {0}},
    {KHR(specular) "specularColorFactor", 3, {1, 1, 1}, {0, 2, 0}},
    {KHR(ior) "ior", 1, {1}, {2}},
    {KHR(transmission) "transmissionFactor", 1, {0}, {1}},
    {"/materials/1/extensions/KHR_materials_transmission/transmissionFactor", 1, {0}, {1}},
    {KHR(dispersion) "dispersion", 1, {0}, {20}},
    {KHR(volume) "thicknessFactor", 1, {0}, {1}},
    {KHR(volume) "attenuationDistance", 1, {0.25f}, {4}},
    {KHR(volume) "attenuationColor", 3, {1, 1, 1}, {0.25f, 1, 0.5f}},
    {KHR(clearcoat) "clearcoatFactor", 1, {0}, {1}},
    {KHR(clearcoat) "clearcoatRoughnessFactor", 1, {0}, {1}},
    {KHR(clearcoat) "clearcoatNormalTexture/scale", 1, {0}, {1}},
    {KHR(sheen) "sheenColorFactor", 3, {0, 0, 0}, {1, 0, 1}},
    {KHR(sheen) "sheenRoughnessFactor", 1, {0}, {1}},
    {KHR(anisotropy) "anisotropyStrength", 1, {0}, {1}},
    {KHR(anisotropy) "anisotropyRotation", 1, {0}, {1}},
    {KHR(iridescence) "iridescenceFactor", 1, {0}, {1}},
    {KHR(iridescence) "iridescenceIor", 1, {1.25f}, {2}},
    {KHR(iridescence) "iridescenceThicknessMinimum", 1, {0}, {300}},
    {KHR(iridescence) "iridescenceThicknessMaximum", 1, {200}, {800}},
    {KHR(diffuse_transmission) "diffuseTransmissionFactor", 1, {0}, {1}},
    {KHR(diffuse_transmission) "diffuseTransmissionColorFactor", 3, {1, 1, 1}, {1, 0, 0}},
    {GLOSSY "diffuseFactor", 4, {1, 1, 1, 1}, {0, 0, 1, 1}},
    {GLOSSY "specularFactor", 3, {0, 0, 0}, {1, 1, 0}},
    {GLOSSY "glossinessFactor", 1, {0}, {1}},
    {LIGHT "color", 3, {1, 0, 0}, {0, 0, 1}},
    {LIGHT "intensity", 1, {0}, {40}},
    {LIGHT "range", 1, {2}, {6}},
    {LIGHT "spot/innerConeAngle", 1, {0}, {0.75f}},
    {LIGHT "spot/outerConeAngle", 1, {0.25f}, {1}},
    {"/cameras/0/perspective/yfov", 1, {0.5f}, {1}},
    {"/cameras/0/perspective/aspectRatio", 1, {1}, {2}},
    {"/cameras/0/perspective/znear", 1, {1}, {3.5f}},
    {"/cameras/0/perspective/zfar", 1, {3.5f}, {9}},
    {"/cameras/1/orthographic/xmag", 1, {1}, {2}},
    {"/cameras/1/orthographic/ymag", 1, {1}, {2}},
    {"/cameras/1/orthographic/znear", 1, {1}, {3.5f}},
    {"/cameras/1/orthographic/zfar", 1, {3.5f}, {9}},
    {"/nodes/0/translation", 3, {0, 0, 0}, {-0.5f, 0, 0.25f}},
    {"/nodes/0/scale", 3, {1, 1, 1}, {0.5f, 2, 1}},
    {"/nodes/0/weights", 2, {0, 0}, {0.5f, -1}},
    {"/nodes/0/weights/1", 1, {0}, {-1}},
    {"/nodes/0" VISIBLE, 1, {0}, {1}},
    {"/nodes/7" VISIBLE, 1, {1}, {0}},
};

static bool is_visibility(const Change *change)
{
    return strstr(change->pointer, VISIBLE);
}

static json_t *value_at(const Change *change, double time)
{
    if (is_visibility(change))
        return json_boolean(time < 3.0 ? change->from[0] > 0 : change->to[0] > 0);
    json_t *row = json_array();
    for (uint32_t i = 0; i < change->width; i++) {
        const double step = change->to[i] - change->from[i];
        json_array_append_new(row, json_real(change->from[i] + step * (time - 1.0) / 2.0));
    }
    json_t *value = json_incref(change->width > 1 ? row : json_array_get(row, 0));
    json_decref(row);
    return value;
}

/* Takes `value`. Objects that are missing on the way are added. */
static void set_at(json_t *owner, const char *pointer, json_t *value)
{
    char key[64];
    int length = 0;
    CHECK(sscanf(pointer, "/%63[^/]%n", key, &length) == 1);
    const size_t index = strtoul(key, NULL, 10);
    const bool is_list = json_is_array(owner);
    if (!pointer[length]) {
        CHECK(0 == (is_list ? json_array_set_new(owner, index, value)
                            : json_object_set_new(owner, key, value)));
        return;
    }
    if (!is_list && !json_object_get(owner, key))
        json_object_set_new(owner, key, json_object());
    set_at(is_list ? json_array_get(owner, index) : json_object_get(owner, key), pointer + length,
           value);
}

/* The stage with the change's value at `time`, and perhaps its animation too. */
static const char *write_stage(const Change *change, double time, bool is_animated)
{
    scratch_write_text("map.ppm", "P3 2 2 255 250 120 240 90 200 250 140 60 220 200 220 200\n");
    char text[sizeof stage];
    for (size_t i = 0; i < sizeof stage; i++)
        text[i] = (char)(stage[i] == '\'' ? '"' : stage[i]);
    json_t *root = json_loads(text, 0, NULL);
    set_at(root, change->pointer, value_at(change, time));
    if (is_animated)
        json_object_set_new(root, "animations",
                            json_pack("[{s[{sisi}]s[{sis{sss{s{ss}}}}]}]", "samplers", "input", 1,
                                      "output", 4, "channels", "sampler", 0, "target", "path",
                                      "pointer", "extensions", "KHR_animation_pointer", "pointer",
                                      change->pointer));
    Arrays arrays = triangle_and_times();
    ADD_FLOATS(&arrays, "VEC2", 0, 0, 1, 0, 0, 1);
    ADD_FLOATS(&arrays, "VEC3", 0.5f, 0, 0, 0, 0, 0, 0, 0.5f, 0);
    float rows[8];
    memcpy(rows, change->from, change->width * sizeof(float));
    memcpy(rows + change->width, change->to, change->width * sizeof(float));
    static const char *const types[] = {"", "SCALAR", "VEC2", "VEC3", "VEC4"};
    if (is_visibility(change))
        ADD_ARRAY(&arrays, "SCALAR", uint8_t, UINT8, false, (uint8_t)rows[0], (uint8_t)rows[1]);
    else
        add_array(&arrays, types[strstr(change->pointer, "/weights") ? 1 : change->width], FLOAT,
                  false, rows, 2 * sizeof(float) * change->width);
    char *fields = json_dumps(root, JSON_EMBED);
    const char *path = write_glb(&arrays, fields);
    free(fields);
    json_decref(root);
    return path;
}

static HelioRenderOptions small_view(const Change *change)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0}, (Point){0}, 0.0);
    options.camera = helio_render_options_default().camera;
    options.camera.name = strstr(change->pointer, "orthographic") ? "1" : "0";
    options.width = options.height = 12;
    options.samples = 4;
    return options;
}

static HelioImage render_again(HelioRenderer *renderer, const HelioRenderOptions *options)
{
    HelioError error;
    HelioImage image;
    CHECK_OK(helio_renderer_restart(renderer, options, &error) &&

                 helio_renderer_render(renderer, NULL, NULL, &image, &error),
             error);
    return image;
}

static void check_change(const Change *change)
{
    Scene *animated = load_file(write_stage(change, 1.0, true));
    CHECK_MESSAGE(animated->warnings.count == 0, "%s", animated->warnings.items[0]);
    CHECK(helio_scene_info(animated).duration == 3.0);
    HelioRenderOptions options = small_view(change);
    HelioError error;
    HelioRenderer *kept = helio_renderer_create(animated, &options, &error);
    CHECK_OK(kept, error);
    const double times[] = {1.0, 3.0, 2.0, 1.0};
    HelioImage frames[COUNT_OF(times)];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        options.time = times[i];
        frames[i] = render_again(kept, &options);
        HelioImage single = render_image(animated, &options, NULL);
        CHECK_MESSAGE(images_are_identical(&frames[i], &single), "%s: frame %zu differs",
                      change->pointer, i);
        Scene *still = load_file(write_stage(change, times[i], false));
        HelioImage stated = render_image(still, &options, NULL);
        /* A light that is black or absent, and a camera's own focus, change only the rounding. */
        CHECK_MESSAGE(compare_images(&single, &stated, 0.0).rmse < 1e-5, "%s is wrong at %g",
                      change->pointer, times[i]);
        helio_image_free(&stated);
        helio_image_free(&single);
        helio_scene_destroy(still);
    }
    CHECK_MESSAGE(compare_images(&frames[0], &frames[1], 0.0).rmse > 1e-4, "%s changes nothing",
                  change->pointer);
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        helio_image_free(&frames[i]);
    helio_renderer_destroy(kept);
    helio_scene_destroy(animated);
}

TEST(every_property_follows_its_curve)
{
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        check_change(&changes[i]);
}

static uint32_t changes_between(const Change *change, double from, double to)
{
    Scene *scene = load_file(write_stage(change, 1.0, true));
    scene->objects.items[0].deformer = NO_INDEX; /* A morph counts as motion. */
    CompiledScene compiled = {.has_geometry = true, .options = small_view(change)};
    HelioRenderOptions options = compiled.options;
    compiled.options.time = from;
    options.time = to;
    const uint32_t found = compiled_scene_changes(&compiled, scene, &options);
    helio_scene_destroy(scene);
    return found & ~(uint32_t)CHANGE_TIME;
}

TEST(a_frame_redoes_only_what_has_changed)
{
    const Change color = {MATERIAL "emissiveFactor", 3, {0}, {1}};
    assert_int_equal(changes_between(&color, 1.0, 2.0), CHANGE_MATERIALS);
    assert_int_equal(changes_between(&color, 3.0, 4.0), 0);
    const Change slide = {PBR "baseColorTexture" TRANSFORM "offset", 2, {0}, {1}};
    assert_int_equal(changes_between(&slide, 1.0, 2.0), CHANGE_MATERIALS);
    assert_int_equal(changes_between(&(Change){LIGHT "range", 1, {1}, {2}}, 1.0, 2.0),
                     CHANGE_LIGHTS);
    assert_int_equal(
        changes_between(&(Change){"/cameras/0/perspective/yfov", 1, {1}, {2}}, 1.0, 2.0), 0);
}

TEST(a_material_is_held_as_the_shutter_opens)
{
    const Change change = {"/materials/1/emissiveFactor", 3, {0}, {1}};
    Scene *scene = load_file(write_stage(&change, 1.0, true));
    HelioRenderOptions options = small_view(&change);
    options.time = 2.0;
    HelioImage sharp = render_image(scene, &options, NULL);
    options.shutter = 1.0;
    HelioImage blurred = render_image(scene, &options, NULL);
    CHECK_BELOW(compare_images(&sharp, &blurred, 0.0).rmse, 1e-5);
    helio_image_free(&sharp);
    helio_image_free(&blurred);
    helio_scene_destroy(scene);
}

TEST(a_wall_that_glows_only_later_counts_as_the_scenes_light)
{
    const Change change = {"/materials/1/emissiveFactor", 3, {0}, {1, 1, 1}};
    Scene *scene = load_file(write_stage(&change, 1.0, true));
    assert_int_equal(helio_scene_info(scene).emissive_objects, 2);
    HelioRenderOptions options = small_view(&change);
    options.world.environment = HELIO_ENVIRONMENT_AUTO;
    options.world.ignores_punctual_lights = true;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    assert_int_equal(renderer_lighting(renderer)->environment, HELIO_ENVIRONMENT_NONE);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_property_follows_its_curve),
        cmocka_unit_test(a_frame_redoes_only_what_has_changed),
        cmocka_unit_test(a_material_is_held_as_the_shutter_opens),
        cmocka_unit_test(a_wall_that_glows_only_later_counts_as_the_scenes_light),
    };
    return run_on_each_device(tests);
}
