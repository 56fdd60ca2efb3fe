#include "stopping.h"

#include "monotonic.h"

#include <signal.h>
#include <stdatomic.h>

/* `timeout` signals a process and then its group, so two signals this close count as one. */
#define ECHO_SECONDS 0.2

static atomic_int first_signal;
static _Atomic double first_seconds;

static void die_of(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void note_signal(int number)
{
    if (first_signal == 0) {
        first_seconds = monotonic_seconds();
        first_signal = number;
    } else if (number == SIGINT && monotonic_seconds() - first_seconds > ECHO_SECONDS) {
        die_of(number);
    }
}

void stopping_catch_signals(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool stopping_is_asked(void)
{
    return first_signal != 0;
}

int stopping_agree(const HelioTeam *team)
{
    const int own = first_signal;
    uint64_t counts[2] = {own == SIGINT, own == SIGTERM};
    if (team->size > 1 && !team->sum(team->user, counts, 2))
        return own;
    if (counts[0] > 0)
        return SIGINT;
    return counts[1] > 0 ? SIGTERM : 0;
}

void stopping_pass_on(void)
{
    if (first_signal != 0)
        die_of(first_signal);
}
