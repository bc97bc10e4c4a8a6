# GPU memory and fences for bindings.
target_sources(skerry_objects PRIVATE interop/interop.c interop/release.c)
