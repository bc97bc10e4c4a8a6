target_sources(skerry_cli PRIVATE
  budget.c clashes.c colours.c commands.c compute.c console.c decimal.c inputs.c interpret.c job.c
  job_read.c job_write.c otsu.c outputs.c pipeline.c preview.c progress.c results.c run.c settings.c
  slab.c staging.c streaming.c surprises.c table.c table_file.c values.c)
