from runtime.job import Job, get_feature_files, run_job

import pandas as pd

from genrelab.evaluation.augmentation import add_augmented_samples, append_perturbed_samples
from genrelab.evaluation.cross_validation import cross_validate
from genrelab.evaluation.dataset import load_dataset
from genrelab.evaluation.protocols import Protocol
from genrelab.evaluation.subsets import add_feature_subsets
from genrelab.systems import System


def main(job: Job) -> None:
    system = System.from_specification(job.params.settings["system"])
    protocol = Protocol.from_specification(job.params.settings["protocol"])
    dataset = load_dataset(job.input.tracks, get_feature_files(job))
    dataset = add_augmented_samples(dataset, get_feature_files(job, ["copies"]))
    splits = None
    if files := get_feature_files(job, ["altered"]):
        dataset, splits = append_perturbed_samples(dataset, files, protocol)
    elif (repeat := job.params.settings.get("repeat")) is not None:
        outer_splits = protocol.make_outer_splits(dataset.tracks)
        splits = [split for split in outer_splits if split.repeat == repeat]
    for file in job.input.subsets:
        dataset = add_feature_subsets(dataset, pd.read_parquet(file))
    inputs = job.params.settings["inputs"]
    if draws := inputs.get("forest"):
        # Deferred, since it imports Numba.
        from genrelab.systems.learners.votes import add_forest_votes, load_forest

        forests = list(map(load_forest, job.input.forest))
        dataset = add_forest_votes(dataset, forests, dict(draws[0]["genres"]))
    if draws := inputs.get("chart_tracks"):
        from genrelab.systems.learners.transfer import add_training_charts

        genre_mapping = dict(draws[0]["genres"])
        dataset = add_training_charts(
            dataset, job.input.chart_tracks, job.input.charts, genre_mapping
        )
    shuffled = system.shuffle == "labels"
    predictions = cross_validate(
        dataset, protocol, system.learner, system.prepare, shuffled=shuffled, splits=splits
    )
    predictions.to_parquet(job.output.predictions)


if __name__ == "__main__":
    run_job(main)
