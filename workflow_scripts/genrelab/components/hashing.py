"""Hashes of code and files, which make a job rerun when its result could change."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from genrelab.components.references import load_module, resolve_existing_path, wrap_errors
from genrelab.components.syntax_dump import dump_syntax
from genrelab.components.versions import NUMERICAL_PACKAGES, get_distribution_versions

LIBRARY_DIRECTORY = Path(__file__).parents[1]


class _ModuleSummary(NamedTuple):
    hash: bytes
    dependencies: list[Path]
    packages: set[str]
    """The top-level packages that it imports."""


def hash_code(*files: Path, root: Path | None = None) -> str:
    """Hash `files` and their imports from the library or `root`, ignoring comments."""
    return hash_values(sorted(module.hash for module in _collect_modules(files, root)))


def get_library_versions(*files: Path, root: Path | None = None) -> list[str]:
    """Return the versions of the numerical libraries that the same code imports."""
    return get_distribution_versions(
        name for module in _collect_modules(files, root) for name in module.packages
    )


def hash_reference(reference: str) -> str:
    """Hash the code that `file.py:name` or `package.module:name` refers to.

    An installed package is too large to traverse, so its version is hashed instead.
    """
    module = load_module(reference.rpartition(":")[0])
    file = Path(module.__file__ or "")
    if _is_installed(file):
        package = sys.modules[module.__name__.partition(".")[0]]
        return hash_values([getattr(package, "__version__", ""), hash_content(str(file))])
    return hash_code(file, root=_get_import_root(module))


def compute_portable_digest(reference: str) -> str:
    """Hash the user's code behind `reference`, independently of Python, genrelab and packages.

    Stored models hold this digest, so its definition must never change.
    """
    module_name, _, attribute = reference.rpartition(":")
    if is_dependency(module := load_module(module_name)):
        return hash_values([module.__name__, attribute])
    dumps = sorted(map(dump_syntax, find_custom_modules(module).values()))
    return hash_values([attribute, *dumps])


def is_dependency(module: ModuleType) -> bool:
    """Return whether `module` belongs to genrelab or an installed package, not to the user."""
    file = Path(module.__file__ or "")
    return file.is_relative_to(LIBRARY_DIRECTORY) or _is_installed(file)


def find_custom_modules(module: ModuleType) -> dict[Path, ast.Module]:
    """Parse a user's `module` and the user's modules that it imports, transitively."""
    trees, pending, root = {}, [Path(module.__file__ or "")], _get_import_root(module)
    while pending:
        if (file := pending.pop()) not in trees and not file.is_relative_to(LIBRARY_DIRECTORY):
            trees[file] = _parse_without_docstrings(file)
            pending += filter(Path.is_file, resolve_import_paths(trees[file], file, root))
    return trees


def resolve_import_paths(tree: ast.Module, file: Path, root: Path | None) -> Iterator[Path]:
    """Yield each path, existing or not, that an import statement in `tree` could refer to."""
    for node in _walk_statements(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from _iter_candidate_paths(node, file, root)


def get_reference_versions(reference: str) -> list[str]:
    """Return the versions of the numerical libraries used; for an installed package, all."""
    module = load_module(reference.rpartition(":")[0])
    file = Path(module.__file__ or "")
    if _is_installed(file):
        return get_distribution_versions(NUMERICAL_PACKAGES)
    return get_library_versions(file, root=_get_import_root(module))


def hash_library() -> str:
    """Hash the entire library, for a report's provenance."""
    return hash_content(str(LIBRARY_DIRECTORY), (".py", ".npz", ".yaml"))


def hash_content(raw_path: str, suffixes: tuple[str, ...] = ("",)) -> str:
    """Hash a file, or the names and contents of a directory's files with these `suffixes`."""
    path, digest = resolve_existing_path(raw_path), hashlib.sha256()
    with wrap_errors(f"{raw_path} cannot be read"):
        for file in list_files(path, suffixes) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").digest()
            digest.update(bytes(file.relative_to(path)) + content)
    return digest.hexdigest()[:16]


def hash_values(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()[:16]


def list_files(directory: Path, suffixes: tuple[str, ...]) -> list[Path]:
    files = directory.rglob("[!.]*")
    return sorted(file for file in files if file.name.lower().endswith(suffixes) and file.is_file())


def get_file_stamp(file: Path) -> tuple[int, int, int]:
    """Return (size, mtime, ctime). Unlike mtime, no copy or tag editor can reset ctime."""
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_installed(file: Path) -> bool:
    is_external = not file.is_relative_to(LIBRARY_DIRECTORY)
    return is_external and ("site-packages" in file.parts or file.suffix != ".py")


def _get_import_root(module: ModuleType) -> Path | None:
    """Return the directory that a custom module's absolute imports are resolved against."""
    file, package = Path(module.__file__ or ""), module.__package__ or ""
    return (
        None
        if file.is_relative_to(LIBRARY_DIRECTORY)
        else file.parents[package.count(".") + bool(package)]
    )


def _collect_modules(files: Iterable[Path], root: Path | None) -> Iterable[_ModuleSummary]:
    modules, pending = {}, list(files)
    while pending:
        if (file := pending.pop()) not in modules:
            is_custom = root and not file.is_relative_to(LIBRARY_DIRECTORY)
            modules[file] = (
                _summarize_module(file, root) if is_custom else _summarize_library_module(file)
            )
            pending += modules[file].dependencies
    return modules.values()


def _summarize_module(file: Path, root: Path | None = None) -> _ModuleSummary:
    if file.suffix != ".py":
        return _ModuleSummary(hashlib.sha256(file.read_bytes()).digest(), [], set())
    tree = _parse_without_docstrings(file)
    dependencies: list[Path] = []
    packages: set[str] = set()
    for node in _walk_statements(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            dependencies += filter(Path.is_file, _iter_candidate_paths(node, file, root))
            imported_names = (
                [node.module]
                if isinstance(node, ast.ImportFrom)
                else [alias.name for alias in node.names]
            )
            packages |= {name.partition(".")[0] for name in imported_names if name}
    if file.is_relative_to(LIBRARY_DIRECTORY) and file.parent != LIBRARY_DIRECTORY:
        for data in _list_package_data(file.parent):
            # Data that is named after a module belongs to that module alone.
            if data.stem == file.stem or not data.with_suffix(".py").exists():
                dependencies.append(data)
    return _ModuleSummary(hashlib.sha256(ast.dump(tree).encode()).digest(), dependencies, packages)


_summarize_library_module = cache(_summarize_module)


def _parse_without_docstrings(file: Path) -> ast.Module:
    with wrap_errors(f"{file} cannot be imported"):
        tree = ast.parse(file.read_bytes())
    for node in _walk_statements(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return tree


def _walk_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but several times faster, since it skips expressions."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield child
            yield from _walk_statements(child)


def _iter_candidate_paths(
    node: ast.Import | ast.ImportFrom, file: Path, root: Path | None
) -> Iterator[Path]:
    """Yield the paths that an import could refer to, except genrelab's own `__init__.py`."""
    level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
    for alias in node.names:
        parts = f"{package}.{alias.name}".strip(".").split(".")
        path = file.parents[level - 1] if level else root
        if not level and parts[0] == LIBRARY_DIRECTORY.name:
            path, parts = LIBRARY_DIRECTORY, parts[1:]
        if path:
            for part in parts:
                path /= part
                yield from (path.with_suffix(".py"), path / "__init__.py")


@cache
def _list_package_data(package: Path) -> list[Path]:
    """List a package's data files, which count as part of each of its modules."""
    return [
        path
        for path in package.rglob("[!.]*")
        if path.is_file() and path.suffix != ".py" and "__pycache__" not in path.parts
    ]
