/* Starting the helper program, and hearing its answer. The helper limits itself and reports its own
 * crashes, so nothing here needs its exit status, which a host that ignores SIGCHLD would lose. */
#include "import/convert/convert.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOADER_FAILURE 127 /* The exit status of a program that lacks a shared library. */

static bool fail_with_errno(const Import *import, const char *action, int number)
{
    return number == ENOMEM ? error_out_of_memory(import->error)
                            : error_set(import->error, HELIO_IO_ERROR, "%s: cannot %s: %s",
                                        import->path, action, strerror(number));
}

/* The folder of the file that holds this code. The path that dladdr gives may be relative to a
 * working folder that has changed since, while the kernel's is absolute and free of links. */
static bool find_own_folder(const Import *import, char folder[PATH_MAX])
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return fail_with_errno(import, "read /proc/self/maps to find " HELPER_NAME, errno);
    const uintptr_t code = (uintptr_t)find_own_folder;
    char line[PATH_MAX + 128];
    *folder = '\0';
    while (!*folder && fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        const uintptr_t start = strtoumax(line, &rest, 16);
        const char *path = strchr(line, '/');
        if (path && start <= code && code < strtoumax(rest + 1, NULL, 16))
            snprintf(folder, PATH_MAX, "%.*s", (int)(path_base_name(path) - path), path);
    }
    fclose(maps);
    return true;
}

static bool find_helper(const Import *import, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (!find_own_folder(import, folder))
        return false;
    for (const char *const *place = helper_paths; *place; place++) {
        const int length = snprintf(path, PATH_MAX, "%s%s", **place == '/' ? "" : folder, *place);
        if (length < PATH_MAX && access(path, X_OK) == 0)
            return true;
    }
    return error_set(import->error, HELIO_IO_ERROR,
                     "%s: reading this format takes the program %s, which is missing; install "
                     "Heliograph again, or export the model as glTF",
                     import->path, path);
}

/* The only variable that the helper gets, or NULL. The rest may hold secrets, or preload an
 * allocator that cannot work within its limits. */
static char *find_library_path(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strstr(*entry, "LD_LIBRARY_PATH=") == *entry)
            return *entry;
    }
    return NULL;
}

/* Gives 0 or an errno. The helper closes any other descriptor that it inherits. */
static int start_helper(char *path, int socket, pid_t *id)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    for (int output = STDOUT_FILENO; !failure && output <= STDERR_FILENO; output++)
        failure = posix_spawn_file_actions_addclose(&actions, output);
    if (!failure)
        failure = posix_spawn(id, path, &actions, NULL, (char *[]){path, NULL},
                              (char *[]){find_library_path(), NULL});
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* If the helper stops listening, its answer says why, so a failure here is not reported. */
static void send_all(int socket, const void *data, size_t size)
{
    ssize_t sent = 0;
    for (size_t done = 0; sent >= 0 && done < size; done += (size_t)sent)
        sent =
            TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
}

static bool receive_all(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size - done, MSG_WAITALL));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static bool receive_bytes(const Import *import, int socket, uint64_t size, Bytes *out)
{
    *out = (Bytes){memory_zeroed(size + 1, 1), size};
    return import_check_memory(import, out->data) && receive_all(socket, out->data, size);
}

/* False with no error if the helper ended without a whole answer. */
static bool exchange(const Import *import, int socket, Request request, Bytes *text, Bytes *binary)
{
    send_all(socket, &request, sizeof request);
    send_all(socket, import->bytes.data, request.size);
    Answer answer;
    const uint64_t most = helper_memory_limit(request);
    return receive_all(socket, &answer, sizeof answer) && answer.text_size < most &&
           answer.binary_size < most && receive_bytes(import, socket, answer.text_size, text) &&
           receive_bytes(import, socket, answer.binary_size, binary) &&
           (!answer.is_failure || import_fail(import, "%s", (const char *)text->data));
}

static bool explain_silence(const Import *import, const char *path, int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == LOADER_FAILURE)
        return error_set(import->error, HELIO_IO_ERROR,
                         "%s: %s cannot start; `ldd` on it shows which library to install",
                         import->path, path);
    const bool was_stopped = WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL;
    return import_fail(import, "the process that was reading it was ended (%s)",
                       was_stopped ? strsignal(WTERMSIG(status)) : "perhaps for want of memory");
}

bool helper_convert(const Import *import, ConvertedFormat format, Converted *out)
{
    if (import->bytes.size > UINT32_MAX)
        return import_fail(import, "over the limit of 4 GiB for this format; split it");
    char path[PATH_MAX];
    if (!find_helper(import, path))
        return false;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail_with_errno(import, "connect to " HELPER_NAME, errno);
    pid_t id = 0;
    const int failure = start_helper(path, sockets[1], &id);
    close(sockets[1]);
    const Request request = {format, (uint32_t)import->bytes.size};
    Bytes text = {0};
    const bool is_answered = !failure && exchange(import, sockets[0], request, &text, &out->binary);
    /* This ends a helper that is still writing, even if a fork of the host shares the socket. */
    shutdown(sockets[0], SHUT_RDWR);
    close(sockets[0]);
    if (failure)
        return fail_with_errno(import, "start " HELPER_NAME, failure);
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(id, &status, 0));
    out->root = is_answered ? import_parse_json(import, text) : NULL;
    bytes_free(&text);
    return out->root || (!import_failed(import) && explain_silence(import, path, status));
}
