"""From Snakemake's `config` to a validated plan."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from genrelab.cli.console import format_error, print_error
from genrelab.errors import GenrelabError
from genrelab.storage.escaping import escape_message
from genrelab.studies.config.validation import load_default_config, merge_configs
from genrelab.studies.config.yaml_files import check_config_files
from genrelab.studies.planning.plan import Plan
from runtime.invocation import get_invocation, is_cluster_job


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Exit with the message of a user-facing error, which Snakemake would wrap in a traceback."""
    try:
        yield
    except (GenrelabError, OSError) as error:
        sys.exit(escape_message(f"\nError: {format_error(error)}\n"))


@exit_on_error()
def create_plan(workflow_directory: Path, overrides: dict[str, Any]) -> Plan:
    if " " in sys.executable:
        raise GenrelabError(
            f"Snakemake cannot run scripts with a Python whose path has a space: {sys.executable}. "
            "Create the virtual environment elsewhere; the working directory may stay."
        )
    options = get_invocation().parse_options()
    check_config_files(options.configfile)
    for assignment in options.config:
        key, _, text = assignment.partition("=")
        with suppress(yaml.YAMLError):  # Snakemake takes such a value as a string.
            restore_parameter_types(overrides, {key: yaml.safe_load(text)})
    plan = Plan(load_default_config(workflow_directory), overrides)
    plan.print_summary = None if is_cluster_job() else print_error
    return plan


def restore_parameter_types(config: Any, typed_config: Any) -> None:
    """Copy the values under each key `parameters` from `typed_config` to `config`.

    Snakemake parses nested --config values as strings. The schema converts all others, but an
    extension's parameters have no declared types.
    """
    if isinstance(config, dict) and isinstance(typed_config, dict):
        for key in config.keys() & typed_config.keys():
            if key == "parameters" and isinstance(typed_config[key], dict):
                config[key] = merge_configs(config[key], typed_config[key])
            else:
                restore_parameter_types(config[key], typed_config[key])
