#include "store.h"

#include "record.h"

json_t *store_read_record(const Store *store, const char *name, const char *file)
{
    return record_read(path_join(path_join(store->folder, name).text, file).text);
}
