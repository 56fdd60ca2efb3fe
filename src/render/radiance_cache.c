#include "render/radiance_cache.h"

#include "base/sort.h"
#include "kernel/camera/camera.h"

/* With these two, the cache and its training take 105 MB. */
#define MOST_BUCKETS (1U << 17)
#define PATHS_PER_LAUNCH (1U << 18)

/* Training takes this times the 2/3 power of the paths that will use the cache: 4% of a quarter of
 * a million, and 0.25% of a thousand million. */
#define TRAINING_EFFORT 2.5
#define AMPLE_GAIN 0.6 /* Times the mean. */
#define LEAST_TRAINING_PATHS 4096.0
#define MOST_TRAINING_PATHS ((double)(1U << 24))
#define STAGE_GROWTH 4U
#define FIRST_STAGE_PATHS (1U << 18)
#define FIRST_STAGE_SAMPLES 4U

/* How many cells span the picture's height, for a million training paths. The number grows as the
 * cube root of the paths: more paths then make cells both smaller and less noisy. */
#define CELLS_UP_VIEW 20.0
#define MOST_CELLS_UP_VIEW 64.0

enum {
    DEPTH_PROBES_A_SIDE = 16,
    DEPTH_PROBES = DEPTH_PROBES_A_SIDE * DEPTH_PROBES_A_SIDE,
};

/* The median distance to what the camera sees; 1 when it sees nothing. */
static bool find_typical_depth(Device *device, const KernelScene *view, float *depth,
                               HelioError *error)
{
    Query queries[DEPTH_PROBES];
    Search results[DEPTH_PROBES];
    for (uint32_t i = 0; i < DEPTH_PROBES; i++) {
        const uint32_t x = (2 * (i % DEPTH_PROBES_A_SIDE) + 1) * view->width;
        const uint32_t y = (2 * (i / DEPTH_PROBES_A_SIDE) + 1) * view->height;
        queries[i] = (Query){
            .ray = camera_ray(view, &view->views->camera, x / (2 * DEPTH_PROBES_A_SIDE),
                              y / (2 * DEPTH_PROBES_A_SIDE), sampler_create(0, 0, i)),
            .limit = hit_none(FAR_AWAY),
        };
    }
    if (!device->methods->trace(device, queries, DEPTH_PROBES, false, results, error))
        return false;
    float distances[DEPTH_PROBES] = {1.0f};
    size_t count = 0;
    for (size_t i = 0; i < DEPTH_PROBES; i++) {
        if (results[i].best.object != NO_INDEX)
            distances[count++] = results[i].best.distance;
    }
    sort_floats(distances, count);
    *depth = distances[count / 2];
    return true;
}

bool cache_start(Cache *cache, Device *device, const KernelScene *view, HelioError *error)
{
    *cache = (Cache){0};
    KernelCache *table = &cache->args.cache;
    const KernelCamera *camera = &view->views->camera;
    table->eye = affine_origin(&camera->pose);
    if (!find_typical_depth(device, view, &table->near_distance, error))
        return false;
    /* A narrow view still gathers light from all round, so it gets no finer cells than this. */
    const float least_height = 0.5f * table->near_distance;
    cache->view_height = camera->orthographic
                             ? 2.0f * camera->half_view.y
                             : clamp_float(2.0f * camera->half_view.y * table->near_distance,
                                           least_height, 3.0f * least_height);
    return device_allocate(device, &cache->args.total_gain, 1, error) &&
           device_allocate(device, &table->buckets, MOST_BUCKETS, error) &&
           device_allocate(device, &table->cells, (size_t)MOST_BUCKETS * CACHE_BUCKET_SLOTS,
                           error) &&
           device_allocate(device, &cache->args.records,
                           (size_t)PATHS_PER_LAUNCH * CACHE_RECORDS_PER_PATH, error);
}

/* The paths of the first launch claim the cells. Those of later launches only add to them. */
static bool fill_cache(Cache *cache, Device *device, uint32_t paths, HelioError *error)
{
    const uint32_t buckets = cache->args.cache.bucket_mask + 1;
    bool ok = device->methods->clear(device, cache->args.cache.buckets,
                                     buckets * sizeof(CacheBucket), error) &&
              device->methods->clear(device, cache->args.total_gain, sizeof(uint64_t), error);
    for (uint32_t done = 0; ok && done < paths; done += PATHS_PER_LAUNCH) {
        const uint32_t count = min_uint(paths - done, PATHS_PER_LAUNCH);
        cache->args.claims_cells = done == 0;
        PixelKernel args = {.of.cache = cache->args};
        ok = device_launch(device, &args, PIXEL_TRAIN_CACHE, count, error) &&
             (done > 0 || device_launch(device, &args, PIXEL_ANCHOR_CELLS,
                                        buckets * CACHE_BUCKET_SLOTS, error)) &&
             device_launch(device, &args, PIXEL_FILL_CELLS, count * CACHE_RECORDS_PER_PATH, error);
        cache->args.first_path += count;
    }
    uint64_t total_gain = 0;
    ok = ok && device->methods->download(device, &total_gain, cache->args.total_gain,
                                         sizeof total_gain, error);
    cache->args.cache.ample_gain =
        (float)(AMPLE_GAIN * (double)total_gain / device->scene->film.scale /
                min_uint(paths, PATHS_PER_LAUNCH));
    return ok;
}

uint32_t cache_stage_end(const CacheStage *stage)
{
    if (stage->first_sample > 0)
        return STAGE_GROWTH * stage->first_sample;
    uint32_t samples = FIRST_STAGE_SAMPLES;
    while ((uint64_t)samples * stage->open_pixels < FIRST_STAGE_PATHS)
        samples *= 2;
    return samples;
}

bool cache_train(Cache *cache, Device *device, CacheStage stage, HelioError *error)
{
    cache->stage = stage;
    cache->args.first_path = stage.first_path;
    cache->next_training = cache_stage_end(&stage);
    const double users = (double)(cache->next_training - stage.first_sample) * stage.open_pixels;
    const double paths = fmin(fmax(TRAINING_EFFORT * cbrt(users * users), LEAST_TRAINING_PATHS),
                              MOST_TRAINING_PATHS);

    KernelCache *table = &cache->args.cache;
    const double cells_up_view = fmin(CELLS_UP_VIEW * cbrt(paths * 1e-6), MOST_CELLS_UP_VIEW);
    table->cell_size = cache->view_height / (float)cells_up_view;
    uint32_t buckets = 1;
    while (buckets < MOST_BUCKETS && buckets < paths)
        buckets *= 2;
    table->bucket_mask = buckets - 1;

    KernelScene *scene = device->scene;
    const KernelFilm film = scene->film;
    scene->film = (KernelFilm){.scale = film.scale, .clamp = film.clamp};
    scene->cache = (KernelCache){0};
    const bool ok = fill_cache(cache, device, (uint32_t)paths, error);
    scene->film = film;
    scene->cache = *table;
    return ok;
}
