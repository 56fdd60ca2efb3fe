/* The connections that have not shown the token. They are limited in number, and the oldest makes
 * way for a new one, so they can never take all the places and lock the owner out. */
#pragma once

#include <pthread.h>
#include <stddef.h>

enum {
    MOST_STRANGERS = 256,
};

typedef struct Strangers {
    pthread_mutex_t lock;
    int sockets[MOST_STRANGERS]; /* The oldest is first. */
    size_t count;
} Strangers;

/* Call it from the thread that accepts connections, which it holds back during a flood. */
void strangers_add(Strangers *strangers, int socket);

/* Call it when a connection shows the token, and before its socket is closed. */
void strangers_remove(Strangers *strangers, int socket);
