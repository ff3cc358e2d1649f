"""The package, installed in a fresh environment outside the checkout, runs its own workflow."""

import os
import sys

import needs
import pytest
from snakemake_runs import (
    SHORT_DEMO,
    count_jobs_by_rule,
    read_result_table,
    run_command,
    write_config,
)

UV = [sys.executable, "-m", "uv", "--quiet"]


def install(requirement, environment):
    run_command([*UV, "venv", "--python", sys.executable, environment])
    constraints = needs.ROOT / "envs/constraints.txt"
    run_command([*UV, "pip", "install", "--python", environment, "-c", constraints, requirement])
    return environment


def run_demo(environment, directory, *arguments):
    config = write_config(directory, {"studies": {"demo": SHORT_DEMO}})
    command = [environment / "bin/genrelab", "run", *arguments, "--cores=2", "--configfile", config]
    variables = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""}
    output = run_command(command, cwd=directory, env=os.environ | variables)
    assert "site-packages/genrelab/workflow/profiles/default" in output
    assert str(needs.ROOT) not in output
    return output


def list_installed_files(environment):
    (package,) = environment.glob("lib/*/site-packages/genrelab")
    files = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(package) for path in files if path.is_file()}


@pytest.fixture(scope="module")
def wheel_environment(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    run_command([*UV, "build", "--wheel", "--out-dir", directory, needs.ROOT])
    return install(next(directory.glob("*.whl")), directory / "environment")


def test_wheel_runs_demo_and_report(wheel_environment, tmp_path):
    run_demo(wheel_environment, tmp_path)
    assert list(read_result_table(tmp_path, "demo", "scores")["system"]) == SHORT_DEMO["systems"]
    assert "generated" in (tmp_path / "results/demo/report.html").read_text()
    assert not list(wheel_environment.glob("lib/*/site-packages/runtime"))
    compare = [
        wheel_environment / "bin/genrelab",
        "compare",
        "results/demo",
        "results/reference/demo",
    ]
    variables = os.environ | {"PYTHONPATH": ""}
    assert "only in B" in run_command(compare, succeeds=False, cwd=tmp_path, env=variables)
    # This environment has none of the test dependencies, which include Pygments.
    run_demo(wheel_environment, tmp_path, "--report=report.zip")
    assert (tmp_path / "report.zip").stat().st_size > 0


def test_git_url_installs_same_files_as_wheel(wheel_environment, tmp_path):
    needs.require_program("git")
    if not (needs.ROOT / ".git").exists():
        needs.skip_or_fail("needs a git checkout")
    git_environment = install(f"git+{needs.ROOT.as_uri()}", tmp_path / "environment")
    assert list_installed_files(git_environment) == list_installed_files(wheel_environment)
    output = run_demo(git_environment, tmp_path / "work", "--until=list_corpus")
    assert count_jobs_by_rule(output).keys() == {"list_corpus"}
    assert "The results of" not in output
