target_sources(skerry_cli PRIVATE commands.c)
