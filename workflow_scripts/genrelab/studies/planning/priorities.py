"""Job priorities, which start the longest chains of dependent jobs first.

benchmarks/replay.py measures their effect. A rule without a priority has 0, so its jobs fill the
cores that are idle at the end of a run.
"""

from genrelab.studies.planning.plan import Plan

DOWNLOAD = 50
"""The highest, so that a failure is reported early."""
BLOCKING = 6
"""A job that most of the remaining work, or the end of a study, waits for."""
CHART_EXTRACTION = 5
"""Above `SYNTHESIS`, so that temporary audio is consumed and deleted before more is rendered."""
SYNTHESIS = 4
EXTRACTION = 3
SEPARATION = 2
"""Below `EXTRACTION`, whose output still needs feature selection and slower classifiers."""
PERTURBED_EXTRACTION = 2
"""Below `EXTRACTION`, since only the robustness test waits for it."""
SLOW_LEARNING = 1


def get_extraction_priority(plan: Plan, corpus: str, seeds: str) -> int:
    """Return the priority of a job. `seeds` is empty unless it separates tracks once per repeat."""
    if plan.get_corpus(corpus).content_type == "charts":
        return CHART_EXTRACTION
    return SEPARATION if seeds else EXTRACTION


def get_sample_priority(sample: str) -> int:
    """Return the priority of extraction from an augmented ("training") or a perturbed `sample`."""
    return EXTRACTION if sample == "training" else PERTURBED_EXTRACTION


def get_cross_validation_priority(plan: Plan, system: str, repeat: str) -> int:
    """Return the priority of a job that runs one `repeat`, or all repeats if that is empty."""
    definition = plan.get_system_variant(system).system
    if not definition.extractors():
        return BLOCKING  # Report an invalid file of imported predictions early.
    if not definition.is_slow_to_fit():
        return 0
    return SLOW_LEARNING if repeat else BLOCKING
