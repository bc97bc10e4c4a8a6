// Labels one image as two blocks. In an MPI program each rank would hold one block, and send the
// packets as bytes.
#include <skerry.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEIGHT = 3, WIDTH = 3 }; // of a block

static void check(skerry_status status) {
    if (!status) return;
    fprintf(stderr, "%s\n", skerry_error_message());
    exit(1);
}

int main(void) {
    uint8_t pixels[2][HEIGHT][WIDTH] = {{{0, 0, 0}, {1, 0, 1}, {0, 0, 0}},
                                        {{1, 0, 1}, {0, 0, 0}, {0, 1, 0}}};
    int32_t numbers[2][HEIGHT][WIDTH];
    const int64_t shape[] = {HEIGHT, WIDTH}, whole[] = {HEIGHT, 2 * WIDTH};
    const int64_t origins[2][2] = {{0, 0}, {0, WIDTH}};

    skerry_context *context;
    check(skerry_context_create(&context));
    skerry_block blocks[2];
    skerry_packet summaries[2], joined, seam, numbering, numberings[2];
    for (int i = 0; i < 2; i++) {
        blocks[i] = (skerry_block){{pixels[i], SKERRY_UINT8, 2, shape}, origins[i], whole};
        check(skerry_block_summarise(context, &blocks[i], &summaries[i], NULL));
    }

    // With more blocks, join the results again, and split through the seams in reverse order.
    int64_t count;
    check(skerry_block_join(&summaries[0], &summaries[1], &joined, &seam));
    check(skerry_block_number(&joined, &numbering, &count));
    check(skerry_block_split(&seam, &numbering, &numberings[0], &numberings[1]));

    for (int i = 0; i < 2; i++) {
        const skerry_array labels = {numbers[i], SKERRY_INT32, 2, shape};
        check(skerry_block_finish(context, &blocks[i], &numberings[i], &labels, NULL, NULL));
        skerry_packet_free(&summaries[i]);
        skerry_packet_free(&numberings[i]);
    }
    skerry_packet_free(&joined);
    skerry_packet_free(&seam);
    skerry_packet_free(&numbering);
    skerry_context_destroy(context);

    printf("%d components\n", (int)count);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < 2 * WIDTH; x++)
            printf("%d%c", numbers[x / WIDTH][y][x % WIDTH], x + 1 < 2 * WIDTH ? ' ' : '\n');
}
