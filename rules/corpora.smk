# From a downloaded, generated or local corpus to shards of validated recordings.


rule download_source:
    """Fetch, verify and unpack one download, or locate it in the mirror."""
    input:
        stamp=get_stamp("download_source"),
    output:
        location="results/cache/locations/{download}.json",
    log:
        "results/logs/download_source/{download}.log",
    priority: priorities.DOWNLOAD
    localrule: True
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(500),
        runtime=get_resource(240),
    params:
        settings=get_download_settings,
        download=plan.config.download,  # Snakemake does not compare such objects.
        directory=lambda wildcards: get_results_directory() / "downloads",
        code=get_code_hash("download_source"),
    script:
        "../workflow_scripts/download_source.py"


rule list_corpus:
    """List the genre, artist and split of every track, and generate a synthetic corpus."""
    input:
        locations=get_download_locations(corpora.plan_corpus_listing),
        stamp=get_stamp("list_corpus"),
    output:
        manifest="results/cache/corpora/{corpus}/manifest.parquet",
        generated=directory("results/cache/corpora/{corpus}/generated"),
    log:
        "results/logs/list_corpus/{corpus}.log",
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(1000),
        runtime=get_resource(20),
    params:
        settings=get_settings(corpora.plan_corpus_listing),
        code=get_code_hash("list_corpus"),
    script:
        "../workflow_scripts/list_corpus.py"


rule list_shard:
    """List the files of one shard of a local corpus, again whenever one of them changes."""
    input:
        stamp=get_stamp("list_shard"),
    output:
        tracks="results/cache/corpora/{corpus}/listings/{shard}.parquet",
    log:
        "results/logs/list_shard/{corpus}/{shard}.log",
    priority: priorities.BLOCKING
    localrule: True
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(1000),
        runtime=get_resource(5),
    params:
        settings=get_settings(corpora.plan_shard_listing),
        code=get_code_hash("list_shard"),
    script:
        "../workflow_scripts/list_shard.py"


rule synthesise_charts:
    """Arrange every chart of one shard, and render it to temporary audio."""
    input:
        manifest=rules.list_corpus.output.manifest,
        stamp=get_stamp("synthesise_charts", temporary="audio"),
    output:
        tracks="results/cache/corpora/{corpus}/synthesised/{shard}.parquet",
        audio=temp(directory("results/cache/corpora/{corpus}/synthesised/{shard}")),
        midi=directory("results/cache/corpora/{corpus}/midi/{shard}"),
    log:
        "results/logs/synthesise_charts/{corpus}/{shard}.log",
    benchmark:
        "results/benchmarks/synthesise_charts/{corpus}/{shard}.tsv"
    priority: priorities.SYNTHESIS
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.SYNTHESIS.estimate_memory_mb),
        runtime=get_resource(resources.SYNTHESIS.estimate_minutes),
    params:
        settings=get_settings(corpora.plan_chart_synthesis),
        code=get_code_hash("synthesise_charts"),
    script:
        "../workflow_scripts/synthesise_charts.py"


rule render_midi:
    """Render the MIDI files of one shard, generated or the user's."""
    input:
        unpack(get_rendering_inputs),
        stamp=get_stamp("render_midi"),
    output:
        tracks="results/cache/corpora/{corpus}/audio/{shard}.parquet",
        audio=directory("results/cache/corpora/{corpus}/audio/{shard}"),
    log:
        "results/logs/render_midi/{corpus}/{shard}.log",
    benchmark:
        "results/benchmarks/render_midi/{corpus}/{shard}.tsv"
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.RENDERING.estimate_memory_mb),
        runtime=get_resource(resources.RENDERING.estimate_minutes),
    params:
        settings=get_settings(corpora.plan_rendering),
        code=get_code_hash("render_midi"),
    script:
        "../workflow_scripts/render_midi.py"


rule inspect_recordings:
    """Decode every track in one shard, to reject it or to measure and fingerprint it."""
    input:
        unpack(get_inspection_inputs),
        stamp=get_stamp("inspect_recordings"),
    output:
        tracks="results/cache/corpora/{corpus}/tracks/{shard}.parquet",
    log:
        "results/logs/inspect_recordings/{corpus}/{shard}.log",
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.INSPECTION.estimate_memory_mb),
        runtime=get_resource(resources.INSPECTION.estimate_minutes),
    params:
        settings=get_settings(corpora.plan_inspection),
        code=get_code_hash("inspect_recordings"),
    script:
        "../workflow_scripts/inspect_recordings.py"
