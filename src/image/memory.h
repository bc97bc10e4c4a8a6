// Memory where a site's work runs, for steps that are written once for both back ends.
#pragma once

#include "image/backends.h"

// On a GPU these are in the stream's order. Freeing passes `status` on, and takes NULL.
skerry_status sk_site_allocate(const sk_site *site, size_t bytes, void **data);
skerry_status sk_site_allocate_zeroed(const sk_site *site, size_t bytes, void **data);
skerry_status sk_site_free(const sk_site *site, void *data, skerry_status status);

// Copies to the host, and waits.
skerry_status sk_site_fetch(const sk_site *site, void *to, const void *from, size_t bytes);

// Copies a result from the host to `location`, which may be another GPU than the queue's.
skerry_status sk_upload(const sk_queue *queue, skerry_location location, void *to, const void *from,
                        size_t bytes);
