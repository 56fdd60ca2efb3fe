/* Watching for signals, and for changes to the scene's files. */
#pragma once

#include "viewer.h"

typedef struct FileWatcher {
    Viewer *viewer;
    json_t *paths;
    uint64_t loaded;   /* The files' fingerprint when they were read. */
    uint64_t seen;     /* And at the last look. */
    double retry_time; /* When to read a broken scene again, changed or not. */
} FileWatcher;

/* Loads the scene for the first time, as load_scene does. */
HelioScene *watcher_load_first(FileWatcher *watcher, const Request *request, ExitCode *code);

/* From now on SIGINT or SIGTERM stops the viewer in good order. A second ends it at once. */
void watcher_catch_signals(void);

/* A thread's function, given the watcher. */
void *watcher_run(void *state);

void watcher_free(FileWatcher *watcher);
