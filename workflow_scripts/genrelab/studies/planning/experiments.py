"""Planning of the jobs that assemble data sets, fit forests, select features and predict."""

from typing import NamedTuple, cast

from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.evaluation.protocols import Protocol
from genrelab.evaluation.settings import Family
from genrelab.studies.planning import corpora, extraction
from genrelab.studies.planning.draws import Draw, derive_repeat_seed
from genrelab.studies.planning.plan import PREPROCESSED_SUFFIX, JobSpec, Plan, Wildcards

_TRUE_LABELS, _SHUFFLED_LABELS, _DEFAULT_SIZES = "true", "shuffled", "usual"


class TrainingSource(NamedTuple):
    """A forest's training data: a data set's charts ("symbolic") or its audio ("transcribed")."""

    dataset: str
    training: str
    variant: str


def create_protocol(plan: Plan, dataset: str, protocol: str, family: str, variant: str) -> Protocol:
    config = plan.variants[variant]
    folds = getattr(config.folds, family)
    repeat_limits = plan.get_dataset(dataset).repeats
    max_repeats = (
        repeat_limits.get(cast(Family, family))
        if isinstance(repeat_limits, dict)
        else repeat_limits
    )
    repeats = min(folds.repeats, max_repeats or folds.repeats)
    labels = {"dataset": dataset, "family": family, "protocol": protocol}
    labels["variant"] = plan.find_equivalent_variant(
        variant, lambda candidate: plan.get_sections(candidate, "seed", "folds")
    )
    folds = folds.model_copy(update={"repeats": repeats})
    return Protocol.from_name(protocol, config, folds=folds, labels=labels)


def get_system_protocol(plan: Plan, dataset: str, system: str, protocol: str) -> Protocol:
    system_variant = plan.get_system_variant(system)
    return create_protocol(
        plan, dataset, protocol, system_variant.system.family, system_variant.variant
    )


def get_training_source(plan: Plan, dataset: str, system: str) -> TrainingSource | None:
    """Return the training data of a system's forest, if any: charts, or else the recordings."""
    system_variant = plan.get_system_variant(system)
    if (source_type := system_variant.system.requirements.training_source) is None:
        return None
    if source_type != "own":
        dataset = plan.get_dataset(dataset).charts or dataset
    if source_type == "transfer":
        return TrainingSource(dataset, source_type, system_variant.variant)
    is_symbolic = (
        source_type == "symbolic" and plan.get_dataset_corpus(dataset).content_type == "charts"
    )
    chords = [] if is_symbolic else [CHORD_EXTRACTOR]
    variant = _find_shared_variant(
        plan, dataset, system_variant.variant, ["seed", "forest"], chords
    )
    return TrainingSource(dataset, "symbolic" if is_symbolic else "transcribed", variant)


def get_augmented_track_count(plan: Plan, dataset: str, system: str) -> int:
    """Return how many tracks to augment: none for charts, which all have the same synthesis."""
    are_charts = plan.get_dataset_corpus(dataset).content_type == "charts"
    return (
        0
        if are_charts
        else plan.get_system_variant(system).system.requirements.augmented_track_count
    )


def get_prediction_wildcards(plan: Plan, dataset: str, system: str, protocol: str) -> Wildcards:
    """Name an experiment. Without feature selection, a protocol equals its unbiased variant."""
    if not plan.get_system_variant(system).system.requirements.selection:
        protocol = (
            get_system_protocol(plan, dataset, system, protocol).unbiased_protocol or protocol
        )
    return {"dataset": dataset, "protocol": protocol, "system": system}


def get_subset_wildcards(plan: Plan, dataset: str, system: str, protocol: str) -> list[Wildcards]:
    """Name a system's feature subsets by all that determines them, so that systems share them."""
    _, variant, definition, config = plan.get_system_variant(system)
    if (selection := definition.requirements.selection) is None:
        return []
    extra_sizes = sorted(set(selection.extra_sizes) - set(config.selection.sizes))
    sections = ["seed", "folds", "selection"]
    wildcards = {
        "dataset": dataset,
        "protocol": protocol,
        "family": definition.family,
        "extractors": ",".join(selection.extractors),
        "variant": _find_shared_variant(plan, dataset, variant, sections, selection.extractors),
        "labels": _SHUFFLED_LABELS if definition.shuffle == "labels" else _TRUE_LABELS,
        "sizes": ",".join(map(str, extra_sizes)) or _DEFAULT_SIZES,
    }
    return [wildcards]


def plan_dataset_assembly(plan: Plan, dataset: str) -> JobSpec:
    definition, corpus = plan.get_dataset(dataset), plan.get_dataset_corpus(dataset)
    inputs = {
        "manifest": [{"corpus": definition.corpus}],
        "inspected": [] if corpus.content_type == "charts" else corpora.list_shards(plan, dataset),
    }
    genres = list(definition.genres.items()) if definition.genres else definition.genres
    settings = {
        "genres": genres,
        "keep_copies": corpus.keeps_duplicates,
        "unsearched_members": [
            member
            for member in corpus.list_member_datasets()
            if plan.get_dataset_corpus(member).keeps_duplicates
        ],
    }
    return JobSpec(inputs, settings | plan.config.dump_sections("admission"))


def plan_forest(plan: Plan, dataset: str, training: str, variant: str) -> JobSpec:
    is_symbolic = training != "transcribed"
    preprocessed = variant.endswith(PREPROCESSED_SUFFIX)
    variant = variant.removesuffix(PREPROCESSED_SUFFIX)
    inputs = extraction.get_feature_inputs(
        plan,
        dataset,
        [CHORD_EXTRACTOR],
        variant,
        uses_symbolic_chords=is_symbolic,
        preprocessed=preprocessed,
    )
    config = plan.variants[variant]
    seed = derive_repeat_seed(config.seed, Draw.from_name(dataset).repeat)
    return JobSpec(inputs, config.dump_sections("forest") | {"seed": seed})


def plan_feature_selection(
    plan: Plan,
    dataset: str,
    protocol: str,
    family: str,
    extractors: str,
    variant: str,
    labels: str,
    sizes: str,
) -> JobSpec:
    names, selection = extractors.split(","), plan.variants[variant].selection
    extra_sizes = [] if sizes == _DEFAULT_SIZES else map(int, sizes.split(","))
    protocol_instance = create_protocol(plan, dataset, protocol, family, variant)
    inputs = extraction.get_feature_inputs(
        plan,
        dataset,
        names,
        variant,
        uses_symbolic_chords=False,
        repeats=protocol_instance.folds.repeats,
    )
    settings = {
        "extractors": names,
        "protocol": plan.get_specification(protocol_instance),
        "selection": selection.model_dump(mode="json")
        | {"sizes": sorted({*selection.sizes, *extra_sizes})},
        "shuffled": labels == _SHUFFLED_LABELS,
    }
    return JobSpec(inputs, settings)


def plan_experiment(plan: Plan, dataset: str, protocol: str, system: str) -> JobSpec:
    _, variant, definition, _ = plan.get_system_variant(system)
    extraction.reject_lab_files_for_charts(plan, dataset, system)
    protocol_instance = get_system_protocol(plan, dataset, system, protocol)
    augmented_count = get_augmented_track_count(plan, dataset, system)
    inputs = extraction.get_feature_inputs(
        plan,
        dataset,
        definition.extractors(),
        variant,
        uses_symbolic_chords=definition.requirements.uses_symbolic_chords,
        repeats=protocol_instance.folds.repeats,
        preprocessed=bool(augmented_count),
    )
    # A pair uses the augmented samples of its training dataset.
    training_dataset, *_ = plan.get_dataset_corpus(dataset).list_member_datasets() or [dataset]
    inputs["copies"] = extraction.get_augmented_inputs(
        plan, training_dataset, inputs, "training", augmented_count
    )
    inputs["subsets"] = get_subset_wildcards(plan, dataset, system, protocol)
    settings = {
        "system": plan.get_specification(definition),
        "protocol": plan.get_specification(protocol_instance),
    }
    if (source := get_training_source(plan, dataset, system)) and source.dataset != dataset:
        pairs = [plan.get_dataset(name).genres or {} for name in (source.dataset, dataset)]
        labels = source._asdict() | {"genres": list(zip(*pairs, strict=True))}
        draws: list[Wildcards] = [
            labels | {"dataset": Draw(source.dataset, repeat).name}
            for repeat in range(protocol_instance.folds.repeats)
        ]
        if source.training == "transfer":
            manifests = [{"corpus": plan.get_dataset(draw["dataset"]).corpus} for draw in draws]
            inputs |= {"chart_tracks": draws, "charts": manifests}
        else:
            inputs["forest"] = draws
    return JobSpec(inputs, settings)


def _find_shared_variant(
    plan: Plan, dataset: str, variant: str, sections: list[str], extractors: list[str]
) -> str:
    return plan.find_equivalent_variant(
        variant,
        lambda candidate: (
            plan.get_sections(candidate, *sections),
            extraction.find_equivalent_variant(plan, dataset, extractors, candidate),
        ),
    )
