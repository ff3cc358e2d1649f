from runtime.job import Job, run_job

import pandas as pd

from genrelab.corpora.manifest.inspection import inspect_recording
from genrelab.corpora.manifest.tables import get_track_path, map_tracks, select_shard
from runtime.reuse import reuse_results


def main(job: Job) -> None:
    tracks = select_shard(pd.read_parquet(job.input.tracks), **job.params.settings["shard"])
    with reuse_results(job, lambda _, file: inspect_recording(file)) as inspect_track:
        table = map_tracks(tracks, lambda row: inspect_track(row.track, get_track_path(row)))
    table.to_parquet(job.output.tracks)


if __name__ == "__main__":
    run_job(main)
