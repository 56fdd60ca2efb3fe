#include "import/gltf/property.h"

#include <stdio.h>

json_t *gltf_find_owner(Gltf *gltf, json_t *json, const char *path, const char **key)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(path, '/')) {
        char name[MAX_POINTER_LENGTH];
        *(char *)mempcpy(name, path, (size_t)(slash - path)) = '\0';
        json = gltf_object(gltf, json, name);
        path = slash + 1;
    }
    *key = path;
    return json;
}

static bool read_channel(GltfProperties *properties, const char *path, uint32_t first,
                         uint32_t count)
{
    if (properties->gltf->pointers.count == 0)
        return false;
    char pointer[MAX_POINTER_LENGTH];
    snprintf(pointer, sizeof pointer, "%s/%u/%s", properties->list, properties->index, path);
    const uint32_t curve = gltf_pointer_curve(properties->gltf, pointer, count);
    if (curve != NO_INDEX)
        properties->channels[properties->driver.channels.count++] = (Channel){curve, first};
    return curve != NO_INDEX;
}

bool gltf_read_property(GltfProperties *properties, const char *path, uint32_t first,
                        uint32_t count, double fallback)
{
    Gltf *gltf = properties->gltf;
    const char *key = NULL;
    const json_t *owner = gltf_find_owner(gltf, properties->json, path, &key);
    double *values = &properties->driver.values[first];
    for (uint32_t i = 0; i < count; i++)
        values[i] = fallback;
    if (count == 1)
        *values = gltf_number(gltf, owner, key, fallback);
    else if (count == 2)
        gltf_numbers(gltf, owner, key, values, count);
    else
        gltf_color(gltf, owner, key, values, count);
    bool is_positive = read_channel(properties, path, first, count);
    for (uint32_t i = 0; i < count; i++)
        is_positive |= values[i] > 0.0;
    return is_positive;
}

uint32_t gltf_apply_properties(GltfProperties *properties, void *target)
{
    const Import *import = properties->gltf->import;
    Scene *scene = import->scene;
    Driver *driver = &properties->driver;
    driver->apply(driver->values, target);
    driver->channels.first = (uint32_t)scene->channels.count;
    bool ok = driver->channels.count > 0;
    for (uint32_t i = 0; ok && i < driver->channels.count; i++)
        ok = import_push(import, &scene->channels, properties->channels[i]);
    return ok && import_push(import, &scene->drivers, *driver) ? (uint32_t)scene->drivers.count : 0;
}
