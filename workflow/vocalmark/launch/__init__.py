"""Running a plan: the only code that knows Snakemake and SLURM."""
