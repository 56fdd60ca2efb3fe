/* Every material's sampling, pdf, energy and symmetry. */
#include "support/chi_square.h"
#include "support/pictures.h"
#include "support/props.h"

#define SAMPLES 100000

typedef enum Trait {
    RECIPROCAL = 1,
    LOSSLESS = 2,
    DELTA = 4,
} Trait;

typedef struct Specimen {
    const char *name;
    Material material;
    unsigned traits;
} Specimen;

typedef struct Bench {
    Scene *scene;
    Loaded loaded;
    Specimen specimens[40]; /* Beside the scene's materials. */
    uint32_t count;
} Bench;

static const Vec3 white = {1.0f, 1.0f, 1.0f};

static Material lobe(MaterialKind kind, float exponent, float roughness, float roughness_across)
{
    Material material = material_of_kind(kind);
    material.exponent = exponent;
    material.roughness = roughness;
    material.roughness_across = roughness_across;
    return material;
}

static Material principled(float metallic, float transmission, float roughness, bool solid)
{
    Material material = material_plastic(white, roughness);
    material.metallic = metallic;
    material.transmission = transmission;
    material.solid = solid;
    return material;
}

static Material mixture(uint32_t first, uint32_t second, uint32_t third, float total)
{
    Material material = material_of_kind(MATERIAL_MIX);
    material.parts[0] = (MixPart){first, 0.5f * total};
    material.parts[1] = (MixPart){second, 0.3f * total};
    material.parts[2] = (MixPart){third, 0.2f * total};
    material.part_count = 3;
    return material;
}

static Material coated(Material material, float roughness)
{
    material.clearcoat = 1.0f;
    material.clearcoat_roughness = roughness;
    return material;
}

static Material fuzzy(Material material, float roughness)
{
    material.sheen_color = white;
    material.sheen_roughness = roughness;
    return material;
}

static Material brushed(Material material, float strength, float rotation)
{
    material.anisotropy = strength;
    material.anisotropy_rotation = rotation;
    return material;
}

static Material translucent(Material material)
{
    material.diffuse_transmission = 0.6f;
    return material;
}

static Material iridescent(Material material)
{
    material.iridescence = 0.8f;
    material.iridescence_ior = 2.0f;
    return material;
}

static Material glossy(float specular, float roughness)
{
    Material material = material_plastic(white, roughness);
    material.specular_glossiness = true;
    material.specular_color = vec3_splat(specular);
    return material;
}

static Bench *open_bench(void)
{
    const HelioDeviceKind device = test_device();
    Material whitted = material_of_kind(MATERIAL_WHITTED);
    whitted.reflection = vec3_splat(0.5f);
    whitted.exponent = 10.0f;
    Material tinted = material_plastic(vec3(0.8f, 0.3f, 0.1f), 0.6f);
    tinted.specular = 0.7f;
    tinted.specular_color = vec3(0.2f, 1.0f, 6.0f);
    const Specimen specimens[] = {
        {"Lambert", material_lambert(white), RECIPROCAL | LOSSLESS},
        {"Phong", lobe(MATERIAL_PHONG, 30.0f, 0.0f, 0.0f), RECIPROCAL},
        {"mirror", material_of_kind(MATERIAL_MIRROR), DELTA | LOSSLESS},
        {"rough glass", material_glass(white, 1.5f, 0.7f), LOSSLESS},
        {"Ward", lobe(MATERIAL_WARD, 0.0f, 0.15f, 0.4f), RECIPROCAL},
        {"wide Phong", lobe(MATERIAL_PHONG, 0.5f, 0.0f, 0.0f), RECIPROCAL},
        {"Blinn-Phong", lobe(MATERIAL_BLINN, 20.0f, 0.0f, 0.0f), RECIPROCAL},
        {"microfacet", lobe(MATERIAL_MICROFACET, 20.0f, 0.0f, 0.0f), RECIPROCAL},
        {"Oren-Nayar", lobe(MATERIAL_OREN_NAYAR, 0.0f, 1.0f, 0.0f), RECIPROCAL},
        {"refraction", material_of_kind(MATERIAL_REFRACTION), DELTA | LOSSLESS},
        {"glass", material_glass(white, 1.5f, 0.0f), DELTA | LOSSLESS},
        {"thin glass", principled(0.0f, 1.0f, 0.5f, false), LOSSLESS},
        {"metal", material_metal(white, 0.45f), LOSSLESS},
        {"rough metal", material_metal(white, 1.0f), LOSSLESS},
        {"plastic", material_plastic(white, 0.45f), LOSSLESS},
        {"smooth plastic", material_plastic(white, 0.0f), LOSSLESS},
        {"tinted plastic", tinted, 0},
        {"every principled lobe", principled(0.3f, 0.5f, 0.8f, true), LOSSLESS},
        {"Whitted", whitted, RECIPROCAL},
        {"Lambert, Phong and mirror", mixture(0, 1, 2, 0.9f), RECIPROCAL},
        {"overweight mixture", mixture(3, 4, 0, 3.0f), 0},
        {"coated metal", coated(material_metal(white, 0.8f), 0.5f), LOSSLESS},
        {"varnished plastic", coated(material_plastic(white, 0.6f), 0.0f), LOSSLESS},
        {"velvet", fuzzy(material_lambert(white), 0.7f), LOSSLESS},
        {"satin", fuzzy(material_lambert(white), 0.15f), LOSSLESS},
        {"brushed metal", brushed(material_metal(white, 0.45f), 0.8f, 1.7f), LOSSLESS},
        {"brushed plastic", brushed(material_plastic(white, 0.5f), 0.6f, 0.3f), LOSSLESS},
        {"brushed glass", brushed(material_glass(white, 1.5f, 0.7f), 0.7f, 2.0f), LOSSLESS},
        {"leaf", translucent(material_plastic(white, 0.5f)), LOSSLESS},
        {"iridescent plastic", iridescent(material_plastic(white, 0.5f)), LOSSLESS},
        {"specular-glossiness", glossy(0.7f, 0.8f), LOSSLESS},
        {"every layer", coated(fuzzy(translucent(principled(0.3f, 0.4f, 0.8f, true)), 0.5f), 0.6f),
         LOSSLESS},
        {"mixed layers", mixture(21, 25, 28, 1.0f), LOSSLESS},
    };
    static Bench bench;
    bench = (Bench){.scene = new_scene(), .count = COUNT_OF(specimens)};
    for (uint32_t i = 0; i < bench.count; i++) {
        bench.specimens[i] = specimens[i];
        add_material(bench.scene, specimens[i].material);
    }
    const HelioRenderOptions options = view_options(device, (Point){0, 0, 1}, (Point){0}, 40.0);
    bench.loaded = load_on_device(bench.scene, &options, 0);
    return &bench;
}

static void close_bench(Bench *bench)
{
    loaded_free(&bench->loaded);
    helio_scene_destroy(bench->scene);
}

static ProbeSetting seen_at(uint32_t material, double degrees, bool from_front)
{
    const double angle = degrees * RADIANS_PER_DEGREE;
    const Point wo = {0.8 * sin(angle), 0.6 * sin(angle), cos(angle)};
    return (ProbeSetting){.kind = PROBE_SCATTER,
                          .material = material,
                          .from_front = from_front,
                          .viewer = point_to_vec3(wo)};
}

static int sides_of(const Bench *bench, uint32_t material)
{
    return bench->loaded.compiled.kernel.materials[material].solid ? 2 : 1;
}

TEST(samples_follow_the_pdf)
{
    Bench *bench = open_bench();
    for (uint32_t i = 0; i < bench->count; i++) {
        const Specimen *specimen = &bench->specimens[i];
        for (int view = 0; view < 2 * sides_of(bench, i) && !(specimen->traits & DELTA); view++) {
            const ProbeSetting setting = seen_at(i, view % 2 ? 70.0 : 20.0, view < 2);
            const Histogram histogram =
                histogram_of_directions(&bench->loaded, setting, SAMPLES, 16);
            CHECK_MESSAGE(histogram_fits(&histogram), "%s, view %d", specimen->name, view);
        }
    }
    close_bench(bench);
}

TEST(a_pdf_that_is_wrong_by_one_percent_is_caught)
{
    Bench *bench = open_bench();
    Histogram histogram =
        histogram_of_directions(&bench->loaded, seen_at(1, 20.0, true), SAMPLES, 16);
    CHECK(histogram_fits(&histogram));
    for (int i = 0; i < HISTOGRAM_SIDE * HISTOGRAM_SIDE; i++)
        histogram.expected[i / HISTOGRAM_SIDE][i % HISTOGRAM_SIDE] *= 1.01;
    CHECK(!histogram_fits(&histogram));
    close_bench(bench);
}

/* Refraction scales radiance by the square of the relative index, which is no gain of energy. */
static Moments measure_albedo(const Bench *bench, ProbeSetting setting)
{
    enum {
        COUNT = 20000
    };
    const KernelMaterial *material = &bench->loaded.compiled.kernel.materials[setting.material];
    const double eta = setting.from_front ? material->ior : 1.0 / material->ior;
    Probe *probes = random_probes(COUNT, 5);
    run_probes(&bench->loaded, setting, probes, COUNT);
    Moments albedo = {0};
    for (int i = 0; i < COUNT; i++) {
        const bool refracts = material->solid && probes[i].direction.z < 0.0f;
        moments_add(&albedo, vec3_max_component(probes[i].value) * (refracts ? eta * eta : 1.0));
    }
    free(probes);
    return albedo;
}

TEST(none_gains_energy_and_white_ones_lose_none)
{
    const double angles[] = {0.0, 30.0, 45.0, 65.0, 80.0, 88.0};
    const double table_error = 0.005; /* Of the interpolated albedos that compensate rough lobes. */
    Bench *bench = open_bench();
    for (uint32_t i = 0; i < bench->count; i++) {
        for (size_t view = 0; view < COUNT_OF(angles) * sides_of(bench, i); view++) {
            const double angle = angles[view % COUNT_OF(angles)];
            const Moments albedo =
                measure_albedo(bench, seen_at(i, angle, view < COUNT_OF(angles)));
            const double excess = moments_mean(&albedo) - 1.0;
            const double allowed = 4.5 * moments_standard_error(&albedo) + table_error;
            const bool is_lossless = bench->specimens[i].traits & LOSSLESS;
            CHECK_MESSAGE(excess < allowed && (!is_lossless || -excess < allowed),
                          "%s reflects %.4f in view %zu", bench->specimens[i].name, 1.0 + excess,
                          view);
        }
    }
    close_bench(bench);
}

static double brdf(const Bench *bench, uint32_t material, Vec3 wo, Vec3 wi)
{
    Probe probe = {.direction = wi};
    run_probes(
        &bench->loaded,
        (ProbeSetting){.kind = PROBE_BSDF, .material = material, .from_front = true, .viewer = wo},
        &probe, 1);
    return probe.value.x / wi.z;
}

static Vec3 random_upward(Random *random)
{
    const Vec3 point = random_in_cube(random, 1.0f);
    return vec3_normalize(vec3(point.x, point.y, fabsf(point.z) + 0.05f));
}

TEST(the_textbook_models_are_reciprocal)
{
    Bench *bench = open_bench();
    Random random = {9};
    for (uint32_t i = 0; i < bench->count; i++) {
        for (int pair = 0; pair < 50 && (bench->specimens[i].traits & RECIPROCAL); pair++) {
            const Vec3 a = random_upward(&random);
            const Vec3 b = random_upward(&random);
            const double forward = brdf(bench, i, a, b);
            CHECK_NEAR(brdf(bench, i, b, a), forward, 1e-3 * forward + 1e-9);
        }
    }
    close_bench(bench);
}

/* Head on, the half vector is the normal and no facet is hidden, so each has a short closed form.
 */
TEST(peaks_match_their_formulas)
{
    Bench *bench = open_bench();
    const Vec3 up = vec3(0.0f, 0.0f, 1.0f);
    CHECK_NEAR(brdf(bench, 0, up, up), 1.0 / M_PI, 1e-6);
    CHECK_NEAR(brdf(bench, 1, up, up), 31.0 / (2.0 * M_PI), 1e-4);
    CHECK_NEAR(brdf(bench, 4, up, up), 1.0 / (4.0 * M_PI * 0.15 * 0.4), 1e-4);
    CHECK_NEAR(brdf(bench, 6, up, up), 21.0 / (8.0 * M_PI), 1e-4);
    CHECK_NEAR(brdf(bench, 7, up, up), 22.0 / (8.0 * M_PI), 1e-4);
    CHECK_NEAR(brdf(bench, 8, up, up), 1.0 / (M_PI + (M_PI / 2.0 - 2.0 / 3.0)), 1e-6);
    /* GGX of alpha 1 is uniform, and head on it reflects 1 - ln 2 before compensation. */
    CHECK_NEAR(brdf(bench, 13, up, up), 1.0 / (4.0 * M_PI * (1.0 - M_LN2)), 2e-4);
    close_bench(bench);
}

TEST(pure_refraction_obeys_snell_until_the_critical_angle)
{
    Bench *bench = open_bench();
    Probe probe = {0};
    run_probes(&bench->loaded, seen_at(9, 60.0, true), &probe, 1);
    CHECK_NEAR(probe.direction.x, -0.8 * sin(M_PI / 3.0) / 1.5, 1e-6);
    CHECK(probe.direction.z < 0.0f);
    run_probes(&bench->loaded, seen_at(9, 41.7, false), &probe, 1);
    CHECK(probe.direction.z < 0.0f);
    run_probes(&bench->loaded, seen_at(9, 41.9, false), &probe, 1);
    CHECK(probe.direction.z > 0.0f && probe.value.x == 1.0f);
    close_bench(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_follow_the_pdf),
        cmocka_unit_test(a_pdf_that_is_wrong_by_one_percent_is_caught),
        cmocka_unit_test(none_gains_energy_and_white_ones_lose_none),
        cmocka_unit_test(the_textbook_models_are_reciprocal),
        cmocka_unit_test(peaks_match_their_formulas),
        cmocka_unit_test(pure_refraction_obeys_snell_until_the_critical_angle),
    };
    return run_on_each_device(tests);
}
