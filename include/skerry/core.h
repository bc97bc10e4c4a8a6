/* Statuses, contexts, arrays, and where a call runs. */
#ifndef SKERRY_CORE_H
#define SKERRY_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
 * width}. Elements must be aligned. The host cannot check the list's content. An image has the
 * smaller of its input's and its output's size, and a size of 0 leaves it to the other. */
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
    /* For arrays on a GPU: the CUstream or cudaStream_t to run on. NULL is the default stream. It
     * belongs to the GPU's primary context, or to a green context of it. */
    void *stream;
    /* For arrays on a GPU: optional scratch memory on that GPU, aligned to 256 bytes and at least
     * as large as the call's *_workspace_size function says. It needs no initial content, and is
     * in use until the stream has run the call. Without it, scratch comes from the GPU's pool,
     * in stream order. */
    void *workspace;
    size_t workspace_size;
    /* Optional. A long call asks this about 30 times a second, on the calling thread. If it is
     * true, the call fails with SKERRY_ERROR_INTERRUPTED, and its outputs are undefined. */
    bool (*interrupted)(void *data);
    void *interrupt_data;
    uint64_t reserved[2]; /* must be zero */
} skerry_execution;

#endif
