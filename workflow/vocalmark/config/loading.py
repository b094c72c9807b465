"""Reading config.yaml, and saying plainly what is wrong with it."""

from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from vocalmark.config.schema import Config, Section
from vocalmark.errors import UserError, suggest


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text for the schema to convert, as YAML would turn `no` and `007` into others."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        given: dict[Any, Any] = super().construct_mapping(node, deep)
        mapping = given.pop("<<", {}) | given
        return {key: value for key, value in mapping.items() if value not in ("", "~", "null")}


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _TextLoader)
    except OSError as error:
        raise UserError(
            f"{path}: {error.strerror}. `vocalmark init DIR` writes a project to start from."
        ) from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(
            f"{path}, line {line}: {error.problem}. Check the names and the indentation there."
        ) from error
    except yaml.YAMLError as error:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as plain text in UTF-8.") from error


def load_config(path: Path) -> Config:
    try:
        return Config.model_validate(read_yaml(path) or {})
    except ValidationError as error:
        raise UserError(*(f"{path}: {_explain(detail)}" for detail in error.errors())) from error


def _explain(error: ErrorDetails) -> str:
    keys = [str(key) for key in error["loc"] if "[" not in str(key)]
    where, found = ".".join(keys) or "the top level", error["input"]
    match error["type"]:
        case "extra_forbidden":
            return f"{where}: there is no key '{keys[-1]}'. {suggest(keys[-1], _keys_at(keys[:-1]))}"
        case "missing":
            return f"{where} is missing. Add it."
        case "literal_error":
            return (
                f"{where}: found '{found}'. "
                f"{suggest(str(found), error['ctx']['expected'].split(chr(39))[1::2])}"
            )
        case "value_error":
            return f"{where}: {error['ctx']['error']}."
        case "string_pattern_mismatch" if error["loc"][-1] == "[key]":
            return f"{where}: '{found}' becomes a folder's name. Use letters, digits, '_' and '-' only."
        case "model_type" | "dict_type":
            return f"{where}: found {found!r}. Give `key: value` pairs here."
    return f"{where}: found {found!r}. {error['msg']}."


def _keys_at(keys: list[str]) -> list[str]:
    section: type[Section] = Config
    steps = iter(keys)
    for key in steps:
        annotation = section.model_fields[key].annotation
        if getattr(annotation, "__origin__", None) is dict:
            next(steps)  # the user's own name
        section = next(sections_in(annotation))
    return list(section.model_fields)


def sections_in(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)
