import numpy as np
import pandas as pd
import pytest

from genrelab.evaluation.feature_files import read_feature_file, write_feature_file


@pytest.mark.parametrize("row_count", [0, 1, 3])
@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_table_survives_round_trip(tmp_path, precision, row_count):
    values = np.random.default_rng(0).normal(size=(3, 3)).astype(precision)
    table = pd.DataFrame(values, columns=["seconds", "z", "features"])
    table.insert(0, "track", list("abc"))
    table = table[:row_count]
    table.attrs = {"measures": ["seconds"], "has_families": True}
    write_feature_file(table, tmp_path / "shard")
    actual = read_feature_file(tmp_path / "shard")
    pd.testing.assert_frame_equal(actual, table, check_exact=True)
    assert actual.attrs == table.attrs
    assert "seconds" in pd.read_parquet(tmp_path / "shard")
