from runtime.job import Job, run_job

import pandas as pd

from genrelab.corpora.manifest.filtering import filter_tracks, map_genres
from genrelab.corpora.manifest.metadata import add_chart_metadata, add_recording_metadata
from genrelab.corpora.manifest.settings import FilteringSettings
from genrelab.corpora.manifest.tables import read_shards


def main(job: Job) -> None:
    settings = job.params.settings
    rows = map_genres(
        pd.read_parquet(job.input.manifest),
        dict(settings["genres"]) if settings["genres"] else None,
    )
    if shard_paths := job.input.inspected:
        rows = add_recording_metadata(
            rows,
            read_shards(shard_paths),
            detect_excerpts=not settings["keep_copies"],
            unsearched_members=settings["unsearched_members"],
        )
    else:
        rows = add_chart_metadata(rows)
    tracks, rejected = filter_tracks(
        rows, FilteringSettings(**settings["admission"]), keep_duplicates=settings["keep_copies"]
    )
    tracks.to_parquet(job.output.tracks)
    rejected.join(rows[["genre", "artist"]]).to_parquet(job.output.rejected)


if __name__ == "__main__":
    run_job(main)
