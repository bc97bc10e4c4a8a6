target_sources(skerry_objects PRIVATE interop/interop.c)
