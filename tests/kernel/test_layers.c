/* The layers against the formulas of their glTF extensions, worked out here in double. */
#include "support/probes.h"
#include "support/props.h"

static const Vec3 white = {1.0f, 1.0f, 1.0f};
static const Vec3 black = {0.0f, 0.0f, 0.0f};
static const Vec3 up = {0.0f, 0.0f, 1.0f};

/* Of `material` with one texel in `slot`, or with no texture when `texel` is NULL. */
static Probe probe_textured(ProbeKind kind, Material material, TextureSlot slot,
                            const uint8_t *texel, Vec3 wo, Vec3 wi)
{
    const HelioRenderOptions options =
        view_options(test_device(), (Point){0, 0, 1}, (Point){0}, 40);
    Scene *scene = new_scene();
    if (texel)
        material.textures[slot] = add_texture(scene, 1, 1, texel, false);
    add_material(scene, material);
    Loaded loaded = load_on_device(scene, &options, 0);
    Probe probe = {.direction = wi};
    run_probes(&loaded, (ProbeSetting){.kind = kind, .from_front = true, .viewer = wo}, &probe, 1);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
    return probe;
}

static Vec3 textured_bsdf(Material material, TextureSlot slot, const uint8_t *texel, Vec3 wo,
                          Vec3 wi)
{
    return vec3_scale(probe_textured(PROBE_BSDF, material, slot, texel, wo, wi).value,
                      1.0f / fabsf(wi.z));
}

static Vec3 bsdf(Material material, Vec3 wo, Vec3 wi)
{
    return textured_bsdf(material, SLOT_COLOR, NULL, wo, wi);
}

/* For a material whose only lobe is a perfect mirror. */
static Vec3 reflectance(Material material, Vec3 wo)
{
    return probe_textured(PROBE_SCATTER, material, SLOT_COLOR, NULL, wo, up).value;
}

static Vec3 toward(double degrees_from_normal, double bearing)
{
    const double angle = degrees_from_normal * RADIANS_PER_DEGREE;
    return point_to_vec3((Point){sin(angle) * cos(bearing), sin(angle) * sin(bearing), cos(angle)});
}

TEST(a_coat_takes_its_reflectance_from_the_base)
{
    Material material = material_lambert(white);
    material.clearcoat = 0.5f;
    CHECK_NEAR(bsdf(material, up, toward(40, 1)).x, 0.98 / M_PI, 1e-6);
    material.color = black;
    material.clearcoat_roughness = 0.2f;
    const double peak = 0.02 / (4.0 * M_PI * pow(0.2, 4));
    CHECK_NEAR(bsdf(material, up, up).x, peak, 0.003 * peak);

    /* Its normal map moves the peak to the mapped normal. */
    const Vec3 tilted = vec3(2.0f / 7.0f, 3.0f / 7.0f, 6.0f / 7.0f);
    const Vec3 moved = textured_bsdf(material, SLOT_CLEARCOAT_NORMAL,
                                     (uint8_t[]){148, 158, 188, 255}, tilted, tilted);
    CHECK_NEAR(moved.x * tilted.z, peak, 0.003 * peak);
}

static double charlie_fit(double x, double alpha)
{
    const double t = pow(1.0 - alpha, 2);
    return (21.5473 + 3.7772 * t) /
               (1.0 + (3.82987 - 0.50552 * t) * pow(x, 0.19823 - 0.03022 * t)) +
           (-1.9776 + 0.70367 * t) * x - 4.32054 - 0.53913 * t;
}

TEST(sheen_is_charlie)
{
    Material material = material_lambert(black);
    material.sheen_color = vec3(1.0f, 0.5f, 0.0f);
    material.sheen_roughness = 0.6f;
    const double alpha = 0.36;
    const Vec3 wo = toward(70, 0);
    const Vec3 wi = toward(45, 1);
    const double sine_squared = 1.0 - pow(vec3_normalize(vec3_add(wo, wi)).z, 2);
    const double distribution = (2.0 + 1.0 / alpha) * pow(sine_squared, 0.5 / alpha) / (2.0 * M_PI);
    const double lambdas = exp(charlie_fit(wo.z, alpha)) +
                           exp(2.0 * charlie_fit(0.5, alpha) - charlie_fit(1.0 - wi.z, alpha));
    const double expected = distribution / ((1.0 + lambdas) * 4.0 * wo.z * wi.z);
    CHECK_NEAR(bsdf(material, wo, wi).y, 0.5 * expected, 1e-4 * expected);
}

/* Energy compensation depends on the view alone, so it cancels from a ratio. */
TEST(anisotropy_widens_the_lobe_along_its_turned_axis)
{
    Material material = material_metal(white, 0.4f);
    material.anisotropy = 0.7f;
    material.anisotropy_rotation = 0.5f;
    const double alphas[] = {0.16 + 0.84 * 0.49, 0.16};
    const double angle = 30.0 * RADIANS_PER_DEGREE;
    for (int axis = 0; axis < 2; axis++) {
        const double alpha = alphas[axis];
        const double falloff = pow(pow(sin(angle / 2) / alpha, 2) + pow(cos(angle / 2), 2), -2);
        const double seen = 2.0 / (cos(angle) + hypot(alpha * sin(angle), cos(angle)));
        const Vec3 wi = toward(30, 0.5 + axis * M_PI / 2.0);
        CHECK_NEAR(bsdf(material, up, wi).x / bsdf(material, up, up).x, falloff * seen, 1e-4);
    }
}

/* The film reflects a wave for each round trip. Their sum is Airy's, which is exact head on. */
static double airy_reflectance(double film_ior, double base_ior, double thickness,
                               double wavelength)
{
    const double top = (1.0 - film_ior) / (1.0 + film_ior);
    const double bottom = (film_ior - base_ior) / (film_ior + base_ior);
    const double beat = 2.0 * top * bottom * cos(4.0 * M_PI * film_ior * thickness / wavelength);
    return (top * top + bottom * bottom + beat) / (1.0 + pow(top * bottom, 2) + beat);
}

/* Thin films have fringes so broad that green light is as good as one wavelength. */
TEST(a_thin_film_follows_airys_formula)
{
    for (int variant = 0; variant < 12; variant++) {
        const bool is_metal = variant % 2;
        Material material =
            is_metal ? material_metal(vec3_splat(0.25f), 0.0f) : material_plastic(black, 0.0f);
        material.iridescence = 1.0f;
        material.iridescence_ior = variant / 2 % 2 ? 1.25f : 2.0f;
        material.film_thickness = (float[]){1.0f, 60.0f, 110.0f}[variant / 4];
        const double expected = airy_reflectance(material.iridescence_ior, is_metal ? 3.0 : 1.5,
                                                 material.film_thickness, 540.0);
        CHECK_NEAR(reflectance(material, up).y, expected, 0.004);
    }
}

TEST(diffuse_transmission_has_its_own_colour)
{
    Material material = material_lambert(vec3(0.5f, 0.0f, 0.0f));
    material.diffuse_transmission = 0.25f;
    material.diffuse_transmission_color = vec3(0.0f, 0.8f, 0.0f);
    CHECK_NEAR(bsdf(material, up, toward(30, 0)).x, 0.375 / M_PI, 1e-6);
    const Vec3 through = bsdf(material, up, toward(140, 0));
    CHECK_NEAR(through.y, 0.2 / M_PI, 1e-6);
    CHECK(through.x == 0.0f);
}

TEST(specular_glossiness_reflects_its_specular_colour)
{
    Material material = material_plastic(black, 0.0f);
    material.specular_glossiness = true;
    material.specular_color = vec3(0.8f, 0.5f, 0.01f);
    const Vec3 mirrored = reflectance(material, up);
    CHECK_NEAR(mirrored.x, 0.8, 1e-5);
    CHECK_NEAR(mirrored.z, 0.01, 1e-5);
    material.color = white;
    CHECK_NEAR(bsdf(material, up, toward(30, 0)).z, 0.2 / M_PI, 1e-5);
}

TEST(specular_and_ior_set_the_reflectance_head_on)
{
    Material material = material_plastic(black, 0.0f);
    material.ior = 2.0f;
    material.specular = 0.5f;
    material.specular_color = vec3(0.9f, 20.0f, 0.0f);
    CHECK_NEAR(reflectance(material, up).x, 0.05, 1e-6);
    CHECK_NEAR(reflectance(material, up).y, 0.5, 1e-6); /* The tint is held to 1 first. */
    CHECK_NEAR(reflectance(material, toward(89.999, 0)).z, 0.5, 1e-3);
}

static Material with_every_layer(void)
{
    Material material = material_plastic(vec3_splat(0.5f), 0.5f);
    material.clearcoat = material.clearcoat_roughness = material.sheen_roughness = 1.0f;
    material.anisotropy = material.iridescence = material.diffuse_transmission = 0.5f;
    material.sheen_color = white;
    material.specular_glossiness = true;
    return material;
}

/* What the texel (0.2, 0.4, 0.6, 0.8) in `slot` stands for. */
static Material with_texel_as_factor(Material material, TextureSlot slot)
{
    const Vec3 color = vec3(0.2f, 0.4f, 0.6f);
    material.clearcoat *= slot == SLOT_CLEARCOAT ? 0.2f : 1.0f;
    material.clearcoat_roughness *= slot == SLOT_CLEARCOAT_ROUGHNESS ? 0.4f : 1.0f;
    material.sheen_color = slot == SLOT_SHEEN_COLOR ? color : white;
    material.sheen_roughness *= slot == SLOT_SHEEN_ROUGHNESS ? 0.8f : 1.0f;
    material.anisotropy *= slot == SLOT_ANISOTROPY ? 0.6f : 1.0f;
    material.anisotropy_rotation = slot == SLOT_ANISOTROPY ? atan2f(-26.0f, -77.0f) : 0.0f;
    material.iridescence *= slot == SLOT_IRIDESCENCE ? 0.2f : 1.0f;
    material.film_thickness = slot == SLOT_IRIDESCENCE_THICKNESS ? 220.0f : 400.0f;
    material.diffuse_transmission *= slot == SLOT_DIFFUSE_TRANSMISSION ? 0.8f : 1.0f;
    material.diffuse_transmission_color = slot == SLOT_DIFFUSE_TRANSMISSION_COLOR ? color : white;
    material.specular_color = slot == SLOT_SPECULAR_GLOSSINESS ? color : white;
    material.roughness = slot == SLOT_SPECULAR_GLOSSINESS ? 0.6f : 0.5f;
    return material;
}

TEST(each_texture_reads_its_own_channels)
{
    const uint8_t texel[] = {51, 102, 153, 204};
    const Vec3 wo = toward(50, 0);
    for (TextureSlot slot = SLOT_CLEARCOAT; slot < SLOT_COUNT; slot++) {
        const Material plain = with_every_layer();
        const Vec3 wi = toward(slot == SLOT_DIFFUSE_TRANSMISSION_COLOR ? 140 : 40, 2.5);
        const Vec3 expected = bsdf(with_texel_as_factor(plain, slot), wo, wi);
        const Vec3 error = vec3_sub(textured_bsdf(plain, slot, texel, wo, wi), expected);
        const Vec3 effect = vec3_sub(bsdf(plain, wo, wi), expected);
        CHECK_MESSAGE(vec3_length(error) < 0.01f * vec3_length(effect), "slot %d", slot);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_coat_takes_its_reflectance_from_the_base),
        cmocka_unit_test(sheen_is_charlie),
        cmocka_unit_test(anisotropy_widens_the_lobe_along_its_turned_axis),
        cmocka_unit_test(a_thin_film_follows_airys_formula),
        cmocka_unit_test(diffuse_transmission_has_its_own_colour),
        cmocka_unit_test(specular_glossiness_reflects_its_specular_colour),
        cmocka_unit_test(specular_and_ior_set_the_reflectance_head_on),
        cmocka_unit_test(each_texture_reads_its_own_channels),
    };
    return run_on_each_device(tests);
}
