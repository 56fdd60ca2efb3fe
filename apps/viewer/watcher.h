/* Watching for signals, and for changes to the scene's files. */
#pragma once

#include "viewer.h"

typedef struct FileWatcher {
    Viewer *viewer;
    NameSet *paths;       /* Free it when the watcher has stopped. */
    uint64_t loaded;      /* The files' fingerprint when they were read. */
    uint64_t seen;        /* Their fingerprint at the last poll. */
    double retry_time;    /* When to read a broken scene again, changed or not. */
    NameSet *folders;     /* Where missing files were looked for. Free it too. */
    uint64_t identity;    /* Of the scene that was last read. */
    double searched_time; /* When the last load began, on the real-time clock. */
    double next_search_time;
} FileWatcher;

/* Loads the scene for the first time, as load_scene does. */
HelioScene *watcher_load_first(FileWatcher *watcher, const Request *request, ExitCode *code);

/* A thread's function, given the watcher. */
void *watcher_run(void *state);
