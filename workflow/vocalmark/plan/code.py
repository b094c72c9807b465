"""A digest of the code behind a job, so that editing a stage reruns that stage and no other."""

import re
from functools import cache
from importlib import metadata
from pathlib import Path

from vocalmark.files import digest
from vocalmark.layout import PACKAGE

_IMPORT = re.compile(r"^\s*(?:from\s+([\w.]+)\s+import\s+(\([^)]*\)|.*)|import\s+([\w.]+))", re.MULTILINE)
# Libraries whose version can change a stored value. Mixing two versions in one table would go unseen.
LIBRARIES = {
    "av": "av",
    "scipy": "scipy",
    "soxr": "soxr",
    "opensmile": "opensmile",
    "parselmouth": "praat-parselmouth",
    "librosa": "librosa",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "pyannote": "pyannote.metrics",
    "torch": "torch",
    "transformers": "transformers",
}


@cache
def code_digest(*modules: str) -> str:
    """Of these modules, all of ours that they import, and the versions of any `LIBRARIES` they import."""
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found[name], imports = _scan(name)
            waiting += imports
    return digest(found)


def package_modules(package: str) -> list[str]:
    return sorted(f"{package}.{path.stem}" for path in _path(package).glob("*.py"))


@cache
def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"


def _path(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:])


def _file(module: str) -> Path:
    return _path(module) / "__init__.py" if _path(module).is_dir() else _path(module).with_suffix(".py")


@cache
def _scan(module: str) -> tuple[str, list[str]]:
    if module in LIBRARIES:
        return version(LIBRARIES[module]), []
    text, imports = _file(module).read_text(encoding="utf-8"), []
    for source, names, plain in _IMPORT.findall(text):
        top = (source or plain).partition(".")[0]
        if top in LIBRARIES:
            imports.append(top)
        elif top == "vocalmark":
            members = (
                [f"{source}.{name}" for name in re.findall(r"\w+", names)]
                if _path(source or plain).is_dir()
                else []
            )
            imports += [source or plain, *(member for member in members if _file(member).is_file())]
    return digest(text), imports
