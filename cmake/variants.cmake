# Compiling one source several times: for each instruction set, or each width of index.

set(SKERRY_ISAS portable)
set(SKERRY_FLAGS_portable -DSK_VECTOR_BYTES=16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # What src/core/cpu.c checks for at each level.
  list(APPEND SKERRY_ISAS avx2 avx512)
  set(haswell -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(SKERRY_FLAGS_avx2 -DSK_USE_AVX2 -DSK_VECTOR_BYTES=32 ${haswell})
  set(SKERRY_FLAGS_avx512 -DSK_USE_AVX512 -DSK_VECTOR_BYTES=64 ${haswell}
    -mavx512bw -mavx512vl -mavx512dq -mavx512vbmi -mavx512vbmi2 -mavx512bitalg -mavx512vpopcntdq)
endif()

# Adds `source`, a path below src/, to the library as `variant`, with the options that follow.
function(skerry_add_variant source variant)
  string(MAKE_C_IDENTIFIER ${source}_${variant} name)
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/variants/${name}.c)
  file(CONFIGURE OUTPUT ${wrapper}
    CONTENT "#include \"${source}\" // NOLINT(bugprone-suspicious-include)\n")
  target_sources(skerry_objects PRIVATE ${wrapper})
  set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

# Adds a source that uses core/lanes.h, for each of the widths of lane that follow.
function(skerry_add_lanes source)
  list(REMOVE_ITEM SKERRY_ISAS avx512)
  foreach(isa ${SKERRY_ISAS})
    foreach(bits ${ARGN})
      skerry_add_variant(${source} ${isa}_${bits} ${SKERRY_FLAGS_${isa}}
        -fno-trapping-math -DSK_ISA=${isa} -DSK_LANE_BITS=${bits})
    endforeach()
  endforeach()
endfunction()

# Adds the kernels of `source` as the sk_module `symbol`, and with wide indices as `symbol`_wide.
function(skerry_add_sized_kernels symbol source)
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/variants/${symbol}_wide.cu)
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "#define SK_WIDE_IDS\n#include \"${source}\"\n")
  skerry_add_kernels(${symbol} ${source})
  skerry_add_kernels(${symbol}_wide ${wrapper})
endfunction()
