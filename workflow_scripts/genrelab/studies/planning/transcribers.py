"""Planning of the jobs that score transcription methods and fit the method `fitted`."""

from pathlib import Path
from typing import Any

from genrelab.components.hashing import get_file_stamp, hash_values
from genrelab.errors import GenrelabError
from genrelab.pretrained.weights import CHORD_NET
from genrelab.studies.planning import corpora
from genrelab.studies.planning.plan import JobSpec, Plan
from genrelab.transcription.annotated.listing import AnnotatedTrack, list_annotated_tracks
from genrelab.transcription.plugins import require_method


def plan_scoring(plan: Plan) -> JobSpec:
    methods = dict.fromkeys(plan.config.transcribers.methods)
    for method in methods:
        require_method(method)
    settings, _ = _scan_annotated_directory(plan)
    settings["methods"] = [_get_transcription_settings(plan, method) for method in methods]
    soundfont = plan.config.synthesis.soundfont
    inputs = {
        "locations": corpora.list_download_wildcards([CHORD_NET] if "deep" in methods else [])
    }
    return JobSpec(
        inputs, settings | corpora.get_synthesis_settings(plan, soundfont, "synthesis.soundfont")
    )


def plan_fitting(plan: Plan) -> JobSpec:
    settings, tracks = _scan_annotated_directory(plan)
    soundfont = plan.config.transcribers.fitting_soundfont
    setting = "transcribers.fitting_soundfont"
    if soundfont is None and any(track.is_midi for track in tracks):
        raise GenrelabError(
            f"To fit on MIDI files, set {setting} to a General MIDI .sf2 file other than the one "
            "that the workflow uses, such as FluidR3_GM. The same one would inflate the scores."
        )
    settings |= {
        "transcription": _get_transcription_settings(plan, "fitted"),
        "seed": plan.config.seed,
    }
    return JobSpec({}, settings | corpora.get_synthesis_settings(plan, soundfont, setting))


def _get_transcription_settings(plan: Plan, method: str) -> dict[str, Any]:
    return plan.config.transcription.model_dump(mode="json") | {"method": method}


def _scan_annotated_directory(plan: Plan) -> tuple[dict[str, Any], list[AnnotatedTrack]]:
    """Return the directory with a hash of its file stamps, and its tracks."""
    directory = plan.resolve_path("annotated")
    if directory is None:
        raise GenrelabError("`annotated` is not set. Pass --config annotated=DIRECTORY.")
    tracks = list_annotated_tracks(directory)
    files = [
        _read_file_stamp(file)
        for track in tracks
        for file in (track.music_path, track.lab_path, track.json_path)
        if file
    ]
    return {"annotated": str(directory), "files": hash_values(files)}, tracks


def _read_file_stamp(file: Path) -> tuple[str, int, int, int]:
    try:
        return str(file), *get_file_stamp(file)
    except OSError as error:
        raise GenrelabError(f"{file}: cannot be read ({error.strerror})") from None
