#include "access.h"

#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

bool access_make_secret(Secret *out, HelioError *error)
{
    unsigned char bytes[SECRET_LENGTH / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return fail(error, HELIO_IO_ERROR, "cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(out->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

const char *access_after_secret(const char *path, const Secret *secret)
{
    if (path[0] != '/' || strlen(path + 1) < SECRET_LENGTH)
        return NULL;
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < SECRET_LENGTH; i++)
        difference |= (unsigned char)(path[1 + i] ^ secret->text[i]);
    return difference == 0 ? path + 1 + SECRET_LENGTH : NULL;
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *port = after_prefix(host, names[i]);
        if (port)
            return !port[0] || (port[0] == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

bool access_is_local(const char *host, const char *origin)
{
    if (!host || !is_loopback(host))
        return false;
    const char *origin_host = origin ? after_prefix(origin, "http://") : host;
    return origin_host && strcasecmp(origin_host, host) == 0;
}

/* TCP carries no credentials, but the kernel lists each socket with its owner. */
bool access_is_own_user(const struct sockaddr_in *peer, uint16_t port)
{
    FILE *table = fopen("/proc/net/tcp", "re");
    if (!table)
        return false;
    char ends[64];
    snprintf(ends, sizeof ends, " %08X:%04X %08X:%04X 01 ", peer->sin_addr.s_addr,
             ntohs(peer->sin_port), htonl(INADDR_LOOPBACK), port); /* 01 is "established". */
    bool is_own = false;
    for (char line[256]; fgets(line, sizeof line, table);) {
        const char *found = strstr(line, ends);
        unsigned owner = 0;
        if (found && sscanf(found + strlen(ends), "%*s %*s %*s %u", &owner) == 1)
            is_own = owner == geteuid();
    }
    fclose(table);
    return is_own;
}
