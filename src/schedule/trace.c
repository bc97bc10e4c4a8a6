// Writing a timeline as a Chrome trace.
#include "core/status.h"
#include "device/selection.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// The length of the UTF-8 character that starts the text, or 0 if it is not well formed.
static int character_length(const unsigned char *text) {
    static const uint32_t least[] = {[2] = 0x80, 0x800, 0x10000};
    if (*text < 0x80) return 1;
    if (*text < 0xc0 || *text >= 0xf8) return 0;
    const int length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    uint32_t point = *text & 0x7f >> length;
    for (int i = 1; i < length; i++) {
        if (text[i] >> 6 != 2) return 0;
        point = point << 6 | (text[i] & 0x3f);
    }
    const bool surrogate = point >= 0xd800 && point < 0xe000;
    return point < least[length] || point > 0x10ffff || surrogate ? 0 : length;
}

static void write_text(FILE *file, const char *name) {
    for (const unsigned char *text = (const unsigned char *)name; *text;) {
        const int length = character_length(text);
        if (!length || *text < ' ' || *text == '"' || *text == '\\')
            fprintf(file, "\\u%04x", length ? *text : 0xfffd);
        else
            fwrite(text, 1, length, file);
        text += length ? length : 1;
    }
}

// In microseconds. Printing a double would use the locale's decimal mark.
static void write_time(FILE *file, const char *key, double seconds) {
    const long long nanoseconds = llround(fmax(seconds, 0) * 1e9);
    fprintf(file, ",\"%s\":%lld.%03lld", key, nanoseconds / 1000, nanoseconds % 1000);
}

// Each device is a process of the trace, and each lane a thread.
static void write_events(FILE *file, const skerry_timeline *timeline) {
    bool named[SKERRY_CUDA(SK_MAX_GPUS)] = {false};
    fputs("{\"traceEvents\":[", file);
    for (size_t i = 0; i < timeline->count; i++) {
        const skerry_span *span = &timeline->spans[i];
        fputs(i ? ",\n" : "\n", file);
        if ((size_t)span->location < sizeof named && !named[span->location]) {
            named[span->location] = true;
            fprintf(
                file,
                "{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"name\":\"%s\"}},\n",
                span->location, sk_name_of_location(span->location).text);
        }
        fputs("{\"name\":\"", file);
        write_text(file, span->name ? span->name : "");
        fprintf(file, "\",\"ph\":\"X\",\"pid\":%d,\"tid\":%d", span->location, span->lane);
        write_time(file, "ts", span->begin);
        write_time(file, "dur", span->end - span->begin);
        fprintf(file, ",\"args\":{\"task\":%zu,\"bytes\":%" PRIu64 "}}", span->task, span->bytes);
    }
    fputs("\n]}\n", file);
}

skerry_status skerry_timeline_write(const skerry_timeline *timeline, const char *path) {
    if (!timeline || !path) SK_REFUSE("the timeline or the path is a null pointer");
    FILE *file = fopen(path, "we");
    if (file) {
        write_events(file, timeline);
        const bool written = !ferror(file);
        if (!fclose(file) && written) return SKERRY_OK;
    }
    return sk_fail(SKERRY_ERROR_FILE, "could not write %.500s: %s", path, strerror(errno));
}
