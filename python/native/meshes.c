/* Adding meshes, changing their vertices, and reading them back. */
#include "editing.h"

#include <string.h>

static PyObject *refuse_sizes(void)
{
    return PyErr_Format(PyExc_ValueError, "the sizes of a mesh's arrays disagree");
}

/* A mesh's vertex arrays, which are read where they lie. Any may be absent. */
typedef struct VertexBuffers {
    Py_buffer positions, normals, uvs, colors;
} VertexBuffers;

static void release_vertices(VertexBuffers *buffers)
{
    PyBuffer_Release(&buffers->positions);
    PyBuffer_Release(&buffers->normals);
    PyBuffer_Release(&buffers->uvs);
    PyBuffer_Release(&buffers->colors);
}

static bool has_rows(const Py_buffer *buffer, size_t count, size_t width)
{
    return block_holds((Block){buffer->buf, buffer->len}, count, width * sizeof(float));
}

/* Reads a _native.Vertices. After a success, the caller releases the buffers. */
static bool take_vertices(PyObject *tuple, VertexBuffers *buffers, HelioVertices *out)
{
    Py_ssize_t count = 0;
    *out = (HelioVertices){0};
    if (!PyArg_ParseTuple(tuple, "n(ddd)z*z*z*z*", &count, &out->origin[0], &out->origin[1],
                          &out->origin[2], &buffers->positions, &buffers->normals, &buffers->uvs,
                          &buffers->colors))
        return false;
    out->count = count;
    out->positions = buffers->positions.buf;
    out->normals = buffers->normals.buf;
    out->uvs = buffers->uvs.buf;
    out->colors = buffers->colors.buf;
    if (has_rows(&buffers->positions, count, 3) && has_rows(&buffers->normals, count, 3) &&
        has_rows(&buffers->uvs, count, 2) && has_rows(&buffers->colors, count, 4))
        return true;
    release_vertices(buffers);
    refuse_sizes();
    return false;
}

static PyObject *add_mesh(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    PyObject *tuple = NULL;
    Block indices;
    const double *matrix = NULL;
    HelioMaterial material;
    VertexBuffers buffers;
    HelioVertices vertices;
    if (!PyArg_ParseTuple(arguments, "O&OO&O&O&", convert_scene, &scene, &tuple, convert_block,
                          &indices, convert_matrix, &matrix, convert_material, &material) ||
        !take_vertices(tuple, &buffers, &vertices))
        return NULL;
    HelioMesh mesh = {
        .vertex_count = vertices.count,
        .triangle_count = indices.size / sizeof(uint32_t[3]),
        .positions = vertices.positions,
        .indices = indices.data,
        .normals = vertices.normals,
        .uvs = vertices.uvs,
        .colors = vertices.colors,
        .transform = matrix,
    };
    memcpy(mesh.origin, vertices.origin, sizeof mesh.origin);
    HelioHandle added;
    HelioError error;
    const bool ok = helio_scene_add_object(scene, &mesh, &material, &added, &error);
    release_vertices(&buffers);
    return key_or_error(ok, &added, &error);
}

static PyObject *set_vertices(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    PyObject *tuple = NULL;
    VertexBuffers buffers;
    HelioVertices vertices;
    if (!PyArg_ParseTuple(arguments, "O&O", convert_handle, &handle, &tuple) ||
        !take_vertices(tuple, &buffers, &vertices))
        return NULL;
    HelioError error;
    const bool ok = helio_scene_set_vertices(handle->scene, handle->value, &vertices, &error);
    release_vertices(&buffers);
    return none_or_error(ok, &error);
}

/* A copy of `count` rows of 32-bit numbers, or None. */
static PyObject *copy_rows(const void *rows, size_t count, size_t width)
{
    return rows ? PyBytes_FromStringAndSize(rows, (Py_ssize_t)(count * width * sizeof(float)))
                : Py_NewRef(Py_None);
}

static PyObject *get_mesh(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Handle *handle = NULL;
    const char *name = "";
    if (!PyArg_ParseTuple(arguments, "O&|s", convert_handle, &handle, &name))
        return NULL;
    HelioMesh mesh;
    HelioError error;
    if (!helio_scene_mesh(handle->scene, handle->value, &mesh, &error))
        return raise_error(&error);
    const size_t count = mesh.vertex_count;
    PyObject *rows = !strcmp(name, "positions") ? copy_rows(mesh.positions, count, 3)
                     : !strcmp(name, "normals") ? copy_rows(mesh.normals, count, 3)
                     : !strcmp(name, "uvs")     ? copy_rows(mesh.uvs, count, 2)
                     : !strcmp(name, "colors")  ? copy_rows(mesh.colors, count, 4)
                     : !strcmp(name, "indices") ? copy_rows(mesh.indices, mesh.triangle_count, 3)
                                                : Py_NewRef(Py_None);
    return Py_BuildValue("n(ddd)N", (Py_ssize_t)count, mesh.origin[0], mesh.origin[1],
                         mesh.origin[2], rows);
}

static PyObject *get_triangles(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    HelioScene *scene = NULL;
    PyObject *object = NULL;
    Handle *handle = NULL;
    double time = 0.0;
    if (!PyArg_ParseTuple(arguments, "O&Od", convert_scene, &scene, &object, &time) ||
        (object != Py_None && !convert_handle(object, &handle)))
        return NULL;
    const HelioHandle *owner = handle ? &handle->value : NULL;
    HelioTriangles posed;
    HelioError error;
    bool ok = false;
    WITHOUT_GIL(ok = helio_scene_triangles(scene, owner, time, &posed, &error));
    if (!ok)
        return raise_error(&error);
    PyObject *arrays = Py_BuildValue("NNN", copy_rows(posed.positions, posed.vertex_count, 3),
                                     copy_rows(posed.indices, posed.triangle_count, 3),
                                     copy_rows(posed.ids, posed.triangle_count, 1));
    helio_triangles_free(&posed);
    return arrays;
}

bool add_meshes(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"add_mesh", add_mesh, METH_VARARGS, NULL},
        {"set_vertices", set_vertices, METH_VARARGS, NULL},
        {"get_mesh", get_mesh, METH_VARARGS, NULL},
        {"get_triangles", get_triangles, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
