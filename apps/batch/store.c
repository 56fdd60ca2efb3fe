#include "store.h"

#include "escape.h"
#include "record.h"

#include <string.h>
#include <unistd.h>

static HelioPath path_of(const Store *store, const char *name, const char *file)
{
    return path_join(path_join(store->folder, name).text, file);
}

json_t *store_read_record(const Store *store, const char *name, const char *file)
{
    json_t *record = packer_read_record(&store->packer, name, strcmp(file, FOLDER_MARKER) == 0);
    return record ? record : record_read(path_of(store, name, file).text);
}

bool store_has_file(const Store *store, const char *key, const char *file)
{
    return access(path_of(store, unescape_text(key).text, file).text, F_OK) == 0;
}

bool store_may_have_finished(const Store *store, const char *key)
{
    const Packer *packer = &store->packer;
    return packer->is_packing ? !packer->is_alone || packer_has(packer, key)
                              : store_has_file(store, key, FOLDER_MARKER);
}
