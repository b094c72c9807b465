# Needs a network, so it runs where Snakemake does.
# Makes the corpora that users do not bring, and fetches encoders.


checkpoint source:
    """Synthesise or download a corpus. Its sheet decides the other jobs."""
    input:
        plan.inputs(layout.SOURCE),
    output:
        directory(layout.SOURCE),
    log:
        layout.log_of(layout.SOURCE),
    retries: 0
    localrule: True
    run:
        plan.run(output, log, threads)


rule download:
    """Fetch an encoder into the Hugging Face cache, and record its revision."""
    input:
        plan.inputs(layout.ENCODER),
    output:
        layout.ENCODER,
    log:
        layout.log_of(layout.ENCODER),
    retries: 0
    localrule: True
    run:
        plan.run(output, log, threads)
