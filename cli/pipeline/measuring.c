// What must be settled for a file's table once the file has been read.
//
// The library takes memory for each component before it says how many there are. So wherever that
// could matter, they are counted beforehand.
#include "pipeline/pipeline.h"

#include "options/sizes.h"
#include "pipeline/budget.h"
#include "pipeline/streaming.h"

#include <inttypes.h>
#include <string.h>

// The library's sums for one component, and those for its moments and intensities.
enum { SUM_BYTES = 128, FURTHER_SUM_BYTES = 192 };
// What it keeps for one to choose by rows, or for columns that take further passes.
enum { RECORD_BYTES = 200 };
// Packed cells have about 14 neighbours, and so 7 pairs each.
enum { CONTACT_BYTES = 7 * 128 };
// What outlines take for a run of pixels, with their points.
enum { OUTLINE_BYTES = 200 };
// The stretches of pixels that are sampled, and how far the whole may exceed what they show.
enum { STRETCHES = 256, STRETCH_PIXELS = 256, SAMPLING_MARGIN = 2 };

// No component has fewer than one run of pixels, so their density bounds that of the components.
static double sample_runs_a_pixel(skerry_context *context, const job *self) {
    double runs = 1, pixels = 1;
    for (uint32_t i = 0; i < STRETCHES; i++) {
        const job_image *image = &self->images[i * self->image_count / STRETCHES];
        const int64_t length = MIN(image_pixels(image), STRETCH_PIXELS);
        const skerry_array stretch =
            stretch_of(&image->input, spread_sample(i, image_pixels(image) - length), &length);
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
        skerry_measure_options measuring = options_for(self->asked, image, threads);
        clear_filters(&measuring.label);
        skerry_label_options options = labelling_options(&measuring);
        options.execution.device = "cpu";
        if (!explain_status(skerry_label(context, &image->input, NULL, 1, &count, &options),
                            self->asked, image))
            return false;
        total += count;
    }
    const double bytes = (double)total * bytes_each;
    if (bytes <= self->spare_memory) return self->claim(self->owner, bytes);
    return refuse_memory(self->asked,
                         format_phrase("measuring its %" PRId64 " components", total).text, bytes,
                         self->spare_memory, "--memory SIZE measures it in slabs");
}

static bool claim_for_rows(job *self, int jobs_at_once, int threads) {
    const settings *asked = self->asked;
    const double bytes_each =
        SUM_BYTES + (asked->contacts ? CONTACT_BYTES : 0) +
        (asked->moments || asked->intensity_count || asked->columns || asked->labelling.keep_count
             ? FURTHER_SUM_BYTES
             : 0) +
        (row_bytes_a_pixel(asked) ? RECORD_BYTES * MAX(asked->intensity_count, 1) : 0) +
        (double)sizeof(double) * count_columns(self->tables[COMPONENT_TABLE].columns);
    const double worst = job_pixels(self) * bytes_each,
                 harmless = self->spare_memory / 2 / jobs_at_once;
    if (worst <= harmless) return true;
    skerry_context *context;
    if (skerry_context_create(&context)) return FAIL("%s", skerry_error_message());
    // A sample can miss a dense part, and --memory holds whatever the content.
    const bool done = (!asked->memory &&
                       SAMPLING_MARGIN * sample_runs_a_pixel(context, self) * worst <= harmless) ||
                      claim_for_components(context, self, bytes_each, threads);
    skerry_context_destroy(context);
    return done;
}

static bool claim_for_outlines(job *self, int jobs_at_once) {
    const double worst = job_pixels(self) * OUTLINE_BYTES;
    if (worst <= self->spare_memory / 2 / jobs_at_once) return true;
    skerry_context *context;
    if (skerry_context_create(&context)) return FAIL("%s", skerry_error_message());
    const double bytes = sample_runs_a_pixel(context, self) * worst;
    skerry_context_destroy(context);
    self->spare_memory -= bytes;
    return self->claim(self->owner, bytes);
}

bool prepare_table(job *self, int jobs_at_once, int threads) {
    const settings *asked = self->asked;
    self->tables[CONTACT_TABLE].columns = contact_columns(self->is_batch);
    for (job_image *image = self->images; image < self->images + self->image_count; image++) {
        // Images of any spacing can then share a call.
        if (!asked->spacing_use) memset(image->spacing, 0, sizeof image->spacing);
        self->tables[COMPONENT_TABLE].columns |=
            calibration_columns(image->voxel_mm3 > 0, image->unit);
        self->tables[CONTACT_TABLE].columns |= calibration_columns(false, image->unit);
    }
    const bool sums_components = asked->stats || asked->contacts || asked->outlines ||
                                 asked->instances || chooses_by_rows(asked) ||
                                 (asked->memory && has_filter(asked));
    if (asked->outlines && !claim_for_outlines(self, jobs_at_once)) return false;
    // Where it can be, a table that might not fit is made in slabs.
    return !sums_components || may_use_slabs(asked) || claim_for_rows(self, jobs_at_once, threads);
}
