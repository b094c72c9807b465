# Needs features and labels.
# Makes the splits table, the fits, and the bundles in results/models.


rule splits:
    """List each recording's role in each fit."""
    input:
        plan.inputs(layout.SPLITS),
    output:
        layout.SPLITS,
    log:
        layout.log_of(layout.SPLITS),
    localrule: True
    resources:
        **plan.resources(layout.SPLITS),
    run:
        plan.run(output, log, threads)


rule overlap:
    """Stop if one recording would be on both sides of a split."""
    input:
        plan.inputs(layout.OVERLAP),
    output:
        layout.OVERLAP,
    log:
        layout.log_of(layout.OVERLAP),
    resources:
        **plan.resources(layout.OVERLAP),
    run:
        plan.run(output, log, threads)


rule fit:
    """Fit a model that needs no torch."""
    input:
        plan.inputs(layout.FITTED),
    output:
        directory(layout.FITTED),
    log:
        layout.log_of(layout.FITTED),
    resources:
        **plan.resources(layout.FITTED),
    run:
        plan.run(output, log, threads)


rule train:
    """Train a torch model."""
    input:
        plan.inputs(layout.TRAINED),
    output:
        directory(layout.TRAINED),
    log:
        layout.log_of(layout.TRAINED),
    resources:
        **plan.resources(layout.TRAINED, gpu=True),
    run:
        plan.run(output, log, threads)


rule bundle:
    """Publish the model that is kept."""
    input:
        plan.inputs(layout.BUNDLE),
    output:
        directory(layout.BUNDLE),
    log:
        layout.log_of(layout.BUNDLE),
    localrule: True
    resources:
        **plan.resources(layout.BUNDLE),
    run:
        plan.run(output, log, threads)
