/* The threads of the render process that write files, and that report each job when it is over. */
#pragma once

#include "process.h"
#include "shoot.h"

#include <stdatomic.h>

/* The most encoders that may be started for each device. */
#define ENCODERS_A_DEVICE 16

/* An order that is being carried out. */
typedef struct Work {
    Order order;
    Message result;
    Shoot shoot;
    atomic_uint holders; /* Its lane, and each of its files that is not written yet. */
    atomic_uint_fast64_t write_microseconds;
} Work;

/* A picture or, if that has no pixels, a pass. */
typedef struct Output {
    Work *work;
    uint32_t view;
    HelioImage picture;
    HelioPassImage pass;
} Output;

/* The threads run until the process ends. */
bool encoders_start(uint32_t count, HelioError *error);

/* Takes over the output's values. Waits while the queue is full. */
void encoders_add(Output output);

/* The last holder sends the result and frees the work. */
void work_release(Work *work);
