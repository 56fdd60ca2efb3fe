#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){0};
}

static bool read_open_file(int descriptor, const char *path, Bytes *out, HelioError *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, HELIO_IO_ERROR, "%s: not a regular file", path);
    const size_t expected = (size_t)status.st_size;
    Bytes bytes = {.data = malloc(expected + 1)};
    if (!bytes.data)
        return error_set(error, HELIO_OUT_OF_MEMORY, "%s: too large for memory", path);
    while (bytes.size < expected) {
        const ssize_t got = read(descriptor, bytes.data + bytes.size, expected - bytes.size);
        if (got == 0)
            break;
        if (got > 0) {
            bytes.size += (size_t)got;
        } else if (errno != EINTR) {
            error_write(error, HELIO_IO_ERROR, "%s: cannot read: %s", path, strerror(errno));
            bytes_free(&bytes);
            return false;
        }
    }
    bytes.data[bytes.size] = 0;
    *out = bytes;
    return true;
}

bool file_read(const char *path, Bytes *out, HelioError *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A pipe would hang. */
    if (descriptor < 0)
        return error_set(error, HELIO_IO_ERROR, "%s: cannot open: %s", path, strerror(errno));
    const bool ok = read_open_file(descriptor, path, out, error);
    close(descriptor);
    return ok;
}

static bool write_and_close(FILE *file, const void *data, size_t size)
{
    if (!file)
        return false;
    const bool written = fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static bool replace_file(const char *path, const void *data, size_t size)
{
    static atomic_uint files_written;
    char draft[PATH_MAX + 64];
    const int folder_length = (int)(path_base_name(path) - path);
    snprintf(draft, sizeof draft, "%.*s.heliograph-%ld-%u.tmp", folder_length, path, (long)getpid(),
             atomic_fetch_add(&files_written, 1));
    FILE *file = fopen(draft, "wbxe");
    if (!file)
        return false;
    if (write_and_close(file, data, size) && rename(draft, path) == 0)
        return true;
    const int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool helio_file_write(const char *path, const void *data, size_t size, HelioError *error)
{
    /* Renaming onto a device, a pipe or a link would replace it, not write to it. */
    struct stat status;
    char target[PATH_MAX];
    bool ok = false;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        ok = write_and_close(fopen(path, "wbe"), data, size);
    else
        ok = replace_file(realpath(path, target) ? target : path, data, size);
    return ok || error_set(error, HELIO_IO_ERROR, "%s: cannot write: %s", path, strerror(errno));
}

static bool can_write(const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return false;
    if (exists && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (exists && !S_ISREG(status.st_mode))
        return access(path, W_OK) == 0;
    char target[PATH_MAX];
    char folder[PATH_MAX + 1];
    const char *replaced = realpath(path, target) ? target : path;
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_base_name(replaced) - replaced), replaced);
    return access(folder, W_OK | X_OK) == 0;
}

bool helio_file_check_output(const char *path, HelioError *error)
{
    return can_write(path) ||
           error_set(error, HELIO_IO_ERROR, "%s: cannot write: %s", path, strerror(errno));
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_base_name(path), '.');
    return dot ? dot : "";
}
