/* The process that reads one asset, compiles it into a file, and claims its folder. */
#pragma once

#include "folder.h"
#include "process.h"

typedef struct LoaderTask {
    const Folder *folder;
    HelioDeviceKind kind; /* To compile for. */
    uint32_t thread_count;
    int niceness;      /* Added, so that earlier assets and the threads that feed a GPU go first. */
    double most_bytes; /* Of memory. */
} LoaderTask;

/* Its last message is LOADED, SKIPPED, FAILED or FATAL. A failure to start sets errno. */
bool loader_start(Child *child, const LoaderTask *task, int pack);

/* Until this call, a loader changes nothing on the disk and does not end. */
void loader_release(const Child *child);
