"""A run's progress and remaining time: a bar on a terminal, and plain lines otherwise."""

import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import fmean, median
from typing import TextIO

from tqdm import tqdm

from genrelab.cli.console import flush_or_discard

_LINE_INTERVAL_SECONDS = 30


def estimate_remaining_seconds(
    waiting: Mapping[str, int],
    running: Sequence[tuple[str, float]],
    durations: Mapping[str, Sequence[float]],
    elapsed: float,
) -> float | None:
    """Estimate from the waiting counts, running times and finished durations of each rule.

    Rules differ a hundredfold, so a job is expected to take as long as those of its own rule.
    """
    if not durations:
        return None
    expected_seconds = {rule: fmean(seconds) for rule, seconds in durations.items()}
    default_seconds = median(expected_seconds.values())
    for rule, seconds in running:
        if rule not in durations:
            expected_seconds[rule] = max(expected_seconds.get(rule, default_seconds), 1.5 * seconds)
    work = sum(
        count * expected_seconds.get(rule, default_seconds) for rule, count in waiting.items()
    )
    remaining = [max(expected_seconds[rule] - seconds, 0.1 * seconds) for rule, seconds in running]
    busy = sum(map(sum, durations.values())) + sum(seconds for _, seconds in running)
    return max([(work + sum(remaining)) / max(busy / elapsed, 0.5), *remaining])


class ProgressBar:
    """Redraws a bar every second or, if stderr is not a terminal, periodically writes a line."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None
        self._waiting: Counter[str] = Counter()
        self._running: dict[int, tuple[str, float]] = {}
        self._durations: dict[str, list[float]] = defaultdict(list)
        self._start_time = time.monotonic()
        self._next_line_seconds = 0.0
        self._job_count = self._finished_count = 0
        self._lock = threading.RLock()

    def set_job_counts(self, jobs: Mapping[str, int]) -> None:
        """Start a bar for the given number of jobs of each rule."""
        self.close()
        self._waiting, self._start_time = Counter(jobs), time.monotonic()
        self._job_count, self._finished_count, self._next_line_seconds = sum(jobs.values()), 0, 0
        self._bar = tqdm(
            total=self._job_count,
            bar_format="{percentage:3.0f}%|{bar}| {n}/{total} steps, {elapsed} elapsed{postfix}",
            leave=False,
            dynamic_ncols=True,
            disable=None,
        )
        threading.Thread(target=self._refresh_periodically, daemon=True).start()

    def start_job(self, job: int, rule: str) -> None:
        with self._lock:
            self._waiting[rule] -= 1
            self._running[job] = rule, time.monotonic()

    def finish_job(self, job: int) -> None:
        with self._lock:
            if job in self._running:
                rule, start_time = self._running.pop(job)
                self._durations[rule].append(time.monotonic() - start_time)
            self._finished_count += 1
            if self._bar is not None:
                self._bar.update()

    def requeue_job(self, job: int | None) -> None:
        """Count a failed job as waiting, since it may be retried."""
        with self._lock:
            if job in self._running:
                self._waiting[self._running.pop(job)[0]] += 1

    def write(self, text: str, stream: TextIO) -> None:
        with suppress(OSError):  # A closed pipe must not stop the logging thread.
            tqdm.write(text, file=stream)
        flush_or_discard(stream)

    def close(self) -> None:
        with self._lock:
            if self._bar is not None:
                self._bar.close()
            self._bar = None

    def refresh(self) -> None:
        """Update the remaining time on the bar, or write a line if one is due."""
        with self._lock:
            if self._bar is None:
                return
            now = time.monotonic()
            elapsed = now - self._start_time
            running = [(rule, now - start_time) for rule, start_time in self._running.values()]
            remaining = estimate_remaining_seconds(
                +self._waiting, running, self._durations, elapsed
            )
            estimate = "" if remaining is None else f"about {tqdm.format_interval(remaining)} left"
            if not self._bar.disable:
                self._bar.set_postfix_str(estimate)
            elif running and elapsed >= self._next_line_seconds:
                self._next_line_seconds = elapsed + _LINE_INTERVAL_SECONDS
                self.write(self._format_line(elapsed, estimate), sys.stderr)

    def _format_line(self, elapsed: float, estimate: str) -> str:
        steps = f"{self._finished_count}/{self._job_count} steps"
        fields = filter(None, [steps, f"{tqdm.format_interval(elapsed)} elapsed", estimate])
        rules = sorted({rule for rule, _ in self._running.values()})
        return f"Progress: {', '.join(fields)}; running {', '.join(rules)}"

    def _refresh_periodically(self) -> None:
        while self._bar is not None:
            self.refresh()
            time.sleep(1)
