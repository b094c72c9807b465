# Account, partitions and the form of the GPU request go under `cluster:` in the project's config.yaml.
executor: slurm
jobs: 200
cores: 1024
local-cores: 2
retries: 2 # memory and time double each time
keep-going: true
latency-wait: 60
slurm-status-command: squeue # sacct hangs after scancel, and where a cluster keeps no accounts
slurm-init-seconds-before-status-checks: 2
