/* Sharing the render process's orders among its lanes, so that every device has as much in hand. */
#pragma once

#include "process.h"

/* Where one lane gets its orders. It must outlive the process's other threads. */
typedef struct Inbox {
    uint32_t device; /* Counted from 0, below MAX_DEVICES. */
    Order order;
    int pack;
    bool is_full;
    struct Inbox *next;
} Inbox;

/* From now on, the inbox may be given an order. */
void dispatch_add(Inbox *inbox);
void dispatch_wait(const Inbox *inbox);

/* Closes the order's pack, and makes room for the next order. */
void dispatch_finish(Inbox *inbox);

/* A thread's function. It ends the process once the supervisor has gone. */
void *dispatch_run(void *unused);
