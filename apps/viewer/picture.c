#include "picture.h"

#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t float_count(const HelioImage *image)
{
    return (size_t)4 * image->width * image->height;
}

static bool make_image(uint32_t width, uint32_t height, HelioImage *out, HelioError *error)
{
    *out = (HelioImage){.width = width, .height = height};
    out->pixels = malloc(float_count(out) * sizeof(float));
    return out->pixels || fail(error, HELIO_OUT_OF_MEMORY,
                               "out of memory while showing a picture of %ux%u", width, height);
}

static bool trace_pass(HelioRenderer *renderer, HelioPass pass, HelioImage *out, HelioError *error)
{
    HelioPassImage traced = {0};
    const bool ok = helio_renderer_pass(renderer, pass, &traced, error) &&
                    make_image(traced.width, traced.height, out, error);
    const size_t channels = helio_pass_channels(pass);
    for (size_t i = 0; ok && i < (size_t)traced.width * traced.height; i++) {
        for (size_t channel = 0; channel < 3; channel++)
            out->pixels[4 * i + channel] = channels == 2 && channel == 2
                                               ? 0.0f
                                               : traced.values[channels * i + channel % channels];
        out->pixels[4 * i + 3] = 1.0f;
    }
    helio_pass_free(&traced);
    return ok;
}

Picture *picture_take(HelioRenderer *renderer, HelioPass pass, HelioError *error)
{
    Picture *picture = calloc(1, sizeof *picture);
    if (!picture) {
        (void)fail_out_of_memory(error);
        return NULL;
    }
    atomic_init(&picture->owners, 1);
    picture->pass = pass;
    if (pass == HELIO_PASS_COUNT ? helio_renderer_picture(renderer, &picture->image, error)
                                 : trace_pass(renderer, pass, &picture->image, error))
        return picture;
    picture_release(picture);
    return NULL;
}

Picture *picture_share(Picture *picture)
{
    if (picture)
        picture->owners++;
    return picture;
}

void picture_release(Picture *picture)
{
    if (picture && --picture->owners == 0) {
        helio_image_free(&picture->image);
        free(picture);
    }
}

/* ---- Passes as colours --------------------------------------------------------------------- */

typedef struct ValueRange {
    float least[3], most[3];
} ValueRange;

static bool shows_surface(const float *pixel)
{
    return pixel[0] != 0.0f || pixel[1] != 0.0f || pixel[2] != 0.0f;
}

static ValueRange find_range(const HelioImage *image)
{
    ValueRange range = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < float_count(image); i += 4) {
        for (int axis = 0; axis < 3 && shows_surface(image->pixels + i); axis++) {
            range.least[axis] = fminf(range.least[axis], image->pixels[i + axis]);
            range.most[axis] = fmaxf(range.most[axis], image->pixels[i + axis]);
        }
    }
    return range;
}

/* From 0 to 1. */
static float place_between(float value, float least, float most)
{
    return most > least ? (value - least) / (most - least) : 1.0f;
}

static float shade(HelioPass pass, float value, int axis, const ValueRange *range)
{
    const float golden_ratio = 0.618034f; /* Keeps the hues of successive objects far apart. */
    switch (pass) {
    case HELIO_PASS_DEPTH:
    case HELIO_PASS_DISTANCE: /* Inverse depth stays finite towards a plane's horizon. */
        return 0.15f +
               0.85f * place_between(1.0f / value, 1.0f / range->most[0], 1.0f / range->least[0]);
    case HELIO_PASS_POSITION:
        return place_between(value, range->least[axis], range->most[axis]);
    case HELIO_PASS_ID:
        return 0.6f + 0.35f * cosf(2.0f * (float)M_PI * (value * golden_ratio + axis / 3.0f));
    case HELIO_PASS_NORMAL:
    case HELIO_PASS_CAMERA_NORMAL:
        return 0.5f + 0.5f * value;
    case HELIO_PASS_FLOW: /* Grey stands still, red goes right and green goes down. */
        return 0.5f + 0.5f * value /
                          fmaxf(fmaxf(-range->least[0], range->most[0]),
                                fmaxf(-range->least[1], range->most[1]));
    default:
        return value;
    }
}

static void color_pass(HelioPass pass, const HelioImage *values, float *colors)
{
    const ValueRange range = find_range(values);
    for (size_t i = 0; i < float_count(values); i += 4) {
        const float *pixel = values->pixels + i;
        for (int axis = 0; axis < 3; axis++)
            colors[i + axis] = shows_surface(pixel) ? shade(pass, pixel[axis], axis, &range) : 0.0f;
        colors[i + 3] = 1.0f;
    }
}

/* ---- Encoding ------------------------------------------------------------------------------ */

/* Rows of the checkerboard behind transparency, so that it looks the same at any resolution. */
#define CHECK_ROWS 18U

/* The checks are untoned colour, so neither the exposure nor the tone curve changes them. */
static bool lay_over_checks(const HelioImage *image, HelioImage *laid, HelioError *error)
{
    static const float greys[2] = {0.36f, 0.46f};
    const size_t count = float_count(image);
    laid->untoned = calloc(count, sizeof(float));
    if (!laid->untoned)
        return fail(error, HELIO_OUT_OF_MEMORY, "out of memory while showing a picture of %ux%u",
                    image->width, image->height);
    if (image->untoned)
        memcpy(laid->untoned, image->untoned, count * sizeof(float));
    const float *lit_shares = image->untoned ? image->untoned : image->pixels;
    for (size_t y = 0, i = 0; y < image->height; y++) {
        const size_t row = y * CHECK_ROWS / image->height;
        for (uint32_t x = 0; x < image->width; x++, i += 4) {
            const float grey = greys[(row + x * CHECK_ROWS / image->height) % 2];
            const float showing = grey * (1.0f - image->pixels[i + 3]);
            for (size_t channel = i; channel < i + 3; channel++) {
                laid->pixels[channel] = image->pixels[channel] + showing;
                laid->untoned[channel] += showing;
            }
            laid->pixels[i + 3] = 1.0f;
            laid->untoned[i + 3] = lit_shares[i + 3];
        }
    }
    return true;
}

bool picture_encode(const Picture *picture, const char *name, const HelioFinishOptions *finish,
                    bool shows_checks, Encoded *out, HelioError *error)
{
    const HelioImage *image = &picture->image;
    const bool is_pass = picture->pass != HELIO_PASS_COUNT;
    if (is_pass ? strstr(name, ".exr") != NULL : !(shows_checks && picture->is_transparent))
        return helio_image_encode(image, name, finish, &out->bytes, &out->size, error);
    HelioImage shown;
    if (!make_image(image->width, image->height, &shown, error))
        return false;
    if (is_pass)
        color_pass(picture->pass, image, shown.pixels);
    const bool is_color = helio_pass_coding(picture->pass, 1.0).is_srgb;
    const HelioFinishOptions pass_finish = {.tone_mapper = HELIO_TONEMAP_NONE,
                                            .gamma = is_color ? 0.0f : 1.0f};
    const bool ok = (is_pass || lay_over_checks(image, &shown, error)) &&
                    helio_image_encode(&shown, name, is_pass ? &pass_finish : finish, &out->bytes,
                                       &out->size, error);
    helio_image_free(&shown);
    return ok;
}
