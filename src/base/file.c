#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){0};
}

static HelioStatus status_of_errno(void)
{
    return errno == ENOMEM ? HELIO_OUT_OF_MEMORY : HELIO_IO_ERROR;
}

/* ---- Reading ------------------------------------------------------------------------------- */

static FILE *open_and_measure(const char *path, size_t *size, HelioError *error)
{
    /* Opening a pipe would block. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (!file) {
        error_write(error, status_of_errno(), "%s: cannot open: %s", path, strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_write(error, HELIO_IO_ERROR, "%s: not a regular file", path);
        fclose(file);
        return NULL;
    }
    *size = (size_t)status.st_size;
    return file;
}

FILE *file_open(const char *path, HelioError *error)
{
    size_t size = 0;
    return open_and_measure(path, &size, error);
}

bool file_read(const char *path, Bytes *out, HelioError *error)
{
    return file_read_within(path, (FileLimit){UINT_MAX, "split it"}, out, error);
}

bool file_read_within(const char *path, FileLimit limit, Bytes *out, HelioError *error)
{
    size_t size = 0;
    FILE *file = open_and_measure(path, &size, error);
    if (!file)
        return false;
    if (size > (uint64_t)limit.gibibytes << 30) {
        fclose(file);
        return error_set(error, HELIO_BAD_INPUT, "%s: the file is over %u GiB; %s", path,
                         limit.gibibytes, limit.advice);
    }
    Bytes bytes = {.data = malloc(size + 1)};
    bool ok = bytes.data ||
              error_set(error, HELIO_OUT_OF_MEMORY, "%s: out of memory while reading it", path);
    if (ok) {
        bytes.size = fread(bytes.data, 1, size, file);
        bytes.data[bytes.size] = 0;
        ok = !ferror(file) ||
             error_set(error, HELIO_IO_ERROR, "%s: cannot read: %s", path, strerror(errno));
    }
    fclose(file);
    if (ok)
        *out = bytes;
    else
        bytes_free(&bytes);
    return ok;
}

/* ---- Writing ------------------------------------------------------------------------------- */

typedef enum WriteMode {
    WRITE_QUICKLY,
    WRITE_DURABLY,
    WRITE_AS_TRIAL, /* Only tests that writing works. The file stays as it was. */
} WriteMode;

static bool write_and_close(FILE *file, const void *data, size_t size, WriteMode mode)
{
    if (!file)
        return false;
    const bool written = fwrite(data, 1, size, file) == size && fflush(file) == 0 &&
                         (mode != WRITE_DURABLY || fsync(fileno(file)) == 0);
    return fclose(file) == 0 && written;
}

static bool replace_file(const char *path, const void *data, size_t size, WriteMode mode)
{
    static atomic_uint files_written;
    char temporary[PATH_MAX + 64];
    const int folder_length = (int)(path_base_name(path) - path);
    FILE *file = NULL;
    /* A killed run may have left its temporary file, and a container reuses process ids. */
    do {
        snprintf(temporary, sizeof temporary, "%.*s.heliograph-%ld-%u.tmp", folder_length, path,
                 (long)getpid(), atomic_fetch_add(&files_written, 1));
        file = fopen(temporary, "wbxe");
    } while (!file && errno == EEXIST);
    if (!file)
        return false;
    const bool ok = write_and_close(file, data, size, mode) &&
                    (mode == WRITE_AS_TRIAL || rename(temporary, path) == 0);
    const int cause = errno;
    if (!ok || mode == WRITE_AS_TRIAL)
        unlink(temporary);
    errno = cause;
    return ok;
}

static bool write_to_path(const char *path, const void *data, size_t size, WriteMode mode)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return false;
    if (exists && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (exists && mode == WRITE_AS_TRIAL && access(path, W_OK) != 0)
        return false;
    /* Renaming onto a device, a pipe or a link would replace it, not write to it. */
    if (exists && !S_ISREG(status.st_mode))
        return mode == WRITE_AS_TRIAL ||
               write_and_close(fopen(path, "wbe"), data, size, WRITE_QUICKLY);
    char target[PATH_MAX];
    return replace_file(realpath(path, target) ? target : path, data, size, mode);
}

static bool write_file(const char *path, const void *data, size_t size, WriteMode mode,
                       HelioError *error)
{
    if (!path || (!data && size > 0))
        return error_set(error, HELIO_BAD_ARGUMENT, "a file needs a name and its bytes");
    return write_to_path(path, data ? data : "", size, mode) ||
           error_set(error, status_of_errno(), "%s: cannot write: %s", path, strerror(errno));
}

bool helio_file_write(const char *path, const void *data, size_t size, HelioError *error)
{
    return write_file(path, data, size, WRITE_QUICKLY, error);
}

bool file_write_durably(const char *path, Bytes bytes, HelioError *error)
{
    return write_file(path, bytes.data, bytes.size, WRITE_DURABLY, error);
}

/* A real write is tried, since permissions miss a full disk, a quota and most limits on root. */
bool helio_file_check_output(const char *path, HelioError *error)
{
    return write_file(path, "", 1, WRITE_AS_TRIAL, error);
}

/* ---- Names --------------------------------------------------------------------------------- */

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
