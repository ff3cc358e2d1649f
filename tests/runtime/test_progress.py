from types import SimpleNamespace

import pytest

from snakemake_logger_plugin_genrelab import progress
from snakemake_logger_plugin_genrelab.progress import ProgressBar, estimate_remaining_seconds


def test_estimate_uses_per_rule_durations_and_parallelism():
    durations = {"list": [1.0] * 20, "extract": [60.0] * 2}
    assert estimate_remaining_seconds({"extract": 6}, [], durations, elapsed=70) == pytest.approx(
        180
    )


def test_last_job_is_not_divided_between_cores():
    assert (
        estimate_remaining_seconds({}, [("extract", 10.0)], {"extract": [60.0] * 8}, elapsed=70)
        == 50
    )


def test_no_estimate_before_first_job_finishes():
    assert estimate_remaining_seconds({"extract": 6}, [("extract", 5.0)], {}, elapsed=5) is None


def test_redirected_output_gets_plain_line_every_thirty_seconds(monkeypatch, capsys):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    monkeypatch.setattr(ProgressBar, "_refresh_periodically", lambda self: None)
    bar = ProgressBar()
    bar.set_job_counts({"extract": 3})
    bar.start_job(0, "extract")
    for clock.seconds in range(100):
        if clock.seconds == 40:
            bar.finish_job(0)
            bar.start_job(1, "extract")
        if clock.seconds == 70:
            bar.close()
        bar.refresh()
    assert capsys.readouterr().err == (
        "Progress: 0/3 steps, 00:00 elapsed; running extract\n"
        "Progress: 0/3 steps, 00:30 elapsed; running extract\n"
        "Progress: 1/3 steps, 01:00 elapsed, about 01:00 left; running extract\n"
    )
