// Reads and checks the options of labelling.
#include "runs/options.h"

#include "core/array.h"
#include "core/status.h"
#include "image/foreground.h"
#include "table/names.h"

#include <string.h>

static skerry_status set_mode(const sk_option *option, void *member, const skerry_setting *value) {
    bool binary = false;
    SK_TRY(sk_set_flag(option, &binary, value));
    *(skerry_mode *)member = binary ? SKERRY_MODE_BINARY : SKERRY_MODE_BY_VALUE;
    return SKERRY_OK;
}

static skerry_status set_background(const sk_option *option, void *member,
                                    const skerry_setting *value) {
    skerry_label_options *options = member;
    options->no_background = value->kind == SKERRY_SETTING_TEXT && !strcmp(value->text, "none");
    return options->no_background ? SKERRY_OK : sk_set_scalar(option, &options->background, value);
}

#define AT(member) offsetof(skerry_label_options, member)

const sk_option sk_labelling_options[] = {{"binary", set_mode, AT(mode)},
                                          {"connectivity", sk_set_int32, AT(connectivity), 1},
                                          {"threshold", sk_set_scalar, AT(threshold)},
                                          {"background", set_background},
                                          {"invert", sk_set_flag, AT(invert)},
                                          {"wrap", sk_set_axes, AT(wrap), -3},
                                          {"min_size", sk_set_int64, AT(min_size), 0},
                                          {"largest", sk_set_int64, AT(largest), 1},
                                          {0}};

skerry_status sk_set_spacing(const sk_option *option, void *member, const skerry_setting *value) {
    skerry_label_options *options = member;
    return sk_read_spacing(option, value, options->spacing, &options->spacing_axes);
}

bool sk_is_binary(const skerry_label_options *options) {
    return options->mode == SKERRY_MODE_BINARY || options->threshold.kind || options->invert;
}

// Raises `moved` to how many axes a neighbour may differ along. One number serves a whole list:
// only 2 means two things, and a number past an image's axes changes nothing.
static skerry_status read_connectivity(int given, int axes, uint32_t *moved) {
    static const int neighbours[4][4] = {{0}, {0, 2}, {0, 4, 8}, {0, 6, 18, 26}};
    static const char *const choices[] = {"", "1", "4 or 8 (or 1, 2)", "6, 18 or 26 (or 1, 2, 3)"};
    int found = given ? 1 : axes;
    while (given && found <= axes && given != found && given != neighbours[axes][found]) found++;
    if (found > axes)
        SK_REFUSE("connectivity %d does not fit an image of %d ax%cs: use %s", given, axes,
                  axes == 1 ? 'i' : 'e', choices[axes]);
    *moved = SK_MAX(*moved, given ? (uint32_t)found : 3);
    return SKERRY_OK;
}

skerry_status sk_check_neighbours(sk_request *request, uint32_t wrap, int connectivity,
                                  uint32_t *moved) {
    for (int axes = 1; request->operands.count && axes <= 3; axes++) {
        if (!(request->axis_counts >> axes & 1)) continue;
        if (sk_periodic_axes(wrap, axes) >> axes)
            SK_REFUSE("wrap names an axis that an image of %d axes lacks", axes);
        SK_TRY(read_connectivity(connectivity, axes, moved));
    }
    request->operands.wrap = wrap;
    return SKERRY_OK;
}

static skerry_status check_values(const skerry_label_options *options, skerry_type type) {
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    if ((unsigned)options->mode > SKERRY_MODE_BY_VALUE) SK_REFUSE("mode is unknown");
    if ((unsigned)options->numbering > SKERRY_NUMBER_FIRST_PIXEL) SK_REFUSE("numbering is unknown");
    if (options->min_size < 0) SK_REFUSE("min_size cannot be negative");
    if (options->largest < 0) SK_REFUSE("largest cannot be negative");
    if (options->mode == SKERRY_MODE_BY_VALUE && sk_is_binary(options))
        SK_REFUSE("threshold and invert imply binary, so they conflict with labelling by value "
                  "(binary=False)");
    if (sk_type_is_float(type) && !sk_is_binary(options) && options->mode == SKERRY_MODE_DEFAULT)
        SK_REFUSE("the image is %s, and labelling a probability map by value gives one component a "
                  "pixel: pass threshold, binary=True, or binary=False to label by value anyway",
                  skerry_type_name(type));
    return SKERRY_OK;
}

skerry_status sk_check_labelling(sk_request *request, const skerry_label_options *options,
                                 sk_labelling *labelling, sk_background *background) {
    const skerry_type type = request->types[SK_INPUT];
    SK_TRY(check_values(options, type));
    SK_TRY(sk_check_neighbours(request, options->wrap, options->connectivity,
                               &labelling->connectivity));
    SK_TRY(sk_make_rule(type, options, &labelling->rule, &background->bits, &background->exists));
    labelling->by_value = !sk_is_binary(options) && !(type == SKERRY_BOOL && background->exists);
    labelling->input_size = skerry_type_size(type);
    labelling->choice =
        (sk_choice){options->min_size > 1 ? options->min_size : 0, .largest = options->largest};
    const bool indirect = request->operands.count && request->operands.lists[SK_INPUT]->indirect;
    if (indirect && (options->wrap || sk_is_choosy(&labelling->choice)))
        SK_REFUSE("indirect arrays take no wrap or size filter");
    if (options->numbering && (!options->no_background || options->min_size || options->largest))
        SK_REFUSE("numbering by first pixel has no label for a background: it needs no_background, "
                  "and takes no size filter");
    return SKERRY_OK;
}

void sk_label_mask_instead(sk_labelling *labelling) {
    labelling->values = sk_values_of(labelling);
    labelling->rule = sk_nonzero_rule(SKERRY_BOOL);
    labelling->input_size = 1;
}

skerry_status sk_begin_measuring(const sk_request *request, const skerry_label_options *options,
                                 sk_components *components) {
    if (request->axis_counts & (request->axis_counts - 1))
        SK_REFUSE("the images of one table must have the same number of axes");
    if (request->channels > SK_MOST_CHANNELS)
        SK_REFUSE("intensity has more than %d channels, which is the limit", SK_MOST_CHANNELS);
    const skerry_type intensity = request->channels ? 0 : request->types[SK_INTENSITY];
    const sk_values values = sk_values_of(&components->labelling);
    components->measuring =
        (sk_measuring){{intensity ? sk_nonzero_rule(intensity) : (sk_rule){0},
                        skerry_type_size(intensity), .channels = (uint32_t)request->channels},
                       .ndim = __builtin_ctz(request->axis_counts),
                       .value_rule = values.type,
                       .value_type = request->types[SK_INPUT],
                       .value_size = values.size,
                       .by_value = components->labelling.by_value,
                       .channel_names = options->channel_names};
    return options->channel_names ? sk_check_channel_names(&components->measuring) : SKERRY_OK;
}
