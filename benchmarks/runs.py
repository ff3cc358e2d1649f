"""Time complete runs on two cores, starting with empty result and Numba caches.

python benchmarks/runs.py MIRROR DIRECTORY RUN [CHECKOUT...]

RUN is demo, paper, train, train-effnet or retrain. The last trains on 300 clips, and then again
after adding five. Each CHECKOUT, by default this one, is timed with the current interpreter. The
results are kept in DIRECTORY.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

INITIAL_CLIPS_PER_GENRE, ADDED_CLIP_COUNT = 30, 5


def iter_commands(run_name: str, mirror: Path, directory: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield the label and the arguments of each timed command, after preparing its input."""
    gtzan = mirror / "gtzan/genres"
    if run_name == "retrain":
        clips_by_genre = [sorted(genre.glob("[!.]*")) for genre in sorted(gtzan.glob("[!.]*/"))]
        initial = [clip for clips in clips_by_genre for clip in clips[:INITIAL_CLIPS_PER_GENRE]]
        added = [clips[-1] for clips in clips_by_genre[:ADDED_CLIP_COUNT]]
        for label, clips in (("retrain, cold", initial), ("retrain, tracks added", added)):
            for clip in clips:
                genre_directory = directory / "music" / clip.parent.name
                genre_directory.mkdir(parents=True, exist_ok=True)
                shutil.copy(clip, genre_directory)
            yield label, ["train", "music"]
    else:
        arguments = {
            "demo": ["run"],
            "paper": ["run", "paper", "--config", f"mirror={mirror}", "skip=ismir04"],
            "train": ["train", str(gtzan)],
            "train-effnet": [
                "train",
                str(gtzan),
                "--system=effnet",
                "--config",
                f"mirror={mirror}",
            ],
        }
        yield run_name, arguments[run_name]


def main(mirror: Path, directory: Path, run_name: str, checkouts: list[Path]) -> None:
    for checkout in checkouts:
        run_directory = directory / f"{run_name}-{checkout.name}"
        run_directory.mkdir(parents=True)
        environment = os.environ | {
            "PYTHONPATH": str(checkout / "workflow_scripts"),
            "NUMBA_CACHE_DIR": str(run_directory / "compiled"),
        }
        for label, (subcommand, *arguments) in iter_commands(run_name, mirror, run_directory):
            command = [sys.executable, "-m", "genrelab", subcommand, "--cores=2", *arguments]
            start = time.time()
            subprocess.run(
                command, cwd=run_directory, env=environment, check=True, capture_output=True
            )
            seconds = time.time() - start
            size = sum(file.stat().st_size for file in (run_directory / "results").rglob("*"))
            print(
                f"| {label} | {checkout.name} | {seconds:.0f} s | {size / 1e6:.0f} MB |", flush=True
            )


if __name__ == "__main__":
    mirror, directory, run_name, *checkouts = sys.argv[1:]
    paths = [Path(path).resolve() for path in checkouts] or [Path(__file__).resolve().parents[1]]
    main(Path(mirror).resolve(), Path(directory).resolve(), run_name, paths)
