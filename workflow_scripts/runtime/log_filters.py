"""Replacements for the tracebacks of Snakemake's main process: one line for each failure."""

import errno
import logging
import os
import re
import signal
import sys
from functools import cache
from types import TracebackType

from genrelab.cli.console import (
    flush_or_discard,
    format_error,
    print_error,
    report_interrupt,
)
from genrelab.errors import GenrelabError
from genrelab.storage.escaping import escape_message

REPORTED_ERROR_STATUS = 65
"""The exit status of a job that has reported its own error."""

_JOB_SIGNAL = re.compile(r"died with <Signals\.\w+: (\d+)>|non-zero exit status (1[345]\d)\.")
_SHELL_SIGNAL_OFFSET = 128
_WRITE_ERRORS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EPIPE)]


def install_exception_hooks() -> None:
    """Replace the tracebacks of Ctrl-C, I/O errors and input errors in the main process."""
    sys.excepthook = _handle_uncaught_exception
    # On a full disk the default would print a traceback for each log record.
    logging.Handler.handleError = _handle_logging_error  # type: ignore[method-assign]


def _handle_logging_error(self: logging.Handler, record: logging.LogRecord) -> None:
    if error := sys.exception():
        _print_error_once(f"Error: cannot write the log: {format_error(error)}")


@cache
def _print_error_once(message: str) -> None:
    print_error(message)


def _handle_uncaught_exception(
    error_type: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    flush_or_discard(sys.stdout)
    if isinstance(error, KeyboardInterrupt):
        report_interrupt()
    elif isinstance(error, GenrelabError | OSError | MemoryError):
        print_error(f"Error: {format_error(error)}")
    else:
        sys.__excepthook__(error_type, error, traceback)


def rewrite_log_record(record: logging.LogRecord) -> bool:
    """Filter Snakemake's log: escape text, and shorten killed jobs and write errors to one line."""
    original = message = record.getMessage()
    if f"returned non-zero exit status {REPORTED_ERROR_STATUS}." in message:
        return False
    if record.levelno >= logging.ERROR and "exception" in vars(record):
        if match := _JOB_SIGNAL.search(message):
            signal_number = int(match[1] or int(match[2]) - _SHELL_SIGNAL_OFFSET)
            if signal_number == signal.SIGINT:
                return False
            message = _format_killed_job(message, signal_number)
        elif reasons := [reason for reason in _WRITE_ERRORS if reason in message]:
            message = f"Error: cannot write output: {reasons[0]}"
    if (message := escape_message(message)) != original:
        record.msg, record.args = message, ()
    return True


def _format_killed_job(snakemake_message: str, signal_number: int) -> str:
    script = re.search(r"\.(\w+)\.py'? ?'? (?:died|returned)", snakemake_message)
    job = f"job {script[1]}" if script else "a job"
    message = f"Error: {job} was killed by signal {signal_number}"
    if signal_number == signal.SIGKILL:
        message += ", probably for lack of memory: try fewer --cores"
    return message
