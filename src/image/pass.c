/* What each pass is called, and how many channels it has. */
#include "heliograph.h"

#include <stdlib.h>

static const struct {
    const char *name;
    uint32_t channels;
} passes[HELIO_PASS_COUNT] = {
    [HELIO_PASS_ALBEDO] = {"albedo", 3},
    [HELIO_PASS_NORMAL] = {"normal", 3},
    [HELIO_PASS_CAMERA_NORMAL] = {"camera-normal", 3},
    [HELIO_PASS_DEPTH] = {"depth", 1},
    [HELIO_PASS_DISTANCE] = {"distance", 1},
    [HELIO_PASS_POSITION] = {"position", 3},
    [HELIO_PASS_ID] = {"id", 1},
};

const char *helio_pass_name(HelioPass pass)
{
    return (unsigned)pass < HELIO_PASS_COUNT ? passes[pass].name : NULL;
}

uint32_t helio_pass_channels(HelioPass pass)
{
    return (unsigned)pass < HELIO_PASS_COUNT ? passes[pass].channels : 0;
}

void helio_pass_free(HelioPassImage *image)
{
    if (!image)
        return;
    free(image->values);
    *image = (HelioPassImage){0};
}
