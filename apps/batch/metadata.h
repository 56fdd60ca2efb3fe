/* metadata.json: what an asset is made of, under Objaverse-XL's keys where it has them. */
#pragma once

#include "shoot.h"

/* `first` is the shot of the asset's first view. */
bool metadata_write(const Shot *first, const Asset *asset, const HelioScene *scene,
                    const char *path, HelioError *error);
