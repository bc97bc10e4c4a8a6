// What must be settled for a file's table once the file has been read.
//
// The library takes memory for each component before it says how many there are. So wherever that
// could matter, they are counted beforehand.
#include "pipeline/measuring.h"

#include "options/sizes.h"

#include <inttypes.h>
#include <string.h>

// The library's sums for one component, and those for its moments and intensities.
enum { SUM_BYTES = 128, FURTHER_SUM_BYTES = 192 };
// The stretches of pixels that are sampled, and how far the whole may exceed what they show.
enum { STRETCHES = 256, STRETCH_PIXELS = 256, SAMPLING_MARGIN = 2 };

// No component has fewer than one run of pixels, so their density bounds that of the components.
static double sample_runs_a_pixel(skerry_context *context, const job *self) {
    double runs = 1, pixels = 1;
    for (uint32_t i = 0; i < STRETCHES; i++) {
        const job_image *image = &self->images[i * self->image_count / STRETCHES];
        const int64_t length = MIN(image_pixels(image), STRETCH_PIXELS);
        // Multiples of the golden ratio spread evenly, and resonate with no row length.
        const double share = (uint32_t)(i * 0x9e3779b9u) * 0x1p-32;
        const skerry_array stretch = stretch_of(
            &image->input, (int64_t)(share * (double)(image_pixels(image) - length)), &length);
        const skerry_label_options options = foreground_rule(self->asked, image, 1);
        int64_t count;
        if (skerry_label(context, &stretch, NULL, 1, &count, &options)) return 1;
        runs += (double)count;
        pixels += (double)length;
    }
    return runs / pixels;
}

// Components that a filter will drop are summed too.
static bool claim_for_components(skerry_context *context, job *self, double bytes_each,
                                 int threads) {
    int64_t total = 0, count;
    for (const job_image *image = self->images; image < self->images + self->image_count; image++) {
        skerry_label_options options = foreground_rule(self->asked, image, threads);
        options.connectivity = self->asked->labelling.connectivity;
        if (!explain_status(skerry_label(context, &image->input, NULL, 1, &count, &options),
                            self->asked, image))
            return false;
        total += count;
    }
    const double bytes = (double)total * bytes_each;
    if (bytes <= self->spare_memory) return self->claim(self->owner, bytes);
    return FAIL(
        "measuring its %" PRId64
        " components needs %s of memory, and there are %s; --memory SIZE measures it in slabs",
        total, rounded_size(bytes).text, rounded_size(self->spare_memory).text);
}

static bool claim_for_rows(job *self, int jobs_at_once, int threads) {
    const settings *asked = self->asked;
    const double bytes_each = SUM_BYTES +
                              (asked->moments || asked->intensity ? FURTHER_SUM_BYTES : 0) +
                              (double)sizeof(double) * __builtin_popcountll(self->columns);
    const double worst = job_pixels(self) * bytes_each,
                 harmless = self->spare_memory / 2 / jobs_at_once;
    if (worst <= harmless) return true;
    skerry_context *context;
    if (skerry_context_create(&context)) return FAIL("%s", skerry_error_message());
    const bool done = SAMPLING_MARGIN * sample_runs_a_pixel(context, self) * worst <= harmless ||
                      claim_for_components(context, self, bytes_each, threads);
    skerry_context_destroy(context);
    return done;
}

bool prepare_table(job *self, int jobs_at_once, int threads) {
    const settings *asked = self->asked;
    for (job_image *image = self->images; image < self->images + self->image_count; image++) {
        // Without a table, images of any spacing can share a call.
        if (!asked->stats) memset(image->spacing, 0, sizeof image->spacing);
        self->columns |= calibration_columns(image->voxel_mm3 > 0, image->unit);
    }
    // Under --memory, a table that might not fit is made in slabs.
    return !asked->stats || asked->memory || claim_for_rows(self, jobs_at_once, threads);
}
