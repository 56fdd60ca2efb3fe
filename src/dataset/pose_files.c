/* The files that each pose format has, and writing them. */
#include "base/array.h"
#include "base/file.h"
#include "dataset/pose_check.h"
#include "dataset/pose_formats.h"
#include "dataset/pose_writer.h"
#include "image/npy.h"

#include <errno.h>

/* About what COLMAP finds on a small object. It comes to half a megabyte at most. */
#define SEED_POINT_COUNT 10000U

typedef enum PoseContent {
    CONTENT_TRANSFORMS,
    CONTENT_NAMES, /* Of pictures, one on each line. */
    CONTENT_POINT_CLOUD,
    CONTENT_MATRIX, /* Of one view. */
    CONTENT_COLMAP_CAMERAS,
    CONTENT_COLMAP_IMAGES,
    CONTENT_COLMAP_POINTS,
} PoseContent;

typedef struct PoseFile {
    const char *name;
    PoseContent content;
    Split split;
} PoseFile;

static const PoseFile first_file_of_all = {"transforms.json", CONTENT_TRANSFORMS, SPLIT_ALL};
static const PoseFile file_of_view = {NULL, CONTENT_MATRIX, SPLIT_ALL};

/* In both tables, the files that are not always written come last. */
static const PoseFile nerf_files[] = {
    {"transforms_train.json", CONTENT_TRANSFORMS, SPLIT_TRAINING},
    {"transforms_val.json", CONTENT_TRANSFORMS, SPLIT_HELD_OUT},
    {"transforms_test.json", CONTENT_TRANSFORMS, SPLIT_HELD_OUT},
    {"points3d.ply", CONTENT_POINT_CLOUD, SPLIT_ALL},
};

static const PoseFile colmap_files[] = {
    {"sparse/0/cameras.bin", CONTENT_COLMAP_CAMERAS, SPLIT_ALL},
    {"sparse/0/images.bin", CONTENT_COLMAP_IMAGES, SPLIT_ALL},
    {"sparse/0/points3D.bin", CONTENT_COLMAP_POINTS, SPLIT_ALL},
    /* The first of these is Gaussian splatting's, and the rest are nerfstudio's. */
    {"sparse/0/test.txt", CONTENT_NAMES, SPLIT_HELD_OUT},
    {"train_list.txt", CONTENT_NAMES, SPLIT_TRAINING},
    {"val_list.txt", CONTENT_NAMES, SPLIT_HELD_OUT},
    {"test_list.txt", CONTENT_NAMES, SPLIT_HELD_OUT},
};

uint32_t helio_poses_seed_point_count(HelioPoseFormat format)
{
    return format == HELIO_POSES_NERF || format == HELIO_POSES_COLMAP ? SEED_POINT_COUNT : 0;
}

/* After transforms.json come NeRF's three splits, or COLMAP's cameras and images. */
size_t helio_poses_marker_count(HelioPoseFormat format)
{
    return 1 + (format == HELIO_POSES_NERF ? 3 : format == HELIO_POSES_COLMAP ? 2 : 0);
}

/* NULL past the last. */
static const PoseFile *find_file(const HelioPoses *poses, size_t number)
{
    const PoseFile *file = number == 0 ? &first_file_of_all : NULL;
    if (poses->format == HELIO_POSES_NERF && number - 1 < COUNT_OF(nerf_files))
        file = &nerf_files[number - 1];
    if (poses->format == HELIO_POSES_COLMAP && number - 1 < COUNT_OF(colmap_files))
        file = &colmap_files[number - 1];
    if (poses->format == HELIO_POSES_NPY && number - 1 < poses->views.count)
        file = &file_of_view;
    const bool is_left_out =
        file && ((file->content == CONTENT_NAMES && !(poses->has_holdout && poses->holdout > 0)) ||
                 (file->content == CONTENT_POINT_CLOUD && !poses->has_seed_points));
    return is_left_out ? NULL : file;
}

HelioPath helio_poses_file(const HelioPoses *poses, size_t file)
{
    HelioPath name = {0};
    if (!poses || !poses_have_shape(poses->format, &poses->views))
        return name;
    const PoseFile *known = find_file(poses, file);
    if (known && known->name) {
        snprintf(name.text, sizeof name.text, "%s", known->name);
    } else if (known) {
        name = helio_views_picture_name(&poses->views, (uint32_t)file - 1);
        memcpy(strrchr(name.text, '.'), ".npy", sizeof ".npy");
    }
    return name;
}

static void put_names(const HelioPoses *poses, Split split, FILE *file)
{
    const Holdout holdout = holdout_of(poses);
    for (uint32_t i = 0; i < poses->views.count; i++)
        if (split_has_view(split, &holdout, i))
            fprintf(file, "%s\n", helio_views_picture_name(&poses->views, i).text);
}

/* Gaussian splatting reads the normals too, and has no seeds if they are missing. */
static void put_point_cloud(const HelioPointList *points, FILE *file)
{
    fprintf(file,
            "ply\nformat binary_little_endian 1.0\nelement vertex %u\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property float nx\nproperty float ny\nproperty float nz\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
            points->count);
    for (uint32_t i = 0; i < points->count; i++) {
        const HelioSurfacePoint *point = &points->items[i];
        const float position[] = {(float)point->position[0], (float)point->position[1],
                                  (float)point->position[2]};
        fwrite(position, sizeof position, 1, file);
        fwrite(point->normal, sizeof point->normal, 1, file);
        fwrite(point->color, sizeof point->color, 1, file);
    }
}

static void put_matrix(const HelioPose *pose, FILE *file)
{
    const Transform matrix = pose_world_to_camera(pose, AXES_BLENDER);
    npy_write_header(file, "<f8", (size_t[]){3, 4}, 2);
    fwrite(matrix.rows, sizeof matrix.rows, 1, file);
}

/* Gives bytes to be freed, or NULL when memory runs out. */
static char *encode_file(const HelioPoses *poses, size_t number, size_t *size)
{
    const PoseFile *file = find_file(poses, number);
    char *bytes = NULL;
    if (file->content == CONTENT_TRANSFORMS) {
        bytes = transforms_encode(poses, file->split);
        *size = bytes ? strlen(bytes) : 0;
        return bytes;
    }
    FILE *stream = open_memstream(&bytes, size);
    if (!stream)
        return NULL;
    const HelioPointList points = poses->has_seed_points ? poses->seed_points : (HelioPointList){0};
    if (file->content == CONTENT_NAMES)
        put_names(poses, file->split, stream);
    else if (file->content == CONTENT_POINT_CLOUD)
        put_point_cloud(&points, stream);
    else if (file->content == CONTENT_MATRIX)
        put_matrix(&poses->views.items[number - 1].pose, stream);
    else if (file->content == CONTENT_COLMAP_CAMERAS)
        colmap_put_cameras(&poses->views, stream);
    else if (file->content == CONTENT_COLMAP_IMAGES)
        colmap_put_images(&poses->views, stream);
    else
        colmap_put_points(&points, stream);
    const bool is_whole = !ferror(stream);
    if (fclose(stream) == 0 && is_whole)
        return bytes;
    free(bytes);
    return NULL;
}

/* Makes the folders that `path` names after its first `known_length` bytes. */
static bool make_inner_folders(HelioPath path, size_t known_length, HelioError *error)
{
    for (char *slash = path.text + strnlen(path.text, known_length); (slash = strchr(slash, '/'));
         *slash++ = '/') {
        *slash = '\0';
        if (mkdir(path.text, ACCESSPERMS) != 0 && errno != EEXIST)
            return error_set(error, HELIO_IO_ERROR, "%s: cannot make the folder: %s", path.text,
                             strerror(errno));
    }
    return true;
}

static bool write_file(const HelioPoses *poses, size_t number, const char *folder,
                       HelioError *error)
{
    HelioPath path;
    snprintf(path.text, sizeof path.text, "%s/%.64s", folder, helio_poses_file(poses, number).text);
    size_t size = 0;
    char *bytes = encode_file(poses, number, &size);
    const bool ok = bytes ? make_inner_folders(path, strlen(folder) + 1, error) &&
                                helio_file_write(path.text, bytes, size, error)
                          : error_set(error, HELIO_OUT_OF_MEMORY,
                                      "%s: " OUT_OF_MEMORY " while encoding the poses", path.text);
    free(bytes);
    return ok;
}

char *helio_poses_encode(const HelioPoses *poses, HelioError *error)
{
    if (!poses_check(poses, error))
        return NULL;
    char *text = transforms_encode(poses, SPLIT_ALL);
    if (!text)
        error_write(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY " while encoding the poses");
    return text;
}

bool helio_poses_write_range(const HelioPoses *poses, size_t first_file, size_t end_file,
                             const char *folder, HelioError *error)
{
    if (!folder || !*folder)
        return error_set(error, HELIO_BAD_ARGUMENT, "pose files need a folder");
    bool ok = poses_check(poses, error);
    size_t end = 0;
    while (ok && end < end_file && find_file(poses, end))
        end++;
    for (size_t file = end; ok && file-- > first_file;)
        ok = write_file(poses, file, folder, error);
    return ok;
}

bool helio_poses_write(const HelioPoses *poses, size_t first_file, const char *folder,
                       HelioError *error)
{
    return helio_poses_write_range(poses, first_file, SIZE_MAX, folder, error);
}
