# Needs cut recordings, and no label.
# Makes the features that all studies share, and the tables in results/features.


rule extract:
    """Compute one acoustic feature set for a batch."""
    input:
        plan.inputs(layout.EXTRACTED),
    output:
        directory(layout.EXTRACTED),
    log:
        layout.log_of(layout.EXTRACTED),
    resources:
        **plan.resources(layout.EXTRACTED),
    run:
        plan.run(output, log, threads)


rule encode:
    """Run a frozen encoder over a batch."""
    input:
        plan.inputs(layout.ENCODED),
    output:
        directory(layout.ENCODED),
    log:
        layout.log_of(layout.ENCODED),
    resources:
        **plan.resources(layout.ENCODED, gpu=True),
    run:
        plan.run(output, log, threads)


rule feature_table:
    """Gather a feature set's batches into one table."""
    input:
        plan.inputs(layout.FEATURES),
    output:
        layout.FEATURES,
    log:
        layout.log_of(layout.FEATURES),
    resources:
        **plan.resources(layout.FEATURES),
    run:
        plan.run(output, log, threads)
