"""A slow experiment has one cross-validation job per repeat."""

import needs
import pytest

from genrelab.studies.config.validation import load_default_config
from genrelab.studies.planning import repeats
from genrelab.studies.planning.plan import Plan

PLAN = Plan(load_default_config(needs.ROOT), {})


def list_planned_repeats(dataset, system, protocol):
    jobs = repeats.list_prediction_jobs(PLAN, dataset, system, protocol)
    return [repeats.plan_cross_validation(PLAN, **job).settings.get("repeat") for job in jobs]


@pytest.mark.parametrize(
    "experiment",
    [("gtzan3", "mlp", "nested"), ("gtzan", "combined", "artist"), ("charts3", "mlp-all", "paper")],
)
def test_slow_experiment_has_one_job_per_repeat(experiment):
    assert list_planned_repeats(*experiment) == [0, 1, 2, 3, 4]


def test_size_chosen_by_test_score_needs_all_repeats_in_one_job():
    assert list_planned_repeats("gtzan3", "mlp", "paper") == [None]


@pytest.mark.parametrize(
    "experiment",
    [
        ("gtzan3", "svm", "nested"),
        ("gtzan4", "csc-mlp10", "nested"),
        ("gtzan", "combined", "filtered"),
        ("demo-clips", "mlp", "nested"),
    ],
)
def test_fast_experiment_has_one_job(experiment):
    assert list_planned_repeats(*experiment) == [None]
