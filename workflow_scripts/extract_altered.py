from functools import cache
from pathlib import Path

from runtime.job import Job, create_extractors, prepare_extractors, run_job

import pandas as pd

from genrelab.audio import load_audio
from genrelab.corpora.manifest.tables import get_track_path, sample_tracks, select_shard
from genrelab.dsp.augmentation import iter_transformed_excerpts, list_transform_names
from genrelab.dsp.preprocessing import preprocess_audio
from genrelab.evaluation.feature_files import write_feature_file
from genrelab.extractors._tables import Row, build_tables, extract_rows
from runtime.reuse import reuse_results


def main(job: Job) -> None:
    settings = job.params.settings
    get_prepared_extractors = cache(lambda: prepare_extractors(job))

    def extract_excerpts(track: str, file: Path) -> list[list[Row]]:
        return [
            extract_rows(
                get_prepared_extractors(),
                preprocess_audio(excerpt) if settings["conditioned"] else excerpt,
                track,
            )
            for _, excerpt in iter_transformed_excerpts(
                load_audio(file), settings["purpose"], track
            )
        ]

    tracks = pd.read_parquet(job.input.tracks)
    if settings["held_out"] and (tracks["split"] == "test").any():
        tracks = tracks[tracks["split"] == "test"]
    tracks = select_shard(sample_tracks(tracks, settings["pieces"]), **settings["shard"])
    with reuse_results(job, extract_excerpts) as get_excerpt_rows:
        rows_by_track = (
            (row.track, rows)
            for row in tracks.itertuples()
            for rows in get_excerpt_rows(row.track, get_track_path(row))
        )
        tables = build_tables(create_extractors(job), rows_by_track)
    for table, path in zip(tables, job.output, strict=True):
        table["alteration"] = list_transform_names(settings["purpose"]) * len(tracks)
        write_feature_file(table, path)


if __name__ == "__main__":
    run_job(main)
