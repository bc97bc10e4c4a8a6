// Brings a product into the form that the host's loops take, and shares its columns among threads.
#include "gemv/on_host.h"

#include "core/array.h"
#include "core/context.h"
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "schedule/schedule.h"

enum { CACHE_LINE = 64 };

static sk_host_product *const loops[SK_ISA_COUNT][2] = {
    {sk_multiply_float_portable, sk_multiply_double_portable},
#ifdef __x86_64__
    {sk_multiply_float_avx2, sk_multiply_double_avx2},
    {sk_multiply_float_avx512, sk_multiply_double_avx512},
#endif
};

// The same product, with the matrix read forwards along both axes.
static void turn_forwards(sk_product *p) {
    if (p->row_stride < 0) {
        p->matrix += (p->rows - 1) * p->row_stride;
        p->result += (p->rows - 1) * p->result_stride;
        p->row_stride = -p->row_stride;
        p->result_stride = -p->result_stride;
    }
    if (p->column_stride < 0) {
        p->matrix += (p->columns - 1) * p->column_stride;
        p->vector += (p->columns - 1) * p->vector_stride;
        p->column_stride = -p->column_stride;
        p->vector_stride = -p->vector_stride;
    }
}

static void pack_vector(sk_product *p, char *room) {
    const skerry_type type = p->size == 4 ? SKERRY_FLOAT32 : SKERRY_FLOAT64;
    sk_copy_array(&(skerry_array){room, type, 1, &p->columns},
                  &(skerry_array){(void *)p->vector, type, 1, &p->columns, &p->vector_stride});
    p->vector = room;
    p->vector_stride = p->size;
}

// Each strip of columns gives a partial result.
typedef struct {
    sk_product whole;
    sk_host_product *loop;
    int64_t count, partial_bytes;
    char *partials, *packed_vector; // the latter is NULL if the vector will do as it is
} strips;

static void multiply_strip(void *argument, size_t index, int worker) {
    (void)worker;
    const strips *all = argument;
    if (sk_check_interrupt()) return;
    sk_product p = all->whole;
    const int64_t first = p.columns / all->count * (int64_t)index;
    p.columns = (int64_t)index + 1 < all->count ? p.columns / all->count : p.columns - first;
    p.matrix += first * p.column_stride;
    p.vector += first * p.vector_stride;
    if (all->packed_vector) pack_vector(&p, all->packed_vector + first * p.size);
    if (all->count > 1) {
        p.result = all->partials + index * all->partial_bytes;
        p.result_stride = p.size;
    }
    all->loop(&p);
}

// The partial results are the columns of a matrix, to multiply by a vector of ones.
static void add_partials(const strips *all) {
    static const float one_float = 1;
    static const double one_double = 1;
    sk_product p = all->whole;
    p.matrix = all->partials;
    p.columns = all->count;
    p.row_stride = p.size;
    p.column_stride = all->partial_bytes;
    p.by_column = true;
    p.vector = p.size == 4 ? (const char *)&one_float : (const char *)&one_double;
    p.vector_stride = 0;
    all->loop(&p);
}

// One for each thread, or several if they would take too long to wait for after an interrupt.
static int64_t count_strips(const sk_product *p, int threads) {
    enum { LEAST_COLUMNS = 256 }; // to outweigh a further partial result
    const int64_t bytes = p->rows * p->columns * p->size;
    const int64_t short_ones = SK_MIN(bytes / SK_UNINTERRUPTED_BYTES, p->columns / LEAST_COLUMNS);
    if (short_ones > threads) return short_ones / threads * threads;
    const int64_t useful = SK_MIN(bytes / SK_LEAST_STRIP_BYTES, p->columns);
    return SK_MIN(threads, useful);
}

skerry_status sk_multiply_on_host(skerry_context *context, sk_product p, int threads) {
    if (!p.rows) return SKERRY_OK;
    if (p.columns) turn_forwards(&p);
    strips all = {p, loops[context->isa][p.size == 8], count_strips(&p, threads)};
    const bool packs = !p.by_column && p.columns > 1 && p.vector_stride != p.size;
    if (all.count < 2 && !packs) {
        all.loop(&p);
        return SKERRY_OK;
    }
    all.count = SK_MAX(all.count, 1);
    if (all.count > 1) all.partial_bytes = SK_ROUND_UP(p.rows * p.size, CACHE_LINE);
    const size_t partials_end = all.count * all.partial_bytes;
    SK_TRY(sk_scratch_borrow(context->scratch, partials_end + (packs ? p.columns * p.size : 0)));
    all.partials = context->scratch->data;
    if (packs) all.packed_vector = all.partials + partials_end;
    sk_pool_run(&context->pool, threads, all.count, multiply_strip, &all);
    const skerry_status status = sk_check_interrupt();
    if (!status && all.count > 1) add_partials(&all);
    sk_scratch_return(context->scratch);
    return status;
}
