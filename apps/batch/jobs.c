#include "jobs.h"

#include "escape.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_WARNINGS = 100,
};

uint32_t jobs_count(Supervisor *supervisor, Stage stage)
{
    uint32_t count = 0;
    FOR_EACH_JOB (job, supervisor) {
        count += job->stage == stage;
    }
    return count;
}

Job *jobs_first(Supervisor *supervisor, Stage stage)
{
    Job *first = NULL;
    FOR_EACH_JOB (job, supervisor) {
        if (job->stage == stage && (!first || job->folder.asset < first->folder.asset))
            first = job;
    }
    return first;
}

void job_move(Supervisor *supervisor, Job *job, Stage stage)
{
    child_end(&job->loader);
    if (job->stage >= STAGE_LOADING && stage < STAGE_LOADING) {
        close(job->pack);
        folder_leave(&job->folder);
    }
    if (job->stage == STAGE_LOADING || job->stage == STAGE_RENDERING)
        job->seconds += stats_seconds() - job->stage_time;
    job->stage = stage;
    job->stage_time = stats_seconds();
    job->heard_time = supervisor->time;
    if (stage == STAGE_FREE) {
        json_decref(job->warnings);
        json_decref(job->facts);
        *job = (Job){0};
    }
}

void job_warn(Job *job, const char *warning)
{
    json_t *text = escape_text(warning);
    bool is_kept = json_array_size(job->warnings) < MAX_WARNINGS;
    for (size_t i = 0; is_kept && i < json_array_size(job->warnings); i++)
        is_kept = !json_equal(text, json_array_get(job->warnings, i));
    if (is_kept)
        json_array_append(job->warnings, text);
    json_decref(text);
}

void job_conclude(Supervisor *supervisor, Job *job, Outcome outcome, const char *reason)
{
    job_move(supervisor, job, STAGE_WAITING);
    if (outcome != OUTCOME_SKIPPED)
        json_object_clear(job->facts);
    if (outcome == OUTCOME_FAILED)
        json_object_set(job->facts, "warnings", job->warnings);
    else if (json_object_size(job->facts) == 0)
        folder_describe(&job->folder, job->facts);
    if (supervisor->fatal == EXIT_OK && !journal_record(&supervisor->journal, job->folder.asset,
                                                        outcome, reason, job->facts, job->seconds))
        supervisor->fatal = EXIT_FAILED;
    job_move(supervisor, job, STAGE_FREE);
    if (supervisor->fatal == EXIT_OK && !packer_advance(&supervisor->journal.dataset.store.packer))
        supervisor->fatal = EXIT_FAILED;
}

void job_fail(Supervisor *supervisor, Job *job, const char *reason)
{
    child_end(&job->loader);
    if (job->stage >= STAGE_LOADING) /* Until then, the folder may be another run's. */
        folder_abandon(&job->folder);
    job_conclude(supervisor, job, OUTCOME_FAILED, reason);
}

void jobs_prepare_folder(Supervisor *supervisor)
{
    Journal *journal = &supervisor->journal;
    const Plan *plan = supervisor->plan;
    bool ok = true;
    if (!journal->dataset.folder)
        ok = journal_open(journal, plan, &supervisor->assets);
    if (ok && supervisor->was_ready && !plan->request->batch.dry_run)
        ok = dataset_commit(&journal->dataset) &&
             journal_record_unsupported(journal, &supervisor->unsupported);
    if (!ok)
        supervisor->fatal = EXIT_FAILED;
}

void jobs_give_up(Supervisor *supervisor, const HelioError *error)
{
    if (supervisor->fatal == EXIT_OK)
        supervisor->fatal = report_failure(error);
}

void jobs_give_up_starting(Supervisor *supervisor, const char *process)
{
    HelioError error;
    fail(&error, HELIO_IO_ERROR, "cannot start %s: %s", process, strerror(errno));
    jobs_give_up(supervisor, &error);
}
