"""The workflow config that the arguments of `genrelab train` define."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import yaml
from pydantic import TypeAdapter, ValidationError

from genrelab.cli.messages import format_path
from genrelab.cli.run import get_workflow_directory
from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.components.settings import match_case
from genrelab.errors import GenrelabError, InputError, suggest_nearest
from genrelab.studies.config.definitions import Names
from genrelab.studies.config.validation import load_default_config, merge_configs
from genrelab.studies.config.yaml_files import read_settings

STUDY = "collection"
_DEFAULT_SYSTEM = "combined"
_PRETRAINED_SYSTEMS = ["combined+pretrained", _DEFAULT_SYSTEM]
_TEST_COLLECTION, _TEST_PAIR = "test-collection", "collection-to-test"


def resolve_collection_path(path: Path) -> Path:
    """Return the absolute form of an argument that must name an existing collection."""
    absolute_path = path.expanduser().absolute()
    if not absolute_path.exists():
        raise InputError(path, "does not exist")
    return absolute_path


def get_collection_name(music: Path) -> str:
    path = music.resolve() if music.name in ("", "..") else music
    return (path.name if music.is_dir() else path.stem) or "music"


def build_config(music: Path, output: Path, options: Namespace) -> dict[str, Any]:
    """Return the config of the study that trains the model, with the user's overrides applied."""
    defaults = load_default_config(get_workflow_directory())
    overrides = _read_overrides(options)
    study_overrides = _get_section(_get_section(overrides, "studies"), STUDY)
    dataset = next(iter(_get_names(study_overrides, "datasets", STUDY)), STUDY)
    _reject_other_music(music, dataset, defaults, overrides)
    definitions = merge_configs(defaults["systems"], _get_section(overrides, "systems"))
    model, *baselines = _select_systems(study_overrides, options, definitions)
    is_evaluated = model.casefold() in map(
        str.casefold, _get_names(study_overrides, "systems", model)
    )
    study: dict[str, Any] = {
        "title": f"A genre model of {format_path(Path(get_collection_name(music)))}",
        "papers": [],
        "systems": [model, *baselines],
        "model": model,
        "robustness": {"systems": [model] if is_evaluated else []},
        "protocols": [name for name in defaults["studies"][STUDY]["protocols"] if name != "paper"],
        "also": [],
        "copied_to": format_path(output),
    }
    if (copied_to := study_overrides.get("copied_to")) not in (None, study["copied_to"]):
        _reject_conflict(f"studies.{STUDY}.copied_to", copied_to, "the output directory")
    applied = study_overrides | {"copied_to": study["copied_to"]}
    study = merge_configs(study, applied, f"studies.{STUDY}.")
    config: dict[str, Any] = {"collection": str(music), "studies": {STUDY: study}}
    systems = match_case(_get_names(study, "systems", model), definitions)
    feature_sets = [name for name in defaults["heard_together"] if name != CHORD_EXTRACTOR]
    if "heard_together" not in overrides and not any(
        _can_use_feature_sets(definitions.get(name), feature_sets) for name in systems
    ):
        # Every model needs the chords, whose job would also extract these unused feature sets.
        config["heard_together"] = [CHORD_EXTRACTOR]
    if baselines:
        against = _get_names(_get_section(definitions, model), "against", "")
        config["systems"] = {model: {"against": list(dict.fromkeys([*against, *baselines]))}}
    if options.test:
        test_music = resolve_collection_path(options.test)
        if test_music.resolve() == music.resolve():
            raise InputError(options.test, "is also MUSIC; --test requires another collection")
        if "also" in study_overrides:
            _reject_conflict(f"studies.{STUDY}.also", study_overrides["also"], "--test")
        config["collections"] = {_TEST_COLLECTION: {"path": str(test_music)}}
        pair = {"train": dataset, "test": _TEST_COLLECTION}
        config["datasets"] = {
            _TEST_PAIR: pair | {"repeats": defaults["datasets"][STUDY]["repeats"]}
        }
        study["also"] = [
            {"datasets": [_TEST_PAIR], "systems": study["systems"], "protocols": ["split"]}
        ]
    return config


def _can_use_feature_sets(definition: object, feature_sets: list[str]) -> bool:
    """Return False only if the system's unvalidated `definition` lists other `parts`."""
    parts = definition.get("parts") if isinstance(definition, dict) else None
    return not isinstance(parts, list) or any(str(part).lower() in feature_sets for part in parts)


def _reject_other_music(
    music: Path, dataset: str, defaults: dict[str, Any], overrides: dict[str, Any]
) -> None:
    """Raise if `overrides` would make the model train on anything but `music`."""
    collection = overrides.get("collection")
    if collection and Path(str(collection)).expanduser().resolve() != music.resolve():
        _reject_conflict("collection", collection, f"the argument MUSIC, {format_path(music)}")
    datasets = merge_configs(defaults["datasets"], _get_section(overrides, "datasets"))
    definition = _get_section(datasets, match_case(dataset, datasets))
    source = definition.get("source", dataset if definition else STUDY)
    if str(source).casefold() != STUDY:
        _reject_conflict(f"datasets.{dataset}.source", source, "training on MUSIC")


def _read_overrides(options: Namespace) -> dict[str, Any]:
    """Return the settings of --configfile, updated by those of --config."""
    overrides = read_settings(options.configfile) if options.configfile else {}
    for assignment in options.config:
        key, _, text = assignment.partition("=")
        with suppress(yaml.YAMLError):  # Snakemake takes such a value as a string.
            value = text if key == "collection" else yaml.safe_load(text)
            overrides = merge_configs(overrides, {key: value})
    return overrides


def _select_systems(
    study: dict[str, Any], options: Namespace, definitions: dict[str, Any]
) -> list[str]:
    """Return the system to store, followed by those that the arguments compare it with.

    Without --system or --pretrained, it is the study's `model`; else the default system if the
    study's `systems` has it; else the first of those.
    """
    systems = match_case(_get_names(study, "systems", _DEFAULT_SYSTEM), definitions)
    requested = _PRETRAINED_SYSTEMS if options.pretrained else options.system
    requested = list(dict.fromkeys(match_case(requested, definitions)))
    for name in requested:
        if name not in definitions:
            raise GenrelabError(
                f"--system: {name} is not defined.{suggest_nearest(name.lower(), definitions)}"
            )
    fallback = _DEFAULT_SYSTEM if _DEFAULT_SYSTEM in systems or not systems else systems[0]
    model = study.get("model", requested[0] if requested else fallback)
    if not isinstance(model, str) or not model:
        _reject_conflict(f"studies.{STUDY}.model", model, "storing a model")
    if not requested:
        return [model]
    argument = "--pretrained" if options.pretrained else "--system"
    conflict = f"{argument} ({', '.join(requested)})"
    if match_case(model, definitions) != requested[0]:
        _reject_conflict(f"studies.{STUDY}.model", model, conflict)
    # A `systems` setting may drop the baseline that --pretrained implies.
    if "systems" in study and not set(requested if options.system else requested[:1]) <= set(
        systems
    ):
        _reject_conflict(f"studies.{STUDY}.systems", study["systems"], conflict)
    return requested


def _get_section(values: dict[str, Any], key: str) -> dict[str, Any]:
    section = values.get(key)
    if not isinstance(section, dict | None):
        raise GenrelabError(f"{key} must be a mapping of settings, not {section!r}.")
    return section or {}


def _get_names(study: dict[str, Any], key: str, default: str) -> list[str]:
    try:
        return list(TypeAdapter(Names).validate_python(study.get(key, default)))
    except ValidationError:
        raise GenrelabError(
            f"studies.{STUDY}.{key} must be a list of names, not {study[key]!r}."
        ) from None


def _reject_conflict(key: str, value: Any, conflict: str) -> NoReturn:
    raise GenrelabError(f"{key}={value!r} conflicts with {conflict}. Remove or change the setting.")
