#include "compile/worlds.h"

#include "base/hash.h"

#define TABLE_ALIGNMENT 64U

TextureSet film_textures(const CompiledScene *film, size_t world)
{
    if (world == film_world_count(film))
        return (TextureSet){film->textures_key, film->buffers[BUFFER_TEXTURES].data,
                            film->buffers[BUFFER_IMAGE_KEYS].data, compiled_texture_count(film)};
    const World *own = &film->worlds->list.items[world];
    const char *block = film->worlds->block.items;
    return (TextureSet){own->textures_key,
                        (const KernelTexture *)(block + own->tables.starts[BUFFER_TEXTURES]),
                        (const uint64_t *)(block + own->tables.starts[BUFFER_IMAGE_KEYS]),
                        own->tables.sizes[BUFFER_TEXTURES] / sizeof(KernelTexture)};
}

void worlds_clear(Worlds *worlds)
{
    worlds->kernels.count = worlds->list.count = worlds->block.count = 0;
    if (worlds->block.capacity > MOST_SPARE_WORLD_BYTES)
        array_free(&worlds->block);
    map_free(&worlds->table_starts);
    map_free(&worlds->numbers);
}

void worlds_free(Worlds *worlds)
{
    worlds_clear(worlds);
    array_free(&worlds->kernels);
    array_free(&worlds->list);
    array_free(&worlds->block);
}

/* Puts the bytes at the end of the block. */
static bool extend_block(Worlds *worlds, const void *data, size_t size)
{
    const size_t start = worlds->block.count;
    const size_t padding = -size % TABLE_ALIGNMENT;
    if (size == 0)
        return true;
    if (!array_reserve(&worlds->block, start + size + padding))
        return false;
    memcpy(worlds->block.items + start, data, size);
    memset(worlds->block.items + start + size, 0, padding);
    worlds->block.count += size + padding;
    return true;
}

/* A texture ends in padding, which may hold anything, so only its members are hashed. */
static uint64_t hash_table(const CompiledScene *compiled, BufferName name)
{
    const Buffer *table = &compiled->buffers[name];
    if (name != BUFFER_TEXTURES)
        return hash_bytes(0, table->data, table->size);
    const KernelTexture *textures = table->data;
    uint64_t hash = 0;
    for (size_t i = 0; i < compiled_texture_count(compiled); i++)
        hash = hash_bytes(hash, &textures[i], offsetof(KernelTexture, brightest) + sizeof(float));
    return hash;
}

static bool store_table(Worlds *worlds, const CompiledScene *compiled, BufferName name,
                        size_t *start)
{
    const Buffer *table = &compiled->buffers[name];
    const uint64_t key[] = {hash_table(compiled, name), table->size};
    const size_t *known = map_find_bytes(&worlds->table_starts, (const char *)key, sizeof key);
    *start = known ? *known : worlds->block.count;
    return known || (extend_block(worlds, table->data, table->size) &&
                     map_set_bytes(&worlds->table_starts, (const char *)key, sizeof key, *start));
}

bool worlds_store_tables(Worlds *worlds, const CompiledScene *compiled, BufferName first,
                         WorldTables *tables)
{
    for (int i = first; i < FIRST_FILM_BUFFER; i++) {
        tables->starts[i] = 0;
        tables->sizes[i] = compiled->buffers[i].size;
        if (tables->sizes[i] > 0 && !store_table(worlds, compiled, i, &tables->starts[i]))
            return false;
    }
    return true;
}

static bool push_world(Worlds *worlds, const KernelScene *kernel, const World *world)
{
    return array_reserve(&worlds->list, worlds->list.count + 1) &&
           array_push(&worlds->kernels, *kernel) && array_push(&worlds->list, *world);
}

bool worlds_add(Worlds *worlds, const KernelScene *kernel, const World *world, uint32_t *number)
{
    KernelScene unbound = *kernel;
    kernel_scene_bind(&unbound, (void *[BUFFER_COUNT]){NULL});
    shared_bind_like(&unbound, &(KernelScene){0});
    uint64_t key = hash_bytes(0, &unbound, sizeof unbound);
    key = hash_bytes(key, &world->tables, sizeof world->tables);
    key = hash_bytes(key, &world->textures_key, sizeof world->textures_key);
    key = hash_bytes(key, &world->traits, sizeof world->traits);
    const size_t *known = map_find_bytes(&worlds->numbers, (const char *)&key, sizeof key);
    *number = (uint32_t)(known ? *known : worlds->list.count);
    return known || (push_world(worlds, &unbound, world) &&
                     map_set_bytes(&worlds->numbers, (const char *)&key, sizeof key, *number));
}

bool worlds_append(Worlds *worlds, const Worlds *more)
{
    const size_t shift = worlds->block.count;
    bool ok = extend_block(worlds, more->block.items, more->block.count);
    for (size_t i = 0; ok && i < more->list.count; i++) {
        World world = more->list.items[i];
        for (int table = 0; table < FIRST_FILM_BUFFER; table++)
            world.tables.starts[table] += shift;
        ok = push_world(worlds, &more->kernels.items[i], &world);
    }
    return ok;
}

static void share_with_film(KernelScene *world, const KernelScene *film)
{
    shared_bind_like(world, film);
    world->tables = film->tables;
    world->views = film->views;
    world->view_count = film->view_count;
    world->camera_steps = film->camera_steps;
    world->view_flows = film->view_flows;
    world->features |= film->features & FEATURE_CLIPPING;
    world->unclipped = film->unclipped;
}

void worlds_bind(Worlds *worlds, char *block, KernelScene *film)
{
    for (size_t i = 0; i < worlds->list.count; i++) {
        const WorldTables *tables = &worlds->list.items[i].tables;
        KernelScene *world = &worlds->kernels.items[i];
        void *addresses[BUFFER_COUNT] = {NULL};
        for (int table = FIRST_WORLD_BUFFER; table < FIRST_FILM_BUFFER; table++)
            addresses[table] = tables->sizes[table] > 0 ? block + tables->starts[table] : NULL;
        kernel_scene_bind(world, addresses);
        share_with_film(world, film);
        film->has_panes |= world->has_panes;
        film->has_alpha |= world->has_alpha;
    }
}

void worlds_attach_film(Worlds *worlds, const KernelScene *film)
{
    for (size_t i = 0; i < worlds->list.count; i++) {
        const WorldTraits *traits = &worlds->list.items[i].traits;
        KernelScene *world = &worlds->kernels.items[i];
        const float scale = world->film.scale;
        world->film = film->film;
        world->film.scale = scale;
        if (!traits->has_glass) {
            world->film.through_glass = NULL;
            world->film.glass_shadow = NULL;
        }
        if (!traits->has_unlit_material)
            world->film.unlit = NULL;
        world->first_hits = film->first_hits;
    }
}
