/* The supervisor's state: the assets that are on their way through a loader and the renderer. */
#pragma once

#include "journal.h"
#include "process.h"

enum {
    MAX_LOADERS = 128,
    /* Jobs sent to the render process and not finished: in its lanes, encoders or socket. */
    ORDERS_A_DEVICE = 10,
    MAX_JOBS = MAX_LOADERS + MAX_DEVICES * ORDERS_A_DEVICE,
};

typedef enum Stage {
    STAGE_FREE,
    STAGE_WAITING, /* For a loader. */
    STAGE_LOADING,
    STAGE_LOADED,
    STAGE_ORDERED,
    STAGE_RENDERING,
} Stage;

typedef struct Job {
    Stage stage;
    Folder folder;
    Child loader;
    int pack; /* The memfd that holds the compiled scene, from STAGE_LOADING on. */
    json_t *warnings;
    json_t *facts; /* Further members of its status line. */
    /* After a failure that another asset may have caused, that step is tried once more, alone. */
    bool loads_alone, renders_alone;
    double stage_time; /* When the stage began. */
    double heard_time; /* The same, or when the render process last reported on this job. */
    double seconds;    /* Spent loading and rendering. */
} Job;

typedef struct Supervisor {
    Plan *plan;
    AssetList assets, unsupported;
    size_t next_asset;
    Journal journal;
    Job jobs[MAX_JOBS];
    double time;             /* In seconds, which do not pass while the run is suspended. */
    HelioPath listed_folder; /* That of the last asset whose surroundings were listed. */
    double next_listing_time;

    Child renderer;
    bool is_ready, was_ready;
    uint32_t most_orders; /* For all its devices together. */
    double heard_time;    /* When the render process last sent a message, or was idle. */
    uint32_t idle_losses; /* Render processes in a row that were lost before they began a job. */

    ExitCode fatal; /* Anything but EXIT_OK ends the run. */
} Supervisor;

#define FOR_EACH_JOB(job, supervisor)                                                              \
    for (Job *job = (supervisor)->jobs; job < (supervisor)->jobs + MAX_JOBS; job++)

uint32_t jobs_count(Supervisor *supervisor, Stage stage);

/* The first asset's job at this stage, or NULL. */
Job *jobs_first(Supervisor *supervisor, Stage stage);

/* Changes the stage. Any loader is ended, and the pack and the folder are let go if the new stage
 * is before loading. */
void job_move(Supervisor *supervisor, Job *job, Stage stage);
void job_warn(Job *job, const char *warning);

/* Records the outcome and frees the job. `reason` is NULL unless it failed. */
void job_conclude(Supervisor *supervisor, Job *job, Outcome outcome, const char *reason);
/* The same for a failure. If the asset has changed, its folder no longer counts as finished. */
void job_fail(Supervisor *supervisor, Job *job, const char *reason);

/* Opens the journal unless it is open, and commits the dataset once the render process has shown
 * that the settings work. A failure ends the run. */
void jobs_prepare_folder(Supervisor *supervisor);

/* Reports the error, and ends the run. */
void jobs_give_up(Supervisor *supervisor, const HelioError *error);
void jobs_give_up_starting(Supervisor *supervisor,
                           const char *process); /* The cause is in errno. */

/* ---- Loaders ------------------------------------------------------------------------------- */

/* Takes up new assets, and starts loaders, as far as there is room. True if it ran out of time. */
bool loading_advance(Supervisor *supervisor);
void loading_listen(Supervisor *supervisor, Job *job);
void loading_enforce_limits(Supervisor *supervisor);

/* The kind of device that scenes are compiled for. Until the device is open, it is a guess. */
HelioDeviceKind loading_device_kind(const Supervisor *supervisor);

/* Called once the render process is ready. It lets the loaders that started before then write to
 * their folders, or restarts them if they compiled for the wrong kind of device, `guess`. */
void loading_release(Supervisor *supervisor, HelioDeviceKind guess);

/* ---- The render process -------------------------------------------------------------------- */

/* Starts the process if there is none, and sends it what is loaded. */
void rendering_advance(Supervisor *supervisor);
void rendering_listen(Supervisor *supervisor);
void rendering_enforce_limit(Supervisor *supervisor);
