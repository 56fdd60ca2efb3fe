/* The supervisor's side of the loaders. */
#include "jobs.h"
#include "loader.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIBIBYTE 0x1p30

/* No loader starts while loaded scenes hold this much, or an eighth of the run's memory. */
#define MOST_QUEUED_BYTES (4 * GIBIBYTE)

/* The longest time spent skipping finished assets before the children's messages are read again. */
#define SKIPPING_SECONDS 0.01

/* How long the listing of one folder's surroundings is left before it is brought up to date. */
#define LISTING_SECONDS 1.0

#define URGENT_ASSETS 6U

HelioDeviceKind loading_device_kind(const Supervisor *supervisor)
{
    const HelioDeviceKind kind = supervisor->plan->options.device.kind;
    return kind == HELIO_DEVICE_AUTO ? HELIO_DEVICE_CUDA : kind;
}

static double most_bytes_for_asset(const Plan *plan)
{
    const double gibibytes = plan->request->batch.memory_gibibytes;
    return gibibytes > 0.0 ? gibibytes * GIBIBYTE : (double)plan->memory_bytes / 2;
}

static double pack_bytes(const Job *job)
{
    struct stat status;
    return fstat(job->pack, &status) == 0 ? (double)status.st_size : 0.0;
}

static uint32_t most_loaders(const Supervisor *supervisor)
{
    const uint32_t cores = supervisor->plan->cores;
    return cores < MAX_LOADERS ? cores : MAX_LOADERS;
}

static bool has_room_for_loader(Supervisor *supervisor, const Job *next)
{
    uint32_t loaders = 0;
    double queued_bytes = 0.0;
    bool is_solitary = next->loads_alone;
    FOR_EACH_JOB (job, supervisor) {
        loaders += job->stage == STAGE_LOADING;
        is_solitary |= job->stage == STAGE_LOADING && job->loads_alone;
        queued_bytes += job->stage >= STAGE_LOADED ? pack_bytes(job) : 0.0;
    }
    return loaders < (is_solitary ? 1 : most_loaders(supervisor)) &&
           queued_bytes < MOST_QUEUED_BYTES &&
           queued_bytes < (double)supervisor->plan->memory_bytes / 8;
}

static void start_loader(Supervisor *supervisor, Job *job)
{
    /* When few assets are ahead of this one, the device is waiting for it, so it gets many cores
     * and a high priority. Later assets get one core each, which is the most efficient, until too
     * few are left to occupy every core. */
    const uint32_t ahead =
        MAX_JOBS - jobs_count(supervisor, STAGE_FREE) - jobs_count(supervisor, STAGE_WAITING);
    const size_t left = supervisor->assets.count - supervisor->next_asset +
                        jobs_count(supervisor, STAGE_LOADING) + 1;
    const size_t sharers = ahead < URGENT_ASSETS && ahead < left ? ahead + 1 : left;
    const uint32_t cores = supervisor->plan->cores;
    const HelioDeviceKind kind = loading_device_kind(supervisor);
    const LoaderTask task = {&job->folder, kind, sharers < cores ? cores / (uint32_t)sharers : 1,
                             .niceness = kind == HELIO_DEVICE_CUDA ? (int)ahead : 0,
                             .most_bytes = most_bytes_for_asset(supervisor->plan)};
    /* The loaders of a zip file's many models then inherit its digest. */
    const char *path = job->folder.asset->path;
    if (path[helio_path_on_disk(path)])
        fingerprint_digest((Sources){.path = path});
    job_move(supervisor, job, STAGE_LOADING);
    job->pack = memfd_create("scene", MFD_CLOEXEC);
    if (job->pack < 0 || !loader_start(&job->loader, &task, job->pack))
        jobs_give_up_starting(supervisor, "a loader");
    else if (supervisor->was_ready)
        loader_release(&job->loader);
}

/* False if the asset must wait. Nothing is recorded until the render process has shown
 * that the settings work, since only then is the dataset committed. */
static bool take_up_asset(Supervisor *supervisor)
{
    const Asset *asset = &supervisor->assets.items[supervisor->next_asset];
    Dataset *dataset = &supervisor->journal.dataset;
    Job *job = supervisor->jobs;
    while (job->stage != STAGE_FREE)
        job++;
    job->folder = dataset_folder(dataset, asset);
    job->facts = json_object();
    job->warnings = json_array();
    job_move(supervisor, job, STAGE_WAITING);
    json_t *last = ledger_find(dataset->status, asset->name);
    const bool is_finished = folder_is_finished(&job->folder, last, job->facts);
    json_decref(last);
    const bool is_skipped = is_finished && !job->folder.may_lack_files;
    const bool is_locked = is_skipped || journal_lock(&supervisor->journal, asset);
    if ((is_finished || !is_locked) && !supervisor->was_ready) {
        job_move(supervisor, job, STAGE_FREE);
        return false;
    }
    supervisor->next_asset++;
    if (is_skipped)
        job_conclude(supervisor, job, OUTCOME_SKIPPED, NULL);
    else if (!is_locked)
        job_fail(supervisor, job, "another run is at work on this asset");
    return true;
}

static bool wants_asset(Supervisor *supervisor)
{
    const uint32_t busy = MAX_JOBS - jobs_count(supervisor, STAGE_FREE);
    return busy < most_loaders(supervisor) + supervisor->most_orders &&
           supervisor->next_asset < supervisor->assets.count;
}

bool loading_advance(Supervisor *supervisor)
{
    if (!supervisor->journal.dataset.folder || supervisor->plan->request->batch.dry_run)
        return false;
    const double deadline = stats_seconds() + SKIPPING_SECONDS;
    while (supervisor->fatal == EXIT_OK && stats_seconds() < deadline) {
        Job *waiting = jobs_first(supervisor, STAGE_WAITING);
        if (waiting && has_room_for_loader(supervisor, waiting))
            start_loader(supervisor, waiting);
        else if (waiting || !wants_asset(supervisor) || !take_up_asset(supervisor))
            return false;
    }
    return true;
}

void loading_release(Supervisor *supervisor, HelioDeviceKind guess)
{
    FOR_EACH_JOB (job, supervisor) {
        if (job->stage == STAGE_LOADING && guess != loading_device_kind(supervisor)) {
            job_move(supervisor, job, STAGE_WAITING);
        } else if (job->stage == STAGE_LOADING) {
            job->heard_time = supervisor->time;
            loader_release(&job->loader);
        }
    }
}

static void lose_loader(Supervisor *supervisor, Job *job)
{
    const int status = child_end(&job->loader);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && !job->loads_alone) {
        job->loads_alone = true;
        job_move(supervisor, job, STAGE_WAITING);
    } else {
        job_fail(supervisor, job,
                 path_format("its loader %s", child_describe_end(status).text).text);
    }
}

/* What a loader has listed ends with it. Once one has had to, the supervisor lists the same, so
 * that later loaders inherit it. */
static void list_for_later_loaders(Supervisor *supervisor, const char *path)
{
    const HelioPath folder = path_format("%.*s", (int)path_folder_length(path), path);
    if (supervisor->next_asset == supervisor->assets.count ||
        (strcmp(folder.text, supervisor->listed_folder.text) == 0 &&
         stats_seconds() < supervisor->next_listing_time))
        return;
    helio_scene_prepare(path, &supervisor->plan->request->settings.load, NULL);
    supervisor->listed_folder = folder;
    supervisor->next_listing_time = stats_seconds() + LISTING_SECONDS;
}

void loading_listen(Supervisor *supervisor, Job *job)
{
    Message message;
    if (!message_receive(&job->loader, &message)) {
        lose_loader(supervisor, job);
        return;
    }
    if (message.has_searched)
        list_for_later_loaders(supervisor, job->folder.asset->path);
    if (message.kind == MESSAGE_WARNING) {
        job_warn(job, message.error.message);
    } else if (message.kind == MESSAGE_LOADED) {
        job_move(supervisor, job, STAGE_LOADED);
        supervisor->journal.stats.load_seconds += job->seconds;
    } else if (message.kind == MESSAGE_SKIPPED) {
        job_conclude(supervisor, job, OUTCOME_SKIPPED, NULL);
    } else if (message.kind == MESSAGE_FAILED) {
        job_fail(supervisor, job, message.error.message);
    } else {
        jobs_give_up(supervisor, &message.error);
    }
}

void loading_enforce_limits(Supervisor *supervisor)
{
    const BatchRequest *batch = &supervisor->plan->request->batch;
    const double most_bytes = most_bytes_for_asset(supervisor->plan);
    const double inherited_bytes = (double)process_resident_bytes(getpid());
    FOR_EACH_JOB (job, supervisor) {
        if (job->stage != STAGE_LOADING)
            continue;
        const double bytes =
            (double)process_resident_bytes(job->loader.id) - inherited_bytes + pack_bytes(job);
        if (bytes > most_bytes)
            job_fail(supervisor, job,
                     path_format("loading takes more than %.3g GiB; allow more with --asset-memory",
                                 most_bytes / GIBIBYTE)
                         .text);
        else if (supervisor->was_ready &&
                 supervisor->time - job->heard_time > batch->timeout_seconds)
            job_fail(supervisor, job,
                     path_format("loading takes more than %g s; allow more with --asset-timeout",
                                 batch->timeout_seconds)
                         .text);
    }
}
