"""A job's results for each track, so that its next run analyses only the tracks that changed."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from genrelab.components.hashing import get_file_stamp

Result = TypeVar("Result")
Analysis = Callable[[str, Path], Result]
"""A function of a track's id and its file."""


class _Entry(NamedTuple):
    stamp: tuple[object, ...]
    """The file's path, size and times. While they are unchanged, it is not hashed again."""
    content: tuple[str, str] | None
    """The file's hash, and its suffix, which can select the decoder."""
    result: Any


@contextmanager
def cache_by_track(
    analyse: Analysis[Result], cache_path: Path, checksum_path: Path, fingerprint: str
) -> Iterator[Analysis[Result]]:
    """Yield `analyse`, memoised by track id and file content. Exceptions are not cached.

    `fingerprint` must cover all else that a result depends on. On success, the results that were
    requested replace the cache, so it does not grow from run to run.

    The cache is read only if `checksum_path` holds the checksum of its content and `fingerprint`.
    So a partial or concurrent write needs no lock, and a file from elsewhere is never unpickled.
    """
    previous_entries: dict[str, _Entry] = {}
    entries: dict[str, _Entry] = {}
    with suppress(FileNotFoundError):
        data = cache_path.read_bytes()
        if checksum_path.read_bytes() == _compute_checksum(data, fingerprint):
            previous_entries = pickle.loads(data)

    def analyse_if_changed(track: str, file: Path) -> Result:
        entry, stamp = previous_entries.get(track), _get_stamp(file)
        if entry and (entry.stamp == stamp or entry.content == _identify_content(file)):
            result, content = cast(Result, entry.result), entry.content
        else:
            result = analyse(track, file)
            content = _identify_content(file)
        # If the file was edited meanwhile, `result` may not belong to `content`.
        if stamp and content and _get_stamp(file) == stamp:
            entries[track] = _Entry(stamp, content, result)
        return result

    yield analyse_if_changed
    data = pickle.dumps(entries)
    for path, content in (
        (cache_path, data),
        (checksum_path, _compute_checksum(data, fingerprint)),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _get_stamp(file: Path) -> tuple[object, ...] | None:
    """Return None on an error, which it is for `analyse` to report."""
    with suppress(OSError):
        return str(file), *get_file_stamp(file)
    return None


def _identify_content(file: Path) -> tuple[str, str] | None:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest(), file.suffix
    return None


def _compute_checksum(data: bytes, fingerprint: str) -> bytes:
    return hashlib.sha256(data).digest() + fingerprint.encode()
