"""A cached result is reused exactly when recomputing it would give the same value."""

import os

import pytest

from genrelab.storage.track_cache import cache_by_track


@pytest.fixture
def run_job(tmp_path):
    """Return a function that reads the given tracks, and returns the ids of those analysed."""
    for track in "abc":
        (tmp_path / track).write_text(track)

    def run(tracks="abc", fingerprint="settings", on_analysis=lambda file: None):
        analysed = []

        def analyse(track, file):
            analysed.append(track)
            result = track, file.read_text()
            on_analysis(file)
            return result

        paths = tmp_path / "cache/results", tmp_path / "state/checksum"
        with cache_by_track(analyse, *paths, fingerprint) as get_result:
            for track in tracks:
                expected = track, (tmp_path / track).read_text()
                assert get_result(track, tmp_path / track) == expected
        return "".join(analysed)

    assert run() == "abc"
    return run


def test_only_added_renamed_and_edited_tracks_are_analysed(run_job, tmp_path):
    assert run_job() == ""
    (tmp_path / "d").write_text("d")
    (tmp_path / "b").rename(tmp_path / "e")
    status = (tmp_path / "a").stat()
    (tmp_path / "a").write_text("x")
    os.utime(tmp_path / "a", ns=(status.st_atime_ns, status.st_mtime_ns + 1))
    os.utime(tmp_path / "c", ns=(0, 0))
    assert run_job("acde") == "ade"


def test_changed_fingerprint_discards_cache(run_job):
    assert run_job(fingerprint="other settings") == "abc"


def test_removed_tracks_leave_cache(run_job, tmp_path):
    size = (tmp_path / "cache/results").stat().st_size
    assert run_job("a") == ""
    assert (tmp_path / "cache/results").stat().st_size < size
    assert run_job() == "bc"


@pytest.mark.parametrize("name", ["cache/results", "state/checksum"])
def test_truncated_or_missing_file_discards_cache(run_job, tmp_path, name):
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-1])
    assert run_job() == "abc"
    (tmp_path / name).unlink()
    assert run_job() == "abc"


def test_failed_job_keeps_previous_cache(run_job, tmp_path):
    (tmp_path / "d").write_text("d")
    with pytest.raises(ZeroDivisionError):
        run_job("da", on_analysis=lambda file: 1 / 0)
    assert run_job("abcd") == "d"


def test_file_edited_during_analysis_is_not_cached(run_job, tmp_path):
    (tmp_path / "d").write_text("d")
    run_job("d", on_analysis=lambda file: file.write_text("edited"))
    assert run_job("d") == "d"
