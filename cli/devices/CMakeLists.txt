# The commands that report on devices and schedule work.
target_sources(skerry_cli PRIVATE
  bandwidth.c bandwidth_test.c chart.c check.c commands.c device_query.c devices.c output.c plot.c
  sample.c sum.c tasks.c scheduling.c)
