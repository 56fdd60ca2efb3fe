/* The renderer's thread. After a change it shows a quick preview, then larger ones if no other
 * change follows, and then refines the picture that the settings really ask for. */
#pragma once

#include "pace.h"
#include "viewer.h"

typedef struct Session Session;

/* A short piece of work, done without the lock. */
typedef bool (*Step)(Session *session, HelioError *error);

typedef struct Refinement {
    double seconds;        /* Spent sampling. */
    double next_showing;   /* The value of `seconds` at which the page gets its next picture. */
    uint32_t kept_samples; /* In the page's picture of this view, after a failed edit was undone. */
} Refinement;

struct Session {
    Viewer *viewer;
    HelioRenderer *renderer;
    HelioInstructionSet instruction_set; /* The one device option that the page can change. */
    HelioHistory *history;
    HelioScene *scene;
    bool is_loaded; /* Whether the renderer holds that scene. */
    Settings settings;
    uint64_t version;
    Viewpoint viewpoint;

    Step next; /* NULL when there is no more to do. */
    double next_time;
    Pace pace;
    double preview_pixels;
    Refinement refinement;
};

/* Loads the viewer's scene into a renderer. Free the session even on failure. */
bool session_start(Session *session, Viewer *viewer, HelioError *error);

/* The options of the full picture, whose warnings go to the page. */
HelioRenderOptions session_options(const Session *session);

/* Returns when the viewer stops. */
void session_run(Session *session);

void session_free(Session *session);
