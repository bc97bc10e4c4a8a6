// What a format cannot hold of a picture's meaning.
#include "formats/formats.h"

#include <string.h>

// Programs give a volume that lies nowhere in particular a diagonal matrix with no offset.
static bool has_position(const geometry *place) {
    bool any = place->space == SPACE_MAP;
    for (int axis = 0; axis < 3; axis++)
        for (int c = 0; c < 3; c++)
            any |= place->origin[c] != 0 ||
                   (c == 2 - axis ? place->steps[axis][c] < 0 : place->steps[axis][c] != 0);
    return any && place->placed;
}

static bool has_spacing(const geometry *place) {
    bool any = *place->unit.text && place->spacing[AXIS_X] > 0;
    for (int axis = 0; axis < 3; axis++)
        any |= place->spacing[axis] > 0 && place->spacing[axis] != 1;
    return any;
}

static void list_losses(char *list, const raster *array, file_format format) {
    const geometry *place = &array->geometry;
    const bool tiff = format == FORMAT_TIFF, png = format == FORMAT_PNG;
    const bool nifti = format == FORMAT_NIFTI || format == FORMAT_NIFTI_GZ;
    const bool has_frames = array->ndim > 2 && strchr(array->axes, 'T');
    const struct {
        const char *name;
        bool present, held;
    } parts[] = {
        {"pixel size", has_spacing(place), tiff || ((nifti || png) && has_metric_spacing(place))},
        {"position", has_position(place), place->space == SPACE_MAP ? tiff : nifti},
        {"frame interval", has_frames && place->frame_interval > 0,
         tiff || (nifti && (place->space == SPACE_BODY ||
                            convert_unit(1, place->time_unit.text, "sec") > 0))},
        {"orientation tag", place->orientation > 1, tiff || png},
        {"no-data value", array->has_no_data, tiff},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].present && !parts[i].held)
            list += sprintf(list, "%s%s", list[-1] ? ", " : "", parts[i].name);
}

void note_losses(picture *notes, const picture *content, file_format format) {
    for (size_t i = 0; i < content->count; i++) {
        char list[128] = "";
        list_losses(list + 1, &content->rasters[i], format);
        if (list[1])
            add_note(notes, NOTE_NOT_KEPT, "%s cannot hold its %s", output_extension(format),
                     list + 1);
    }
}
