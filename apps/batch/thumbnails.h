/* Small copies of the pictures that go into tar shards, where a browser cannot reach them. */
#pragma once

#include "shoot.h"

#define THUMBNAILS_ENDING ".js"
#define THUMBNAILS_MORE ".more"

/* In the render process: leaves a thumbnail of this view in `folder`, if the assets are packed and
 * the view is one of the few that get one. */
bool thumbnail_write(const Shoot *shoot, uint32_t view, const HelioImage *picture,
                     const HelioFinishOptions *finish, const char *folder, HelioError *error);

/* Appends those in `folder` to two scripts that many assets share, since a page that is opened from
 * the disk can read nothing else: the first to STEM.js, and the others to STEM.more.js. */
bool thumbnails_collect(const Asset *asset, const char *folder, HelioPath stem, HelioError *error);
