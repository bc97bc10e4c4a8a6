file(GLOB sources CONFIGURE_DEPENDS image/*.c)
target_sources(skerry_objects PRIVATE ${sources})
