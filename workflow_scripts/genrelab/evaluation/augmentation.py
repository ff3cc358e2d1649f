"""Augmented samples for training, and perturbed samples for the robustness test."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genrelab.evaluation.dataset import Dataset, align_output
from genrelab.evaluation.feature_files import read_feature_file
from genrelab.evaluation.folds import TrainTestSplit
from genrelab.evaluation.protocols import Protocol


def add_augmented_samples(dataset: Dataset, files: Mapping[str, Sequence[str]]) -> Dataset:
    """Fill `augmented_samples` from each extractor's shard files, unless `files` is empty."""
    if not files:
        return dataset
    return replace(dataset, augmented_samples=_load_samples(files, dataset.tracks))


def append_perturbed_samples(
    dataset: Dataset, files: Mapping[str, Sequence[str]], protocol: Protocol
) -> tuple[Dataset, list[TrainTestSplit]]:
    """Append perturbed samples, and return the first repeat's splits with them as test sets.

    A sample is tested in the fold of its original track. It inherits that track's output of any
    extractor that does not read audio.
    """
    samples = _load_samples(files, dataset.tracks)
    origins = samples.tracks["origin"].to_numpy()
    perturbations = samples.tracks["alteration"].to_numpy()
    sample_tracks = dataset.tracks.iloc[origins].assign(alteration=perturbations, split=None)
    outputs = {}
    for name, output in dataset.outputs.items():
        sample_output = samples.outputs.get(name, output.iloc[origins])
        outputs[name] = pd.concat([output, sample_output], ignore_index=True)
        outputs[name].attrs = output.attrs
    extended = replace(
        dataset,
        tracks=pd.concat([dataset.tracks, sample_tracks], ignore_index=True),
        rows=np.arange(len(dataset) + len(samples)),
        outputs_by_repeat={},
    )
    splits = [
        split._replace(test=len(dataset) + np.flatnonzero(np.isin(origins, split.test)))
        for split in protocol.make_outer_splits(dataset.tracks)
        if split.repeat == 0
    ]
    return extended.with_outputs(outputs), [split for split in splits if len(split.test)]


def _load_samples(files: Mapping[str, Sequence[str]], tracks: pd.DataFrame) -> Dataset:
    """Load samples, each with its transform as `alteration` and its row in `tracks` as `origin`."""
    outputs = {}
    for name, paths in files.items():
        tables = [table for table in map(read_feature_file, paths) if len(table)]
        samples = pd.concat(table[["track", "alteration"]] for table in tables)
        # Sorted, so that the order is independent of sharding.
        samples = samples.sort_values("track", kind="stable", ignore_index=True)
        for table in tables:
            table["track"] = _get_sample_ids(table)
            del table["alteration"]
        outputs[name] = align_output(name, tables, pd.Index(_get_sample_ids(samples)))
    origins = pd.Index(tracks["track"]).get_indexer(pd.Index(samples["track"]))
    return Dataset.from_outputs(samples.assign(origin=origins), outputs)


def _get_sample_ids(samples: pd.DataFrame) -> pd.Series:
    return samples["alteration"] + "\n" + samples["track"]
