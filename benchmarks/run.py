"""Time each stage and its baseline implementation in one run, and print a Markdown table.

python benchmarks/run.py MIRROR [STAGE...]
"""

import argparse
import importlib
import math
import os
from pathlib import Path

from timing import Timing

STAGES = sorted(
    path.stem.removesuffix("_speed") for path in Path(__file__).parent.glob("*_speed.py")
)


def format_row(timing: Timing) -> str:
    seconds, peak_memory_mb = timing.measurement
    cells = [timing.description, f"{seconds:.3g}", f"{peak_memory_mb:.0f}", timing.baseline_name]
    if math.isnan(timing.baseline_seconds):
        cells += ["not installed", ""]
    else:
        cells += [f"{timing.baseline_seconds:.3g}", f"{timing.baseline_seconds / seconds:.1f}x"]
    return f"| {' | '.join(cells)} | {timing.target_speedup:g}x |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path, help="a directory of unpacked sources")
    parser.add_argument("stages", nargs="*", default=STAGES, help=", ".join(STAGES))
    options = parser.parse_args()
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[variable] = "1"

    print(f"| Task | genrelab, s | MB | Peer | Peer, s | Speed-up | Target |\n{'|---' * 7}|")
    for stage in options.stages:
        for timing in importlib.import_module(f"{stage}_speed").measure(options.mirror):
            print(format_row(timing), flush=True)


if __name__ == "__main__":
    main()
