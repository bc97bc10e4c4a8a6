// Geometry in a NIfTI header: voxel sizes, units, and the matrix that places the voxels.
#include "formats/nifti_shared.h"

#include <math.h>

typedef struct {
    int code;
    unit_name name;
} nifti_unit;

// The first of each kind is assumed where the header names none.
static const nifti_unit space_units[] = {
    {NIFTI_UNITS_MM, {"mm"}}, {NIFTI_UNITS_MICRON, {"um"}}, {NIFTI_UNITS_METER, {"m"}}};
static const nifti_unit time_units[] = {
    {NIFTI_UNITS_SEC, {"sec"}}, {NIFTI_UNITS_MSEC, {"ms"}}, {NIFTI_UNITS_USEC, {"us"}}};

static unit_name unit_of_code(const nifti_unit units[3], int code) {
    for (int i = 1; i < 3; i++)
        if (units[i].code == code) return units[i].name;
    return units[0].name;
}

static double step_size(const any_header *header, int dimension) {
    const double size = fabs(GET(header, pixdim[dimension]));
    if (!isnormal(size) || size == 1) return 1;
    return IS_TWO(header) ? size : undo_single_precision(size);
}

// The sform comes before the qform, as in nibabel.
static nifti_dmat44 voxel_to_world(const any_header *header, const geometry *place) {
    if (GET(header, sform_code) <= 0)
        return nifti_quatern_to_dmat44(GET(header, quatern_b), GET(header, quatern_c),
                                       GET(header, quatern_d), GET(header, qoffset_x),
                                       GET(header, qoffset_y), GET(header, qoffset_z),
                                       place->spacing[AXIS_X], place->spacing[AXIS_Y],
                                       place->spacing[AXIS_Z], GET(header, pixdim[0]));
    nifti_dmat44 matrix = {0};
    for (int i = 0; i < 4; i++) {
        matrix.m[0][i] = GET(header, srow_x[i]);
        matrix.m[1][i] = GET(header, srow_y[i]);
        matrix.m[2][i] = GET(header, srow_z[i]);
    }
    return matrix;
}

// Whether the voxels are boxes of the stated sizes, as far as a header's rounding shows.
static bool sizes_match_steps(const geometry *place, int axes) {
    for (int a = 3 - axes; a < 3; a++) {
        for (int b = a; b < 3; b++) {
            double product = 0;
            for (int c = 0; c < 3; c++) product += place->steps[a][c] * place->steps[b][c];
            if (fabs(product / place->spacing[a] / place->spacing[b] - (a == b)) > 2e-3)
                return false;
        }
    }
    return true;
}

void read_nifti_geometry(picture *notes, const any_header *header, geometry *place) {
    const int units = GET(header, xyzt_units);
    place->space = SPACE_BODY;
    place->placed = GET(header, sform_code) > 0 || GET(header, qform_code) > 0;
    bool says_anything = place->placed || XYZT_TO_SPACE(units);
    for (int axis = 0; axis < 3; axis++) {
        place->spacing[axis] = step_size(header, 3 - axis);
        says_anything |= place->spacing[axis] != 1;
    }
    if (says_anything) place->unit = unit_of_code(space_units, XYZT_TO_SPACE(units));
    if (GET(header, dim[0]) >= 4 && XYZT_TO_TIME(units) && XYZT_TO_TIME(units) < NIFTI_UNITS_HZ) {
        place->frame_interval = step_size(header, 4);
        place->time_unit = unit_of_code(time_units, XYZT_TO_TIME(units));
    }
    if (!place->placed) return;

    const nifti_dmat44 matrix = voxel_to_world(header, place);
    for (int c = 0; c < 3; c++) {
        place->origin[c] = matrix.m[c][3];
        for (int axis = 0; axis < 3; axis++) place->steps[axis][c] = matrix.m[c][2 - axis];
    }
    if (!sizes_match_steps(place, GET(header, dim[0]) >= 3 ? 3 : 2))
        add_note(notes, NOTE_SHEAR,
                 "its matrix is sheared, or disagrees with its voxel sizes of %g x %g x %g %s; "
                 "measurements use those sizes, and --spacing gives others",
                 place->spacing[AXIS_X], place->spacing[AXIS_Y], place->spacing[AXIS_Z],
                 place->unit.text);
}

// The unit that is nearest in size.
static const nifti_unit *nearest_unit(const nifti_unit units[3], const unit_name *name) {
    const nifti_unit *best = NULL;
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        const double distance = fabs(log(convert_unit(1, name->text, units[i].name.text)));
        if (distance < least) {
            least = distance;
            best = &units[i];
        }
    }
    return best;
}

// Other formats do not say which way the body lies, so the header gets no matrix.
void set_nifti_geometry(any_header *header, const geometry *place) {
    const nifti_unit *space =
        has_metric_spacing(place) ? nearest_unit(space_units, &place->unit) : NULL;
    const nifti_unit *time =
        place->frame_interval > 0 ? nearest_unit(time_units, &place->time_unit) : NULL;
    for (int axis = 0; space && axis < 3; axis++) {
        const double size = convert_unit(place->spacing[axis], place->unit.text, space->name.text);
        SET(header, pixdim[3 - axis], size > 0 ? size : 1);
    }
    if (time)
        SET(header, pixdim[4],
            convert_unit(place->frame_interval, place->time_unit.text, time->name.text));
    SET(header, xyzt_units, (space ? space->code : 0) | (time ? time->code : 0));
}
