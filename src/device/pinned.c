// The pinned buffers that are kept between calls.
#include "device/pinned.h"

#include "os/threads.h"

#include <string.h>

enum { LEAST_BYTES = 1 << 16, MOST_BUFFERS = 256 };

// The driver is never called under the lock, because unpinning waits for the GPU.
static sk_mutex lock = SK_MUTEX_INIT;
static sk_buffer kept[MOST_BUFFERS]; // oldest first
static size_t kept_count, kept_bytes;

// Needs the lock.
static sk_buffer take(size_t index) {
    const sk_buffer taken = kept[index];
    kept_count--;
    kept_bytes -= taken.size;
    memmove(&kept[index], &kept[index + 1], (kept_count - index) * sizeof *kept);
    return taken;
}

// The smallest that is large enough, or a zeroed one. The latest is the likeliest to be cached.
static sk_buffer take_best_fit(int gpu, size_t size) {
    sk_lock(&lock);
    const sk_buffer *best = NULL;
    for (const sk_buffer *next = kept; next < kept + kept_count; next++)
        if (next->gpu == gpu && next->size >= size && (!best || next->size <= best->size))
            best = next;
    const sk_buffer found = best ? take((size_t)(best - kept)) : (sk_buffer){0};
    sk_unlock(&lock);
    return found;
}

// Releases the oldest buffers until so many, of so many bytes, are left. Returns with the lock.
static void lock_and_shrink(size_t count, size_t bytes) {
    sk_lock(&lock);
    while (kept_count > count || kept_bytes > bytes) {
        sk_buffer oldest = take(0);
        sk_unlock(&lock);
        sk_buffer_release(&oldest);
        sk_lock(&lock);
    }
}

skerry_status sk_pinned_borrow(sk_buffer *buffer, int gpu, size_t size, bool *pinned_anew) {
    if (sk_buffer_holds(buffer, size)) return SKERRY_OK;
    sk_pinned_return(buffer);
    *buffer = take_best_fit(gpu, size);
    if (buffer->data) return SKERRY_OK;
    if (pinned_anew) *pinned_anew = true;
    size_t ample = LEAST_BYTES; // few sizes, so that one call's buffers fit the next
    while (ample < size) ample *= 2;
    return sk_buffer_allocate(buffer, SK_BUFFER_PINNED, gpu, ample, NULL);
}

void sk_pinned_return(sk_buffer *buffer) {
    if (buffer->size > SK_MOST_KEPT_PINNED) sk_buffer_release(buffer);
    if (buffer->data) {
        lock_and_shrink(MOST_BUFFERS - 1, SK_MOST_KEPT_PINNED - buffer->size);
        kept[kept_count++] = *buffer;
        kept_bytes += buffer->size;
        sk_unlock(&lock);
    }
    *buffer = (sk_buffer){0};
}

void sk_release_kept_pinned(void) {
    lock_and_shrink(0, 0);
    sk_unlock(&lock);
}
