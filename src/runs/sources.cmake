file(GLOB sources CONFIGURE_DEPENDS runs/*.c runs/cuda/*.c)
target_sources(skerry_objects PRIVATE ${sources} runs/cpu/dictionary.c runs/cpu/top_k.c)
skerry_add_sized_kernels(sk_runs_kernels runs/cuda/kernels.cu)

foreach(step choose image join label measure prepare views)
  target_sources(skerry_objects PRIVATE runs/cpu/${step}.c)
  skerry_add_variant(runs/cpu/${step}.c wide -DSK_WIDE_IDS)
endforeach()

skerry_add_variant(runs/cpu/words.c portable -DSK_WORD_KERNELS=sk_words_portable)
skerry_add_variant(runs/cpu/words.c wide -DSK_WORD_KERNELS=sk_words_portable_wide -DSK_WIDE_IDS)
if(SKERRY_AVX2)
  skerry_add_variant(runs/cpu/words.c avx2
    -DSK_WORD_KERNELS=sk_words_avx2 -DSK_USE_AVX2 ${SKERRY_AVX2})
  skerry_add_variant(runs/cpu/words.c avx512
    -DSK_WORD_KERNELS=sk_words_avx512 -DSK_USE_AVX512 ${SKERRY_AVX512})
endif()
