from pathlib import Path

from runtime.job import Job, get_feature_files, get_labelled_inputs, prepare_extractors, run_job

import pandas as pd

from genrelab.combination.feature_groups import group_features
from genrelab.combination.outliers import OutlierDetector
from genrelab.evaluation.augmentation import add_augmented_samples
from genrelab.evaluation.dataset import load_dataset
from genrelab.evaluation.protocols import Protocol
from genrelab.studies.model import Model
from genrelab.studies.serialization.refitted import ChartForest
from genrelab.studies.training import fit_system
from genrelab.systems import System
from genrelab.systems.learners.transfer import add_training_charts
from genrelab.systems.learners.votes import load_forest


def main(job: Job) -> None:
    settings, files = job.params.settings, get_feature_files(job)
    dataset = add_augmented_samples(
        load_dataset(job.input.tracks[0], files), get_feature_files(job, ["copies"])
    )
    for source, file in get_labelled_inputs(job, "chart_tracks"):
        dataset = add_training_charts(dataset, [file], job.input.charts, dict(source["genres"]))
    chart_forest = None
    for source, directory in get_labelled_inputs(job, "forest"):
        chart_forest = ChartForest(load_forest(directory), dict(source["genres"]))
    system = fit_system(
        System.from_specification(settings["system"]),
        Protocol.from_specification(settings["protocol"]),
        dataset,
        chart_forest=chart_forest,
        selection=settings["selection"],
        specification=settings["recipe"],
    )
    feature_groups = group_features(dataset.get_outputs(files))
    extension_digests = dict(settings["extensions"])
    Model(
        system,
        OutlierDetector.fit(feature_groups, pd.factorize(dataset.tracks["group"])[0]),
        dict(zip(extension_digests, prepare_extractors(job), strict=True)),
        extension_digests,
        forest=load_forest(job.input.rules[0]),
        preprocessing="full" if job.input.copies else "none",
    ).save(Path(job.output.model))


if __name__ == "__main__":
    run_job(main)
