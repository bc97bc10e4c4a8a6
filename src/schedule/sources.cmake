# The scheduler.
target_sources(skerry_objects PRIVATE
  schedule/assign.c schedule/claim.c schedule/cost.c schedule/lane.c schedule/lanes.c
  schedule/pieces.c schedule/placement.c schedule/schedule.c schedule/staging.c schedule/tasks.c schedule/timeline.c
  schedule/trace.c
  label/effort.c label/spread.c)
