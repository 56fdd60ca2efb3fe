/* Typed arrays, as glTF lays them out. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum ComponentType {
    COMPONENT_INT8 = 5120,
    COMPONENT_UINT8 = 5121,
    COMPONENT_INT16 = 5122,
    COMPONENT_UINT16 = 5123,
    COMPONENT_INT32 = 5124, /* glTF lacks it, but exporters write indices in it. */
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT = 5126,
} ComponentType;

/* Elements whose bounds have been checked. With no data they are all zero. */
typedef struct Elements {
    const uint8_t *data;
    size_t stride;
    uint32_t count;
    ComponentType type;
    uint32_t components;
} Elements;
