# Exact sums. The host's loops are compiled for each instruction set.
target_sources(skerry_objects PRIVATE sum/exact.c sum/sum.c sum/tidy.c)
skerry_add_variant(sum/host.c portable -DSK_SUM_ON_HOST=sk_sum_portable -DSK_VECTOR_BYTES=16)
if(SKERRY_AVX2)
  skerry_add_variant(sum/host.c avx2 -DSK_SUM_ON_HOST=sk_sum_avx2 -DSK_VECTOR_BYTES=32
    ${SKERRY_AVX2})
  skerry_add_variant(sum/host.c avx512 -DSK_SUM_ON_HOST=sk_sum_avx512 -DSK_VECTOR_BYTES=64
    ${SKERRY_AVX512})
endif()
skerry_add_kernels(sk_sum_kernels sum/kernels.cu)
