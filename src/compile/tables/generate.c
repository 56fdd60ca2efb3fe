/* Run when the library is built: prints the C source of `kernel_tables`. The albedos are integrated
 * with the kernel's own sampler, so they cannot drift from the model that they compensate. */
#include "kernel/microfacet.h"
#include "kernel/tables.h"

#include <stdio.h>

#define MIRROR_SAMPLES 4096
#define DIELECTRIC_SAMPLES 1024
#define FILTER_RADIUS 1.5 /* In pixels. */
#define FILTER_SLICES 65536

typedef struct Albedos {
    double mirror, rise, glass;
} Albedos;

static KernelTables tables;

static Albedos integrate(int view_step, float roughness, float eta, uint32_t sample_count)
{
    const float cosine = max_float(square((float)view_step / (ALBEDO_COSINES - 1)), 1e-5f);
    const Vec3 wo = vec3(safe_sqrt(1.0f - cosine * cosine), 0.0f, cosine);
    const float alpha = max_float(square(roughness), SMOOTH_ALPHA);
    Albedos sum = {0};
    for (uint32_t i = 0; i < sample_count; i++) {
        const float half_step = 0.5f / (float)sample_count; /* Of a centred Hammersley set. */
        const Vec2 u =
            vec2((float)reverse_bits(i) * 0x1p-32f + half_step, (float)(2 * i + 1) * half_step);
        const Vec3 normal = ggx_sample_visible_normal(wo, alpha, u);
        const float incidence = max_float(vec3_dot(wo, normal), 0.0f);
        const float fresnel = fresnel_dielectric(incidence, eta);
        const Vec3 reflected = vec3_reflect(wo, normal);
        if (reflected.z > 0.0f) {
            const double seen = ggx_shadowing(wo, reflected, alpha);
            sum.mirror += seen / sample_count;
            sum.rise += seen * fresnel_dielectric_rise(incidence, eta) / sample_count;
            sum.glass += seen * fresnel / sample_count;
        }
        const Vec3 refracted = refract_through(wo, normal, eta);
        if (fresnel < 1.0f && refracted.z < 0.0f)
            sum.glass += ggx_shadowing(wo, refracted, alpha) * (1.0 - fresnel) / sample_count;
    }
    return sum;
}

static void fill_albedos(void)
{
    for (int view = 0; view < ALBEDO_COSINES; view++) {
        for (int row = 0; row < ALBEDO_ROUGHNESSES; row++) {
            const float roughness = (float)row / (ALBEDO_ROUGHNESSES - 1);
            tables.mirror_albedo[row][view] =
                (float)integrate(view, roughness, 1.5f, MIRROR_SAMPLES).mirror;
        }
        for (int sheet = 0; sheet < DIELECTRIC_INDICES; sheet++) {
            const float place = 2.0f * (float)sheet / (DIELECTRIC_INDICES - 1) - 1.0f;
            const float contrast = copysignf(square(place * DIELECTRIC_INDEX_RANGE), place);
            const float eta = (1.0f + contrast) / (1.0f - contrast);
            for (int row = 0; row < DIELECTRIC_ROUGHNESSES; row++) {
                const float roughness = (float)row / (DIELECTRIC_ROUGHNESSES - 1);
                const Albedos albedos = integrate(view, roughness, eta, DIELECTRIC_SAMPLES);
                tables.rise_albedo[sheet][row][view] = (float)albedos.rise;
                tables.glass_albedo[sheet][row][view] = (float)albedos.glass;
            }
        }
    }
}

/* The integral of the four-term window from 0 to `x`, over its integral to 1. */
static double blackman_harris_share(double x)
{
    const double angle = 2.0 * M_PI * x;
    const double waves =
        -0.48829 * sin(angle) + 0.14128 / 2.0 * sin(2.0 * angle) - 0.01168 / 3.0 * sin(3.0 * angle);
    return x + waves / (2.0 * M_PI * 0.35875);
}

static void fill_curves(void)
{
    for (int code = 0; code < 256; code++) {
        const double x = code / 255.0;
        tables.srgb_to_linear[code] =
            (float)(x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
    }
    int slice = 0;
    for (int step = 0; step <= FILTER_STEPS; step++) {
        const double in_one_tail = 0.5 * pow((double)step / FILTER_STEPS, 2);
        while (blackman_harris_share((slice + 0.5) / FILTER_SLICES) < in_one_tail)
            slice++;
        tables.filter_offset[step] = (float)(FILTER_RADIUS * (1.0 - 2.0 * slice / FILTER_SLICES));
    }
}

static void print_row(const float *values, int count)
{
    printf("{");
    for (int i = 0; i < count; i++)
        printf("%af,", (double)values[i]);
    printf("},\n");
}

static void print_sheet(float (*rows)[ALBEDO_COSINES], int count)
{
    printf("{\n");
    for (int i = 0; i < count; i++)
        print_row(rows[i], ALBEDO_COSINES);
    printf("},\n");
}

static void print_sheets(float (*sheets)[DIELECTRIC_ROUGHNESSES][ALBEDO_COSINES])
{
    printf("{\n");
    for (int i = 0; i < DIELECTRIC_INDICES; i++)
        print_sheet(sheets[i], DIELECTRIC_ROUGHNESSES);
    printf("},\n");
}

int main(void)
{
    fill_curves();
    fill_albedos();
    printf("#include \"kernel/tables.h\"\nconst KernelTables kernel_tables = {\n");
    print_row(tables.srgb_to_linear, 256);
    print_row(tables.filter_offset, FILTER_STEPS + 1);
    print_sheet(tables.mirror_albedo, ALBEDO_ROUGHNESSES);
    print_sheets(tables.rise_albedo);
    print_sheets(tables.glass_albedo);
    printf("};\n");
    return fflush(stdout) == 0 ? 0 : 1;
}
