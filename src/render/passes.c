/* Tracing a pass on the renderer's device. */
#include "render/renderer.h"

#define MOST_PASS_CHANNELS 3U

static const struct {
    PixelKernelKind kind;
    PassArgs args;
} recipes[HELIO_PASS_COUNT] = {
    [HELIO_PASS_ALBEDO] = {.kind = PIXEL_ALBEDO_PASS},
    [HELIO_PASS_NORMAL] = {.kind = PIXEL_NORMAL_PASS},
    [HELIO_PASS_CAMERA_NORMAL] = {PIXEL_NORMAL_PASS, {.in_camera_space = true}},
    [HELIO_PASS_DEPTH] = {PIXEL_POINT_PASS, {.point_pass = POINT_DEPTH}},
    [HELIO_PASS_DISTANCE] = {PIXEL_POINT_PASS, {.point_pass = POINT_DISTANCE}},
    [HELIO_PASS_POSITION] = {PIXEL_POINT_PASS, {.point_pass = POINT_POSITION}},
    [HELIO_PASS_ID] = {PIXEL_POINT_PASS, {.point_pass = POINT_ID}},
};

static bool trace_pass(HelioRenderer *renderer, HelioPass pass, HelioError *error)
{
    Device *device = renderer->device;
    const uint32_t pixels = device_pixel_count(device);
    if (!renderer->pass_values && !device_allocate(device, &renderer->pass_values,
                                                   (size_t)MOST_PASS_CHANNELS * pixels, error))
        return false;
    const Point origin = renderer->compiled.origin;
    PixelKernel args = {.of.pass = recipes[pass].args};
    args.of.pass.values = renderer->pass_values;
    memcpy(args.of.pass.origin, (const double[]){origin.x, origin.y, origin.z},
           sizeof args.of.pass.origin);

    const uint64_t rays_of_picture = device->rays;
    device->scene->has_firm_alpha = pass != HELIO_PASS_ALBEDO;
    const bool ok = device_launch(device, &args, recipes[pass].kind, pixels, error);
    device->scene->has_firm_alpha = false;
    device->rays = rays_of_picture;
    return ok;
}

bool helio_renderer_pass(HelioRenderer *renderer, HelioPass pass, HelioPassImage *out,
                         HelioError *error)
{
    if (!renderer_check_view(renderer, error))
        return false;
    if (!out || !helio_pass_name(pass))
        return error_set(error, HELIO_BAD_ARGUMENT, "a pass needs an image and a known kind");
    Device *device = renderer->device;
    const size_t size =
        (size_t)device_pixel_count(device) * helio_pass_channels(pass) * sizeof(float);
    HelioPassImage image = {pass, device->scene->width, device->scene->height,
                            memory_for_table(size, 1)};
    const bool ok =
        (image.values || error_out_of_memory(error)) && trace_pass(renderer, pass, error) &&
        device->methods->download(device, image.values, renderer->pass_values, size, error);
    if (ok)
        *out = image;
    else
        helio_pass_free(&image);
    return ok;
}
