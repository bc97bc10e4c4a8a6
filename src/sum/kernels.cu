// Exact sums on a GPU. A thread keeps its sum in two doubles, without error. What those cannot hold
// spills into the block's fixed-point sum, which is rare unless the data has a very wide range.
#include "device/primitives.cuh"
#include "sum/job.h"

enum { THREAD_WORDS = SK_SUM_LOADS * 4 };

// Unsigned 32-bit words, because only those have fast atomics in shared memory. Each lane has its
// own copy in its own bank, so the lanes of a warp never wait for one another.
typedef struct {
    uint32_t words[2][SK_EXACT_WORDS][WARP_LANES]; // of the positive terms, then of the negative
    uint32_t is_last;
} block_sum;

typedef struct {
    double high, low;
} pair;

SK_OUT_OF_LINE void spill(double value) {
    const sk_term term = sk_term_of(value);
    uint32_t *word = &((block_sum *)shared_memory())->words[term.negative][term.word][lane_index()];
    if (term.word == SK_PLUS_INFINITY) {
        UNROLL
        for (int i = 0; i < 3; i++) atomic_or(&word[i * WARP_LANES], term.digits[i]);
        return;
    }
    uint32_t carry = 0;
    UNROLL
    for (int i = 0; i < 3; i++, word += WARP_LANES) {
        const uint32_t digit = term.digits[i] + carry;
        carry = (digit < carry) | (atomic_add(word, digit) > ~digit);
    }
    for (; carry; word += WARP_LANES) carry = atomic_add(word, 1u) == UINT32_MAX;
}

// Converting here keeps the usual path from holding every converted element for this one.
SK_OUT_OF_LINE void spill_float(uint32_t bits) { spill(sk_float_of_bits(bits)); }

// Knuth's two-sum: adds `value`, and returns exactly what the rounding lost.
SK_INLINE double add_and_lose(double *sum, double value) {
    const double before = *sum, after = before + value, taken = after - before;
    *sum = after;
    return (before - (after - taken)) + (value - taken);
}

SK_INLINE void add(pair *sum, double value) {
    const double lost = add_and_lose(&sum->low, add_and_lose(&sum->high, value));
    if (lost != 0) spill(lost);
}

// Below 2^960, no sum that fits in memory can overflow a pair.
SK_INLINE bool is_tame(uint32_t high_word) {
    return (high_word & 0x7fffffff) < (1023u + 960) << 20;
}

SK_INLINE void add_anything(pair *sum, double value) {
    if (is_tame((uint32_t)(sk_bits_of_double(value) >> 32)))
        add(sum, value);
    else
        spill(value);
}

// Sixteen floats whose exponents differ by at most 25 add up exactly in a double.
SK_INLINE void add_floats(pair *sum, const uint32_t *words) {
    uint32_t most = 0, least = UINT32_MAX;
    double halves[2] = {0, 0};
    UNROLL
    for (int i = 0; i < THREAD_WORDS; i++) {
        const uint32_t bits = words[i] << 1; // less one, zero is the largest
        most = SK_MAX(most, bits);
        least = SK_MIN(least, bits - 1);
        halves[i % 2] += sk_float_of_bits(words[i]);
    }
    if (most >> 24 < 0xff && (most >> 24) - ((least + 1) >> 24) <= 25) {
        add(sum, halves[0] + halves[1]);
        return;
    }
    UNROLL
    for (int i = 0; i < THREAD_WORDS; i++) spill_float(words[i]);
}

SK_INLINE void add_doubles(pair *sum, const uint32_t *words) {
    UNROLL
    for (int i = 0; i < THREAD_WORDS; i += 2)
        add_anything(sum, sk_double_of_bits((uint64_t)words[i + 1] << 32 | words[i]));
}

SK_INLINE void load_whole_tile(uint32_t *words, const char *tile) {
    UNROLL
    for (int i = 0; i < SK_SUM_LOADS; i++) {
        const uint4 loaded = load_once((const uint4 *)tile + i * SK_SUM_THREADS + thread_index());
        words[4 * i] = loaded.x;
        words[4 * i + 1] = loaded.y;
        words[4 * i + 2] = loaded.z;
        words[4 * i + 3] = loaded.w;
    }
}

// The bits of an element in C order, or zero outside the segment.
SK_OUT_OF_LINE uint64_t load_element(const sk_segment *segment, uint64_t index) {
    if (index >= segment->rows * segment->columns) return 0;
    const uint64_t row = segment->rows > 1 ? index / segment->columns : 0;
    const char *address = segment->data + row * segment->row_stride +
                          (index - row * segment->columns) * segment->column_stride;
    return segment->size == 4 ? *(const uint32_t *)address : *(const uint64_t *)address;
}

SK_INLINE void load_any_tile(uint32_t *words, const sk_segment *segment, int64_t first,
                             uint32_t size) {
    UNROLL
    for (uint32_t i = 0; i < THREAD_WORDS * 4 / size; i++) {
        const uint64_t bits = load_element(segment, first + i * SK_SUM_THREADS + thread_index());
        words[i * size / 4] = (uint32_t)bits;
        if (size == 8) words[2 * i + 1] = (uint32_t)(bits >> 32);
    }
}

// Adds the block's tiles from `tile` to before `end`, and returns its next one.
SK_INLINE uint64_t add_tiles(pair *sum, const sk_segment *segment, uint64_t tile, uint64_t end,
                             uint32_t size) {
    const int64_t elements = SK_TILE_BYTES / size, dense = (int64_t)segment->dense;
    const char *data = segment->data;
    int64_t first = (int64_t)(tile - segment->first_tile) * elements - segment->lead_in;
    for (; tile < end; tile += block_count(), first += block_count() * elements) {
        uint32_t words[THREAD_WORDS];
        if (first >= 0 && first + elements <= dense)
            load_whole_tile(words, data + first * size);
        else
            load_any_tile(words, segment, first, size);
        if (size == 4)
            add_floats(sum, words);
        else
            add_doubles(sum, words);
        warp_barrier(); // or a warp that has spilled once runs on in parts
    }
    return tile;
}

// The last block to finish hands the grid's sum to the host, and clears it for the next launch.
SK_INLINE void publish(const sk_sum_job *job, block_sum *block) {
    const uint32_t word = thread_index();
    sk_grid_sum *running = job->running;
    unsigned long long total = 0;
    for (uint32_t i = 0; word < SK_EXACT_WORDS && i < WARP_LANES; i++) {
        const uint32_t copy = (word + i) % WARP_LANES; // a different bank for each thread
        total += (unsigned long long)block->words[0][word][copy] - block->words[1][word][copy];
    }
    if (total) {
        atomic_add(&running->words[word], total);
        memory_fence();
    }
    block_barrier();
    if (!word) {
        memory_fence();
        block->is_last = atomic_add(&running->finished_blocks, 1u) == block_count() - 1;
        memory_fence();
    }
    block_barrier();
    if (!block->is_last || word >= SK_EXACT_WORDS) return;
    job->result->words[word] = (int64_t)load_fresh(&running->words[word]);
    running->words[word] = 0;
    if (!word) running->finished_blocks = 0;
}

SK_INLINE void sum_segments(const sk_sum_job *job) {
    block_sum *block = (block_sum *)shared_memory();
    for (uint32_t i = thread_index(); i < sizeof block->words / 4; i += SK_SUM_THREADS)
        ((uint32_t *)shared_memory())[i] = 0;
    block_barrier();

    const sk_segment *segments = job->more ? (const sk_segment *)job->more : job->listed;
    pair sum = {0, 0};
    for (uint64_t tile = block_index(); tile < job->tiles;) {
        size_t index;
        SK_LAST_WHERE(index, job->count, segments[index].first_tile <= tile);
        const sk_segment *segment = &segments[index];
        const uint64_t end = index + 1 < job->count ? segment[1].first_tile : job->tiles;
        tile = segment->size == 4 ? add_tiles(&sum, segment, tile, end, 4)
                                  : add_tiles(&sum, segment, tile, end, 8);
    }
    spill(sum.high);
    spill(sum.low);
    block_barrier();
    publish(job, block);
}

SK_KERNEL(skerry_sum_segments, sk_sum_job, SK_SUM_THREADS, 4, sum_segments(job))
