file(GLOB sources CONFIGURE_DEPENDS table/*.c)
target_sources(skerry_objects PRIVATE ${sources})
set_source_files_properties(table/table.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
