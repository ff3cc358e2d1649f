"""Planning of extraction jobs, and of the feature tables that a system reads."""

import math
from collections.abc import Iterable

from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.errors import GenrelabError
from genrelab.extractors import Extractor
from genrelab.extractors.chords import ChordsExtractor
from genrelab.extractors.custom.adapters import FeatureTableAdapter
from genrelab.studies.planning import corpora
from genrelab.studies.planning.draws import derive_repeat_seed
from genrelab.studies.planning.plan import PREPROCESSED_SUFFIX, JobSpec, Plan, Wildcards

# A shard then takes about 7 s, well above the overhead of a job.
_AUGMENTED_TRACKS_PER_SHARD, _PERTURBED_TRACKS_PER_SHARD = 10, 3


def plan_extraction(
    plan: Plan, corpus: str, shard: str, seeds: str = "", **wildcards: str
) -> JobSpec:
    inputs, settings = plan_extractors(plan, corpus, **wildcards)
    variant = wildcards["variant"].removesuffix(PREPROCESSED_SUFFIX)
    repeats = range(parse_seed_count(seeds) if seeds else 0)
    repeat_seeds = [derive_repeat_seed(plan.variants[variant].seed, repeat) for repeat in repeats]
    return JobSpec(inputs, settings | {"seeds": repeat_seeds})


def get_audio_extractors(
    plan: Plan, corpus: str, variant: str, extractor: str = ""
) -> list[Extractor]:
    """Return the extractor named by `extractor`, or else those in `heard_together`."""
    names = [extractor] if extractor else plan.config.heard_together
    components = {name: plan.get_extractor(corpus, name, variant) for name in names}
    for name, component in components.items():
        if not component.reads_audio:
            raise GenrelabError(f"heard_together: {name} is looked up, not extracted from audio.")
    return list(components.values())


def plan_extractors(plan: Plan, corpus: str, variant: str, extractor: str = "") -> JobSpec:
    """Plan the downloads and settings that any job needs to run these extractors."""
    components = get_audio_extractors(plan, corpus, variant, extractor)
    downloads = dict.fromkeys(
        source.name for component in components for source in component.get_required_downloads()
    )
    settings = {
        "extractors": [plan.get_specification(component) for component in components],
        "conditioned": variant.endswith(PREPROCESSED_SUFFIX),
        "caches_tracks": corpora.is_local(plan, corpus),
    }
    return JobSpec({"locations": [{"download": name} for name in downloads]}, settings)


def parse_seed_count(seeds: str) -> int:
    """Parse the wildcard `seeds`, which is empty or of the form `.5-seeds`."""
    return int(seeds[1:].partition("-")[0] or 1)


def plan_feature_lookup(plan: Plan, dataset: str, extractor: str, variant: str) -> JobSpec:
    definition = plan.get_dataset(dataset)
    component = plan.get_extractor(definition.corpus, extractor, variant)
    tracks = plan.get_dataset_corpus(dataset).list_local_tracks()
    settings = {"extractor": plan.get_specification(component)}
    if tracks and plan.print_summary and isinstance(component, FeatureTableAdapter):
        genre_by_label = {
            label: genre for genre, labels in (definition.genres or {}).items() for label in labels
        }
        component.validate_table(
            {
                track.track: genre_by_label[track.genre]
                for track in tracks
                if track.genre in genre_by_label
            }
        )
    return JobSpec({}, settings)


def plan_illustration(plan: Plan, dataset: str, stage: str) -> JobSpec:
    sections = ("transcription",) if stage == "chords" else ("seed", "separation")
    downloads = (
        ChordsExtractor.from_config(plan.config).get_required_downloads()
        if stage == "chords"
        else ()
    )
    return JobSpec(
        {"locations": corpora.list_download_wildcards(downloads)},
        plan.config.dump_sections(*sections),
    )


def get_feature_inputs(
    plan: Plan,
    dataset: str,
    extractors: Iterable[str],
    variant: str,
    *,
    uses_symbolic_chords: bool,
    repeats: int = 1,
    preprocessed: bool = False,
) -> dict[str, list[Wildcards]]:
    """Return the wildcards of the tables: `extracted` from audio, `looked_up`, or `symbolic`."""
    corpus, names = plan.get_dataset(dataset).corpus, list(extractors)
    are_charts = plan.get_corpus(corpus).content_type == "charts"
    is_symbolic = are_charts and uses_symbolic_chords and CHORD_EXTRACTOR in names
    inputs: dict[str, list[Wildcards]] = {"extracted": [], "looked_up": [], "symbolic": []}
    for name in names:
        component = plan.get_extractor(corpus, name, variant)
        wildcards = {
            "extractor": name,
            "variant": find_equivalent_variant(plan, dataset, [name], variant),
        }
        if is_symbolic and name == CHORD_EXTRACTOR:
            inputs["symbolic"].append({"extractor": name, "corpus": corpus})
        elif not component.reads_audio:
            inputs["looked_up"].append(wildcards | {"dataset": dataset})
        elif not (is_symbolic and component.is_harmony_only):
            wildcards["seeds"] = f".{repeats}-seeds" if component.is_random and repeats > 1 else ""
            if preprocessed:
                wildcards["variant"] += PREPROCESSED_SUFFIX
            inputs["extracted"] += [
                wildcards | shard for shard in corpora.list_shards(plan, dataset)
            ]
    return inputs


def get_augmented_inputs(
    plan: Plan,
    dataset: str,
    feature_inputs: dict[str, list[Wildcards]],
    sample: str,
    track_count: int,
) -> list[Wildcards]:
    """Return the wildcards of the augmented or perturbed shards of each extracted table."""
    variants = {table["extractor"]: table["variant"] for table in feature_inputs["extracted"]}
    wildcards = {"dataset": dataset, "sample": sample, "pieces": track_count}
    return [
        wildcards | {"extractor": name, "variant": variant, "shard": f"all-{shard_index}"}
        for name, variant in variants.items()
        for shard_index in range(count_sample_shards(plan, dataset, sample, track_count))
    ]


def count_sample_shards(plan: Plan, dataset: str, sample: str, track_count: int) -> int:
    """Return the number of shards of a sample, which is at most that of `dataset` itself."""
    tracks_per_shard = (
        _AUGMENTED_TRACKS_PER_SHARD if sample == "training" else _PERTURBED_TRACKS_PER_SHARD
    )
    sample_size = min(track_count, plan.get_dataset_corpus(dataset).size)
    return min(math.ceil(sample_size / tracks_per_shard), len(corpora.list_shards(plan, dataset)))


def find_equivalent_variant(plan: Plan, dataset: str, extractors: list[str], variant: str) -> str:
    corpus = plan.get_dataset(dataset).corpus
    return plan.find_equivalent_variant(
        variant,
        lambda candidate: [plan.get_extractor(corpus, name, candidate) for name in extractors],
    )


def reject_lab_files_for_charts(plan: Plan, dataset: str, system: str) -> None:
    """Reject a .lab transcriber on a chart corpus, whose synthesised audio has no .lab files."""
    system_variant = plan.get_system_variant(system)
    transcriber = system_variant.config.transcriber
    transcribes_audio = not system_variant.system.requirements.uses_symbolic_chords
    if (
        transcriber
        and transcriber.folder
        and transcribes_audio
        and plan.get_dataset_corpus(dataset).content_type == "charts"
    ):
        raise GenrelabError(f"{system}: .lab files go with recordings, not with {dataset}.")
