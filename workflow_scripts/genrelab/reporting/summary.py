"""The summary at the top of the report."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from genrelab.reporting import descriptions, verdicts
from genrelab.reporting.claims import GAIN, Claim
from genrelab.reporting.datasets import USER_DATA, ReportedDataset
from genrelab.reporting.formatting import (
    OPTIMISTIC,
    format_list,
    format_p_relation,
    format_percent,
    format_points,
    format_published_percent,
    format_quantity,
)
from genrelab.reporting.results import ResultRow, ResultsIndex
from genrelab.reporting.sensitivity import VariantComparisons
from genrelab.reporting.tabular.genres import build_genre_rows, find_mislabelled_tracks

ARTIST_EFFECT_POINTS = 10
"""Approximate inflation of the combined system's GTZAN accuracy by artist overlap, in percentage
points. A test checks it against the reference results."""
_MAX_WEAK_GENRES = 3
_MAX_USER_COMPARISONS = 3
_EFFECT_PHRASES = {
    verdicts.HELPS: "helps",
    verdicts.HURTS: "hurts",
    verdicts.NO_GAIN: "gives no clear gain",
}
_COMPARISON_PHRASES = {
    verdicts.HELPS: "is more accurate than",
    verdicts.HURTS: "is less accurate than",
    verdicts.NO_GAIN: "does not differ significantly from",
}


class Link(NamedTuple):
    text: str
    anchor: str


class SummaryItem(NamedTuple):
    sentence: str
    details: Sequence[str] = ()
    links: Sequence[Link] = ()


def summarise_study(
    results: ResultsIndex, claims: Sequence[Claim], variant_comparisons: VariantComparisons
) -> list[SummaryItem]:
    """Summarise the user's comparisons, then their datasets, the main gains or all accuracies."""
    user_items = [
        _summarise_accuracy(results, dataset)
        for dataset in results.scored_datasets
        if results.is_user_dataset(dataset)
    ]
    gain_items = [
        *(_summarise_main_claim(results, claim) for claim in claims if _is_main_claim(claim)),
        *(_summarise_variants(results, key, rows) for key, rows in variant_comparisons.items()),
    ]
    items = (
        user_items
        or gain_items
        or [_summarise_accuracy(results, dataset) for dataset in results.scored_datasets]
    )
    return [*list(_summarise_user_comparisons(results))[:_MAX_USER_COMPARISONS], *items]


def _summarise_user_comparisons(results: ResultsIndex) -> Iterator[SummaryItem]:
    """Yield the comparisons of custom systems, and of the model in a study without papers."""
    roles = ("own",) if results.study["papers"] else ("own", "stored")
    systems = results.study["systems"]
    for dataset in results.scored_datasets:
        protocol = results.get_verdict_protocol(dataset)
        for pair in results.list_compared_pairs(dataset):
            comparison = results.get_comparison(dataset, *pair, protocol)
            if comparison and any(systems[name][role] for name in pair for role in roles):
                yield _summarise_comparison(results, dataset, comparison)


def _format_difference(comparison: ResultRow) -> str:
    return (
        f"{format_points(comparison['difference'])} percentage points (95% interval "
        f"{format_points(comparison['ci_low'])} to {format_points(comparison['ci_high'])})"
    )


def _summarise_comparison(
    results: ResultsIndex, dataset: ReportedDataset, comparison: ResultRow
) -> SummaryItem:
    system, baseline, protocol = (comparison[key] for key in ("system", "baseline", "protocol"))
    effect = verdicts.classify_effect(comparison["ci_low"], comparison["ci_high"])
    sentence = (
        f"On “{dataset.title}”, {system} {_COMPARISON_PHRASES[effect]} {baseline}: the "
        f"difference in accuracy is {_format_difference(comparison)}."
    )
    scores = [results.scores[dataset.name, name, protocol] for name in (system, baseline)]
    accuracies = format_list(
        [f"{format_percent(score['accuracy'])}% for {score['system']}" for score in scores]
    )
    details = [
        f"With {descriptions.describe_design(results, dataset, system, protocol)}, accuracy is "
        f"{accuracies} (n = {comparison['n']:,}; {format_p_relation(comparison['difference_p'])} "
        "before correction for multiple comparisons).",
        OPTIMISTIC.removeprefix("† ") if comparison["optimistic"] else "",
    ]
    return SummaryItem(sentence, list(filter(None, details)))


def _summarise_accuracy(results: ResultsIndex, dataset: ReportedDataset) -> SummaryItem:
    score = results.get_primary_score(dataset)
    system, protocol = score["system"], score["protocol"]
    design = descriptions.describe_design(results, dataset, system, protocol)
    is_stored = results.study["systems"][system]["stored"]
    sentence = (
        f"{'The model' if is_stored else f'The system {system}'} has an accuracy of "
        f"{format_percent(score['accuracy'])}% on {format_quantity(score['n'], 'track')} of "
        f"“{dataset.title}” (95% interval {format_percent(score['ci_low'])} to "
        f"{format_percent(score['ci_high'])}%)."
    )
    details = [
        f"There are {len(dataset.genres)} genres, and the majority baseline (always predicting "
        f"the largest genre) is {format_percent(score['majority'])}%.",
        f"Accuracy was measured with {design} (protocol {protocol}).",
        OPTIMISTIC.removeprefix("† ") if score["optimistic"] else "",
        _describe_seeds(score, "accuracy", "%", format_percent),
        *_describe_artist_overlap(results, dataset, score),
    ]
    links: list[Link] = []
    if results.is_user_dataset(dataset):
        details.append(_describe_weak_genres(results, dataset))
        links += _link_track_lists(results, dataset)
    details.append(dataset.note)
    return SummaryItem(sentence, list(filter(None, details)), links)


def _describe_seeds(
    row: ResultRow, quantity: str, unit: str, formatter: Callable[[float], str]
) -> str:
    if row["seeds"] == 1:
        return f"The {quantity} is from one seed, so the interval omits variation between seeds."
    low, high = formatter(row["seed_low"]), formatter(row["seed_high"])
    if low == high:
        return f"Each of the {row['seeds']} seeds gave the same {quantity}."
    return (
        f"The {quantity} and its interval cover {row['seeds']} seeds, whose results range from "
        f"{low} to {high}{unit}."
    )


def _describe_artist_overlap(
    results: ResultsIndex, dataset: ReportedDataset, score: ResultRow
) -> Iterator[str]:
    """Yield a warning for each way in which an artist may be in both training and test sets."""
    protocol = results.study["protocols"][score["protocol"]]
    unknown_artist_count = results.study["datasets"][dataset.name]["without_artist"]
    if score.get("unseen_n", score["n"]) < score["n"]:
        # Without artist labels, the overlap may come from albums or excerpts instead.
        overlap = "an artist, album or recording" if unknown_artist_count else "an artist"
        seen_count = score["n"] - score["unseen_n"]
        sentence = f"Of the test tracks, {seen_count:.0f} share {overlap} with the training set."
        if score["unseen_n"]:
            sentence += (
                f" On the other {score['unseen_n']:.0f}, accuracy is "
                f"{format_percent(score['unseen_accuracy'])}% "
                f"({format_percent(score['unseen_ci_low'])} to "
                f"{format_percent(score['unseen_ci_high'])}%)."
            )
        yield sentence
    separates_artists = protocol["unit"] == "artist" or protocol["held_out"]
    if dataset.data == USER_DATA and (unknown_artist_count or not separates_artists):
        cause = (
            f"The artist of {format_quantity(unknown_artist_count, 'track')} is unknown"
            if unknown_artist_count
            else "The protocol has no artist filter"
        )
        yield (
            f"{cause}, so artists can leak from training into testing, and accuracy on new "
            "artists may be lower. On GTZAN, this leakage inflates the accuracy of the combined "
            f"system by about {ARTIST_EFFECT_POINTS} percentage points."
        )


def _describe_weak_genres(results: ResultsIndex, dataset: ReportedDataset) -> str:
    rows = [row for row in build_genre_rows(results, dataset) if row["recall"] < 1]
    phrases = [
        f"{row['genre']} ({format_percent(row['recall'])}%, most often confused with "
        f"{row['taken_for']})"
        for row in rows[:_MAX_WEAK_GENRES]
    ]
    return f"Recall is lowest for {format_list(phrases)}." if phrases else ""


def _link_track_lists(results: ResultsIndex, dataset: ReportedDataset) -> Iterator[Link]:
    if count := len(find_mislabelled_tracks(results, dataset)):
        yield Link(f"{format_quantity(count, 'track')} may be mislabelled.", "tables/mislabelled")
    rejected = results.study_results.rejected
    if count := rejected.loc[rejected["dataset"] == dataset.name, "file"].nunique():
        verb = "was" if count == 1 else "were"
        yield Link(f"{format_quantity(count, 'file')} {verb} excluded.", "rejected")


def _is_main_claim(claim: Claim) -> bool:
    paper = claim.dataset.paper
    if claim.kind != GAIN or claim.reproduced is None or paper is None or paper.main is None:
        return False
    return (claim.system, claim.baseline) == (paper.main.system, paper.main.baseline)


def _summarise_main_claim(results: ResultsIndex, claim: Claim) -> SummaryItem:
    dataset, paper = claim.dataset, claim.dataset.paper
    comparison = results.get_comparison(dataset, claim.system, claim.baseline, claim.protocol)
    assert paper and paper.main and comparison and claim.published is not None
    sentence = (
        f"On {descriptions.describe_dataset(results, dataset)}, with "
        f"{descriptions.describe_design(results, dataset, claim.system, claim.protocol)}, "
        f"{paper.main.idea} {_EFFECT_PHRASES[claim.effect]}: accuracy changes by "
        f"{_format_difference(comparison)}."
    )
    details = [
        f"{paper.citation} report +{format_published_percent(claim.published)} points on "
        f"{dataset.published.title}. The verdict on that claim is “{claim.verdict}”.",
        f"The tables list this result under the data set {dataset.name} and the protocol "
        f"{claim.protocol}.",
        claim.remark,
        _describe_seeds(comparison, "change", " points", format_points),
    ]
    return SummaryItem(sentence, list(filter(None, details)))


def _summarise_variants(
    results: ResultsIndex, key: tuple[str, str, str], rows: list[ResultRow]
) -> SummaryItem:
    dataset_name, system, baseline = key
    dataset = results.get_dataset(dataset_name)
    gains = [row["difference"] for row in rows]
    effects = Counter(verdicts.classify_effect(row["ci_low"], row["ci_high"]) for row in rows)
    sentence = (
        f"On {descriptions.describe_dataset(results, dataset)}, {system} in place of {baseline} "
        f"changes accuracy by {format_points(min(gains))} to {format_points(max(gains))} "
        f"percentage points, over {format_quantity(len(rows), 'setting')}."
    )
    effect_counts = [f"{_EFFECT_PHRASES[effect]} in {count}" for effect, count in effects.items()]
    design = descriptions.describe_design(results, dataset, rows[0]["system"], rows[0]["protocol"])
    return SummaryItem(sentence, [f"With {design}, it {format_list(effect_counts)}."])
