"""Phrases and sentences that describe the datasets, protocols and systems that were run."""

from collections.abc import Iterator

from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.reporting import glossary
from genrelab.reporting.datasets import (
    GENERATED_DATA,
    LOSSY_DATA,
    ORIGINAL_DATA,
    SUBSTITUTE_DATA,
    ReportedDataset,
)
from genrelab.reporting.formatting import format_list, format_quantity
from genrelab.reporting.results import ResultsIndex

ARTIST_FILTER_SENTENCE = "This is artist-filtered cross-validation."
_ORIGIN_PHRASES = {
    ORIGINAL_DATA: "the paper's data",
    LOSSY_DATA: "a lossy copy of the paper's data",
    SUBSTITUTE_DATA: "a substitute for the paper's data",
    GENERATED_DATA: "generated music",
}


def format_dataset_size(dataset: ReportedDataset) -> str:
    """Return a noun phrase such as "300 tracks in 3 genres"."""
    noun = "track" if dataset.median_seconds else "chord chart"
    count = format_quantity(sum(dataset.genres.values()), noun)
    return f"{count} in {format_quantity(len(dataset.genres), 'genre')}"


def describe_dataset(results: ResultsIndex, dataset: ReportedDataset) -> str:
    """Return a noun phrase with the dataset's size, its corpus and the origin of its data."""
    sources = results.study["datasets"][dataset.name]["sources"]
    # Recordings come from the first download; charts are pooled from several.
    corpus = sources[0]["title"] if sources and dataset.median_seconds else dataset.title
    origin = f", {_ORIGIN_PHRASES[dataset.data]}" if dataset.data in _ORIGIN_PHRASES else ""
    return f"{format_dataset_size(dataset)} ({corpus}{origin})"


def describe_design(
    results: ResultsIndex, dataset: ReportedDataset, system: str, protocol: str
) -> str:
    """Return a noun phrase such as "5 repeats of 5-fold artist-filtered cross-validation"."""
    metadata = results.study["protocols"][protocol]
    predictions = results.get_predictions(dataset, system, protocol)
    if metadata["held_out"]:
        test_set = (
            f"a held-out test set of {format_quantity(predictions['track'].nunique(), 'track')}"
        )
        dataset_metadata = results.study["datasets"][dataset.name]
        if pair := dataset_metadata.get("collections") or dataset_metadata.get("members"):
            return f"{test_set} from “{pair[1]}” after training on “{pair[0]}”"
        return test_set
    fold_count, repeat_count = predictions["fold"].nunique(), predictions["repeat"].nunique()
    repeats = f"{repeat_count} repeats of " if repeat_count > 1 else ""
    artist_filter = "artist-filtered " if metadata["unit"] == "artist" else ""
    return f"{repeats}{fold_count}-fold {artist_filter}cross-validation"


def describe_protocol(results: ResultsIndex, protocol: str) -> str:
    """Describe a protocol as it applied to this study, with the biases that it allows."""
    metadata = results.study["protocols"][protocol]
    if metadata["held_out"]:
        return f"There is one fixed train/test split. {metadata['about']}".strip()
    if metadata["unit"] == "artist":
        return f"{ARTIST_FILTER_SENTENCE} {metadata['about']}".strip()
    details = metadata["about"]
    if metadata["optimistic"]:
        scores = [row for key, row in results.scores.items() if key[2] == protocol]
        if any(row["optimistic"] for row in scores):
            details += " The scores of systems that select features are optimistic, and marked †."
        else:
            details = "It follows the published procedure. No system here selects features."
    sentences = [
        "This is cross-validation without an artist filter, so an artist can leak from the "
        "training folds into the test fold and inflate accuracy.",
        details,
    ]
    return " ".join(sentences).strip()


def describe_feature_set(results: ResultsIndex, name: str) -> str:
    settings = results.study_results.provenance["settings"]
    if name == "embedding" and "embedding" in settings:
        return f"{glossary.FEATURE_SETS[name]} ({settings['embedding']['model']})"
    return glossary.FEATURE_SETS.get(name, f"the feature set “{name}”")


def describe_learner(results: ResultsIndex, system: str) -> str:
    """Return a noun phrase for the system's classifier, or "" if its type is a custom one."""
    metadata = results.study["systems"][system]
    classifiers = [
        glossary.CLASSIFIERS.get(name, f"the classifier “{name}”")
        for name in metadata["classifiers"]
    ]
    return format_list(classifiers) or glossary.SYSTEM_TYPES.get(metadata["type"], "")


def describe_method(results: ResultsIndex, system: str) -> str:
    """Return the sentences that name a system's features, classifier and preprocessing."""
    return " ".join(_iter_method_sentences(results, system))


def _iter_method_sentences(results: ResultsIndex, system: str) -> Iterator[str]:
    metadata = results.study["systems"][system]
    forest_data = glossary.FOREST_TRAINING_DATA.get(metadata["training_source"])
    has_vote = bool(forest_data and metadata["classifiers"])
    features = [
        f"the vote of {glossary.SYSTEM_TYPES['harmony']}"
        if has_vote and name == CHORD_EXTRACTOR
        else describe_feature_set(results, name)
        for name in metadata["features"]
    ]
    learner = describe_learner(results, system) or f"the custom learner {metadata['type']}"
    if features:
        yield f"The system {system} applies {learner} to {format_list(features)}."
    elif metadata["type"] == "imported-predictions":
        yield f"The system {system} was run externally on the same folds."
    else:
        yield f"The system {system} uses {learner}."
    if forest_data:
        yield f"Its forest is trained on {forest_data}."
    if metadata["selects_features"]:
        yield "Its features are selected by the ratio of between-class to within-class scatter."
    if metadata["augmented"]:
        yield (
            "Its audio is trimmed of silence, level-normalised and low-pass filtered, and its "
            "training data is augmented with lossy coding, filtering and noise."
        )
    if metadata["variant"]:
        yield f"It is the variant of {metadata['stem']} with {results.describe_overrides(system)}."
