/* Camera layouts and pose files. Python holds a list of views as the bytes of its HelioViews. */
#include "native.h"

#include <stdlib.h>

static int convert_views(PyObject *bytes, void *views)
{
    Block block;
    const int ok = convert_block(bytes, &block);
    *(HelioViewList *)views = (HelioViewList){block.data, block.size / sizeof(HelioView)};
    return ok;
}

/* Returns `views` as bytes and frees them, or raises `error` if the call was not `ok`. */
static PyObject *give_views(bool ok, HelioViewList *views, const HelioError *error)
{
    const Py_ssize_t size = (Py_ssize_t)(views->count * sizeof(HelioView));
    PyObject *bytes =
        ok ? PyBytes_FromStringAndSize((char *)views->items, size) : raise_error(error);
    free(views->items);
    return bytes;
}

PyObject *native_lay_out_views(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioLayoutOptions options = {0};
    if (!PyArg_ParseTuple(arguments, "ii(ii)dddi", &options.layout, &options.view_count,
                          &options.width, &options.height, &options.elevation_degrees,
                          &options.fov_degrees, &options.distance, &options.format))
        return NULL;
    HelioViewList views = {0};
    HelioError error;
    return give_views(helio_views_lay_out(&options, &views, &error), &views, &error);
}

PyObject *native_read_poses(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    HelioPoseReadOptions options = {0};
    int resizes = 0;
    if (!PyArg_ParseTuple(arguments, "y(ii)pd", &path, &options.width, &options.height, &resizes,
                          &options.fov_degrees))
        return NULL;
    options.resizes = resizes;
    HelioViewList views = {0};
    HelioError error;
    return give_views(helio_poses_read(path, &options, &views, &error), &views, &error);
}

PyObject *native_normalization(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    PyObject *options = NULL;
    int normalizes = 0;
    if (!PyArg_ParseTuple(arguments, "O&Op", convert_scene, &scene, &options, &normalizes))
        return NULL;
    HelioSceneSettings settings = helio_scene_settings(scene);
    if (!options_apply(options, &settings))
        return NULL;
    HelioNormalization found;
    HelioError error;
    return helio_scene_normalization_for(scene, &settings.render, !normalizes, &found, &error)
               ? PyBytes_FromStringAndSize((const char *)&found, sizeof found)
               : raise_error(&error);
}

PyObject *native_view_seeds(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    PyObject *options = NULL;
    const char *name = NULL;
    uint32_t first = 0, count = 0;
    if (!PyArg_ParseTuple(arguments, "O&OyII", convert_scene, &scene, &options, &name, &first,
                          &count))
        return NULL;
    HelioSceneSettings settings = helio_scene_settings(scene);
    PyObject *list = options_apply(options, &settings) ? PyList_New(count) : NULL;
    for (uint32_t i = 0; list && i < count; i++) {
        PyObject *seed =
            PyLong_FromUnsignedLongLong(helio_view_seed(settings.render.seed, name, first + i));
        if (!seed || PyList_SetItem(list, i, seed) != 0)
            Py_CLEAR(list);
    }
    return list;
}

/* Unpacks a Placing: views, and the bytes that native_normalization gave. False with an exception.
 */
static bool place_views(PyObject *placing, HelioPoses *out)
{
    Block found;
    if (!PyArg_ParseTuple(placing, "O&O&", convert_views, &out->views, convert_block, &found))
        return false;
    out->normalization = *(const HelioNormalization *)found.data;
    return true;
}

PyObject *native_view_cameras(PyObject *Py_UNUSED(module), PyObject *placing)
{
    HelioPoses poses;
    if (!place_views(placing, &poses))
        return NULL;
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; list && i < poses.views.count; i++) {
        HelioCameraOptions c;
        HelioError error;
        PyObject *row =
            helio_view_camera(&poses.views.items[i], &poses.normalization, 0.0, 0.0, &c, &error)
                ? Py_BuildValue("dddddddddddddddd", c.eye[0], c.eye[1], c.eye[2], c.look_at[0],
                                c.look_at[1], c.look_at[2], c.up[0], c.up[1], c.up[2], c.focal[0],
                                c.focal[1], c.centre[0], c.centre[1], (double)c.fades_shadow,
                                (double)poses.views.items[i].seed, c.orthographic_height)
                : raise_error(&error);
        if (!row || PyList_Append(list, row) != 0)
            Py_CLEAR(list);
        Py_XDECREF(row);
    }
    return list;
}

PyObject *native_convert_pass(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *placing = NULL;
    HelioPassImage image = {0};
    HelioPassImage depth = {HELIO_PASS_DEPTH, 0, 0, NULL};
    Py_buffer values;
    Block depths;
    HelioPoses poses;
    HelioError error;
    if (!PyArg_ParseTuple(arguments, "Oiw*O&", &placing, &image.pass, &values, convert_block,
                          &depths))
        return NULL;
    bool ok = place_views(placing, &poses);
    for (size_t i = 0; ok && i < poses.views.count; i++) {
        const HelioView *view = &poses.views.items[i];
        const size_t first = i * view->lens.width * view->lens.height;
        image.width = depth.width = view->lens.width;
        image.height = depth.height = view->lens.height;
        image.values = (float *)values.buf + first * helio_pass_channels(image.pass);
        depth.values = depths.data ? (float *)depths.data + first : NULL;
        ok = helio_view_convert_pass(view, &poses.normalization, &image, &depth, &error) ||
             raise_error(&error);
    }
    PyBuffer_Release(&values);
    return ok ? Py_NewRef(Py_None) : NULL;
}

/* Adds to a list, or clears it with an exception. */
static void keep_warning(void *user, HelioLogLevel Py_UNUSED(level), const char *message)
{
    PyObject **list = user;
    PyObject *text = *list ? PyUnicode_FromString(message) : NULL;
    if (!text || PyList_Append(*list, text) != 0)
        Py_CLEAR(*list);
    Py_XDECREF(text);
}

/* Seed points come from the same draws as those of an asset of this name in a batch. */
static bool sample_seed_points(const HelioScene *scene, const HelioRenderOptions *options,
                               const char *name, HelioPoses *poses, HelioError *error)
{
    const uint32_t count = helio_poses_seed_point_count(poses->format);
    poses->has_seed_points = count > 0;
    return count == 0 ||
           helio_scene_sample_points(scene, options->time, &poses->normalization, count,
                                     helio_view_seed(options->seed, name, UINT32_MAX),
                                     &poses->seed_points, error);
}

PyObject *native_write_poses(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    PyObject *options = NULL, *placing = NULL;
    const char *name = NULL, *folder = NULL;
    HelioPoses poses = {0};
    int has_depth = 0, holdout = 0;
    if (!PyArg_ParseTuple(arguments, "O&OyOyipi", convert_scene, &scene, &options, &name, &placing,
                          &folder, &poses.format, &has_depth, &holdout) ||
        !place_views(placing, &poses))
        return NULL;
    HelioSceneSettings settings = helio_scene_settings(scene);
    if (!options_apply(options, &settings))
        return NULL;
    poses.has_depth = has_depth;
    poses.depth_files = settings.pass_files;
    poses.has_holdout = holdout >= 0;
    poses.holdout = (uint32_t)holdout;
    PyObject *warnings = PyList_New(0);
    HelioError error;
    const bool ok =
        helio_poses_review(&poses, &(HelioLog){keep_warning, (void *)&warnings}, &error) &&
        sample_seed_points(scene, &settings.render, name, &poses, &error) &&
        helio_poses_write(&poses, 0, folder, &error);
    free(poses.seed_points.items);
    if (ok)
        return warnings;
    Py_XDECREF(warnings);
    return raise_error(&error);
}
