// The bindings for labelling in blocks. Packets are bytes objects, and options and operands are
// given as a tuple that states a call to "measure" on one image: see call.h.
#include "call.h"
#include "table.h"

#include <string.h>

enum { IMAGE, LABELS, INTENSITY };

// Converters for PyArg_ParseTuple and Py_BuildValue. None is a packet with no data.
static int borrow_packet(PyObject *bytes, void *address) {
    skerry_packet *packet = address;
    *packet = (skerry_packet){0};
    if (bytes != Py_None) *packet = (skerry_packet){PyBytes_AsString(bytes), PyBytes_Size(bytes)};
    return !PyErr_Occurred();
}

static PyObject *give_packet(void *address) {
    skerry_packet *packet = address;
    PyObject *bytes = Py_BuildValue("y#", packet->data, (Py_ssize_t)packet->size);
    skerry_packet_free(packet);
    return bytes;
}

static bool read_measuring(python_call *call, PyObject *tuple) {
    PyObject *arguments[FIRST_OPERAND + SKERRY_MAX_OPERANDS];
    Py_ssize_t count = 0;
    for (; count < Py_MIN(PyTuple_Size(tuple), FIRST_OPERAND + SKERRY_MAX_OPERANDS); count++)
        arguments[count] = PyTuple_GetItem(tuple, count);
    if (!read_call(call, arguments, count)) return false;
    return !call->call.is_list || PyErr_Format(PyExc_TypeError, "a block is one array");
}

static skerry_measure_options options_of(const python_call *call) {
    skerry_measure_options options;
    memcpy(&options, &call->options, sizeof options);
    options.intensities = call->call.operands[INTENSITY];
    return options;
}

// (call, origin, whole shape, whether it is measured, numbering), with the coordinates padded to
// three. Without a numbering it gives the summary. With one it writes any labels, and gives the
// rows.
static PyObject *block_pass(PyObject *module, PyObject *arguments) {
    python_call call = {0};
    PyObject *tuple;
    int64_t origin[3], whole[3];
    int measured;
    skerry_packet numbering, result = {0};
    if (PyArg_ParseTuple(arguments, "O!(LLL)(LLL)pO&", &PyTuple_Type, &tuple, &origin[0],
                         &origin[1], &origin[2], &whole[0], &whole[1], &whole[2], &measured,
                         borrow_packet, &numbering) &&
        read_measuring(&call, tuple) && provide_outputs(&call, &(skerry_description){0})) {
        const skerry_block block = {*call.call.operands[IMAGE], origin, whole, measured};
        const skerry_measure_options options = options_of(&call);
        WITH_CONTEXT(numbering.data ? skerry_block_finish(context, &block, &numbering,
                                                          call.call.operands[LABELS],
                                                          measured ? &result : NULL, &options)
                                    : skerry_block_summarise(context, &block, &result, &options));
    }
    release_call(&call);
    return PyErr_Occurred() ? NULL : give_packet(&result);
}

// (first summary, second summary) gives (joined summary, seam).
static PyObject *block_join(PyObject *module, PyObject *arguments) {
    skerry_packet first, second, joined, seam;
    if (!PyArg_ParseTuple(arguments, "O&O&", borrow_packet, &first, borrow_packet, &second) ||
        !WITHOUT_GIL(skerry_block_join(&first, &second, &joined, &seam)))
        return NULL;
    return Py_BuildValue("O&O&", give_packet, &joined, give_packet, &seam);
}

// (summary) gives (numbering, count).
static PyObject *block_number(PyObject *module, PyObject *arguments) {
    skerry_packet summary, numbering;
    int64_t count;
    if (!PyArg_ParseTuple(arguments, "O&", borrow_packet, &summary) ||
        !WITHOUT_GIL(skerry_block_number(&summary, &numbering, &count)))
        return NULL;
    return Py_BuildValue("O&L", give_packet, &numbering, count);
}

// (seam, numbering, 0 or 1) gives that part's numbering.
static PyObject *block_split(PyObject *module, PyObject *arguments) {
    skerry_packet seam, numbering, result;
    int second;
    if (!PyArg_ParseTuple(arguments, "O&O&p", borrow_packet, &seam, borrow_packet, &numbering,
                          &second) ||
        !WITHOUT_GIL(skerry_block_split(&seam, &numbering, second ? NULL : &result,
                                        second ? &result : NULL)))
        return NULL;
    return give_packet(&result);
}

// (call, tuple of rows) gives the table. The call's arrays, on the host, only decide its columns.
static PyObject *block_table(PyObject *module, PyObject *arguments) {
    PyObject *tuple, *packets;
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyTuple_Type, &tuple, &PyTuple_Type, &packets))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(packets);
    skerry_packet *rows = PyMem_Calloc(count, sizeof *rows);
    if (!rows) return PyErr_NoMemory();
    python_call call = {0};
    python_table table = {0};
    bool valid =
        read_measuring(&call, tuple) &&
        describe_table(&table, &call.call, first_view(&(array_list){0}), &(skerry_description){0});
    for (Py_ssize_t i = 0; valid && i < count; i++)
        valid = borrow_packet(PyTuple_GetItem(packets, i), &rows[i]);
    const skerry_measure_options options = options_of(&call);
    valid = valid && WITHOUT_GIL(skerry_block_table(rows, count, &table.table, &options));
    PyObject *columns = valid ? Py_NewRef(table.columns) : NULL;
    release_table(&table);
    release_call(&call);
    PyMem_Free(rows);
    return columns;
}

// (array, dtype) gives a new array of its kind, place and shape.
static PyObject *empty_like(PyObject *module, PyObject *arguments) {
    PyObject *array, *dtype, *result = NULL;
    array_list like = {0};
    if (PyArg_ParseTuple(arguments, "OO", &array, &dtype) &&
        read_arrays(&like, array, false, "image", false)) {
        skerry_array made = {NULL, type_of(dtype), like.arrays->ndim, like.arrays->shape};
        result = make_array(like.views, &made);
    }
    release_arrays(&like);
    return result;
}

#define FUNCTION(name)                                                                             \
    { #name, name, METH_VARARGS }
PyMethodDef block_functions[] = {FUNCTION(block_pass),
                                 FUNCTION(block_join),
                                 FUNCTION(block_number),
                                 FUNCTION(block_split),
                                 FUNCTION(block_table),
                                 FUNCTION(empty_like),
                                 {0}};
