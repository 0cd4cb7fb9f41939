"""What users see when their input cannot be used."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from typing import Any


class LexiconError(ValueError):
    """Input that cannot be used. The message is a sentence that names the cause and the fix.

    Settings are named in backticks, so that the command line can show their flags instead.

    Attributes:
        settings: The settings or arguments that it is about, the likeliest to be at fault first.
    """

    __module__ = "lexicon_abm"  # as tracebacks and stored failures show it

    def __init__(self, *message: object) -> None:
        super().__init__(*message)
        self.settings = list(dict.fromkeys(re.findall(r"`(\w+)`", str(self))))


class DownloadError(LexiconError):
    """Published data could not be fetched. Another try may succeed."""


@contextmanager
def inside(setting: str, part: str = "") -> Iterator[None]:
    """Blame an error in this block on the setting, and not on others that its value mentions."""
    try:
        yield
    except LexiconError as error:
        if setting not in error.settings:
            cause = str(error).replace("`", "")
            error.args = (f"In `{setting}`{part}: {cause[:1].lower()}{cause[1:]}",)
        error.settings = [setting]
        raise


class UnusedSettingWarning(UserWarning):
    """A setting was given that has no effect on the chosen rule or network."""

    __module__ = "lexicon_abm"


class UnknownBehaviourWarning(UserWarning):
    """A user's speaker or hearer does not declare its probabilities, so some measures are NaN."""

    __module__ = "lexicon_abm"


class CorrectedResultsWarning(UserWarning):
    """A store or checkpoint has rows that a later release corrects. See their `correction`."""

    __module__ = "lexicon_abm"


def unknown(kind: str, name: object, known: Iterable[str]) -> LexiconError:
    """The error for a name that is not among the known ones, with the nearest that is."""
    names = list(known)
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    choices = f"choose from {', '.join(names)}"
    if not nearest:
        return LexiconError(f"Unknown {kind} {name!r}: {choices}.")
    others = f" Otherwise {choices}." if 1 < len(names) <= 12 else ""
    return LexiconError(f"Unknown {kind} {name!r}: did you mean {nearest[0]!r}?{others}")


def require_known(kind: str, names: Iterable[object], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(kind, name, known)


def missing_extra(extra: str, purpose: str) -> LexiconError:
    """pip takes the extra of the copy that is installed, wherever that came from."""
    return LexiconError(f'{purpose} needs an extra: pip install "lexicon-abm[{extra}]".')


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """A module that only some users need, or the command that installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra(extra, purpose) from None
