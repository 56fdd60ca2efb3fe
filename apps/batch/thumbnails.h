/* Small copies of the pictures that go into tar shards, where a browser cannot reach them. */
#pragma once

#include "shoot.h"

/* In the render process: leaves a thumbnail of this view in `folder`, if the assets are packed and
 * the view is one of the few that get one. */
bool thumbnail_write(const Shoot *shoot, uint32_t view, const HelioImage *picture,
                     const HelioFinishOptions *finish, const char *folder, HelioError *error);
