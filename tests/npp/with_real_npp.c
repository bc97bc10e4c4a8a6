// A program written against NPP's header alone, which passes labels between the functions that
// Skerry takes over and those that stay NPP's. It checks its own results, and prints the counts.
//
// Usage: with_real_npp [FILE], a raw image of 512 x 512 bytes. Without one, it traces 16 discs.
#include <cuda_runtime.h>
#include <npp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, PIXELS = SIDE * SIDE, STEP = SIDE * sizeof(Npp32u) };

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) exit(printf("line %d: %s\n", __LINE__, #condition) > 0);                 \
    } while (0)

// NPP 13 has only the forms with _Ctx.
#if NPP_VER_MAJOR < 13
#define ON_STREAM(function, ...) function(__VA_ARGS__)
#else
#define ON_STREAM(function, ...) function##_Ctx(__VA_ARGS__, where)
#endif

static const NppiSize size = {SIDE, SIDE};
static NppStreamContext where;
static Npp32u before[PIXELS], after[PIXELS];

static void *upload(const void *data, size_t bytes) {
    void *copy;
    REQUIRE(!cudaMalloc(&copy, bytes));
    REQUIRE(data ? !cudaMemcpy(copy, data, bytes, cudaMemcpyDefault) : !cudaMemset(copy, 0, bytes));
    REQUIRE(!cudaDeviceSynchronize());
    return copy;
}

static void download(void *to, const void *from, size_t bytes) {
    REQUIRE(!cudaStreamSynchronize(where.hStream) &&
            !cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

// Each label must be the rank of its value. Returns how many values there are.
static int require_ranks(const Npp32u *labels) {
    static Npp32u ranks[PIXELS];
    memset(ranks, 0, sizeof ranks);
    for (int i = 0; i < PIXELS; i++) {
        REQUIRE(before[i] < PIXELS);
        ranks[before[i]] = 1;
    }
    int count = 0;
    for (int value = 0; value < PIXELS; value++)
        if (ranks[value]) ranks[value] = count++;
    download(after, labels, sizeof after);
    for (int i = 0; i < PIXELS; i++) REQUIRE(after[i] == ranks[before[i]]);
    return count;
}

static void compress_copies_as_a_batch(int buffer_bytes) {
    NppiImageDescriptor images[2];
    NppiBufferDescriptor buffers[2];
    for (int i = 0; i < 2; i++) {
        images[i] = (NppiImageDescriptor){upload(before, sizeof before), STEP, size};
        buffers[i] = (NppiBufferDescriptor){upload(NULL, buffer_bytes), buffer_bytes};
    }
    unsigned highest[2], *on_gpu = upload(NULL, sizeof highest);
    REQUIRE(!ON_STREAM(nppiCompressMarkerLabelsUFBatch_32u_C1IR, upload(images, sizeof images),
                       upload(buffers, sizeof buffers), on_gpu, 2, size, buffer_bytes));
    download(highest, on_gpu, sizeof highest);
    for (int i = 0; i < 2; i++) REQUIRE((int)highest[i] + 1 == require_ranks(images[i].pData));
}

static int compress(Npp32u *labels) {
    int bytes, count;
    download(before, labels, sizeof before);
    REQUIRE(!nppiCompressMarkerLabelsGetBufferSize_32u_C1R(PIXELS, &bytes));
    REQUIRE(!ON_STREAM(nppiCompressMarkerLabelsUF_32u_C1IR, labels, STEP, size, PIXELS, &count,
                       upload(NULL, bytes)));
    REQUIRE(count == require_ranks(labels));
    compress_copies_as_a_batch(bytes);
    return count;
}

// What NPP finds out about compressed labels. It refuses the call without the arguments that its
// header calls optional.
enum { DIRECTIONS_STEP = SIDE * sizeof(NppiContourPixelDirectionInfo) };
static struct {
    NppiCompressedMarkerLabelsInfo regions[PIXELS], *regions_there;
    NppiContourPixelDirectionInfo *directions_there;
    NppiContourTotalsInfo totals;
    Npp32u lengths[PIXELS], offsets[PIXELS], *lengths_there, *offsets_there;
} info;

static void check_pixel_counts(Npp32u *labels, int count) {
    unsigned bytes;
    REQUIRE(!nppiCompressedMarkerLabelsUFGetInfoListSize_32u_C1R(count, &bytes));
    info.regions_there = upload(NULL, bytes);
    info.directions_there = upload(NULL, SIDE * DIRECTIONS_STEP);
    info.lengths_there = upload(NULL, sizeof info.lengths);
    info.offsets_there = upload(NULL, sizeof info.offsets);
    REQUIRE(!nppiCompressedMarkerLabelsUFInfo_32u_C1R_Ctx(
        labels, STEP, size, count, info.regions_there, upload(NULL, PIXELS), SIDE,
        info.directions_there, DIRECTIONS_STEP, &info.totals, info.lengths_there, info.lengths,
        info.offsets_there, info.offsets, where));
    download(info.regions, info.regions_there, bytes);
    download(after, labels, sizeof after);
    for (int i = 0; i < PIXELS; i++) info.regions[after[i]].nMarkerLabelPixelCount--;
    for (int i = 0; i < count; i++)
        if (info.regions[i].nMarkerLabelPixelCount)
            printf("region %d is off by %d pixels\n", i,
                   (int)info.regions[i].nMarkerLabelPixelCount);
}

// For every region but the first: the pixels of its contour, and how many of those are its own.
static void print_contours(Npp32u count) {
    static Npp32u found[PIXELS];
    const Npp32u total = info.totals.nTotalImagePixelContourCount;
    Npp32u point_bytes, segment_bytes;
    REQUIRE(
        !nppiCompressedMarkerLabelsUFGetGeometryListsSize_C1R(info.offsets[count], &point_bytes));
    REQUIRE(!nppiCompressedMarkerLabelsUFGetContoursBlockSegmentListSize_C1R(
        info.lengths, total, count, 1, count, &segment_bytes));
    NppiContourPixelGeometryInfo *points = calloc(point_bytes, 1);
    NppiContourBlockSegment *segments = calloc(segment_bytes, 1);
    REQUIRE(!nppiCompressedMarkerLabelsUFContoursGenerateGeometryLists_C1R_Ctx(
        info.regions_there, info.regions, info.directions_there, DIRECTIONS_STEP,
        upload(NULL, point_bytes), points, NULL, 0, info.lengths_there, upload(NULL, sizeof found),
        found, info.offsets_there, info.offsets, total, count, 1, count,
        upload(NULL, segment_bytes), segments, 1, size, where));
    REQUIRE(!cudaStreamSynchronize(where.hStream));
    for (Npp32u region = 1; region < count; region++) {
        Npp32u own = 0;
        for (Npp32u i = 0; i < found[region]; i++) {
            const NppiPoint at = points[info.offsets[region] + i].oContourOrderedGeometryLocation;
            own += (unsigned)at.x < SIDE && (unsigned)at.y < SIDE &&
                   after[at.y * SIDE + at.x] == region;
        }
        printf("contour %u %u\n", found[region], own);
    }
    free(points);
    free(segments);
}

// They are simple enough for NPP's own labelling to be right.
static void draw_discs(Npp8u *pixels) {
    enum { CELL = SIDE / 4 };
    for (int i = 0; i < PIXELS; i++) {
        const int y = i / SIDE % CELL - CELL / 2, x = i % CELL - CELL / 2,
                  radius = 10 + 3 * (i / SIDE / CELL * 4 + i % SIDE / CELL);
        pixels[i] = y * y + x * x < radius * radius;
    }
}

static void choose_stream(void) {
    struct cudaDeviceProp gpu;
    REQUIRE(!cudaGetDeviceProperties(&gpu, 0));
    where = (NppStreamContext){.nMultiProcessorCount = gpu.multiProcessorCount,
                               .nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor,
                               .nMaxThreadsPerBlock = gpu.maxThreadsPerBlock,
                               .nSharedMemPerBlock = gpu.sharedMemPerBlock,
                               .nCudaDevAttrComputeCapabilityMajor = gpu.major,
                               .nCudaDevAttrComputeCapabilityMinor = gpu.minor,
                               .nStreamFlags = cudaStreamNonBlocking};
    REQUIRE(!cudaStreamCreateWithFlags(&where.hStream, where.nStreamFlags));
#if NPP_VER_MAJOR < 13
    REQUIRE(!nppSetStream(where.hStream));
#endif
}

int main(int argc, char **argv) {
    static Npp8u pixels[PIXELS];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (argc == 1) draw_discs(pixels);
    REQUIRE(argc == 1 || (file && fread(pixels, 1, PIXELS, file) == PIXELS && !fclose(file)));
    choose_stream();
    Npp8u *image = upload(pixels, PIXELS);
    Npp32u *labels = upload(NULL, sizeof before), *segments = upload(NULL, sizeof before);

    int bytes;
    REQUIRE(!nppiLabelMarkersUFGetBufferSize_32u_C1R(size, &bytes));
    REQUIRE(!nppiLabelMarkersUF_8u32u_C1R_Ctx(image, SIDE, labels, STEP, size, nppiNormInf,
                                              upload(NULL, bytes), where));
    const int regions = compress(labels);
    printf("regions %d\n", regions);
    check_pixel_counts(labels, regions);
    if (argc == 1) return print_contours(regions), 0;

    size_t watershed_bytes = 0;
    REQUIRE(!nppiSegmentWatershedGetBufferSize_8u_C1R(size, (void *)&watershed_bytes));
    REQUIRE(!ON_STREAM(nppiSegmentWatershed_8u_C1IR, image, SIDE, segments, STEP, nppiNormInf,
                       NPP_WATERSHED_SEGMENT_BOUNDARIES_NONE, size, upload(NULL, watershed_bytes)));
    printf("segments %d\n", compress(segments));
}
