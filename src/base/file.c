#include "base/file.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A change within one tick of the file system's clock may leave the change time as it was. Linux
 * ticks at least every 10 ms. Times in whole seconds may be FAT's, which tick every two. */
#define FINE_TICK_SECONDS 0.02
#define COARSE_TICK_SECONDS 2.0

#define MOST_LINKS 40 /* As in Linux. */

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
    Bytes bytes = {.data = memory_for_table(size + 1, 1)};
    bool ok = bytes.data || error_set(error, HELIO_OUT_OF_MEMORY,
                                      "%s: out of memory while reading its %zu bytes", path, size);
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

bool file_read_start(const char *path, FileStart *out, HelioError *error)
{
    size_t whole_size = 0;
    FILE *file = open_and_measure(path, &whole_size, error);
    if (!file)
        return false;
    *out = (FileStart){.whole_size = whole_size};
    out->size = fread(out->data, 1, FILE_START_SIZE, file);
    fclose(file);
    return true;
}

bool file_check_kind(const char *path, bool (*recognises)(Bytes start), const char *kind,
                     HelioError *error)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    FileStart start;
    if (!file_read_start(path, &start, error))
        return false;
    return recognises(file_start_bytes(&start)) ||
           error_set(error, HELIO_IO_ERROR,
                     "%s: this would overwrite a file that is not %s; remove it, or give the "
                     "output another name",
                     path, kind);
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

/* Gives the file the owner, group and mode of `old`, as far as the process and the file system
 * allow. The rights of the old group never pass to another. */
static void copy_rights(int descriptor, const struct stat *old)
{
    const bool keeps_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                             fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    const mode_t mode = old->st_mode & ALLPERMS;
    fchmod(descriptor, keeps_group ? mode : (mode & (S_IRWXU | S_IRWXO)) | (mode & S_IRWXO) << 3);
}

/* `old` describes the file that is there, or is NULL. */
static bool replace_file(const char *path, const struct stat *old, const void *data, size_t size,
                         WriteMode mode)
{
    static atomic_uint files_written;
    char temporary[PATH_MAX + 64];
    const int folder_length = (int)(path_base_name(path) - path);
    int descriptor = -1;
    /* A killed run may have left its temporary file, and a container reuses process ids. */
    do {
        snprintf(temporary, sizeof temporary, "%.*s.heliograph-%ld-%u.tmp", folder_length, path,
                 (long)getpid(), atomic_fetch_add(&files_written, 1));
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        return false;
    if (old)
        copy_rights(descriptor, old);
    FILE *file = fdopen(descriptor, "wb");
    if (!file)
        close(descriptor);
    const bool ok = write_and_close(file, data, size, mode) &&
                    (mode == WRITE_AS_TRIAL || rename(temporary, path) == 0);
    const int cause = errno;
    if (!ok || mode == WRITE_AS_TRIAL)
        unlink(temporary);
    errno = cause;
    return ok;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    size_t length = (size_t)snprintf(target, PATH_MAX, "%s", path);
    for (int links = 0; links <= MOST_LINKS && length < PATH_MAX; links++) {
        char text[PATH_MAX] = {0};
        if (readlink(target, text, sizeof text - 1) < 0)
            return true;
        const size_t folder = text[0] == '/' ? 0 : (size_t)(path_base_name(target) - target);
        length = folder + (size_t)snprintf(target + folder, PATH_MAX - folder, "%s", text);
    }
    errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
    return false;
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
    return follow_links(path, target) &&
           replace_file(target, exists ? &status : NULL, data, size, mode);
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

bool file_is_settled(const struct stat *status)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const struct timespec changed = status->st_ctim;
    const double age =
        (double)(now.tv_sec - changed.tv_sec) + 1e-9 * (double)(now.tv_nsec - changed.tv_nsec);
    return age > (changed.tv_nsec ? FINE_TICK_SECONDS : COARSE_TICK_SECONDS);
}
