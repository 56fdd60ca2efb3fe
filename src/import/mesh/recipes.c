#include "import/mesh/recipes.h"

#include "base/map.h"
#include "base/pool.h"
#include "import/limit.h"

/* White's height above black, as a share of the map's longer side. MTL leaves it open. G3D, which
 * many published scenes were prepared with, also measures it so; it suits any resolution. */
#define BUMP_DEPTH 0.01f

/* One recipe's work, which shares nothing with another's. */
typedef struct Making {
    Recipe *recipe;
    ByteImage files[RECIPE_CHANNELS]; /* Each at the first ingredient that names it. */
    HelioError failures[RECIPE_CHANNELS];
    ByteImage image;
} Making;

static bool are_equal(const Recipe *first, const Recipe *second)
{
    for (int i = 0; i < RECIPE_CHANNELS; i++) {
        const Ingredient *a = &first->ingredients[i];
        const Ingredient *b = &second->ingredients[i];
        if (a->path != b->path || a->channel != b->channel ||
            memcmp(a->levels, b->levels, sizeof a->levels) != 0)
            return false;
    }
    return first->is_bump == second->is_bump && first->repeats == second->repeats;
}

bool recipes_add(Recipes *recipes, const Recipe *recipe, uint32_t *index)
{
    for (*index = 0; *index < recipes->count; ++*index) {
        if (are_equal(&recipes->items[*index], recipe))
            return true;
    }
    return array_push(recipes, *recipe);
}

static ByteImage *file_of(Making *making, int channel)
{
    const Ingredient *ingredients = making->recipe->ingredients;
    int first = 0;
    while (ingredients[first].path != ingredients[channel].path)
        first++;
    return &making->files[first];
}

/* Gives the file with the most pixels. */
static ByteImage *read_files(Making *making)
{
    ByteImage *largest = making->files;
    for (int i = 0; i < RECIPE_CHANNELS; i++) {
        const char *path = making->recipe->ingredients[i].path;
        ByteImage *file = file_of(making, i);
        if (path && file == &making->files[i])
            image_read_bytes(path, file, &making->failures[i]);
        making->recipe->has[i] = file->pixels != NULL;
        if ((size_t)file->width * file->height > (size_t)largest->width * largest->height)
            largest = file;
    }
    return largest;
}

static void compose(Making *making, uint32_t width, uint32_t height)
{
    Recipe *recipe = making->recipe;
    const size_t size = (size_t)width * height * RECIPE_CHANNELS;
    making->image = (ByteImage){width, height, malloc(size)};
    if (!making->image.pixels) {
        error_out_of_memory(making->failures);
        return;
    }
    memset(making->image.pixels, UINT8_MAX, size);
    for (int i = 0; i < RECIPE_CHANNELS; i++) {
        const Ingredient *ingredient = &recipe->ingredients[i];
        if (recipe->has[i])
            image_copy_channel(file_of(making, i), ingredient->channel, ingredient->levels,
                               &making->image, (ImageChannel)i);
    }
    recipe->had_heights = recipe->is_bump;
    if (recipe->is_bump)
        recipe->normal_scale =
            image_normals_from_heights(&making->image, BUMP_DEPTH, recipe->repeats);
}

static void make_one(void *context, size_t index)
{
    Making *making = (Making *)context + index;
    ByteImage *largest = read_files(making);
    if (!largest->pixels)
        return;
    if (making->recipe->is_bump && image_looks_like_normal_map(largest)) {
        making->image = *largest;
        return;
    }
    compose(making, largest->width, largest->height);
    for (int i = 0; i < RECIPE_CHANNELS; i++)
        free(making->files[i].pixels);
}

/* Takes the image only on success. */
static bool add_to_scene(const Import *import, Making *making)
{
    Scene *scene = import->scene;
    for (int i = 0; i < RECIPE_CHANNELS; i++) {
        if (!import_note_image_failure(scene, &making->failures[i], import->error))
            return false;
    }
    making->recipe->image = making->image.pixels ? (uint32_t)scene->images.count : NO_INDEX;
    return !making->image.pixels || array_push(&scene->images, making->image) ||
           error_out_of_memory(import->error);
}

/* Each material can ask for another variation of one large file. */
static bool claim_pixels(const Import *import, const Recipes *recipes)
{
    Map sizes = {0};
    bool ok = true;
    double total = 0.0;
    for (size_t i = 0; i < recipes->count; i++) {
        double largest = 0.0;
        for (int channel = 0; channel < RECIPE_CHANNELS; channel++) {
            const char *path = recipes->items[i].ingredients[channel].path;
            if (path && !map_find(&sizes, path))
                ok = ok && map_set(&sizes, path, image_measure_file(path));
            if (path && ok)
                largest = fmax(largest, (double)*map_find(&sizes, path));
        }
        total += largest;
    }
    map_free(&sizes);
    return ok ? limit_claim(import, LIMIT_PIXELS, total) : error_out_of_memory(import->error);
}

bool recipes_make(const Import *import, Recipes *recipes)
{
    if (recipes->count == 0)
        return true;
    if (!claim_pixels(import, recipes))
        return false;
    ThreadPool *pool = pool_create(import->options.thread_count, import->error);
    if (!pool)
        return false;
    Making *makings = calloc(recipes->count, sizeof *makings);
    for (size_t i = 0; makings && i < recipes->count; i++)
        makings[i] = (Making){.recipe = &recipes->items[i]};
    if (makings)
        pool_for(pool, recipes->count, make_one, makings);
    pool_destroy(pool);
    bool ok = makings || error_out_of_memory(import->error);
    for (size_t i = 0; makings && i < recipes->count; i++) {
        ok = ok && add_to_scene(import, &makings[i]);
        if (!ok)
            free(makings[i].image.pixels);
    }
    free(makings);
    return ok;
}
