/* The locks that keep runs on one folder apart. The system releases them when a process dies. On a
 * file system without locks, and with a negative `file`, taking one always succeeds. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>

#define LOCK_FILE ".heliograph-lock"

/* An asset's lock has the asset's name, which cannot start with a slash as these do. */
#define LOCK_OF_RUNS "/runs" /* Every run shares it. One that changes settings has it alone. */
#define LOCK_OF_DATASET "/dataset" /* For the settings and the names. */
#define LOCK_OF_STATUS "/status"   /* It may be taken while holding that of the dataset. */

/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. False if another run is in the way. */
bool lock_try(int file, const char *name, short type);
void lock_wait(int file, const char *name);
void lock_release(int file, const char *name);

bool locks_work(int file);
