target_sources(skerry_objects PRIVATE
  label/api.c label/check.c label/foreground.c label/plan.c label/run.c label/table.c
  label/cpu/batch.c label/cpu/compress.c
  label/cuda/layout.c label/cuda/pipeline.c)
set_source_files_properties(label/table.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# Compiles `source` once more, as `variant`, with the compiler options that follow.
function(skerry_add_variant source variant)
  cmake_path(GET source STEM stem)
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/variants/${stem}_${variant}.c)
  file(CONFIGURE OUTPUT ${wrapper}
    CONTENT "#include \"${source}\" // NOLINT(bugprone-suspicious-include)\n")
  target_sources(skerry_objects PRIVATE ${wrapper})
  set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

foreach(step clean filter forest image measure)
  target_sources(skerry_objects PRIVATE label/cpu/${step}.c)
  skerry_add_variant(label/cpu/${step}.c wide -DSK_WIDE_IDS)
endforeach()

skerry_add_variant(label/cpu/rows.c portable -DSK_ROW_KERNELS=sk_rows_portable)
skerry_add_variant(label/cpu/rows.c wide -DSK_ROW_KERNELS=sk_rows_portable_wide -DSK_WIDE_IDS)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  skerry_add_variant(label/cpu/rows.c avx2 -DSK_ROW_KERNELS=sk_rows_avx2 -DSK_USE_AVX2 ${avx2})
  skerry_add_variant(label/cpu/rows.c avx512 -DSK_ROW_KERNELS=sk_rows_avx512 -DSK_USE_AVX512 ${avx2}
    -mavx512bw -mavx512vl -mavx512dq -mavx512vbmi -mavx512vbmi2 -mavx512bitalg -mavx512vpopcntdq)
endif()

skerry_add_kernels(sk_label_module label/cuda/kernels.cu)
skerry_add_kernels(sk_label_module_wide label/cuda/kernels_wide.cu)
