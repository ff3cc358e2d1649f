"""The robustness test, on synthetic features with known results."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from genrelab.components.base import create_built_in_component
from genrelab.evaluation import augmentation
from genrelab.evaluation.cross_validation import cross_validate
from genrelab.evaluation.dataset import Dataset
from genrelab.evaluation.learners import EstimatorLearner
from genrelab.evaluation.protocols import Protocol
from genrelab.evaluation.statistics.robustness import build_robustness_table


@pytest.mark.parametrize("name", ["nested", "filtered"])
def test_perturbed_samples_are_tested_in_original_fold_and_not_trained_on(tmp_path, name):
    names, genres = [f"t{index}" for index in range(24)], np.arange(24) % 2
    tracks = pd.DataFrame({"track": names, "group": names, "genre": pd.Categorical(genres)})
    tracks["split"] = np.repeat(["train", "valid", "test"], 8)
    dataset = Dataset.from_outputs(tracks, {"sound": pd.DataFrame({"x": genres})})
    perturbations = {"Unaltered": genres[12:], "Mild": genres[12:] + 0.1, "Stuck": 0 * genres[12:]}
    samples = pd.DataFrame({"track": names[12:], **perturbations}).melt(
        "track", None, "alteration", "x"
    )
    is_first_shard = samples["track"].isin(names[::3])
    shards = [samples[is_first_shard], samples[:0], samples[~is_first_shard]]
    paths = [tmp_path / f"{shard_index}.parquet" for shard_index in range(len(shards))]
    for shard, path in zip(shards, paths, strict=True):
        shard.to_parquet(path, index=False)
    protocol = create_built_in_component(Protocol.package, name)

    dataset, splits = augmentation.append_perturbed_samples(dataset, {"sound": paths}, protocol)
    assert list(dataset.tracks["track"][24:]) == list(np.repeat(names[12:], 3))
    assert list(dataset.tracks["alteration"][24:]) == list(perturbations) * 12
    for split in splits:
        assert not {*dataset.tracks["track"][split.train]} & {*dataset.tracks["track"][split.test]}
    learner = EstimatorLearner(KNeighborsClassifier(1), "sound")
    predictions = cross_validate(
        dataset, protocol, lambda *_: learner, lambda dataset, _: dataset, splits=splits
    )
    table = build_robustness_table(predictions.assign(dataset="d", system="s", protocol=name))
    count = {"nested": 12, "filtered": 8}[name]
    assert table[["alteration", "n", "accuracy"]].to_numpy().tolist() == [
        ["Unaltered", count, 1],
        ["Mild", count, 1],
        ["Stuck", count, 0.5],
    ]
    assert list(table["difference"][1:]) == [0, -0.5]
    assert list(table["changed"][1:]) == [0, count / 2]
