target_sources(skerry_cli PRIVATE
  budget.c colours.c commands.c compute.c console.c decimal.c inputs.c interpret.c job.c otsu.c outputs.c
  pipeline.c preview.c progress.c results.c run.c settings.c slabs.c staging.c surprises.c table.c
  table_file.c)
