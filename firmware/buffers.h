/* For the bindings: Python's buffers as pointers of a checked size.
 *
 * The stable ABI of Python 3.10 has no buffer protocol. What is only read comes by "y#", which
 * takes bytes and contiguous NumPy arrays without a copy; what is written is a bytearray. */
#ifndef PENUMBRA_BUFFERS_H
#define PENUMBRA_BUFFERS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "path.h"

static inline int refuse(const char *reason)
{
    PyErr_SetString(PyExc_ValueError, reason);
    return 0;
}

static inline int is_sized(Py_ssize_t size, size_t wanted)
{
    return (size_t)size == wanted || refuse("an array has the wrong size or type");
}

/* For "O&" converters: stores the address of an array of exactly `wanted` bytes. */
static inline int read_array(PyObject *array, void *address, size_t wanted)
{
    Py_ssize_t size;
    return PyArg_Parse(array, "y#", address, &size) && is_sized(size, wanted);
}

static inline int as_path(PyObject *number, void *path)
{
    int index;
    if (!PyArg_Parse(number, "i", &index)) return 0;
    *(pn_path *)path = (pn_path)index;
    return pn_path_available((pn_path)index) || refuse("this processor cannot run that path");
}

/* A new bytearray and where its bytes are, or NULL with an exception set. */
static inline PyObject *new_array(size_t size, void *address)
{
    PyObject *array = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size);
    char *bytes = array ? PyByteArray_AsString(array) : NULL;
    memcpy(address, &bytes, sizeof bytes);
    return array;
}

#define WITHOUT_GIL(call)                                                                          \
    Py_BEGIN_ALLOW_THREADS call;                                                                   \
    Py_END_ALLOW_THREADS

#endif
