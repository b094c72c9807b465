"""A fitted model as a folder that describes itself: JSON and safetensors, and no code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from vocalmark.errors import UserError
from vocalmark.files import read_json, write_json
from vocalmark.models.base import Model, Target
from vocalmark.models.catalogue import MODELS, model_class

FORMAT = 1
MANIFEST = "bundle.json"
PARTS = "parts"  # a sum of tasks holds each one's bundle here
LARGEST_MANIFEST = 10_000_000  # bytes


def target_of(described: dict[str, Any]) -> Target:
    scale = described["scale"]
    return Target(tuple(described["classes"]), scale and (scale[0], scale[1]))


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_json(folder / MANIFEST, {"format": FORMAT} | manifest, indent=1)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        path = folder / MANIFEST
        if not path.is_file():
            raise UserError(
                f"{folder}: this is not a model bundle, as it has no {MANIFEST}. "
                "Give a folder such as results/models/STUDY/TASK/MODEL."
            )
        try:
            if path.stat().st_size > LARGEST_MANIFEST:
                raise ValueError("too large")
            manifest = read_json(path)
            newer, known = manifest["format"] > FORMAT, manifest["model"] in MODELS
            target_of(manifest["target"])
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise UserError(f"{path}: the file is damaged ({error}). Copy the whole bundle again.") from error
        if newer or not known:
            raise UserError(f"{folder}: a newer vocalmark made this bundle. Upgrade vocalmark to use it.")
        return cls(folder, manifest)

    @property
    def target(self) -> Target:
        return target_of(self.manifest["target"])

    @property
    def parts(self) -> list["Bundle"]:
        """The bundles whose estimates add up to this one's; itself, unless its task is a sum."""
        return [
            Bundle.open(self.folder / PARTS / Path(name).name) for name in self.manifest.get("sum", ())
        ] or [self]

    def load(self) -> Model:
        try:
            return model_class(self.manifest["model"]).load(
                self.folder, self.target, self.manifest["settings"]
            )
        except (OSError, SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise UserError(
                f"{self.folder}: the bundle is damaged ({error}). Copy all of it again."
            ) from error
