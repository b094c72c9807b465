"""One module per figure. Each draws the table that is saved beside it, and nothing else."""
