/* The images of all of a GPU's scenes, in one CUDA array. Each is known by a key, so scenes that
 * share an image store it once, and an image is uploaded only when it is new. */
#pragma once

#include "device/device.h"

#include <cuda_runtime_api.h>

typedef struct CudaDevice CudaDevice;

typedef struct DeviceImage {
    cudaArray_t array;
    cudaTextureObject_t object;
    size_t width, height;
} DeviceImage;

/* A rectangle of the array, whose elements are 32-bit words. */
typedef struct AtlasSlot {
    uint32_t x, y, width, height;
} AtlasSlot;

typedef struct AtlasEntry {
    uint64_t key;
    uint64_t last_use;      /* By the atlas's clock. */
    const void *texels;     /* In the host's memory. It is valid only during an update. */
    uint32_t width, height; /* In words. A deep texel takes two or four that lie side by side. */
    AtlasSlot slot;         /* Of no width while the image is not in the array. */
    bool has_returned;      /* It was needed again after it had lost its slot. */
} AtlasEntry;

/* Slots are handed out in rows (shelves). This is the unused part of the last one. */
typedef struct Shelf {
    size_t x, y, height;
} Shelf;

/* A zeroed one is empty. */
typedef struct Atlas {
    DeviceImage image;
    ARRAY(AtlasEntry) entries; /* In order of key. */
    Shelf shelf;
    uint64_t clock; /* Counts the updates and the new images. */
    uint64_t now;   /* The clock when the present update began. */
} Atlas;

/* An update names every image that is needed, between these calls. It may move or drop any other.
 * atlas_want fails only if memory runs out. */
void atlas_begin_update(Atlas *atlas);
bool atlas_want(Atlas *atlas, uint64_t key, const KernelTexture *texture);
bool atlas_finish_update(CudaDevice *gpu, Atlas *atlas, HelioError *error);

/* Where an image is that the last update named. */
Texels atlas_corner(const Atlas *atlas, uint64_t key);

void atlas_release(CudaDevice *gpu, Atlas *atlas);
