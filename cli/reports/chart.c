// The bandwidth table and its bar charts, for the terminal.
#include "reports/chart.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { BAR_COLUMNS = 30 };

static bool agree(const skerry_record *a, const skerry_record *b, const char *key) {
    return !strcmp(text_of(a, key), text_of(b, key));
}

static bool is_latency(const skerry_record *row) {
    return !strcmp(text_of(row, "test"), "latency");
}

phrase copy_title(const skerry_record *row) {
    const bool on_host = !strcmp(text_of(row, "device"), "cpu");
    phrase title = format_phrase("%s", text_of(row, "route"));
    if (is_known(row, "peer"))
        title = format_phrase("to %s, %s", text_of(row, "peer"),
                              number_of(row, "peer_access") ? "direct" : "through the host");
    else if (is_latency(row))
        title = format_phrase("%s, latency", title.text);
    else if (is_known(row, "memory") && !on_host)
        title = format_phrase("%s, %s", title.text, text_of(row, "memory"));
    for (char *letter = title.text; (letter = strchr(letter, '_'));) *letter = ' ';
    title.text[0] = (char)toupper(title.text[0]);
    return title;
}

size_t rows_in_series(const skerry_report *measured, size_t first) {
    const skerry_record *rows = measured->rows + first;
    size_t count = 1;
    while (first + count < measured->row_count && agree(rows, rows + count, "device") &&
           !strcmp(copy_title(rows).text, copy_title(rows + count).text))
        count++;
    return count;
}

static void print_figures(const skerry_record *row) {
    printf("%13s", exact_size(number_of(row, "bytes")).text);
    if (!number_of(row, "verified")) {
        fputs("        FAILED", stdout);
        return;
    }
    const double speed = number_of(row, "gb_per_s");
    if (is_latency(row))
        printf("%9.1f us  ", 1e6 * number_of(row, "seconds"));
    else
        printf("%9.*f GB/s", speed < 10 ? 2 : 1, speed);
    printf("%7.1f%%", 100 * number_of(row, "spread"));
    if (is_known(row, "share_of_peak"))
        printf("%8.0f%%", 100 * number_of(row, "share_of_peak"));
    else
        printf("%9s", "-");
    if (number_of(row, "in_cache")) fputs(" *", stdout);
}

// The largest size comes first, as the headline, because smaller ones may only show a cache.
static void print_sweep(const skerry_record *rows, size_t count) {
    double fastest = 0;
    for (size_t i = 0; i < count; i++) fastest = fmax(fastest, number_of(&rows[i], "gb_per_s"));
    printf("\n  %s", copy_title(rows).text);
    const skerry_record *largest = &rows[count - 1];
    if (is_known(largest, "gb_per_s"))
        printf(": %.1f GB/s at %s%s", number_of(largest, "gb_per_s"),
               exact_size(number_of(largest, "bytes")).text,
               number_of(largest, "in_cache") ? " *" : "");
    printf("\n%13s%14s%8s%9s\n", "Size", "Median", "Spread", "Of peak");
    for (size_t i = 0; i < count; i++) {
        print_figures(&rows[i]);
        const long length =
            fastest ? lround(BAR_COLUMNS * number_of(&rows[i], "gb_per_s") / fastest) : 0;
        if (length) fputs(number_of(&rows[i], "in_cache") ? " " : "   ", stdout);
        for (long column = 0; column < length; column++) putchar('#');
        putchar('\n');
    }
}

void print_transfers(const skerry_report *measured) {
    bool headed = false, cached = false;
    for (size_t first = 0, count; first < measured->row_count; first += count) {
        const skerry_record *row = &measured->rows[first];
        count = rows_in_series(measured, first);
        if (!first || !agree(row, row - 1, "device")) {
            const char *device = text_of(row, "device");
            printf("%s%s: %s\n", first ? "\n" : "", device,
                   strchr(device, ',') ? "all at once" : text_of(row, "name"));
            headed = false;
        }
        if (count > 1) {
            print_sweep(row, count);
        } else {
            if (!headed) printf("%47s%14s%8s%9s\n", "Size", "Median", "Spread", "Of peak");
            printf("  %-32s", copy_title(row).text);
            print_figures(row);
            putchar('\n');
        }
        headed = count == 1;
        for (size_t i = 0; i < count; i++) cached |= number_of(&row[i], "in_cache") != 0;
    }
    if (!measured->row_count) return;
    puts("\nGB/s is 10^9 bytes a second. A copy within one memory counts its read plus its write.");
    if (cached) puts("* This size fits in the cache, so the figure is not the memory's speed.");
}
