// The commands that work on images, and their help.
#include "images/run.h"
#include "images/settings.h"

#define FOREGROUND_HELP                                                                            \
    "What connects:\n"                                                                             \
    "  --threshold T|otsu    foreground is what lies above T, or above Otsu's threshold\n"         \
    "  --binary              all values but the background count as one\n"                         \
    "  --by-value            equal values connect, also fractions (default for whole numbers)\n"   \
    "  --invert              swap foreground and background\n"                                     \
    "  --background V|none   the background's value (default 0), or a colour such as white\n"      \
    "  --connectivity N      4 or 8 in 2D; 6, 18 or 26 in 3D (default: all neighbours)\n"          \
    "  --wrap AXES           join opposite edges along these axes, such as 0,1\n"

#define FILTER_HELP                                                                                \
    "  --min-size N          drop components of fewer than N pixels\n"                             \
    "  --largest K           keep the K largest components of each value\n"

#define INPUT_HELP                                                                                 \
    "Reading:\n"                                                                                   \
    "  --slices              treat each page or slice as an image of its own\n"                    \
    "  --ndim N              the last N axes make one image; earlier ones index a batch\n"         \
    "  --channel C           a number from 0, or red, green, blue, alpha or index\n"               \
    "  --shape HxW|DxHxW     the shape of a headerless file\n"                                     \
    "  --dtype TYPE          its type, such as uint8, int16 or float32\n"                          \
    "  --files-from FILE     more inputs, one a line; - is standard input\n"                       \
    "  --max-pixels N        refuse larger files (default 8589934592)\n"

#define RUNNING_HELP                                                                               \
    "Running:\n"                                                                                   \
    "  --device NAME         auto (the CPU), cpu, cuda, cuda:1, or a list of them\n"               \
    "  --threads N           CPU threads (default: all that this process may use)\n"               \
    "  -q, --quiet           print only errors and what was asked for\n"

#define SHARED_HELP FOREGROUND_HELP "\n" INPUT_HELP "\n" RUNNING_HELP "\n"

#define KINDS_OF_INPUT                                                                             \
    "An input is a folder, or a PNG, TIFF, JPEG, PNM, NIfTI, NPY or headerless file.\n"

#define FORMAT_HELP "  --format EXT          in a folder: npy, png, tif, nii, nii.gz or raw\n"

static const command label_command, clean_command;

static int run_label(int argc, char **argv) {
    return run_image_command(&label_command, argc, argv);
}

static int run_clean(int argc, char **argv) {
    return run_image_command(&clean_command, argc, argv);
}

// clang-format off
static const command label_command = {
    "label",
    "Find, count and measure the connected components of images",
    "Usage: skerry label INPUT... [OPTIONS]\n"
    "\n"
    "Numbers the connected components of each image or volume, and prints how many there are.\n"
    KINDS_OF_INPUT
    "\n"
    "Results:\n"
    "  -o, --output PATH     write the labels: a file, or for several inputs a folder\n"
    FORMAT_HELP
    "  --label-type TYPE     uint16, int32, uint32 or int64 (default int32; uint16 in PNG)\n"
    "  --preview PATH        draw the components in colour: a PNG file, or a folder\n"
    "  --json                print one JSON object for each image\n"
    FILTER_HELP
    "\n"
    "Measuring:\n"
    "  --stats FILE.csv      write one table of all components; - is standard output\n"
    "  --intensity PATH      add the mean, minimum and maximum of another image: a file,\n"
    "                        a folder of files named like the inputs, or self\n"
    "  --intensity-channel C\n"
    "                        the channel of that image\n"
    "  --moments             add axis lengths and, in 2D, orientation and eccentricity\n"
    "  --spacing [Z,]Y,X     the size of a pixel; one number serves all axes\n"
    "\n"
    "Large files:\n"
    "  --memory SIZE         stay within this much, such as 2GiB: NPY and headerless files of\n"
    "                        any size then go in slabs, to .npy or .raw\n"
    "\n"
    SHARED_HELP
    "Examples:\n"
    "  skerry label mask.png -o labels.tif --preview colours.png\n"
    "  skerry label cells/ --threshold otsu --min-size 20 --intensity self --stats cells.csv\n"
    "  skerry label stack.npy --memory 2GiB -o labels.npy --stats stack.csv\n"
    "  skerry label scan.tif --invert --connectivity 4\n"
    "  skerry label pcb_1280x720_8u.raw --background none --device cuda --json\n",
    label_options,
    run_label,
};

static const command clean_command = {
    "clean",
    "Drop small components and fill holes",
    "Usage: skerry clean INPUT... -o PATH [OPTIONS]\n"
    "\n"
    "Drops components, then fills holes, for all classes at once. The output has the input's\n"
    "values; with --binary, --threshold or --invert it is a black-and-white mask.\n"
    KINDS_OF_INPUT
    "\n"
    "Cleaning:\n"
    "  -o, --output PATH     a file, or for several inputs a folder\n"
    FORMAT_HELP
    FILTER_HELP
    "  --fill-holes[=MAX]    fill holes, or those of up to MAX pixels\n"
    "\n"
    SHARED_HELP
    "Examples:\n"
    "  skerry clean organs.nii.gz -o cleaned.nii.gz --largest 1 --fill-holes\n"
    "  skerry clean masks/ -o cleaned/ --min-size 50 --fill-holes=200\n",
    clean_options,
    run_clean,
};
// clang-format on

const command *const image_commands[] = {&label_command, &clean_command, NULL};
