# What every other layer builds on.
file(GLOB sources CONFIGURE_DEPENDS core/*.c)
target_sources(skerry_objects PRIVATE ${sources})
