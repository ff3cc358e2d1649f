"""The command `genrelab run`, which runs the workflow with Snakemake's arguments."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

import genrelab

PROGRESS_BAR_FLAG = "--logger=genrelab"
_PROFILE_FLAGS = ("--profile", "--workflow-profile")


def get_workflow_directory() -> Path:
    """Return the directory of the Snakefile, in an installed package or a checkout."""
    package = Path(genrelab.__file__).parent
    return package / "workflow" if (package / "workflow").is_dir() else package.parents[1]


def build_snakemake_arguments(arguments: list[str]) -> list[str]:
    """Add the built-in Snakefile to `arguments`, and resolve the names of built-in profiles."""
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith(_PROFILE_FLAGS) else [word])
    ]
    for index, word in enumerate(words[1:], 1):
        profile_directory = get_workflow_directory() / "profiles" / word.removeprefix("profiles/")
        if (
            words[index - 1] in _PROFILE_FLAGS
            and not Path(word).exists()
            and profile_directory.is_dir()
        ):
            words[index] = str(profile_directory)
    return [f"--snakefile={get_workflow_directory() / 'Snakefile'}", *words]


def build_snakemake_command(arguments: list[str]) -> list[str]:
    """Return the command that runs the workflow's launcher, which is not an installed module."""
    scripts_directory = str(get_workflow_directory() / "workflow_scripts")
    code = f"import sys; sys.path.append({scripts_directory!r}); import runtime.launcher"
    return [
        sys.executable,
        "-P",
        "-c",
        f"{code}; runtime.launcher.main()",
        *build_snakemake_arguments(arguments),
    ]


def main(options: Namespace) -> NoReturn:
    # A later --logger in the user's arguments overrides this one.
    logger = [PROGRESS_BAR_FLAG] if sys.stderr.isatty() else []
    os.execv(sys.executable, build_snakemake_command([*logger, *options.arguments]))
