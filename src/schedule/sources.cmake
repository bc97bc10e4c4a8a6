target_sources(skerry_objects PRIVATE schedule/placement.c schedule/staging.c)
