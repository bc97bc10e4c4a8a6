// Labels a batch of probability maps in GPU memory, on a stream, without waiting in between.
#include <cuda_runtime_api.h>
#include <skerry.h>
#include <stdio.h>
#include <stdlib.h>

enum { IMAGES = 4, SIDE = 64 };

static void check_cuda(cudaError_t error) {
    if (!error) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
}

static void check(skerry_status status) {
    if (!status) return;
    fprintf(stderr, "%s\n", skerry_error_message());
    exit(1);
}

int main(void) {
    static float maps[IMAGES][SIDE][SIDE];
    for (int image = 0; image < IMAGES; image++)
        for (int spot = 0; spot <= image; spot++) maps[image][10 * spot][7] = 0.9f;

    cudaStream_t stream;
    void *pixels, *numbers, *device_counts;
    int64_t counts[IMAGES];
    check_cuda(cudaStreamCreate(&stream));
    check_cuda(cudaMalloc(&pixels, sizeof maps));
    check_cuda(cudaMalloc(&numbers, sizeof(int32_t) * IMAGES * SIDE * SIDE));
    check_cuda(cudaMalloc(&device_counts, sizeof counts));

    const int64_t shape[] = {IMAGES, SIDE, SIDE};
    const skerry_array images = {pixels, SKERRY_FLOAT32, 3, shape, NULL, SKERRY_CUDA(0)};
    const skerry_array labels = {numbers, SKERRY_INT32, 3, shape, NULL, SKERRY_CUDA(0)};
    const skerry_label_options options = {
        .execution.stream = stream, .ndim = 2, .threshold = {SKERRY_SCALAR_REAL, .as_real = 0.5}};
    skerry_context *context;
    check(skerry_context_create(&context));

    check_cuda(cudaMemcpyAsync(pixels, maps, sizeof maps, cudaMemcpyHostToDevice, stream));
    check(skerry_label(context, &images, &labels, 1, device_counts, &options));
    check_cuda(
        cudaMemcpyAsync(counts, device_counts, sizeof counts, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));
    for (int image = 0; image < IMAGES; image++)
        printf("image %d: %d\n", image, (int)counts[image]);

    skerry_context_destroy(context);
    check_cuda(cudaFree(pixels));
    check_cuda(cudaFree(numbers));
    check_cuda(cudaFree(device_counts));
    check_cuda(cudaStreamDestroy(stream));
}
