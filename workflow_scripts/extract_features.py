from functools import cache
from pathlib import Path

from runtime.job import Job, create_extractors, prepare_extractors, run_job

import pandas as pd

from genrelab.corpora.manifest.tables import get_track_path, select_usable_tracks
from genrelab.evaluation.feature_files import write_feature_file
from genrelab.extractors import Extractor
from genrelab.extractors._tables import Row, build_tables, concatenate_repeats, extract_rows
from genrelab.synthesis.temporary_audio import load_track_audio
from runtime.reuse import reuse_results


def main(job: Job) -> None:
    seeds = job.params.settings["seeds"]

    def copy_per_seed(extractors: list[Extractor]) -> list[Extractor]:
        return [extractors[0].model_copy(update={"seed": seed}) for seed in seeds] or extractors

    get_prepared_extractors = cache(lambda: copy_per_seed(prepare_extractors(job)))

    def extract_track(track: str, file: Path) -> list[Row]:
        samples = load_track_audio(file)
        if job.params.settings["conditioned"]:
            from genrelab.dsp.preprocessing import preprocess_audio  # Slow to import.

            samples = preprocess_audio(samples)
        return extract_rows(get_prepared_extractors(), samples, track)

    tracks = select_usable_tracks(pd.read_parquet(job.input.tracks)).itertuples()
    with reuse_results(job, extract_track) as get_rows:
        tables = build_tables(
            copy_per_seed(create_extractors(job)),
            ((row.track, get_rows(row.track, get_track_path(row))) for row in tracks),
        )
    if seeds:
        tables = [concatenate_repeats(tables)]
    for table, path in zip(tables, job.output, strict=True):
        write_feature_file(table, path)


if __name__ == "__main__":
    run_job(main)
