/* The reader of each kind of pose file. Options have been checked, the locale is C's, and views may
 * have a frame's camera and number, by which pose_reader.c orders them. */
#pragma once

#include "base/bytes.h"
#include "dataset/pose_formats.h"

/* Of any length in a pose file. */
#define LARGEST_LENGTH 1e15

static inline bool focal_length_is_sound(double pixels)
{
    return pixels > 1.0 / LARGEST_LENGTH && pixels < LARGEST_LENGTH;
}

bool transforms_read(const char *path, const HelioPoseReadOptions *options, HelioViewList *out,
                     HelioError *error);

/* The form of the COLMAP model in `folder`, which is ".bin" or ".txt", or NULL if it has none. */
const char *colmap_form_in(const char *folder);
bool colmap_read(const char *folder, const char *form, const HelioPoseReadOptions *options,
                 HelioViewList *out, HelioError *error);

/* Whether a name is digits and ".npy", as 000.npy and 000.0007.npy are. */
bool npy_poses_are_named(const char *name);
/* `path` is one file, or a folder of files with such names. */
bool npy_poses_read(const char *path, const HelioPoseReadOptions *options, HelioViewList *out,
                    HelioError *error);

/* Whether COLMAP's camera model of that name is a pinhole once its distortion is 0. */
bool colmap_model_is_pinhole(const char *name);

/* The frame that a name such as 002.0007.png gives, if it is of that kind. It has no time. */
HelioViewFrame frame_of_name(const char *name);

/* Gives the options the size of `picture`, if that is not NULL and can be read, and else a square
 * of `side`, which `like` says whose it is. `path` is the file that has no size. */
bool choose_missing_size(const char *path, const char *picture, uint32_t side, const char *like,
                         HelioPoseReadOptions *options, HelioError *error);

bool path_names_folder(const char *path);
HelioPath path_within(const char *folder, const char *name);
/* The folder that holds a file, or "" for the working directory. */
HelioPath path_folder(const char *path);

/* Gives each camera of an animation once, if it stands still, and clears the views' frames. */
void views_drop_frames(HelioViewList *views);
