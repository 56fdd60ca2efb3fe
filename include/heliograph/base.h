/* Limits, errors, messages and files. */
#ifndef HELIOGRAPH_BASE_H
#define HELIOGRAPH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HELIO_API __attribute__((visibility("default")))

#define HELIO_MAX_IMAGE_SIDE 32768U
#define HELIO_MAX_IMAGE_PIXELS (1U << 28)
#define HELIO_MAX_SAMPLES (1U << 20)
#define HELIO_MAX_BOUNCES 4096U
#define HELIO_MAX_LIGHT_SAMPLES 1024U
#define HELIO_MAX_THREADS 1024U
#define HELIO_MAX_BLOCK_THREADS 1024U

/* "MAJOR.MINOR.PATCH". */
HELIO_API const char *helio_version(void);

typedef enum HelioStatus {
    HELIO_OK,
    HELIO_BAD_ARGUMENT, /* The caller asked for something impossible. */
    HELIO_BAD_INPUT,    /* A file is damaged, unsupported or past a limit. */
    HELIO_IO_ERROR,
    HELIO_OUT_OF_MEMORY,
    HELIO_DEVICE_ERROR,
    HELIO_CANCELLED,
} HelioStatus;

typedef struct HelioError {
    HelioStatus status;
    char message[1024]; /* One line: the file, the place in it, and the mend. */
} HelioError;

typedef enum HelioLogLevel {
    HELIO_LOG_NOTE,    /* A choice made for the user, such as the device or the light. */
    HELIO_LOG_WARNING, /* The picture may differ from what was asked for. */
} HelioLogLevel;

typedef struct HelioLog {
    /* Called on the thread that called the library, with one line of text. May be NULL. */
    void (*write)(void *user, HelioLogLevel level, const char *message);
    void *user;
} HelioLog;

/* Makes text safe to show on a terminal, as the library's own messages are. Each byte of a control
 * character, of a change of writing direction or of invalid UTF-8 becomes '?'. */
HELIO_API void helio_text_make_printable(char *text);

/* Writes any file whole, or leaves `path` as it was. A file that is replaced keeps its mode, and a
 * symbolic link stays and leads to the new file. */
HELIO_API bool helio_file_write(const char *path, const void *data, size_t size, HelioError *error);

/* Fails if the file is read-only, or if a trial shows that helio_file_write would fail: the folder
 * is missing or the disk is full, say. */
HELIO_API bool helio_file_check_output(const char *path, HelioError *error);

/* This holds one byte more than PATH_MAX, so opening a path that was truncated always fails. */
typedef struct HelioPath {
    char text[4097];
} HelioPath;

#ifdef __cplusplus
}
#endif

#endif
