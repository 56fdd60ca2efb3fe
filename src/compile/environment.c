/* The environment's texels, and the tables that sample them. */
#include "kernel/environment.h"

#include "compile/distribution.h"
#include "compile/passes.h"
#include "compile/studio.h"

#include <stdatomic.h>
#include <sys/stat.h>

typedef struct RowSummary {
    double weight;
    Point radiance; /* Integrated over the row's solid angle. */
    float brightest;
} RowSummary;

typedef struct TableBuilder {
    const KernelEnvironment *map;
    DistributionEntry *columns;
    RowSummary *rows;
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
    RowSummary summary = {0};
    EnvironmentCell cell = {0};
    for (uint32_t column = 0; column < width; column++) {
        cell = environment_cell(map, (int32_t)column, (int32_t)row);
        const Point upper =
            point_add(point_from_vec3(cell.upper_left), point_from_vec3(cell.upper_right));
        const Point lower =
            point_add(point_from_vec3(cell.lower_left), point_from_vec3(cell.lower_right));
        const Point mean = point_scale(point_add(upper, lower), 0.25);
        weights[column] = (mean.x + mean.y + mean.z) / 3.0;
        summary.radiance = point_add(summary.radiance, mean);
        summary.brightest = max_float(summary.brightest, vec3_max_component(cell.upper_left));
        summary.brightest = max_float(summary.brightest, vec3_max_component(cell.lower_left));
    }
    const double total = distribution_build(weights, width, builder->columns + row * (width + 1));
    summary.weight = total / width * (cell.bottom - cell.top) * environment_cell_sine(&cell);
    const double solid_angle = 2.0 * M_PI * (cos(M_PI * cell.top) - cos(M_PI * cell.bottom));
    summary.radiance = point_scale(summary.radiance, solid_angle / width);
    builder->rows[row] = summary;
    free(weights);
}

static KernelEnvironment unscaled_environment(const EnvironmentMap *map)
{
    return (KernelEnvironment){
        .texels = {.memory = map->image.pixels},
        .width = (int32_t)map->image.width,
        .height = (int32_t)map->image.height,
        .density_scale = map->density_scale,
    };
}

static bool build_tables(ThreadPool *pool, CompiledScene *out)
{
    EnvironmentMap *kept = &out->environment;
    const KernelEnvironment map = unscaled_environment(kept);
    const size_t row_count = (size_t)map.height + 1;
    TableBuilder builder = {
        .map = &map,
        .columns = buffer_allocate(&out->buffers[BUFFER_ENVIRONMENT_COLUMNS],
                                   row_count * ((size_t)map.width + 1), sizeof(DistributionEntry)),
        .rows = calloc(row_count, sizeof(RowSummary)),
    };
    DistributionEntry *rows =
        buffer_allocate(&out->buffers[BUFFER_ENVIRONMENT_ROWS], row_count + 1, sizeof *rows);
    double *weights = malloc(row_count * sizeof *weights);
    const bool ok = builder.columns && builder.rows && rows && weights;
    if (ok) {
        pool_for(pool, row_count, build_row_task, &builder);
        Point radiance = {0};
        float brightest = 0.0f;
        for (size_t i = 0; i < row_count; i++) {
            weights[i] = builder.rows[i].weight;
            radiance = point_add(radiance, builder.rows[i].radiance);
            brightest = max_float(brightest, builder.rows[i].brightest);
        }
        const double total = distribution_build(weights, (uint32_t)row_count, rows);
        kept->density_scale = total > 1e-30 ? (float)(1.0 / total) : 0.0f;
        kept->mean = point_to_vec3(point_scale(radiance, 0.25 / M_PI));
        kept->brightest = brightest;
        kept->irradiance = sky_irradiance(&kept->image);
    }
    free(weights);
    free(builder.rows);
    return ok && !builder.out_of_memory;
}

/* Scattered rays sample a uniform environment perfectly. But only shadow rays pass objects that
 * cast no shadow, so then even that is sampled. */
static bool needs_map(HelioEnvironmentKind kind, uint32_t features)
{
    return kind == HELIO_ENVIRONMENT_FILE || kind == HELIO_ENVIRONMENT_STUDIO ||
           (kind == HELIO_ENVIRONMENT_COLOR && (features & FEATURE_SHADOWLESS));
}

static bool load_map(const HelioWorldOptions *world, HelioImage *image, HelioError *error)
{
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        return image_read_radiance(world->environment_path, image, error);
    if (world->environment == HELIO_ENVIRONMENT_STUDIO)
        return studio_create(image, error);
    if (!image_create(1, 16, image, error))
        return false;
    for (uint32_t i = 0; i < 4 * image->height; i++)
        image->pixels[i] = 1.0f;
    return true;
}

static MapSource identify_map(const HelioWorldOptions *world)
{
    struct stat file;
    if (world->environment != HELIO_ENVIRONMENT_FILE || stat(world->environment_path, &file) != 0)
        return (MapSource){.kind = world->environment};
    return (MapSource){
        .kind = world->environment,
        .device = file.st_dev,
        .inode = file.st_ino,
        .size = (uint64_t)file.st_size,
        .seconds = (uint64_t)file.st_ctim.tv_sec,
        .nanoseconds = (uint64_t)file.st_ctim.tv_nsec,
    };
}

static bool update_map(const Compiler *compiler, CompiledScene *out)
{
    EnvironmentMap *map = &out->environment;
    const MapSource source = identify_map(&compiler->options->world);
    if (memcmp(&source, &map->source, sizeof source) == 0)
        return true;
    helio_image_free(&map->image);
    *map = (EnvironmentMap){.version = map->version + 1};
    if (!load_map(&compiler->options->world, &map->image, compiler->error))
        return false;
    if (!build_tables(compiler->pool, out))
        return error_out_of_memory(compiler->error);
    map->source = source;
    return true;
}

bool compile_environment(const Compiler *compiler, CompiledScene *out, Brightness *brightness)
{
    const HelioWorldOptions *world = &compiler->options->world;
    const bool has_map = needs_map(world->environment, out->kernel.features);
    if (has_map && !update_map(compiler, out))
        return false;
    out->kernel.features |= has_map ? FEATURE_ENVIRONMENT_MAP : 0U;
    const EnvironmentMap uniform = {.mean = vec3_splat(1.0f), .irradiance = PI};
    const EnvironmentMap *map = has_map ? &out->environment : &uniform;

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
    brightness->brightest = max_float(map->brightest * vec3_max_component(sky->scale),
                                      vec3_max_component(sky->background));
    return true;
}
