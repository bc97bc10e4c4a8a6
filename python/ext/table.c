// Makes a table's columns. Those of one type are rows of one array, since allocations on a GPU
// would take longer than all the rest.
#include "table.h"

enum { USUAL_COLUMNS = 32, TYPES = SKERRY_FLOAT64 + 1 };

typedef struct {
    int64_t count;  // of the columns of this type
    PyObject *rows; // an iterator over their array
    char *next;     // the address of its next row
} shared_array;

static PyObject *make_column(const python_table *table, skerry_column *column,
                             shared_array *shared) {
    const int64_t shape[] = {shared->count, table->table.rows};
    if (shared->count == 1 || !table->like->framework->has_rows) {
        skerry_array made = {.type = column->type, .ndim = 1, .shape = &shape[1]};
        PyObject *array = make_array(table->like, &made);
        column->data = made.data;
        return array;
    }
    if (!shared->rows) {
        skerry_array made = {.type = column->type, .ndim = 2, .shape = shape};
        PyObject *array = make_array(table->like, &made);
        shared->rows = array ? PyObject_GetIter(array) : NULL;
        shared->next = made.data;
        Py_XDECREF(array);
    }
    column->data = shared->next;
    if (shared->next) shared->next += shape[1] * skerry_type_size(column->type);
    return METHOD(shared->rows, "__next__");
}

// If it raises, the capacity stays 0 and the exception waits until the library has returned.
static void reserve_columns(skerry_table *wanted) {
    python_table *table = wanted->user;
    const PyGILState_STATE state = PyGILState_Ensure();
    shared_array shared[TYPES] = {0};
    for (size_t i = 0; i < wanted->column_count; i++) shared[wanted->columns[i].type].count++;
    table->columns = PyDict_New();
    for (size_t i = 0; i < wanted->column_count && !PyErr_Occurred(); i++) {
        skerry_column *column = &wanted->columns[i];
        PyObject *array = make_column(table, column, &shared[column->type]);
        if (array) PyDict_SetItemString(table->columns, column->name, array);
        Py_XDECREF(array);
    }
    for (int type = 0; type < TYPES; type++) Py_XDECREF(shared[type].rows);
    if (!PyErr_Occurred()) wanted->capacity = wanted->rows;
    PyGILState_Release(state);
}

bool describe_table(python_table *table, const skerry_call *call, const view *like,
                    skerry_description *description) {
    table->like = like;
    table->table = (skerry_table){.reserve = reserve_columns, .user = table};
    description->column_count = USUAL_COLUMNS;
    for (size_t room = 0; room < description->column_count;) {
        room = description->column_count;
        PyMem_Free(table->table.columns);
        description->columns = table->table.columns = PyMem_Calloc(room, sizeof(skerry_column));
        if (!description->columns) return PyErr_NoMemory();
        if (!succeeded(skerry_describe(call, description))) return false;
    }
    table->table.column_count = description->column_count;
    return true;
}

void release_table(python_table *table) {
    if (table->table.columns) PyMem_Free(table->table.columns);
    Py_XDECREF(table->columns);
}
