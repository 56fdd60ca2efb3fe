/* What the page can ask for. docs/viewer.md lists the requests. */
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
