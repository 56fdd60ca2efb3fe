#include "support/chi_square.h"

#include "support/props.h"

#define LEAST_EXPECTED 20.0

/* One test in 3 million passes this by chance, which allows for the hundreds that are run. */
#define LARGEST_Z 5.0

static int cell_of(double place)
{
    return (int)fmin(fmax(place * HISTOGRAM_SIDE, 0.0), HISTOGRAM_SIDE - 1);
}

void histogram_add(Histogram *histogram, double x, double y)
{
    histogram->observed[cell_of(y)][cell_of(x)] += 1.0;
}

/* Rows run evenly over the polar angle, so that a lobe about the pole is resolved. */
static void count_directions(Histogram *histogram, const Probe *probes, size_t count)
{
    for (const Probe *probe = probes; probe < probes + count; probe++) {
        const Point direction = point_from_vec3(probe->direction);
        if (probe->pdf > 0.0f)
            histogram_add(histogram, 0.5 + atan2(direction.y, direction.x) / (2.0 * M_PI),
                          atan2(hypot(direction.x, direction.y), direction.z) / M_PI);
    }
}

static void integrate_pdf(Histogram *histogram, const Loaded *loaded, ProbeSetting setting,
                          int points_a_side)
{
    const size_t side = (size_t)HISTOGRAM_SIDE * points_a_side;
    Probe *probes = random_probes(side * side, 2);
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            Probe *probe = &probes[row * side + column];
            const double polar = M_PI * ((double)row + probe->bits[0] * 0x1p-32) / (double)side;
            const double turn = ((double)column + probe->bits[1] * 0x1p-32) / (double)side - 0.5;
            probe->direction =
                point_to_vec3((Point){sin(polar) * cos(2.0 * M_PI * turn),
                                      sin(polar) * sin(2.0 * M_PI * turn), cos(polar)});
        }
    }
    run_probes(loaded, setting, probes, side * side);
    const double weight = histogram->sample_count * 2.0 * M_PI * M_PI / (double)(side * side);
    for (size_t i = 0; i < side * side; i++) {
        const double sine = hypot((double)probes[i].direction.x, (double)probes[i].direction.y);
        histogram->expected[i / side / points_a_side][i % side / points_a_side] +=
            weight * sine * probes[i].pdf;
    }
    free(probes);
}

static void check_reported_pdfs(const Loaded *loaded, ProbeSetting setting, const Probe *sampled)
{
    enum {
        COUNT = 4096
    };
    static Probe evaluated[COUNT];
    memcpy(evaluated, sampled, sizeof evaluated);
    run_probes(loaded, setting, evaluated, COUNT);
    int disagreements = 0;
    for (int i = 0; i < COUNT; i++)
        disagreements +=
            sampled[i].pdf > 0.0f && !(fabsf(evaluated[i].pdf / sampled[i].pdf - 1.0f) < 2e-3f);
    CHECK_BELOW(disagreements, 4); /* Rounding can carry a direction over a step in the pdf. */
}

Histogram histogram_of_directions(const Loaded *loaded, ProbeSetting setting, size_t sample_count,
                                  int points_a_side)
{
    Histogram histogram = {.sample_count = (double)sample_count};
    Probe *probes = random_probes(sample_count, 1);
    run_probes(loaded, setting, probes, sample_count);
    count_directions(&histogram, probes, sample_count);
    setting.kind = setting.kind == PROBE_SCATTER ? PROBE_BSDF : PROBE_LIGHT_PDF;
    check_reported_pdfs(loaded, setting, probes);
    free(probes);
    integrate_pdf(&histogram, loaded, setting, points_a_side);
    return histogram;
}

bool histogram_fits(const Histogram *histogram)
{
    double statistic = 0.0;
    double freedom = 0.0;
    double observed_total = 0.0;
    double expected_total = 0.0;
    double pooled_excess = 0.0;
    double pooled_expected = 0.0;
    for (int i = 0; i < HISTOGRAM_SIDE * HISTOGRAM_SIDE; i++) {
        const double observed = histogram->observed[i / HISTOGRAM_SIDE][i % HISTOGRAM_SIDE];
        const double expected = histogram->expected[i / HISTOGRAM_SIDE][i % HISTOGRAM_SIDE];
        observed_total += observed;
        expected_total += expected;
        if (expected < LEAST_EXPECTED) {
            pooled_excess += observed - expected;
            pooled_expected += expected;
        } else {
            statistic += (observed - expected) * (observed - expected) / expected;
            freedom += 1.0;
        }
    }
    statistic += pooled_excess * pooled_excess / fmax(pooled_expected, LEAST_EXPECTED);
    freedom += 1.0;
    /* Wilson and Hilferty: the cube root of chi-square is nearly normal. */
    const double variance = 2.0 / (9.0 * freedom);
    const double z = (cbrt(statistic / freedom) - (1.0 - variance)) / sqrt(variance);

    const double failing = fmax(1.0 - expected_total / histogram->sample_count, 0.0);
    const double allowed = LARGEST_Z * sqrt(expected_total * failing) + 0.002 * expected_total;
    const bool fits = z < LARGEST_Z && fabs(observed_total - expected_total) <= allowed;
    if (!fits)
        print_message("chi-square z = %.1f; %.0f samples succeed and %.0f should\n", z,
                      observed_total, expected_total);
    return fits;
}
