"""Time commands on one long recording, on one core and on two, and measure their peak memory.

python benchmarks/long_recording.py MIRROR MODEL MINUTES [CHECKOUT...] [--only PREFIX]

The recording is 44.1 kHz stereo FLAC. Each CHECKOUT, by default this one, is timed with the
current interpreter. Equal digests in the last column mean identical outputs. Requires GNU time.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

from genrelab.arrays import SAMPLE_RATE
from genrelab.audio import load_audio

FILE_SAMPLE_RATE = 44_100
OPERATIONS = (
    "classify --model={model}",
    "classify --window=30 --model={model}",
    "chords --output=.",
    "features --output=features.csv",
)


def write_recording(mirror: Path, path: Path, seconds: float) -> None:
    """Write `seconds` of concatenated GTZAN clips to `path`."""
    frame_count = round(seconds * FILE_SAMPLE_RATE)
    with soundfile.SoundFile(path, "w", FILE_SAMPLE_RATE, 2, compression_level=0) as file:
        for clip in sorted(mirror.glob("gtzan/genres/*/*"))[::4]:
            mono = soxr.resample(load_audio(clip), SAMPLE_RATE, FILE_SAMPLE_RATE) / 2
            file.write(np.stack([mono, np.roll(mono, 20)], axis=1)[: frame_count - file.frames])
            if file.frames == frame_count:
                return


def measure_command(checkout: Path, arguments: list[str]) -> str:
    """Run `genrelab`, and return table cells with its times, peak memory and output digest."""
    with tempfile.TemporaryDirectory() as directory:
        process = subprocess.run(
            ["/usr/bin/time", "--format=%e %U %S %M", sys.executable, "-m", "genrelab", *arguments],
            cwd=directory,
            env=os.environ | {"PYTHONPATH": str(checkout / "workflow_scripts")},
            check=True,
            capture_output=True,
        )
        outputs = [process.stdout, *map(Path.read_bytes, sorted(Path(directory).glob("[!.]*")))]
    wall, user, system, kilobytes = map(float, process.stderr.split()[-4:])
    digest = hashlib.sha256(b"".join(outputs)).hexdigest()[:8]
    return f"{wall:.1f} | {user + system:.1f} | {kilobytes / 1000:.0f} | {digest}"


def main(options: argparse.Namespace, directory: Path) -> None:
    short_file, long_file = directory / "short.flac", directory / "long.flac"
    write_recording(options.mirror, short_file, 10)
    write_recording(options.mirror, long_file, 60 * options.minutes)
    print("| Command | Checkout | Cores | Wall time, s | CPU time, s | MB | Digest |")
    print("|---" * 7 + "|")
    for operation in OPERATIONS:
        if not operation.startswith(options.only):
            continue
        arguments = [word.format(model=options.model.resolve()) for word in operation.split()]
        name = " ".join(operation.split()[:-1])
        for checkout in map(Path.resolve, options.checkouts):
            measure_command(checkout, [*arguments, str(short_file)])  # Compiles the kernels.
            for core_count in (1, 2):
                cells = measure_command(
                    checkout, [*arguments, f"--cores={core_count}", str(long_file)]
                )
                print(f"| `{name}` | {checkout.name} | {core_count} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("minutes", type=float)
    parser.add_argument("checkouts", type=Path, nargs="*", default=[Path(__file__).parents[1]])
    parser.add_argument("--only", default="")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
