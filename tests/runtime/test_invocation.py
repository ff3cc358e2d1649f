import os

import pytest
import yaml
from snakemake.cli import parse_config

from runtime.configuration import restore_parameter_types
from runtime.environment import set_job_environment
from runtime.invocation import Invocation


@pytest.mark.parametrize(
    ("command", "is_query", "is_forced"),
    [
        ("-call paper", False, False),
        ("--forceall --forcerun write_tables", False, False),
        ("-c8 --force", False, True),
        ("-npf", True, True),
        ("--report=report.zip", True, False),
        ("--list-rules", True, False),
    ],
)
def test_flags_are_recognised(command, is_query, is_forced):
    invocation = Invocation(0, command.split())
    assert (invocation.is_query, invocation.is_forced) == (is_query, is_forced)


@pytest.mark.parametrize("directory", ["--directory=out", "--dir out", "-d out", "-dout"])
def test_options_are_parsed_in_every_spelling(directory):
    arguments = f"-np -c8 --config a=1 b=2 {directory} paper --conda-prefix x".split()
    options = Invocation(0, arguments).parse_options()
    assert (options.config, options.directory.name) == (["a=1", "b=2"], "out")


def test_command_line_parameters_keep_their_types():
    text = "{mine: {title: 1999, parameters: {flag: false, size: 3, word: 'false'}}}"
    config = parse_config([f"extensions={text}"])
    restore_parameter_types(config, {"extensions": yaml.safe_load(text)})
    parameters = {"flag": False, "size": 3, "word": "false"}
    assert config == {"extensions": {"mine": {"title": "1999", "parameters": parameters}}}


@pytest.mark.parametrize(
    ("is_cluster_job", "allocated", "expected"),
    [(True, {}, ""), (True, {"CUDA_VISIBLE_DEVICES": "1"}, "1"), (False, {}, None)],
)
def test_cluster_job_sees_only_allocated_gpus(monkeypatch, is_cluster_job, allocated, expected):
    monkeypatch.setattr(os, "environ", dict(allocated))
    set_job_environment(is_cluster_job=is_cluster_job)
    assert os.environ.get("CUDA_VISIBLE_DEVICES") == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("-c8 --forceall", True),
        ("-pF", True),
        ("--forcerun extract_features", True),
        ("-R extract_features", True),
        ("--force ./results/shard.parquet", True),
        ("results/shard.parquet", False),
        ("collection --force --directory=Rock", False),  # As `genrelab train` runs Snakemake
    ],
)
def test_forced_jobs_recompute_every_track(command, expected):
    invocation = Invocation(0, command.split())
    assert invocation.is_recomputation_forced(["results/shard.parquet"]) == expected
