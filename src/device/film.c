#include "device/film.h"

typedef struct Resolve {
    const KernelScene *scene;
    uint32_t samples;
    float *pixels;
} Resolve;

static void resolve_row_task(void *context, size_t row)
{
    const Resolve *resolve = context;
    const KernelFilm *film = &resolve->scene->film;
    const size_t width = resolve->scene->width;
    for (size_t i = row * width; i < (row + 1) * width; i++) {
        const Vec4 mean = film_resolve(film->sums[i], resolve->samples, film->scale);
        memcpy(&resolve->pixels[4 * i], &mean, sizeof mean);
    }
}

void film_resolve_on_host(const KernelScene *scene, uint32_t samples, ThreadPool *pool,
                          float *pixels)
{
    Resolve resolve = {scene, samples, NULL};
    resolve.pixels = pixels;
    pool_for(pool, scene->height, resolve_row_task, &resolve);
}
