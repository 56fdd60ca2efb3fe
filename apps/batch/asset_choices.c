#include "asset_choices.h"

bool asset_has_poses(const Asset *asset)
{
    return asset->poses_path != NULL;
}

bool asset_read_poses(const Asset *asset, const HelioPoseReadOptions *options, HelioViewList *out,
                      HelioError *error)
{
    return helio_poses_read(asset->poses_path, options, out, error);
}

Fingerprint asset_choices(const Asset *asset)
{
    if (asset->up_axis == HELIO_UP_AUTO && !asset->poses_path)
        return (Fingerprint){0};
    const Fingerprint poses = asset->poses_path
                                  ? fingerprint_digest((Sources){.path = asset->poses_path})
                                  : (Fingerprint){0};
    return fingerprint_of(
        fnv_text(FNV_START, path_format("%d %s", asset->up_axis, poses.text).text));
}
