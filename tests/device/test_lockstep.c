/* SIMD instruction sets shade a group of paths in lockstep, and portable code shades each by
 * itself. On random scenes, the two must give the same bits. */
#include "device/cpu/cpu_device.h"
#include "render/renderer.h"
#include "support/devices.h"
#include "support/lamps.h"
#include "support/pictures.h"
#include "support/props.h"

#define ROUNDS 48

static bool happens(Random *random, float chance)
{
    return random_between(random, 0.0f, 1.0f) < chance;
}

static Vec3 random_color(Random *random)
{
    return vec3_add(vec3_splat(0.5f), random_in_cube(random, 0.5f));
}

static uint32_t random_texture(Random *random, Scene *scene, bool srgb)
{
    uint8_t texels[4 * 3 * 5];
    for (size_t i = 0; i < sizeof texels; i++)
        texels[i] = (uint8_t)random_bits(random);
    return add_texture(scene, 3, 5, texels, srgb);
}

/* Mostly kinds that go in lockstep, among some that cannot. */
static Material random_material(Random *random, Scene *scene, bool is_textured, bool may_emit)
{
    const Vec3 color = random_color(random);
    const float roughness = happens(random, 0.2f) ? 0.0f : random_between(random, 0.0f, 1.0f);
    const Material kinds[] = {material_lambert(color),
                              material_lambert(color),
                              material_plastic(color, roughness),
                              material_metal(color, roughness),
                              material_glass(color, 1.4f, roughness),
                              material_of_kind(MATERIAL_PHONG)};
    Material material = kinds[random_bits(random) % COUNT_OF(kinds)];
    if (may_emit && happens(random, 0.4f)) {
        material.emission = vec3_scale(random_color(random), 4.0f);
        material.emits_from_back = happens(random, 0.5f);
    }
    for (int slot = 0; is_textured && slot <= SLOT_SPECULAR_COLOR; slot++) {
        if (happens(random, 0.4f))
            material.textures[slot] = random_texture(random, scene, texture_slot_is_color(slot));
    }
    if (is_textured && happens(random, 0.2f))
        material.alpha_mode = ALPHA_MASK;
    material.is_single_sided = happens(random, 0.5f);
    material.solid &= happens(random, 0.5f);
    return material;
}

static Scene *random_scene(Random *random)
{
    Scene *scene = new_scene();
    const bool is_textured = happens(random, 0.6f);
    const bool has_emitters = happens(random, 0.7f);
    const bool has_posed_objects = happens(random, 0.4f);
    add_instance(scene, add_square_mesh(scene), material_lambert(vec3_splat(0.7f)),
                 placed((Point){0, -1, 0}, 6.0));
    for (int i = 0; i < 7; i++) {
        const Material material = random_material(random, scene, is_textured, has_emitters);
        const Transform pose = placed(point_from_vec3(random_in_cube(random, 1.0f)),
                                      random_between(random, 0.4f, 1.2f));
        const uint32_t mesh = i % 2 ? add_ball_mesh(scene, 4, true) : add_cube_mesh(scene);
        Object *object = has_posed_objects && i == 0
                             ? add_shape(scene, GEOMETRY_SPHERE, material, pose)
                             : add_instance(scene, mesh, material, pose);
        if (has_posed_objects && i == 1)
            set_in_motion(scene, object, (Point){0.3, 0, 0}, (Point){0, 30, 0});
        object->casts_shadow = !has_posed_objects || i != 2;
    }
    if (happens(random, 0.3f)) {
        Light lamp = light_of_kind(happens(random, 0.5f) ? LIGHT_POINT : LIGHT_DIRECTIONAL);
        lamp.position = (Point){1, 3, 1};
        CHECK(array_push(&scene->lights, lamp));
    }
    return scene;
}

static HelioRenderOptions random_options(Random *random)
{
    HelioRenderOptions options = view_options(HELIO_DEVICE_CPU, (Point){1, 1, 3}, (Point){0}, 60.0);
    options.width = 13;
    options.height = 11;
    options.samples = 1 + random_bits(random) % 12;
    options.shutter = happens(random, 0.5f) ? 1.0 : 0.0;
    options.max_bounces = happens(random, 0.2f) ? 2 : 64;
    options.filter = happens(random, 0.5f) ? HELIO_FILTER_BOX : HELIO_FILTER_BLACKMAN_HARRIS;
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    if (happens(random, 0.3f))
        set_uniform_sky(&options, 0.5f);
    options.world.ground = happens(random, 0.2f);
    if (happens(random, 0.3f))
        options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_POWER;
    /* The denoiser's picture depends on the guides. */
    if (happens(random, 0.4f))
        options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    options.cleaning.clamp = happens(random, 0.2f) ? 1.0f : 0.0f;
    return options;
}

static void check_against_portable_code(HelioInstructionSet set)
{
    const HelioDeviceOptions device = {.kind = HELIO_DEVICE_CPU, .instruction_set = set};
    HelioDeviceInfo info;
    if (!cpu_device_info(&device, &info, NULL))
        skip();
    Random random = {11};
    for (int round = 0; round < ROUNDS; round++) {
        Scene *scene = random_scene(&random);
        HelioRenderOptions options = random_options(&random);
        HelioLamp lamps[RIG_LAMPS];
        if (round % 3 == 0)
            set_random_rig(&options, lamps, &(Random){round});
        options.device.instruction_set = HELIO_ISA_PORTABLE;
        HelioImage alone = render_image(scene, &options, NULL);
        options.device.instruction_set = set;
        HelioImage in_lockstep = render_image(scene, &options, NULL);
        CHECK(image_mean(&alone).x > 0.01);
        CHECK_MESSAGE(images_are_identical(&in_lockstep, &alone), "round %d differs", round);
        helio_image_free(&alone);
        helio_image_free(&in_lockstep);
        helio_scene_destroy(scene);
    }
}

TEST(avx2_gives_the_bits_of_portable_code)
{
    check_against_portable_code(HELIO_ISA_AVX2);
}

TEST(avx512_gives_the_bits_of_portable_code)
{
    check_against_portable_code(HELIO_ISA_AVX512);
}

/* Renders a wall of this material, and returns how many hits were shaded in lockstep. */
static uint64_t count_lockstep_hits(Material material, HelioInstructionSet set)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material, placed((Point){0}, 100.0));
    HelioRenderOptions options =
        view_options(HELIO_DEVICE_CPU, (Point){0, 1, 0.1}, (Point){0}, 30.0);
    options.width = options.height = 8;
    options.samples = 4;
    options.max_bounces = 1;
    options.device.instruction_set = set;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    HelioImage image;
    CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
    const uint64_t hits = ((const CpuDevice *)renderer->device)->lockstep_hits;
    helio_image_free(&image);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
    return hits;
}

/* Without this, the tests above would pass if nothing went in lockstep at all. */
TEST(lockstep_takes_the_materials_that_opt_in_and_no_others)
{
    const HelioDeviceOptions device = {.kind = HELIO_DEVICE_CPU, .instruction_set = HELIO_ISA_AVX2};
    HelioDeviceInfo info;
    if (__GNUC__ < 12 || !cpu_device_info(&device, &info, NULL))
        skip();
    const Vec3 grey = vec3_splat(0.5f);
    const uint64_t paths = 256; /* Four in each of 8x8 pixels, and each hits once. */
    CHECK(count_lockstep_hits(material_lambert(grey), HELIO_ISA_AVX2) == paths);
    CHECK(count_lockstep_hits(material_metal(grey, 0.3f), HELIO_ISA_AUTO) == paths);
    CHECK(count_lockstep_hits(material_lambert(grey), HELIO_ISA_PORTABLE) == 0);
    Material coated = material_plastic(grey, 0.3f);
    coated.clearcoat = 1.0f;
    CHECK(count_lockstep_hits(coated, HELIO_ISA_AVX2) == 0);
    CHECK(count_lockstep_hits(material_glass(grey, 1.5f, 0.3f), HELIO_ISA_AVX2) == 0);
    CHECK(count_lockstep_hits(material_of_kind(MATERIAL_PHONG), HELIO_ISA_AVX2) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(avx2_gives_the_bits_of_portable_code),
        cmocka_unit_test(avx512_gives_the_bits_of_portable_code),
        cmocka_unit_test(lockstep_takes_the_materials_that_opt_in_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) > 0;
}
