/* libFuzzer's entry points. $HELIO_FUZZ_TARGET chooses the target; without it, they are listed. */
#include "fuzz/fuzz.h"
#include "fuzz/json_mutator.h"
#include "support/remove_tree.h"

#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

/* For one input. libFuzzer's own limit is in wall time, which a busy machine would trip. */
#define MAX_CPU_SECONDS 10

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const FuzzTarget *target;
static const char *input_path;
static char *folder;

void fuzz_fail(const char *condition, const char *file, int line)
{
    char message[512];
    snprintf(message, sizeof message, "SUMMARY: %s:%d: %s is false", file, line, condition);
    __sanitizer_report_error_summary(message); /* stderr is closed, to hush the parsers. */
    abort();
}

const char *fuzz_folder(void)
{
    return folder;
}

const char *fuzz_path(const char *name)
{
    char *path = NULL;
    REQUIRE(asprintf(&path, "%s/%s", folder, name) > 0);
    return path;
}

void fuzz_write(const char *path, const void *data, size_t size)
{
    remove(path); /* Emptying a file instead makes ext4 flush it. */
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void remove_folder(void)
{
    remove_tree(folder);
}

static void fail_for_time(int signal_number)
{
    (void)signal_number;
    fuzz_fail("seconds < MAX_CPU_SECONDS", __FILE__, __LINE__);
}

static void limit_cpu_time(time_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    const char *name = getenv("HELIO_FUZZ_TARGET");
    if (!name) {
        for (target = fuzz_targets; target->name; target++)
            printf("%s %s\n", target->name, target->sources);
        exit(EXIT_SUCCESS);
    }
    for (target = fuzz_targets; target->name && strcmp(target->name, name) != 0;)
        target++;
    REQUIRE(target->name);
    const char *temporary = getenv("TMPDIR");
    REQUIRE(asprintf(&folder, "%s/heliograph-fuzz-XXXXXX", temporary ? temporary : "/tmp") > 0);
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    input_path = fuzz_path(target->file_name);
    json_mutator_read_words(getenv("HELIO_FUZZ_WORDS"));
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = fail_for_time}, NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write(input_path, data, size);
    limit_cpu_time(MAX_CPU_SECONDS);
    target->run((FuzzInput){data, size, input_path});
    limit_cpu_time(0);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const bool keeps_syntax = target->is_json && seed % 4 != 0;
    const size_t new_size = keeps_syntax ? json_mutate(data, size, capacity, seed) : 0;
    return new_size > 0 ? new_size : LLVMFuzzerMutate(data, size, capacity);
}
