/* COLMAP's binary model (colmap.github.io/format.html), which is little-endian like the hosts that
 * we run on. Its ids count from 1. No image has key points, so no point has a track. */
#include "dataset/pose_formats.h"
#include "dataset/pose_writer.h"

#include <string.h>

static void put_uint32(uint32_t value, FILE *file)
{
    fwrite(&value, sizeof value, 1, file);
}

static void put_uint64(uint64_t value, FILE *file)
{
    fwrite(&value, sizeof value, 1, file);
}

/* One for all the views if they share a lens, and else one for each. */
static uint32_t camera_count(const HelioViewList *views)
{
    return views_share_lens(views, 0.0) ? 1 : views->count;
}

void colmap_put_cameras(const HelioViewList *views, FILE *file)
{
    const uint32_t count = camera_count(views);
    put_uint64(count, file);
    for (uint32_t i = 0; i < count; i++) {
        const HelioIntrinsics *lens = &views->items[i].lens;
        put_uint32(i + 1, file);
        put_uint32(COLMAP_PINHOLE, file);
        put_uint64(lens->width, file);
        put_uint64(lens->height, file);
        fwrite(lens->focal, sizeof lens->focal, 1, file);
        fwrite(lens->centre, sizeof lens->centre, 1, file);
    }
}

/* Gives (w, x, y, z). Each row below is the quaternion times four times one of its parts, and the
 * row of the largest part is the most precise (Shepperd 1978). */
static void rotation_to_quaternion(const Transform *matrix, double out[4])
{
    const double(*m)[4] = matrix->rows;
    const double wx = m[2][1] - m[1][2], wy = m[0][2] - m[2][0], wz = m[1][0] - m[0][1];
    const double xy = m[0][1] + m[1][0], xz = m[0][2] + m[2][0], yz = m[1][2] + m[2][1];
    const double products[4][4] = {
        {1.0 + m[0][0] + m[1][1] + m[2][2], wx, wy, wz},
        {wx, 1.0 + m[0][0] - m[1][1] - m[2][2], xy, xz},
        {wy, xy, 1.0 - m[0][0] + m[1][1] - m[2][2], yz},
        {wz, xz, yz, 1.0 - m[0][0] - m[1][1] + m[2][2]},
    };
    int largest = 0;
    for (int i = 1; i < 4; i++)
        largest = products[i][i] > products[largest][largest] ? i : largest;
    for (int i = 0; i < 4; i++)
        out[i] = 0.5 * products[largest][i] / sqrt(products[largest][largest]);
}

void colmap_put_images(const HelioViewList *views, FILE *file)
{
    const uint32_t cameras = camera_count(views);
    put_uint64(views->count, file);
    for (uint32_t i = 0; i < views->count; i++) {
        const Transform matrix = pose_world_to_camera(&views->items[i].pose, AXES_OPENCV);
        const HelioPath name = helio_views_picture_name(views, i);
        double pose[7];
        rotation_to_quaternion(&matrix, pose);
        point_to_array(transform_column(&matrix, 3), pose + 4);
        put_uint32(i + 1, file);
        fwrite(pose, sizeof pose, 1, file);
        put_uint32(cameras > 1 ? i + 1 : 1, file);
        fwrite(name.text, strlen(name.text) + 1, 1, file);
        put_uint64(0, file); /* Key points. */
    }
}

void colmap_put_points(const HelioPointList *points, FILE *file)
{
    const double reprojection_error = 0.0;
    put_uint64(points->count, file);
    for (uint32_t i = 0; i < points->count; i++) {
        const HelioSurfacePoint *point = &points->items[i];
        put_uint64(i + 1, file);
        fwrite(point->position, sizeof point->position, 1, file);
        fwrite(point->color, sizeof point->color, 1, file);
        fwrite(&reprojection_error, sizeof reprojection_error, 1, file);
        put_uint64(0, file); /* The length of its track. */
    }
}
