/* Run when the library is built: prints the C source of `kernel_tables`. The albedos are integrated
 * with the kernel's own sampler, so they cannot drift from the model that they compensate. */
#include "kernel/bsdf/microfacet.h"
#include "kernel/bsdf/sheen.h"
#include "kernel/sample/warp.h"
#include "kernel/util/tables.h"

#include <stdio.h>

#define MIRROR_SAMPLES 4096
#define DIELECTRIC_SAMPLES 1024
#define ANISOTROPIC_SAMPLES 512
#define SHEEN_SAMPLES 4096
#define SPECTRUM_SLICES 4096
#define FILTER_SLICES 65536

typedef struct Albedos {
    double mirror, rise, glass;
} Albedos;

typedef struct Facets {
    float roughness, eta;
    float anisotropy, alignment;
} Facets;

static KernelTables tables;

static Vec3 view_of_step(int step, int count)
{
    const float cosine = max_float(square((float)step / (float)(count - 1)), 1e-5f);
    return vec3(safe_sqrt(1.0f - cosine * cosine), 0.0f, cosine);
}

static Vec2 centred_hammersley(uint32_t index, uint32_t count)
{
    const float half_step = 0.5f / (float)count;
    return vec2((float)reverse_bits(index) * 0x1p-32f + half_step,
                (float)(2 * index + 1) * half_step);
}

static Albedos integrate(Vec3 wo, Facets facets, uint32_t sample_count)
{
    const float eta = facets.eta;
    const float alpha = max_float(square(facets.roughness), SMOOTH_ALPHA);
    const float stretch = mix_float(alpha, 1.0f, square(facets.anisotropy)) / alpha;
    const Vec2 axis = vec2(facets.alignment, safe_sqrt(1.0f - square(facets.alignment)));
    const Vec3 view = stretch_along(wo, axis, stretch);
    Albedos sum = {0};
    for (uint32_t i = 0; i < sample_count; i++) {
        const Vec2 u = centred_hammersley(i, sample_count);
        Vec3 normal = ggx_sample_visible_normal(view, alpha, u);
        if (facets.anisotropy > 0.0f)
            normal = vec3_normalize(stretch_along(normal, axis, stretch));
        const float incidence = max_float(vec3_dot(wo, normal), 0.0f);
        const float fresnel = fresnel_dielectric(incidence, eta);
        const Vec3 reflected = vec3_reflect(wo, normal);
        if (reflected.z > 0.0f) {
            const double seen = ggx_shadowing(view, stretch_along(reflected, axis, stretch), alpha);
            sum.mirror += seen / sample_count;
            sum.rise += seen * fresnel_dielectric_rise(incidence, eta) / sample_count;
            sum.glass += seen * fresnel / sample_count;
        }
        const Vec3 refracted = refract_through(wo, normal, eta);
        if (fresnel < 1.0f && refracted.z < 0.0f)
            sum.glass += ggx_shadowing(view, stretch_along(refracted, axis, stretch), alpha) *
                         (1.0 - fresnel) / sample_count;
    }
    return sum;
}

static void fill_albedos(void)
{
    for (int view = 0; view < ALBEDO_COSINES; view++) {
        const Vec3 wo = view_of_step(view, ALBEDO_COSINES);
        for (int row = 0; row < ALBEDO_ROUGHNESSES; row++) {
            const float roughness = (float)row / (ALBEDO_ROUGHNESSES - 1);
            tables.mirror_albedo[row][view] =
                (float)integrate(wo, (Facets){.roughness = roughness, .eta = 1.5f}, MIRROR_SAMPLES)
                    .mirror;
        }
        for (int sheet = 0; sheet < DIELECTRIC_INDICES; sheet++) {
            const float place = 2.0f * (float)sheet / (DIELECTRIC_INDICES - 1) - 1.0f;
            const float contrast = copysignf(square(place * DIELECTRIC_INDEX_RANGE), place);
            const float eta = (1.0f + contrast) / (1.0f - contrast);
            for (int row = 0; row < DIELECTRIC_ROUGHNESSES; row++) {
                const float roughness = (float)row / (DIELECTRIC_ROUGHNESSES - 1);
                const Albedos albedos =
                    integrate(wo, (Facets){.roughness = roughness, .eta = eta}, DIELECTRIC_SAMPLES);
                tables.rise_albedo[sheet][row][view] = (float)albedos.rise;
                tables.glass_albedo[sheet][row][view] = (float)albedos.glass;
            }
        }
    }
}

static void fill_anisotropy(int side, int row, int view)
{
    const Vec3 wo = view_of_step(view, ANISOTROPY_COSINES);
    Facets facets = {.roughness = (float)row / (ANISOTROPY_ROUGHNESSES - 1),
                     .eta = side ? 1.0f / ANISOTROPY_IOR : ANISOTROPY_IOR};
    const Albedos even = integrate(wo, facets, ANISOTROPIC_SAMPLES);
    for (int block = 1; block < ANISOTROPY_STRENGTHS; block++) {
        for (int sheet = 0; sheet < ANISOTROPY_ALIGNMENTS; sheet++) {
            facets.anisotropy = (float)block / (ANISOTROPY_STRENGTHS - 1);
            facets.alignment = square((float)sheet / (ANISOTROPY_ALIGNMENTS - 1));
            const Albedos widened = integrate(wo, facets, ANISOTROPIC_SAMPLES);
            float *change = tables.anisotropy[side][block][sheet][row][view];
            change[0] = (float)(widened.mirror - even.mirror);
            change[1] = (float)(widened.rise - even.rise);
            change[2] = (float)(widened.glass - even.glass);
        }
    }
}

/* The samples are denser toward the horizon, where smooth fibres send their light. */
static float integrate_sheen(Vec3 wo, float alpha)
{
    const float lambda_out = sheen_lambda(wo.z, alpha);
    double sum = 0.0;
    for (uint32_t i = 0; i < SHEEN_SAMPLES; i++) {
        const Vec2 u = centred_hammersley(i, SHEEN_SAMPLES);
        const Vec3 wi = direction_from_one_minus_cos(1.0f - square(u.y), u.x);
        sum += sheen_reflectance(wo, wi, alpha, lambda_out) * TWO_PI * 2.0f * u.y;
    }
    return (float)(sum / SHEEN_SAMPLES);
}

static void fill_layer_albedos(void)
{
    for (int row = 0; row < ANISOTROPY_ROUGHNESSES; row++) {
        for (int view = 0; view < ANISOTROPY_COSINES; view++) {
            fill_anisotropy(0, row, view);
            fill_anisotropy(1, row, view);
        }
    }
    for (int row = 0; row < ALBEDO_ROUGHNESSES; row++) {
        const float roughness =
            mix_float(LEAST_SHEEN_ROUGHNESS, 1.0f, square((float)row / (ALBEDO_ROUGHNESSES - 1)));
        for (int view = 0; view < ALBEDO_COSINES; view++)
            tables.sheen_albedo[row][view] =
                integrate_sheen(view_of_step(view, ALBEDO_COSINES), square(roughness));
    }
}

/* Belcour and Barla's (2017) fit to the CIE colour matching functions: Gaussians over the
 * wavenumber in 1/m, each of which adds to X, Y or Z. */
typedef struct Bell {
    int axis;
    double height, centre, spread; /* The variance is twice the spread. */
} Bell;

#define BELL_COUNT 4
static const Bell BELLS[BELL_COUNT] = {
    {0, 5.4856e-13, 1.6810e6, 4.3278e9},
    {0, 9.7470e-14, 2.2399e6, 4.5282e9},
    {1, 4.4201e-13, 1.7953e6, 9.3046e9},
    {2, 5.2481e-13, 2.2084e6, 6.6121e9},
};

static const double XYZ_TO_RGB[3][3] = {
    {3.2404542, -1.5371385, -0.4985314},
    {-0.9692660, 1.8760108, 0.0415560},
    {0.0556434, -0.2040259, 1.0572252},
};

/* The Fourier transform of a channel's response, at a path difference in nanometres. */
static double fringe(int channel, double path_difference)
{
    const double phase = 2.0 * M_PI * path_difference * 1e-9;
    double sum = 0.0;
    for (const Bell *bell = BELLS; bell < BELLS + BELL_COUNT; bell++)
        sum += XYZ_TO_RGB[channel][bell->axis] * bell->height * sqrt(2.0 * M_PI * bell->spread) *
               cos(bell->centre * phase) * exp(-phase * phase * bell->spread);
    return sum;
}

/* A pure wavelength lies outside the gamut, so what would be negative is left out. */
static double response(int channel, double nanometres)
{
    double sum = 0.0;
    for (const Bell *bell = BELLS; bell < BELLS + BELL_COUNT; bell++)
        sum += XYZ_TO_RGB[channel][bell->axis] * bell->height *
               exp(-pow(1e9 / nanometres - bell->centre, 2) / (4.0 * bell->spread));
    return fmax(sum, 0.0);
}

static double total_response(double nanometres)
{
    return response(0, nanometres) + response(1, nanometres) + response(2, nanometres);
}

static double wavelength_of_slice(int slice)
{
    return 400.0 + 300.0 * (slice + 0.5) / SPECTRUM_SLICES;
}

/* A wavelength's pdf is proportional to its brightness, so that sample weights vary little. */
static void fill_wavelengths(void)
{
    double total = 0.0;
    for (int slice = 0; slice < SPECTRUM_SLICES; slice++)
        total += total_response(wavelength_of_slice(slice));
    double passed = 0.0;
    int slice = 0;
    for (int step = 0; step < SPECTRUM_STEPS; step++) {
        while (slice < SPECTRUM_SLICES - 1 && passed < total * step / (SPECTRUM_STEPS - 1))
            passed += total_response(wavelength_of_slice(slice++));
        tables.wavelengths[step] = (float)wavelength_of_slice(slice);
    }
}

static void fill_colors(int channel)
{
    const double white = fringe(channel, 0.0); /* A film of no thickness is then colourless. */
    for (int step = 0; step < FRINGE_STEPS; step++)
        tables.fringes[channel][step] =
            (float)(fringe(channel, (double)FRINGE_RANGE * step / (FRINGE_STEPS - 1)) / white);
    float *weights = tables.spectrum[channel];
    double mean = 0.0; /* Of the line through the entries, which is what the kernel reads. */
    for (int step = 0; step < SPECTRUM_STEPS; step++) {
        const double nanometres = tables.wavelengths[step];
        weights[step] = (float)(response(channel, nanometres) / total_response(nanometres));
        mean += step > 0 ? 0.5 * (weights[step - 1] + weights[step]) / (SPECTRUM_STEPS - 1) : 0.0;
    }
    for (int step = 0; step < SPECTRUM_STEPS; step++)
        weights[step] = (float)(weights[step] / mean);
}

/* The integral of the four-term window from 0 to `x`, over its integral to 1. */
static double blackman_harris_share(double x)
{
    const double angle = 2.0 * M_PI * x;
    const double waves =
        -0.48829 * sin(angle) + 0.14128 / 2.0 * sin(2.0 * angle) - 0.01168 / 3.0 * sin(3.0 * angle);
    return x + waves / (2.0 * M_PI * 0.35875);
}

static void fill_srgb(float *linear, int white)
{
    for (int code = 0; code <= white; code++) {
        const double x = (double)code / white;
        linear[code] = (float)(x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
    }
}

static void fill_curves(void)
{
    fill_srgb(tables.srgb_to_linear, UINT8_MAX);
    fill_srgb(tables.srgb16_to_linear, UINT16_MAX);
    int slice = 0;
    for (int step = 0; step <= FILTER_STEPS; step++) {
        const double in_one_tail = 0.5 * pow((double)step / FILTER_STEPS, 2);
        while (blackman_harris_share((slice + 0.5) / FILTER_SLICES) < in_one_tail)
            slice++;
        tables.filter_offset[step] = (float)(FILTER_RADIUS * (1.0 - 2.0 * slice / FILTER_SLICES));
    }
}

int main(void)
{
    fill_curves();
    fill_albedos();
    fill_layer_albedos();
    fill_wavelengths();
    for (int channel = 0; channel < 3; channel++)
        fill_colors(channel);
    /* The struct holds only floats, so one flat list initialises all of its arrays. */
    printf("#include \"kernel/util/tables.h\"\n"
           "#pragma GCC diagnostic ignored \"-Wmissing-braces\"\n"
           "const KernelTables kernel_tables = {\n");
    for (size_t offset = 0; offset < sizeof tables; offset += sizeof(float)) {
        float value;
        memcpy(&value, (const char *)&tables + offset, sizeof value);
        printf("%af,\n", (double)value);
    }
    printf("};\n");
    return fflush(stdout) == 0 ? 0 : 1;
}
