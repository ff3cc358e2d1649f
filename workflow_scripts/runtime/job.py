"""The entry point of every rule's script, and accessors for its inputs.

Scripts import this module before any library, so that a forked job never has to import them.
"""

import gc
import os
import resource
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runtime.fork_server import delegate_to_server

if TYPE_CHECKING:
    from genrelab.extractors import Extractor

Job = Any
"""The `snakemake` object that Snakemake injects into a script."""

# Ctrl-C ends a job without a traceback; the main process reports it.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
delegate_to_server()
gc.disable()  # Garbage collection during imports slows a short job by a tenth.


def run_job(main: Callable[[Job], None]) -> None:
    """Call `main` with the job, record and publish its outputs, and log its usage or its error."""
    # Imported late, since a job that the fork server runs needs none of these in this process.
    from genrelab.cli import console
    from genrelab.components.hashing import hash_values
    from genrelab.errors import GenrelabError
    from genrelab.studies.model_origin import write_origin
    from runtime.invocation import get_invocation
    from runtime.log_filters import REPORTED_ERROR_STATUS
    from runtime.publishing import publish_outputs
    from runtime.receipts import record_outputs

    job = sys.modules["__main__"].snakemake
    log_path, outputs, force = Path(job.log[0]), list(job.output), get_invocation().is_forced
    results_directory = Path(job.log[0].rpartition("results/logs/")[0], "results")
    gc.freeze()
    gc.set_threshold(10_000)  # Compiling and plotting create many objects, and little garbage.
    gc.enable()
    try:
        with (
            record_outputs(outputs, hash_values([job.params.settings, job.params.code])),
            publish_outputs(outputs, results_directory, force=force),
        ):
            main(job)
            if origin := job.params.settings.get("origin"):
                write_origin(results_directory / job.wildcards.study, Path(origin), force=force)
        log_path.write_text(_format_usage())
        gc.freeze()  # Skips the collection at exit.
    except (GenrelabError, OSError, MemoryError) as error:
        message = f"Error: {console.format_error(error)}\n"
        if not (_write_log(log_path, message) and os.environ.get(console.RELAY_VARIABLE)):
            console.print_error(f"\n{console.truncate_message(message, log_path)}\n")
        sys.exit(REPORTED_ERROR_STATUS)
    except Exception:
        _write_log(log_path, traceback.format_exc())
        raise


def get_labelled_inputs(job: Job, name: str) -> list[tuple[dict[str, Any], str]]:
    """Return each path of the input `name`, preceded by its wildcards and planning metadata."""
    labels = job.params.settings["inputs"].get(name, [])
    return list(zip(labels, job.input.get(name, []), strict=True))


def get_feature_files(
    job: Job, input_names: Sequence[str] = ("extracted", "looked_up", "symbolic")
) -> dict[str, list[str]]:
    """Return the paths of the feature and chord tables in `input_names`, by extractor."""
    paths: dict[str, list[str]] = {}
    for name in input_names:
        for labels, path in get_labelled_inputs(job, name):
            paths.setdefault(labels["extractor"], []).append(path)
    return paths


def create_extractors(job: Job) -> list["Extractor"]:
    from genrelab.extractors import Extractor

    return list(map(Extractor.from_specification, job.params.settings["extractors"]))


def prepare_extractors(job: Job) -> list["Extractor"]:
    """Create the job's extractors, and load their weights or compile their code."""
    from genrelab.corpora.manifest.tables import read_download_directories
    from genrelab.storage.locks import acquire_host_lock
    from runtime.invocation import STATE_DIRECTORY

    directories = read_download_directories(job.input.locations)
    extractors = create_extractors(job)
    for extractor in extractors:
        if extractor.needs_compilation_lock:
            import numba

            # One cache per host, since a lock may not be visible to other hosts.
            cache_directory = STATE_DIRECTORY.absolute() / f"compiled-{socket.gethostname()}"
            numba.config.CACHE_DIR = str(cache_directory)  # type: ignore[attr-defined]
            lock_path = Path(f"{cache_directory}.lock")
            with acquire_host_lock(lock_path, "Waiting for another job to compile."):
                extractor.prepare(directories)
        else:
            extractor.prepare(directories)
    return extractors


def _format_usage() -> str:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"Done in {usage.ru_utime + usage.ru_stime:.2f} CPU seconds and {megabytes:.0f} MB.\n"


def _write_log(log_path: Path, text: str) -> bool:
    with suppress(OSError):  # The disk may be full.
        log_path.write_text(text, encoding="utf-8", errors="backslashreplace")
        return True
    return False
