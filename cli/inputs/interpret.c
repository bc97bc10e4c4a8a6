// Interpreting an input file as the command's options ask.
#include "inputs/interpret.h"

#include "formats/meaning.h"

#include <string.h>

static mask_options mask_options_of(const settings *asked) {
    const skerry_label_options *labelling = &asked->labelling;
    mask_options options = {has_threshold(asked), labelling->invert, labelling->mode,
                            .background_value = scalar_value(labelling->background)};
    options.background = labelling->no_background         ? BACKGROUND_NONE
                         : asked->background_colour.given ? BACKGROUND_COLOUR
                         : labelling->background.kind     ? BACKGROUND_VALUE
                                                          : BACKGROUND_DEFAULT;
    memcpy(options.background_colour, asked->background_colour.rgb,
           sizeof options.background_colour);
    return options;
}

static bool check_threshold(const raster *image, skerry_scalar threshold) {
    const double ceiling = image->ceiling > 0 ? image->ceiling : type_ceiling(image->type);
    return !threshold.kind || scalar_value(threshold) < ceiling ||
           FAIL("no pixel can be above the threshold %g, because the file's values end at %.0f",
                scalar_value(threshold), ceiling);
}

bool interpret_picture(picture *source, const read_options *reading, const settings *asked) {
    const mask_options options = mask_options_of(asked);
    bool done = interpret_mask(source, reading, &options);
    for (size_t i = 0; done && i < source->count; i++)
        done = check_threshold(&source->rasters[i], asked->labelling.threshold);
    return done;
}
