# Needs the media and annotations.
# Makes 16 kHz audio, segments, vocalizations and the tables in results/corpora.


rule decode:
    """Decode a batch of recordings to 16 kHz mono."""
    input:
        plan.inputs(layout.DECODED),
    output:
        layout.DECODED,
    log:
        layout.log_of(layout.DECODED),
    resources:
        **plan.resources(layout.DECODED),
    run:
        plan.run(output, log, threads)


rule segment:
    """Segment what no annotation covers."""
    input:
        plan.inputs(layout.AUTOMATIC),
    output:
        layout.AUTOMATIC,
    log:
        layout.log_of(layout.AUTOMATIC),
    resources:
        **plan.resources(layout.AUTOMATIC, gpu=True),
    run:
        plan.run(output, log, threads)


rule review:
    """Write the automatic segments out for people to correct."""
    input:
        plan.inputs(layout.REVIEW),
    output:
        layout.REVIEW,
    log:
        layout.log_of(layout.REVIEW),
    resources:
        **plan.resources(layout.REVIEW),
    run:
        plan.run(output, log, threads)


rule cut:
    """Join a batch to its segments, and cut the child's vocalizations."""
    input:
        plan.inputs(layout.CUT),
    output:
        layout.CUT,
    log:
        layout.log_of(layout.CUT),
    resources:
        **plan.resources(layout.CUT),
    run:
        plan.run(output, log, threads)


rule survey:
    """Measure a batch's backgrounds and quality, and take its sound prints."""
    input:
        plan.inputs(layout.SURVEYED),
    output:
        layout.SURVEYED,
    log:
        layout.log_of(layout.SURVEYED),
    resources:
        **plan.resources(layout.SURVEYED),
    run:
        plan.run(output, log, threads)


rule corpus_tables:
    """Gather a corpus's batches, and measure its conversations."""
    input:
        plan.inputs(layout.RECORDINGS),
    output:
        layout.RECORDINGS,
        layout.SEGMENTS,
        layout.VOCALIZATIONS,
        layout.MEASURES,
    log:
        layout.log_of(layout.RECORDINGS),
    resources:
        **plan.resources(layout.RECORDINGS),
    run:
        plan.run(output, log, threads)
