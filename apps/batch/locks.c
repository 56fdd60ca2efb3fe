#include "locks.h"

#include "fingerprint.h"

#include <errno.h>
#include <unistd.h>

/* A name is locked through one byte of the file. Its offset is that of release 0.1.0, so that a run
 * of either release sees the other's. */
static bool set_lock(int file, int command, const char *name, short type)
{
    const struct flock lock = {.l_type = type,
                               .l_whence = SEEK_SET,
                               .l_start = (off_t)(fnv_text(1, name) >> 2),
                               .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(file, command, &lock)) == 0 ||
           (errno != EACCES && errno != EAGAIN);
}

bool lock_try(int file, const char *name, short type)
{
    return set_lock(file, F_SETLK, name, type);
}

void lock_wait(int file, const char *name)
{
    set_lock(file, F_SETLKW, name, F_WRLCK);
}

void lock_release(int file, const char *name)
{
    set_lock(file, F_SETLK, name, F_UNLCK);
}

bool locks_work(int file)
{
    return fcntl(file, F_GETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0;
}
