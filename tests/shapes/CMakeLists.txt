skerry_trial_suite(rows)
