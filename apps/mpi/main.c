/* heliograph-mpi, which splits a picture's samples or a batch's assets over the ranks of a job. */
#include "arguments.h"
#include "commands.h"
#include "paths.h"
#include "placement.h"
#include "program.h"
#include "ranks.h"
#include "report.h"

#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_ADDED_WORDS = 4,
};

typedef struct AddedWords {
    HelioPath words[MOST_ADDED_WORDS];
    size_t count;
} AddedWords;

static Ranks ranks;
static RankPlacement placement;

/* ---- Messages ------------------------------------------------------------------------------ */

/* Only rank 0 prints. Other ranks buffer their messages, and show them if they failed first. */
static FILE *real_stderr;
static char *held_text;
static size_t held_size;

static void hold_messages(void)
{
    FILE *held = open_memstream(&held_text, &held_size);
    if (held && freopen("/dev/null", "w", stdout)) {
        real_stderr = stderr;
        stderr = held;
    }
}

static void stop_holding_messages(bool shows_them)
{
    if (!real_stderr)
        return;
    fclose(stderr);
    stderr = real_stderr;
    real_stderr = NULL;
    if (shows_them && held_size > 0)
        fprintf(stderr, "heliograph: rank %d says:\n%s", ranks.rank, held_text);
    free(held_text);
}

/* ---- This rank's part ---------------------------------------------------------------------- */

/* Each rank writes its own stats file, named after its shard, so that none is overwritten. */
static HelioPath stats_word(const char *path, uintmax_t index, uintmax_t count)
{
    struct stat status;
    if (ranks.size == 1 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return path_format("--stats=%s", path);
    const HelioPath part = path_format("%ju-of-%ju", index, count);
    return path_format("--stats=%s", path_with_part(path, part.text).text);
}

/* The ranks split the shard that was asked for, so a job array may itself use MPI. */
static void add_batch_words(const Request *request, AddedWords *added)
{
    const Shard whole = request->batch.shard;
    const uintmax_t index = whole.index + whole.count * (uintmax_t)ranks.rank;
    const uintmax_t count = whole.count * (uintmax_t)ranks.size;
    added->words[added->count++] = path_format("--shard=%ju/%ju", index, count);
    if (request->stats_path)
        added->words[added->count++] = stats_word(request->stats_path, index, count);
}

static AddedWords words_for_this_rank(const Request *request)
{
    const HelioDeviceOptions device =
        placement_choose_device(&placement, request->settings.render.device);
    AddedWords added = {.count = 0};
    added.words[added.count++] = path_format("--threads=%u", device.thread_count);
    if (device.kind == HELIO_DEVICE_CUDA)
        added.words[added.count++] = path_format("--device=cuda:%u", device.index);
    if (request->command == &batch_command)
        add_batch_words(request, &added);
    return added;
}

/* The command's name and words, with `added` as its last options, which win. Free the list. */
static char **join_words(const Request *request, AddedWords *added)
{
    char **words = calloc(request->word_count + MOST_ADDED_WORDS + 2, sizeof *words);
    if (!words)
        return NULL;
    char **next = words;
    *next++ = (char *)request->command->name;
    char **own = request->words;
    while (*own && strcmp(*own, "--") != 0)
        *next++ = *own++;
    for (size_t i = 0; i < added->count; i++)
        *next++ = added->words[i].text;
    while (*own)
        *next++ = *own++;
    return words;
}

/* A batch forks, which is unsafe once MPI or CUDA has started, so it runs as a separate program. */
static ExitCode run_batch_apart(const Request *request)
{
    stop_holding_messages(false);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        _exit((int)program_hand_over("heliograph", request, "keep the two programs together"));
    }
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
        report_error("cannot run the batch: %s", strerror(errno));
        return EXIT_FAILED;
    }
    if (WIFEXITED(status))
        return (ExitCode)WEXITSTATUS(status);
    report_error("rank %d's batch was ended: %s", ranks.rank, strsignal(WTERMSIG(status)));
    return EXIT_FAILED;
}

static ExitCode run_this_ranks_part(const Request *request)
{
    const bool is_batch = request->command == &batch_command;
    if (!is_batch && request->command != &render_command) {
        report_error("heliograph-mpi takes render or batch; use heliograph for %s",
                     request->command->name);
        return EXIT_WRONG_CALL;
    }
    AddedWords added = words_for_this_rank(request);
    char **words = join_words(request, &added);
    if (!words)
        return report_out_of_memory();
    Request own;
    ExitCode code = EXIT_WRONG_CALL;
    if (arguments_parse(words, &own)) {
        own.settings.render.team = ranks_team(&ranks);
        code = is_batch ? run_batch_apart(&own) : run_render(&own);
    }
    arguments_free(&own);
    free((void *)words);
    return code;
}

int main(int argc, char **argv)
{
    ranks = ranks_start();
    placement = placement_find();
    if (ranks.rank > 0)
        hold_messages();
    const ExitCode code = ranks_finish(&ranks, program_run(argc, argv, run_this_ranks_part));
    /* This comes before MPI_Finalize, as the launcher may kill every rank once one has exited. */
    stop_holding_messages(ranks.first_failed == ranks.rank);
    MPI_Finalize();
    return (int)code;
}
