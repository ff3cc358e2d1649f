"""The feature sets that `genrelab train` extracts in one job."""

import pytest

from genrelab.cli.arguments import build_parser
from genrelab.cli.train_config import build_config


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--system effnet", ["chords"]),
        ("--system effnet combined", None),
        ("--system effnet --config heard_together=[chords,effnet]", None),
        ("", None),
    ],
)
def test_unused_feature_sets_are_not_extracted_with_the_chords(tmp_path, arguments, expected):
    options = build_parser().parse_args(["train", str(tmp_path), *arguments.split()])
    assert build_config(tmp_path, tmp_path / "output", options).get("heard_together") == expected
