"""What is wrong with a file, or what it leaves open, with the answers that a user can give."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lexicon_abm._utils.errors import LexiconError

DATA_FRAME = Path("The table")
"""What messages call a DataFrame."""
_WITHOUT_LINES = (".parquet", ".json", ".hif")


class Answer(NamedTuple):
    """A setting's value that would settle a doubt, or None if the user has to work it out."""

    setting: str
    value: str | None
    advice: str  # as the message puts it
    when: str = ""  # as in "if it is a header"
    roles: tuple[str, ...] = ()  # those whose columns the user has to name


Doubts = Mapping[str, Sequence[Answer]]
"""The answers to each cause of doubt."""


def answer(when: str = "", /, **entries: str | int | Iterable[str]) -> Answer:
    """Entries to add to `columns`, and when they are the right ones."""
    text = ", ".join(
        f"{key}={value if isinstance(value, str | int) else '+'.join(value)}"
        for key, value in entries.items()
    )
    return Answer("columns", text, f'add `columns` "{text}" {when}'.strip(), when)


def name_columns(when: str, *roles: str) -> Answer:
    """The advice to say which columns have these roles."""
    return answer(when, **dict.fromkeys(roles, "?"))._replace(value=None, roles=roles)


class FileError(LexiconError):
    """A file or a table that cannot be read as it is. If it only leaves a doubt, it has `answers`.

    Attributes:
        path: The file.
        line: The line at fault, if there is one. In a DataFrame it is the row, from 1.
        cause: What is wrong or unclear.
        answers: Each has a `setting`, a `value` to add to it, and the `advice` in words. The value
            is None where you have to name the columns of the answer's `roles`.
        headings: All of the table's, or none if it has no header.
        rows: Its first rows.
        roles: The columns, from 1, whose role is known.
        open_roles: The roles that have no column yet.
        needed_roles: Those of them that the reader cannot do without.
        header_key: The key of `columns` that says whether the file has a header.
    """

    __module__ = "lexicon_abm"

    path = DATA_FRAME
    line: int | None = None
    cause = ""
    answers: Sequence[Answer] = ()
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    roles: Mapping[str, Sequence[int]] = {}
    open_roles: Sequence[str] = ()
    needed_roles: Sequence[str] = ()
    header_key = "header"

    @property
    def setting(self) -> str | None:
        """The one that needs an answer, or None if the file itself has to be mended."""
        return self.answers[0].setting if self.answers else None


def question(path: Path, line: int | None, doubts: Doubts) -> FileError:
    """One error for all the doubts."""
    unit = "row" if path == DATA_FRAME or path.suffix.lower() in _WITHOUT_LINES else "line"
    sentences = (
        f"{cause}: {', or '.join(one.advice for one in answers)}" if answers else cause
        for cause, answers in doubts.items()
    )
    error = FileError(f"{path}{f', {unit} {line}' if line else ''}: {'. Also, '.join(sentences)}.")
    error.path, error.line, error.cause = path, line and int(line), ". Also, ".join(doubts)
    error.answers = [one for answers in doubts.values() for one in answers]
    return error


def file_error(path: Path, line: int | None, cause: str, *answers: Answer) -> FileError:
    return question(path, line, {cause: answers})
