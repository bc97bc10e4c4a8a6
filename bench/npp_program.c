// A program written against NPP's header alone. bench/jobs.py links it with and without Skerry,
// and compares what it prints: a key, a tab and a value on each line.
//
// Usage: npp_program [RAW_FILE WIDTH HEIGHT]...
#include <cuda_runtime.h>
#include <npp.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_IMAGES = 16, ROUNDS = 20 };

typedef struct {
    int count, element;
    NppiImageDescriptor sources[MOST_IMAGES], labels[MOST_IMAGES];
    NppiBufferDescriptor buffers[MOST_IMAGES];
    NppiImageDescriptor *source_list, *label_list;
    NppiBufferDescriptor *buffer_list;
    Npp8u *scratch[MOST_IMAGES];
    unsigned regions[MOST_IMAGES], *region_list;
    NppiSize largest;
    int largest_buffer;
} batch;

typedef enum { SINGLY, ALIKE, ADVANCED } form;

static NppStreamContext where;

static void check(int status) {
    if (status == 0) return;
    fprintf(stderr, "a call failed with %d\n", status);
    exit(1);
}

static void *upload(const void *data, size_t bytes) {
    void *copy;
    check(cudaMalloc(&copy, bytes));
    if (data) check(cudaMemcpy(copy, data, bytes, cudaMemcpyHostToDevice));
    return copy;
}

static void add_image(batch *all, const void *pixels, NppiSize size) {
    const int i = all->count++, area = size.width * size.height;
    int bytes;
    all->sources[i] = (NppiImageDescriptor){upload(pixels, (size_t)area * all->element),
                                            size.width * all->element, size};
    all->labels[i] = (NppiImageDescriptor){upload(NULL, (size_t)area * 4), size.width * 4, size};
    check(nppiLabelMarkersUFGetBufferSize_32u_C1R(size, &bytes));
    all->scratch[i] = upload(NULL, bytes);
    check(nppiCompressMarkerLabelsGetBufferSize_32u_C1R(area, &bytes));
    all->buffers[i] = (NppiBufferDescriptor){upload(NULL, bytes), bytes};
    if (bytes > all->largest_buffer) all->largest_buffer = bytes;
    if (size.width > all->largest.width) all->largest.width = size.width;
    if (size.height > all->largest.height) all->largest.height = size.height;
}

static void upload_lists(batch *all) {
    all->source_list = upload(all->sources, sizeof all->sources);
    all->label_list = upload(all->labels, sizeof all->labels);
    all->buffer_list = upload(all->buffers, sizeof all->buffers);
    all->region_list = upload(NULL, sizeof all->regions);
}

// Calls the function for the batch's element size.
#define BY_TYPE(prefix, suffix, ...)                                                               \
    check(all->element == 1   ? prefix##_8u32u_C1R_##suffix(__VA_ARGS__)                           \
          : all->element == 2 ? prefix##_16u32u_C1R_##suffix(__VA_ARGS__)                          \
                              : prefix##_32u_C1R_##suffix(__VA_ARGS__))

static void label(const batch *all, form how, NppiNorm norm) {
    for (int i = 0; how == SINGLY && i < all->count; i++) {
        const NppiImageDescriptor *from = &all->sources[i], *to = &all->labels[i];
        BY_TYPE(nppiLabelMarkersUF, Ctx, from->pData, from->nStep, to->pData, to->nStep,
                from->oSize, norm, all->scratch[i], where);
    }
    if (how == ALIKE)
        BY_TYPE(nppiLabelMarkersUFBatch, Ctx, all->source_list, all->label_list, all->count,
                all->largest, norm, where);
    if (how == ADVANCED)
        BY_TYPE(nppiLabelMarkersUFBatch, Advanced_Ctx, all->source_list, all->label_list,
                all->count, all->largest, norm, where);
}

static void compress(batch *all, form how) {
    for (int i = 0; how == SINGLY && i < all->count; i++) {
        const NppiImageDescriptor *image = &all->labels[i];
        check(nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(
            image->pData, image->nStep, image->oSize, image->oSize.width * image->oSize.height,
            (int *)&all->regions[i], all->buffers[i].pData, where));
    }
    if (how != SINGLY)
        check((how == ALIKE ? nppiCompressMarkerLabelsUFBatch_32u_C1IR_Ctx
                            : nppiCompressMarkerLabelsUFBatch_32u_C1IR_Advanced_Ctx)(
            all->label_list, all->buffer_list, all->region_list, all->count, all->largest,
            all->largest_buffer, where));
}

static void print_checksums(const batch *all) {
    for (int i = 0; i < all->count; i++) {
        const size_t area = (size_t)all->labels[i].oSize.width * all->labels[i].oSize.height;
        unsigned *labels = malloc(area * 4), sum = 0;
        check(cudaMemcpy(labels, all->labels[i].pData, area * 4, cudaMemcpyDeviceToHost));
        for (size_t pixel = 0; pixel < area; pixel++) sum = sum * 1000003 + labels[pixel];
        printf(" %08x", sum);
        free(labels);
    }
}

// The batch forms report the highest label, and the single form the count.
static void print_regions(batch *all, form how) {
    if (how != SINGLY)
        check(cudaMemcpy(all->regions, all->region_list, all->count * sizeof(unsigned),
                         cudaMemcpyDeviceToHost));
    for (int i = 0; i < all->count; i++) printf(" %u", all->regions[i] + (how != SINGLY));
    printf("\n");
}

// Small boards of rectangles, which NPP gets right.
static void run_boards(int element, form how, NppiNorm norm) {
    static unsigned char pixels[64 * 64 * 4];
    batch all = {.element = element};
    for (int i = 0; i < 3; i++) {
        const NppiSize size = {how == ALIKE ? 24 : 24 - 4 * i, how == ALIKE ? 12 : 8 + 2 * i};
        for (int at = 0; at < size.width * size.height * element; at++)
            pixels[at] = (unsigned char)((at / element % size.width / (4 + i) +
                                          at / element / size.width / 4 * (1 + i)) %
                                         3);
        add_image(&all, pixels, size);
    }
    upload_lists(&all);
    printf("same: %d bytes, form %d, norm %d\t", element, how, norm);
    label(&all, how, norm);
    print_checksums(&all);
    compress(&all, how);
    print_checksums(&all);
    print_regions(&all, how);
}

static void run_mistakes(void) {
    Npp8u *bytes = upload(NULL, 4096);
    Npp32u *words = upload(NULL, 4096);
    int number;
    const NppiSize size = {8, 8};
    printf("same: null source\t%d\n",
           nppiLabelMarkersUF_8u32u_C1R_Ctx(NULL, 8, words, 32, size, nppiNormInf, bytes + 1024,
                                            where));
    printf("same: null labels\t%d\n",
           nppiLabelMarkersUF_8u32u_C1R_Ctx(bytes, 8, NULL, 32, size, nppiNormInf, bytes + 1024,
                                            where));
    printf("same: negative size\t%d\n",
           nppiLabelMarkersUF_8u32u_C1R_Ctx(bytes, 8, words, 32, (NppiSize){-1, 8}, nppiNormInf,
                                            bytes + 1024, where));
    printf("same: empty size\t%d\n",
           nppiLabelMarkersUF_8u32u_C1R_Ctx(bytes, 8, words, 32, (NppiSize){0, 8}, nppiNormInf,
                                            bytes + 1024, where));
    printf("same: zero step\t%d\n",
           nppiLabelMarkersUF_8u32u_C1R_Ctx(bytes, 0, words, 32, size, nppiNormInf, bytes + 1024,
                                            where));
    printf("same: other norm\t%d\n",
           nppiLabelMarkersUF_8u32u_C1R_Ctx(bytes, 8, words, 32, size, nppiNormL2, bytes + 1024,
                                            where));
    printf("same: null list\t%d\n",
           nppiLabelMarkersUFBatch_8u32u_C1R_Ctx(NULL, NULL, 2, size, nppiNormInf, where));
    printf("same: null size\t%d\n", nppiLabelMarkersUFGetBufferSize_32u_C1R(size, NULL));
    printf("same: null to compress\t%d\n",
           nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(NULL, 32, size, 64, &number, bytes, where));
}

static void time_files(batch *all, form how) {
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    for (int round = -2; round < ROUNDS; round++) {
        if (round == 0) check(cudaEventRecord(start, where.hStream));
        label(all, how, nppiNormInf);
        compress(all, how);
    }
    float milliseconds;
    check(cudaEventRecord(end, where.hStream));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    printf("microseconds, %s\t%.0f\n", how == SINGLY ? "one by one" : "as a batch",
           1000 * milliseconds / ROUNDS);
    printf("regions, %s\t", how == SINGLY ? "one by one" : "as a batch");
    print_regions(all, how);
}

int main(int argc, char **argv) {
    struct cudaDeviceProp gpu;
    check(cudaGetDeviceProperties(&gpu, 0));
    where = (NppStreamContext){NULL,
                               0,
                               gpu.multiProcessorCount,
                               gpu.maxThreadsPerMultiProcessor,
                               gpu.maxThreadsPerBlock,
                               gpu.sharedMemPerBlock,
                               gpu.major,
                               gpu.minor};
    for (int element = 1; element <= 4; element *= 2)
        for (int i = 0; i < 6; i++)
            run_boards(element, (form)(i / 2), i % 2 ? nppiNormL1 : nppiNormInf);

    batch files = {.element = 1};
    for (int i = 1; i + 2 < argc && files.count < MOST_IMAGES; i += 3) {
        const NppiSize size = {atoi(argv[i + 1]), atoi(argv[i + 2])};
        void *pixels = malloc((size_t)size.width * size.height);
        FILE *file = fopen(argv[i], "rb");
        check(!file || fread(pixels, size.width, size.height, file) != (size_t)size.height ||
              fclose(file));
        add_image(&files, pixels, size);
        free(pixels);
    }
    upload_lists(&files);
    if (files.count) {
        time_files(&files, SINGLY);
        time_files(&files, ADVANCED);
    }
    run_mistakes();
}
