"""How many of a checkpoint's blocks to load."""

from contextlib import suppress

from vocalmark.encoders.checkpoints import CONFIG, locate
from vocalmark.files import read_json


def cut_at(pinned: str, depth_key: str, most: int | None) -> int | None:
    """`most`, or None for all blocks where the checkpoint has no more than that."""
    with suppress(ValueError, KeyError):  # loading says what is wrong with such a config
        if most is not None and most < read_json(locate(pinned) / CONFIG)[depth_key]:
            return most
    return None
