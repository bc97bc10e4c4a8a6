target_sources(skerry_objects PRIVATE
  label/api.c label/check.c label/foreground.c label/plan.c label/run.c label/table.c
  label/cpu/batch.c label/cpu/dictionary.c label/cpu/largest.c
  label/cuda/contest.c label/cuda/layout.c label/cuda/measure.c label/cuda/pipeline.c
  label/cuda/stages.c)
set_source_files_properties(label/table.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

foreach(step canvas clean compress filter forest image measure views)
  target_sources(skerry_objects PRIVATE label/cpu/${step}.c)
  skerry_add_variant(label/cpu/${step}.c wide -DSK_WIDE_IDS)
endforeach()

skerry_add_variant(label/cpu/words.c portable -DSK_WORD_KERNELS=sk_words_portable)
skerry_add_variant(label/cpu/words.c wide -DSK_WORD_KERNELS=sk_words_portable_wide -DSK_WIDE_IDS)
if(SKERRY_AVX2)
  skerry_add_variant(label/cpu/words.c avx2
    -DSK_WORD_KERNELS=sk_words_avx2 -DSK_USE_AVX2 ${SKERRY_AVX2})
  skerry_add_variant(label/cpu/words.c avx512
    -DSK_WORD_KERNELS=sk_words_avx512 -DSK_USE_AVX512 ${SKERRY_AVX512})
endif()

foreach(file api block contacts divide division faces frame join numbering packet pixels roster rows
    survey)
  target_sources(skerry_objects PRIVATE label/blocks/${file}.c)
endforeach()

skerry_add_kernels(sk_block_kernels label/blocks/kernels.cu)
skerry_add_kernels(sk_label_module label/cuda/kernels.cu)
skerry_add_kernels(sk_label_module_wide label/cuda/kernels_wide.cu)
