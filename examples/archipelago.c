// Draws the picture that `make demo` labels: a coast with its islands, as a PGM mask.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { WIDTH = 1200, HEIGHT = 400, OCTAVES = 5 };

// A repeatable number between -1 and 1 for each point of a grid.
static double grid_height(uint32_t x, uint32_t y, uint32_t octave) {
    uint32_t mixed = x * 0x9e3779b1u ^ y * 0x85ebca6bu ^ (octave + 7) * 0xc2b2ae35u;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    mixed = (mixed ^ mixed >> 13) * 0x297a2d39u;
    return mixed / 2147483648.0 - 1;
}

static double blend(double from, double to, double part) {
    return from + (to - from) * part * part * (3 - 2 * part);
}

static double smooth_height(double x, double y, uint32_t octave) {
    const uint32_t left = (uint32_t)x, top = (uint32_t)y;
    const double upper =
        blend(grid_height(left, top, octave), grid_height(left + 1, top, octave), x - left);
    const double lower =
        blend(grid_height(left, top + 1, octave), grid_height(left + 1, top + 1, octave), x - left);
    return blend(upper, lower, y - top);
}

int main(void) {
    printf("P5\n%d %d\n255\n", WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double height = -0.6 * x / WIDTH; // the land sinks towards the open sea
            for (int octave = 0; octave < OCTAVES; octave++) {
                const double scale = pow(2, octave) / 70;
                height += pow(0.62, octave) * smooth_height((0.9 * x + 0.4 * y) * scale,
                                                            (0.9 * y + 0.4 * (WIDTH - x)) * scale,
                                                            octave);
            }
            putchar(height > 0 ? 255 : 0);
        }
    return fflush(stdout) != 0;
}
