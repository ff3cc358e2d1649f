import os
from pathlib import Path
from typing import Any

from runtime.job import Job, run_job

import pandas as pd

from genrelab.arrays import SAMPLE_RATE
from genrelab.charts.serialization import deserialize_chart
from genrelab.components.seeds import derive_seed
from genrelab.corpora.manifest.tables import map_tracks, select_shard
from genrelab.synthesis.arrangement import write_arrangement
from genrelab.synthesis.rendering import render_midi
from genrelab.synthesis.settings import SynthesisSettings
from genrelab.synthesis.temporary_audio import TEMPORARY_SUFFIX, write_temporary_audio


def main(job: Job) -> None:
    settings, synthesis = job.params.settings, SynthesisSettings(**job.params.settings["synthesis"])
    for directory in (job.output.midi, job.output.audio):
        Path(directory).mkdir()

    def synthesise_chart(row: Any) -> dict[str, Any]:
        midi = Path(job.output.midi, f"{row.Index}.mid")
        audio = Path(job.output.audio, f"{row.Index}{TEMPORARY_SUFFIX}")
        seed = derive_seed(settings["seed"], "arrangement", row.track)
        write_arrangement(deserialize_chart(row.chart), row.genre, midi, seed=seed)
        write_temporary_audio(audio, samples := render_midi(midi, synthesis))
        return {"path": os.fsencode(audio), "seconds": len(samples) / SAMPLE_RATE}

    charts = select_shard(pd.read_parquet(job.input.manifest), **settings["shard"])
    map_tracks(charts, synthesise_chart).to_parquet(job.output.tracks)


if __name__ == "__main__":
    run_job(main)
