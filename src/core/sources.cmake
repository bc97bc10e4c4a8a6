# What every other layer builds on.
target_sources(skerry_objects PRIVATE
  core/array.c core/context.c core/copy.c core/cpu.c core/cut.c core/memory.c core/pool.c core/status.c)
