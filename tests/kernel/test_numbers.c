/* The kernel's own arithmetic, against exact properties and the C library. */
#include "compile/distribution.h"
#include "kernel/bsdf/microfacet.h"
#include "kernel/film/film.h"
#include "kernel/sample/sampler.h"
#include "support/check.h"
#include "support/props.h"

TEST(sobol_points_fill_every_elementary_interval_once)
{
    enum {
        BITS = 8,
        COUNT = 1 << BITS
    };
    for (uint32_t pixel = 0; pixel < 40; pixel++) {
        for (uint32_t x_bits = 0; x_bits <= BITS; x_bits++) {
            int filled[COUNT] = {0};
            for (uint32_t i = 0; i < COUNT; i++) {
                const Sampler sampler = sampler_create(7, pixel, pixel % 3 * COUNT + i);
                const Vec2 u = sampler_2d(sampler, pixel % 5, pixel % SAMPLE_SLOTS_PER_BOUNCE);
                const uint32_t column = (uint32_t)ldexpf(u.x, (int)x_bits);
                const uint32_t row = (uint32_t)ldexpf(u.y, (int)(BITS - x_bits));
                CHECK(++filled[row << x_bits | column] == 1);
            }
        }
    }
}

TEST(slots_are_uniform_and_independent_of_each_other)
{
    enum {
        PIXELS = 400,
        SAMPLES = 256
    };
    for (uint32_t slot = 1; slot < 2 * SAMPLE_SLOTS_PER_BOUNCE; slot++) {
        double product = 0.0;
        for (uint32_t i = 0; i < PIXELS * SAMPLES; i++) {
            const Sampler sampler = sampler_create(1, i / SAMPLES, i % SAMPLES);
            product += sampler_1d(sampler, 0, 0) * sampler_2d(sampler, 0, slot).y;
        }
        CHECK_NEAR(product / (PIXELS * SAMPLES), 0.25, 0.002);
    }
}

TEST(fractions_stay_below_one)
{
    CHECK(fraction_from_bits(UINT32_MAX) == BELOW_ONE);
}

TEST(trigonometry_matches_the_c_library)
{
    for (int step = 0; step <= 10000; step++) {
        const float turn = (float)step / 10000.0f;
        const Vec2 point = unit_circle_point(turn);
        CHECK_NEAR(point.x, cos(2.0 * M_PI * turn), 2e-7);
        CHECK_NEAR(point.y, sin(2.0 * M_PI * turn), 2e-7);
        const double exact = atan2((double)point.y, (double)point.x) / (2.0 * M_PI);
        CHECK_NEAR(remainder(turn_of_point(point.x, point.y) - exact, 1.0), 0.0, 1e-7);
    }
}

TEST(fresnel_matches_the_equations_in_angles)
{
    for (int degrees = 1; degrees < 90; degrees++) {
        const double in = degrees * RADIANS_PER_DEGREE;
        const double out = asin(sin(in) / 1.5);
        const double exact =
            0.5 * (pow(sin(in - out) / sin(in + out), 2) + pow(tan(in - out) / tan(in + out), 2));
        CHECK_NEAR(fresnel_dielectric((float)cos(in), 1.5f), exact, 1e-6);
        CHECK_NEAR(fresnel_dielectric((float)cos(out), 1.0f / 1.5f), exact, 1e-4);
    }
    CHECK(fresnel_dielectric(0.74f, 1.0f / 1.5f) == 1.0f);
}

TEST(distributions_pick_by_weight_and_never_pick_nothing)
{
    Random random = {3};
    for (uint32_t count = 1; count <= 40; count++) {
        double weights[40];
        DistributionEntry table[41];
        for (uint32_t i = 0; i < count; i++)
            weights[i] = i % 3 == 2 ? 0.0 : exp((double)random_between(&random, -30.0f, 5.0f));
        const double total = distribution_build(weights, count, table);
        for (uint32_t i = 0; i < count; i++) {
            CHECK_NEAR(distribution_probability(table, i), weights[i] / total, 1e-7);
            CHECK((table[i + 1].start > table[i].start) == (weights[i] > 0.0));
            if (weights[i] > 0.0) {
                CHECK(distribution_pick(table, count, 2 * table[i].start).index == i);
                CHECK(distribution_pick(table, count, 2 * table[i + 1].start - 1).index == i);
            }
        }
    }
}

TEST(the_film_cannot_overflow_or_take_a_nan)
{
    CHECK(film_quantize(NAN, 1.0f) == 0 && film_quantize(-1.0f, 1.0f) == 0);
    CHECK(film_quantize(INFINITY, 1.0f) <= UINT64_MAX / HELIO_MAX_SAMPLES);
    CHECK(film_quantize(0.75f, 1024.0f) == 768);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sobol_points_fill_every_elementary_interval_once),
        cmocka_unit_test(slots_are_uniform_and_independent_of_each_other),
        cmocka_unit_test(fractions_stay_below_one),
        cmocka_unit_test(trigonometry_matches_the_c_library),
        cmocka_unit_test(fresnel_matches_the_equations_in_angles),
        cmocka_unit_test(distributions_pick_by_weight_and_never_pick_nothing),
        cmocka_unit_test(the_film_cannot_overflow_or_take_a_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
