/* The supervisor's side of the render process. */
#include "jobs.h"
#include "render_process.h"

#include <math.h>

/* Opening a GPU can be slow, however little time the assets are given. */
#define LEAST_START_SECONDS 120.0

enum {
    MAX_IDLE_LOSSES = 3,
};

static bool is_with_renderer(const Job *job)
{
    return job->stage == STAGE_ORDERED || job->stage == STAGE_RENDERING;
}

static bool has_room_for_order(Supervisor *supervisor, const Job *next)
{
    uint32_t orders = 0;
    bool is_solitary = next->renders_alone;
    FOR_EACH_JOB (job, supervisor) {
        orders += is_with_renderer(job);
        is_solitary |= is_with_renderer(job) && job->renders_alone;
    }
    return orders < (is_solitary ? 1 : supervisor->most_orders);
}

void rendering_advance(Supervisor *supervisor)
{
    if (supervisor->renderer.id == 0) {
        supervisor->heard_time = supervisor->time;
        supervisor->most_orders = ORDERS_A_DEVICE;
        if (!render_process_start(&supervisor->renderer, supervisor->plan))
            jobs_give_up_starting(supervisor, "the render process");
    }
    Job *job = NULL;
    while (supervisor->is_ready && (job = jobs_first(supervisor, STAGE_LOADED)) &&
           has_room_for_order(supervisor, job)) {
        const Order order = {(uint32_t)(job - supervisor->jobs), job->folder.path,
                             job->renders_alone};
        if (!order_send(supervisor->renderer.socket, &order, job->pack))
            return; /* Its socket is full for now, or its death is about to be noticed. */
        job_move(supervisor, job, STAGE_ORDERED);
    }
}

/* Ends the process. Any of the assets that it had begun may be to blame for `mishap`. */
static void lose_renderer(Supervisor *supervisor, const char *mishap)
{
    child_end(&supervisor->renderer);
    supervisor->is_ready = false;
    if (jobs_count(supervisor, STAGE_RENDERING) == 0 &&
        ++supervisor->idle_losses == MAX_IDLE_LOSSES) {
        HelioError error;
        fail(&error, HELIO_DEVICE_ERROR, "%s, %d times before any asset reached it", mishap,
             MAX_IDLE_LOSSES);
        jobs_give_up(supervisor, &error);
        return;
    }
    report_log(HELIO_LOG_WARNING, path_format("%s; starting another", mishap).text);
    FOR_EACH_JOB (job, supervisor) {
        if (job->stage == STAGE_RENDERING && job->renders_alone) {
            job_fail(supervisor, job, mishap);
        } else if (is_with_renderer(job)) {
            folder_tidy(&job->folder);
            job->renders_alone |= job->stage == STAGE_RENDERING;
            job_move(supervisor, job, STAGE_LOADED);
        }
    }
}

static void become_ready(Supervisor *supervisor, const HelioRenderStats *stats)
{
    supervisor->is_ready = true;
    if (supervisor->was_ready)
        return;
    supervisor->was_ready = true;
    const HelioDeviceKind guess = loading_device_kind(supervisor);
    render_process_settle(&supervisor->plan->options, stats);
    supervisor->journal.stats.render.device = stats->device;
    jobs_prepare_folder(supervisor);
    if (supervisor->fatal == EXIT_OK)
        loading_release(supervisor, guess);
}

static void finish_job(Supervisor *supervisor, Job *job, const Message *message)
{
    stats_add(&supervisor->journal.stats, &message->stats, 0);
    supervisor->journal.stats.write_seconds += message->write_seconds;
    HelioError error;
    Shoot shoot;
    const bool ok =
        shoot_load(supervisor->plan, job->pack, &shoot, &error) &&
        folder_finish(&job->folder, &shoot, message->stats.device.id, job->warnings, &error);
    shoot_free(&shoot);
    if (ok)
        job_conclude(supervisor, job, OUTCOME_DONE, NULL);
    else if (error.status == HELIO_IO_ERROR)
        jobs_give_up(supervisor, &error);
    else
        job_fail(supervisor, job, error.message);
}

static void hear_of_job(Supervisor *supervisor, Job *job, const Message *message)
{
    supervisor->idle_losses = 0;
    job->heard_time = supervisor->time;
    if (job->stage == STAGE_ORDERED)
        job_move(supervisor, job, STAGE_RENDERING);
    const HelioError *error = &message->error;
    if (message->kind == MESSAGE_WARNING)
        job_warn(job, error->message);
    else if (message->kind == MESSAGE_RENDERED)
        finish_job(supervisor, job, message);
    else if (error->status == HELIO_DEVICE_ERROR || error->status == HELIO_OUT_OF_MEMORY)
        lose_renderer(supervisor,
                      path_format("the render process failed: %s", error->message).text);
    else if (message->kind == MESSAGE_FAILED)
        job_fail(supervisor, job, error->message);
}

void rendering_listen(Supervisor *supervisor)
{
    Message message;
    supervisor->heard_time = supervisor->time;
    if (!message_receive(&supervisor->renderer, &message)) {
        const HelioPath end = child_describe_end(child_end(&supervisor->renderer));
        lose_renderer(supervisor, path_format("the render process %s", end.text).text);
    } else if (message.kind == MESSAGE_FATAL) {
        jobs_give_up(supervisor, &message.error);
    } else if (message.kind == MESSAGE_READY) {
        supervisor->most_orders = message.device_count * ORDERS_A_DEVICE;
        become_ready(supervisor, &message.stats);
    } else if (message.job < MAX_JOBS) {
        if (is_with_renderer(&supervisor->jobs[message.job]))
            hear_of_job(supervisor, &supervisor->jobs[message.job], &message);
    } else if (message.kind == MESSAGE_WARNING) {
        report_log(HELIO_LOG_WARNING, message.error.message);
    } else if (!supervisor->was_ready) {
        report_log(HELIO_LOG_NOTE, message.error.message);
    }
}

void rendering_enforce_limit(Supervisor *supervisor)
{
    const uint32_t orders =
        jobs_count(supervisor, STAGE_ORDERED) + jobs_count(supervisor, STAGE_RENDERING);
    if (supervisor->is_ready && orders == 0)
        supervisor->heard_time = supervisor->time;
    double earliest = supervisor->heard_time;
    FOR_EACH_JOB (job, supervisor) {
        if (job->stage == STAGE_RENDERING)
            earliest = fmin(earliest, job->heard_time);
    }
    const double limit = fmax(supervisor->plan->request->batch.timeout_seconds,
                              supervisor->is_ready ? 0.0 : LEAST_START_SECONDS);
    if (supervisor->renderer.id != 0 && supervisor->time - earliest > limit)
        lose_renderer(
            supervisor,
            path_format("the render process made no progress for %g s (--asset-timeout)", limit)
                .text);
}
