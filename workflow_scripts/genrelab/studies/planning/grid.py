"""The experiments of a study: which can run, which are compared, and which come first."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from genrelab.corpora.scanning import summary
from genrelab.errors import GenrelabError
from genrelab.evaluation.protocols import Protocol
from genrelab.studies.planning.experiments import get_system_protocol
from genrelab.studies.planning.plan import Plan


class Experiment(NamedTuple):
    dataset: str
    system: str
    protocol: str


@cache
def list_experiments(plan: Plan, study: str) -> list[Experiment]:
    """Return the study's experiments that can run."""
    definition = plan.config.studies[study]
    requested = dict.fromkeys(
        Experiment(dataset, system, protocol)
        for block in (definition, *definition.also)
        for dataset in block.datasets
        for system in block.systems
        for protocol in block.protocols
        if dataset not in plan.config.skip
    )
    skip_reasons = {
        experiment: _explain_unusable_protocol(
            plan, experiment.dataset, get_system_protocol(plan, *experiment)
        )
        for experiment in requested
    }
    runnable = [
        experiment
        for experiment in requested
        if not skip_reasons[experiment] and _has_training_source(plan, experiment)
    ]
    if not runnable:
        causes = dict.fromkeys(filter(None, skip_reasons.values()))
        raise GenrelabError(" ".join([f"The study {study} has nothing left to run.", *causes]))
    return runnable


def list_protocols(plan: Plan, study: str) -> dict[str, Protocol]:
    """Return the study's protocols, ordered from lenient to strict."""
    protocols = {
        experiment.protocol: get_system_protocol(plan, *experiment)
        for experiment in list_experiments(plan, study)
    }
    order = {
        name: (not protocol.optimistic, protocol.held_out, protocol.unit == "artist")
        for name, protocol in protocols.items()
    }
    return {name: protocols[name] for name in sorted(protocols, key=order.__getitem__)}


def choose_headline_protocol(plan: Plan, study: str) -> str:
    """Return the protocol to show first: the study's choice, or unbiased cross-validation.

    That is by artist on a user's collection, and elsewhere by track, as in the papers. A user's
    train/test split of the first dataset takes precedence over both.
    """
    protocols, chosen = list_protocols(plan, study), plan.config.studies[study].headline
    experiments = list_experiments(plan, study)
    is_user_collection = all(
        plan.get_dataset_corpus(experiment.dataset).list_local_tracks()
        for experiment in experiments
    )
    if is_user_collection and chosen not in protocols:
        split_protocols = (
            name
            for dataset, _, name in experiments
            if dataset == experiments[0].dataset and protocols[name].uses_predefined_split
        )
        chosen = next(split_protocols, None)
    order = {
        name: (
            name != chosen,
            protocol.optimistic,
            protocol.held_out,
            (protocol.unit == "artist") != is_user_collection,
        )
        for name, protocol in protocols.items()
    }
    return min(protocols, key=order.__getitem__)


def list_paired_comparisons(plan: Plan, study: str) -> list[tuple[str, ...]]:
    """Return (dataset, protocol, system, baseline, family) for each paired comparison."""
    return [
        (
            experiment.dataset,
            experiment.protocol,
            experiment.system,
            baseline,
            plan.get_system_variant(experiment.system).system.family,
        )
        for experiment, baseline in _iter_baselines(plan, study)
        if _has_same_folds(plan, experiment, baseline)
    ]


def explain_unpaired_comparisons(plan: Plan, study: str) -> list[str]:
    """Return the reason for each comparison that cannot be paired."""
    reasons = (
        f"{experiment.system} is not compared with {baseline} under {experiment.protocol}, as "
        "their folds differ. Give them the same `family` and `seed`."
        for experiment, baseline in _iter_baselines(plan, study)
        if not _has_same_folds(plan, experiment, baseline)
    )
    return list(dict.fromkeys(reasons))


def _iter_baselines(plan: Plan, study: str) -> Iterator[tuple[Experiment, str]]:
    """Yield each experiment's baselines, under the same variant if they ran under it."""
    experiments = list_experiments(plan, study)
    for experiment in experiments:
        system_variant = plan.get_system_variant(experiment.system)
        for baseline in system_variant.system.against:
            names = (f"{baseline}@{system_variant.variant}", baseline)
            if available_names := [
                name for name in names if experiment._replace(system=name) in experiments
            ]:
                yield experiment, available_names[0]
        default_experiment = experiment._replace(system=system_variant.name)
        if (
            not system_variant.system.requirements.classifiers
            and default_experiment != experiment
            and default_experiment in experiments
        ):
            yield default_experiment, experiment.system


def _has_same_folds(plan: Plan, experiment: Experiment, baseline: str) -> bool:
    baseline_protocol = get_system_protocol(plan, *experiment._replace(system=baseline))
    return get_system_protocol(plan, *experiment).has_same_folds(baseline_protocol)


@cache
def explain_missing_artists(plan: Plan, dataset: str) -> str:
    """Return why a collection cannot be split by artist, or an empty string."""
    tracks = plan.get_dataset_corpus(dataset).list_local_tracks()
    return (
        summary.explain_insufficient_artists(tracks, plan.config.admission.min_pieces)
        if tracks
        else ""
    )


@cache
def _explain_missing_split(plan: Plan, dataset: str) -> str:
    tracks = plan.get_dataset_corpus(dataset).list_local_tracks()
    has_no_split = tracks and not any(track.split for track in tracks)
    return f"{dataset} has no train and test parts." if has_no_split else ""


def _explain_unusable_protocol(plan: Plan, dataset: str, protocol: Protocol) -> str:
    """Return why a collection's labels rule out `protocol`, or an empty string."""
    if protocol.uses_predefined_split:
        return _explain_missing_split(plan, dataset)
    splits_by_artist = protocol.unit == "artist" and not protocol.held_out
    return explain_missing_artists(plan, dataset) if splits_by_artist else ""


def _has_training_source(plan: Plan, experiment: Experiment) -> bool:
    """Return whether the forest's training data exist. A harmony-only system has no fallback."""
    system = plan.get_system_variant(experiment.system).system
    definition = plan.get_dataset(experiment.dataset)
    if system.requirements.training_source == "transfer":
        return definition.charts not in (None, *plan.config.skip)
    if (
        system.requirements.training_source in (None, "own")
        or plan.get_dataset_corpus(experiment.dataset).content_type == "charts"
    ):
        return True
    if definition.charts is None:
        return not system.requirements.is_harmony_only
    return definition.charts not in plan.config.skip
