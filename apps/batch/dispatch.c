#include "dispatch.h"

#include "lane_limits.h"

#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
static pthread_cond_t has_order = PTHREAD_COND_INITIALIZER;
static Inbox *inboxes; /* In the order in which they were added. */
static uint32_t orders_in_hand[MAX_DEVICES];
static uint64_t orders_given[MAX_DEVICES]; /* Without retries. */

void dispatch_add(Inbox *inbox)
{
    pthread_mutex_lock(&lock);
    Inbox **end = &inboxes;
    while (*end)
        end = &(*end)->next;
    *end = inbox;
    pthread_cond_signal(&has_room);
    pthread_mutex_unlock(&lock);
}

void dispatch_wait(const Inbox *inbox)
{
    pthread_mutex_lock(&lock);
    while (!inbox->is_full)
        pthread_cond_wait(&has_order, &lock);
    pthread_mutex_unlock(&lock);
}

void dispatch_finish(Inbox *inbox)
{
    close(inbox->pack);
    pthread_mutex_lock(&lock);
    inbox->is_full = false;
    orders_in_hand[inbox->device]--;
    pthread_cond_signal(&has_room);
    pthread_mutex_unlock(&lock);
}

/* Of two that are equally busy, the one with more lanes has less often run out of memory. A retry
 * is alone, so any order that still counts as in hand has in fact ended. */
static bool is_better(uint32_t device, uint32_t other, const Order *order)
{
    if (!order->is_retry && orders_in_hand[device] != orders_in_hand[other])
        return orders_in_hand[device] < orders_in_hand[other];
    if (lane_limit(device) != lane_limit(other))
        return lane_limit(device) > lane_limit(other);
    return orders_given[device] < orders_given[other];
}

/* An empty inbox of the device that has the fewest orders; or NULL. */
static Inbox *least_busy_inbox(const Order *order)
{
    Inbox *best = NULL;
    for (Inbox *inbox = inboxes; inbox; inbox = inbox->next)
        if (!inbox->is_full && (!best || is_better(inbox->device, best->device, order)))
            best = inbox;
    return best;
}

void *dispatch_run(void *unused)
{
    (void)unused;
    Order order;
    for (int pack = -1; order_receive(&order, &pack);) {
        pthread_mutex_lock(&lock);
        Inbox *inbox = NULL;
        while (!(inbox = least_busy_inbox(&order)))
            pthread_cond_wait(&has_room, &lock);
        inbox->order = order;
        inbox->pack = pack;
        inbox->is_full = true;
        orders_in_hand[inbox->device]++;
        orders_given[inbox->device] += !order.is_retry;
        pthread_cond_broadcast(&has_order);
        pthread_mutex_unlock(&lock);
    }
    _exit(EXIT_OK);
}
