/* What the page can ask for, relative to the viewer's address. It may change in any version.
 *
 *   GET frame?after=SERIAL   Waits up to a second for a change. Gives a line of JSON, and then the
 *                            latest frame if that is new: JPEG, or PNG once finished or paused.
 *   GET options, command     The options that the page may set, and the command line.
 *   GET picture.png, .exr    The picture so far, at full size.
 *   POST settings            Options as text: {"--fov": "30", "accel": "none"}. false leaves one
 *                            out, and null restores its starting value.
 *   POST focus, pause, quit  Take {"x": 0.5, "y": 0.5}, {"isPaused": true} and {}.
 */
#pragma once

#include "viewer.h"

#include <microhttpd.h>

typedef struct Reply {
    unsigned status;
    struct MHD_Response *response; /* NULL without memory. */
} Reply;

/* A request that has passed the guards. */
typedef struct Call {
    Viewer *viewer;
    struct MHD_Connection *connection;
    const char *method;
    const char *name; /* The path after the token's folder. */
    json_t *body;     /* NULL unless it is JSON. */
} Call;

Reply routes_answer(const Call *call);

Reply routes_text(unsigned status, const char *text);
