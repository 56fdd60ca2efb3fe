#include "ranks.h"

#include <mpi.h>
#include <unistd.h>

#define POLL_MICROSECONDS 200

Ranks ranks_start(void)
{
    int thread_level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &thread_level);
    Ranks ranks = {0};
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.size);
    return ranks;
}

/* This sleeps between polls, since MPI's own wait spins and would take a core from busy ranks. */
static void find_largest_asleep(int *values, int count)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    for (int is_done = 0; !is_done; usleep(POLL_MICROSECONDS))
        MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* A barrier that every rank enters, either before a sum or when it is about to exit. */
static void barrier(Ranks *ranks, bool leaves, ExitCode code)
{
    int news[3] = {leaves, (int)code, code == EXIT_OK ? -ranks->size : -ranks->rank};
    find_largest_asleep(news, 3);
    ranks->has_ended = news[0];
    ranks->code = (ExitCode)news[1];
    ranks->first_failed = -news[2];
}

static bool sum_over_ranks(void *user, uint64_t *values, size_t count)
{
    Ranks *ranks = user;
    barrier(ranks, false, EXIT_OK);
    return !ranks->has_ended && MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T,
                                              MPI_SUM, MPI_COMM_WORLD) == MPI_SUCCESS;
}

HelioTeam ranks_team(Ranks *ranks)
{
    return (HelioTeam){(uint32_t)ranks->rank, (uint32_t)ranks->size, sum_over_ranks, ranks};
}

ExitCode ranks_finish(Ranks *ranks, ExitCode own)
{
    if (!ranks->has_ended)
        barrier(ranks, true, own);
    return ranks->code == EXIT_OK ? own : ranks->code;
}
