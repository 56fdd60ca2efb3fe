#include "film/film.h"

#define DESCRIBE_SUM(NAME, name, Type) [FILM_##NAME] = {#name, sizeof(Type)},

static const struct {
    const char *name;
    size_t pixel_size;
} descriptions[FILM_BUFFER_COUNT] = {[FILM_STOPPED_AT] = {"stopped-at", sizeof(uint32_t)},
                                     [FILM_COLOR] = {"color", sizeof(Vec4)},
                                     [FILM_GUIDED] = {"guided", sizeof(GuidedPixel)},
                                     [FILM_PASS] = {"pass", 3 * sizeof(float)},
                                     [FILM_COMPOSITE] = {"composite", sizeof(Vec4)},
                                     [FILM_UNTONED] = {"untoned", sizeof(Vec4)},
                                     FILM_SUMS(DESCRIBE_SUM)};

bool film_start(Film *film, HelioError *error)
{
    memset((void *)film->buffers, 0, sizeof film->buffers);
    return film_add(film, FILM_RADIANCE, error);
}

bool film_add(Film *film, FilmBuffer buffer, HelioError *error)
{
    if (film->buffers[buffer])
        return true;
    Device *device = film->device;
    const size_t size = device_pixel_count(device) * descriptions[buffer].pixel_size;
    const MemoryFlags flags = MEMORY_FOR_FILM | (buffer <= FILM_STOPPED_AT ? MEMORY_ZEROED : 0);
    if (!device->methods->reserve(device, &film->memory[buffer], size, flags, error))
        return false;
    film->buffers[buffer] = film->memory[buffer].address;
#define ATTACH_SUM(NAME, name, Type) device->scene->film.name = film->buffers[FILM_##NAME];
    FILM_SUMS(ATTACH_SUM)
    device->scene->film.stopped_at = film->buffers[FILM_STOPPED_AT];
    return true;
}

const char *film_buffer_name(FilmBuffer buffer)
{
    return descriptions[buffer].name;
}

size_t film_buffer_size(const Film *film, FilmBuffer buffer)
{
    const size_t pixels = film->buffers[buffer] ? device_pixel_count(film->device) : 0;
    return pixels * descriptions[buffer].pixel_size;
}

bool film_read_layer(const Film *film, FilmBuffer buffer, size_t view, void *data,
                     HelioError *error)
{
    Device *device = film->device;
    const size_t size = film_buffer_size(film, buffer) / device->scene->view_count;
    const char *layer = (char *)film->buffers[buffer] + view * size;
    return device->methods->download(device, data, layer, size, error);
}

bool film_write_layer(const Film *film, FilmBuffer buffer, size_t view, const void *data,
                      HelioError *error)
{
    Device *device = film->device;
    const size_t size = film_buffer_size(film, buffer) / device->scene->view_count;
    char *layer = (char *)film->buffers[buffer] + view * size;
    return device->methods->upload(device, layer, data, size, error);
}

static bool develop_into(const Film *film, uint32_t samples, void *colors, HelioError *error)
{
    PixelKernel kernel = {.of.develop = {samples, film->buffers[FILM_GUIDED], colors}};
    return device_launch(film->device, &kernel, PIXEL_DEVELOP, device_pixel_count(film->device),
                         error);
}

bool film_develop(Film *film, uint32_t samples, HelioError *error)
{
    return film_add(film, FILM_COLOR, error) &&
           develop_into(film, samples, film->buffers[FILM_COLOR], error);
}

bool film_read_pictures(Film *film, uint32_t samples, const HelioImage *images, size_t count,
                        HelioError *error)
{
    /* The CPU can write straight into one image, which spares a large picture's memory. */
    if (film->device->methods->kind == HELIO_DEVICE_CPU && film->device->scene->view_count == 1)
        return develop_into(film, samples, images->pixels, error);
    bool ok = film_develop(film, samples, error);
    for (size_t view = 0; ok && view < count; view++)
        ok = film_read_layer(film, FILM_COLOR, view, images[view].pixels, error);
    return ok;
}

void film_free(Film *film)
{
    for (int i = 0; film->device && i < FILM_BUFFER_COUNT; i++)
        film->device->methods->release(film->device, &film->memory[i]);
    *film = (Film){0};
}
