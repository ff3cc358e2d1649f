# Feature extraction and chord transcription. All studies share the outputs.


SHARD_FEATURES = (
    "results/cache/corpora/{corpus}/features/{extractor}/{variant}/{shard}{seeds}.parquet"
)
AUGMENTED_FEATURES = "results/cache/datasets/{dataset}/altered/{sample}-{pieces}/{extractor}/{variant}/{shard}.parquet"


rule extract_features:
    """Extract one feature set, or the chords, from every track of one shard."""
    input:
        unpack(get_audio_inputs),
        locations=get_download_locations(extraction.plan_extraction),
        stamp=get_stamp("extract_features"),
    output:
        SHARD_FEATURES,
    log:
        "results/logs/extract_features/{corpus}/{extractor}/{variant}/{shard}{seeds}.log",
    benchmark:
        "results/benchmarks/extract_features/{corpus}/{extractor}/{variant}/{shard}{seeds}.tsv"
    priority: get_extraction_priority
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.EXTRACTION.estimate_memory_mb),
        runtime=get_resource(resources.EXTRACTION.estimate_minutes),
        gpu=get_gpu_count,
    params:
        settings=get_settings(extraction.plan_extraction),
        code=get_code_hash("extract_features"),
    script:
        "../workflow_scripts/extract_features.py"


rule extract_altered:
    """Extract features from the augmented or perturbed excerpts of one shard of a sample."""
    input:
        tracks=rules.assemble_dataset.output.tracks,
        locations=get_download_locations(augmentation.plan_altered_extraction),
        stamp=get_stamp("extract_altered"),
    output:
        AUGMENTED_FEATURES,
    log:
        "results/logs/extract_altered/{dataset}/{sample}-{pieces}/{extractor}/{variant}/{shard}.log",
    benchmark:
        "results/benchmarks/extract_altered/{dataset}/{sample}-{pieces}/{extractor}/{variant}/{shard}.tsv"
    priority: lambda wildcards: priorities.get_sample_priority(wildcards.sample)
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.AUGMENTATION.estimate_memory_mb),
        runtime=get_resource(resources.AUGMENTATION.estimate_minutes),
        gpu=get_gpu_count,
    params:
        settings=get_settings(augmentation.plan_altered_extraction),
        code=get_code_hash("extract_altered"),
    script:
        "../workflow_scripts/extract_altered.py"


# The extractors in `heard_together` share a job, which decodes and preprocesses each track once.
use rule extract_features as extract_together with:
    input:
        unpack(get_audio_inputs),
        locations=get_download_locations(extraction.plan_extraction),
        stamp=get_stamp("extract_together"),
    output:
        expand(SHARD_FEATURES, extractor=plan.config.heard_together, seeds="", allow_missing=True),
    log:
        "results/logs/extract_together/{corpus}/{variant}/{shard}.log",
    benchmark:
        "results/benchmarks/extract_together/{corpus}/{variant}/{shard}.tsv"
    wildcard_constraints:
        variant=r"default\.conditioned",


use rule extract_altered as extract_altered_together with:
    input:
        tracks=rules.assemble_dataset.output.tracks,
        locations=get_download_locations(augmentation.plan_altered_extraction),
        stamp=get_stamp("extract_altered_together"),
    output:
        expand(AUGMENTED_FEATURES, extractor=plan.config.heard_together, allow_missing=True),
    log:
        "results/logs/extract_altered_together/{dataset}/{sample}-{pieces}/{variant}/{shard}.log",
    benchmark:
        "results/benchmarks/extract_altered_together/{dataset}/{sample}-{pieces}/{variant}/{shard}.tsv"
    wildcard_constraints:
        variant=r"default\.conditioned",


ruleorder: extract_together > extract_features
ruleorder: extract_altered_together > extract_altered


rule look_up_features:
    """Look up features that need no audio, such as a user's table."""
    input:
        tracks=rules.assemble_dataset.output.tracks,
        stamp=get_stamp("look_up_features"),
    output:
        features="results/cache/datasets/{dataset}/features/{extractor}/{variant}.parquet",
    log:
        "results/logs/look_up_features/{dataset}/{extractor}/{variant}.log",
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(2000),
        runtime=get_resource(10),
    params:
        settings=get_settings(extraction.plan_feature_lookup),
        code=get_code_hash("look_up_features"),
    script:
        "../workflow_scripts/look_up_features.py"
