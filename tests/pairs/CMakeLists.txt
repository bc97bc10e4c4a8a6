skerry_trial_suite(pairs)
