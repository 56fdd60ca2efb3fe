/* Tracing a pass on the renderer's device. */
#include "render/renderer.h"

static_assert((int)PASS_COUNT == (int)HELIO_PASS_COUNT, "the kernel must know every pass");

static bool trace_pass(HelioRenderer *renderer, HelioPass pass, uint32_t pixels, HelioError *error)
{
    if (!film_add(&renderer->film, FILM_PASS, error))
        return false;
    PixelKernel kernel = {.of.pass = {{NULL}}};
    kernel.of.pass.values[pass] = renderer->film.buffers[FILM_PASS];
    return device_launch(renderer->device, &kernel, PIXEL_TRACE_PASS, pixels, error);
}

/* The kernel gives ids as integers. */
static void convert_ids(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)float_to_bits(values[i]);
}

bool helio_renderer_pass_views(HelioRenderer *renderer, HelioPass pass, HelioPassImage *out,
                               size_t count, HelioError *error)
{
    if (!renderer_check_output(renderer, out, count, error))
        return false;
    if (!helio_pass_name(pass))
        return error_set(error, HELIO_BAD_ARGUMENT, "there is no such pass");
    Device *device = renderer->device;
    const uint32_t pixels = device->scene->width * device->scene->height;
    const size_t size = (size_t)pixels * helio_pass_channels(pass) * sizeof(float);
    bool ok = trace_pass(renderer, pass, (uint32_t)count * pixels, error);
    size_t done = 0;
    while (ok && done < count) {
        float *values = memory_for_table(size, 1);
        const char *layer = (char *)renderer->film.buffers[FILM_PASS] + done * size;
        ok = values ? device->methods->download(device, values, layer, size, error)
                    : error_out_of_memory(error);
        if (ok)
            out[done++] =
                (HelioPassImage){pass, device->scene->width, device->scene->height, values};
        else
            free(values);
    }
    for (size_t i = 0; ok && pass == HELIO_PASS_ID && i < done; i++)
        convert_ids(out[i].values, pixels);
    while (!ok && done > 0)
        helio_pass_free(&out[--done]);
    return ok || renderer_failed(renderer, "tracing a pass", error);
}

bool helio_renderer_pass(HelioRenderer *renderer, HelioPass pass, HelioPassImage *out,
                         HelioError *error)
{
    return helio_renderer_pass_views(renderer, pass, out, 1, error);
}
