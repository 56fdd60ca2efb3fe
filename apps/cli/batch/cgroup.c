#include "cgroup.h"

#include "paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A version of control groups. */
typedef struct Hierarchy {
    const char *mark; /* What stands before the group in its line of /proc/self/cgroup. */
    const char *root, *limit_file;
} Hierarchy;

static const Hierarchy hierarchies[] = {
    {"0::", "/sys/fs/cgroup", "memory.max"},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"},
};

static uint64_t limit_by_file(const char *path, uint64_t bytes)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return bytes;
    char line[32];
    const uint64_t limit = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
    fclose(file);
    return limit > 0 && limit < bytes ? limit : bytes; /* "max" reads as 0. */
}

/* Slurm limits the job, some levels above the task. A container sees its own group as the root. */
static uint64_t limit_by_groups(const Hierarchy *hierarchy, char *group, uint64_t bytes)
{
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        const Path path = path_format("%s%s/%s", hierarchy->root, group, hierarchy->limit_file);
        bytes = limit_by_file(path.text, bytes);
    }
    return bytes;
}

uint64_t cgroup_limit_memory(uint64_t bytes)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return bytes;
    for (Path line; fgets(line.text, sizeof line.text, file);) {
        for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) {
            char *mark = strstr(line.text, hierarchies[i].mark);
            if (mark)
                bytes = limit_by_groups(&hierarchies[i], mark + strlen(hierarchies[i].mark), bytes);
        }
    }
    fclose(file);
    return bytes;
}
