#include "name_set.h"

NameSet *name_set_find(NameSet *set, const char *name)
{
    NameSet *entry = NULL;
    HASH_FIND_STR(set, name, entry);
    return entry;
}

bool name_set_add(NameSet **set, const char *name, int value)
{
    if (name_set_find(*set, name))
        return true;
    const size_t length = strlen(name);
    NameSet *entry = malloc(sizeof *entry + length + 1);
    if (!entry)
        return false;
    entry->value = value;
    memcpy(entry->name, name, length + 1);
    HASH_ADD_KEYPTR(hh, *set, entry->name, length, entry);
    if (entry->hh.tbl) /* uthash clears this when it runs out of memory. */
        return true;
    free(entry);
    return false;
}

void name_set_free(NameSet **set)
{
    NameSet *entry = *set;
    HASH_CLEAR(hh, *set); /* This frees the table and leaves the entries linked. */
    for (NameSet *next = NULL; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
}
