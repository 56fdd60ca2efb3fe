#include "lane_limits.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define PROVING_ASSETS 20U

/* Shared with the render process, which marks the devices that ran short. */
static atomic_bool *ran_short;
static uint32_t halvings[MAX_DEVICES];
static atomic_uint finished_assets[MAX_DEVICES];

bool lane_limits_prepare(void)
{
    if (!ran_short) {
        void *page = mmap(NULL, MAX_DEVICES * sizeof *ran_short, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED)
            return false;
        ran_short = page;
    }
    for (uint32_t device = 0; device < MAX_DEVICES; device++)
        halvings[device] += atomic_exchange(&ran_short[device], false) && lane_limit(device) > 0;
    return true;
}

uint32_t lane_limit(uint32_t device)
{
    return GPU_LANES >> halvings[device];
}

void lane_limits_note_result(uint32_t device, const Order *order, const Message *result)
{
    if (result->kind == MESSAGE_RENDERED)
        finished_assets[device]++;
    else if (result->error.status == HELIO_OUT_OF_MEMORY && !order->is_retry &&
             finished_assets[device] < PROVING_ASSETS)
        ran_short[device] = true;
}
