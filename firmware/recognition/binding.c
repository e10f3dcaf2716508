/* penumbra.recognition._kernel. Each call takes microseconds, so it keeps the GIL. */
#include "../buffers.h"
#include "recognition.h"

#define FASTEST (pn_path_available(PN_AVX2) ? PN_AVX2 : PN_PORTABLE)
#define EDGES(box) (box).left, (box).top, (box).right, (box).bottom

static int as_map(PyObject *array, void *to) { return read_array(array, to, PN_GRID_CELLS); }

static PyObject *extend_trail(PyObject *Py_UNUSED(module), PyObject *args)
{
    const uint8_t *earlier, *map;
    uint8_t *cells;
    if (!PyArg_ParseTuple(args, "O&O&", as_map, &earlier, as_map, &map)) return NULL;
    PyObject *trail = new_array(PN_GRID_CELLS, &cells);
    if (trail) pn_extend_trail(earlier, map, cells);
    return trail;
}

static PyObject *blob_tuple(const pn_blobs_job *job, int index)
{
    uint8_t *flags;
    PyObject *cells = new_array(PN_GRID_CELLS, &flags);
    if (!cells) return NULL;
    const uint8_t number = (uint8_t)(index + 1);
    for (int i = 0; i < PN_GRID_CELLS; i++) flags[i] = job->owners[i] == number;
    return Py_BuildValue("(dddd)dN", EDGES(job->blobs[index].box), job->blobs[index].mass, cells);
}

static PyObject *blobs(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_blobs_job job;
    if (!PyArg_ParseTuple(args, "O&d", as_map, &job.trail, &job.aspect)) return NULL;
    pn_blobs(FASTEST, &job);
    PyObject *found = PyList_New(job.count);
    for (int i = 0; found && i < job.count; i++) {
        PyObject *blob = blob_tuple(&job, i);
        if (!blob || PyList_SetItem(found, i, blob) < 0) Py_CLEAR(found);
    }
    return found;
}

static PyObject *cut_out(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_cut_out_job job;
    if (!PyArg_ParseTuple(args, "O&O&", as_map, &job.map, as_map, &job.cells)) return NULL;
    PyObject *own = new_array(PN_GRID_CELLS, &job.own);
    if (!own) return NULL;
    pn_cut_out(FASTEST, &job);
    const pn_shape s = job.shape;
    return Py_BuildValue("N(ddddddddddd)", own, s.mass, EDGES(s.box), s.x, s.y, s.spread_x,
                         s.spread_y, s.lean, s.strength);
}

static int as_history(PyObject *history, void *to)
{
    const char *shapes;
    if (!read_array(history, &shapes, PN_HISTORY_STEPS * sizeof(pn_shape))) return 0;
    memcpy(to, shapes, PN_HISTORY_STEPS * sizeof(pn_shape));
    return 1;
}

static PyObject *course(PyObject *Py_UNUSED(module), PyObject *args)
{
    float features[PN_COURSE_LENGTH];
    pn_course_job job;
    job.features = features;
    if (!PyArg_ParseTuple(args, "O&d", as_history, job.shapes, &job.aspect)) return NULL;
    if (!pn_course(&job)) Py_RETURN_NONE;
    return Py_BuildValue("d(dddd)((dddd)(dddd)(dddd))y#", job.mass, EDGES(job.frame),
                         EDGES(job.before), EDGES(job.during), EDGES(job.after), features,
                         (Py_ssize_t)sizeof features);
}

static int fit_slices(const uint8_t *lengths, Py_ssize_t slices, Py_ssize_t maps)
{
    if (maps > PN_MOST_MAPS) return refuse("there are too many maps");
    for (Py_ssize_t i = 0; i < slices; maps -= lengths[i++])
        if (!lengths[i]) return refuse("a slice is empty");
    return !maps || refuse("the slices must add up to the maps");
}

static int is_box(pn_box box)
{
    const double width = box.right - box.left, height = box.bottom - box.top;
    return (width > 0 && height > 0 && isfinite(width + height)) || refuse("the box has no size");
}

static PyObject *hogs(PyObject *Py_UNUSED(module), PyObject *args)
{
    const uint8_t *maps[PN_MOST_MAPS];
    pn_hogs_job job = {.maps = maps};
    PyObject *arrays;
    Py_ssize_t slices;
    if (!PyArg_ParseTuple(args, "O!y#(dddd)", &PyTuple_Type, &arrays, &job.slice_lengths, &slices,
                          &job.box.left, &job.box.top, &job.box.right, &job.box.bottom) ||
        !fit_slices(job.slice_lengths, slices, PyTuple_Size(arrays)) || !is_box(job.box))
        return NULL;
    job.slices = (int)slices;
    for (Py_ssize_t i = 0; i < PyTuple_Size(arrays); i++)
        if (!as_map(PyTuple_GetItem(arrays, i), maps + i)) return NULL;
    PyObject *features = new_array(slices * PN_HOGS_PER_SLICE * sizeof(float), &job.features);
    if (features) pn_hogs(FASTEST, &job);
    return features;
}

static PyMethodDef methods[] = {
    {"extend_trail", extend_trail, METH_VARARGS, NULL},
    {"blobs", blobs, METH_VARARGS, NULL},
    {"cut_out", cut_out, METH_VARARGS, NULL},
    {"course", course, METH_VARARGS, NULL},
    {"hogs", hogs, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_kernel",
    .m_size = -1,
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__kernel(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddIntConstant(module, "CELLS", PN_CELLS) < 0 ||
                   PyModule_AddIntConstant(module, "BINS", PN_BINS) < 0 ||
                   PyModule_AddIntConstant(module, "HISTORY_STEPS", PN_HISTORY_STEPS) < 0 ||
                   PyModule_AddIntConstant(module, "WINDOW_STEPS", PN_WINDOW_STEPS) < 0 ||
                   PyModule_AddIntConstant(module, "LAG_STEPS", PN_LAG_STEPS) < 0 ||
                   PyModule_AddIntConstant(module, "COURSE_LENGTH", PN_COURSE_LENGTH) < 0 ||
                   PyModule_AddIntConstant(module, "HOGS_PER_SLICE", PN_HOGS_PER_SLICE) < 0))
        Py_CLEAR(module);
    return module;
}
