#include "scene/animation.h"

NodePose node_pose_identity(void)
{
    return (NodePose){.parts = {[POSE_ROTATION] = {0, 0, 0, 1}, [POSE_SCALE] = {1, 1, 1}}};
}

Transform node_pose_transform(const NodePose *pose)
{
    return transform_from_quaternion(point_from_array(pose->parts[POSE_TRANSLATION]),
                                     pose->parts[POSE_ROTATION],
                                     point_from_array(pose->parts[POSE_SCALE]));
}

void curve_free(Curve *curve)
{
    free(curve->times);
    free(curve->rows);
}

void rig_free(Rig *rig)
{
    for (size_t i = 0; i < rig->morphs.count; i++)
        array_free(&rig->morphs.items[i].shifts);
    array_free(&rig->morphs);
    free(rig->influences);
}
