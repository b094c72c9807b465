"""Loading the first blocks of a checkpoint with transformers: every weight from the file, or an error."""

from pickle import UnpicklingError
from typing import Any

import torch
from safetensors import SafetensorError

from vocalmark.encoders.checkpoints import locate, read_config
from vocalmark.errors import UserError


def load_frozen(architecture: Any, pinned: str, depth_key: str, depth: int | None, **options: Any) -> Any:
    """`architecture` is a transformers class, and `depth_key` the config entry that counts its blocks."""
    from transformers.utils import logging

    # The blocks that are left out on purpose would be listed as a warning.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = locate(pinned)
    config = read_config(folder, architecture.config_class.model_type, pinned)
    try:
        if depth is not None and depth > config[depth_key]:
            raise UserError(f"Encoder '{pinned}' has {config[depth_key]} blocks. Name one with {depth}.")
        model, report = architecture.from_pretrained(
            folder,
            weights_only=True,
            local_files_only=True,
            dtype=torch.float32,
            output_loading_info=True,
            **({} if depth is None else {depth_key: depth}),
            **options,
        )
    except (OSError, ValueError, SafetensorError, UnpicklingError) as error:
        raise UserError(f"Encoder '{pinned}' cannot be read ({error}). Fetch its files again.") from error
    # A vector that only masks frames during pre-training is absent from many checkpoints.
    if missing := sorted(set(report["missing_keys"]) - {"masked_spec_embed"}):
        raise UserError(f"Encoder '{pinned}' lacks weights such as '{missing[0]}'. Name a whole checkpoint.")
    return model.eval().requires_grad_(False)
