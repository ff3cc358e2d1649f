"""Reuse of a job's results for the tracks that have not changed since it last ran."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from genrelab.components.hashing import get_file_stamp, hash_content, hash_values
from genrelab.storage import track_cache
from genrelab.storage.track_cache import Analysis, Result
from runtime.invocation import STATE_DIRECTORY, get_invocation


def reuse_results(job: Any, analyse: Analysis[Result]) -> AbstractContextManager[Analysis[Result]]:
    """Cache `analyse` if the job reads a user's collection, whose tracks change between runs.

    The checksum is kept in .snakemake/, so deleting either that or results/ discards the cache.
    """
    if not job.params.settings["caches_tracks"]:
        return nullcontext(analyse)
    prefix, _, job_name = job.log[0].rpartition("results/logs/")
    cache_path = Path(prefix, "results/cache/tracks", job_name).with_suffix(".pickle")
    if get_invocation().is_recomputation_forced(job.output):
        cache_path.unlink(missing_ok=True)
    # A download's record is rewritten whenever its files, such as weights, may have changed.
    downloads = [get_file_stamp(Path(path)) for path in job.input.get("locations", [])]
    code = [job.params.code, hash_content(track_cache.__file__)]
    return track_cache.cache_by_track(
        analyse,
        cache_path,
        STATE_DIRECTORY / "tracks" / hash_values([str(cache_path)]),
        hash_values([job.params.settings, code, downloads]),
    )
