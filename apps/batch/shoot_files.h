/* The files that an asset gets, other than its pictures and passes themselves. */
#pragma once

#include "shoot.h"

/* It borrows the shoot's views. */
HelioPoses shoot_poses(const Shoot *shoot);

/* The names of all the asset's files but transforms.json. NULL without memory. */
json_t *shoot_list_files(const Shoot *shoot);

/* transforms.json, without the record. NULL on failure. */
json_t *shoot_encode_poses(const Shoot *shoot, HelioError *error);

/* In the loader, once the folder is claimed: writes those that need the scene, or are many. */
bool shoot_write_files(const Shoot *shoot, const Asset *asset, const HelioScene *scene,
                       const char *folder, HelioError *error);

/* In the supervisor, once the pictures are written: those that a reader would take for a sign that
 * the asset is finished. */
bool shoot_write_splits(const Shoot *shoot, const char *folder, HelioError *error);
