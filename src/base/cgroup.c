#include "base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROOT "/sys/fs/cgroup"

/* Where one version of control groups keeps a limit. */
typedef struct Hierarchy {
    const char *mark; /* The text before the group's path in /proc/self/cgroup. */
    const char *root;
    const char *limit_file;
    const char *period_file; /* Unless NULL, the limit is divided by the last number in this. */
} Hierarchy;

/* Reads the first and last numbers of a file's line. "max", -1 and a missing file read as 0. */
static void read_numbers(const char *root, const char *group, const char *name, uint64_t out[2])
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    char line[64] = "";
    FILE *file = fopen(path, "re");
    if (file && (!fgets(line, sizeof line, file) || line[0] == '-'))
        line[0] = '\0';
    if (file)
        fclose(file);
    const char *space = strchr(line, ' ');
    out[0] = strtoull(line, NULL, 10);
    out[1] = strtoull(space ? space : line, NULL, 10);
}

static uint64_t limit_of_group(const Hierarchy *hierarchy, const char *group)
{
    uint64_t limit[2];
    uint64_t period[2] = {1, 1};
    read_numbers(hierarchy->root, group, hierarchy->limit_file, limit);
    if (limit[0] > 0 && hierarchy->period_file)
        read_numbers(hierarchy->root, group, hierarchy->period_file, period);
    return limit[0] > 0 && period[1] > 0 ? (limit[0] - 1) / period[1] + 1 : UINT64_MAX;
}

/* Takes the least limit of the group and its ancestors, because Slurm limits the job, some levels
 * above the task. A container sees its own group as the root. */
static uint64_t limit_by_groups(const Hierarchy *hierarchy, char *group, uint64_t least)
{
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        const uint64_t limit = limit_of_group(hierarchy, group);
        least = limit < least ? limit : least;
    }
    return least;
}

/* The list ends with an empty entry. */
static uint64_t limit_by_hierarchies(const Hierarchy *hierarchies, uint64_t least)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        for (const Hierarchy *hierarchy = hierarchies; hierarchy->mark; hierarchy++) {
            char *mark = strstr(line, hierarchy->mark);
            if (mark)
                least = limit_by_groups(hierarchy, mark + strlen(hierarchy->mark), least);
        }
    }
    fclose(file);
    return least;
}

uint64_t cgroup_limit_memory(uint64_t bytes)
{
    static const Hierarchy hierarchies[] = {
        {"0::", ROOT, "memory.max", NULL},
        {":memory:", ROOT "/memory", "memory.limit_in_bytes", NULL},
        {0},
    };
    return limit_by_hierarchies(hierarchies, bytes);
}

uint32_t cgroup_limit_cores(uint32_t cores)
{
    static const Hierarchy hierarchies[] = {
        {"0::", ROOT, "cpu.max", "cpu.max"},
        {":cpu:", ROOT "/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"},
        {":cpu,cpuacct:", ROOT "/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"},
        {0},
    };
    return (uint32_t)limit_by_hierarchies(hierarchies, cores);
}
