#include "server.h"

#include "report.h"
#include "routes.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

#define ADDRESS_FORMAT "http://127.0.0.1:%u/%s/"
#define FAREWELL_SECONDS 0.5

enum {
    LARGEST_BODY = 16384,
    /* Besides the strangers, this has room for the owner and for those that are being closed. */
    MOST_CONNECTIONS = 3 * MOST_STRANGERS,
    IDLE_SECONDS = 60,
};

typedef struct Upload {
    size_t size;
    char bytes[LARGEST_BODY];
} Upload;

/* ---- Requests ------------------------------------------------------------------------------ */

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply)
{
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    if (!reply.response)
        return MHD_NO;
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        MHD_add_response_header(reply.response, headers[i][0], headers[i][1]);
    const enum MHD_Result result = MHD_queue_response(connection, reply.status, reply.response);
    MHD_destroy_response(reply.response);
    return result;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static Reply redirect_to_page(const Server *server)
{
    char path[SECRET_LENGTH + sizeof "//"];
    snprintf(path, sizeof path, "/%s/", server->token.text);
    const Reply reply = routes_text(MHD_HTTP_SEE_OTHER, "");
    if (reply.response)
        MHD_add_response_header(reply.response, MHD_HTTP_HEADER_LOCATION, path);
    return reply;
}

static bool redeems_ticket(Server *server, struct MHD_Connection *connection, const char *path)
{
    const void *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    return access_after_secret(path, &server->ticket) && access_is_own_user(peer, server->port) &&
           atomic_exchange(&server->has_ticket, false);
}

/* Judges a request by its headers. The status is 0 if it may go on. */
static Reply guard(Server *server, struct MHD_Connection *connection, const char *path)
{
    if (!access_is_local(header(connection, "Host"), header(connection, "Origin")))
        return routes_text(MHD_HTTP_FORBIDDEN,
                           "Only the viewer's own page, at 127.0.0.1, may ask.");
    const char *rest = access_after_secret(path, &server->token);
    if (rest ? rest[0] == '\0' : redeems_ticket(server, connection, path))
        return redirect_to_page(server);
    if (!rest || rest[0] != '/')
        return routes_text(MHD_HTTP_FORBIDDEN,
                           "Open the whole address that heliograph view printed, with its token.");
    strangers_remove(&server->strangers, socket_of(connection));
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (length && strtoull(length, NULL, 10) > LARGEST_BODY)
        return routes_text(MHD_HTTP_CONTENT_TOO_LARGE, "the request is too long");
    return (Reply){0};
}

/* Called for a request's headers, for each piece of its body, and at its end. */
static enum MHD_Result handle(void *user, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **state)
{
    (void)version;
    Server *server = user;
    Upload *upload = *state;
    if (!upload) {
        const Reply refusal = guard(server, connection, path);
        if (refusal.status != 0)
            return send_reply(connection, refusal);
        *state = calloc(1, sizeof *upload);
        server->open_requests += *state != NULL;
        return *state ? MHD_YES : MHD_NO;
    }
    if (*piece_size > LARGEST_BODY - upload->size)
        return MHD_NO;
    if (*piece_size > 0) {
        memcpy(upload->bytes + upload->size, piece, *piece_size);
        upload->size += *piece_size;
        *piece_size = 0;
        return MHD_YES;
    }
    const Call call = {server->viewer, connection, method,
                       access_after_secret(path, &server->token) + 1,
                       json_loadb(upload->bytes, upload->size, 0, NULL)};
    const Reply reply = routes_answer(&call);
    json_decref(call.body);
    return send_reply(connection, reply);
}

static void finish_request(void *user, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode code)
{
    (void)connection;
    (void)code;
    Server *server = user;
    server->open_requests -= *state != NULL;
    free(*state);
    *state = NULL;
}

static void note_connection(void *user, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode code)
{
    (void)state;
    Server *server = user;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        strangers_add(&server->strangers, socket_of(connection));
    else
        strangers_remove(&server->strangers, socket_of(connection));
}

/* ---- Starting and stopping ----------------------------------------------------------------- */

bool server_open(Server *server, uint16_t port, HelioError *error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int on = 1;
    const int listener = server->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    /* Connections inherit TCP_NODELAY, without which the end of a frame could wait 40 ms. */
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return fail(error, HELIO_IO_ERROR, "cannot listen on port %u: %s; choose another --port",
                    port, strerror(errno));
    server->port = ntohs(address.sin_port);
    return access_make_secret(&server->token, error) && access_make_secret(&server->ticket, error);
}

bool server_start(Server *server, Viewer *viewer, HelioError *error)
{
    server->viewer = viewer;
    pthread_mutex_init(&server->strangers.lock, NULL);
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        handle, server, MHD_OPTION_LISTEN_SOCKET, server->socket, MHD_OPTION_NOTIFY_COMPLETED,
        finish_request, server, MHD_OPTION_NOTIFY_CONNECTION, note_connection, server,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon)
        return fail(error, HELIO_IO_ERROR, "cannot start the HTTP server");
    printf(ADDRESS_FORMAT "\n", server->port, server->token.text);
    fflush(stdout);
    report_note("from another machine, first run: ssh -L %u:127.0.0.1:%u HOST", server->port,
                server->port);
    return true;
}

void server_open_browser(Server *server)
{
    char address[sizeof ADDRESS_FORMAT + SECRET_LENGTH + 8];
    snprintf(address, sizeof address, ADDRESS_FORMAT, server->port, server->ticket.text);
    server->has_ticket = true;

    /* Detached from the terminal, the browser neither prints there nor ends with Ctrl-C. */
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    char *const words[] = {"xdg-open", address, NULL};
    const int failure = posix_spawnp(NULL, words[0], &files, &attributes, words, environ);
    if (failure)
        report_note("cannot run xdg-open (%s); open the address in a browser", strerror(failure));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
}

void server_close(Server *server)
{
    /* Waits for the last replies to be sent, as they tell pages that the viewer has quit. */
    const double deadline = monotonic_seconds() + FAREWELL_SECONDS;
    while (server->open_requests > 0 && monotonic_seconds() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    else if (server->socket >= 0)
        close(server->socket);
}
