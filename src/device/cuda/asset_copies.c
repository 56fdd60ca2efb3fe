#include "device/cuda/asset_copies.h"

#include "device/cuda/cuda_device.h"

/* ---- Textures ------------------------------------------------------------------------------ */

static int compare_tables(const void *first, const void *second)
{
    const uint64_t a = ((const TextureTable *)first)->set.key;
    const uint64_t b = ((const TextureTable *)second)->set.key;
    return (a > b) - (a < b);
}

static const TextureTable *find_table(const AssetCopies *copies, TextureSet set)
{
    const TextureTable wanted = {.set = set};
    return copies->tables.count == 0 ? NULL
                                     : bsearch(&wanted, copies->tables.items, copies->tables.count,
                                               sizeof wanted, compare_tables);
}

/* Lists the film's different tables, and tells the atlas of their images. False without memory. */
static bool list_tables(AssetCopies *copies, const CompiledScene *film, size_t *texture_count)
{
    const size_t count = film_world_count(film) + 1;
    if (!array_reserve(&copies->tables, count))
        return false;
    TextureTable *tables = copies->tables.items;
    for (size_t i = 0; i < count; i++)
        tables[i] = (TextureTable){film_textures(film, i), 0};
    qsort(tables, count, sizeof *tables, compare_tables);
    copies->tables.count = 0;
    atlas_begin_update(&copies->atlas);
    for (size_t i = 0; i < count; i++) {
        const TextureSet set = tables[i].set;
        if (i + 1 < count && tables[i + 1].set.key == set.key)
            continue;
        tables[copies->tables.count++] = (TextureTable){set, *texture_count};
        *texture_count += set.count;
        for (size_t k = 0; k < set.count; k++) {
            if (set.textures[k].texels.memory &&
                !atlas_want(&copies->atlas, set.image_keys[k], &set.textures[k]))
                return false;
        }
    }
    return true;
}

static bool upload_tables(CudaDevice *gpu, size_t texture_count, HelioError *error)
{
    AssetCopies *copies = &gpu->assets;
    KernelTexture *all = memory_for_table(texture_count, sizeof *all);
    if (!all)
        return error_out_of_memory(error);
    for (size_t i = 0; i < copies->tables.count; i++) {
        const TextureTable *table = &copies->tables.items[i];
        const TextureSet *set = &table->set;
        for (size_t k = 0; k < set->count; k++) {
            all[table->first + k] = set->textures[k];
            if (set->textures[k].texels.memory)
                all[table->first + k].texels = atlas_corner(&copies->atlas, set->image_keys[k]);
        }
    }
    const bool ok =
        cuda_store(&gpu->base, &copies->textures, all, texture_count * sizeof *all, error);
    free(all);
    return ok;
}

/* Images may move when one is added, and tables are small. So if one is missing, all are remade. */
static bool update_textures(CudaDevice *gpu, const CompiledScene *film, HelioError *error)
{
    AssetCopies *copies = &gpu->assets;
    bool has_all = true;
    for (size_t i = 0; has_all && i <= film_world_count(film); i++) {
        const TextureSet set = film_textures(film, i);
        has_all = set.count == 0 || find_table(copies, set);
    }
    if (has_all)
        return true;
    size_t texture_count = 0;
    const bool ok = (list_tables(copies, film, &texture_count) || error_out_of_memory(error)) &&
                    atlas_finish_update(gpu, &copies->atlas, error) &&
                    upload_tables(gpu, texture_count, error);
    if (!ok)
        copies->tables.count = 0;
    return ok;
}

/* ---- Environment maps ---------------------------------------------------------------------- */

static void release_map(CudaDevice *gpu, MapCopy *copy)
{
    cuda_release(&gpu->base, &copy->texels);
    cuda_release(&gpu->base, &copy->rows);
    cuda_release(&gpu->base, &copy->columns);
}

static MapCopy *find_map(const AssetCopies *copies, uint64_t key)
{
    for (size_t i = 0; i < copies->maps.count; i++) {
        if (copies->maps.items[i].key == key)
            return &copies->maps.items[i];
    }
    return NULL;
}

/* An idle copy that the host has dropped, or the oldest if they take more than `budget`; or NULL.
 */
static MapCopy *choose_surplus_copy(const AssetCopies *copies, const Assets *assets,
                                    uint64_t budget)
{
    MapCopy *oldest = NULL;
    uint64_t bytes = 0;
    for (size_t i = 0; i < copies->maps.count; i++) {
        MapCopy *copy = &copies->maps.items[i];
        const EnvironmentMap *map = environment_store_find(&assets->environments, copy->key);
        if (!map)
            return copy;
        if (map->last_render == assets->render)
            continue;
        bytes += environment_map_bytes(map);
        if (!oldest || copy->last_render < oldest->last_render)
            oldest = copy;
    }
    return bytes > budget ? oldest : NULL;
}

/* Returns the last of them, so that its memory can be reused: freeing any stalls the GPU. */
static MapCopy remove_surplus_copies(CudaDevice *gpu, const Assets *assets, uint64_t budget)
{
    AssetCopies *copies = &gpu->assets;
    MapCopy last = {0};
    for (MapCopy *copy = NULL; (copy = choose_surplus_copy(copies, assets, budget));) {
        release_map(gpu, &last);
        last = *copy;
        *copy = copies->maps.items[--copies->maps.count];
    }
    return last;
}

static bool add_map(CudaDevice *gpu, const Assets *assets, const EnvironmentMap *map,
                    uint64_t budget, HelioError *error)
{
    const HelioImage *image = &map->source->image;
    MapCopy copy = remove_surplus_copies(gpu, assets, budget);
    copy.key = map->key;
    const size_t size = (size_t)image->width * image->height * sizeof(Vec4);
    if (copy.texels.size != size)
        release_map(gpu, &copy);
    const bool ok =
        cuda_store(&gpu->base, &copy.texels, image->pixels, size, error) &&
        cuda_store(&gpu->base, &copy.rows, map->rows.data, map->rows.size, error) &&
        cuda_store(&gpu->base, &copy.columns, map->columns.data, map->columns.size, error) &&
        (array_push(&gpu->assets.maps, copy) || error_out_of_memory(error));
    if (!ok)
        release_map(gpu, &copy);
    return ok;
}

static bool update_maps(CudaDevice *gpu, const Assets *assets, HelioError *error)
{
    AssetCopies *copies = &gpu->assets;
    const uint64_t budget = gpu->base.info.memory_bytes / IDLE_MAP_SHARE_DIVISOR;
    for (size_t i = 0; i < copies->maps.count; i++)
        copies->maps.items[i].host_rows = NULL;
    for (size_t i = 0; i < assets->environments.maps.count; i++) {
        const EnvironmentMap *map = &assets->environments.maps.items[i];
        if (map->last_render != assets->render)
            continue;
        HelioError first;
        if (!find_map(copies, map->key) && !add_map(gpu, assets, map, budget, &first)) {
            if (first.status != HELIO_OUT_OF_MEMORY)
                return error_set(error, first.status, "%s", first.message);
            if (!add_map(gpu, assets, map, 0, error))
                return false;
        }
        MapCopy *copy = find_map(copies, map->key);
        copy->last_render = assets->render;
        copy->host_rows = map->rows.data;
    }
    return true;
}

/* ---- Both ---------------------------------------------------------------------------------- */

bool cuda_update_assets(CudaDevice *gpu, const CompiledScene *film, HelioError *error)
{
    return update_textures(gpu, film, error) && update_maps(gpu, film->assets, error);
}

void cuda_bind_assets(const CudaDevice *gpu, TextureSet textures, KernelScene *kernel)
{
    const AssetCopies *copies = &gpu->assets;
    kernel->atlas = copies->atlas.image.object;
    kernel->textures = NULL;
    if (textures.count > 0)
        kernel->textures =
            (const KernelTexture *)copies->textures.address + find_table(copies, textures)->first;
    KernelEnvironment *sky = &kernel->environment;
    for (size_t i = 0; sky->rows && i < copies->maps.count; i++) {
        const MapCopy *copy = &copies->maps.items[i];
        if (copy->host_rows == sky->rows) {
            sky->texels.memory = copy->texels.address;
            sky->rows = copy->rows.address;
            sky->columns = copy->columns.address;
            break;
        }
    }
}

void cuda_release_assets(CudaDevice *gpu)
{
    AssetCopies *copies = &gpu->assets;
    atlas_release(gpu, &copies->atlas);
    array_free(&copies->tables);
    cuda_release(&gpu->base, &copies->textures);
    for (size_t i = 0; i < copies->maps.count; i++)
        release_map(gpu, &copies->maps.items[i]);
    array_free(&copies->maps);
}
