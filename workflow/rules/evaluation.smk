# Needs the fits.
# Makes the predictions, statistics and analyses in results/studies.


rule score:
    """Score a task's models."""
    input:
        plan.inputs(layout.PREDICTIONS),
    output:
        layout.PREDICTIONS,
        directory(layout.SCORES),
    log:
        layout.log_of(layout.PREDICTIONS),
    resources:
        **plan.resources(layout.PREDICTIONS),
    run:
        plan.run(output, log, threads)


rule analyse:
    """Compute one of a preset's analyses."""
    input:
        plan.inputs(layout.ANALYSIS),
    output:
        layout.ANALYSIS,
    log:
        layout.log_of(layout.ANALYSIS),
    resources:
        **plan.resources(layout.ANALYSIS),
    run:
        plan.run(output, log, threads)


rule study_tables:
    """Gather the scores of a study's tasks."""
    input:
        plan.inputs(layout.STATISTICS),
    output:
        layout.STUDY_TABLES,
    log:
        layout.log_of(layout.STATISTICS),
    localrule: True
    resources:
        **plan.resources(layout.STATISTICS),
    run:
        plan.run(output, log, threads)
