"""Parquet files of extractor outputs.

Parquet takes a fixed time per column, which dominates in a shard with a few tracks and thousands of
features. So the features are stored as one list per row, and their names as metadata.
"""

import numpy as np
import pandas as pd

_FEATURES = "features"


def write_feature_file(table: pd.DataFrame, path: str) -> None:
    """Write `table`. Its features are the float columns that are not in `attrs["measures"]`."""
    features = table.drop(columns=list(table.attrs["measures"]), errors="ignore")
    features = features.select_dtypes("floating")
    if not features.empty:
        table = table.drop(columns=features.columns)
        table[_FEATURES] = list(features.to_numpy())
        table.attrs[_FEATURES] = list(features.columns)
    table.to_parquet(path, use_dictionary=False)


def read_feature_file(path: str) -> pd.DataFrame:
    """Read a table with one column per feature, from `write_feature_file` or from pandas."""
    table = pd.read_parquet(path)
    if (names := table.attrs.pop(_FEATURES, None)) is None:
        return table
    features = pd.DataFrame(np.vstack(list(table.pop(_FEATURES))), columns=names, copy=False)
    features.attrs = table.attrs
    return pd.concat([table, features], axis=1)
