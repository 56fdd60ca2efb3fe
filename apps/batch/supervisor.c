/* heliograph batch. The supervisor is the process that the user starts. It only lists zip files,
 * parses no model and opens no device, so no model can crash it, and it starts no thread, so it can
 * fork. */
#include "dry_run.h"
#include "jobs.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

/* How often limits are checked. */
#define TICK_SECONDS 0.02

/* A longer gap between ticks means that the whole run was suspended. It does not count towards the
 * time limits. */
#define LONGEST_STEP_SECONDS 0.25

enum {
    MOST_MESSAGES = 256, /* Read from the render process before the loaders are polled again. */
};

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = 1;
}

static void listen_to_children(Supervisor *supervisor, double seconds)
{
    struct pollfd sockets[MAX_LOADERS + 1] = {{supervisor->renderer.socket, POLLIN, 0}};
    Job *loading[MAX_LOADERS + 1];
    nfds_t count = 1;
    FOR_EACH_JOB (job, supervisor) {
        if (job->stage == STAGE_LOADING) {
            loading[count] = job;
            sockets[count++] = (struct pollfd){job->loader.socket, POLLIN, 0};
        }
    }
    if (supervisor->fatal != EXIT_OK || poll(sockets, count, (int)(1e3 * seconds)) <= 0)
        return;
    for (nfds_t i = 1; i < count; i++)
        if (sockets[i].revents)
            loading_listen(supervisor, loading[i]);
    for (int heard = 0; heard < MOST_MESSAGES && supervisor->renderer.id != 0 &&
                        supervisor->fatal == EXIT_OK && poll(sockets, 1, 0) > 0;
         heard++)
        rendering_listen(supervisor);
}

static bool is_complete(Supervisor *supervisor)
{
    if (supervisor->plan->request->batch.dry_run)
        return supervisor->journal.dataset.folder != NULL;
    return supervisor->was_ready && supervisor->next_asset == supervisor->assets.count &&
           jobs_count(supervisor, STAGE_FREE) == MAX_JOBS;
}

static void run_jobs(Supervisor *supervisor)
{
    double last_tick = stats_seconds();
    while (supervisor->fatal == EXIT_OK && !is_interrupted && !is_complete(supervisor)) {
        rendering_advance(supervisor);
        const bool has_more = loading_advance(supervisor);
        listen_to_children(supervisor, has_more || is_complete(supervisor) ? 0.0 : TICK_SECONDS);
        const double now = stats_seconds();
        if (now - last_tick < TICK_SECONDS || supervisor->fatal != EXIT_OK)
            continue;
        supervisor->time += fmin(now - last_tick, LONGEST_STEP_SECONDS);
        last_tick = now;
        loading_enforce_limits(supervisor);
        rendering_enforce_limit(supervisor);
        journal_show_progress(&supervisor->journal);
    }
}

static void end_children(Supervisor *supervisor)
{
    child_end(&supervisor->renderer);
    FOR_EACH_JOB (job, supervisor) {
        child_end(&job->loader);
        if (job->stage >= STAGE_LOADING)
            folder_tidy(&job->folder);
        job_move(supervisor, job, STAGE_FREE);
    }
    report_end_progress();
}

static ExitCode run_until_stopped(Supervisor *supervisor)
{
    const struct sigaction stop = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    struct sigaction old_interrupt, old_terminate;
    sigaction(SIGINT, &stop, &old_interrupt);
    sigaction(SIGTERM, &stop, &old_terminate);
    run_jobs(supervisor);
    const bool was_completed = is_complete(supervisor);
    end_children(supervisor);
    sigaction(SIGINT, &old_interrupt, NULL);
    sigaction(SIGTERM, &old_terminate, NULL);
    if (supervisor->fatal != EXIT_OK)
        return supervisor->fatal;
    Dataset *dataset = &supervisor->journal.dataset;
    if (was_completed && supervisor->plan->request->batch.dry_run) {
        dry_run_print(dataset, &supervisor->assets, &supervisor->unsupported);
        return EXIT_OK;
    }
    /* An unfinished run writes no --stats file: an asset that is not loaded yet may refer to that
     * file. */
    const char *stats_path = was_completed ? supervisor->plan->request->stats_path : NULL;
    const ExitCode code =
        dataset->is_committed ? journal_conclude(&supervisor->journal, stats_path) : EXIT_FAILED;
    if (was_completed)
        return code;
    report_error("interrupted; the same command carries on from here");
    return EXIT_FAILED;
}

static ExitCode find_assets(Supervisor *supervisor)
{
    const Request *request = supervisor->plan->request;
    const ExitCode code = assets_find(request, &supervisor->assets, &supervisor->unsupported);
    AssetList others;
    if (!assets_keep_shard(&supervisor->unsupported, request->batch.shard, &others))
        return report_out_of_memory();
    asset_list_free(&others);
    return code;
}

static ExitCode supervise(Plan *plan)
{
    Supervisor *supervisor = calloc(1, sizeof *supervisor);
    if (!supervisor)
        return report_out_of_memory();
    supervisor->plan = plan;
    signal(SIGCHLD, SIG_DFL); /* If it was inherited as ignored, waitpid would fail. */

    if (!plan->request->batch.dry_run)
        rendering_advance(supervisor); /* First of all, since a GPU is slow to open. */
    ExitCode code = supervisor->fatal;
    if (code == EXIT_OK)
        code = find_assets(supervisor);
    if (code == EXIT_OK) {
        jobs_prepare_folder(supervisor);
        code = run_until_stopped(supervisor);
    }
    child_end(&supervisor->renderer);
    journal_close(&supervisor->journal);
    asset_list_free(&supervisor->assets);
    asset_list_free(&supervisor->unsupported);
    free(supervisor);
    return code;
}

ExitCode run_batch(const Request *request)
{
    Plan plan;
    ExitCode code = plan_make(request, &plan);
    if (code == EXIT_OK)
        code = supervise(&plan);
    plan_free(&plan);
    return code;
}
