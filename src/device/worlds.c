/* A device's copy of the worlds of a film. */
#include "device/device.h"

bool device_load_worlds(Device *device, Worlds *worlds, HelioError *error)
{
    const DeviceMethods *methods = device->methods;
    DeviceWorlds *own = &device->worlds;
    own->host = worlds;
    if (own->block.size > (worlds ? worlds->block.capacity : 0) + MOST_SPARE_WORLD_BYTES)
        methods->release(device, &own->block);
    if (!worlds)
        return true;
    /* Memory is reserved as the host's arrays grow, and so only seldom. */
    if (!methods->reserve(device, &own->block, worlds->block.capacity, 0, error) ||
        !methods->reserve(device, &own->kernels, worlds->kernels.capacity * sizeof(KernelScene), 0,
                          error))
        return false;
    worlds_bind(worlds, own->block.address, device->scene);
    device->scene->worlds = own->kernels.address;
    own->attached = (KernelScene){0};
    return methods->upload(device, own->block.address, worlds->block.items, worlds->block.count,
                           error);
}

bool device_refresh_worlds(Device *device, HelioError *error)
{
    if (!device->scene->worlds)
        return true;
    /* The worlds have no use for these, which change often. */
    KernelScene film = *device->scene;
    film.film.open_pixels = NULL;
    film.film.open_count = 0;
    DeviceWorlds *own = &device->worlds;
    if (memcmp((const char *)&film, (const char *)&own->attached, sizeof film) == 0)
        return true;
    worlds_attach_film(own->host, &film);
    if (!device->methods->upload(device, own->kernels.address, own->host->kernels.items,
                                 own->host->kernels.count * sizeof film, error))
        return false;
    memcpy(&own->attached, &film, sizeof film);
    return true;
}
