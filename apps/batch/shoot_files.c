#include "shoot_files.h"

#include "metadata.h"
#include "pass_ranges.h"

#include <stdlib.h>
#include <string.h>

#define MESH_NAME "mesh.ply"
#define ID_NAMES_NAME "id.json"
#define METADATA_NAME "metadata.json"

HelioPoses shoot_poses(const Shoot *shoot)
{
    const BatchRequest *batch = &shoot->plan->request->batch;
    return (HelioPoses){batch->pose_format,
                        shoot->views,
                        shoot->placement,
                        .has_depth = plan_has_pass(shoot->plan, HELIO_PASS_DEPTH),
                        .has_holdout = batch->has_holdout,
                        .holdout = batch->holdout,
                        .depth_files = {shoot->plan->request->settings.pass_files.format,
                                        pass_range(shoot, HELIO_PASS_DEPTH)},
                        .has_seed_points = helio_poses_seed_point_count(batch->pose_format) > 0};
}

static bool add_name(json_t *files, const char *name)
{
    return json_array_append_new(files, json_string(name)) == 0;
}

json_t *shoot_list_files(const Shoot *shoot)
{
    const Plan *plan = shoot->plan;
    const HelioPassFormat format = plan->request->settings.pass_files.format;
    json_t *files = json_array();
    bool ok = true;
    for (uint32_t view = 0; view < shoot->views.count; view++) {
        const HelioPath picture = helio_views_picture_name(&shoot->views, view);
        ok &= add_name(files, picture.text);
        for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
            ok &= !plan_has_pass(plan, pass) ||
                  add_name(files, helio_pass_path_as(picture.text, pass, format).text);
    }
    const HelioPoses poses = shoot_poses(shoot);
    HelioPath name;
    for (size_t i = 1; name = helio_poses_file(&poses, i), name.text[0]; i++)
        ok &= add_name(files, name.text);
    ok &= !plan_has_pass(plan, HELIO_PASS_ID) || add_name(files, ID_NAMES_NAME);
    ok &= !plan->request->batch.export_mesh || add_name(files, MESH_NAME);
    ok &= !plan->request->batch.metadata || add_name(files, METADATA_NAME);
    if (ok)
        return files;
    json_decref(files);
    return NULL;
}

json_t *shoot_encode_poses(const Shoot *shoot, HelioError *error)
{
    const HelioPoses poses = shoot_poses(shoot);
    char *text = helio_poses_encode(&poses, error);
    if (!text)
        return NULL;
    json_t *root = json_loads(text, 0, NULL);
    free(text);
    if (root && pass_ranges_record(shoot, root) ? shoot_record_draws(shoot, root, error)
                                                : fail_out_of_memory(error))
        return root;
    json_decref(root);
    return NULL;
}

static bool write_early_poses(const Shoot *shoot, const HelioScene *scene, double time,
                              const char *folder, HelioError *error)
{
    HelioPoses poses = shoot_poses(shoot);
    const bool ok =
        (!poses.has_seed_points ||
         helio_scene_sample_points(scene, time, &shoot->placement,
                                   helio_poses_seed_point_count(poses.format), shoot->seed,
                                   &poses.seed_points, error)) &&
        helio_poses_write(&poses, helio_poses_marker_count(poses.format), folder, error);
    free(poses.seed_points.items);
    return ok;
}

static bool write_id_names(const HelioScene *scene, const char *path, HelioError *error)
{
    char *text = helio_scene_id_names(scene, error);
    const bool ok = text && helio_file_write(path, text, strlen(text), error);
    free(text);
    return ok;
}

bool shoot_write_files(const Shoot *shoot, const Asset *asset, const HelioScene *scene,
                       const char *folder, HelioError *error)
{
    const BatchRequest *batch = &shoot->plan->request->batch;
    Shot first;
    return shoot_take(shoot, 0, &first, error) &&
           write_early_poses(shoot, scene, first.options.time, folder, error) &&
           (!plan_has_pass(shoot->plan, HELIO_PASS_ID) ||
            write_id_names(scene, path_join(folder, ID_NAMES_NAME).text, error)) &&
           (!batch->export_mesh ||
            helio_scene_write_mesh(scene, first.options.time, &shoot->placement,
                                   path_join(folder, MESH_NAME).text, error)) &&
           (!batch->metadata ||
            metadata_write(&first, asset, scene, path_join(folder, METADATA_NAME).text, error));
}

bool shoot_write_splits(const Shoot *shoot, const char *folder, HelioError *error)
{
    const HelioPoses poses = shoot_poses(shoot);
    return helio_poses_write_range(&poses, 1, helio_poses_marker_count(poses.format), folder,
                                   error);
}
