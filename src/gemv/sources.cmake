# Matrix-vector products. The host's loops are compiled for each type and instruction set.
target_sources(skerry_objects PRIVATE gemv/check.c gemv/gemv.c gemv/on_host.c)
foreach(real float double)
  skerry_add_variant(gemv/loops.c ${real}_portable
    -DSK_REAL=${real} -DSK_VECTOR_BYTES=16 -DSK_MULTIPLY=sk_multiply_${real}_portable)
  if(SKERRY_AVX2)
    skerry_add_variant(gemv/loops.c ${real}_avx2 ${SKERRY_AVX2} -mfma
      -DSK_REAL=${real} -DSK_VECTOR_BYTES=32 -DSK_MULTIPLY=sk_multiply_${real}_avx2)
    skerry_add_variant(gemv/loops.c ${real}_avx512 ${SKERRY_AVX512} -mfma
      -DSK_REAL=${real} -DSK_VECTOR_BYTES=64 -DSK_MULTIPLY=sk_multiply_${real}_avx512)
  endif()
endforeach()
skerry_add_kernels(sk_gemv_kernels gemv/kernels.cu)
