"""A paper's claims, and the evaluation of the two common types: gains and accuracy levels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from genrelab.reporting import formatting, verdicts
from genrelab.reporting.datasets import PUBLIC_DATA, USER_DATA, ReportedDataset
from genrelab.reporting.results import ResultRow, ResultsIndex


@dataclass(frozen=True)
class ClaimType:
    """A type of claim, with its explanation and the formatters of its values."""

    name: str
    description: str
    format_value: Callable[[float], str]
    format_published: Callable[[float], str]
    has_interval: bool = True
    """Whether a claim's bounds are a confidence interval, rather than a range over repeats."""


GAIN = ClaimType(
    "gain",
    "Gains are in percentage points, under the {protocols} protocol. A claim is supported if the "
    "interval lies above zero, not supported if it lies below the published gain, and otherwise "
    "inconclusive. The effect says whether the interval lies above, below or across zero.",
    formatting.format_points,
    lambda gain: f"+{formatting.format_published_percent(gain)}",
)
LEVEL = ClaimType(
    "level",
    "Accuracy is in per cent, under the paper's protocol. It is matched if the published accuracy "
    "lies in our interval; otherwise ours is above or below it.",
    formatting.format_percent,
    formatting.format_published_percent,
)


@dataclass(frozen=True)
class Claim:
    """One row of the scorecard; docs/claims.md defines the columns."""

    kind: ClaimType
    claim: str
    dataset: ReportedDataset
    system: str
    baseline: str = ""
    protocol: str = ""
    published: float | None = None
    reproduced: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    verdict: str = formatting.NOT_RUN
    optimistic: bool = False
    published_uncertain: bool = False
    remark: str = ""
    effect: str = ""
    seeds: int | None = None
    seed_low: float | None = None
    seed_high: float | None = None
    untestable_reason: str = ""
    """Why the dataset cannot test the claim, regardless of the result; empty if it can."""
    required_systems: tuple[str, ...] = ()
    """The systems that a study needs for the claim, if they are not `system` and `baseline`."""

    def with_result(self, reproduced: float, low: float, high: float, verdict: str) -> Self:
        """Return a copy with the measured value, its interval and the verdict."""
        claim = replace(self, reproduced=reproduced, ci_low=low, ci_high=high, verdict=verdict)
        return claim.as_untestable() if self.untestable_reason else claim

    def as_untestable(self) -> Self:
        return replace(self, verdict=verdicts.NOT_TESTABLE, remark=self.untestable_reason)

    def with_comparison(self, comparison: ResultRow) -> Self:
        """Return a copy whose verdict is derived from a paired comparison."""
        low, high = comparison["ci_low"], comparison["ci_high"]
        verdict = verdicts.classify_gain(low, high, self.published or 0)
        claim = replace(
            self, effect=verdicts.classify_effect(low, high), **_get_seed_statistics(comparison)
        )
        return claim.with_result(comparison["difference"], low, high, verdict)

    @property
    def row(self) -> ResultRow:
        assert self.dataset.paper
        identifiers = {"paper": self.dataset.paper.name, "dataset": self.dataset.name}
        return vars(self) | identifiers | {"kind": self.kind.name, "data": self.dataset.data}


def _get_seed_statistics(row: ResultRow) -> ResultRow:
    return {key: row.get(key) for key in ("seeds", "seed_low", "seed_high")}


def gains(
    results: ResultsIndex,
    dataset: ReportedDataset,
    untestable_reason: Callable[[ReportedDataset, str], str] = lambda *_: "",
) -> Iterator[Claim]:
    """Yield a claim for each accuracy gain that the paper reports.

    Parameters
    ----------
    results : ResultsIndex
        Results of the study.
    dataset : ReportedDataset
        Dataset paired with published results, from `ResultsIndex.in_place_of`.
    untestable_reason : callable, optional
        Maps (dataset, system name) to the reason why the claim is untestable, or to "".

    Yields
    ------
    Claim
        Gains and interval bounds are fractions. The verdict is "not run" if the study
        lacks the comparison.
    """
    protocol = results.get_verdict_protocol(dataset)
    for system, baseline, gain, _, text in dataset.published.gains:
        claim = Claim(GAIN, text, dataset, system, baseline, protocol, gain)
        claim = replace(claim, untestable_reason=untestable_reason(dataset, system))
        comparison = results.get_comparison(dataset, system, baseline, protocol)
        yield claim.with_comparison(comparison) if comparison else claim


def levels(results: ResultsIndex, dataset: ReportedDataset, *, comparable: bool) -> Iterator[Claim]:
    """Yield a claim for each published accuracy; all are untestable unless `comparable`."""
    assert dataset.paper
    protocol = dataset.paper.protocol
    untestable_reason = (
        "" if comparable else "Accuracies on other music and other genres are not comparable."
    )
    for system, level in dataset.published.levels.items():
        if level.accuracy_high is not None:
            continue  # A range quoted from earlier work, not a result of this paper.
        claim = Claim(LEVEL, f"Accuracy of {system}", dataset, system, "", protocol, level.accuracy)
        claim = replace(
            claim, published_uncertain=level.uncertain, untestable_reason=untestable_reason
        )
        if score := results.get_score(dataset, system, protocol):
            low, high = score["ci_low"], score["ci_high"]
            verdict = verdicts.classify_accuracy(low, high, level.accuracy)
            claim = replace(claim, optimistic=score["optimistic"], **_get_seed_statistics(score))
            yield claim.with_result(score["accuracy"], low, high, verdict)
        else:
            yield claim.as_untestable() if dataset.data in (USER_DATA, PUBLIC_DATA) else claim
