/* Each lane is a thread with a renderer of its own, which takes one asset at a time. On each GPU
 * there are several, so that one's copies and pauses fall within another's kernels. */
#include "render_process.h"

#include "dispatch.h"
#include "encoders.h"
#include "lane_limits.h"
#include "monotonic.h"
#include "pass_ranges.h"
#include "stats.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROGRESS_SECONDS 0.02
#define KEPT_HEAP_BYTES (32 << 20)

enum {
    /* How many lanes of a GPU sample at once. More would be no faster, and they would all finish
     * together and leave the GPU idle during their copies. */
    SAMPLING_LANES = 2,
    GPU_LANE_THREADS = 2,
    MOST_VIEWS_A_RENDER = 64,
};

typedef struct Lane {
    Plan plan;
    Inbox inbox;
    HelioRenderer *renderer;
    Work *work;
    double progress_time;
    size_t next_pose; /* Of the packed scene. */
    bool has_turn, has_seen_asset;
    Stats stats;
} Lane;

static Lane lanes[MAX_DEVICES][GPU_LANES];
static sem_t sampling_turns[MAX_DEVICES];
static sem_t tried_devices; /* Posted by each further GPU's first lane, open or not. */

void render_process_settle(HelioRenderOptions *options, const HelioRenderStats *ready)
{
    const char *colon = strchr(ready->device.id, ':');
    options->device.kind = colon ? HELIO_DEVICE_CUDA : HELIO_DEVICE_CPU;
    options->device.index = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
}

/* ---- One asset ----------------------------------------------------------------------------- */

/* Notes matter only while the device opens, since every asset would repeat them. */
static void forward_log(void *user, HelioLogLevel level, const char *text)
{
    const Lane *lane = user;
    if (level == HELIO_LOG_WARNING || !lane->work)
        message_send_log(lane->work ? lane->work->order.job : NO_JOB, level, text);
}

static void report_alive(Lane *lane)
{
    if (stats_seconds() >= lane->progress_time) {
        message_send(&(Message){MESSAGE_PROGRESS, .job = lane->work->order.job});
        lane->progress_time = stats_seconds() + PROGRESS_SECONDS;
    }
}

/* A waiting lane keeps reporting progress, so that the supervisor does not take it for hung. */
static void wait_for_turn(Lane *lane)
{
    struct timespec deadline;
    do {
        report_alive(lane);
        deadline = monotonic_deadline(monotonic_seconds() + PROGRESS_SECONDS);
    } while (sem_clockwait(&sampling_turns[lane->inbox.device], CLOCK_MONOTONIC, &deadline) != 0);
    lane->has_turn = true;
}

static void end_turn(Lane *lane)
{
    if (lane->has_turn)
        sem_post(&sampling_turns[lane->inbox.device]);
    lane->has_turn = false;
}

/* The turn ends with the sampling, before the picture is denoised and copied. */
static bool follow_sampling(void *user, double fraction)
{
    if (fraction >= 1.0)
        end_turn(user);
    report_alive(user);
    return true;
}

/* Some consecutive views of an asset, which the renderer takes together. */
typedef struct ViewRange {
    uint32_t first;
    size_t count;
} ViewRange;

static bool render_pictures(Lane *lane, ViewRange views, HelioError *error)
{
    HelioImage pictures[MOST_VIEWS_A_RENDER];
    wait_for_turn(lane);
    const bool ok = helio_renderer_render_views(lane->renderer, follow_sampling, lane, pictures,
                                                views.count, error);
    end_turn(lane);
    for (uint32_t i = 0; ok && i < views.count; i++)
        encoders_add((Output){lane->work, .view = views.first + i, .picture = pictures[i]});
    const HelioRenderStats stats = helio_renderer_stats(lane->renderer);
    stats_add(&lane->stats, &stats, 0);
    return ok;
}

static bool render_pass(Lane *lane, ViewRange views, HelioPass pass, HelioError *error)
{
    const Shoot *shoot = &lane->work->shoot;
    HelioPassImage images[MOST_VIEWS_A_RENDER] = {0};
    HelioPassImage depths[MOST_VIEWS_A_RENDER] = {0};
    bool ok =
        (pass != HELIO_PASS_POSITION ||
         helio_renderer_pass_views(lane->renderer, HELIO_PASS_DEPTH, depths, views.count, error)) &&
        helio_renderer_pass_views(lane->renderer, pass, images, views.count, error);
    for (uint32_t i = 0; i < views.count; i++) {
        ok = ok &&
             helio_view_convert_pass(&shoot->views.items[views.first + i], &shoot->placement,
                                     &images[i], &depths[i], error) &&
             pass_fits_its_file(shoot, &images[i], error);
        if (ok)
            encoders_add((Output){lane->work, .view = views.first + i, .pass = images[i]});
        else
            helio_pass_free(&images[i]);
        helio_pass_free(&depths[i]);
    }
    return ok;
}

/* Looks for the asset in the render's first `count` views, unless it has been seen already. */
static bool look_for_asset(Lane *lane, size_t count, HelioError *error)
{
    HelioPassImage ids[MOST_VIEWS_A_RENDER] = {0};
    if (!lane->has_seen_asset &&
        !helio_renderer_pass_views(lane->renderer, HELIO_PASS_ID, ids, count, error))
        return false;
    for (HelioPassImage *image = ids; image < ids + count; image++) {
        for (size_t i = 0; i < (size_t)image->width * image->height && !lane->has_seen_asset; i++)
            lane->has_seen_asset = image->values[i] > 0.0f;
        helio_pass_free(image);
    }
    return true;
}

/* Loading also begins a picture. It is never rendered, so it gets only one pixel. */
static bool load_next_pose(Lane *lane, int pack, HelioRenderOptions options, HelioError *error)
{
    options.width = options.height = 1;
    options.cleaning = (HelioCleaningOptions){0};
    if (!helio_renderer_load_packed_pose(lane->renderer, pack, lane->next_pose++, &options, error))
        return false;
    lane->stats.render.build_seconds += helio_renderer_stats(lane->renderer).build_seconds;
    return true;
}

/* Begins a render of the views from `views->first` on, as far as they share their options and the
 * renderer takes them, and sets their count. */
static bool begin_views(Lane *lane, int pack, ViewRange *views, HelioError *error)
{
    const Shoot *shoot = &lane->work->shoot;
    const bool has_flow = plan_has_pass(&lane->plan, HELIO_PASS_FLOW);
    HelioRenderView cameras[MOST_VIEWS_A_RENDER];
    HelioCameraOptions flow_cameras[MOST_VIEWS_A_RENDER];
    Shot shot;
    uint32_t view = views->first;
    do {
        HelioCameraOptions *flow_camera = has_flow ? &flow_cameras[view - views->first] : NULL;
        if (!shoot_take(shoot, view, &shot, error) ||
            (has_flow && !shoot_flow_camera(shoot, view, flow_camera, error)))
            return false;
        cameras[view++ - views->first] = (HelioRenderView){
            shot.options.camera, .seed = shot.options.seed, .flow_camera = flow_camera};
    } while (view < shoot->views.count && view - views->first < MOST_VIEWS_A_RENDER &&
             !shoot_changes_options(shoot, view));
    views->count = view - views->first;
    shot.options.log = (HelioLog){forward_log, lane};
    return (!shoot_changes_pose(shoot, views->first) ||
            load_next_pose(lane, pack, shot.options, error)) &&
           helio_renderer_restart_views(lane->renderer, &shot.options, cameras, &views->count,
                                        error);
}

static bool render_asset(Lane *lane, int pack, HelioError *error)
{
    Shoot *shoot = &lane->work->shoot;
    lane->next_pose = 0;
    bool ok = shoot_load(&lane->plan, pack, shoot, error);
    for (ViewRange views = {0}; ok && views.first < shoot->views.count;
         views.first += (uint32_t)views.count) {
        /* The first view nearly always shows the asset, so it is tried alone first. */
        ok = begin_views(lane, pack, &views, error) && render_pictures(lane, views, error) &&
             look_for_asset(lane, 1, error) && look_for_asset(lane, views.count, error);
        for (HelioPass pass = 0; ok && pass < HELIO_PASS_COUNT; pass++)
            ok = !plan_has_pass(&lane->plan, pass) || render_pass(lane, views, pass, error);
    }
    return ok;
}

static void take_orders(Lane *lane)
{
    for (Inbox *inbox = &lane->inbox;; dispatch_finish(inbox)) {
        dispatch_wait(inbox);
        Work *work = lane->work = malloc(sizeof *work);
        if (!work)
            _exit(EXIT_FAILED);
        *work = (Work){inbox->order, {.job = inbox->order.job}, .holders = 1};
        lane->stats.render = (HelioRenderStats){0};
        lane->progress_time = 0.0;
        lane->has_seen_asset = false;
        report_alive(lane);
        const bool ok = render_asset(lane, inbox->pack, &work->result.error);
        if (ok && !lane->has_seen_asset)
            forward_log(
                lane, HELIO_LOG_WARNING,
                "no view shows a solid surface: it is out of frame, edge-on or see-through");
        work->result.kind = ok ? MESSAGE_RENDERED : MESSAGE_FAILED;
        work->result.stats = lane->stats.render;
        lane_limits_note_result(inbox->device, &work->order, &work->result);
        work_release(work);
    }
}

/* ---- Starting ------------------------------------------------------------------------------ */

/* If this lane cannot open its GPU, the other lanes do its share. */
static void *run_further_lane(void *argument)
{
    Lane *lane = argument;
    HelioDeviceOptions device = lane->plan.options.device;
    device.thread_count = GPU_LANE_THREADS;
    HelioError error;
    lane->renderer = helio_renderer_open(&device, &(HelioLog){forward_log, lane}, &error);
    const bool is_first = lane == lanes[lane->inbox.device];
    if (lane->renderer)
        dispatch_add(&lane->inbox);
    else
        forward_log(lane, HELIO_LOG_WARNING,
                    path_format("going on %s: %s",
                                is_first ? "without a GPU that cannot be used"
                                         : "with fewer assets at a time",
                                error.message)
                        .text);
    if (is_first)
        sem_post(&tried_devices);
    if (lane->renderer)
        take_orders(lane);
    return NULL;
}

static bool start_further_lane(uint32_t device, uint32_t place)
{
    Lane *lane = &lanes[device][place];
    lane->plan = lanes[0][0].plan;
    lane->plan.options.device.index += device;
    lane->inbox.device = device;
    pthread_t thread;
    return pthread_create(&thread, NULL, run_further_lane, lane) == 0;
}

/* The options alone cannot tell `cuda:0` from `cuda`. */
static bool names_one_gpu(const Request *request)
{
    bool has_index = false;
    for (const GivenOption *given = request->given; given->option; given++)
        if (given->option->type == HELIO_TYPE_DEVICE)
            has_index = strchr(given->text, ':') != NULL;
    return has_index;
}

/* Opens the GPUs after the plan's, all at once, and returns how many of those work. Any
 * before it were passed over because they do not work. */
static uint32_t open_further_devices(const Plan *plan)
{
    const HelioDeviceOptions *first = &plan->options.device;
    if (first->kind != HELIO_DEVICE_CUDA || names_one_gpu(plan->request))
        return 0;
    const uint32_t count = helio_cuda_device_count(NULL) - first->index;
    sem_init(&tried_devices, 0, 0);
    uint32_t started = 0;
    for (uint32_t device = 1; device < count && device < MAX_DEVICES; device++)
        started += lane_limit(device) > 0 && start_further_lane(device, 0);
    for (; started > 0; started--)
        (void)TEMP_FAILURE_RETRY(sem_wait(&tried_devices));
    uint32_t opened = 0;
    for (uint32_t device = 1; device < MAX_DEVICES; device++)
        opened += lanes[device][0].renderer != NULL;
    return opened;
}

static HelioScene *make_trial_scene(HelioError *error)
{
    const HelioMesh triangle = {3, 1, .positions = (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0},
                                .indices = (const uint32_t[]){0, 1, 2}};
    const HelioMaterial material = helio_material_default();
    HelioScene *scene = helio_scene_create(error);
    return scene && helio_scene_add_mesh(scene, &triangle, &material, error) ? scene : NULL;
}

/* Loading one triangle reveals whatever would fail every asset, such as a bad environment file. */
static bool open_first_lane(Lane *lane, HelioError *error)
{
    const Shoot shoot = {&lane->plan, .placement.scale = 1.0, .views = lane->plan.views};
    Shot shot;
    if (!shoot_take(&shoot, 0, &shot, error))
        return false;
    HelioRenderOptions *options = &shot.options;
    options->log = (HelioLog){forward_log, lane};
    const HelioScene *scene = make_trial_scene(error);
    lane->renderer = scene ? helio_renderer_open(&options->device, &options->log, error) : NULL;
    return lane->renderer && helio_renderer_load(lane->renderer, scene, options, error);
}

/* Does all that comes before the first order, and fills in the READY message. */
static bool get_ready(Lane *first, Message *ready)
{
    if (!open_first_lane(first, &ready->error))
        return false;
    ready->stats = helio_renderer_stats(first->renderer);
    render_process_settle(&first->plan.options, &ready->stats);
    ready->device_count = open_further_devices(&first->plan);
    if (lane_limit(0) > 0 || ready->device_count == 0) {
        dispatch_add(&first->inbox);
        ready->device_count++;
    }
    const uint32_t affordable = (first->plan.cores + 1) / 2;
    const uint32_t useful = ready->device_count * ENCODERS_A_DEVICE;
    pthread_t thread;
    const int failure = pthread_create(&thread, NULL, dispatch_run, NULL);
    if (failure)
        return fail(&ready->error, HELIO_OUT_OF_MEMORY, "cannot start a thread: %s",
                    strerror(failure));
    return encoders_start(affordable < useful ? affordable : useful, &ready->error);
}

static void run(const void *context)
{
    for (uint32_t device = 0; device < MAX_DEVICES; device++)
        sem_init(&sampling_turns[device], 0, SAMPLING_LANES);
    /* Each picture would otherwise get fresh pages, whose faults take as long as its copy. */
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * KEPT_HEAP_BYTES);
    Lane *first = &lanes[0][0];
    first->plan = *(const Plan *)context;
    Message message = {.job = NO_JOB};
    message.kind = get_ready(first, &message) ? MESSAGE_READY : MESSAGE_FATAL;
    message_send(&message);
    if (message.kind != MESSAGE_READY)
        return;
    const bool is_on_gpu = first->plan.options.device.kind == HELIO_DEVICE_CUDA;
    for (uint32_t device = 0; is_on_gpu && device < MAX_DEVICES; device++)
        for (uint32_t place = 1; lanes[device][0].renderer && place < lane_limit(device); place++)
            start_further_lane(device, place);
    take_orders(first);
}

bool render_process_start(Child *child, const Plan *plan)
{
    return lane_limits_prepare() && child_start(child, "helio-render", -1, run, plan);
}
