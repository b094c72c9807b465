# Needs every table.
# Makes the provenance record, the report and its figures.


rule provenance:
    """Record the config, the versions and the inputs' checksums."""
    input:
        plan.inputs(layout.PROVENANCE),
    output:
        layout.PROVENANCE,
    log:
        layout.log_of(layout.PROVENANCE),
    localrule: True
    resources:
        **plan.resources(layout.PROVENANCE),
    run:
        plan.run(output, log, threads)


rule report:
    """Write the report, and the lab's own page."""
    input:
        plan.inputs(layout.REPORT),
    output:
        layout.REPORT,
        layout.LAB_PAGE,
        directory(layout.FIGURES),
    log:
        layout.log_of(layout.REPORT),
    resources:
        **plan.resources(layout.REPORT),
    run:
        plan.run(output, log, threads)
