#include "placement.h"

#include <mpi.h>
#include <sched.h>

/* The count includes this rank. A launcher may give each rank its own cores, or share them all. */
static uint32_t count_ranks_on_these_cores(MPI_Comm machine)
{
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_size(machine, &size);
    cpu_set_t own;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    uint32_t count = 0;
    for (int other = 0; other < size; other++) {
        cpu_set_t shared = own;
        MPI_Bcast(&shared, sizeof shared, MPI_BYTE, other, machine);
        CPU_AND(&shared, &shared, &own);
        count += other == rank || CPU_COUNT(&shared) > 0;
    }
    return count;
}

RankPlacement placement_find(void)
{
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    int local_rank = 0;
    MPI_Comm_rank(machine, &local_rank);
    const uint32_t sharers = count_ranks_on_these_cores(machine);
    MPI_Comm_free(&machine);
    const uint32_t cores = helio_available_cores();
    return (RankPlacement){(uint32_t)local_rank,
                           sharers > 1 ? (cores + sharers - 1) / sharers : cores};
}

HelioDeviceOptions placement_choose_device(const RankPlacement *placement,
                                           HelioDeviceOptions wanted)
{
    if (wanted.thread_count == 0)
        wanted.thread_count = placement->cores;
    const uint32_t gpus = wanted.kind == HELIO_DEVICE_CPU ? 0 : helio_cuda_device_count(NULL);
    if (wanted.index < gpus) {
        wanted.kind = HELIO_DEVICE_CUDA;
        wanted.index = (wanted.index + placement->local_rank) % gpus;
    }
    return wanted;
}
