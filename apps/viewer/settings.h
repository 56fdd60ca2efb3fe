/* The viewer's settings are options of the command line, kept as their text: a JSON object from
 * "--eye" or "accel" to what would be typed for it. They pass through the command line's own
 * parser, so the command that spells them gives the same picture. No object is changed once it is
 * made, so threads can share them. Their counts of references change only under the viewer's lock.
 */
#pragma once

#include "commands.h"

#include <jansson.h>

/* How the page asks for the environment image that the command line or the scene named. */
#define KNOWN_FILE "file"

/* The work that a change of settings needs. These are combined into masks. */
typedef enum Change {
    CHANGE_FINISH = 1, /* The same radiance, finished anew. The rest call for another picture. */
    CHANGE_POSE = 2,   /* Of the camera. These come in streams, from a drag. */
    CHANGE_SLIDER = 4, /* Of the lens or the light, also in streams. */
    CHANGE_SETUP = 8,  /* Any other, which may be slow to take effect or prove impossible. */
} Change;

typedef struct Settings {
    json_t *given;    /* By the command line and the page. */
    json_t *complete; /* With the renderer's choices too, where those apply. */
    Request request;  /* Those over the scene's own settings. It borrows from both. */
} Settings;

/* The options of a command line that bear on the picture. */
json_t *settings_from_command_line(const Request *request);

/* `chosen` is what settings_note_choices has kept, or NULL. */
Settings settings_make(const HelioScene *scene, json_t *given, const json_t *chosen);
Settings settings_share(const Settings *settings);
void settings_free(Settings *settings);

/* Adds to `chosen` the environment and exposure, if `settings` left them to the renderer. */
void settings_note_choices(const Settings *settings, const HelioRenderStats *stats, json_t *chosen);

/* Returns the given options with the page's `edits`, or NULL if one is refused. An edit is the text
 * of a value, false to leave the option out, or null to have it as in `start`. */
json_t *settings_edit(const Settings *settings, json_t *edits, const json_t *start,
                      HelioError *error);

/* Returns `current` without the changes from `good` to `bad` that could have failed a render. */
json_t *settings_undo(json_t *current, json_t *good, json_t *bad);

/* A mask of Change. */
unsigned settings_compare(const Settings *before, const Settings *after);

/* The pass that takes the picture's place, or HELIO_PASS_COUNT. */
HelioPass settings_pass(const Settings *settings);

/* Whether the page may change it. None that can only name a file is among these. */
bool settings_are_open(const HelioSetting *option);

/* Whether the option's value in `request` is the name of a file or a folder. */
bool settings_hold_path(const HelioSetting *option, const Request *request);
