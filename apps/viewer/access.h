/* Who may talk to the viewer. */
#pragma once

#include "heliograph.h"

#include <netinet/in.h>

enum {
    SECRET_LENGTH = 32, /* Hexadecimal digits. */
};

typedef struct Secret {
    char text[SECRET_LENGTH + 1];
} Secret;

bool access_make_secret(Secret *out, HelioError *error);

/* What follows "/SECRET" in `path`, or NULL. It compares in constant time. */
const char *access_after_secret(const char *path, const Secret *secret);

/* Whether these headers, of which either may be NULL, are those of the viewer's own page. Any port
 * will do, since a tunnel's end may have another. */
bool access_is_local(const char *host, const char *origin);

/* Whether the connection from `peer` to `port` was made by the user who runs the viewer. */
bool access_is_own_user(const struct sockaddr_in *peer, uint16_t port);
