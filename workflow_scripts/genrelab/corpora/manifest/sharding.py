"""Assignment of tracks to shards."""

from genrelab.components.seeds import derive_seed


def get_shard_index(track: str, shard_count: int) -> int:
    """Hash the track id to a shard index, so that adding a track invalidates only one shard."""
    # A CRC is linear, so it would distribute numbered file names unevenly.
    return derive_seed(0, "shard", track) % shard_count
