"""An index over `StudyResults` for looking up datasets, scores, comparisons and predictions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from genrelab.evaluation.statistics.comparisons import compare_predictions
from genrelab.reporting import formatting
from genrelab.reporting.datasets import ORIGINAL_DATA, USER_DATA, ReportedDataset
from genrelab.reporting.published import ConfusionMatrix, Publication
from genrelab.reporting.study_results import StudyResults

ResultRow = dict[str, Any]


def select_records(table: pd.DataFrame, **filters: object) -> list[ResultRow]:
    """Return the rows whose columns equal the values in `filters`, as dictionaries."""
    for column, value in filters.items():
        table = table[table[column] == value]
    return [{str(key): value for key, value in row.items()} for row in table.to_dict("records")]


class ResultsIndex:
    """Lookups into a study's results; a score or comparison that was not run is None."""

    def __init__(self, study_results: StudyResults) -> None:
        self.study_results = study_results
        self.study = study_results.study
        experiment_keys = ["dataset", "system", "protocol"]
        self.scores = {
            tuple(row[key] for key in experiment_keys): row
            for row in select_records(study_results.scores)
        }
        optimistic = [
            any(
                self.scores[row["dataset"], row[side], row["protocol"]]["optimistic"]
                for side in ("system", "baseline")
            )
            for row in select_records(study_results.comparisons)
        ]
        self.comparisons = study_results.comparisons.assign(optimistic=optimistic)
        self._comparison_rows = {
            (row["dataset"], row["system"], row["baseline"], row["protocol"]): row
            for row in select_records(self.comparisons, kind="as run")
        }
        self.datasets = [self.get_dataset(name) for name in self.study["datasets"]]
        self.scored_datasets = [dataset for dataset in self.datasets if self.list_systems(dataset)]
        self._prediction_groups = study_results.predictions.groupby(experiment_keys, observed=True)

    def get_dataset(self, name: str) -> ReportedDataset:
        metadata = self.study["datasets"].get(name)
        if metadata is None or metadata["skipped"]:
            return ReportedDataset(name)
        return ReportedDataset(
            name,
            metadata["data"],
            metadata["note"],
            metadata["genres"],
            metadata["median_seconds"],
            metadata.get("collection_name", ""),
        )

    def in_place_of(
        self, paper: Publication, corpus: str, names: Iterable[str] = ()
    ) -> list[ReportedDataset]:
        """Return the study's datasets that represent one of a paper's corpora.

        Parameters
        ----------
        paper : Publication
            Published results of the paper.
        corpus : str
            Key of `paper.corpora`.
        names : iterable of str, optional
            Names of the datasets. By default, those whose `role` is `corpus`.

        Returns
        -------
        list of ReportedDataset
            Datasets with `paper` and `published` set. If none matches, a single
            placeholder named `corpus` that is reported as not run.
        """
        names_with_role = [
            name for name, metadata in self.study["datasets"].items() if metadata["role"] == corpus
        ]
        published = paper.corpora[corpus]
        datasets = []
        for dataset in map(self.get_dataset, list(names) or names_with_role or [corpus]):
            caveat = f"Published figures are for other music: {published.title}."
            note = f"{dataset.note} {caveat}".strip() if dataset.data == USER_DATA else dataset.note
            datasets.append(replace(dataset, note=note, paper=paper, published=published))
        return datasets

    def list_collections(self) -> list[str]:
        """Return the names of user audio datasets without a role; charts have no duration."""
        names = [
            dataset.name
            for dataset in self.datasets
            if dataset.data == USER_DATA and dataset.median_seconds
        ]
        return [name for name in names if self.study["datasets"][name]["role"] is None]

    def get_score(self, dataset: ReportedDataset, system: str, protocol: str) -> ResultRow | None:
        return self.scores.get((dataset.name, system, protocol))

    def get_comparison(
        self, dataset: ReportedDataset, system: str, baseline: str, protocol: str
    ) -> ResultRow | None:
        return self._comparison_rows.get((dataset.name, system, baseline, protocol))

    def compare_repeats(
        self, dataset: ReportedDataset, system: str, baseline: str, protocol: str
    ) -> list[ResultRow]:
        """Return the paired comparison within each repeat; `repeat` counts from 1."""
        system_repeats, baseline_repeats = (
            dict(list(self.get_predictions(dataset, name, protocol).groupby("repeat")))
            for name in (system, baseline)
        )
        unit = self.study["protocols"][protocol]["unit"]
        repeats = [repeat for repeat in system_repeats if repeat in baseline_repeats]
        return [
            compare_predictions(system_repeats[repeat], baseline_repeats[repeat], unit)
            | {"repeat": number}
            for number, repeat in enumerate(repeats, 1)
        ]

    def is_optimistic(self, protocol: str) -> bool:
        return bool(self.study["protocols"][protocol]["optimistic"])

    def list_systems(self, dataset: ReportedDataset) -> list[str]:
        return list(dict.fromkeys(key[1] for key in self.scores if key[0] == dataset.name))

    def list_compared_pairs(self, dataset: ReportedDataset) -> list[tuple[str, str]]:
        """Return the (system, baseline) pairs that were compared on `dataset`."""
        return list(
            dict.fromkeys(key[1:3] for key in self._comparison_rows if key[0] == dataset.name)
        )

    def list_protocols(self, dataset: ReportedDataset) -> list[str]:
        """Return the protocols run on `dataset`, from the most lenient to the strictest."""
        names = {key[2] for key in self.scores if key[0] == dataset.name}
        return [name for name in self.study["protocols"] if name in names]

    def get_verdict_protocol(self, dataset: ReportedDataset) -> str:
        """Return the protocol under which gains are evaluated, avoiding optimistic ones."""
        headline: str = self.study["headline"]
        unbiased = [name for name in self.list_protocols(dataset) if not self.is_optimistic(name)]
        if dataset.paper is None:
            usable = unbiased or self.list_protocols(dataset) or [headline]
            return headline if headline in usable else usable[0]
        prefer_headline = dataset.data == USER_DATA or self.study["protocols"][headline]["held_out"]
        prefer_headline |= dataset.paper.judged_under not in unbiased
        return headline if prefer_headline and headline in unbiased else dataset.paper.judged_under

    def list_candidate_scores(self, dataset: ReportedDataset) -> list[ResultRow]:
        """Return the scores under the verdict protocol, without controls if others exist."""
        protocol = self.get_verdict_protocol(dataset)
        scores = select_records(self.study_results.scores, dataset=dataset.name, protocol=protocol)
        candidates = [row for row in scores if not self.study["systems"][row["system"]]["control"]]
        return candidates or scores

    def get_primary_score(self, dataset: ReportedDataset) -> ResultRow:
        """Return the score of the stored model, or else of the first system, never the best."""
        return max(
            self.list_candidate_scores(dataset),
            key=lambda row: self.study["systems"][row["system"]]["stored"],
        )

    def get_primary_system(self, dataset: ReportedDataset) -> str:
        return str(self.get_primary_score(dataset)["system"])

    def is_user_dataset(self, dataset: ReportedDataset) -> bool:
        """Return whether `dataset` is user data or the study stores a model trained on it."""
        return (
            dataset.data == USER_DATA
            or self.study["systems"][self.get_primary_system(dataset)]["stored"]
        )

    def describe_overrides(self, system: str) -> str:
        """Return the settings that a variant of a system changes."""
        variant = self.study["systems"][system]["variant"]
        overrides = self.study_results.provenance["settings"]["variants"].get(variant, {})
        settings = select_records(pd.json_normalize(overrides))
        changes = ", ".join(f"{key} = {value}" for row in settings for key, value in row.items())
        return changes or f"the settings of {variant}"

    def describe_system(self, system: str) -> str:
        """Describe a system; a variant by its overrides, which its base description omits."""
        metadata = self.study["systems"][system]
        if not metadata["variant"]:
            return str(metadata["about"])
        description = f"This is {metadata['stem']} with {self.describe_overrides(system)}."
        if metadata["stem"] not in self.study["systems"]:
            description += f" Without that change: {metadata['about']}"
        return description

    def get_predictions(self, dataset: ReportedDataset, system: str, protocol: str) -> pd.DataFrame:
        return self._prediction_groups.get_group((dataset.name, system, protocol))

    def compute_confusion_matrix(
        self, dataset: ReportedDataset, system: str, protocol: str
    ) -> ConfusionMatrix:
        """Return the confusion matrix, summed over all repeats."""
        predictions = self.get_predictions(dataset, system, protocol)
        pairs = Counter(zip(predictions["genre"], predictions["predicted"], strict=True))
        # A forest trained on charts may predict a genre that the recordings lack.
        observed_genres = {genre for pair in pairs for genre in pair}
        genres = list(dict.fromkeys([*dataset.genres, *sorted(observed_genres)]))
        return ConfusionMatrix(
            genres, [[pairs[actual, predicted] for predicted in genres] for actual in genres]
        )

    def describe_data_difference(self, dataset: ReportedDataset | None) -> str:
        """Return the value of the CSV column `how_data_differs`."""
        generated = formatting.GENERATED if self.study["generated"] else ""
        return f"{generated} {dataset.note if dataset else ''}".strip()

    def describe_development_data(self) -> str:
        """Return a note that names the datasets in `developed_on`, or "" if there are none."""
        names = [
            f"“{name}”"
            for name, metadata in self.study["datasets"].items()
            if metadata["developed_on"]
        ]
        if not names:
            return ""
        return (
            f"Cross-validated scores on {formatting.format_list(names)} are development results, "
            "because our systems were designed on some of those tracks. Only tracks that were not "
            "used in their design give a clean test."
        )

    def list_caveats(self, datasets: Iterable[ReportedDataset]) -> list[str]:
        """Return the notes on `datasets` that are printed below a table or figure."""
        labels_by_note: dict[str, dict[str, None]] = {}
        for dataset in datasets:
            if dataset.data != ORIGINAL_DATA and dataset.note:
                labels_by_note.setdefault(dataset.note, {})[dataset.label] = None
        notes = [f"{', '.join(labels)}: {note}" for note, labels in labels_by_note.items()]
        if development_note := self.describe_development_data():
            notes.append(development_note)
        if self.study["generated"]:
            notes.insert(0, formatting.GENERATED)
        return notes
