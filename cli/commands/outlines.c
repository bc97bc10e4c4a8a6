// skerry label --outlines and --overlay: their options, and the shapes of the objects.
#include "commands/outlines.h"

#include "options/shared.h"

#include <inttypes.h>

static const value_kind outline_format_value = {.expected = "geojson or coco",
                                                .words = "geojson coco"};

const option_row outline_options[] = {
    {"overlay", "PATH",
     "draw the objects' borders over the intensity image, or else the input: a PNG file, or a "
     "folder",
     SETTING(overlay), &path_value},
    {"outlines", "PATH",
     "write the objects of 2D images as polygons with the table's columns: a GeoJSON file, or a "
     "folder",
     SETTING(outlines), &path_value, .excludes = "--memory"},
    {"outline-format", "NAME",
     "geojson (the default), or coco for one file of run-length codes for all inputs",
     SETTING(outline_format), &outline_format_value, .needs = "--outlines"},
    {0}};

void check_outline_options(const settings *asked) {
    if (!asked->outlines) return;
    const int axes = asked->reading.image_axes;
    if (axes && axes != 2) usage_error("--outlines takes 2D images, so --ndim cannot be %d", axes);
    if (names_standard_output(asked->outlines))
        usage_error("--outlines writes files, and cannot go to standard output");
    if ((asked->columns || asked->moments) && !shows_columns(asked))
        usage_error("--%s needs --stats, since a COCO file has no place for it",
                    asked->columns ? "columns" : "moments");
}

// `user` points to the bytes of an item.
static void reserve_levels(skerry_ragged *shapes) {
    for (int level = 0; level < SKERRY_MAX_LEVELS; level++) {
        const size_t size = level ? sizeof(int64_t) : *(const size_t *)shapes->user;
        shapes->levels[level] = allocate(shapes->lengths[level], size);
        shapes->capacities[level] = shapes->levels[level] ? shapes->lengths[level] : 0;
    }
}

static bool outline_image(const image_batch *call, job_image *image, int64_t count) {
    const settings *asked = call->asked;
    const bool as_codes = coco_path(asked);
    size_t item_bytes = as_codes ? 1 : 2 * sizeof(int32_t);
    skerry_ragged *shapes = &image->shapes;
    free_shapes(image); // from a try in a larger batch
    *shapes = (skerry_ragged){.reserve = reserve_levels, .user = &item_bytes};
    // The labels are on the host by now, whichever device made them.
    const skerry_execution cpu = {.device = "cpu",
                                  .threads = call->options.label.execution.threads};
    const skerry_rle_options encoding = {cpu, .instances = true};
    const skerry_outlines_options outlining = {
        {cpu, .connectivity = asked->labelling.connectivity, .wrap = asked->labelling.wrap},
        .unconnected = asked->instances};
    const skerry_status status =
        as_codes ? skerry_rle(call->context, &image->output, 1, shapes, &encoding)
                 : skerry_outlines(call->context, &image->output, 1, shapes, &outlining);
    shapes->user = NULL;
    if (status == SKERRY_ERROR_OVERFLOW && *shapes->lengths) return FAIL("out of memory");
    if (status) return FAIL("%s", skerry_error_message());
    const int64_t found = shapes->lengths[as_codes ? SKERRY_RLE_CODES : SKERRY_OBJECTS] - 1;
    return found == count ||
           FAIL("it has %" PRId64 " outlines for %" PRId64 " objects", found, count);
}

bool find_outlines(const image_batch *call) {
    for (size_t i = 0; i < call->count; i++)
        if (call->counts[i] && !outline_image(call, call->images[i], call->counts[i])) return false;
    return true;
}
