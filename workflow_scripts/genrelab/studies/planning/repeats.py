"""Planning of cross-validation jobs, of which a slow experiment has one per repeat."""

from genrelab.studies.planning import experiments
from genrelab.studies.planning.plan import JobSpec, Plan, Wildcards

_REPEAT_PREFIX = "/repeat-"
_MIN_CORPUS_SIZE = 500  # With fewer tracks, a repeat takes little longer than starting a job.


def list_prediction_jobs(plan: Plan, dataset: str, system: str, protocol: str) -> list[Wildcards]:
    """Return the wildcards of an experiment's jobs. `repeat` is empty if one job runs them all."""
    wildcards = experiments.get_prediction_wildcards(plan, dataset, system, protocol)
    protocol_instance = experiments.get_system_protocol(plan, **wildcards)
    repeat_count = protocol_instance.folds.repeats
    is_slow = (
        plan.get_system_variant(system).system.is_slow_to_fit()
        and plan.get_dataset_corpus(dataset).size >= _MIN_CORPUS_SIZE
        and not protocol_instance.held_out
    )
    # An optimistic protocol chooses the subset size by its score over all repeats.
    if is_slow and repeat_count > 1 and not protocol_instance.optimistic:
        return [wildcards | {"repeat": f"{_REPEAT_PREFIX}{index}"} for index in range(repeat_count)]
    return [wildcards | {"repeat": ""}]


def plan_cross_validation(plan: Plan, repeat: str, **wildcards: str) -> JobSpec:
    """Plan a job whose wildcard `repeat` is empty or of the form `/repeat-0`."""
    inputs, settings = experiments.plan_experiment(plan, **wildcards)
    if repeat:
        settings = settings | {"repeat": int(repeat.removeprefix(_REPEAT_PREFIX))}
    return JobSpec(inputs, settings)
