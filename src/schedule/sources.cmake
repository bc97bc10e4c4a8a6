# The scheduler.
file(GLOB sources CONFIGURE_DEPENDS schedule/*.c)
target_sources(skerry_objects PRIVATE ${sources})
