/* Skerry: exact connected-component labelling on CPUs and NVIDIA GPUs. This is the whole API.
 *
 * Every call that can fail returns a status, and skerry_error_message() then names the cause. The
 * library never prints or exits. A zeroed options struct, or NULL, means the defaults. */
#ifndef SKERRY_H
#define SKERRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SKERRY_VERSION "0.1.0"
#define SKERRY_API __attribute__((visibility("default")))

/* ---- Status ---- */

typedef enum {
    SKERRY_OK = 0,
    SKERRY_ERROR_ARGUMENT,   /* a null pointer, an impossible shape, options that conflict */
    SKERRY_ERROR_TYPE,       /* an element type that the call does not take */
    SKERRY_ERROR_MEMORY,     /* too little host or device memory */
    SKERRY_ERROR_OVERFLOW,   /* more components than the label type can number */
    SKERRY_ERROR_NO_DEVICE,  /* the GPU, its driver or kernels for it are missing */
    SKERRY_ERROR_DEVICE,     /* the driver reported a fault */
    SKERRY_ERROR_TASK,       /* a function of the caller's own task failed */
    SKERRY_ERROR_FILE,       /* a trace could not be written */
    SKERRY_ERROR_INTERRUPTED /* the execution's `interrupted` function ended the call */
} skerry_status;

/* The cause of this thread's latest failure. It stays valid until the thread's next call. */
SKERRY_API const char *skerry_error_message(void);

/* The version of the library that is running, which may be newer than SKERRY_VERSION. */
SKERRY_API const char *skerry_version(void);

/* ---- Contexts ---- */

/* Owns worker threads and a little scratch memory. Use a context from one thread at a time;
 * separate contexts run at once. Creating one starts neither threads nor CUDA, and a context stays
 * usable after a failed call and, on the CPU, in a forked child. */
typedef struct skerry_context skerry_context;

SKERRY_API skerry_status skerry_context_create(skerry_context **context);
SKERRY_API void skerry_context_destroy(skerry_context *context);

/* The instruction set that the context's CPU code uses: "avx512", "avx2" or "portable". It is the
 * best that the processor has, capped by the variable SKERRY_ISA when the context was created. */
SKERRY_API const char *skerry_context_isa(const skerry_context *context);

/* The cores that this process may use, cgroup quota included: what 0 threads means. */
SKERRY_API int skerry_default_threads(void);

/* The bytes of host memory that this process may use: the least of what is installed, of the limits
 * of its cgroups at every level, and of its resource limits. */
SKERRY_API size_t skerry_memory_limit(void);

/* Gives back the scratch memory that calls have kept for later ones, on the host and on GPUs. Other
 * threads may be in calls meanwhile. */
SKERRY_API skerry_status skerry_release_memory(void);

/* ---- Arrays ---- */

typedef enum {
    SKERRY_BOOL = 1, /* one byte; any value but 0 is true */
    SKERRY_UINT8,
    SKERRY_INT8,
    SKERRY_UINT16,
    SKERRY_INT16,
    SKERRY_UINT32,
    SKERRY_INT32,
    SKERRY_UINT64,
    SKERRY_INT64,
    SKERRY_FLOAT16,
    SKERRY_BFLOAT16,
    SKERRY_FLOAT32,
    SKERRY_FLOAT64
} skerry_type;

/* Bytes in one element, and NumPy's name for the type. They give 0 and NULL for an unknown type. */
SKERRY_API size_t skerry_type_size(skerry_type type);
SKERRY_API const char *skerry_type_name(skerry_type type);

/* Where memory is, or where work runs: the host, or the GPU with CUDA's ordinal `n`. */
typedef int32_t skerry_location;
#define SKERRY_HOST 0
#define SKERRY_CUDA(n) (1 + (n))

enum { SKERRY_MAX_AXES = 32 };

typedef enum {
    SKERRY_DIRECT = 0,     /* `data` points to the first element */
    SKERRY_DESCRIBED,      /* it points to skerry_image_descriptors: see below */
    SKERRY_DESCRIBED_ALIKE /* the same, but all have the array's height and width, whatever they say
                            */
} skerry_indirection;

/* A view of the caller's memory. `shape` and `strides` are host arrays of `ndim` entries, and are
 * read only during the call. Pageable and pinned memory is on SKERRY_HOST. Device, pitched and
 * managed memory is on SKERRY_CUDA(n). */
typedef struct {
    void *data;
    skerry_type type;
    int32_t ndim;
    const int64_t *shape;
    const int64_t *strides; /* in bytes, of any sign; NULL means C order with no gaps */
    skerry_location location;
    skerry_indirection indirect;
} skerry_array;

/* A batch of 2D images on a GPU can be described by a list in that GPU's memory, as NPP does. Its
 * skerry_array is `indirect`, has no strides, and has the shape {images, largest height, largest
 * width}. Elements must be aligned. The host cannot check the list's content. */
typedef struct {
    void *data;
    int32_t row_stride; /* in bytes */
    int32_t width, height;
} skerry_image_descriptor;

/* A number to compare elements with, the way that NumPy does. */
typedef struct {
    enum {
        SKERRY_SCALAR_UNSET = 0,
        SKERRY_SCALAR_INT,  /* `as_int` */
        SKERRY_SCALAR_UINT, /* `as_uint` */
        SKERRY_SCALAR_REAL, /* `as_real`, first rounded to a float array's type: Python's float */
        SKERRY_SCALAR_FLOAT64, /* `as_real`, never rounded: NumPy's float64 */
    } kind;
    union {
        int64_t as_int;
        uint64_t as_uint;
        double as_real;
    };
} skerry_scalar;

/* Where and how a call runs. It is the first member of every call's options. */
typedef struct {
    /* "auto" (or NULL), "cpu", "cuda", "cuda:1", or a list such as "cpu,cuda:0". Under "auto", data
     * on a GPU is processed there, and host data wherever it finishes first among the host and the
     * GPUs that the process already uses. A named device that is missing is an error. */
    const char *device;
    /* CPU threads. 0 means as many as this process may use. */
    int32_t threads;
    /* For arrays on a GPU: the CUstream or cudaStream_t to run on. NULL is the default stream. */
    void *stream;
    /* For arrays on a GPU: optional scratch memory on that GPU, aligned to 256 bytes and at least
     * as large as the call's *_workspace_size function says. It needs no initial content, and is
     * in use until the stream has run the call. Without it, scratch comes from the context's pool,
     * in stream order. */
    void *workspace;
    size_t workspace_size;
    /* Optional. A long call asks this about 30 times a second, on the calling thread. If it is
     * true, the call fails with SKERRY_ERROR_INTERRUPTED, and its outputs are undefined. */
    bool (*interrupted)(void *data);
    void *interrupt_data;
    uint64_t reserved[2]; /* must be zero */
} skerry_execution;

/* ---- Labelling ---- */

typedef enum {
    SKERRY_MODE_DEFAULT = 0, /* by value; float arrays are refused unless a threshold is given */
    SKERRY_MODE_BINARY,      /* all values but the background count as one */
    SKERRY_MODE_BY_VALUE     /* touching elements of equal value connect */
} skerry_mode;

typedef enum {
    SKERRY_NUMBER_CONSECUTIVE = 0, /* 1..N in the order of first pixels; background is 0 */
    SKERRY_NUMBER_FIRST_PIXEL      /* the C-order index of the component's first pixel, as in NPP;
                                      needs `no_background` */
} skerry_numbering;

/* The bit of `wrap` for axis n of an image. As in Python, -1 is the last axis of each. */
#define SKERRY_AXIS(n) (1u << (n) % 32u)

typedef struct {
    skerry_execution execution;
    /* How many trailing axes make one image: 1, 2 or 3. Earlier axes index a batch of independent
     * images, each numbered from 1. 0 means all axes. */
    int32_t ndim;
    /* 4 or 8 in 2D; 6, 18 or 26 in 3D; or 1, 2, 3 as in scikit-image. 0 means all neighbours. */
    int32_t connectivity;
    skerry_mode mode;
    skerry_numbering numbering;
    skerry_scalar threshold;  /* foreground is `value > threshold`; implies binary */
    skerry_scalar background; /* unset means 0 */
    bool no_background;       /* label every element, apart from NaN */
    bool invert;              /* swap foreground and background; implies binary */
    uint32_t wrap;            /* the SKERRY_AXIS of each periodic axis */
    int64_t min_size;         /* drop components of fewer pixels, then renumber */
    int64_t largest;          /* keep this many of each value, the earlier on a tie; 0 keeps all */
    uint64_t reserved[16];    /* must be zero */
} skerry_label_options;

/* Labels the connected components of `count` arrays of one type, which may differ in shape.
 *
 * labels[i] has the shape and location of images[i], does not overlap any image, and is int32,
 * uint32, uint16 or int64. `counts` is NULL, or receives the number of components of each image of
 * each array, in order. With `counts`, `labels` may be NULL.
 *
 * With arrays on a GPU, the work is queued on the stream and the call does not wait, unless
 * `counts` points to pageable host memory or an image could have more components than the label
 * type holds. Such a call is refused during graph capture. */
SKERRY_API skerry_status skerry_label(skerry_context *context, const skerry_array *images,
                                      const skerry_array *labels, size_t count, int64_t *counts,
                                      const skerry_label_options *options);

/* The workspace that skerry_label and skerry_measure need on a GPU. No data is read. */
SKERRY_API skerry_status skerry_label_workspace_size(const skerry_array *images, size_t count,
                                                     const skerry_label_options *options,
                                                     size_t *bytes);

/* ---- Measuring ---- */

/* One row for each component, in the order of images and labels. The columns are named and defined
 * as in scikit-image's regionprops_table. They are arrays in the same location as the images; those
 * left NULL are skipped. */
typedef struct skerry_table {
    int64_t capacity; /* rows that the columns have room for */
    int64_t rows;     /* result: rows needed */
    /* Optional. Called once, with `rows` set, to provide the columns and their `capacity`. */
    void (*reserve)(struct skerry_table *table);
    void *user;

    int64_t *image; /* index in the batch */
    int64_t *label;
    void *value; /* of the images' type: the value of the first pixel */
    int64_t *num_pixels;
    double *area;     /* num_pixels times the spacing */
    int64_t *bbox[6]; /* the first index along each axis of the image, then one past the last */
    double *centroid[3];
    bool *touches_border;
    double *intensity_mean, *intensity_min, *intensity_max; /* with `intensities` */
    double *axis_major_length, *axis_minor_length;          /* with `moments` */
    double *orientation, *eccentricity;                     /* with `moments`, in 2D */
    uint64_t reserved[16];                                  /* must be zero */
} skerry_table;

typedef struct {
    skerry_label_options label;
    const skerry_array *intensities; /* NULL, or an array like each image, all of one type */
    double spacing[3];               /* pixel size along each axis of an image; 0 means 1 */
    bool moments;
    /* One row for each value, in rising order, as for an instance mask. An integer value is its own
     * label, in the bits of a uint64 if it is one. `min_size` then applies to whole rows. */
    bool unconnected;
    uint64_t reserved[8]; /* must be zero */
} skerry_measure_options;

/* Like skerry_label, and also fills `table`. `labels` may be NULL. If the table is too small, the
 * status is SKERRY_ERROR_OVERFLOW and `rows` is set. On a GPU the call waits until the number of
 * rows is known, and the columns are then filled in stream order. */
SKERRY_API skerry_status skerry_measure(skerry_context *context, const skerry_array *images,
                                        const skerry_array *labels, size_t count, int64_t *counts,
                                        skerry_table *table, const skerry_measure_options *options);

/* ---- Labelling in blocks ---- */

/* These calls label one image whose blocks lie in separate processes, or pass through memory one
 * after another. The result is that of skerry_label and skerry_measure on the whole image.
 *
 *   1. Summarise each block.
 *   2. Join summaries in pairs, in any tree, until one is left. Keep each join's seam.
 *   3. Number that summary, and split the numbering back through the seams.
 *   4. Finish each block with its own numbering.
 *
 * All that passes between the steps is packets: host memory with no pointers inside, which may be
 * copied to any address that is a multiple of 8. They are checked when read, and are for sending
 * rather than storing: only the same version of Skerry reads them. A call that fails leaves the
 * packets that it would have made untouched. */
typedef struct {
    void *data;
    size_t size;
} skerry_packet;

/* Frees a packet that Skerry made, and zeroes it. */
SKERRY_API void skerry_packet_free(skerry_packet *packet);

typedef struct {
    skerry_array image;         /* the block's pixels, on the host or a GPU; not empty */
    const int64_t *origin;      /* of its first pixel, along each axis of the whole image */
    const int64_t *whole_shape; /* of the whole image */
    bool measured;              /* whether a table is wanted; all blocks agree */
    /* 0, or the most host memory that any step for this block may allocate, its own table included.
     * The need depends on the pixels. Summarising fails with SKERRY_ERROR_MEMORY if it is more. */
    size_t memory_limit;
    uint64_t reserved[4]; /* must be zero */
} skerry_block;

/* Describes the block's faces, and counts the components that start in each of its rows. The
 * options are the same for all blocks, apart from `intensities`, which is this block's, and the
 * execution. A block runs on one device, takes no workspace, and waits. */
SKERRY_API skerry_status skerry_block_summarise(skerry_context *context, const skerry_block *block,
                                                skerry_packet *summary,
                                                const skerry_measure_options *options);

/* Makes the summary of the box that two boxes form. They share one whole face. */
SKERRY_API skerry_status skerry_block_join(const skerry_packet *first, const skerry_packet *second,
                                           skerry_packet *joined, skerry_packet *seam);

/* Takes the summary of the whole image. `count` is NULL, or receives the number of components. */
SKERRY_API skerry_status skerry_block_number(const skerry_packet *summary, skerry_packet *numbering,
                                             int64_t *count);

/* Turns the numbering of a joined box into those of its two parts. Either may be NULL. */
SKERRY_API skerry_status skerry_block_split(const skerry_packet *seam,
                                            const skerry_packet *numbering, skerry_packet *first,
                                            skerry_packet *second);

/* Reads the block again, which must not have changed, and writes its final labels. For a measured
 * block, `rows` receives the components that start in it, each measured whole. `labels` and `rows`
 * may be NULL. Labels on a GPU are written in stream order. */
SKERRY_API skerry_status skerry_block_finish(skerry_context *context, const skerry_block *block,
                                             const skerry_packet *numbering,
                                             const skerry_array *labels, skerry_packet *rows,
                                             const skerry_measure_options *options);

/* Fills a table in host memory from the rows of some or all blocks, in the order of labels. Of the
 * options it reads `spacing` and `unconnected`, which needs all blocks. With `min_size`, that must
 * be as it was in the other steps. */
SKERRY_API skerry_status skerry_block_table(const skerry_packet *rows, size_t count,
                                            skerry_table *table,
                                            const skerry_measure_options *options);

/* ---- Cleaning ---- */

typedef struct {
    skerry_label_options label; /* `min_size` and `largest` choose what is dropped */
    /* The largest hole to fill, after dropping: 0 for none, INT64_MAX for all. A hole is a
     * face-connected background region that reaches no border and touches only one value. */
    int64_t fill_holes;
    uint64_t reserved[8]; /* must be zero */
} skerry_clean_options;

/* Copies each image to its output, with dropped components set to the background and holes filled.
 * Outputs have the images' type; in binary mode, or with a threshold or `invert`, they are
 * SKERRY_BOOL masks. They do not overlap any image. On a GPU the call does not wait. */
SKERRY_API skerry_status skerry_clean(skerry_context *context, const skerry_array *images,
                                      const skerry_array *outputs, size_t count,
                                      const skerry_clean_options *options);

SKERRY_API skerry_status skerry_clean_workspace_size(const skerry_array *images, size_t count,
                                                     const skerry_clean_options *options,
                                                     size_t *bytes);

/* ---- Compressing ---- */

typedef struct {
    skerry_execution execution;
    int32_t ndim; /* as in skerry_label_options */
    /* For arrays on a GPU: optional memory there, which receives the counts in 32 bits, as NPP
     * reports them. */
    uint32_t *counts32;
    /* Promises that the images were numbered with SKERRY_NUMBER_FIRST_PIXEL, which spares a GPU its
     * hash tables. If they were not, the labels mean nothing. */
    bool by_first_pixel;
    uint64_t reserved[8]; /* must be zero */
} skerry_compress_options;

/* Renumbers the values of integer images to 1..N in order of first appearance; 0 stays 0. The
 * arguments are as for skerry_label, except that labels[i] may be the very array images[i]. */
SKERRY_API skerry_status skerry_compress(skerry_context *context, const skerry_array *images,
                                         const skerry_array *labels, size_t count, int64_t *counts,
                                         const skerry_compress_options *options);

SKERRY_API skerry_status skerry_compress_workspace_size(const skerry_array *images, size_t count,
                                                        const skerry_compress_options *options,
                                                        size_t *bytes);

/* ---- Scheduling ---- */

/* The calls of this section spread their work over lanes: host threads, and one lane for each GPU
 * in the device list. Their arrays may be in any mix of locations. The execution's `stream` is for
 * calls whose GPU arrays are all on one GPU: the work follows what is queued on it. With arrays on
 * several GPUs it follows all that is queued on each. These calls take no workspace. An output
 * on a GPU can have gaps only if its work runs on that GPU.
 *
 * After a failure the message names the task or the GPU, no lane touches the caller's memory any
 * more, and the content of outputs is undefined. */

/* Where and when a task, or a part of one, ran. */
typedef struct {
    size_t task; /* the index of the task, the product or the summed array */
    const char *name;
    skerry_location location;
    int32_t lane;      /* the GPUs' lanes come first, then the host's threads */
    uint64_t bytes;    /* of its arrays */
    double begin, end; /* seconds into the call; tasks sent to a GPU together share them */
} skerry_span;

typedef struct {
    const skerry_span *spans; /* in the order of tasks */
    size_t count;
    double seconds; /* of the whole call */
} skerry_timeline;

SKERRY_API void skerry_timeline_destroy(skerry_timeline *timeline);

/* Writes a Chrome trace, which Perfetto and chrome://tracing display. */
SKERRY_API skerry_status skerry_timeline_write(const skerry_timeline *timeline, const char *path);

typedef struct {
    skerry_execution execution;
    skerry_timeline **timeline; /* optional: receives a timeline to destroy, or NULL on failure */
    uint64_t reserved[8];       /* must be zero */
} skerry_schedule_options;

/* The exact sum of all elements of `count` float32 or float64 arrays, rounded once to the nearest
 * double. It has the bits of Python's math.fsum, however the work is split. A sum beyond the range
 * of doubles is infinite, and NaN or infinities of both signs give NaN. `total` is in host memory,
 * so the call waits. Elements on a GPU must be aligned. */
SKERRY_API skerry_status skerry_sum(skerry_context *context, const skerry_array *arrays,
                                    size_t count, double *total,
                                    const skerry_schedule_options *options);

/* results[i] = matrices[i] @ vectors[i]. The three arrays of a product are all float32 or all
 * float64, with any strides. A result overlaps no other array. Elements on a GPU must be aligned.
 *
 * If all arrays are on the GPU that does the work, and no timeline is asked for, the work is one
 * launch on the stream and the call does not wait. Up to 48 products can be captured in a graph. */
SKERRY_API skerry_status skerry_gemv(skerry_context *context, const skerry_array *matrices,
                                     const skerry_array *vectors, const skerry_array *results,
                                     size_t count, const skerry_schedule_options *options);

typedef enum {
    SKERRY_READ = 1,
    SKERRY_WRITE, /* the task sets every element, and reads none before that */
    SKERRY_READ_WRITE
} skerry_access;

typedef struct {
    skerry_array array;
    skerry_access access;
} skerry_operand;

/* What a task's function is given. It is valid until the function returns. */
typedef struct {
    void *user;
    /* The task's operands in `location`: the arrays themselves, or copies with other strides. */
    const skerry_array *arrays;
    skerry_location location;
    int32_t lane;            /* no two functions that run at once share it */
    void *stream;            /* on a GPU, whose primary context is current: where to queue work */
    skerry_context *context; /* the lane's own, for calls to Skerry from the task */
} skerry_task_call;

/* Returns 0 for success. It may be called on any thread. */
typedef int skerry_task_function(const skerry_task_call *call);

typedef struct {
    const char *name; /* optional, in UTF-8: for messages and timelines */
    skerry_task_function *host;
    skerry_task_function *device; /* optional; it need not wait for the work that it queues */
    void *user;
    const skerry_operand *operands;
    size_t operand_count;
    /* Optional estimates for one host thread and for a GPU, without copies. 0 guesses from the
     * operands' size. */
    double host_seconds, device_seconds;
} skerry_task;

/* Runs one function of each task, once, and waits for all. Tasks must be independent: none may
 * write what another reads or writes. */
SKERRY_API skerry_status skerry_run_tasks(skerry_context *context, const skerry_task *tasks,
                                          size_t count, const skerry_schedule_options *options);

/* Memory on the host or a GPU, for programs that do not use CUDA themselves. Copies wait. */
SKERRY_API skerry_status skerry_memory_allocate(skerry_location location, size_t bytes,
                                                void **data);
SKERRY_API void skerry_memory_free(skerry_location location, void *data);
SKERRY_API skerry_status skerry_memory_copy(void *to, skerry_location to_location, const void *from,
                                            skerry_location from_location, size_t bytes);

/* ---- Device reports ---- */

/* One named value. docs/gpu-checks.md lists the keys, and later versions may add to them. */
typedef struct {
    const char *key;
    enum {
        SKERRY_FIELD_UNKNOWN = 0, /* not known, or it does not apply */
        SKERRY_FIELD_TEXT,        /* `text`, in printable ASCII */
        SKERRY_FIELD_FLAG,        /* `number`: 0 or 1 */
        SKERRY_FIELD_INTEGER,     /* `number`: whole and exact */
        SKERRY_FIELD_REAL,        /* `number`: finite */
        SKERRY_FIELD_LIST         /* `count` of `items` */
    } kind;
    const char *text;
    double number;
    const int64_t *items;
    size_t count;
} skerry_field;

typedef struct {
    const skerry_field *fields;
    size_t count;
} skerry_record;

/* What a machine has, or how it performed. A missing or faulty GPU does not make the calls below
 * fail: it is one of the report's problems, each of which has a "cause" and a "fix". */
typedef struct {
    const skerry_record *rows, *problems;
    size_t row_count, problem_count;
    bool failed; /* a GPU could not be read, a transfer went wrong, or a check failed */
} skerry_report;

SKERRY_API void skerry_report_destroy(skerry_report *report);

/* A record's field. It is never NULL: a key that the record lacks gives an unknown field, whose
 * text is empty and whose number is 0. */
SKERRY_API const skerry_field *skerry_record_field(const skerry_record *record, const char *key);

/* One row for the host, then one for each GPU. */
SKERRY_API skerry_status skerry_devices(skerry_report **report);

/* Called on the calling thread after each of `total` steps. Returning false stops the work, and
 * the report then holds what was finished. */
typedef bool skerry_progress(void *data, size_t done, size_t total);

enum { SKERRY_MAX_SIZES = 100000 };

typedef struct {
    /* "cpu", "cuda", "cuda:1", or a list. NULL or "auto" means the host and every usable GPU. A
     * named device that is missing is an error. */
    const char *device;
    /* A comma-separated list from "host_to_device", "device_to_host", "both_ways", "within_device",
     * "between_devices", "within_host" and "latency". NULL means all that apply. */
    const char *routes;
    /* A list from "pinned", "pageable" and "write_combined". NULL means all. */
    const char *memory;
    /* The bytes in a copy. Without any, one large size that fits the free memory is chosen. */
    const uint64_t *sizes;
    size_t size_count;
    /* Also measures smaller sizes, from 1000 bytes up. It takes at most one size, and narrows the
     * defaults to pinned memory, each GPU alone, and routes that have one direction and one GPU. */
    bool sweep;
    bool only_together; /* runs the GPUs at once, and not each alone too */
    bool host_clock;    /* times with the host's clock rather than CUDA events */
    skerry_progress *progress;
    void *progress_data;
    uint64_t reserved[8]; /* must be zero */
} skerry_bandwidth_options;

/* Times and verifies copies: one row for each route, kind of memory, set of GPUs and size. A size
 * that does not fit is refused with SKERRY_ERROR_MEMORY before anything is measured. */
SKERRY_API skerry_status skerry_bandwidth(skerry_context *context,
                                          const skerry_bandwidth_options *options,
                                          skerry_report **report);

typedef struct {
    const char *device; /* "cuda:1" or a list of GPUs. NULL, "auto" or "cuda" means all. */
    skerry_progress *progress;
    void *progress_data;
    uint64_t reserved[8]; /* must be zero */
} skerry_check_options;

/* Tests the driver and each GPU: one row for each check, whose "verdict" is "pass", "warn" or
 * "fail". With no usable GPU the report has failed. It changes no setting of any GPU. */
SKERRY_API skerry_status skerry_check(skerry_context *context, const skerry_check_options *options,
                                      skerry_report **report);

/* ---- Lending GPU memory to other libraries ---- */

/* Where an address lies: on the GPU that owns device or managed memory, or else on the host. */
SKERRY_API skerry_status skerry_locate(const void *address, skerry_location *location);

/* Memory on a GPU, from the context's pool, for use on `stream` from now on. Unlike
 * skerry_memory_allocate, this is quick and does not wait. */
SKERRY_API skerry_status skerry_pool_allocate(skerry_context *context, skerry_location location,
                                              void *stream, size_t bytes, void **data);

/* Frees once `stream` has run what is queued on it. It may outlive the context. While a capture
 * elsewhere forbids using the default stream, freeing on that is refused with
 * SKERRY_ERROR_ARGUMENT, and can be tried again. */
SKERRY_API skerry_status skerry_pool_free_on(skerry_location location, void *stream, void *data);

/* Waits for all of that GPU's streams, which breaks any graph capture on it, and then frees. */
SKERRY_API skerry_status skerry_pool_free(skerry_location location, void *data);

/* The point that a stream has reached when the fence is created. */
typedef struct skerry_fence skerry_fence;

SKERRY_API skerry_status skerry_fence_create(skerry_location location, void *stream,
                                             skerry_fence **fence);
SKERRY_API void skerry_fence_destroy(skerry_fence *fence);

/* Makes later work on a stream of the same GPU wait for that point. */
SKERRY_API skerry_status skerry_fence_order(const skerry_fence *fence, void *stream);

/* Makes the calling thread wait for it. */
SKERRY_API skerry_status skerry_fence_wait(const skerry_fence *fence);

#ifdef __cplusplus
}
#endif

#endif
