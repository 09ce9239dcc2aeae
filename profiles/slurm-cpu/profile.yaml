# SLURM without GPUs. docs/cluster.md says how to name a partition and account.
executor: slurm
jobs: 200
cores: 8 # the most that one job may ask for
local-cores: 2
resources:
  gpu: 0
  slots: 1 # the jobs of a submission run in turn
# Species per submission.
group-components: {sampling: 30, train: 25, train_network: 25, scoring: 30, maps: 5, figures: 100, checksum: 100}
retries: 2 # each with twice the memory and time
latency-wait: 60
# A group's command names every job in it, and can be too long for a command line.
slurm-pass-command-as-script: true
