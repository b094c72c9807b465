# From media and annotations to 16 kHz sound, segments and the tables of results/corpora.
# Planning has read the sheet and the annotations, to check them. Each job has its own rows in its spec.


rule decode:
    """Decode a batch of recordings to 16 kHz mono."""
    input:
        media=plan.media,
        corpus=made_by("synthesise", "fetch"),
    output:
        directory(cached("decode")),
    log:
        log_of("decode"),
    resources:
        **plan.resources(),
    run:
        plan.run(wildcards, log, threads)


rule segment:
    """Segment what no annotation covers."""
    input:
        sound=made_by("decode"),
        trained=made_by("train", "fit"),
        encoders=made_by("download"),
    output:
        directory(cached("segment")),
    log:
        log_of("segment"),
    resources:
        **plan.resources(),
    run:
        plan.run(wildcards, log, threads)


rule review:
    """Write the automatic segments out for people to correct, with questions to answer."""
    input:
        automatic=made_by("segment"),
        marker=made_by("withdraw"),
    output:
        "results/{result}",
    log:
        "results/logs/review/{result}.log",
    wildcard_constraints:
        result=r"corpora/[^/]+/review\.csv",
    resources:
        **plan.resources(),
    params:
        key=plan.key,
    run:
        plan.run(wildcards, log, threads)


rule cut:
    """Join a batch to its segments, and cut the child's vocalizations."""
    input:
        sound=made_by("decode"),
        automatic=made_by("segment"),
    output:
        directory(cached("cut")),
    log:
        log_of("cut"),
    resources:
        **plan.resources(),
    run:
        plan.run(wildcards, log, threads)


rule survey:
    """Measure a batch's backgrounds and quality, and take its sound prints."""
    input:
        sound=made_by("decode"),
        cuts=made_by("cut"),
    output:
        directory(cached("survey")),
    log:
        log_of("survey"),
    resources:
        **plan.resources(),
    run:
        plan.run(wildcards, log, threads)


rule segment_tables:
    """Gather a corpus's segments."""
    input:
        cuts=made_by("cut"),
    output:
        directory(cached("segment_tables")),
    log:
        log_of("segment_tables"),
    resources:
        **plan.resources(),
    run:
        plan.run(wildcards, log, threads)


rule corpus_tables:
    """List a corpus's recordings, and measure their conversations."""
    input:
        cuts=made_by("cut"),
        surveys=made_by("survey"),
    output:
        directory(cached("corpus_tables")),
    log:
        log_of("corpus_tables"),
    resources:
        **plan.resources(),
    run:
        plan.run(wildcards, log, threads)
