/* Checking that a file is refused quickly, and in little memory. */
#pragma once

#include "import/model_files.h"
#include "support/memory.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEMORY_CAP (128U << 20)
#define MOST_CPU_SECONDS 1.0

static inline bool try_image(const char *path, HelioError *error)
{
    return helio_image_read(path, &(HelioImage){0}, error);
}

static inline bool try_scene(const char *path, HelioError *error)
{
    return helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, error) != NULL;
}

/* It is tried in a child, whose time and memory are its own. */
static inline void check_quickly_refused(bool (*try)(const char *, HelioError *), const char *path,
                                         const char *message)
{
    HelioError *error =
        mmap(NULL, sizeof *error, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(error != MAP_FAILED);
    const pid_t child = fork();
    if (child == 0) {
        if (memory_is_measurable())
            memory_limit_start(MEMORY_CAP);
        setrlimit(RLIMIT_CPU, &(struct rlimit){20, 20});
        _exit(try(path, error));
    }
    int status = 0;
    struct rusage usage;
    CHECK(child > 0 && wait4(child, &status, 0, &usage) == child);
    CHECK_MESSAGE(status == 0, "status %#x, with no word of %s", status, message);
    CHECK_CONTAINS(error->message, message);
    CHECK_CONTAINS(error->message, path);
    assert_int_equal(error->status, HELIO_BAD_INPUT);
    munmap(error, sizeof *error);
    const double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    if (memory_is_measurable())
        CHECK_BELOW(seconds, MOST_CPU_SECONDS);
    else
        print_message("skipped the caps on memory and time, which the sanitizer would pass\n");
}

/* Frees `blob`. */
static inline const char *write_blob(const char *name, Blob blob)
{
    const char *path = scratch_write(name, blob.items, blob.count);
    array_free(&blob);
    return path;
}

/* Its zeroes take no room on the disk. */
static inline const char *write_sparse(const char *name, const char *start, uint64_t size)
{
    const char *path = scratch_write_text(name, start);
    CHECK(truncate(path, (off_t)size) == 0);
    return path;
}
