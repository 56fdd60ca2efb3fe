/* Times one CPU thread on the same diffuse rays through our tree and through Embree's, in turns,
 * and checks that the two find the same hits. Prints JSON.
 *
 *     rays_against_embree SCENE EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z FOV */
#include "base/clock.h"
#include "device/device.h"
#include "kernel/stages.h"

#include <embree4/rtcore.h>
#include <stdio.h>

#define ROUNDS 9
#define BOUNCES 4

typedef struct Contest {
    HelioRenderOptions options;
    ThreadPool *pool;
    Device *device;
    CompiledScene compiled;
    ARRAY(Query) queries;
    Search *ours;
    float *theirs;
    HelioError error;
} Contest;

static void require(bool ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "rays_against_embree: %s\n", message);
        exit(1);
    }
}

static double build_ours(Contest *contest, const Scene *scene, HelioSwitch spatial_splits)
{
    Device *device = contest->device;
    HelioError *error = &contest->error;
    contest->options.techniques.spatial_splits = spatial_splits;
    const Compiler compiler = {scene,         &contest->options, device->methods->layout,
                               contest->pool, UINT64_MAX,        error};
    compiled_scene_free(&contest->compiled);
    const double start = clock_seconds();
    require(compile_geometry(&compiler, &contest->compiled), error->message);
    const double seconds = clock_seconds() - start;
    require(compile_view(&compiler, &contest->compiled) &&
                device->methods->load_geometry(device, &contest->compiled, error),
            error->message);
    return seconds;
}

/* The scattered rays of one path a pixel, in the order that a render would trace them. */
static void collect_rays(Contest *contest)
{
    const KernelScene *scene = &contest->compiled.kernel;
    for (uint32_t pixel = 0; pixel < scene->width * scene->height; pixel++) {
        Path path;
        path_begin(scene, &path, pixel % scene->width, pixel / scene->width, 0);
        while (path.state & PATH_NEEDS_HIT) {
            const Query query = path_hit_query(scene, &path);
            require(path_bounce(&path) == 0 || array_push(&contest->queries, query),
                    "out of memory");
            Search search;
            contest->device->methods->trace(contest->device, &query, 1, false, &search, NULL);
            path_shade(scene, &path, &search.best);
        }
    }
    contest->ours = calloc(contest->queries.count + 1, sizeof *contest->ours);
    contest->theirs = calloc(contest->queries.count + 1, sizeof *contest->theirs);
    require(contest->ours && contest->theirs, "out of memory");
}

/* Medium quality and not robust, which is Embree's default and its faster choice. */
static RTCScene build_theirs(RTCDevice embree, const CompiledScene *compiled)
{
    const Buffer *vertices = &compiled->buffers[BUFFER_VERTICES];
    const Buffer *triangles = &compiled->buffers[BUFFER_TRIANGLES];
    RTCGeometry mesh = rtcNewGeometry(embree, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices->data,
                               0, sizeof(KernelVertex), vertices->size / sizeof(KernelVertex));
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles->data, 0,
                               sizeof(KernelTriangle), triangles->size / sizeof(KernelTriangle));
    rtcCommitGeometry(mesh);
    RTCScene scene = rtcNewScene(embree);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_MEDIUM);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene);
    return scene;
}

static double time_theirs(Contest *contest, RTCScene scene)
{
    const double start = clock_seconds();
    for (size_t i = 0; i < contest->queries.count; i++) {
        const Ray *ray = &contest->queries.items[i].ray;
        struct RTCRayHit query = {
            .ray = {.org_x = ray->origin.x,
                    .org_y = ray->origin.y,
                    .org_z = ray->origin.z,
                    .dir_x = ray->direction.x,
                    .dir_y = ray->direction.y,
                    .dir_z = ray->direction.z,
                    .tfar = FAR_AWAY,
                    .mask = UINT32_MAX},
            .hit = {.geomID = RTC_INVALID_GEOMETRY_ID},
        };
        rtcIntersect1(scene, &query, NULL);
        contest->theirs[i] = query.ray.tfar;
    }
    return clock_seconds() - start;
}

static double time_ours(Contest *contest)
{
    const double start = clock_seconds();
    contest->device->methods->trace(contest->device, contest->queries.items, contest->queries.count,
                                    false, contest->ours, NULL);
    return clock_seconds() - start;
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_rate(const Contest *contest, double seconds[ROUNDS])
{
    qsort(seconds, ROUNDS, sizeof *seconds, compare_seconds);
    return 1e-6 * (double)contest->queries.count / seconds[ROUNDS / 2];
}

static void race(Contest *contest, RTCScene scene, const char *name, double build_seconds)
{
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = time_ours(contest);
        theirs[round] = time_theirs(contest, scene);
    }
    size_t disagreements = 0;
    for (size_t i = 0; i < contest->queries.count; i++)
        disagreements += fabsf(contest->ours[i].best.distance - contest->theirs[i]) >
                         1e-3f * (1.0f + contest->theirs[i]);
    require(1000 * disagreements < contest->queries.count, "the two disagree on over 0.1% of rays");
    printf(", \"%s\": {\"build_seconds\": %.3f, \"mrays\": %.3f, \"embree_mrays\": %.3f, "
           "\"disagreements\": %zu}",
           name, build_seconds, median_rate(contest, ours), median_rate(contest, theirs),
           disagreements);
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

int main(int argc, char **argv)
{
    require(argc == 9, "give a scene, three numbers each for the eye and the target, and the fov");
    static Contest contest;
    HelioError *error = &contest.error;
    contest.options = clay_view(argv + 2);
    Scene *scene = helio_scene_load(argv[1], NULL, error);
    contest.pool = scene ? pool_create(1, error) : NULL;
    contest.device = contest.pool ? device_open(&contest.options.device, &contest.options.log,
                                                contest.pool, error)
                                  : NULL;
    require(contest.device, error->message);
    const double build_seconds = build_ours(&contest, scene, HELIO_SWITCH_OFF);
    collect_rays(&contest);

    RTCDevice embree = rtcNewDevice("threads=1");
    require(embree, "Embree did not start");
    const double start = clock_seconds();
    RTCScene their_scene = build_theirs(embree, &contest.compiled);
    printf("{\"device\": \"%s\", \"rays\": %zu, \"embree\": \"%s\", \"embree_build_seconds\": %.3f",
           contest.device->info.description, contest.queries.count, RTC_VERSION_STRING,
           clock_seconds() - start);
    race(&contest, their_scene, "binned", build_seconds);
    race(&contest, their_scene, "spatial_splits", build_ours(&contest, scene, HELIO_SWITCH_ON));
    printf("}\n");
    return 0;
}
