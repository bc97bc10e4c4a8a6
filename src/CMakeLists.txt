# The library.
add_library(skerry_objects OBJECT)
target_include_directories(skerry_objects PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(skerry_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources gemv/loops.c runs/cpu/words.c shapes/vectors.c sum/host.c)
list(FILTER sources EXCLUDE REGEX "^ops/.*/(vectors|near).c")
target_sources(skerry_objects PRIVATE ${sources})
# Results must round as the kernels' do.
target_compile_options(skerry_objects PRIVATE -ffp-contract=off -fno-math-errno)

# The host's inner loops are compiled for each instruction set.
foreach(isa ${SKERRY_ISAS})
  set(flags ${SKERRY_FLAGS_${isa}})
  skerry_add_variant(runs/cpu/words.c ${isa} ${flags} -DSK_WORD_KERNELS=sk_words_${isa})
  skerry_add_variant(sum/host.c ${isa} ${flags} -DSK_SUM_ON_HOST=sk_sum_${isa})
  list(APPEND flags -ffp-contract=fast)
  if(isa MATCHES avx)
    list(APPEND flags -mfma)
  endif()
  foreach(real float double)
    skerry_add_variant(gemv/loops.c ${real}_${isa} ${flags}
      -DSK_REAL=${real} -DSK_MULTIPLY=sk_multiply_${real}_${isa})
  endforeach()
endforeach()

skerry_add_lanes(ops/distance/near.c 16 32)
skerry_add_lanes(ops/distance/vectors.c 32 64)
skerry_add_lanes(shapes/vectors.c 32)
skerry_add_lanes(ops/pairs/vectors.c 64)
skerry_add_lanes(ops/watershed/vectors.c 32 64)
foreach(bits 32 64)
  skerry_add_variant(ops/watershed/vectors.c wide_${bits} ${SKERRY_FLAGS_portable}
    -DSK_ISA=wide -DSK_LANE_BITS=${bits} -DSK_WIDE_IDS)
endforeach()

# What handles run numbers is compiled with wide ones too: the stages, and each operation's cpu.c.
skerry_add_variant(runs/cpu/words.c wide -DSK_WORD_KERNELS=sk_words_portable_wide -DSK_WIDE_IDS)
list(FILTER sources INCLUDE REGEX
  "^runs/cpu/(choose|image|join|label|measure|prepare|views).c|^ops/.*/cpu.c")
foreach(source ${sources})
  skerry_add_variant(${source} wide -DSK_WIDE_IDS)
endforeach()

skerry_add_kernels(sk_block_kernels blocks/kernels.cu)
skerry_add_kernels(sk_gemv_kernels gemv/kernels.cu)
skerry_add_kernels(sk_probe_kernels probe/kernels.cu)
skerry_add_kernels(sk_sum_kernels sum/kernels.cu)
skerry_add_sized_kernels(sk_device_kernels device/kernels.cu)
skerry_add_sized_kernels(sk_runs_kernels runs/cuda/kernels.cu)
skerry_add_sized_kernels(sk_select_kernels select/kernels.cu)
skerry_add_sized_kernels(sk_shapes_kernels shapes/kernels.cu)
file(GLOB operations CONFIGURE_DEPENDS ops/*/kernels.cu)
foreach(path ${operations})
  string(REGEX MATCH "ops/([^/]*)/kernels.cu$" source ${path})
  skerry_add_sized_kernels(sk_${CMAKE_MATCH_1}_kernels ${source})
endforeach()

add_library(skerry SHARED $<TARGET_OBJECTS:skerry_objects>)
# Before 1.0, a minor version may change the ABI.
set_target_properties(skerry PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The static library is one object, so that its internal symbols can be made local too.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/skerry.o)
add_custom_command(OUTPUT ${whole} DEPENDS skerry_objects $<TARGET_OBJECTS:skerry_objects>
  COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:skerry_objects> -o ${whole}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole}
  COMMAND_EXPAND_LISTS COMMENT "Joining the static library's objects")
add_library(skerry_static STATIC ${whole})
set_target_properties(skerry_static PROPERTIES
  OUTPUT_NAME skerry LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(library skerry skerry_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
endforeach()
