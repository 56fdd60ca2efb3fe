#include "base/process_lock.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
}

void process_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* Without this, a child that was forked while another thread held the mutex would wait for ever. */
static void guard_forks(void)
{
    pthread_atfork(take_mutex, process_unlock, process_unlock);
}

void process_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    take_mutex();
}
