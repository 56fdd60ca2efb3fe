#include "shoot_files.h"

#include <stdlib.h>

HelioPoses shoot_poses(const Shoot *shoot)
{
    const BatchRequest *batch = &shoot->plan->request->batch;
    return (HelioPoses){batch->pose_format,
                        shoot->views,
                        shoot->placement,
                        .has_depth = plan_has_pass(shoot->plan, HELIO_PASS_DEPTH),
                        .has_holdout = batch->has_holdout,
                        .holdout = batch->holdout};
}

json_t *shoot_list_files(const Shoot *shoot)
{
    const Plan *plan = shoot->plan;
    json_t *files = json_array();
    for (uint32_t view = 0; view < shoot->views.count; view++) {
        const HelioPath picture = helio_views_picture_name(&shoot->views, view);
        json_array_append_new(files, json_string(picture.text));
        for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
            if (plan_has_pass(plan, pass))
                json_array_append_new(files, json_string(helio_pass_path(picture.text, pass).text));
    }
    const char *name = NULL;
    for (size_t i = 1; (name = helio_poses_file_name(plan->request->batch.pose_format, i)); i++)
        json_array_append_new(files, json_string(name));
    return files;
}

json_t *shoot_encode_poses(const Shoot *shoot, HelioError *error)
{
    const HelioPoses poses = shoot_poses(shoot);
    char *text = helio_poses_encode(&poses, error);
    if (!text)
        return NULL;
    json_t *root = json_loads(text, 0, NULL);
    free(text);
    if (root ? shoot_record_draws(shoot, root, error) : fail_out_of_memory(error))
        return root;
    json_decref(root);
    return NULL;
}

bool shoot_write_files(const Shoot *shoot, const HelioScene *scene, const char *folder,
                       HelioError *error)
{
    (void)shoot, (void)scene, (void)folder, (void)error;
    return true;
}

bool shoot_write_splits(const Shoot *shoot, const char *folder, HelioError *error)
{
    const HelioPoses poses = shoot_poses(shoot);
    return helio_poses_write(&poses, 1, folder, error);
}
