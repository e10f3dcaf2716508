/* penumbra.vision._kernel: hands Python's buffers to the kernels, without the GIL. */
#include "buffers.h"
#include "room.h"
#include "salience.h"

#define BITS_BYTES (PN_GRID_CELLS * sizeof(float))
#define TABLE_BYTES (256 * sizeof(float)) /* a value for each grey level */
#define LEVELS_BYTES (PN_ROOM_CELLS * sizeof(float))

static int as_frame(PyObject *array, void *to) { return read_array(array, to, PN_FRAME_PIXELS); }
static int as_coarse(PyObject *array, void *to) { return read_array(array, to, PN_COARSE_CELLS); }
static int as_map(PyObject *array, void *to) { return read_array(array, to, PN_GRID_CELLS); }
static int as_table(PyObject *array, void *to) { return read_array(array, to, TABLE_BYTES); }
static int as_levels(PyObject *array, void *to) { return read_array(array, to, LEVELS_BYTES); }
static int as_mask(PyObject *array, void *to) { return read_array(array, to, PN_ROOM_CELLS); }

static int as_room(PyObject *array, void *to)
{
    if (!PyByteArray_Check(array)) return refuse("the room must be a bytearray");
    *(float **)to = (float *)PyByteArray_AsString(array);
    return is_sized(PyByteArray_Size(array), LEVELS_BYTES);
}

static int is_factor(float value)
{
    return (value >= 0 && value <= PN_LARGEST_FACTOR) || refuse("a factor is out of range");
}

static int is_side(int length)
{
    return (length > 0 && length <= PN_LARGEST_SIDE) || refuse("a side is out of range");
}

static PyObject *path_available(PyObject *Py_UNUSED(module), PyObject *args)
{
    int path;
    if (!PyArg_ParseTuple(args, "i", &path)) return NULL;
    return PyBool_FromLong(pn_path_available((pn_path)path));
}

static PyObject *weighted_entropy(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_entropy_job job;
    Py_ssize_t size, current_size;
    pn_path path;
    if (!PyArg_ParseTuple(args, "y#y#iO&", &job.previous, &size, &job.current, &current_size,
                          &job.width, as_path, &path))
        return NULL;
    if (job.width < 1 || size < job.width || size != current_size || size % job.width ||
        size > INT_MAX / 8)
        return PyErr_Format(PyExc_ValueError, "the frames must be equal in size, in whole rows");
    job.height = (int)(size / job.width);

    if (!(job.scratch = PyMem_New(int32_t, PN_ENTROPY_SCRATCH(job.width)))) return PyErr_NoMemory();
    PyObject *entropy = new_array(size * sizeof *job.entropy, &job.entropy);
    if (entropy) {
        WITHOUT_GIL(pn_weighted_entropy(path, &job))
    }
    PyMem_Free(job.scratch);
    return entropy;
}

/* Takes a picture to PN_SIZE a side, and judges its light. */
static PyObject *sample(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_resize_job size;
    pn_brightness_job light;
    Py_ssize_t bytes;
    pn_path path;
    if (!PyArg_ParseTuple(args, "y#(ii)pO&", &size.luma, &bytes, &size.height, &size.width,
                          &size.doubled, as_path, &path) ||
        !is_side(size.width) || !is_side(size.height) ||
        !is_sized(bytes, size.width * size.height * (size.doubled ? 4 : 1)))
        return NULL;
    PyObject *frame = new_array(PN_FRAME_PIXELS, &size.frame);
    PyObject *coarse = frame ? new_array(PN_COARSE_CELLS, &light.coarse) : NULL;
    if (!coarse) {
        Py_XDECREF(frame);
        return NULL;
    }
    light.frame = size.frame;
    WITHOUT_GIL(pn_resize(path, &size); pn_brightness(path, &light))
    return Py_BuildValue("NNid", frame, coarse, light.bright, light.contrast);
}

static PyObject *strong_steps(PyObject *Py_UNUSED(module), PyObject *args)
{
    const uint8_t *previous, *current;
    const float *logarithms;
    float step;
    if (!PyArg_ParseTuple(args, "O&O&O&f", as_coarse, &previous, as_coarse, &current, as_table,
                          &logarithms, &step))
        return NULL;
    return PyLong_FromLong(pn_strong_steps(previous, current, logarithms, step));
}

static PyObject *light_changed(PyObject *Py_UNUSED(module), PyObject *args)
{
    const uint8_t *previous, *current;
    if (!PyArg_ParseTuple(args, "O&O&", as_coarse, &previous, as_coarse, &current)) return NULL;
    return PyBool_FromLong(pn_light_changed(previous, current));
}

static PyObject *background(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_background_job job;
    pn_path path;
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&", as_frame, &job.change.current, as_frame,
                          &job.change.lowest, as_frame, &job.change.highest, as_coarse, &job.coarse,
                          as_path, &path))
        return NULL;
    WITHOUT_GIL(pn_background(path, &job))
    return Py_BuildValue("ff", job.noise, job.shake);
}

static PyObject *motion(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_motion_job job;
    PyObject *scratch;
    pn_path path;
    if (!PyArg_ParseTuple(args, "O&O&O&fffYO&", as_frame, &job.change.current, as_frame,
                          &job.change.lowest, as_frame, &job.change.highest, &job.least,
                          &job.per_edge, &job.gain, &scratch, as_path, &path) ||
        !is_sized(PyByteArray_Size(scratch), sizeof *job.scratch) || !is_factor(job.least) ||
        !is_factor(job.per_edge) || !is_factor(job.gain))
        return NULL;
    job.scratch = (pn_motion_scratch *)PyByteArray_AsString(scratch);
    PyObject *bits = new_array(BITS_BYTES, &job.bits);
    if (!bits) return NULL;
    WITHOUT_GIL(pn_motion(path, &job))
    return bits;
}

static PyObject *above_floor(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_above_floor_job job;
    PyObject *bits, *floor;
    pn_path path;
    if (!PyArg_ParseTuple(args, "YYfiO&", &bits, &floor, &job.fixed_floor, &job.maps, as_path,
                          &path) ||
        !((job.maps > 0 && job.maps <= PN_MOST_MAPS_AT_ONCE) || refuse("maps is out of range")) ||
        !is_sized(PyByteArray_Size(bits), BITS_BYTES) ||
        !is_sized(PyByteArray_Size(floor), BITS_BYTES))
        return NULL;
    job.bits = (const float *)PyByteArray_AsString(bits);
    job.floor = (float *)PyByteArray_AsString(floor);
    PyObject *excess = new_array(BITS_BYTES, &job.excess);
    PyObject *fine = excess ? new_array(PN_GRID_CELLS, &job.fine) : NULL;
    if (fine) {
        WITHOUT_GIL(pn_above_floor(path, &job))
    }
    return Py_BuildValue("NN", excess, fine);
}

static PyObject *soften(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_soften_job job;
    pn_path path;
    if (!PyArg_ParseTuple(args, "O&O&", as_map, &job.fine, as_path, &path)) return NULL;
    PyObject *shown = new_array(PN_GRID_CELLS, &job.shown);
    if (!shown) return NULL;
    WITHOUT_GIL(pn_soften(path, &job))
    return shown;
}

static PyObject *room_compare(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_room_compare_job job;
    pn_path path;
    if (!PyArg_ParseTuple(args, "O&O&O&dddO&", as_room, &job.room, as_levels, &job.levels, as_mask,
                          &job.taken, &job.margin, &job.least, &job.most, as_path, &path))
        return NULL;
    PyObject *step = new_array(LEVELS_BYTES, &job.step);
    PyObject *differs = step ? new_array(PN_ROOM_CELLS, &job.differs) : NULL;
    if (!differs) {
        Py_XDECREF(step);
        return NULL;
    }
    WITHOUT_GIL(pn_room_compare(path, &job))
    return Py_BuildValue("NNfdii", step, differs, job.gain, job.threshold, job.differing,
                         job.differing_free);
}

static PyObject *room_learn(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_room_learn_job job;
    pn_path path;
    if (!PyArg_ParseTuple(args, "O&O&O&O&ffO&", as_room, &job.room, as_levels, &job.step, as_mask,
                          &job.differs, as_mask, &job.held, &job.differing_rate, &job.rate, as_path,
                          &path))
        return NULL;
    WITHOUT_GIL(pn_room_learn(path, &job))
    Py_RETURN_NONE;
}

static PyObject *room_outline(PyObject *Py_UNUSED(module), PyObject *args)
{
    pn_room_outline_job job;
    if (!PyArg_ParseTuple(args, "O&O&O&O&", as_mask, &job.cells, as_levels, &job.levels, as_levels,
                          &job.room, as_levels, &job.step))
        return NULL;
    WITHOUT_GIL(pn_room_outline(&job))
    return Py_BuildValue("dddd", job.in_levels, job.in_room, job.in_step, job.depth);
}

static PyObject *room_changed(PyObject *Py_UNUSED(module), PyObject *args)
{
    const float *levels, *earlier;
    const uint8_t *cells;
    float threshold;
    if (!PyArg_ParseTuple(args, "O&O&O&f", as_levels, &levels, as_levels, &earlier, as_mask, &cells,
                          &threshold))
        return NULL;
    return PyFloat_FromDouble(pn_room_changed(levels, earlier, cells, threshold));
}

static PyMethodDef methods[] = {
    {"path_available", path_available, METH_VARARGS, NULL},
    {"weighted_entropy", weighted_entropy, METH_VARARGS, NULL},
    {"light_changed", light_changed, METH_VARARGS, NULL},
    {"background", background, METH_VARARGS, NULL},
    {"motion", motion, METH_VARARGS, NULL},
    {"above_floor", above_floor, METH_VARARGS, NULL},
    {"soften", soften, METH_VARARGS, NULL},
    {"sample", sample, METH_VARARGS, NULL},
    {"strong_steps", strong_steps, METH_VARARGS, NULL},
    {"room_compare", room_compare, METH_VARARGS, NULL},
    {"room_learn", room_learn, METH_VARARGS, NULL},
    {"room_outline", room_outline, METH_VARARGS, NULL},
    {"room_changed", room_changed, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_size = -1, .m_methods = methods,
};

PyMODINIT_FUNC PyInit__kernel(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddIntConstant(module, "SCRATCH_BYTES", sizeof(pn_motion_scratch)) < 0)
        Py_CLEAR(module);
    return module;
}
