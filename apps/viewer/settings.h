/* The viewer's settings are options of the command line, laid over the scene's own settings. The
 * page's edits pass through the command line's parser, so a command can give the same picture. */
#pragma once

#include "commands.h"
#include "name_set.h"

#include <jansson.h>

/* How the page asks for the environment image that the command line or the scene named. */
#define KNOWN_FILE "file"

/* The kinds of edit, by the work that they need. They are combined into masks. */
typedef enum EditKind {
    EDIT_FINISH = 1, /* Only tone mapping changes. The other kinds need a new render. */
    EDIT_POSE = 2,   /* The camera moves. A drag sends a stream of these. */
    EDIT_SLIDER = 4, /* The lens or the light changes, also in a stream. */
    EDIT_SETUP = 8,  /* Any other, which may be slow to take effect or prove impossible. */
} EditKind;

enum {
    SOURCE_SCENE,
    SOURCE_USER,     /* The command line or the page. */
    SOURCE_RENDERER, /* Automatic lighting or metering, as the renderer last chose them. */
};

typedef struct Settings {
    HelioSceneSettings values;
    uint8_t sources[sizeof(HelioSceneSettings)]; /* Where each value is from, by its offset. */
} Settings;

/* The options of a command line that affect the picture. */
Settings settings_from_command_line(const Request *request);

/* Lays the user's options in `given` over the scene's settings, and fills in what is still
 * automatic from `chosen`. The result borrows text from the scene. */
Settings settings_make(const HelioScene *scene, const Settings *given, const Settings *chosen);

/* What the renderer chose is left open again, so that it follows a reload or an edit. */
HelioRenderOptions settings_for_renderer(const Settings *settings);

/* Adds to `chosen` the environment and exposure, if `settings` left them to the renderer. */
void settings_note_choices(const Settings *settings, const HelioRenderStats *stats,
                           Settings *chosen);

/* These three change the user's options. Call settings_make afterwards, for the other values. */
bool settings_give(Settings *settings, const HelioSetting *option, const char *text,
                   HelioError *error);
/* An edit is the text of a value, false to leave the option out, or null to have it as in `start`.
 * Cameras' names are kept in `names`, and borrowed from there. Discard `settings` on failure. */
bool settings_edit(Settings *settings, json_t *edits, const Settings *start, NameSet **names,
                   HelioError *error);
/* Takes back the changes from `good` to `bad` that could have made a render fail. */
void settings_undo(Settings *settings, const Settings *good, const Settings *bad);

/* A mask of EditKind. */
unsigned settings_compare(const Settings *before, const Settings *after);

/* The value as it would be typed, or NULL if the option is left to the scene. */
const char *settings_spell(const Settings *settings, const HelioSetting *option,
                           HelioSettingText *buffer);

/* The pass that takes the picture's place, or HELIO_PASS_COUNT. */
HelioPass settings_pass(const Settings *settings);

/* Whether the page may change it. None that can only name a file is among these. */
bool settings_are_open(const HelioSetting *option);

/* Whether the option's value is the name of a file or a folder. */
bool settings_hold_path(const Settings *settings, const HelioSetting *option);
