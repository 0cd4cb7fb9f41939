"""Many runs: `run_samples` plays one setting in memory, and `sweep` a study into a folder.

Terms that these modules share:

- A *setting* is one value for each of the model's parameters. Its *key* is a digest of them.
- A *sample* is one run of a setting, numbered from 0.
- A *recipe* is all that a worker needs to play any sample of one setting.
- A *batch* is the results of several samples, which a worker returns together.
- A *store* is a sweep's folder. Its *manifest* describes the study, and each *part* is a Parquet
  file of runs.
"""
