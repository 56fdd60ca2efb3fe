/* Sharing the picture's pixels out among threads, and skipping the rays of empty tiles. */
#include "device/cpu/beam.h"
#include "device/cpu/cpu_device.h"

#define TILE_SIDE 8U
#define OPEN_PIXELS_PER_TASK 16U

/* A prime above any count of tiles, so that its multiples visit each once. */
#define SCATTERING_STEP UINT64_C(2654435761)

static_assert(TILE_SIDE * TILE_SIDE <= MOST_TASK_PIXELS, "a tile is one task");

typedef enum TileContent {
    TILE_UNKNOWN,
    TILE_EMPTY,
    TILE_OCCUPIED,
} TileContent;

typedef struct PixelPass {
    CpuDevice *cpu;
    uint32_t first_sample, sample_count;
    size_t first_task, end; /* `end` is used only with a list of open pixels. */
    bool is_scattered;
    atomic_uint_least64_t rays, lockstep_hits;
} PixelPass;

static uint32_t tiles_along(uint32_t pixels)
{
    return (pixels + TILE_SIDE - 1) / TILE_SIDE;
}

static size_t tile_count(const KernelScene *scene)
{
    return (size_t)tiles_along(scene->width) * tiles_along(scene->height) * scene->view_count;
}

static Tile tile_at(const KernelScene *scene, size_t index)
{
    const uint32_t left = (uint32_t)(index % tiles_along(scene->width)) * TILE_SIDE;
    const uint32_t row = (uint32_t)(index / tiles_along(scene->width));
    const uint32_t top = row % tiles_along(scene->height) * TILE_SIDE;
    return (Tile){&scene->views[row / tiles_along(scene->height)], left, top,
                  min_uint(left + TILE_SIDE, scene->width),
                  min_uint(top + TILE_SIDE, scene->height)};
}

/* Converts one end of a PixelRange to a position in the scattered order of the tiles. */
static size_t place_of_part(const Device *device, uint32_t open_pixel)
{
    return tile_count(device->scene) * open_pixel / device_pixel_count(device);
}

static size_t scattered_tile(const KernelScene *scene, size_t place)
{
    return place * SCATTERING_STEP % tile_count(scene);
}

bool cpu_start_pixels(CpuDevice *cpu, HelioError *error)
{
    return cpu->base.methods->reserve(&cpu->base, &cpu->tile_contents, tile_count(&cpu->scene),
                                      MEMORY_ZEROED, error);
}

static void run_task(PixelPass *pass, const KernelScene *world, const PixelTask *task)
{
    const TaskCounts counts = cpu_kernels_for(pass->cpu, world)->render_pixels(world, task);
    pass->rays += counts.rays;
    pass->lockstep_hits += counts.lockstep_hits;
}

static bool background_is_plain(const KernelScene *scene)
{
    return (scene->environment.hidden || !(scene->features & FEATURE_ENVIRONMENT_MAP)) &&
           !(scene->features & FEATURE_SHADOW_CATCHER);
}

/* Adds `addition` to a pixel `times` over. `sums` has `size` bytes a pixel, and may be NULL. */
static void add_to_sums(void *sums, uint32_t pixel, const void *addition, size_t size,
                        uint32_t times)
{
    const size_t count = size / sizeof(uint64_t);
    for (size_t i = 0; sums && i < count; i++)
        ((uint64_t *)sums)[pixel * count + i] += times * ((const uint64_t *)addition)[i];
}

/* Every sample of these pixels would add the same, so one is taken on a film of a single pixel and
 * then multiplied. */
static void fill_with_background(const CpuDevice *cpu, const KernelScene *world,
                                 const PixelTask *task)
{
    KernelScene scene = *world;
#define ATTACH_ONE_PIXEL(NAME, name, Type) scene.film.name = &(Type){0};
    FILM_SUMS(ATTACH_ONE_PIXEL)
    const KernelView view = {.camera = task->view->camera};
    cpu_kernels_for(cpu, world)
        ->render_pixels(
            &scene, &(PixelTask){&view, .pixel_count = 1, .sample_count = 1, .are_empty = true});
    for (const Pixel *at = task->pixels; at < task->pixels + task->pixel_count; at++) {
        const uint32_t pixel = task->view->first_pixel + at->y * scene.width + at->x;
#define ADD_ONE_PIXEL(NAME, name, Type)                                                            \
    add_to_sums(world->film.name, pixel, scene.film.name, sizeof(Type), task->sample_count);
        FILM_SUMS(ADD_ONE_PIXEL)
    }
}

static void tile_task(void *context, size_t number)
{
    PixelPass *pass = context;
    const CpuDevice *cpu = pass->cpu;
    if (device_is_interrupted(&cpu->base))
        return;
    size_t index = pass->first_task + number;
    if (pass->is_scattered)
        index = scattered_tile(&cpu->scene, index);
    const Tile tile = tile_at(&cpu->scene, index);
    const KernelScene *world = world_of_view(&cpu->scene, (uint32_t)(tile.view - cpu->scene.views));
    uint8_t *content = (uint8_t *)cpu->tile_contents.address + index;
    if (*content == TILE_UNKNOWN)
        *content = beam_misses_everything(world, tile) ? TILE_EMPTY : TILE_OCCUPIED;
    PixelTask task = {tile.view, pass->first_sample, pass->sample_count,
                      .are_empty = *content == TILE_EMPTY};
    for (uint32_t y = tile.top; y < tile.bottom; y++) {
        for (uint32_t x = tile.left; x < tile.right; x++)
            task.pixels[task.pixel_count++] = (Pixel){x, y};
    }
    if (task.are_empty && background_is_plain(world))
        fill_with_background(cpu, world, &task);
    else
        run_task(pass, world, &task);
}

/* Takes a run of the open pixels, as one task for each view that they belong to. */
static void open_pixels_task(void *context, size_t index)
{
    PixelPass *pass = context;
    const KernelScene *scene = &pass->cpu->scene;
    const uint32_t *open = scene->film.open_pixels;
    const uint32_t area = scene->width * scene->height;
    uint32_t next = (uint32_t)(pass->first_task + index * OPEN_PIXELS_PER_TASK);
    const uint32_t end = min_uint(next + OPEN_PIXELS_PER_TASK, (uint32_t)pass->end);
    while (next < end && !device_is_interrupted(&pass->cpu->base)) {
        const uint32_t view = open[next] / area;
        PixelTask task = {&scene->views[view], pass->first_sample, pass->sample_count,
                          .are_empty = false};
        for (; next < end && open[next] / area == view; next++)
            task.pixels[task.pixel_count++] =
                (Pixel){open[next] % scene->width, open[next] % area / scene->width};
        run_task(pass, world_of_view(scene, view), &task);
    }
}

bool cpu_render_part(Device *device, uint32_t first_sample, uint32_t count, PixelRange pixels,
                     HelioError *error)
{
    if (!device_refresh_worlds(device, error))
        return false;
    CpuDevice *cpu = (CpuDevice *)device;
    PixelPass pass = {cpu, first_sample, count, .first_task = pixels.begin, .end = pixels.end};
    if (device->scene->film.open_pixels) {
        const size_t last = pixels.end - pixels.begin + OPEN_PIXELS_PER_TASK - 1;
        pool_for(cpu->base.pool, last / OPEN_PIXELS_PER_TASK, open_pixels_task, &pass);
    } else {
        pass.first_task = place_of_part(device, pixels.begin);
        const size_t task_count = place_of_part(device, pixels.end) - pass.first_task;
        pass.is_scattered = task_count < tile_count(device->scene);
        pool_for(cpu->base.pool, task_count, tile_task, &pass);
    }
    device->rays += pass.rays;
    cpu->lockstep_hits += pass.lockstep_hits;
    return device_check_interrupt(device, error);
}

void cpu_mark_part(const Device *device, PixelRange pixels, uint32_t mark, uint32_t *marks)
{
    const KernelScene *scene = device->scene;
    if (scene->film.open_pixels) {
        for (uint32_t i = pixels.begin; i < pixels.end; i++)
            marks[scene->film.open_pixels[i]] = mark;
        return;
    }
    const size_t end = place_of_part(device, pixels.end);
    for (size_t place = place_of_part(device, pixels.begin); place < end; place++) {
        const Tile tile = tile_at(scene, scattered_tile(scene, place));
        for (uint32_t y = tile.top; y < tile.bottom; y++) {
            for (uint32_t x = tile.left; x < tile.right; x++)
                marks[tile.view->first_pixel + y * scene->width + x] = mark;
        }
    }
}

bool cpu_render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    const PixelRange all = {0, film->open_pixels ? film->open_count : device_pixel_count(device)};
    return cpu_render_part(device, first_sample, count, all, error);
}
