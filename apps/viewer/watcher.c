/* Files are polled by name. Unlike inotify, that follows renames and links, and works on NFS. */
#include "watcher.h"

#include "load.h"
#include "paths.h"
#include "stopping.h"

#include <math.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL /* So that libxxhash is not needed at run time. */
#include <xxhash.h>

#define POLL_SECONDS 0.1

/* Files get their times from a clock that may be this far behind. */
#define FILE_CLOCK_LAG_SECONDS 0.02

/* A broken scene may be fixed in a file that is not yet watched, so it is reloaded now and then,
 * for at most this share of the time. */
#define RETRY_SHARE 0.05
#define LEAST_RETRY_SECONDS 1.0

static uint64_t fingerprint(const NameSet *paths)
{
    uint64_t hash = 0;
    for (; paths; paths = paths->hh.next) {
        struct stat file = {0}; /* It stays zeroed if the file is missing. */
        stat(paths->name, &file);
        const uint64_t facts[] = {file.st_ino, file.st_size, file.st_ctim.tv_sec,
                                  file.st_ctim.tv_nsec};
        hash = XXH3_64bits_withSeed(facts, sizeof facts, hash);
    }
    return hash;
}

/* `scene` is NULL before the first load. */
static NameSet *list_files(const Request *request, const HelioScene *scene)
{
    NameSet *paths = NULL;
    const HelioPath file = path_on_disk(request->operands[0]);
    const char *path = file.text;
    for (size_t i = 1; path; i++) {
        name_set_add(&paths, path, 0);
        path = scene ? helio_scene_list(scene, HELIO_SCENE_FILES, i) : NULL;
    }
    const HelioWorldOptions *world = &request->settings.render.world;
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        name_set_add(&paths, world->environment_path, 0);
    return paths;
}

static uint64_t identify(const HelioScene *scene)
{
    size_t count = 0; /* A file may be found and not read, as an environment is. */
    while (helio_scene_list(scene, HELIO_SCENE_FILES, count))
        count++;
    return helio_scene_hash(scene) + count;
}

/* A scene with no warning lacks nothing. */
static void follow_folders(FileWatcher *watcher, const HelioScene *scene)
{
    name_set_free(&watcher->folders);
    const bool was_warned = helio_scene_list(scene, HELIO_SCENE_WARNINGS, 0);
    const char *path = NULL;
    for (size_t i = 0; was_warned && (path = helio_scene_list(scene, HELIO_SCENE_SEARCHED, i)); i++)
        name_set_add(&watcher->folders, path, 0);
    watcher->identity = identify(scene);
}

/* Watches the files of a scene that was just read. If any changed meanwhile, it is read again. */
static void follow(FileWatcher *watcher, const Request *request, const HelioScene *scene)
{
    NameSet *paths = list_files(request, scene);
    watcher->seen = fingerprint(paths);
    if (fingerprint(watcher->paths) == watcher->loaded)
        watcher->loaded = watcher->seen;
    name_set_free(&watcher->paths);
    watcher->paths = paths;
    watcher->retry_time = INFINITY;
    follow_folders(watcher, scene);
}

HelioScene *watcher_load_first(FileWatcher *watcher, const Request *request, ExitCode *code)
{
    watcher->paths = list_files(request, NULL);
    watcher->loaded = fingerprint(watcher->paths);
    watcher->searched_time = read_clock(CLOCK_REALTIME);
    HelioScene *scene = load_scene(request, code);
    follow(watcher, request, scene);
    return scene;
}

static void reload(FileWatcher *watcher)
{
    Viewer *viewer = watcher->viewer;
    const double start = monotonic_seconds();
    watcher->loaded = watcher->seen;
    watcher->searched_time = read_clock(CLOCK_REALTIME);
    HelioError error = {0};
    HelioScene *scene = load_scene_quietly(viewer->request, &error);
    const double end = monotonic_seconds();
    if (scene)
        follow(watcher, viewer->request, scene);
    else
        watcher->retry_time = end + fmax((end - start) / RETRY_SHARE, LEAST_RETRY_SECONDS);

    viewer_lock(viewer);
    viewer->scene_error = error;
    HelioScene *unused = viewer->next_scene;
    viewer->next_scene = scene;
    if (scene)
        viewer_note_changes(viewer, EDIT_SETUP);
    viewer_announce(viewer);
    viewer_unlock(viewer);
    helio_scene_destroy(unused);
}

static bool has_changed_folder(const FileWatcher *watcher)
{
    const double now = read_clock(CLOCK_REALTIME);
    for (const NameSet *folder = watcher->folders; folder; folder = folder->hh.next) {
        struct stat status = {0};
        stat(folder->name, &status);
        const double changed =
            (double)status.st_ctim.tv_sec + 1e-9 * (double)status.st_ctim.tv_nsec;
        if (changed > watcher->searched_time - FILE_CLOCK_LAG_SECONDS && changed <= now)
            return true;
    }
    return false;
}

/* Most changes to a folder are to other files, and must not restart the picture. So the scene is
 * first loaded on the side, to see whether it differs. */
static bool has_found_missing_file(FileWatcher *watcher)
{
    const double start = monotonic_seconds();
    if (start < watcher->next_search_time || !has_changed_folder(watcher))
        return false;
    watcher->searched_time = read_clock(CLOCK_REALTIME);
    HelioError error;
    HelioScene *scene = load_scene_quietly(watcher->viewer->request, &error);
    const bool differs = scene && identify(scene) != watcher->identity;
    if (scene && !differs)
        follow_folders(watcher, scene);
    helio_scene_destroy(scene);
    watcher->next_search_time = start + (monotonic_seconds() - start) / RETRY_SHARE;
    return differs;
}

/* A file that is still being written is left until it has stopped changing. */
static void look_at_files(FileWatcher *watcher)
{
    const uint64_t now = fingerprint(watcher->paths);
    const bool is_steady = now == watcher->seen;
    watcher->seen = now;
    if (is_steady && (now != watcher->loaded || monotonic_seconds() >= watcher->retry_time ||
                      has_found_missing_file(watcher)))
        reload(watcher);
}

void *watcher_run(void *state)
{
    FileWatcher *watcher = state;
    Viewer *viewer = watcher->viewer;
    for (bool is_stopping = false; !is_stopping;) {
        viewer_lock(viewer);
        const double next_look = monotonic_seconds() + POLL_SECONDS;
        while (!viewer->is_stopping && viewer_wait(viewer, next_look))
            continue;
        if (stopping_is_asked())
            viewer_stop(viewer);
        is_stopping = viewer->is_stopping;
        if (viewer->wants_reload)
            watcher->retry_time = 0.0;
        viewer->wants_reload = false;
        const bool is_watched = viewer_is_watched(viewer);
        viewer_unlock(viewer);
        if (is_watched && !is_stopping)
            look_at_files(watcher);
    }
    return NULL;
}
