/* A picture as the denoisers see it. */
#pragma once

#include "kernel/util/vec.h"

typedef struct GuidedPixel {
    Vec4 color; /* With premultiplied alpha. */
    Vec3 albedo;
    float noise;    /* The standard error of its brightness. */
    Vec3 seen;      /* The part of the colour that has not scattered, and so needs no denoising. */
    float coverage; /* The share of camera rays that hit a surface. */
    Vec3 normal;    /* In the frame of the pixel's ray. A mean, so shorter where it varies. */
    float log_depth;
    float mirrored;  /* The share of camera rays that hit a mirror or glass. */
    float frames;    /* The number of frames that are averaged here. */
    float samples;   /* Of all those frames together. */
    float jitter;    /* One of the values below. */
    float direct;    /* The brightness of the light that has scattered exactly once. */
    float occlusion; /* From 0 in the open to 1 in a crack. */
    float unused[2];
} GuidedPixel;

/* How much the first hits of a pixel's samples can differ, anywhere in its view. */
#define JITTER_NONE 0.0f
#define JITTER_ANTIALIASED 1.0f
#define JITTER_BLURRED 2.0f /* A lens, motion or blended alpha makes `seen` and alpha noisy. */

/* Added to the albedo, to make dividing by it safe and to give gloss on black paint a weight. */
#define ALBEDO_FLOOR 0.01f

HELIO_KERNEL Vec3 guided_albedo(const GuidedPixel *pixel)
{
    return vec3_add(pixel->albedo, vec3_splat(ALBEDO_FLOOR * pixel->coverage));
}

HELIO_KERNEL Vec3 guided_scattered(const GuidedPixel *pixel)
{
    return vec3_max(vec3_sub(vec4_xyz(pixel->color), pixel->seen), vec3_splat(0.0f));
}

/* The result is zero in any channel whose albedo is zero. */
HELIO_KERNEL Vec3 divide_by_albedo(Vec3 light, Vec3 albedo)
{
    return vec3(albedo.x > 0.0f ? light.x / albedo.x : 0.0f,
                albedo.y > 0.0f ? light.y / albedo.y : 0.0f,
                albedo.z > 0.0f ? light.z / albedo.z : 0.0f);
}
