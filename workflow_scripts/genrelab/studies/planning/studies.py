"""Planning of a study's downloads, exported folds and aggregated results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from genrelab.studies.config.validation import DEFAULT_VARIANT
from genrelab.studies.planning import augmentation, corpora, experiments, grid, metadata, training
from genrelab.studies.planning.grid import Experiment
from genrelab.studies.planning.plan import PREPROCESSED_SUFFIX, JobSpec, Plan, Wildcards
from genrelab.studies.planning.repeats import list_prediction_jobs


def list_downloads(plan: Plan, *studies: str) -> list[Wildcards]:
    """Return the wildcards of the downloads that these studies' corpora and extractors need."""
    study_experiments = [
        experiment for study in studies for experiment in grid.list_experiments(plan, study)
    ]
    sources = [
        source
        for name in _list_datasets(plan, study_experiments)
        for source in plan.get_dataset_corpus(name).downloads
    ]
    for shard in _iter_feature_shards(plan, study_experiments):
        extractor = plan.get_extractor(shard["corpus"], shard["extractor"], shard["variant"])
        sources += extractor.get_required_downloads()
    return corpora.list_download_wildcards(
        plan.downloads[name] for name in sorted({source.name for source in sources})
    )


def plan_fold_export(plan: Plan, study: str) -> JobSpec:
    """Plan the export of folds from the data sets alone, so that it can precede predictions."""
    protocols = [
        experiments.get_system_protocol(plan, *experiment)
        for experiment in grid.list_experiments(plan, study)
    ]
    distinct = {tuple(protocol.labels.values()): protocol for protocol in protocols}.values()
    tracks = [
        protocol.labels | {"protocol": plan.get_specification(protocol)} for protocol in distinct
    ]
    return JobSpec({"tracks": tracks}, {})


def plan_results(plan: Plan, study: str) -> JobSpec:
    """Plan the aggregation. Each input has the `keys` that identify it in the report."""
    study_experiments = grid.list_experiments(plan, study)
    datasets = _list_datasets(plan, study_experiments)
    inputs_by_key: dict[str, dict[tuple[str, ...], list[Wildcards]]] = defaultdict(dict)
    for name in datasets:
        inputs_by_key["tracks"][name,] = inputs_by_key["rejected"][name,] = [{"dataset": name}]
    inputs_by_key["locations"] = {
        (wildcards["download"],): [wildcards] for wildcards in list_downloads(plan, study)
    }
    forests: dict[experiments.TrainingSource, str] = {}
    examples: dict[str, str] = {}
    for experiment in study_experiments:
        dataset, system, _ = experiment
        definition = plan.get_system_variant(system).system
        inputs_by_key["predictions"][experiment] = list_prediction_jobs(plan, *experiment)
        optimistic = experiments.get_system_protocol(plan, *experiment).optimistic
        if optimistic and definition.requirements.selection and not definition.shuffle:
            inputs_by_key["selections"].setdefault(
                (dataset,), experiments.get_subset_wildcards(plan, *experiment)
            )
        if definition.requirements.training_source == "transfer":
            continue
        source = experiments.get_training_source(plan, dataset, system)
        if source and (definition.requirements.is_harmony_only or source not in forests):
            forests[source] = system
    if plan.config.studies[study].model:
        explanation_source = training.get_explanation_source(plan, study)
        if all(source.dataset != explanation_source.dataset for source in forests):
            forests[explanation_source] = "model"
    for source, system in forests.items():
        inputs_by_key["forests"][source.dataset, system] = [source._asdict()]
    for shard in _iter_feature_shards(plan, study_experiments):
        dataset, name, variant = shard["dataset"], shard["extractor"], shard["variant"]
        extractor = plan.get_extractor(shard["corpus"], name, variant)
        if plan.get_dataset_corpus(dataset).content_type == "charts":
            inputs_by_key["rendered"][dataset,] = corpora.list_shards(plan, dataset)
        elif extractor.illustration:
            examples.setdefault(extractor.illustration, dataset)
        if extractor.diagnostic_columns and not variant.endswith(PREPROCESSED_SUFFIX):
            method = f"{name}@{variant}".removesuffix(f"@{DEFAULT_VARIANT}")
            inputs_by_key["separations"].setdefault((dataset, method), []).append(shard)
    for wildcards in augmentation.list_robustness_tests(plan, study):
        inputs_by_key["altered"][
            wildcards["dataset"], wildcards["system"], wildcards["protocol"]
        ] = [wildcards]
    for stage, dataset in examples.items():
        inputs_by_key["examples"][stage, dataset] = [{"stage": stage, "dataset": dataset}]
    inputs = {
        input_name: [
            wildcards | {"keys": list(keys)}
            for keys, files in entries.items()
            for wildcards in files
        ]
        for input_name, entries in inputs_by_key.items()
    }
    settings = {
        "merges": [
            [name, *merge]
            for name in datasets
            for merge in plan.get_dataset_corpus(name).list_artist_merges()
        ],
        "pairs": grid.list_paired_comparisons(plan, study),
        "study": metadata.describe_study(plan, study, datasets),
        "settings": metadata.collect_used_settings(plan, study, datasets),
    }
    return JobSpec(inputs, settings)


def _list_training_sources(
    plan: Plan, study_experiments: Iterable[Experiment]
) -> list[experiments.TrainingSource]:
    sources = (
        experiments.get_training_source(plan, dataset, system)
        for dataset, system, _ in study_experiments
    )
    return list(dict.fromkeys(filter(None, sources)))


def _list_datasets(plan: Plan, study_experiments: list[Experiment]) -> list[str]:
    """Return the data sets that are evaluated, and those that train a forest."""
    return list(
        dict.fromkeys(
            dataset
            for dataset, *_ in (
                *study_experiments,
                *_list_training_sources(plan, study_experiments),
            )
        )
    )


def _iter_feature_shards(plan: Plan, study_experiments: list[Experiment]) -> Iterator[Wildcards]:
    """Yield every shard of features or chords that the experiments read, once per data set."""
    protocol_by_system = {
        (dataset, system): protocol for dataset, system, protocol in study_experiments
    }
    jobs = [
        (dataset, experiments.plan_experiment(plan, dataset, protocol, system))
        for (dataset, system), protocol in protocol_by_system.items()
    ]
    jobs += [
        (source.dataset, experiments.plan_forest(plan, *source))
        for source in _list_training_sources(plan, study_experiments)
    ]
    shards = (
        wildcards | {"dataset": dataset}
        for dataset, job in jobs
        for wildcards in job.inputs["extracted"]
    )
    yield from {tuple(wildcards.values()): wildcards for wildcards in shards}.values()
