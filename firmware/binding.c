/* penumbra.privacy._kernel: hands Python's buffers to the kernel, without the GIL. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "entropy.h"

static PyObject *path_available(PyObject *module, PyObject *args)
{
    int path;
    (void)module;
    if (!PyArg_ParseTuple(args, "i", &path)) return NULL;
    return PyBool_FromLong(pn_path_available((pn_path)path));
}

static PyObject *weighted_entropy(PyObject *module, PyObject *args)
{
    const char *previous, *current;
    Py_ssize_t size, current_size;
    int width, path;
    (void)module;
    if (!PyArg_ParseTuple(args, "y#y#ii", &previous, &size, &current, &current_size, &width, &path))
        return NULL;
    if (width < 1 || size < width || size != current_size || size % width || size > INT_MAX / 8)
        return PyErr_Format(PyExc_ValueError, "the frames must be equal in size, in whole rows");
    if (!pn_path_available((pn_path)path))
        return PyErr_Format(PyExc_ValueError, "this processor cannot run that kernel path");

    int32_t *scratch = PyMem_New(int32_t, PN_ENTROPY_SCRATCH(width));
    if (!scratch) return PyErr_NoMemory();
    PyObject *entropy = PyByteArray_FromStringAndSize(NULL, size * (Py_ssize_t)sizeof(uint16_t));
    if (entropy) {
        const pn_entropy_job job = {(const uint8_t *)previous, (const uint8_t *)current,
                                    (uint16_t *)PyByteArray_AsString(entropy), scratch,
                                    width, (int)(size / width)};
        Py_BEGIN_ALLOW_THREADS
        pn_weighted_entropy((pn_path)path, &job);
        Py_END_ALLOW_THREADS
    }
    PyMem_Free(scratch);
    return entropy;
}

static PyMethodDef methods[] = {
    {"path_available", path_available, METH_VARARGS, NULL},
    {"weighted_entropy", weighted_entropy, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods,
};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&definition); }
