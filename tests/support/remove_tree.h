/* Removing a temporary folder, for the tests and the fuzzer. */
#pragma once

#include <ftw.h>
#include <stdio.h>

static inline int remove_tree_entry(const char *path, const struct stat *status, int kind,
                                    struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

/* Links are removed, not followed. */
static inline void remove_tree(const char *folder)
{
    nftw(folder, remove_tree_entry, 16, FTW_DEPTH | FTW_PHYS);
}
