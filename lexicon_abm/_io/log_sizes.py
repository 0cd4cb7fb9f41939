"""The column `sizes` of a model's log, as it is written and read."""

import re
from typing import NamedTuple

_FORM = re.compile(
    r"([1-9]\d{0,7}) agents; ([1-9]\d{0,6}) objects; "
    r"(?:([1-9]\d{0,6}) (given|invented)|unlimited) words"
)


class LogSizes(NamedTuple):
    """The game's sizes. The rows cannot tell them, since not every word or object need occur."""

    n_agents: int
    n_objects: int
    n_words: int | None  # None if they never run out
    words_are_invented: bool

    def __str__(self) -> str:
        origin = "invented" if self.words_are_invented else "given"
        words = "unlimited" if self.n_words is None else f"{self.n_words} {origin}"
        return f"{self.n_agents} agents; {self.n_objects} objects; {words} words"

    @classmethod
    def parse(cls, text: str) -> "LogSizes | None":
        if not (found := _FORM.fullmatch(text)):
            return None
        agents, objects, words, origin = found.groups()
        return cls(int(agents), int(objects), int(words) if words else None, origin != "given")
