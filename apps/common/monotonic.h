/* The clock that the programs time things by, and wait on. */
#pragma once

#include <math.h>
#include <time.h>

static inline double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double monotonic_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* For the functions that wait on CLOCK_MONOTONIC. `seconds` is finite. */
static inline struct timespec monotonic_deadline(double seconds)
{
    return (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - floor(seconds)))};
}
