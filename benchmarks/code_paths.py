"""Checks whether each stage's output is bit-identical under other code paths and processors.

python benchmarks/code_paths.py MIRROR [PATH...] [--glibc DIRECTORY...]

Each row is compared with a run on this processor under the pinned variables. Rows that emulate a
processor need qemu-x86_64, which cannot emulate AVX-512; version 10.0 works, and 7.2 crashes. Each
DIRECTORY holds the loader and libraries of another glibc, such as an unpacked libc6 package.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from genrelab.provenance.environment import get_processor_name, pin_code_paths

EXTRACTORS = "descriptors marsyas csc csc3 bands hpss tonality profile hpss-profile"
CLASSIFIERS = "svm mlp mlp10 nn rbf"
GENRES = ("classical", "jazz", "pop")
CLIP_SECONDS = 3
SEPARATION_ITERATIONS = 10


class CodePath(NamedTuple):
    variables: dict[str, str]
    is_pinned: bool = True
    launcher: tuple[str, ...] = ()
    """The command that starts Python."""


CODE_PATHS = {
    "unpinned": CodePath({}, is_pinned=False),
    "hash-seed": CodePath({"PYTHONHASHSEED": "1"}),
    "openblas-zen": CodePath({"OPENBLAS_CORETYPE": "Zen"}),
    "openblas-sandybridge": CodePath({"OPENBLAS_CORETYPE": "Sandybridge"}),
    "numpy-baseline": CodePath({"NPY_DISABLE_CPU_FEATURES": "X86_V3,AVX2,FMA3"}),
    "numba-sandybridge": CodePath({"NUMBA_CPU_NAME": "sandybridge", "NUMBA_CPU_FEATURES": "+avx"}),
    "glibc-without-fma": CodePath({"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2"}),
    "soxr-without-simd": CodePath({"SOXR_USE_SIMD": "0"}),
    "qemu-skylake": CodePath({}, launcher=("qemu-x86_64", "-cpu", "Skylake-Client")),
    "qemu-haswell": CodePath({}, launcher=("qemu-x86_64", "-cpu", "Haswell")),
}


def iter_stage_outputs(mirror: Path) -> Iterator[tuple[str, Any]]:
    """Yield each stage's name and output. The libraries read the variables on these imports."""
    import numpy as np
    from learners_speed import generate_charts

    from genrelab.arrays import SAMPLE_RATE
    from genrelab.audio import load_audio
    from genrelab.combination.classifier import fit_combination
    from genrelab.combination.kernels import FeatureGroup
    from genrelab.components.base import create_built_in_component
    from genrelab.corpora.demo.generation import write_demo_recordings
    from genrelab.corpora.demo.settings import DemoSettings
    from genrelab.dsp.augmentation import transcode
    from genrelab.evaluation.classifiers import make_classifier
    from genrelab.evaluation.selection import select_subsets
    from genrelab.ilp.forest import HarmonyForest
    from genrelab.separation.settings import SeparationSettings
    from genrelab.synthesis.rendering import render_midi
    from genrelab.transcription.transcribe import transcribe

    paths = [min(mirror.glob(f"gtzan/genres/{genre}/{genre}.*")) for genre in GENRES]
    clips = [load_audio(path)[: CLIP_SECONDS * SAMPLE_RATE] for path in paths]
    yield "decoding", clips
    for codec in ("mp3", "aac", "opus"):
        yield f"{codec} augmentation", transcode(clips[-1], codec, 32)
    with tempfile.TemporaryDirectory() as directory:
        settings = DemoSettings(clips_per_genre=5, clip_seconds=CLIP_SECONDS)
        tracks = write_demo_recordings(Path(directory), "demo-clips", settings, seed=0)
        yield "synthesis", render_midi(tracks["path"].iloc[-1])
    yield "chords", [transcribe(clip) for clip in clips]
    separation = SeparationSettings(max_iterations=SEPARATION_ITERATIONS)
    for name in EXTRACTORS.split():
        extractor = create_built_in_component("extractors", name, separation=separation)
        yield name, [dict(extractor.extract(clip, "clip")) | {"cpu_seconds": 0} for clip in clips]

    # Overlapping classes, so that many test rows are near a decision boundary.
    labels = np.arange(560) % 3
    features = np.random.default_rng(0).random((len(labels), 30)) + 0.05 * labels[:, None]
    train, test = slice(60), slice(60, None)
    yield "selection", select_subsets(features[train], labels[train], [5])
    for name in CLASSIFIERS.split():
        classifier = make_classifier(name).fit(features[train], labels[train])
        yield f"{name} predictions", classifier.predict(features[test])
        for method in ("decision_function", "predict_proba"):
            if hasattr(classifier, method):
                yield f"{name} scores", getattr(classifier, method)(features[test])
    group, features = FeatureGroup("features"), features.astype(np.float32)
    combination = fit_combination({group: features[train]}, labels[train], np.arange(60))
    probabilities = combination.predict_proba({group: features[test]})
    yield "combined predictions", probabilities.argmax(axis=1)
    yield "combined scores", probabilities
    charts, genres = generate_charts(60, 10, 20)
    yield "forest", HarmonyForest().fit(charts[:45], genres[:45]).predict_proba(charts[45:])


def print_stage_hashes(mirror: Path) -> None:
    import numpy as np

    hashes = {}
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        for stage, output in iter_stage_outputs(mirror):
            hashes[stage] = hashlib.sha256(repr(output).encode()).hexdigest()
    print(json.dumps(hashes))


def run_stages(mirror: Path, code_path: CodePath) -> dict[str, str]:
    """Return the hash of each stage's output, from a new process."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | code_path.variables
    if code_path.is_pinned:
        pin_code_paths(environment)
    command = [*code_path.launcher, sys.executable, __file__, str(mirror), "--print-hashes"]
    return json.loads(subprocess.check_output(command, env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path, help="a directory of unpacked downloads, with GTZAN")
    parser.add_argument("paths", nargs="*", default=CODE_PATHS, help=", ".join(CODE_PATHS))
    parser.add_argument("--glibc", type=Path, nargs="+", default=[], metavar="DIRECTORY")
    parser.add_argument("--print-hashes", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.print_hashes:
        return print_stage_hashes(options.mirror)
    expected = run_stages(options.mirror, CodePath({}))
    print(f"{get_processor_name()}; outputs: {', '.join(expected)}.\n")
    print("| Code path | Outputs that differ |\n|---|---|")
    code_paths = {name: CODE_PATHS[name] for name in options.paths}
    for directory in options.glibc:
        loader = next(directory.rglob("ld-linux-x86-64.so.2"))
        launcher = (str(loader), "--library-path", str(loader.resolve().parent))
        code_paths[directory.name] = CodePath({}, launcher=launcher)
    for name, code_path in code_paths.items():
        actual = run_stages(options.mirror, code_path)
        differing = [stage for stage in expected if actual[stage] != expected[stage]]
        print(f"| `{name}` | {', '.join(differing) or 'None'} |", flush=True)


if __name__ == "__main__":
    main()
