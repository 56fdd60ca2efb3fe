/* A GPU's copies of the textures and environment maps that its scenes share. */
#pragma once

#include "device/cuda/atlas.h"

/* Where one table of textures starts among all of them. */
typedef struct TextureTable {
    TextureSet set; /* Its arrays are valid only during an update. */
    size_t first;
} TextureTable;

typedef struct MapCopy {
    uint64_t key, last_render;
    const void *host_rows; /* A KernelEnvironment has no key, and is known by this address. */
    DeviceMemory texels, rows, columns;
} MapCopy;

/* A zeroed one is empty. */
typedef struct AssetCopies {
    Atlas atlas;
    ARRAY(TextureTable) tables; /* In order of key. They are all valid together. */
    DeviceMemory textures;
    ARRAY(MapCopy) maps;
} AssetCopies;

/* Uploads what is missing of the textures of a scene and its worlds, and of all the environment
 * maps of the present render. */
bool cuda_update_assets(CudaDevice *gpu, const CompiledScene *film, HelioError *error);

/* `kernel` is a copy of the host's view of that scene or one of those worlds. This points it at the
 * GPU's textures and map. */
void cuda_bind_assets(const CudaDevice *gpu, TextureSet textures, KernelScene *kernel);

void cuda_release_assets(CudaDevice *gpu);
