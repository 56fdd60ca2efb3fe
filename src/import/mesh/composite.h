/* Images that are packed from the channels of several files. MTL has a file for each quantity,
 * while our materials have glTF's packed textures. */
#pragma once

#include "image/channels.h"
#include "import/model.h"

#define COMPOSITE_CHANNELS 4

/* An image file, or an image that is embedded in the model. */
typedef struct MapImage {
    const char *path; /* From import_find_file, or an embedded image's name. NULL for none. */
    Bytes embedded;   /* Still encoded, and borrowed until composites_make returns. */
} MapImage;

/* Where one channel comes from. If there is no image, or it is damaged, the channel is white. */
typedef struct ChannelSource {
    MapImage image;
    ImageChannel channel;
    ChannelLevels levels;
} ChannelSource;

typedef struct Composite {
    ChannelSource sources[COMPOSITE_CHANNELS];
    /* Alpha is a height map to turn into normals, unless its file turns out to hold normals. */
    bool is_bump;
    bool repeats;

    /* The results, which composites_make fills. */
    bool is_made;
    uint32_t image; /* Into the scene's images, or NO_INDEX if no file could be read. */
    bool has[COMPOSITE_CHANNELS];
    bool had_heights;
    float normal_scale; /* Set when `had_heights` is. */
} Composite;

/* Finds an equal composite among those of the whole load, or adds this one. Two embedded images are
 * the same if their bytes have the same address. False only if memory runs out. */
bool composites_add(const Import *import, const Composite *composite, uint32_t *index);

/* Makes the images of the new composites in parallel, and adds them to the scene. A damaged file is
 * a warning. */
bool composites_make(const Import *import);

/* Valid until the next composites_add. NULL for NO_INDEX. */
const Composite *composites_get(const Import *import, uint32_t index);
