#include "support/memory.h"

#include "base/array.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#ifdef HELIO_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

bool memory_is_measurable(void)
{
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    return true;
#endif
}

void require_measurable_memory(void)
{
    if (!memory_is_measurable()) {
        print_message("memory cannot be measured under the sanitizer\n");
        skip();
    }
}

/* glibc counts as in use the freed blocks that a thread keeps: seven of each size up to 1,032
 * bytes, or 240 KB in all. They gather over hundreds of renders, which looks like a leak. */
static void fill_thread_cache(void)
{
    for (size_t size = 24; size <= 1032; size += 16) {
        void *volatile blocks[32];
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = malloc(size);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            free(blocks[i]);
    }
}

uint64_t allocated_bytes(void)
{
    fill_thread_cache();
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

typedef struct ProcessSize {
    uint64_t mapped, resident;
} ProcessSize;

static ProcessSize process_size(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    char *rest = line;
    const uint64_t mapped = strtoull(line, &rest, 10) * page;
    return (ProcessSize){mapped, strtoull(rest, NULL, 10) * page};
}

uint64_t resident_bytes(void)
{
    malloc_trim(0);
    return process_size().resident;
}

uint64_t gpu_bytes_in_use(void)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
#ifdef HELIO_HAS_CUDA
    if (test_device() == HELIO_DEVICE_CUDA)
        CHECK(cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess);
#endif
    return total_bytes - free_bytes;
}

MemoryLimit memory_limit_start(uint64_t bytes)
{
    MemoryLimit limit = {0};
    CHECK(getrlimit(RLIMIT_AS, &limit.before) == 0);
#ifdef HELIO_HAS_CUDA
    if (test_device() == HELIO_DEVICE_CUDA) {
        size_t free_bytes = 0;
        size_t total_bytes = 0;
        CHECK(cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess);
        CHECK(cudaMalloc(&limit.ballast, free_bytes - bytes) == cudaSuccess);
        return limit;
    }
#endif
    malloc_trim(0);
    const struct rlimit lower = {process_size().mapped + bytes, limit.before.rlim_max};
    CHECK(setrlimit(RLIMIT_AS, &lower) == 0);
    return limit;
}

void memory_limit_end(const MemoryLimit *limit)
{
#ifdef HELIO_HAS_CUDA
    if (limit->ballast)
        cudaFree(limit->ballast);
#endif
    CHECK(setrlimit(RLIMIT_AS, &limit->before) == 0);
}
