#include "events.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/prctl.h>

static bool is_on;

/* If the parent has ended already, the first line finds its pipe closed. */
void events_start(void)
{
    is_on = true;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

void events_send(const char *kind, const char *format, ...)
{
    if (!is_on)
        return;
    va_list arguments;
    va_start(arguments, format);
    json_t *members = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    json_t *event = json_pack("{ss}", "event", kind);
    if (json_object_update(event, members) == 0) {
        json_dumpf(event, stdout, JSON_COMPACT | JSON_REAL_PRECISION(9));
        putchar('\n');
        fflush(stdout);
    }
    json_decref(members);
    json_decref(event);
}
