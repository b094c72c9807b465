"""What a feature set declares.

The planner reads these declarations, so a module imports torch, openSMILE, Praat and librosa inside
its functions.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class FeatureSet:
    """`extract(examples, **settings)` yields one float array per example, in order.

    The array is a vector, or for a `sequence` has time on its first axis. It depends on its example
    alone, never on the others in the call. A value that cannot be measured is NaN.
    """

    extract: Callable[..., Iterator[np.ndarray]]
    methods: str  # a sentence for the report's methods text; settings fill its {fields}
    speed: float  # seconds of examples per second on one core, to size jobs
    # Names for the last axis, given the settings and its length. With names, the values are also
    # written to results/features/. Without, they stay in a memory-mapped cache.
    columns: Callable[[Mapping[str, Any], int], list[str]] | None = None
    sequence: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)  # defaults; `encoder` names a checkpoint
    whole_recording: bool = False  # its examples are whole recordings, whatever the task cuts
    gpu: bool = False
    imports: tuple[str, ...] = ()  # the slow ones of `extract`, which workers then load only once
    megabytes_per_hour: Callable[[Mapping[str, Any]], float] = lambda settings: 1.0
    citations: tuple[str, ...] = ()

    def column_names(self, settings: Mapping[str, Any], shape: Sequence[int] | None) -> list[str]:
        """Given the shape of any example's array, if there is an example."""
        return self.columns(settings, shape[-1]) if self.columns and shape else []
