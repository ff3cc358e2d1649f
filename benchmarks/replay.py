"""Replay the jobs of a finished run on more cores, and print the utilisation and critical path.

python benchmarks/replay.py DIRECTORY [--cores N...] [--overhead SECONDS]

DIRECTORY is the working directory of the run; that of `genrelab train` is `.work` in its output.
The DAG and the priorities come from Snakemake's logs, and each job takes the CPU time in its own
log. Contention for memory and disks is not modelled.
"""

import argparse
import heapq
import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

_JOB_BLOCK = re.compile(r"^(?:local)?rule \S+:\n((?: {4}.*\n)+)", re.MULTILINE)
_JOB_FIELD = re.compile(r"^ {4}(\w+): (.*)$", re.MULTILINE)
_CPU_SECONDS = re.compile(r"Done in ([\d.]+) CPU seconds")


class Job(NamedTuple):
    """A job, whose `dependencies` are the paths of other jobs' logs."""

    dependencies: set[str]
    priority: float
    seconds: float


def parse_job_fields(snakemake_log: str) -> dict[str, dict[str, str]]:
    """Return the fields of the last attempt of each job that has a log, by the path of that log."""
    blocks = (dict(_JOB_FIELD.findall(block)) for block in _JOB_BLOCK.findall(snakemake_log))
    return {fields["log"]: fields for fields in blocks if "log" in fields}


def read_cpu_seconds(log_path: Path) -> float:
    if not (log_path.exists() and (match := _CPU_SECONDS.search(log_path.read_text()))):
        raise SystemExit(f"{log_path} reports no CPU time: the run has not finished.")
    return float(match[1])


def read_jobs(directory: Path, overhead_seconds: float) -> dict[str, Job]:
    """Read the jobs of all runs in `directory`, so that a resumed run is complete."""
    log_paths = sorted(directory.glob(".snakemake/log/*.log"))
    fields_by_log = parse_job_fields("".join(path.read_text() for path in log_paths))
    if not fields_by_log:
        raise SystemExit(f"{directory}/.snakemake/log lists no jobs.")
    producers = {
        path: log for log, fields in fields_by_log.items() for path in fields["output"].split(", ")
    }
    return {
        log: Job(
            {producers[path] for path in fields.get("input", "").split(", ") if path in producers},
            float(fields.get("priority", 0)),
            read_cpu_seconds(directory / log) + overhead_seconds,
        )
        for log, fields in fields_by_log.items()
    }


def simulate_end_times(jobs: Mapping[str, Job], core_count: int) -> dict[str, float]:
    """Start the ready job of highest priority on each free core; ties keep the order of `jobs`."""
    sort_keys = {name: (-job.priority, index) for index, (name, job) in enumerate(jobs.items())}
    sorter = TopologicalSorter({name: job.dependencies for name, job in jobs.items()})
    sorter.prepare()
    ready, running, end_times, now = [], [], {}, 0.0
    while sorter.is_active():
        ready = sorted([*ready, *sorter.get_ready()], key=sort_keys.__getitem__, reverse=True)
        while ready and len(running) < core_count:
            name = ready.pop()
            heapq.heappush(running, (now + jobs[name].seconds, name))
        now, name = heapq.heappop(running)
        end_times[name] = now
        sorter.done(name)
    return end_times


def find_critical_path(jobs: Mapping[str, Job]) -> list[str]:
    """Return the longest chain of dependent jobs, which bounds the run on any number of cores."""
    end_times = simulate_end_times(jobs, len(jobs))
    path, candidates = [], set(jobs)
    while candidates:
        path.append(max(sorted(candidates), key=end_times.__getitem__))
        candidates = jobs[path[-1]].dependencies
    return path[::-1]


def print_replay(jobs: Mapping[str, Job], core_counts: list[int]) -> None:
    total_seconds = sum(job.seconds for job in jobs.values())
    print(f"{len(jobs)} jobs, {total_seconds:.0f} CPU seconds\n")
    print("| Cores | Run, s | Cores busy |\n|---|---|---|")
    for core_count in core_counts:
        seconds = max(simulate_end_times(jobs, core_count).values())
        print(f"| {core_count} | {seconds:.0f} | {total_seconds / core_count / seconds:.0%} |")
    path = find_critical_path(jobs)
    print(f"\nCritical path, {sum(jobs[name].seconds for name in path):.0f} s:")
    for name in path:
        label = name.rpartition("results/logs/")[2].removesuffix(".log")
        print(f"{jobs[name].seconds:7.1f} s  {label}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("directory", type=Path)
    parser.add_argument("--cores", type=int, nargs="+", default=[8, 32, 100])
    parser.add_argument(
        "--overhead", type=float, default=0, help="seconds added to each job for starting it"
    )
    options = parser.parse_args()
    print_replay(read_jobs(options.directory, options.overhead), options.cores)


if __name__ == "__main__":
    main()
