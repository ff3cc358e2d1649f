"""A process that imports the libraries once, and forks for each short job of a local run.

Importing takes longer than such a job's work. The process that Snakemake starts sends its script to
the server and exits with the fork's status. If there is no server, it runs the script itself.
"""

import atexit
import gc
import importlib
import multiprocessing
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from functools import cache
from multiprocessing.connection import Client, Connection, wait
from pathlib import Path

from runtime.environment import SERVER_VARIABLE, THREAD_LIMITS

_PRELOADED_MODULES = """
    snakemake.iocontainers snakemake.logging pyarrow.dataset pyarrow.parquet
    sklearn.model_selection genrelab.corpora.manifest.inspection genrelab.corpora.manifest.tables
    genrelab.evaluation.augmentation genrelab.evaluation.cross_validation
    genrelab.systems.learners.fusion genrelab.evaluation.classifiers._perceptron
    genrelab.evaluation.classifiers._polynomial_svm genrelab.systems.learners.transfer
    genrelab.systems.learners.votes genrelab.extractors._tables genrelab.reporting.aggregation
    genrelab.reporting.report genrelab.systems.classifier matplotlib.backends.backend_pdf filelock
    genrelab.reporting.papers.anglade2010 genrelab.reporting.papers.lampropoulos2005
    genrelab.reporting.page fontTools.subset scipy.fft scipy.ndimage
"""


@cache
def start_server() -> None:
    """Start the server once, for the lifetime of this process. Forking is safe only on Linux."""
    if sys.platform != "linux":
        return
    directory = tempfile.mkdtemp(prefix="genrelab-")  # Accessible only to its owner.
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    os.environ[SERVER_VARIABLE] = f"{directory}/socket\n{sys.prefix}"
    code = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}); import {__name__}"
    command = [sys.executable, "-P", "-c", f"{code}; {__name__}.serve_jobs()"]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | THREAD_LIMITS)
    atexit.register(server.kill)


def delegate_to_server() -> None:
    """Run the current script in a fork of the server and exit, or return if that is impossible."""
    address, _, python_prefix = os.environ.pop(SERVER_VARIABLE, "").partition("\n")
    if python_prefix != sys.prefix or not THREAD_LIMITS.items() <= os.environ.items():
        return
    try:
        connection = Client(address)
    except OSError:  # The server is still importing.
        return
    connection.send((sys.argv[0], Path.cwd(), dict(os.environ)))
    try:
        status = connection.recv()
    except (EOFError, ConnectionError):  # The fork's supervisor was killed.
        status = -signal.SIGKILL
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(status)


def serve_jobs() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()
    for name in _PRELOADED_MODULES.split():
        importlib.import_module(name)
    importlib.import_module("numba").njit(lambda: 0)()  # Numba initialises on first use.
    gc.freeze()
    address = os.environ[SERVER_VARIABLE].partition("\n")[0]
    with socket.create_server(address, family=socket.AF_UNIX) as server:
        # stdin closes when the main process ends, even if it is killed.
        while wait([sys.stdin.fileno(), server]) == [server]:
            with Connection(server.accept()[0].detach()) as client:
                context = multiprocessing.get_context("fork")
                context.Process(target=_supervise_job, args=[client]).start()


def _supervise_job(client: Connection) -> None:
    """Run a job while `client` is connected, and send its exit status."""
    job = multiprocessing.get_context("fork").Process(target=_run_script, args=client.recv())
    job.start()
    if is_disconnected := client in wait([client, job.sentinel]):
        job.terminate()
    job.join()
    if not is_disconnected:
        client.send(job.exitcode)


def _run_script(script: str, directory: Path, environment: dict[str, str]) -> None:
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    runpy.run_path(script, run_name="__main__")
