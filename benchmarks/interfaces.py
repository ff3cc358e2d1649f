"""Time each operation through the library, the CLI and the workflow, on 44.1 kHz stereo FLAC.

python benchmarks/interfaces.py MIRROR [OPERATION...]

OPERATION is a prefix of a row's name, such as `chords`. Times include decoding. Requires GNU time.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import soundfile
import soxr
from timing import measure_cpu_seconds

from genrelab import Model, extract_features, load_audio, separate, transcribe
from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.transcription.settings import TranscriptionSettings

DURATIONS = {"5 s": 5, "20 min": 1200}
SMALL_FILE_COUNT, LARGE_FILE_COUNT = 10, 500
FILE_SAMPLE_RATE = 44_100

LibraryCall = Callable[[FloatArray], object]


def write_stereo(path: Path, samples: FloatArray) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    mono = soxr.resample(samples, SAMPLE_RATE, FILE_SAMPLE_RATE) / 2
    soundfile.write(
        path, np.stack([mono, np.roll(mono, 20)], axis=1), FILE_SAMPLE_RATE, compression_level=0
    )
    return path


def write_music(mirror: Path, directory: Path) -> tuple[list[Path], Path, Path]:
    """Write one file per duration, and a small and a large collection of 5 s excerpts."""
    clips = sorted(mirror.glob("gtzan/genres/*/*"))
    music = np.concatenate([load_audio(clip) for clip in clips[::20]])
    files = [
        write_stereo(directory / f"{seconds}.flac", music[: seconds * SAMPLE_RATE])
        for seconds in DURATIONS.values()
    ]
    for index, clip in enumerate(clips[:: 2 * len(clips) // LARGE_FILE_COUNT]):
        samples, name = load_audio(clip), Path(clip.parent.name, clip.stem)
        for start in (5, 20):
            excerpt = samples[start * SAMPLE_RATE :][: 5 * SAMPLE_RATE]
            write_stereo(directory / f"many/{name}-{start}.flac", excerpt)
        if index % 5 == 0 and index // 5 < SMALL_FILE_COUNT:  # Five clips each of two genres.
            write_stereo(directory / f"few/{name}.flac", excerpt)
    return files, directory / "few", directory / "many"


def run_genrelab(*arguments: str | Path) -> tuple[float, float]:
    """Run a `genrelab` command, and return its wall time in seconds and peak memory in MB."""
    start = time.perf_counter()
    # GNU time is a small parent process: a direct child would inherit this one's peak memory.
    command = ["/usr/bin/time", "--format=%M", sys.executable, "-m", "genrelab", *arguments]
    process = subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, int(process.stderr.split()[-1]) / 1000


def iter_operations(
    model: Path, output_directory: Path
) -> Iterator[tuple[str, list[str], LibraryCall | None]]:
    """Yield each operation's command, its extra arguments, and the equivalent library call."""
    for method in ("fitted", "dbn", "deep"):
        settings = TranscriptionSettings(method=method)
        yield (
            f"chords --method={method}",
            [f"-o{output_directory}"],
            lambda samples, settings=settings: transcribe(samples, settings),
        )
    yield "find V...I", [], None
    for name in ("descriptors", "musicnn", "effnet"):
        table = f"-o{output_directory / 'features.csv'}"
        yield (
            f"features --set={name}",
            [table],
            lambda samples, name=name: extract_features(samples, name),
        )
    yield (
        "separate",
        [f"-o{output_directory}"],
        lambda samples: list(next(separate(samples, "csc")).sources()),
    )
    yield "classify", [f"--model={model}"], Model.load(model).classify
    yield "classify --explain --window=30", [f"--model={model}"], None
    yield "classify --model=discogs", [], None


def format_row(name: str, cells: list[float | None]) -> str:
    texts = [
        np.format_float_positional(value, 2, fractional=False, trim="-") if value else ""
        for value in cells
    ]
    return f"| `{name}` | {' | '.join(texts)} |"


def time_operation(
    arguments: list[str], call: LibraryCall | None, inputs: list[Path]
) -> list[float | None]:
    files = inputs[: len(DURATIONS)]
    run_genrelab(*arguments, files[0])  # The first run compiles the Numba kernels.
    cells: list[float | None] = [None] * len(files)
    if call:
        call(load_audio(files[0]))
        cells = [
            measure_cpu_seconds(lambda file=file: call(load_audio(file)), repeats=1, warm_up=False)
            for file in files
        ]
    runs = [run_genrelab(*arguments, path) for path in inputs]
    return [*cells, *(seconds for seconds, _ in runs), runs[len(files) - 1][1]]


def time_training(
    files: list[Path], small_collection: Path, large_collection: Path
) -> list[float | None]:
    """Time training on the small collection plus each of `files`, then on both collections."""
    seconds = []
    for file in files:
        (added := next(small_collection.iterdir()) / "added.flac").symlink_to(file)
        seconds.append(run_genrelab("train", small_collection, f"-o{file.with_suffix('')}")[0])
        added.unlink()
    seconds += [
        run_genrelab("train", path, f"-o{path}-trained")[0]
        for path in (small_collection, large_collection)
    ]
    return [*[None] * len(files), *seconds, None]


def main(mirror: Path, prefixes: tuple[str, ...], directory: Path) -> None:
    os.environ["GENRELAB_MIRROR"] = str(mirror.absolute())
    files, small_collection, large_collection = write_music(mirror, directory)
    run_genrelab("train", small_collection, f"-o{directory / 'model'}")
    headings = [
        f"{interface}, {duration}" for interface in ("Library", "Command") for duration in DURATIONS
    ]
    headings += [f"{SMALL_FILE_COUNT} files of 5 s", f"{LARGE_FILE_COUNT:,} files", "MB at 20 min"]
    print(f"| Seconds | {' | '.join(headings)} |\n{'|---' * (len(headings) + 1)}|")
    for name, extra_arguments, call in iter_operations(
        directory / "model/model", directory / "out"
    ):
        if name.startswith(prefixes):
            cells = time_operation(
                [*name.split(), *extra_arguments],
                call,
                [*files, small_collection, large_collection],
            )
            print(format_row(name, cells), flush=True)
    if "train".startswith(prefixes):
        print(format_row("train", time_training(files, small_collection, large_collection)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), tuple(sys.argv[2:]) or ("",), Path(scratch))
