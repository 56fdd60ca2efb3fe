/* The environment's texels, and the tables that sample them. */
#include "kernel/light/environment.h"

#include "compile/distribution.h"
#include "compile/passes.h"

#include <stdatomic.h>

/* The steps of integration between the centres of two rows of the map. */
#define SKY_STEPS 16

typedef struct RowSummary {
    Point radiance; /* Integrated over the solid angle of a row of texels. */
    double mean;    /* Of its texels and their channels. */
    float brightest;
} RowSummary;

typedef struct Surveyor {
    const HelioImage *image;
    RowSummary *rows;
} Surveyor;

static void survey_row_task(void *context, size_t row)
{
    const Surveyor *surveyor = context;
    const HelioImage *image = surveyor->image;
    RowSummary summary = {0};
    for (size_t column = 0; column < image->width; column++) {
        const float *texel = image->pixels + 4 * (row * image->width + column);
        const Vec3 color = vec3(texel[0], texel[1], texel[2]);
        summary.radiance = point_add(summary.radiance, point_from_vec3(color));
        summary.brightest = max_float(summary.brightest, vec3_max_component(color));
    }
    const Point sum = summary.radiance;
    summary.mean = (sum.x + sum.y + sum.z) / (3.0 * image->width);
    const double top = M_PI * (double)row / image->height;
    const double solid_angle = 2.0 * M_PI * (cos(top) - cos(top + M_PI / image->height));
    summary.radiance = point_scale(sum, solid_angle / image->width);
    surveyor->rows[row] = summary;
}

/* The map's irradiance on a level floor, averaged over its channels. The map is filtered linearly
 * between its rows' centres, and a band of the sky gives pi times its radiance times the growth of
 * the squared sine of the polar angle. */
static float sky_irradiance(const RowSummary *rows, uint32_t height)
{
    double sum = 0.0;
    double last_sine_squared = 0.0;
    for (uint32_t row = 0; row <= (height + 1) / 2; row++) {
        const double upper = rows[max_uint(row, 1) - 1].mean;
        const double lower = rows[min_uint(row, height - 1)].mean;
        for (int step = 0; step < SKY_STEPS; step++) {
            const double end = ((double)row - 0.5 + (step + 1.0) / SKY_STEPS) / height;
            const double sine_squared = pow(sin(M_PI * fmin(fmax(end, 0.0), 0.5)), 2.0);
            const double radiance = upper + (lower - upper) * (step + 0.5) / SKY_STEPS;
            sum += M_PI * radiance * (sine_squared - last_sine_squared);
            last_sine_squared = sine_squared;
        }
    }
    return (float)sum;
}

static bool survey_map(ThreadPool *pool, EnvironmentMap *map)
{
    const HelioImage *image = &map->source->image;
    Surveyor surveyor = {image, calloc(image->height, sizeof(RowSummary))};
    if (!surveyor.rows)
        return false;
    pool_for(pool, image->height, survey_row_task, &surveyor);
    Point radiance = {0};
    for (size_t row = 0; row < image->height; row++) {
        radiance = point_add(radiance, surveyor.rows[row].radiance);
        map->brightest = max_float(map->brightest, surveyor.rows[row].brightest);
    }
    map->mean = point_to_vec3(point_scale(radiance, 0.25 / M_PI));
    map->irradiance = sky_irradiance(surveyor.rows, image->height);
    free(surveyor.rows);
    return true;
}

typedef struct TableBuilder {
    const KernelEnvironment *map;
    DistributionEntry *columns;
    double *row_weights;
    atomic_bool out_of_memory;
} TableBuilder;

static void build_row_task(void *context, size_t row)
{
    TableBuilder *builder = context;
    const KernelEnvironment *map = builder->map;
    const uint32_t width = (uint32_t)map->width;
    double *weights = malloc(width * sizeof *weights);
    if (!weights) {
        builder->out_of_memory = true;
        return;
    }
    EnvironmentCell cell = {0};
    for (uint32_t column = 0; column < width; column++) {
        cell = environment_cell(map, (int32_t)column, (int32_t)row);
        const CellWeights corners = environment_cell_weights(map, &cell);
        weights[column] =
            0.25 * ((double)corners.left.x + corners.left.y + corners.right.x + corners.right.y);
    }
    const double total = distribution_build(weights, width, builder->columns + row * (width + 1));
    builder->row_weights[row] =
        total / width * (cell.bottom - cell.top) * environment_cell_sine(&cell);
    free(weights);
}

static KernelEnvironment unscaled_environment(const EnvironmentMap *map)
{
    const HelioImage image = map->source ? map->source->image : (HelioImage){0};
    return (KernelEnvironment){
        .texels = {.memory = image.pixels},
        .rows = map->rows.data,
        .columns = map->columns.data,
        .width = (int32_t)image.width,
        .height = (int32_t)image.height,
        .even_part = vec3_mean(map->mean),
        .pdf_scale = map->pdf_scale,
    };
}

static bool build_tables(ThreadPool *pool, EnvironmentMap *kept)
{
    const KernelEnvironment map = unscaled_environment(kept);
    const size_t row_count = (size_t)map.height + 1;
    TableBuilder builder = {
        .map = &map,
        .columns = buffer_allocate(&kept->columns, row_count * ((size_t)map.width + 1),
                                   sizeof(DistributionEntry)),
        .row_weights = calloc(row_count, sizeof(double)),
    };
    DistributionEntry *rows = buffer_allocate(&kept->rows, row_count + 1, sizeof *rows);
    const bool ok = builder.columns && builder.row_weights && rows;
    if (ok) {
        pool_for(pool, row_count, build_row_task, &builder);
        const double total = distribution_build(builder.row_weights, (uint32_t)row_count, rows);
        kept->pdf_scale = total > 1e-30 ? (float)(1.0 / total) : 0.0f;
    }
    free(builder.row_weights);
    return ok && !builder.out_of_memory;
}

bool environment_map_build(EnvironmentMap *map, ThreadPool *pool)
{
    return survey_map(pool, map) && build_tables(pool, map);
}

/* Scattered rays sample a uniform environment perfectly. But only shadow rays pass objects that
 * cast no shadow, so then even that is sampled. */
static bool needs_map(HelioEnvironmentKind kind, uint32_t features)
{
    return kind >= HELIO_ENVIRONMENT_FILE || kind == HELIO_ENVIRONMENT_STUDIO ||
           (kind == HELIO_ENVIRONMENT_COLOR && (features & FEATURE_SHADOWLESS));
}

bool compile_environment(const Compiler *compiler, CompiledScene *out, Brightness *brightness)
{
    const HelioWorldOptions *world = &compiler->options->world;
    const bool has_map = needs_map(world->environment, out->kernel.features);
    const EnvironmentMap uniform = {.mean = vec3_splat(1.0f), .irradiance = PI};
    const EnvironmentMap *map =
        has_map ? environment_store_get(out->assets, world, compiler->pool, compiler->error)
                : &uniform;
    if (!map)
        return false;
    out->kernel.features |= has_map ? FEATURE_ENVIRONMENT_MAP : 0U;
    out->environment_source =
        world->environment >= HELIO_ENVIRONMENT_FILE ? map->source->source : (RadianceFile){0};

    Vec3 color = vec3_splat(world->environment == HELIO_ENVIRONMENT_NONE ? 0.0f : 1.0f);
    if (world->environment == HELIO_ENVIRONMENT_COLOR)
        color = vec3_from_array(world->environment_color);
    const double angle = world->environment_rotation_degrees * RADIANS_PER_DEGREE;
    KernelEnvironment *sky = &out->kernel.environment;
    *sky = unscaled_environment(map);
    sky->scale = vec3_scale(color, world->environment_strength);
    sky->rotation = vec2((float)cos(angle), (float)sin(angle));
    sky->hidden = world->background != HELIO_BACKGROUND_ENVIRONMENT;
    sky->transparent = world->background == HELIO_BACKGROUND_TRANSPARENT;
    if (world->background == HELIO_BACKGROUND_COLOR)
        sky->background = vec3_from_array(world->background_color);

    brightness->environment_mean = vec3_mul(map->mean, sky->scale);
    brightness->sky_irradiance = map->irradiance * vec3_mean(sky->scale);
    brightness->typical = vec3_max_component(brightness->environment_mean);
    brightness->brightest = map->brightest * vec3_max_component(sky->scale);
    return true;
}
