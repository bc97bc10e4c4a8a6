// The bindings for labelling in blocks. Packets are bytes objects.
#include "gil.h"
#include "options.h"
#include "table.h"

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

typedef struct {
    array_list images, labels, intensities;
    int64_t origin[3], whole_shape[3];
    skerry_measure_options options;
    skerry_packet numbering, result;
    bool measured;
} pass;

static bool read_pass(pass *p, PyObject *arguments) {
    PyObject *images, *labels, *options, *measuring;
    unsigned long long stream;
    skerry_table unused;
    if (!PyArg_ParseTuple(arguments, "OO(LLL)(LLL)O!KOO&", &images, &labels, &p->origin[0],
                          &p->origin[1], &p->origin[2], &p->whole_shape[0], &p->whole_shape[1],
                          &p->whole_shape[2], &PyDict_Type, &options, &stream, &measuring,
                          borrow_packet, &p->numbering) ||
        !read_arrays(&p->images, images, false, "image") ||
        !read_arrays(&p->labels, labels, true, "out") ||
        !read_options(&p->options.label, options, "label"))
        return false;
    p->options.label.execution.stream = (void *)stream;
    p->measured = measuring != Py_None;
    return !p->measured || read_measuring(measuring, 1, &unused, &p->intensities, &p->options);
}

static skerry_status run_pass(skerry_context *context, pass *p) {
    const skerry_block block = {*p->images.arrays, p->origin, p->whole_shape, p->measured};
    if (!p->numbering.data) return skerry_block_summarise(context, &block, &p->result, &p->options);
    return skerry_block_finish(context, &block, &p->numbering, p->labels.arrays,
                               p->measured ? &p->result : NULL, &p->options);
}

// (image, labels, origin, whole shape, options, stream, measuring, numbering), where the arrays are
// lists of one, and the coordinates are padded to three. Without a numbering it gives the summary.
// With one it writes the labels, if there are any, and gives the rows.
static PyObject *block_pass(PyObject *module, PyObject *arguments) {
    pass p = {0};
    skerry_context *context = read_pass(&p, arguments) ? take_context() : NULL;
    skerry_status status = SKERRY_OK;
    if (context) WITHOUT_GIL(status, run_pass(context, &p));
    if (status) raise_status(status);
    if (context) return_context(context);
    release_arrays(&p.images);
    release_arrays(&p.labels);
    release_arrays(&p.intensities);
    return PyErr_Occurred() ? NULL : give_packet(&p.result);
}

// (first summary, second summary) gives (joined summary, seam).
static PyObject *block_join(PyObject *module, PyObject *arguments) {
    skerry_packet first, second, joined, seam;
    skerry_status status;
    if (!PyArg_ParseTuple(arguments, "O&O&", borrow_packet, &first, borrow_packet, &second))
        return NULL;
    WITHOUT_GIL(status, skerry_block_join(&first, &second, &joined, &seam));
    return status ? raise_status(status)
                  : Py_BuildValue("O&O&", give_packet, &joined, give_packet, &seam);
}

// (summary) gives (numbering, count).
static PyObject *block_number(PyObject *module, PyObject *arguments) {
    skerry_packet summary, numbering;
    int64_t count;
    skerry_status status;
    if (!PyArg_ParseTuple(arguments, "O&", borrow_packet, &summary)) return NULL;
    WITHOUT_GIL(status, skerry_block_number(&summary, &numbering, &count));
    return status ? raise_status(status) : Py_BuildValue("O&L", give_packet, &numbering, count);
}

// (seam, numbering, 0 or 1) gives that part's numbering.
static PyObject *block_split(PyObject *module, PyObject *arguments) {
    skerry_packet seam, numbering, result;
    int second;
    skerry_status status;
    if (!PyArg_ParseTuple(arguments, "O&O&p", borrow_packet, &seam, borrow_packet, &numbering,
                          &second))
        return NULL;
    WITHOUT_GIL(status, skerry_block_split(&seam, &numbering, second ? NULL : &result,
                                           second ? &result : NULL));
    return status ? raise_status(status) : give_packet(&result);
}

// (tuple of rows, measuring) fills the table.
static PyObject *block_table(PyObject *module, PyObject *arguments) {
    PyObject *all_rows, *measuring;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &all_rows, &measuring)) return NULL;
    const Py_ssize_t count = PyTuple_Size(all_rows);
    skerry_packet *rows = PyMem_Calloc(count, sizeof *rows);
    if (!rows) return PyErr_NoMemory();
    skerry_table table;
    skerry_measure_options options = {0};
    array_list intensities = {0};
    bool valid = read_measuring(measuring, 1, &table, &intensities, &options);
    for (Py_ssize_t i = 0; valid && i < count; i++)
        valid = borrow_packet(PyTuple_GetItem(all_rows, i), &rows[i]);
    skerry_status status = SKERRY_OK;
    watch_for_signals(&options.label.execution);
    if (valid) WITHOUT_GIL(status, skerry_block_table(rows, count, &table, &options));
    if (status && !PyErr_Occurred()) raise_status(status);
    release_arrays(&intensities);
    PyMem_Free(rows);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

#define FUNCTION(name)                                                                             \
    { #name, name, METH_VARARGS, NULL }
PyMethodDef block_functions[] = {FUNCTION(block_pass),   FUNCTION(block_join),
                                 FUNCTION(block_number), FUNCTION(block_split),
                                 FUNCTION(block_table),  {0}};
