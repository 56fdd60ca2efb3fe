/* Images that are packed from the channels of several files. MTL has a file for each quantity,
 * while our materials have glTF's packed textures. */
#pragma once

#include "image/channels.h"
#include "import/model.h"

#define COMPOSITE_CHANNELS 4

/* Where one channel comes from. */
typedef struct ChannelSource {
    const char *path; /* From import_find_file. If it is NULL or damaged, the channel is white. */
    ImageChannel channel;
    ChannelLevels levels;
} ChannelSource;

typedef struct Composite {
    ChannelSource sources[COMPOSITE_CHANNELS];
    /* Alpha is a height map to turn into normals, unless its file turns out to hold normals. */
    bool is_bump;
    bool repeats;

    /* The results, which composites_make fills. */
    uint32_t image; /* Into the scene's images, or NO_INDEX if no file could be read. */
    bool has[COMPOSITE_CHANNELS];
    bool had_heights;
    float normal_scale; /* Set when `had_heights` is. */
} Composite;

typedef ARRAY(Composite) Composites;

/* Finds an equal composite, or adds this one. False only if memory runs out. */
bool composites_add(Composites *composites, const Composite *composite, uint32_t *index);

/* Makes their images in parallel, and adds them to the scene. A damaged file is a warning. */
bool composites_make(const Import *import, Composites *composites);
