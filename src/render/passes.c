/* Tracing a pass on the renderer's device. */
#include "render/renderer.h"
#include "scene/upright.h"

static bool trace_pass(HelioRenderer *renderer, HelioPass pass, uint32_t pixels, HelioError *error)
{
    Device *device = renderer->device;
    if (!film_add(&renderer->film, FILM_PASS, error))
        return false;
    PixelKernel kernel = {
        .of.pass = {pass, helio_pass_channels(pass), renderer->film.buffers[FILM_PASS]}};
    /* The albedo is averaged as the picture is. The other passes describe one surface. */
    device->scene->has_firm_alpha = pass != HELIO_PASS_ALBEDO;
    const bool ok = device_launch(device, &kernel, PIXEL_TRACE_PASS, pixels, error);
    device->scene->has_firm_alpha = false;
    return ok;
}

/* The kernel gives normals and positions in upright coordinates. */
static void turn_to_scene(HelioPassImage *image, HelioUpAxis up)
{
    const bool is_in_world = image->pass == HELIO_PASS_NORMAL || image->pass == HELIO_PASS_POSITION;
    if (!is_in_world || up == HELIO_UP_Y)
        return;
    Vec3 *values = (Vec3 *)image->values;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        values[i] = point_to_vec3(point_from_upright(point_from_vec3(values[i]), up));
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
    for (size_t i = 0; ok && i < done; i++)
        turn_to_scene(&out[i], renderer->compiled.up_axis);
    while (!ok && done > 0)
        helio_pass_free(&out[--done]);
    return ok || renderer_failed(renderer, "tracing a pass", error);
}

bool helio_renderer_pass(HelioRenderer *renderer, HelioPass pass, HelioPassImage *out,
                         HelioError *error)
{
    return helio_renderer_pass_views(renderer, pass, out, 1, error);
}
