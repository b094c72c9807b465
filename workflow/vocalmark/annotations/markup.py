"""XML from strangers."""

from collections.abc import Callable
from pathlib import Path
from xml.parsers import expat

from vocalmark.errors import UserError
from vocalmark.tables.text import read_bytes


def walk(
    path: Path,
    root: str,
    opened: Callable[[str, dict[str, str]], None],
    text: Callable[[str], None] | None = None,
) -> None:
    """Call `opened` for each element under `root`. No tree is built, and no entity is expanded."""

    def refuse(name: str, *_: object) -> None:
        raise UserError(
            f"{path}: it declares the XML entity '{name}', which no annotation tool does. Export it again."
        )

    def begin(tag: str, _: dict[str, str]) -> None:
        if tag != root:
            raise UserError(
                f"{path}: it holds <{tag}> where <{root}> is expected. Check that it is the right file."
            )
        parser.StartElementHandler = opened

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler, parser.StartElementHandler, parser.CharacterDataHandler = refuse, begin, text
    try:
        parser.Parse(read_bytes(path).lstrip(), True)
    except expat.ExpatError as error:
        raise UserError(f"{path}: the XML is damaged or cut short ({error}). Save it again.") from None
    except (LookupError, ValueError) as error:
        raise UserError(
            f"{path}, line {parser.CurrentLineNumber}: a value is unreadable ({error}). Save it again."
        ) from None
