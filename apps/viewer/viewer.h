/* What the viewer's threads share. The server's threads change settings, the main thread renders
 * pictures, encoders turn those into frames, and the watcher loads scenes. */
#pragma once

#include "monotonic.h"
#include "picture.h"
#include "settings.h"

#include <pthread.h>

/* The camera as the renderer has it, and what the page needs to steer it. */
typedef struct Viewpoint {
    uint64_t version;
    HelioCameraOptions camera;
    double pivot_distance; /* From the eye to the point to orbit. */
} Viewpoint;

/* A picture as the page gets it. */
typedef struct EncodedFrame {
    Encoded encoded;
    PictureFacts facts;
    bool is_lossless;
    uint64_t look;   /* The viewer's `look` when encoding began. */
    uint64_t serial; /* The viewer's `serial` when encoding ended. */
} EncodedFrame;

typedef struct Viewer {
    /* These never change. */
    const Request *request;
    Settings start; /* The command line's options. */

    /* The rest is under the lock. Every change signals the one condition variable. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t serial; /* Goes up whenever the page has something new to fetch. */
    bool is_stopping;

    const HelioScene *scene;
    HelioScene *next_scene; /* Loaded, and waiting for the renderer. */
    bool wants_reload;      /* The settings have changed since the scene's last error. */
    json_t *scene_facts;
    Settings settings;
    Settings chosen;       /* The renderer's latest choices of environment and exposure. */
    NameSet *camera_names; /* The text that the settings borrow for the page's edits. */
    uint64_t version;      /* Counts the changes that call for another picture. */
    unsigned changes;      /* The kinds of edit that the renderer has yet to see. */
    uint64_t edition;      /* Counts the edits that pages have sent. */
    bool is_paused;
    bool has_click;
    double click[2]; /* Where to focus: 0 to 1, from the picture's top left. */

    HelioRenderer *renderer;
    unsigned interrupting; /* The kinds of edit that interrupt its present work. */
    bool is_stuck;         /* It has failed, and waits for a change. */
    HelioDeviceInfo device;
    Viewpoint viewpoint;

    Picture *picture;
    uint64_t look;               /* Counts the changes to the picture or its finish. */
    double look_time;            /* When `look` last changed. */
    uint64_t next_look;          /* The first look that no encoder has begun as a JPEG. */
    uint64_t next_lossless_look; /* The same for a PNG. */
    EncodedFrame frame;

    int waiting_pages;
    double page_time;          /* When a page last stopped waiting. */
    double link_pixel_seconds; /* The time that a frame takes to reach the page, per pixel. */

    HelioError scene_error, setting_error; /* HELIO_OK when there is none. */
    NameSet *warnings;                     /* The renderer's. */
    uint64_t focus_count;
    double focus_depth; /* Found by the last click, or 0 if that met nothing. */
} Viewer;

/* Takes over `scene`, which waits for the renderer as `next_scene`. */
void viewer_init(Viewer *viewer, const Request *request, HelioScene *scene);
void viewer_free(Viewer *viewer);

void viewer_lock(Viewer *viewer);
void viewer_unlock(Viewer *viewer);

/* ---- With the lock held -------------------------------------------------------------------- */

/* Waits for a change, or until `deadline`, which may be infinite. False once that has passed. */
bool viewer_wait(Viewer *viewer, double deadline);

/* Wakes every thread, and makes waiting pages fetch the status. */
void viewer_announce(Viewer *viewer);

/* Whether a page is open. */
bool viewer_is_watched(const Viewer *viewer);
void viewer_stop(Viewer *viewer);

/* Starts the work that a mask of changes needs. */
void viewer_note_changes(Viewer *viewer, unsigned changes);

/* Replaces the user's options with those in `given`. Returns the changes, as a mask of EditKind. */
unsigned viewer_put_settings(Viewer *viewer, const Settings *given);

/* Takes `picture`, as the one to show. */
void viewer_put_picture(Viewer *viewer, Picture *picture);

/* Whether the picture is of the present view, at full size. */
bool viewer_has_full_picture(const Viewer *viewer);

/* Whether no other picture will follow until something changes. */
bool viewer_is_at_rest(const Viewer *viewer);
