/* Races one CPU thread against Embree, in turns: building a tree from the same vertices and
 * indices, and tracing the same rays through it. Checks that the two find the same hits. Prints
 * JSON.
 *
 *     rays_against_embree SCENE EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z FOV */
#include "compile/passes.h"
#include "device/device.h"
#include "kernel/integrator/stages.h"

#include <embree4/rtcore.h>
#include <stdio.h>
#include <time.h>

#define ROUNDS 7
#define BOUNCES 4
#define RAYS_PER_TURN 65536U

typedef ARRAY(Query) Queries;

typedef struct Contest {
    HelioRenderOptions options;
    Compiler compiler;
    Device *device;
    Assets assets;
    CompiledScene compiled;
    RTCDevice embree;
    RTCScene their_tree;
    Queries diffuse, shadow;
    HelioError error;
} Contest;

typedef struct Times {
    double ours[ROUNDS], theirs[ROUNDS];
} Times;

static void require(bool ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "rays_against_embree: %s\n", message);
        exit(1);
    }
}

/* Unlike the clock on the wall, it leaves out the turns of other programs. */
static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double seconds[ROUNDS])
{
    qsort(seconds, ROUNDS, sizeof *seconds, compare_seconds);
    return seconds[ROUNDS / 2];
}

static void load_scene(Contest *contest)
{
    Device *device = contest->device;
    require(compile_view(&contest->compiler, &contest->compiled) &&
                device->methods->load(device, &contest->compiled, &contest->error),
            contest->error.message);
}

/* The scattered rays of one path a pixel, in the order that a render would trace them. Those that
 * point above the horizon also serve as shadow rays toward the sky. */
static void collect_rays(Contest *contest)
{
    const KernelScene *scene = &contest->compiled.kernel;
    for (uint32_t pixel = 0; pixel < scene->width * scene->height; pixel++) {
        Path path = {0};
        path_begin(scene, scene->views, &path, pixel % scene->width, pixel / scene->width, 0);
        while (path.state & PATH_NEEDS_HIT) {
            const Query query = path_hit_query(scene, &path);
            if (path_bounce(&path) > 0)
                require(array_push(&contest->diffuse, query) &&
                            (query.ray.direction.y <= 0.0f || array_push(&contest->shadow, query)),
                        "out of memory");
            Search search;
            contest->device->methods->trace(contest->device, &query, 1, false, &search, NULL);
            path_shade(scene, &path, &search.best);
        }
    }
    require(contest->shadow.count > 0, "the camera sees nothing that faces the sky");
}

static double build_ours(Contest *contest)
{
    const StoreLinks *bvhs = &contest->compiled.retained.bvhs;
    for (size_t i = 0; i < bvhs->count; i++)
        store_drop(&contest->assets.geometry, store_follow(&contest->assets, bvhs->items[i]));
    const double start = cpu_seconds();
    require(compile_geometry(&contest->compiler, CHANGE_BVH, &contest->compiled),
            contest->error.message);
    return cpu_seconds() - start;
}

/* Not robust, which is Embree's default and its faster choice. */
static double build_theirs(Contest *contest, enum RTCBuildQuality quality)
{
    if (contest->their_tree)
        rtcReleaseScene(contest->their_tree);
    const SharedArray *vertices = &contest->assets.geometry.arrays.of[SHARED_VERTICES];
    const SharedArray *triangles = &contest->assets.geometry.arrays.of[SHARED_TRIANGLES];
    const double start = cpu_seconds();
    RTCGeometry mesh = rtcNewGeometry(contest->embree, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(mesh, quality);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices->data,
                               0, sizeof(KernelVertex), vertices->count);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles->data, 0,
                               sizeof(KernelTriangle), triangles->count);
    rtcCommitGeometry(mesh);
    contest->their_tree = rtcNewScene(contest->embree);
    rtcSetSceneBuildQuality(contest->their_tree, quality);
    rtcAttachGeometry(contest->their_tree, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(contest->their_tree);
    return cpu_seconds() - start;
}

/* Gives the distances to the hits; for a shadow ray that is blocked, a negative one. */
static void trace_theirs(RTCScene tree, const Query *queries, size_t count, bool are_shadows,
                         float *distances)
{
    for (size_t i = 0; i < count; i++) {
        const Ray *ray = &queries[i].ray;
        struct RTCRayHit query;
        query.ray = (struct RTCRay){.org_x = ray->origin.x,
                                    .org_y = ray->origin.y,
                                    .org_z = ray->origin.z,
                                    .dir_x = ray->direction.x,
                                    .dir_y = ray->direction.y,
                                    .dir_z = ray->direction.z,
                                    .tfar = FAR_AWAY,
                                    .mask = UINT32_MAX};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        if (are_shadows)
            rtcOccluded1(tree, &query.ray, NULL);
        else
            rtcIntersect1(tree, &query, NULL);
        distances[i] = query.ray.tfar;
    }
}

static bool answers_differ(const Search *ours, float theirs)
{
    return ours->is_shadow ? search_is_over(ours) != (theirs < 0.0f)
                           : fabsf(ours->best.distance - theirs) > 1e-3f * (1.0f + theirs);
}

static void race_rays(Contest *contest, const char *name, const Queries *queries, bool are_shadows)
{
    static Search ours[RAYS_PER_TURN];
    static float theirs[RAYS_PER_TURN];
    Device *device = contest->device;
    Times times = {0};
    size_t disagreements = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t first = 0; first < queries->count; first += RAYS_PER_TURN) {
            const uint32_t count = min_uint((uint32_t)(queries->count - first), RAYS_PER_TURN);
            const double start = cpu_seconds();
            device->methods->trace(device, queries->items + first, count, are_shadows, ours, NULL);
            const double middle = cpu_seconds();
            trace_theirs(contest->their_tree, queries->items + first, count, are_shadows, theirs);
            times.theirs[round] += cpu_seconds() - middle;
            times.ours[round] += middle - start;
            for (uint32_t i = 0; round == 0 && i < count; i++)
                disagreements += answers_differ(&ours[i], theirs[i]);
        }
    }
    require(1000 * disagreements < queries->count, "the two disagree on over 0.1% of rays");
    const double millions = 1e-6 * (double)queries->count;
    printf(", \"%s\": {\"mrays\": %.3f, \"embree_mrays\": %.3f, \"disagreements\": %zu}", name,
           millions / median(times.ours), millions / median(times.theirs), disagreements);
}

static void race(Contest *contest, const char *name, HelioSwitch spatial_splits,
                 enum RTCBuildQuality quality)
{
    contest->options.techniques.spatial_splits = spatial_splits;
    Times times;
    for (int round = 0; round < ROUNDS; round++) {
        times.ours[round] = build_ours(contest);
        times.theirs[round] = build_theirs(contest, quality);
    }
    load_scene(contest);
    printf(", \"%s\": {\"build_seconds\": %.4f, \"embree_build_seconds\": %.4f", name,
           median(times.ours), median(times.theirs));
    race_rays(contest, "diffuse", &contest->diffuse, false);
    race_rays(contest, "shadow", &contest->shadow, true);
    printf("}");
}

static HelioRenderOptions clay_view(char **numbers)
{
    HelioRenderOptions options = helio_render_options_default();
    options.width = 480;
    options.height = 270;
    options.max_bounces = BOUNCES;
    options.device = (HelioDeviceOptions){.kind = HELIO_DEVICE_CPU, .thread_count = 1};
    options.techniques.roulette = false;
    options.world = (HelioWorldOptions){
        .environment = HELIO_ENVIRONMENT_NONE, .clay = true, .clay_color = {1.0f, 1.0f, 1.0f}};
    options.camera.has_eye = options.camera.has_look_at = true;
    for (int i = 0; i < 3; i++) {
        options.camera.eye[i] = strtod(numbers[i], NULL);
        options.camera.look_at[i] = strtod(numbers[3 + i], NULL);
    }
    options.camera.fov_degrees = strtod(numbers[6], NULL);
    return options;
}

static void prepare(Contest *contest, const char *path)
{
    HelioError *error = &contest->error;
    const HelioRenderOptions *options = &contest->options;
    Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.asset_root = "/"}, error);
    ThreadPool *pool = scene ? pool_create(1, error) : NULL;
    contest->device = pool ? device_open(&options->device, &options->log, pool, error) : NULL;
    require(contest->device, error->message);
    contest->compiled.assets = &contest->assets;
    contest->compiler = (Compiler){scene, options,    contest->device->methods->layout,
                                   pool,  UINT64_MAX, .error = error};
    require(compile_geometry(&contest->compiler, CHANGE_ALL, &contest->compiled), error->message);
    load_scene(contest);
    collect_rays(contest);
    contest->embree = rtcNewDevice("threads=1");
    require(contest->embree, "Embree did not start");
}

int main(int argc, char **argv)
{
    require(argc == 9, "give a scene, three numbers each for the eye and the target, and the fov");
    static Contest contest;
    contest.options = clay_view(argv + 2);
    prepare(&contest, argv[1]);
    printf("{\"device\": \"%s\", \"embree\": \"%s\"", contest.device->info.description,
           RTC_VERSION_STRING);
    race(&contest, "medium", HELIO_SWITCH_OFF, RTC_BUILD_QUALITY_MEDIUM);
    race(&contest, "high", HELIO_SWITCH_ON, RTC_BUILD_QUALITY_HIGH);
    printf("}\n");
    return 0;
}
