/* Writing pictures and passes. */
#include "native.h"

static bool check_size(size_t size, uint32_t height, uint32_t width, uint32_t channels)
{
    const bool ok = size == sizeof(float) * height * width * channels;
    if (!ok)
        PyErr_Format(PyExc_ValueError, "an array is not of shape (%u, %u, %u)", height, width,
                     channels);
    return ok;
}

/* `out` has its size already, and then points into `layer`. */
static bool read_layer(PyObject *layer, HelioPassImage *out)
{
    Block values;
    if (!PyArg_ParseTuple(layer, "iO&", &out->pass, convert_block, &values))
        return false;
    out->values = values.data;
    return check_size(values.size, out->height, out->width, helio_pass_channels(out->pass));
}

/* `image` has its size already, and then points into the blocks. */
static bool read_colors(Block pixels, Block untoned, HelioImage *image)
{
    image->pixels = pixels.data;
    image->untoned = untoned.data;
    return check_size(pixels.size, image->height, image->width, 4) &&
           (!untoned.data || check_size(untoned.size, image->height, image->width, 4));
}

PyObject *native_tone_map(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioImage image = {0};
    Block pixels, untoned;
    HelioFinishOptions finish = {0};
    if (!PyArg_ParseTuple(arguments, "(II)O&O&(iff)", &image.height, &image.width, convert_block,
                          &pixels, convert_block, &untoned, &finish.tone_mapper, &finish.exposure,
                          &finish.gamma) ||
        !read_colors(pixels, untoned, &image))
        return NULL;
    PyObject *bytes =
        PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(pixels.size / sizeof(float)));
    if (!bytes)
        return NULL;
    uint8_t *codes = (uint8_t *)PyByteArray_AsString(bytes);
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_image_tone_map(&image, &finish, codes, &error));
    if (ok)
        return bytes;
    Py_DECREF(bytes);
    return raise_error(&error);
}

PyObject *native_write_image(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    HelioImage image = {0};
    Block pixels, untoned;
    HelioFinishOptions finish = {0};
    PyObject *layers = NULL;
    HelioPassFileOptions files = {0};
    if (!PyArg_ParseTuple(arguments, "y(II)O&O&(iff)O!(id)", &path, &image.height, &image.width,
                          convert_block, &pixels, convert_block, &untoned, &finish.tone_mapper,
                          &finish.exposure, &finish.gamma, &PyTuple_Type, &layers, &files.format,
                          &files.max_depth) ||
        !read_colors(pixels, untoned, &image))
        return NULL;
    HelioPassImage passes[HELIO_PASS_COUNT];
    const Py_ssize_t count = Py_MIN(PyTuple_Size(layers), HELIO_PASS_COUNT);
    for (Py_ssize_t i = 0; i < count; i++) {
        passes[i] = (HelioPassImage){.width = image.width, .height = image.height};
        if (!read_layer(PyTuple_GetItem(layers, i), &passes[i]))
            return NULL;
    }
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_image_write_with_passes_as(&image, passes, count, path, &finish, &files,
                                                      &error));
    return ok ? Py_NewRef(Py_None) : raise_error(&error);
}

PyObject *native_pass_path(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    HelioPass pass = 0;
    HelioPassFormat format = 0;
    return PyArg_ParseTuple(arguments, "yii", &path, &pass, &format)
               ? PyBytes_FromString(helio_pass_path_as(path, pass, format).text)
               : NULL;
}

PyObject *native_id_names_path(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const char *path = NULL;
    return PyArg_Parse(argument, "y", &path) ? PyBytes_FromString(helio_id_names_path(path).text)
                                             : NULL;
}

PyObject *native_write_id_names(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path = NULL;
    Block text;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, convert_block, &text))
        return NULL;
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_id_names_check_replaceable(path, &error) &&
                     helio_file_write(path, text.data, text.size, &error));
    return ok ? Py_NewRef(Py_None) : raise_error(&error);
}

PyObject *native_check_output(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const char *path = NULL;
    if (!PyArg_Parse(argument, "y", &path))
        return NULL;
    HelioError error;
    return helio_file_check_output(path, &error) ? Py_NewRef(Py_None) : raise_error(&error);
}
