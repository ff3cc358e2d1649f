# From a data set to out-of-fold predictions, and to a stored model.


rule grow_forest:
    """Fit a harmony forest to a complete data set, and export its rules as Prolog and text."""
    input:
        unpack(get_feature_inputs(experiments.plan_forest)),
        tracks=rules.assemble_dataset.output.tracks,
        stamp=get_stamp("grow_forest"),
    output:
        forest=directory("results/cache/datasets/{dataset}/forests/{training}/{variant}"),
    log:
        "results/logs/grow_forest/{dataset}/{training}/{variant}.log",
    benchmark:
        "results/benchmarks/grow_forest/{dataset}/{training}/{variant}.tsv"
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.FOREST.estimate_memory_mb),
        runtime=get_resource(resources.FOREST.estimate_minutes),
    params:
        settings=get_settings(experiments.plan_forest),
        code=get_code_hash("grow_forest"),
    script:
        "../workflow_scripts/grow_forest.py"


rule select_features:
    """Select feature subsets of every size, for every training set of a protocol."""
    input:
        unpack(get_feature_inputs(experiments.plan_feature_selection)),
        tracks=rules.assemble_dataset.output.tracks,
        stamp=get_stamp("select_features"),
    output:
        subsets="results/cache/datasets/{dataset}/subsets/{protocol}/{family}/{extractors}/{variant}/{labels}-{sizes}.parquet",
    log:
        "results/logs/select_features/{dataset}/{protocol}/{family}/{extractors}/{variant}/{labels}-{sizes}.log",
    benchmark:
        "results/benchmarks/select_features/{dataset}/{protocol}/{family}/{extractors}/{variant}/{labels}-{sizes}.tsv"
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.SELECTION.estimate_memory_mb),
        runtime=get_resource(resources.SELECTION.estimate_minutes),
    params:
        settings=get_settings(experiments.plan_feature_selection),
        code=get_code_hash("select_features"),
    script:
        "../workflow_scripts/select_features.py"


rule cross_validate:
    """Compute the out-of-fold predictions of one system under one protocol, or one repeat."""
    input:
        unpack(get_feature_inputs(repeats.plan_cross_validation)),
        unpack(get_training_inputs(repeats.plan_cross_validation)),
        tracks=rules.assemble_dataset.output.tracks,
        subsets=get_subsets,
        stamp=get_stamp("cross_validate"),
    output:
        predictions="results/cache/datasets/{dataset}/predictions/{protocol}/{system}{repeat}.parquet",
    log:
        "results/logs/cross_validate/{dataset}/{protocol}/{system}{repeat}.log",
    benchmark:
        "results/benchmarks/cross_validate/{dataset}/{protocol}/{system}{repeat}.tsv"
    wildcard_constraints:
        repeat=r"(/repeat-\d+)?",
    priority: get_cross_validation_priority
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.LEARNING.estimate_memory_mb),
        runtime=get_resource(resources.LEARNING.estimate_minutes),
    params:
        settings=get_settings(repeats.plan_cross_validation),
        code=get_code_hash("cross_validate"),
    script:
        "../workflow_scripts/cross_validate.py"


rule cross_validate_altered:
    """Predict perturbed excerpts of a sample of tracks, each in the fold of its track."""
    input:
        unpack(get_feature_inputs(augmentation.plan_robustness_test)),
        unpack(get_training_inputs(augmentation.plan_robustness_test)),
        tracks=rules.assemble_dataset.output.tracks,
        subsets=get_subsets,
        altered=get_perturbed_features,
        stamp=get_stamp("cross_validate_altered"),
    output:
        predictions="results/cache/datasets/{dataset}/altered/predictions-{pieces}/{protocol}/{system}.parquet",
    log:
        "results/logs/cross_validate_altered/{dataset}/{pieces}/{protocol}/{system}.log",
    benchmark:
        "results/benchmarks/cross_validate_altered/{dataset}/{pieces}/{protocol}/{system}.tsv"
    priority: priorities.SLOW_LEARNING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.LEARNING.estimate_memory_mb),
        runtime=get_resource(resources.LEARNING.estimate_minutes),
    params:
        settings=get_settings(augmentation.plan_robustness_test),
        code=get_code_hash("cross_validate"),
    script:
        "../workflow_scripts/cross_validate.py"


rule train_model:
    """Train the model for `genrelab classify` on a complete data set."""
    input:
        unpack(get_feature_inputs(training.plan_model_training)),
        unpack(get_training_inputs(training.plan_model_training)),
        unpack(get_model_inputs),
        locations=get_download_locations(training.plan_model_training),
        stamp=get_stamp("train_model"),
    output:
        model=directory("results/cache/folders/{study}/model"),
    log:
        "results/logs/train_model/{study}.log",
    benchmark:
        "results/benchmarks/train_model/{study}.tsv"
    priority: priorities.SLOW_LEARNING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.LEARNING.estimate_memory_mb),
        runtime=get_resource(resources.LEARNING.estimate_minutes),
    params:
        settings=get_settings(training.plan_model_training),
        code=get_code_hash("train_model"),
    script:
        "../workflow_scripts/train_model.py"
