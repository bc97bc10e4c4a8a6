# The commands that report on devices and schedule work.
file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(skerry_cli PRIVATE ${sources})
