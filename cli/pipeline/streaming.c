// The first pass goes from an image's last slab to its first, joins each to all that follow it, and
// piles up the seams in a temporary file. The second takes them off again, and so finishes the
// slabs in the order of the output and the table.
#include "pipeline/streaming.h"

#include "options/sizes.h"
#include "outputs/staging.h"
#include "pipeline/slab.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>

// Bytes for each pixel that filters, or a table and its text, need if every pixel is a component.
enum { WORST_FILTER_BYTES = 250, WORST_TABLE_BYTES = 1000 };
// A join holds its two summaries, a working copy, and its two results.
enum { JOIN_COPIES = 4 };
// Larger slabs are no quicker, unless their faces are a large part of them.
enum { ENOUGH_PIXELS = 1 << 25, ENOUGH_PLANES = 32 };

// Follows each seam in the temporary file.
typedef struct {
    int64_t end; // of the slab that it joined to the rest
    size_t size;
} seam_note;

static double worst_bytes_a_pixel(const settings *asked) {
    return LIBRARY_BYTES + (asked->stats        ? WORST_TABLE_BYTES
                            : has_filter(asked) ? WORST_FILTER_BYTES
                                                : 0);
}

bool slabs_have_columns(const char *columns) {
    const int64_t shape[] = {1, 1}, origin[] = {0, 0};
    const skerry_block pixel = {.image = {&(uint8_t){0}, SKERRY_UINT8, 2, shape},
                                .origin = origin,
                                .whole_shape = shape,
                                .measured = true};
    const skerry_measure_options options = {
        .label.execution.device = "cpu", .intensities = &pixel.image, .columns = columns};
    skerry_context *context;
    require_success(skerry_context_create(&context));
    skerry_packet summary = {0};
    const bool works = !skerry_block_summarise(context, &pixel, &summary, &options);
    skerry_packet_free(&summary);
    skerry_context_destroy(context);
    return works;
}

bool may_use_slabs(const settings *asked) { return asked->memory && !needs_whole_image(asked); }

bool needs_slabs(const job *self, double pixels, double bytes) {
    const settings *asked = self->asked;
    const file_format format = self->file->output_format;
    if (!may_use_slabs(asked) || asked->preview ||
        (self->file->output && format != FORMAT_NPY && format != FORMAT_RAW))
        return false;
    return 2 * bytes + pixels * (sizeof(int64_t) + worst_bytes_a_pixel(asked)) > asked->budget;
}

bool goes_in_slabs(const job *self) {
    return is_streamed(self) ||
           (may_use_slabs(self->asked) &&
            job_pixels(self) * worst_bytes_a_pixel(self->asked) > self->spare_memory);
}

static void show(stream *self, bool finishing, int64_t planes) {
    const job *work = self->work;
    const double within = (double)planes / (double)self->image->input.shape[self->axis];
    const double passes = self->image->output.type || work->asked->stats ? 2 : 1;
    const double share = ((double)(self->image - work->images) + (finishing + within) / passes) /
                         (double)work->image_count;
    show_share(&self->bar, share, format_phrase("%.0f%%", 100 * share).text);
}

// ---- One image ----

static bool refuse_budget(const stream *self, const char *what, double least) {
    const double memory = (double)self->work->asked->memory;
    return FAIL("--memory %s is too small for %s; that needs more than %s", exact_size(memory).text,
                what, rounded_size(memory + fmax(least - self->work->spare_memory, 0)).text);
}

// A new context, because the old one keeps the scratch memory of the slab that was too thick.
static bool thin_slabs(stream *self, slab tried) {
    self->thickness = (tried.end - tried.first) / 2;
    const double plane = (double)self->plane_pixels * (bytes_a_pixel(self->image) + LIBRARY_BYTES);
    if (!self->thickness) return refuse_budget(self, "the thinnest slab of it", plane);
    skerry_context_destroy(self->context);
    return succeeded(self, skerry_context_create(&self->context));
}

static bool join_to_rest(stream *self, const skerry_packet *summary, int64_t end) {
    const double needed = JOIN_COPIES * (double)(summary->size + self->rest.size) +
                          (double)(self->thickness * self->plane_pixels) * LIBRARY_BYTES;
    if (needed > self->work->spare_memory)
        return refuse_budget(self, "the components that cross between its slabs", needed);
    skerry_packet joined, seam;
    if (!succeeded(self, skerry_block_join(summary, &self->rest, &joined, &seam))) return false;
    skerry_packet_free(&self->rest);
    self->rest = joined;
    const seam_note note = {end, seam.size};
    const int64_t start = self->seam_bytes;
    self->seam_bytes += (int64_t)(seam.size + sizeof note);
    const bool done = write_at(fileno(self->seams), start, seam.data, seam.size) &&
                      write_at(fileno(self->seams), start + (int64_t)seam.size, &note, sizeof note);
    skerry_packet_free(&seam);
    return done;
}

static bool first_pass(stream *self) {
    const int64_t planes = self->image->input.shape[self->axis];
    for (int64_t end = planes; end;) {
        const slab part = {MAX(end - self->thickness, 0), end};
        skerry_packet summary = {0};
        if (!summarise_slab(self, part, &summary)) {
            if (self->too_large && thin_slabs(self, part)) continue;
            return false;
        }
        if (end == planes) {
            self->rest = summary;
        } else {
            const bool joined = join_to_rest(self, &summary, end);
            skerry_packet_free(&summary);
            if (!joined) return false;
        }
        end = part.first;
        show(self, false, planes - end);
    }
    skerry_packet whole = self->rest;
    if (!succeeded(self, skerry_block_number(&whole, &self->rest, &self->image->count)))
        return false;
    skerry_packet_free(&whole);
    return true;
}

// Gives the next slab's end and numbering.
static bool split_from_rest(stream *self, int64_t *end, skerry_packet *numbering) {
    seam_note note;
    self->seam_bytes -= sizeof note;
    if (!read_at(fileno(self->seams), self->seam_bytes, &note, sizeof note)) return false;
    self->seam_bytes -= (int64_t)note.size;
    *end = note.end;
    const skerry_packet seam = {allocate(note.size, 1), note.size};
    skerry_packet both = self->rest;
    const bool done = seam.data &&
                      read_at(fileno(self->seams), self->seam_bytes, seam.data, seam.size) &&
                      succeeded(self, skerry_block_split(&seam, &both, numbering, &self->rest));
    if (done) skerry_packet_free(&both);
    free(seam.data);
    return done;
}

static bool second_pass(stream *self) {
    slab part = {0};
    for (; self->seam_bytes; part.first = part.end) {
        skerry_packet numbering = {0};
        const bool done =
            split_from_rest(self, &part.end, &numbering) && finish_slab(self, part, &numbering);
        skerry_packet_free(&numbering);
        if (!done) return false;
        show(self, true, part.end);
    }
    part.end = self->image->input.shape[self->axis];
    return finish_slab(self, part, &self->rest);
}

// Pixels start with half of the memory, and leave the rest to what depends on the content.
static bool label_image(stream *self) {
    const skerry_array *input = &self->image->input;
    for (self->axis = 0; self->axis < input->ndim - 1 && input->shape[self->axis] == 1;)
        self->axis++;
    self->plane_pixels = 1;
    for (int axis = self->axis + 1; axis < input->ndim; axis++)
        self->plane_pixels *= input->shape[axis];
    const double plane = (double)self->plane_pixels;
    const double fitting =
        self->work->spare_memory / 2 / (bytes_a_pixel(self->image) + LIBRARY_BYTES) / plane;
    self->thickness = (int64_t)fmax(fmin(fitting, fmax(ENOUGH_PIXELS / plane, ENOUGH_PLANES)), 1);
    self->seam_bytes = 0;
    const bool done = first_pass(self) &&
                      (!(self->image->output.type || self->work->tables[COMPONENT_TABLE].spilled) ||
                       second_pass(self));
    skerry_packet_free(&self->rest);
    return done;
}

// ---- The file ----

// Taking the room at once finds a full disk before the work rather than after it.
static bool open_labels(stream *self, staged_file *file) {
    const job *work = self->work;
    const raster *labels = work->result.rasters;
    if (!stage_file(file, work->file->output)) return false;
    self->labels = file->stream;
    if (work->file->output_format == FORMAT_NPY && !write_npy_header(self->labels, labels))
        return false;
    return !fallocate(fileno(self->labels), 0, ftell(self->labels), (off_t)raster_bytes(labels)) ||
           errno == EOPNOTSUPP || write_failed();
}

bool label_in_slabs(job *self, int threads) {
    const char *path = is_streamed(self) ? self->file->output : NULL,
               *folder = self->asked->reading.temporary_folder;
    stream all = {self, .threads = threads, .bar = start_progress(!self->asked->quiet, true),
                  .image = self->images};
    staged_file output = {0};
    bool done =
        (!path || open_labels(&all, &output) || could_not_write(path)) &&
        (all.seams = open_temporary(folder)) &&
        (!self->asked->stats || (self->tables[COMPONENT_TABLE].spilled = open_temporary(folder))) &&
        succeeded(&all, skerry_context_create(&all.context));
    for (; done && all.image < self->images + self->image_count; all.image++)
        done = label_image(&all);
    done = done && check_inputs_unchanged(self);
    erase_progress(&all.bar);
    skerry_context_destroy(all.context);
    if (all.seams) fclose(all.seams);
    return finish_file(&output, done) || (done && could_not_write(path));
}
