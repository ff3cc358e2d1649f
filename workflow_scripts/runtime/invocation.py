"""The command line of a run, which jobs inherit through one environment variable."""

import json
import os
import re
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

INVOCATION_VARIABLE = "GENRELAB_INVOCATION"
STATE_DIRECTORY = Path(".snakemake/genrelab")

_FORCE_FLAG = re.compile(r"--force|-[npkq]*f[npkq]*")
_RECOMPUTE_FLAG = re.compile(r"--force[ar].*|-[npkqf]*[FR].*")
_QUERY_FLAG = re.compile(
    r"--(dry-?run|(detailed-)?summary|(d3)?dag|(rule|file)graph|list.*|report|lint|help|version)"
    r"(=.*)?|-[pkqfF]*[nSDlhv][pkqfF]*"
)


class Invocation(NamedTuple):
    """The start time in nanoseconds, which identifies a run, and its arguments."""

    start_ns: int
    arguments: list[str]

    @property
    def is_forced(self) -> bool:
        return any(map(_FORCE_FLAG.fullmatch, self.arguments))

    @property
    def is_query(self) -> bool:
        """Whether the command executes no job, as with --dry-run or --summary."""
        return any(map(_QUERY_FLAG.fullmatch, self.arguments))

    def is_recomputation_forced(self, outputs: Iterable[str]) -> bool:
        """Return whether the run has --forceall or --forcerun, or --force on one of `outputs`."""
        if any(map(_RECOMPUTE_FLAG.fullmatch, self.arguments)):
            return True
        targets = set(map(os.path.abspath, self.arguments))
        return self.is_forced and not targets.isdisjoint(map(os.path.abspath, outputs))

    def parse_options(self) -> Namespace:
        """Return the values of --directory, --profile, --configfile and --config."""
        parser = ArgumentParser("snakemake", add_help=False)
        parser.add_argument("--directory", "-d", type=Path, default=Path())
        parser.add_argument("--profile")
        parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
        parser.add_argument("--config", "-C", nargs="*", default=[])
        return parser.parse_known_args(self.arguments)[0]


def is_cluster_job() -> bool:
    """Return whether this Snakemake process was started by another, to execute a submitted job."""
    return "--target-jobs" in sys.argv


def export_invocation() -> None:
    """Record the main process's command line in its environment."""
    if not is_cluster_job():
        value = json.dumps([time.time_ns(), sys.argv[1:]])
        os.environ[INVOCATION_VARIABLE] = quote(value, safe="")  # It appears in job scripts.


def get_invocation() -> Invocation:
    return Invocation(*json.loads(unquote(os.environ[INVOCATION_VARIABLE])))
