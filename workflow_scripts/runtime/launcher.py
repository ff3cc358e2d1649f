"""Snakemake's command line for `genrelab run`: runs take turns, and resume after a kill."""

import atexit
import gc
import os
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import psutil

from genrelab.cli.console import print_error
from genrelab.storage.locks import RemoteLockError, acquire_lock, get_owner_file
from genrelab.studies.config.yaml_files import check_config_files
from runtime.environment import set_job_environment
from runtime.fork_server import start_server
from runtime.invocation import STATE_DIRECTORY, Invocation
from runtime.log_filters import install_exception_hooks

# The default rate, over a longer timespan. Each finished job wakes the scheduler once per timespan
# for the rest of the run, which at the default of 1 s takes a tenth of a core.
_RATE_LIMIT = "--max-jobs-per-timespan=6000/1m"


def main() -> None:
    install_exception_hooks()
    # Planning creates many objects and little garbage; collecting it takes a fifth of the time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    invocation = Invocation(0, sys.argv[1:])
    options = invocation.parse_options()
    check_config_files(options.configfile)
    if not (options.profile or os.environ.get("SNAKEMAKE_PROFILE")):
        sys.argv.insert(1, _RATE_LIMIT)
    directory = options.directory.resolve()
    lock_path = directory / STATE_DIRECTORY / "run.lock"
    if invocation.is_query:
        return _run_snakemake()
    if "--unlock" in invocation.arguments:
        for path in (lock_path, *directory.glob("results/downloads/*/.*.lock")):
            get_owner_file(path).unlink(missing_ok=True)
    try:
        lock_path.parent.mkdir(parents=True, exist_ok=True)
        with acquire_lock(lock_path, f"Waiting for another run in {directory} to end.") as is_stale:
            if is_stale and not _is_snakemake_running(directory):
                command = [sys.executable, "-m", "snakemake", "--unlock", *invocation.arguments]
                subprocess.run(command, capture_output=True)  # The run itself reports any error.
            set_job_environment(is_cluster_job=False)
            start_server()  # It imports while Snakemake builds the DAG.
            _run_snakemake()
    except RemoteLockError as error:
        print_error(
            f"Error: {directory} is locked by {error.owner}. Run this command on that host, where "
            "it waits for the lock. If that run has ended, use --unlock once."
        )
        sys.exit(1)


def _run_snakemake() -> None:
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    finally:
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # It would delay the exit by the timespan.
                thread.cancel()


def _is_snakemake_running(directory: Path) -> bool:
    """Return whether another workflow runs in `directory`, whose locks --unlock would remove."""
    return any(
        process.info["cwd"] == str(directory)
        and "snakemake" in (Path(word).name for word in (process.info["cmdline"] or [])[:3])
        for process in psutil.process_iter(["cwd", "cmdline"])
    )
