#include "strangers.h"

#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

/* This pause after each eviction lets the evicted connection's thread end. It also leaves a new
 * connection at least a quarter of a second to send its token, however fast others arrive. */
#define EVICTION_NANOSECONDS 1000000

static void remove_at(Strangers *strangers, size_t index)
{
    int *place = strangers->sockets + index;
    memmove(place, place + 1, (--strangers->count - index) * sizeof *place);
}

void strangers_add(Strangers *strangers, int socket)
{
    pthread_mutex_lock(&strangers->lock);
    const bool is_full = strangers->count == MOST_STRANGERS;
    if (is_full) {
        shutdown(strangers->sockets[0], SHUT_RDWR); /* The server sees the end, and closes it. */
        remove_at(strangers, 0);
    }
    strangers->sockets[strangers->count++] = socket;
    pthread_mutex_unlock(&strangers->lock);
    if (is_full)
        nanosleep(&(struct timespec){.tv_nsec = EVICTION_NANOSECONDS}, NULL);
}

void strangers_remove(Strangers *strangers, int socket)
{
    pthread_mutex_lock(&strangers->lock);
    for (size_t i = 0; i < strangers->count; i++) {
        if (strangers->sockets[i] == socket) {
            remove_at(strangers, i);
            break;
        }
    }
    pthread_mutex_unlock(&strangers->lock);
}
