/* The HTTP server, and its guards. */
#pragma once

#include "access.h"
#include "strangers.h"
#include "viewer.h"

typedef struct Server {
    Viewer *viewer;
    int socket; /* Until the daemon takes it. */
    struct MHD_Daemon *daemon;
    uint16_t port;
    Secret token;
    /* Replaces the token on the browser's command line, which every user can read. It works only
     * once, and only for the user who runs the viewer. */
    Secret ticket;
    atomic_bool has_ticket;
    atomic_int open_requests;
    Strangers strangers;
} Server;

/* Takes the port, so that one in use is known before a long load. Close it even on failure. */
bool server_open(Server *server, uint16_t port, HelioError *error);

/* Begins to answer, and prints the address. */
bool server_start(Server *server, Viewer *viewer, HelioError *error);

void server_open_browser(Server *server);

/* Call it once the viewer is stopping. */
void server_close(Server *server);
