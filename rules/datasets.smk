# From corpora to labelled data sets and their folds.


rule assemble_dataset:
    """Label a data set's tracks with genres, artists and duplicates, and list the rejected ones."""
    input:
        unpack(get_assembly_inputs),
        stamp=get_stamp("assemble_dataset"),
    output:
        tracks="results/cache/datasets/{dataset}/tracks.parquet",
        rejected="results/cache/datasets/{dataset}/rejected.parquet",
    log:
        "results/logs/assemble_dataset/{dataset}.log",
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.ASSEMBLY.estimate_memory_mb),
        runtime=get_resource(resources.ASSEMBLY.estimate_minutes),
    params:
        settings=get_settings(experiments.plan_dataset_assembly),
        code=get_code_hash("assemble_dataset"),
    script:
        "../workflow_scripts/assemble_dataset.py"


rule export_folds:
    """Export the folds of a study, for systems that run elsewhere."""
    input:
        tracks=get_study_tracks,
        stamp=get_stamp("export_folds"),
    output:
        folds="results/{study}/folds.csv",
    log:
        "results/logs/export_folds/{study}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.GATHERING.estimate_memory_mb),
        runtime=get_resource(resources.GATHERING.estimate_minutes),
    params:
        settings=get_settings(studies.plan_fold_export),
        code=get_code_hash("export_folds"),
    script:
        "../workflow_scripts/export_folds.py"
