# Device reports, bandwidth and health checks.
target_sources(skerry_objects PRIVATE
  probe/bandwidth.c probe/check.c probe/devices.c probe/exercise.c probe/payload.c probe/plan.c
  probe/ratings.c probe/report.c probe/transfer.c probe/verdicts.c)
skerry_add_kernels(sk_probe_kernels probe/kernels.cu)
