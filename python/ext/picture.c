// The binding that turns a decoded picture's samples into values, by the command's own rules.
#include "frameworks.h"

#include "formats/meaning.h"

#include <errno.h>
#include <string.h>

// Red, green, blue and alpha, a byte each.
static bool read_palette(display *shown, const uint8_t *bytes, Py_ssize_t size) {
    *shown = (display){.palette_size = (int)Py_MIN(size / 4, 256), .palette_ceiling = UINT8_MAX};
    shown->palette = allocate(shown->palette_size, sizeof *shown->palette);
    for (int i = 0; shown->palette && i < shown->palette_size; i++, bytes += 4)
        shown->palette[i] = (palette_entry){{bytes[0], bytes[1], bytes[2]}, bytes[3]};
    return shown->palette || PyErr_NoMemory();
}

// Gives the raster a copy of the samples, since the rules write to them.
static bool read_samples(raster *image, const Py_buffer *samples) {
    if (raster_bytes(image) != (size_t)samples->len)
        return PyErr_Format(PyExc_ValueError, "the picture's samples do not have its size");
    if (!(image->data = allocate(samples->len, 1))) return PyErr_NoMemory();
    memcpy(image->data, samples->buf, samples->len);
    return true;
}

// Takes (bytes, type, (height, width, samples), palette or None, has a key, key, is lossy).
static bool read_picture(picture *source, PyObject *description) {
    PyObject *dtype;
    Py_buffer samples;
    int64_t shape[2];
    int count, has_key, is_lossy;
    uint16_t key[3];
    const uint8_t *palette;
    Py_ssize_t palette_bytes;
    if (!PyArg_ParseTuple(description, "y*O(LLi)z#p(HHH)p", &samples, &dtype, &shape[0], &shape[1],
                          &count, &palette, &palette_bytes, &has_key, &key[0], &key[1], &key[2],
                          &is_lossy))
        return false;
    raster *image = add_raster(source, type_of(dtype), 2, shape);
    if (!image) {
        PyBuffer_Release(&samples);
        return PyErr_NoMemory();
    }
    image->samples = count;
    image->alpha_sample = count % 2 ? 0 : count - 1;
    image->model = palette ? MODEL_PALETTE : count >= 3 ? MODEL_RGB : MODEL_GREY;
    image->has_key = has_key;
    memcpy(image->key, key, sizeof key);
    image->lossy_codec = is_lossy ? "JPEG" : NULL;
    const bool done = read_samples(image, &samples);
    PyBuffer_Release(&samples);
    return done && (!palette || read_palette(&image->display, palette, palette_bytes));
}

// Takes (has a threshold, is inverted, skerry_mode, background as None, "none" or a number).
static bool read_mask_options(mask_options *asked, PyObject *description) {
    int thresholded, inverted, mode;
    PyObject *background;
    if (!PyArg_ParseTuple(description, "ppiO", &thresholded, &inverted, &mode, &background))
        return false;
    *asked = (mask_options){thresholded, inverted, (skerry_mode)mode};
    if (background == Py_None) return true;
    asked->background = PyUnicode_Check(background) ? BACKGROUND_NONE : BACKGROUND_VALUE;
    if (asked->background == BACKGROUND_VALUE)
        asked->background_value = PyFloat_AsDouble(background);
    return !PyErr_Occurred();
}

// The package has no budget for memory.
static bool grant_claim(void *owner, double pixels, double bytes) { return true; }

// (samples, options), with no options for intensities. Gives the values' bytes, their type, and
// None or the background that must replace the caller's.
static PyObject *interpret_picture(PyObject *module, PyObject *arguments) {
    PyObject *description, *options = NULL, *result = NULL;
    const read_options reading = {.claim = grant_claim};
    mask_options asked;
    picture source = {0};
    if (PyArg_ParseTuple(arguments, "O!|O!", &PyTuple_Type, &description, &PyTuple_Type,
                         &options) &&
        (!options || read_mask_options(&asked, options)) && read_picture(&source, description)) {
        PyThreadState *thread = PyEval_SaveThread();
        errno = 0;
        const bool done = options ? interpret_mask(&source, &reading, &asked)
                                  : interpret_intensities(&source, &reading);
        PyObject *error = errno == ENOMEM ? PyExc_MemoryError : PyExc_ValueError;
        PyEval_RestoreThread(thread);
        const raster *image = source.rasters;
        if (done)
            result = Py_BuildValue(
                "y#sN", image->data, (Py_ssize_t)raster_bytes(image), skerry_type_name(image->type),
                image->has_background ? PyLong_FromDouble(image->background) : Py_NewRef(Py_None));
        else
            PyErr_SetString(error, failure_cause());
    }
    free_picture(&source);
    return result;
}

PyMethodDef picture_functions[] = {{"interpret_picture", interpret_picture, METH_VARARGS}, {0}};
