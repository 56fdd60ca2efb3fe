/* A new image goes on a shelf if there is room, and otherwise into the slot of an image that is no
 * longer needed. Failing that, the images that are worth keeping are packed into a new array. So
 * the array grows for what is in use or keeps coming back, and never for images that are passing.
 */
#include "device/cuda/atlas.h"

#include "device/cuda/cuda_device.h"

/* The limits of a two-dimensional texture, on every supported GPU. The widest float image just
 * fits. */
#define MAX_ATLAS_WIDTH 131072U
#define MAX_ATLAS_HEIGHT 65536U

#define MOST_ENTRY_AGE 4096 /* An entry that is unused for longer is forgotten. */
/* Images that keep coming back may take this part of the GPU's memory while they are not in use. */
#define IDLE_SHARE_DIVISOR 16
/* An array that has been outgrown gets spare rows, for this part of its height. */
#define SPARE_ROWS_DIVISOR 4

/* An image that needs a slot, and the one that it had in the former array. */
typedef struct Move {
    AtlasEntry *entry;
    AtlasSlot from;
} Move;

typedef struct MoveList {
    Move *items; /* With room for every entry. */
    size_t count;
} MoveList;

static size_t entry_words(const AtlasEntry *entry)
{
    return (size_t)entry->width * entry->height;
}

static size_t slot_words(const AtlasSlot *slot)
{
    return (size_t)slot->width * slot->height;
}

/* ---- The entries --------------------------------------------------------------------------- */

/* The index of the first entry whose key is not below this one. */
static size_t find_entry(const Atlas *atlas, uint64_t key)
{
    size_t begin = 0;
    for (size_t end = atlas->entries.count; begin < end;) {
        const size_t middle = begin + (end - begin) / 2;
        if (atlas->entries.items[middle].key < key)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

void atlas_begin_update(Atlas *atlas)
{
    atlas->now = ++atlas->clock;
}

bool atlas_want(Atlas *atlas, uint64_t key, const KernelTexture *texture)
{
    const size_t index = find_entry(atlas, key);
    if (index == atlas->entries.count || atlas->entries.items[index].key != key) {
        if (!array_reserve(&atlas->entries, atlas->entries.count + 1))
            return false;
        AtlasEntry *gap = &atlas->entries.items[index];
        memmove(gap + 1, gap, (atlas->entries.count++ - index) * sizeof *gap);
        *gap =
            (AtlasEntry){key, atlas->now, .width = (uint32_t)texture->width * texture->texel_words,
                         .height = (uint32_t)texture->height};
        atlas->clock++;
    }
    AtlasEntry *entry = &atlas->entries.items[index];
    entry->has_returned |= entry->last_use != atlas->now && entry->slot.width == 0;
    entry->last_use = atlas->now;
    entry->texels = texture->texels.memory;
    return true;
}

Texels atlas_corner(const Atlas *atlas, uint64_t key)
{
    const AtlasSlot *slot = &atlas->entries.items[find_entry(atlas, key)].slot;
    return (Texels){.corner = {(int32_t)slot->x, (int32_t)slot->y}};
}

static void forget_old_entries(Atlas *atlas)
{
    size_t kept = 0;
    for (size_t i = 0; i < atlas->entries.count; i++) {
        if (atlas->now - atlas->entries.items[i].last_use <= MOST_ENTRY_AGE)
            atlas->entries.items[kept++] = atlas->entries.items[i];
    }
    atlas->entries.count = kept;
}

static void empty_all_slots(Atlas *atlas)
{
    for (size_t i = 0; i < atlas->entries.count; i++)
        atlas->entries.items[i].slot = (AtlasSlot){0};
    atlas->shelf = (Shelf){0};
}

/* ---- Slots --------------------------------------------------------------------------------- */

static bool take_shelf_room(Shelf *shelf, size_t width, size_t height, AtlasEntry *entry)
{
    Shelf room = *shelf;
    if (room.x + entry->width > width)
        room = (Shelf){.y = room.y + room.height};
    if (entry->width > width || room.y + entry->height > height)
        return false;
    entry->slot = (AtlasSlot){(uint32_t)room.x, (uint32_t)room.y, entry->width, entry->height};
    *shelf = (Shelf){room.x + entry->width, room.y, max_uint((uint32_t)room.height, entry->height)};
    return true;
}

/* Takes the smallest that fits. */
static bool take_idle_slot(Atlas *atlas, AtlasEntry *entry)
{
    AtlasSlot *best = NULL;
    for (size_t i = 0; i < atlas->entries.count; i++) {
        AtlasEntry *other = &atlas->entries.items[i];
        if (other->last_use != atlas->now && !(other->has_returned && entry->has_returned) &&
            other->slot.width >= entry->width && other->slot.height >= entry->height &&
            (!best || slot_words(&other->slot) < slot_words(best)))
            best = &other->slot;
    }
    if (best) {
        entry->slot = *best;
        *best = (AtlasSlot){0};
    }
    return best != NULL;
}

static int compare_tallest_first(const void *first, const void *second)
{
    const AtlasEntry *a = ((const Move *)first)->entry;
    const AtlasEntry *b = ((const Move *)second)->entry;
    return a->height != b->height ? (int)b->height - (int)a->height : (int)b->width - (int)a->width;
}

static int compare_latest_first(const void *first, const void *second)
{
    const uint64_t a = ((const Move *)first)->entry->last_use;
    const uint64_t b = ((const Move *)second)->entry->last_use;
    return (a < b) - (a > b);
}

/* Gives the new images slots in the array as it is. False if some do not fit. */
static bool place_in_gaps(Atlas *atlas, MoveList *moves)
{
    moves->count = 0;
    for (size_t i = 0; i < atlas->entries.count; i++) {
        AtlasEntry *entry = &atlas->entries.items[i];
        if (entry->last_use == atlas->now && entry->slot.width == 0)
            moves->items[moves->count++] = (Move){entry, entry->slot};
    }
    qsort(moves->items, moves->count, sizeof(Move), compare_tallest_first);
    size_t placed = 0;
    for (; placed < moves->count; placed++) {
        AtlasEntry *entry = moves->items[placed].entry;
        if (!take_shelf_room(&atlas->shelf, atlas->image.width, atlas->image.height, entry) &&
            !take_idle_slot(atlas, entry))
            break;
    }
    for (size_t i = 0; placed < moves->count && i < placed; i++)
        moves->items[i].entry->slot = (AtlasSlot){0};
    return placed == moves->count;
}

/* ---- Packing anew -------------------------------------------------------------------------- */

/* Lists the images in use, and the latest of those that keep coming back. True if the array holds
 * any of them. */
static bool list_images_to_keep(Atlas *atlas, uint64_t idle_bytes, MoveList *moves)
{
    moves->count = 0;
    for (size_t i = 0; i < atlas->entries.count; i++) {
        AtlasEntry *entry = &atlas->entries.items[i];
        if (entry->last_use == atlas->now || (entry->has_returned && entry->slot.width > 0))
            moves->items[moves->count++] = (Move){entry, entry->slot};
    }
    qsort(moves->items, moves->count, sizeof(Move), compare_latest_first);
    bool holds_any = false;
    uint64_t bytes = 0;
    for (size_t i = 0; i < moves->count; i++) {
        const AtlasEntry *entry = moves->items[i].entry;
        bytes += entry->last_use == atlas->now ? 0 : 4 * entry_words(entry);
        if (bytes > idle_bytes)
            moves->count = i;
        else
            holds_any |= entry->slot.width > 0;
    }
    qsort(moves->items, moves->count, sizeof(Move), compare_tallest_first);
    return holds_any;
}

/* A multiple of the widest image, near the side of a square that would hold them all. */
static size_t choose_width(const MoveList *moves)
{
    double area = 0.0;
    double widest = 1.0;
    for (size_t i = 0; i < moves->count; i++) {
        area += (double)entry_words(moves->items[i].entry);
        widest = fmax(widest, moves->items[i].entry->width);
    }
    const double wanted = fmax(sqrt(area), 2.0 * area / MAX_ATLAS_HEIGHT);
    return (size_t)fmin(widest * fmax(round(wanted / widest), 1.0), MAX_ATLAS_WIDTH);
}

static bool write_images(CudaDevice *gpu, const Atlas *atlas, const DeviceImage *former,
                         const MoveList *moves, HelioError *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < moves->count; i++) {
        const AtlasEntry *entry = moves->items[i].entry;
        const AtlasSlot *from = &moves->items[i].from;
        const struct cudaMemcpy3DParms copy = {
            .srcArray = former->array,
            .srcPos = {from->x, from->y, 0},
            .dstArray = atlas->image.array,
            .dstPos = {entry->slot.x, entry->slot.y, 0},
            .extent = {entry->width, entry->height, 1},
            .kind = cudaMemcpyDeviceToDevice,
        };
        ok = from->width > 0
                 ? cuda_check(cudaMemcpy3DAsync(&copy, gpu->stream), "moving a texture", error)
                 : cuda_image_write(gpu, &atlas->image, entry->slot.x, entry->slot.y, entry->texels,
                                    entry->width, entry->height, error);
    }
    return ok;
}

/* If nothing in the array is kept, as when a batch goes on to its next model, the array is reused.
 */
static bool pack_anew(CudaDevice *gpu, Atlas *atlas, MoveList *moves, HelioError *error)
{
    const uint64_t idle_bytes = gpu->base.info.memory_bytes / IDLE_SHARE_DIVISOR;
    const bool copies_some = list_images_to_keep(atlas, idle_bytes, moves);
    const size_t width = choose_width(moves);
    empty_all_slots(atlas);
    for (size_t i = 0; i < moves->count; i++) {
        if (!take_shelf_room(&atlas->shelf, width, MAX_ATLAS_HEIGHT, moves->items[i].entry))
            return error_set(
                error, HELIO_OUT_OF_MEMORY,
                "the textures pass the GPU's limit of 32 GB; shrink them, or use --device cpu");
    }
    uint32_t height = (uint32_t)(atlas->shelf.y + atlas->shelf.height);
    DeviceImage former = {0};
    if (copies_some) {
        former = atlas->image;
        atlas->image = (DeviceImage){0};
        height = min_uint(height + height / SPARE_ROWS_DIVISOR, MAX_ATLAS_HEIGHT);
    }
    const bool ok = cuda_image_reserve(gpu, &atlas->image, width, height, error) &&
                    write_images(gpu, atlas, &former, moves, error) &&
                    (!copies_some || cuda_wait(gpu, "moving a texture", error));
    cuda_image_release(gpu, &former);
    return ok;
}

static bool is_far_too_large(const Atlas *atlas)
{
    size_t words = 0;
    for (size_t i = 0; i < atlas->entries.count; i++) {
        const AtlasEntry *entry = &atlas->entries.items[i];
        words += entry->last_use == atlas->now || entry->has_returned ? entry_words(entry) : 0;
    }
    return words > 0 && cuda_is_wasteful(4 * atlas->image.width * atlas->image.height, 4 * words);
}

static bool place_images(CudaDevice *gpu, Atlas *atlas, MoveList *moves, HelioError *error)
{
    if (place_in_gaps(atlas, moves) && moves->count == 0)
        return true;
    if (moves->items[0].entry->slot.width > 0 && !is_far_too_large(atlas))
        return write_images(gpu, atlas, &atlas->image, moves, error);
    for (size_t i = 0; i < moves->count; i++)
        moves->items[i].entry->slot = (AtlasSlot){0};
    HelioError first;
    if (pack_anew(gpu, atlas, moves, &first))
        return true;
    empty_all_slots(atlas);
    /* There may be room for the new array, but not beside the former one. */
    if (first.status == HELIO_OUT_OF_MEMORY)
        return pack_anew(gpu, atlas, moves, error);
    return error_set(error, first.status, "%s", first.message);
}

bool atlas_finish_update(CudaDevice *gpu, Atlas *atlas, HelioError *error)
{
    forget_old_entries(atlas);
    MoveList moves = {.items = calloc(atlas->entries.count + 1, sizeof(Move))};
    const bool ok =
        moves.items ? place_images(gpu, atlas, &moves, error) : error_out_of_memory(error);
    if (!ok)
        empty_all_slots(atlas);
    free(moves.items);
    return ok;
}

void atlas_release(CudaDevice *gpu, Atlas *atlas)
{
    cuda_image_release(gpu, &atlas->image);
    array_free(&atlas->entries);
}
