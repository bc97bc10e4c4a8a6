// The SVG plot of a sweep: speed against size, both on logarithmic axes.
#include "reports/chart.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 860, LEFT = 70, RIGHT = 830, TOP = 50, BOTTOM = 430, LEGEND = 505, LINE = 20 };

// Okabe and Ito's colours, which stay distinct for colour-blind readers.
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
static const char *const dashes[] = {"none", "7 4", "2 3", "9 3 2 3"};

// The powers of ten at the ends of an axis.
typedef struct {
    double low, high;
} axis;

typedef struct {
    FILE *file;
    axis size, speed;
} plot;

static bool is_plotted(const skerry_record *row) { return number_of(row, "gb_per_s") > 0; }

static axis fit_axis(const skerry_report *measured, const char *key) {
    axis range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < measured->row_count; i++) {
        if (!is_plotted(&measured->rows[i])) continue;
        const double power = log10(number_of(&measured->rows[i], key));
        range = (axis){fmin(range.low, floor(power)), fmax(range.high, floor(power) + 1)};
    }
    return range.low < range.high ? range : (axis){0, 1};
}

static double place(axis range, double value, double from, double to) {
    return from + (to - from) * (log10(value) - range.low) / (range.high - range.low);
}

static double x_of(const plot *page, double bytes) { return place(page->size, bytes, LEFT, RIGHT); }
static double y_of(const plot *page, double speed) {
    return place(page->speed, speed, BOTTOM, TOP);
}

static void write_text(const plot *page, double x, double y, const char *style, const char *text) {
    fprintf(page->file, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, style);
    for (; *text; text++) fprintf(page->file, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    fputs("</text>\n", page->file);
}

static void write_axes(const plot *page) {
    static const char centred[] = "text-anchor=\"middle\"";
    for (int power = (int)page->size.low; power <= (int)page->size.high; power++) {
        const double bytes = round(pow(10, power)), x = x_of(page, bytes);
        fprintf(page->file, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>\n", x, TOP, BOTTOM);
        write_text(page, x, BOTTOM + LINE, centred, exact_size(bytes).text);
    }
    for (int power = (int)page->speed.low; power <= (int)page->speed.high; power++) {
        const double speed = pow(10, power), y = y_of(page, speed);
        fprintf(page->file, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT, y, RIGHT);
        write_text(page, LEFT - 8, y + 4, "text-anchor=\"end\"", format_phrase("%g", speed).text);
    }
    write_text(page, LEFT, TOP - LINE, "font-size=\"17\"", "Copy bandwidth in GB/s, by size");
    write_text(
        page, (LEFT + RIGHT) / 2.0, BOTTOM + 2.4 * LINE, "text-anchor=\"middle\" fill=\"#555\"",
        "Hollow points fit in the cache. A copy within one memory counts its read plus its write.");
}

static void write_series(const plot *page, const skerry_record *rows, size_t count, size_t number) {
    enum { COLOURS = sizeof colours / sizeof *colours, DASHES = sizeof dashes / sizeof *dashes };
    const char *colour = colours[number % COLOURS];
    const double y = LEGEND + (double)number * LINE;
    fprintf(page->file, "<g stroke=\"%s\" stroke-width=\"2\">\n", colour);
    fprintf(page->file, "<path fill=\"none\" stroke-dasharray=\"%s\" d=\"M%d %.1fh30",
            dashes[number / COLOURS % DASHES], LEFT, y - 4); // the legend's sample
    size_t points = 0;
    for (; points < count && is_plotted(&rows[points]); points++)
        fprintf(page->file, "%c%.1f %.1f", points ? 'L' : 'M',
                x_of(page, number_of(&rows[points], "bytes")),
                y_of(page, number_of(&rows[points], "gb_per_s")));
    fputs("\"/>\n", page->file);
    for (const skerry_record *row = rows; row < rows + points; row++)
        fprintf(page->file, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n",
                x_of(page, number_of(row, "bytes")), y_of(page, number_of(row, "gb_per_s")),
                number_of(row, "in_cache") ? "white" : colour);
    fputs("</g>\n", page->file);

    const double headline = number_of(&rows[count - 1], "gb_per_s");
    write_text(page, LEFT + 40, y, "", copy_title(rows).text);
    write_text(page, LEFT + 350, y, "text-anchor=\"end\"",
               points < count ? "failed" : format_phrase("%.1f GB/s", headline).text);
    write_text(page, LEFT + 380, y, "fill=\"#555\"",
               format_phrase("%s: %s", text_of(rows, "device"), text_of(rows, "name")).text);
}

// With no page, it only counts them.
static size_t write_all_series(const plot *page, const skerry_report *measured) {
    size_t number = 0;
    for (size_t first = 0, count; first < measured->row_count; first += count) {
        count = rows_in_series(measured, first);
        if (!is_plotted(&measured->rows[first])) continue;
        if (page) write_series(page, &measured->rows[first], count, number);
        number++;
    }
    return number;
}

void write_plot(const skerry_report *measured, FILE *file) {
    const plot page = {file, fit_axis(measured, "bytes"), fit_axis(measured, "gb_per_s")};
    const size_t height = LEGEND + LINE * write_all_series(NULL, measured);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 "
            "%d %zu\" "
            "font-family=\"sans-serif\" font-size=\"13\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, height, WIDTH, height);
    write_axes(&page);
    write_all_series(&page, measured);
    fputs("</svg>\n", file);
}
