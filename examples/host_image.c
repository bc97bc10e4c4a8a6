// Labels one image in host memory.
#include <skerry.h>
#include <stdio.h>

enum { HEIGHT = 3, WIDTH = 5 };

int main(void) {
    uint8_t pixels[HEIGHT][WIDTH] = {{1, 1, 0, 0, 2}, {0, 0, 0, 2, 0}, {1, 0, 0, 0, 0}};
    int32_t numbers[HEIGHT][WIDTH];
    const int64_t shape[] = {HEIGHT, WIDTH};
    const skerry_array image = {pixels, SKERRY_UINT8, 2, shape};
    const skerry_array labels = {numbers, SKERRY_INT32, 2, shape};

    skerry_context *context;
    int64_t count = 0;
    skerry_status status = skerry_context_create(&context);
    if (!status) status = skerry_label(context, &image, &labels, 1, &count, NULL);
    skerry_context_destroy(context);
    if (status) {
        fprintf(stderr, "%s\n", skerry_error_message());
        return 1;
    }

    printf("%d components\n", (int)count);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) printf("%d%c", numbers[y][x], x + 1 < WIDTH ? ' ' : '\n');
}
