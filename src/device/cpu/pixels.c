/* Sharing the picture's pixels out among threads, and sparing those that show nothing. */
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
    size_t first_task, end; /* The latter only among open pixels. */
    bool is_scattered;
    atomic_uint_least64_t rays;
} PixelPass;

static uint32_t tiles_along(uint32_t pixels)
{
    return (pixels + TILE_SIDE - 1) / TILE_SIDE;
}

static size_t tile_count(const KernelScene *scene)
{
    return (size_t)tiles_along(scene->width) * tiles_along(scene->height);
}

static Tile tile_at(const KernelScene *scene, size_t index)
{
    const uint32_t left = (uint32_t)(index % tiles_along(scene->width)) * TILE_SIDE;
    const uint32_t top = (uint32_t)(index / tiles_along(scene->width)) * TILE_SIDE;
    return (Tile){left, top, min_uint(left + TILE_SIDE, scene->width),
                  min_uint(top + TILE_SIDE, scene->height)};
}

/* The part of the picture that starts at an open pixel starts at this place in the tiles' order. */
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
    cpu->has_first_hits = false;
    return cpu->base.methods->reserve(&cpu->base, &cpu->tile_contents,
                                      tile_count(&cpu->scene.kernel), error);
}

/* ---- The cache of first hits --------------------------------------------------------------- */

static void first_hits_task(void *context, size_t row)
{
    const CpuDevice *cpu = context;
    const uint32_t width = cpu->scene.kernel.width;
    Hit *hits = (Hit *)cpu->first_hits.address + row * width;
    for (uint32_t x = 0; x < width && !device_is_interrupted(&cpu->base); x++)
        hits[x] = cpu->kernels->trace_first_hit(&cpu->scene, x, (uint32_t)row);
}

bool cpu_cache_first_hits(Device *device, HelioError *error)
{
    CpuDevice *cpu = (CpuDevice *)device;
    const uint32_t pixels = device_pixel_count(device);
    if (!device->methods->reserve(device, &cpu->first_hits, pixels * sizeof(Hit), error))
        return false;
    pool_for(cpu->pool, device->scene->height, first_hits_task, cpu);
    cpu->has_first_hits = true;
    device->rays += pixels;
    return device_check_interrupt(device, error);
}

/* ---- Samples ------------------------------------------------------------------------------- */

static PixelTask pixel_task(const PixelPass *pass)
{
    const CpuDevice *cpu = pass->cpu;
    return (PixelTask){.first_sample = pass->first_sample,
                       .sample_count = pass->sample_count,
                       .first_hits = cpu->has_first_hits ? cpu->first_hits.address : NULL};
}

static bool background_is_plain(const KernelScene *scene)
{
    return (scene->environment.hidden || !(scene->features & FEATURE_ENVIRONMENT_MAP)) &&
           !(scene->features & FEATURE_SHADOW_CATCHER);
}

/* `sums` are the film's, with `size` bytes a pixel, and may be NULL. */
static void add_to_sums(void *sums, uint32_t pixel, const void *addition, size_t size,
                        uint32_t times)
{
    const size_t count = size / sizeof(uint64_t);
    for (size_t i = 0; sums && i < count; i++)
        ((uint64_t *)sums)[pixel * count + i] += times * ((const uint64_t *)addition)[i];
}

/* All their samples are alike, so one stands for the rest. It is taken on a film of its own. */
static void fill_with_background(const CpuDevice *cpu, const PixelTask *task)
{
    const KernelFilm *film = &cpu->scene.kernel.film;
    FilmPixel sum = {0};
    SquareSum square = {0};
    GuideSum guide = {0};
    CpuScene scene = cpu->scene;
    scene.kernel.film.sums = &sum;
    scene.kernel.film.squares = &square;
    scene.kernel.film.guides = &guide;
    cpu->kernels->render_pixels(
        &scene, &(PixelTask){.pixel_count = 1, .sample_count = 1, .are_empty = true});
    for (uint32_t i = 0; i < task->pixel_count; i++) {
        const uint32_t pixel = task->pixels[i].y * scene.kernel.width + task->pixels[i].x;
        add_to_sums(film->sums, pixel, &sum, sizeof sum, task->sample_count);
        add_to_sums(film->squares, pixel, &square, sizeof square, task->sample_count);
        add_to_sums(film->guides, pixel, &guide, sizeof guide, task->sample_count);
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
        index = scattered_tile(&cpu->scene.kernel, index);
    const Tile tile = tile_at(&cpu->scene.kernel, index);
    uint8_t *content = (uint8_t *)cpu->tile_contents.address + index;
    if (*content == TILE_UNKNOWN)
        *content = beam_misses_everything(&cpu->scene, tile) ? TILE_EMPTY : TILE_OCCUPIED;
    PixelTask task = pixel_task(pass);
    task.are_empty = *content == TILE_EMPTY;
    for (uint32_t y = tile.top; y < tile.bottom; y++) {
        for (uint32_t x = tile.left; x < tile.right; x++)
            task.pixels[task.pixel_count++] = (Pixel){x, y};
    }
    if (task.are_empty && background_is_plain(&cpu->scene.kernel))
        fill_with_background(cpu, &task);
    else
        pass->rays += cpu->kernels->render_pixels(&cpu->scene, &task);
}

static void open_pixels_task(void *context, size_t index)
{
    PixelPass *pass = context;
    const CpuDevice *cpu = pass->cpu;
    const KernelScene *scene = &cpu->scene.kernel;
    PixelTask task = pixel_task(pass);
    const size_t first = pass->first_task + index * OPEN_PIXELS_PER_TASK;
    for (size_t i = first; i < pass->end && task.pixel_count < OPEN_PIXELS_PER_TASK; i++) {
        const uint32_t pixel = scene->film.open_pixels[i];
        task.pixels[task.pixel_count++] = (Pixel){pixel % scene->width, pixel / scene->width};
    }
    if (!device_is_interrupted(&cpu->base))
        pass->rays += cpu->kernels->render_pixels(&cpu->scene, &task);
}

bool cpu_render_part(Device *device, uint32_t first_sample, uint32_t count, PixelRange pixels,
                     HelioError *error)
{
    CpuDevice *cpu = (CpuDevice *)device;
    PixelPass pass = {cpu, first_sample, count, .first_task = pixels.begin, .end = pixels.end};
    if (device->scene->film.open_pixels) {
        const size_t last = pixels.end - pixels.begin + OPEN_PIXELS_PER_TASK - 1;
        pool_for(cpu->pool, last / OPEN_PIXELS_PER_TASK, open_pixels_task, &pass);
    } else {
        pass.first_task = place_of_part(device, pixels.begin);
        const size_t task_count = place_of_part(device, pixels.end) - pass.first_task;
        pass.is_scattered = task_count < tile_count(device->scene);
        pool_for(cpu->pool, task_count, tile_task, &pass);
    }
    device->rays += pass.rays;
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
                marks[y * scene->width + x] = mark;
        }
    }
}

bool cpu_render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    const PixelRange all = {0, film->open_pixels ? film->open_count : device_pixel_count(device)};
    return cpu_render_part(device, first_sample, count, all, error);
}
