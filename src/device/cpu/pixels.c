/* Sharing the picture's pixels out among threads, and sparing those that show nothing. */
#include "device/cpu/beam.h"
#include "device/cpu/cpu_device.h"

#define TILE_SIDE 8U
#define OPEN_PIXELS_PER_TASK 16U

/* A prime above any count of tiles, so that its multiples visit each once. */
#define SCATTERING_STEP UINT64_C(2654435761)

typedef enum TileContent {
    TILE_UNKNOWN,
    TILE_EMPTY,
    TILE_OCCUPIED,
} TileContent;

typedef struct PixelPass {
    CpuDevice *cpu;
    uint32_t first_sample, sample_count;
    size_t first_task;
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

static uint64_t sample_pixel(const PixelPass *pass, uint32_t x, uint32_t y)
{
    const CpuDevice *cpu = pass->cpu;
    const Hit *first_hits = cpu->first_hits.address;
    const Hit *first_hit =
        cpu->has_first_hits ? &first_hits[y * cpu->scene.kernel.width + x] : NULL;
    return cpu->kernels->render_pixel(&cpu->scene, x, y, pass->first_sample, pass->sample_count,
                                      first_hit);
}

/* `sums` are one pixel's, and may be NULL. They grow by `times` what was added since `before`. */
static void repeat_additions(void *sums, const void *before, size_t size, uint32_t times)
{
    uint64_t *words = sums;
    for (size_t i = 0; words && i < size / sizeof *words; i++)
        words[i] += times * (words[i] - ((const uint64_t *)before)[i]);
}

static bool background_is_plain(const KernelScene *scene)
{
    return (scene->environment.hidden || !(scene->features & FEATURE_ENVIRONMENT_MAP)) &&
           !(scene->features & FEATURE_GROUND);
}

static uint64_t sample_empty_pixel(const PixelPass *pass, uint32_t x, uint32_t y)
{
    const CpuDevice *cpu = pass->cpu;
    const KernelScene *scene = &cpu->scene.kernel;
    const Hit miss = hit_none(FAR_AWAY);
    if (pass->sample_count == 1 || !background_is_plain(scene))
        return cpu->kernels->render_pixel(&cpu->scene, x, y, pass->first_sample, pass->sample_count,
                                          &miss);
    /* All its samples are alike, so one stands for the rest. */
    const uint32_t pixel = y * scene->width + x;
    FilmPixel *sum = &scene->film.sums[pixel];
    SquareSum *square = scene->film.squares ? &scene->film.squares[pixel] : NULL;
    GuideSum *guide = scene->film.guides ? &scene->film.guides[pixel] : NULL;
    const FilmPixel sum_before = *sum;
    const SquareSum square_before = square ? *square : (SquareSum){0};
    const GuideSum guide_before = guide ? *guide : (GuideSum){0};
    cpu->kernels->render_pixel(&cpu->scene, x, y, pass->first_sample, 1, &miss);
    repeat_additions(sum, &sum_before, sizeof *sum, pass->sample_count - 1);
    repeat_additions(square, &square_before, sizeof *square, pass->sample_count - 1);
    repeat_additions(guide, &guide_before, sizeof *guide, pass->sample_count - 1);
    return 0;
}

static void tile_task(void *context, size_t task)
{
    PixelPass *pass = context;
    const CpuDevice *cpu = pass->cpu;
    if (device_is_interrupted(&cpu->base))
        return;
    size_t index = pass->first_task + task;
    if (pass->is_scattered)
        index = index * SCATTERING_STEP % tile_count(&cpu->scene.kernel);
    const Tile tile = tile_at(&cpu->scene.kernel, index);
    uint8_t *content = (uint8_t *)cpu->tile_contents.address + index;
    if (*content == TILE_UNKNOWN)
        *content = beam_misses_everything(&cpu->scene, tile) ? TILE_EMPTY : TILE_OCCUPIED;
    uint64_t rays = 0;
    for (uint32_t y = tile.top; y < tile.bottom; y++) {
        for (uint32_t x = tile.left; x < tile.right; x++)
            rays +=
                *content == TILE_EMPTY ? sample_empty_pixel(pass, x, y) : sample_pixel(pass, x, y);
    }
    pass->rays += rays;
}

static void open_pixel_task(void *context, size_t index)
{
    PixelPass *pass = context;
    const KernelScene *scene = &pass->cpu->scene.kernel;
    const uint32_t pixel = scene->film.open_pixels[pass->first_task + index];
    if (!device_is_interrupted(&pass->cpu->base))
        pass->rays += sample_pixel(pass, pixel % scene->width, pixel / scene->width);
}

bool cpu_render_part(Device *device, uint32_t first_sample, uint32_t count, PixelRange pixels,
                     HelioError *error)
{
    CpuDevice *cpu = (CpuDevice *)device;
    PixelPass pass = {cpu, first_sample, count, .first_task = pixels.begin};
    if (device->scene->film.open_pixels) {
        pool_for_small(cpu->pool, pixels.end - pixels.begin, OPEN_PIXELS_PER_TASK, open_pixel_task,
                       &pass);
    } else {
        const size_t tiles = tile_count(device->scene);
        pass.first_task = tiles * pixels.begin / device_pixel_count(device);
        const size_t task_count = tiles * pixels.end / device_pixel_count(device) - pass.first_task;
        pass.is_scattered = task_count < tiles;
        pool_for(cpu->pool, task_count, tile_task, &pass);
    }
    device->rays += pass.rays;
    return device_check_interrupt(device, error);
}

bool cpu_render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error)
{
    const KernelFilm *film = &device->scene->film;
    const PixelRange all = {0, film->open_pixels ? film->open_count : device_pixel_count(device)};
    return cpu_render_part(device, first_sample, count, all, error);
}
