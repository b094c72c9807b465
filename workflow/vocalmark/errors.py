"""The one exception for mistakes that a user can mend. It is shown without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UserError(Exception):
    """One or more problems, each naming the file, the row or key, the value found and the remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(self.problems)


class Problems(list[str]):
    """Gathers problems, so that a user sees all of them at once."""

    @contextmanager
    def collect(self, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.extend(prefix + problem for problem in error.problems)

    def raise_any(self) -> None:
        if self:
            raise UserError(*dict.fromkeys(self))


def suggest(found: str, choices: Iterable[str]) -> str:
    """The remedy for a name that is not among the choices."""
    names = sorted(choices)
    if close := get_close_matches(found.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Use one of: {', '.join(names)}." if names else "None is defined."


def describe(error: UserError) -> str:
    if len(error.problems) == 1:
        return f"Error: {error}"
    return "\n- ".join([f"Error: there are {len(error.problems)} problems.", *error.problems])
