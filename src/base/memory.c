#include "base/memory.h"

#include "base/cgroup.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_LINE ((size_t)64)
#define HUGE_PAGE ((size_t)2 << 20)

__thread size_t memory_refused_bytes;

uint64_t memory_available(void)
{
    return cgroup_limit_memory((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE));
}

void memory_prefer_huge_pages(void *memory, size_t size)
{
    const size_t before_first = -(uintptr_t)memory & (HUGE_PAGE - 1);
    if (size >= before_first + HUGE_PAGE)
        madvise((char *)memory + before_first, size - before_first, MADV_HUGEPAGE);
}

void *memory_for_table(size_t count, size_t item_size)
{
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size))
        return NULL;
    const size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    void *memory = NULL;
    if (posix_memalign(&memory, alignment, size > 0 ? size : 1) != 0)
        return memory_note_if_refused(NULL, size);
    memory_prefer_huge_pages(memory, size);
    return memory;
}
