"""Planning of jobs on augmented (training) and perturbed (testing) excerpts."""

from genrelab.studies.planning import experiments, extraction, grid
from genrelab.studies.planning.plan import JobSpec, Plan, Wildcards


def plan_altered_extraction(
    plan: Plan, dataset: str, sample: str, pieces: str, shard: str, **wildcards: str
) -> JobSpec:
    """Plan extraction from a `sample`: "training", "testing", or "held-out" (the test split)."""
    inputs, settings = extraction.plan_extractors(
        plan, plan.get_dataset(dataset).corpus, **wildcards
    )
    purpose = "training" if sample == "training" else "testing"
    sample_settings = {"purpose": purpose, "held_out": sample == "held-out", "pieces": int(pieces)}
    sample_settings["shard"] = {
        "shard_index": int(shard.rpartition("-")[2]),
        "shard_count": extraction.count_sample_shards(plan, dataset, sample, int(pieces)),
    }
    return JobSpec(inputs, settings | sample_settings)


def plan_robustness_test(
    plan: Plan, dataset: str, protocol: str, system: str, pieces: str
) -> JobSpec:
    inputs, settings = experiments.plan_experiment(plan, dataset, protocol, system)
    held_out = experiments.get_system_protocol(plan, dataset, system, protocol).held_out
    sample = "held-out" if held_out else "testing"
    perturbed = extraction.get_augmented_inputs(plan, dataset, inputs, sample, int(pieces))
    return JobSpec(inputs | {"altered": perturbed}, settings)


def list_robustness_tests(plan: Plan, study: str) -> list[Wildcards]:
    """Return the robustness tests on the first data set, under the headline protocol.

    A system that the study does not run there, or that reads no audio, is skipped.
    """
    definition = plan.config.studies[study]
    dataset, protocol = definition.datasets[0], grid.choose_headline_protocol(plan, study)
    if dataset in plan.config.skip or plan.get_dataset_corpus(dataset).content_type == "charts":
        return []
    return [
        {"dataset": dataset, "system": system, "protocol": protocol}
        | {"pieces": definition.robustness.pieces}
        for system in definition.robustness.systems
        if (dataset, system, protocol) in grid.list_experiments(plan, study)
        and experiments.plan_experiment(plan, dataset, protocol, system).inputs["extracted"]
    ]
