/* penumbra.deidentify._kernels: hands Python's bytes to the kernels, without the GIL. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "deidentify.h"

#define MOST_BYTES (1 << 24) /* keeps every index inside an int */
#define LONGEST_LINE 4096

/* The height of a picture in whole rows, or 0 with an exception set. */
static int rows_of(Py_ssize_t size, int width, int channels)
{
    const Py_ssize_t row = (Py_ssize_t)width * channels;
    if (width > 0 && size > 0 && size <= MOST_BYTES && size % row == 0) return (int)(size / row);
    PyErr_SetString(PyExc_ValueError, "a picture must be whole rows, and at most 16 MiB");
    return 0;
}

static PyObject *line_integral(PyObject *module, PyObject *args)
{
    pn_picture picture;
    pn_saddle saddle;
    Py_ssize_t size;
    int half_length;
    (void)module;
    if (!PyArg_ParseTuple(args, "y#i(dddd)i", &picture.pixels, &size, &picture.width,
                          &saddle.centre_x, &saddle.centre_y, &saddle.width, &saddle.height,
                          &half_length) ||
        !(picture.height = rows_of(size, picture.width, PN_CHANNELS)))
        return NULL;
    if (!(saddle.width > 0 && saddle.height > 0) || half_length < 0 || half_length > LONGEST_LINE)
        return PyErr_Format(PyExc_ValueError, "the box is empty, or the line out of range");

    PyObject *result = PyByteArray_FromStringAndSize(NULL, size);
    if (!result) return NULL;
    uint8_t *out = (uint8_t *)PyByteArray_AsString(result);
    Py_BEGIN_ALLOW_THREADS
    pn_line_integral(&picture, &saddle, half_length, out);
    Py_END_ALLOW_THREADS
    return result;
}

static PyObject *random_low_pass(PyObject *module, PyObject *args)
{
    pn_picture picture;
    const uint8_t *pool, *choices;
    Py_ssize_t size, pool_bytes, choice_count;
    int pool_size;
    (void)module;
    if (!PyArg_ParseTuple(args, "y#iy#y#", &picture.pixels, &size, &picture.width, &pool,
                          &pool_bytes, &choices, &choice_count) ||
        !(picture.height = rows_of(size, picture.width, PN_CHANNELS)) ||
        !(pool_size = rows_of(pool_bytes, PN_KERNEL_TAPS, 1)))
        return NULL;
    if (choice_count != size / PN_CHANNELS)
        return PyErr_Format(PyExc_ValueError, "each pixel needs one choice");

    PyObject *result = PyByteArray_FromStringAndSize(NULL, size);
    if (!result) return NULL;
    uint8_t *out = (uint8_t *)PyByteArray_AsString(result);
    Py_BEGIN_ALLOW_THREADS
    pn_random_low_pass(&picture, pool, pool_size, choices, out);
    Py_END_ALLOW_THREADS
    return result;
}

static PyObject *mixture_distance(PyObject *module, PyObject *args)
{
    const uint8_t *colours;
    const pn_gaussian *components;
    Py_ssize_t size, component_bytes;
    int count, component_count;
    (void)module;
    if (!PyArg_ParseTuple(args, "y#y#", &colours, &size, &components, &component_bytes) ||
        !(count = rows_of(size, 1, PN_CHANNELS)) ||
        !(component_count = rows_of(component_bytes, 1, sizeof *components)))
        return NULL;

    PyObject *result = PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(float));
    if (!result) return NULL;
    float *out = (float *)PyByteArray_AsString(result);
    Py_BEGIN_ALLOW_THREADS
    pn_mixture_distance(colours, (size_t)count, components, component_count, out);
    Py_END_ALLOW_THREADS
    return result;
}

static PyObject *patch_votes(PyObject *module, PyObject *args)
{
    pn_vote_job job;
    Py_ssize_t person_size, area_size;
    (void)module;
    if (!PyArg_ParseTuple(args, "y#iy#i", &job.person, &person_size, &job.person_width, &job.area,
                          &area_size, &job.area_width) ||
        !(job.person_height = rows_of(person_size, job.person_width, 1)) ||
        !(job.area_height = rows_of(area_size, job.area_width, 1)))
        return NULL;
    const Py_ssize_t columns = job.area_width - job.person_width + 1;
    const Py_ssize_t rows = job.area_height - job.person_height + 1;
    if (columns < 1 || rows < 1 || job.person_width % PN_PATCH_COLUMNS ||
        job.person_height % PN_PATCH_ROWS)
        return PyErr_Format(PyExc_ValueError, "the person must be whole patches inside the area");

    job.scratch = PyMem_New(int32_t, PN_VOTE_SCRATCH(job.area_width, job.area_height) +
                                         PN_VOTE_SCRATCH(job.person_width, job.person_height));
    if (!job.scratch) return PyErr_NoMemory();
    PyObject *result = PyByteArray_FromStringAndSize(NULL, rows * columns * (Py_ssize_t)sizeof(float));
    if (result) {
        job.votes = (float *)PyByteArray_AsString(result);
        Py_BEGIN_ALLOW_THREADS
        pn_patch_votes(&job);
        Py_END_ALLOW_THREADS
    }
    PyMem_Free(job.scratch);
    return result;
}

static PyMethodDef methods[] = {
    {"line_integral", line_integral, METH_VARARGS, NULL},
    {"random_low_pass", random_low_pass, METH_VARARGS, NULL},
    {"mixture_distance", mixture_distance, METH_VARARGS, NULL},
    {"patch_votes", patch_votes, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_kernels", .m_methods = methods,
};

PyMODINIT_FUNC PyInit__kernels(void) { return PyModuleDef_Init(&definition); }
