/* What a list chooses for one asset, beside its name: its up axis and its cameras. */
#pragma once

#include "assets.h"
#include "fingerprint.h"

bool asset_has_poses(const Asset *asset);
bool asset_has_choices(const Asset *asset);

/* The options' field of view is only for poses that have no lens of their own. */
bool asset_read_poses(const Asset *asset, const HelioPoseReadOptions *options, HelioViewList *out,
                      HelioError *error);

/* Empty if the list chooses nothing. An asset is rendered again when this changes. */
Fingerprint asset_choices(const Asset *asset);

/* Reports it, and is false, if the run might replace or remove the poses at `path`. */
bool asset_poses_are_safe(const char *path, const Request *request, ListPlace place);
