"""A fitted model as a folder that describes itself: JSON and safetensors, and no code."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from vocalmark.errors import UserError
from vocalmark.files import read_json
from vocalmark.manifest import FORMAT, MANIFEST, PARTS, target_of
from vocalmark.models.base import Model, Target
from vocalmark.models.catalogue import MODELS, model_class

LARGEST_MANIFEST = 20_000_000  # bytes
LARGEST_SETTING = 100_000  # beyond any real width, count or number of epochs


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path | str) -> "Bundle":
        folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            raise UserError(
                f"{folder}: this is not a model bundle, as it has no {MANIFEST}. "
                "Give a folder such as results/models/STUDY/TASK/MODEL."
            )
        with _damage(folder):
            if (folder / MANIFEST).stat().st_size > LARGEST_MANIFEST:
                raise ValueError(f"{MANIFEST} is too large")
            manifest = read_json(folder / MANIFEST)
            if manifest["format"] > FORMAT or manifest["model"] not in MODELS:
                raise UserError(f"{folder}: a newer vocalmark made this bundle. Upgrade vocalmark to use it.")
            target_of(manifest["target"])
            if "sum" not in manifest:
                inputs = manifest["reading"]["inputs"].values()
                for settings in (
                    manifest["settings"],
                    manifest["selection"]["cut"],
                    *(how["settings"] for how in inputs),
                ):
                    _require_sane(settings)
        return cls(folder, manifest)

    @property
    def target(self) -> Target:
        return target_of(self.manifest["target"])

    @property
    def predicts(self) -> str:
        return self.manifest["target"]["name"]

    @property
    def parts(self) -> list["Bundle"]:
        """The bundles whose estimates add up to this one's; itself, unless its task is a sum."""
        names = self.manifest.get("sum", ())
        return [Bundle.open(self.folder / PARTS / Path(name).name) for name in names] or [self]

    @property
    def encoders(self) -> list[str]:
        inputs = (how for part in self.parts for how in part.manifest["reading"]["inputs"].values())
        return sorted({how["settings"]["encoder"] for how in inputs if "encoder" in how["settings"]})

    def require(self, target: str, use: str) -> "Bundle":
        if self.predicts != target:
            raise UserError(
                f"{self.folder}: this bundle predicts '{self.predicts}'. {use} needs one of a '{target}' "
                "task."
            )
        return self

    def load(self) -> Model:
        with _damage(self.folder):
            return model_class(self.manifest["model"]).load(
                self.folder, self.target, self.manifest["settings"]
            )


def _require_sane(settings: dict[str, Any]) -> None:
    """A stranger's bundle must not be able to ask for a network, or a number of windows, of any size."""
    for key, value in settings.items():
        for number in value if isinstance(value, list) else [value]:
            if isinstance(number, int | float) and not 0 <= number <= LARGEST_SETTING:
                raise ValueError(f"its setting {key} is {number}")
        if key in ("seconds", "step", "window") and not 0.01 <= value <= 60:
            raise ValueError(f"its setting {key} is {value}")


@contextmanager
def _damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        SafetensorError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
    ) as error:
        raise UserError(f"{folder}: the bundle is damaged ({error}). Copy all of it again.") from error
