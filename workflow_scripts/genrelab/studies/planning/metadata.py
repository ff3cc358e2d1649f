"""A study's metadata for the report, which infers nothing from names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from genrelab.components.extensions import Extension
from genrelab.components.references import is_built_in, wrap_errors
from genrelab.corpora.scanning.summary import describe_artist_overlap
from genrelab.extractors.custom.validation import validate_and_hash_extension
from genrelab.studies.planning import grid, used_methods
from genrelab.studies.planning.plan import Plan


def describe_study(plan: Plan, study: str, used: list[str]) -> dict[str, Any]:
    definition = plan.config.studies[study]
    named = [name for section in (definition, *definition.also) for name in section.datasets]
    systems = dict.fromkeys(experiment.system for experiment in grid.list_experiments(plan, study))
    leaks = (
        describe_artist_overlap(plan.get_dataset_corpus(name).list_local_tracks() or ())
        for name in used
    )
    warnings = [
        *grid.explain_unpaired_comparisons(plan, study),
        *filter(None, leaks),
        *_list_limit_warnings(plan, study),
        *_list_licence_warnings(plan, study, used),
    ]
    directory = definition.copied_to or f"results/{study}"
    field_names = ("about", "optimistic", "unit", "held_out")
    return {
        "name": study,
        "title": definition.title or study,
        "papers": list(definition.papers),
        "headline": grid.choose_headline_protocol(plan, study),
        "warnings": [*definition.warnings, *warnings],
        "model": definition.model and f"{directory}/model",
        "systems": {
            name: _describe_system(plan, study, name)
            | used_methods.describe_system_method(plan, study, name)
            for name in systems
        },
        "protocols": {
            name: {field_name: getattr(protocol, field_name) for field_name in field_names}
            for name, protocol in grid.list_protocols(plan, study).items()
        },
        "datasets": {
            name: _describe_dataset(plan, name, skipped=name not in used)
            | used_methods.describe_dataset_origin(plan, name)
            | {"developed_on": name in definition.developed_on}
            for name in dict.fromkeys(named + used)
        },
    }


def collect_used_settings(plan: Plan, study: str, datasets: list[str]) -> dict[str, Any]:
    """Return the settings that the study uses, without local paths."""
    experiments = grid.list_experiments(plan, study)
    variants = {plan.get_system_variant(experiment.system).variant for experiment in experiments}
    changes = {
        name: {key: value for key, value in changed.items() if key != "transcriber"}
        for name, changed in plan.config.variants.items()
        if name in variants
    }
    custom = plan.config.extensions
    used = {
        config_key: extension
        for experiment in experiments
        for config_key, extension in _iter_extensions(plan, experiment.system)
    }
    for dataset, _, protocol in experiments:
        corpus = plan.get_dataset(dataset).corpus
        used[f"extensions.corpora.{corpus}"] = custom.corpora.get(corpus)
        used[f"extensions.protocols.{protocol}"] = custom.protocols.get(protocol)
    extensions = {
        config_key: _describe_extension(config_key, extension)
        for config_key, extension in used.items()
        if extension
    }
    sections = used_methods.dump_used_sections(plan, study, datasets)
    return sections | {"variants": changes, "extensions": extensions}


def _list_limit_warnings(plan: Plan, study: str) -> Iterator[str]:
    experiments = grid.list_experiments(plan, study)
    limits = {
        (dataset, plan.get_system_variant(system).system.requirements.max_training_tracks)
        for dataset, system, _ in experiments
    }
    for dataset, max_tracks in sorted(limit for limit in limits if limit[1]):
        if max_tracks and plan.get_dataset_corpus(dataset).size > max_tracks:
            yield (
                f"On {dataset}, the papers' classifiers and forest are trained on at most "
                f"{max_tracks:,} tracks at a time (`training.max_pieces`). "
                "Systems with `parts` are trained on all tracks."
            )


def _list_licence_warnings(plan: Plan, study: str, datasets: list[str]) -> list[str]:
    """Return the licence of each pretrained network of the study that forbids commercial use."""
    variants = (
        (dataset, plan.get_system_variant(system))
        for dataset, system, _ in grid.list_experiments(plan, study)
        if dataset in datasets
    )
    extractors = {
        (plan.get_dataset(dataset).corpus, name, variant.variant)
        for dataset, variant in variants
        for name in variant.system.extractors()
    }
    sources = (
        source
        for extractor in extractors
        for source in plan.get_extractor(*extractor).get_required_downloads()
    )
    return sorted(
        {source.format_licence_notice() for source in sources if source.is_non_commercial}
    )


def _describe_dataset(plan: Plan, name: str, *, skipped: bool) -> dict[str, Any]:
    definition, corpus = plan.get_dataset(name), plan.get_dataset_corpus(name)
    data = used_methods.get_data_label(corpus)
    note = (
        "Your own charts."
        if (corpus.data, corpus.content_type) == ("own", "charts")
        else definition.note
    )
    return {
        "role": definition.role,
        "members": list(definition.members),
        "data": "stand-in" if definition.stand_in and data == "the paper's" else data,
        "note": f"{note} {'' if skipped else grid.explain_missing_artists(plan, name)}".strip(),
        "skipped": skipped,
        "lossless_original": corpus.is_lossless,
        "sources": used_methods.describe_downloads(corpus.downloads),
    }


def _describe_system(plan: Plan, study: str, name: str) -> dict[str, Any]:
    system = plan.get_system_variant(name).system
    stem, _, variant = name.partition("@")
    extended = any(extension for _, extension in _iter_extensions(plan, name)) or not is_built_in(
        system.entry
    )
    return {
        "about": system.about,
        "stem": stem,
        "variant": variant,
        "control": system.is_control(),
        "simulated_vote": vars(system).get("simulated_vote"),
        "shuffled_labels": system.shuffle == "labels",
        "stored": name == plan.config.studies[study].model,
        "own": extended or stem not in plan.shipped_systems,
    }


def _iter_extensions(plan: Plan, name: str) -> Iterator[tuple[str, Extension | None]]:
    """Yield each config key at which a system may use an extension, with its value."""
    _, variant, system, config = plan.get_system_variant(name)
    for extractor in system.extractors():
        yield f"extensions.features.{extractor}", config.extensions.features.get(extractor)
    for classifier in system.requirements.classifiers:
        yield f"extensions.classifiers.{classifier}", config.extensions.classifiers.get(classifier)
    yield f"variants.{variant}.transcriber", config.transcriber


def _describe_extension(config_key: str, custom: Extension) -> dict[str, Any]:
    with wrap_errors(config_key):
        settings = custom.model_dump(mode="json", exclude={"needs", *custom.list_types()})
        return {
            custom.extension_type: Path(custom.target).name,
            **settings,
            "digest": validate_and_hash_extension(custom),
        }
