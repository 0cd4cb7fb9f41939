"""CHILDES transcripts, in the CHAT format."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lexicon_abm._io.columns import Given, choice
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._io.text_files import read_text
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.errors import import_extra

Speakers = str | Iterable[str] | None
NOT_TRANSCRIBED = re.compile(r"(?i)\b(?:xxx|yyy|www)\b")
_MEMORY_PER_BYTE = 40
# Of overlap; and CLAN's of underlining and italics, which may stand inside a word.
_INNER_MARKS = re.compile(r"[\u2308-\u230b][0-9]?|\x02[\x01-\x04]")
_NO_SPEECH = re.compile(r"(?<!\S)(?:&=|[*{}\u2219])\S*")  # events, breaths, others' words
# Of length, stress, pitch, tempo and voice: Unicode's symbols, and two Greek letters.
_MARKS = re.compile(
    r"[:^\u00a7\u00b0\u02c8\u02cc\u03ab\u1f29\u201e\u2021\u2047\u204e\u2051\u2190-\u2bff]"
)


def _heard(audible: str) -> str:
    """Remove the non-speech, prosodic marks and untranscribed words that pylangacq leaves in."""
    words = NOT_TRANSCRIBED.sub("", _MARKS.sub("", _NO_SPEECH.sub("", audible)))
    return " ".join(words.split())


def _tiers(utterance: str) -> dict[str, str]:
    """Return an utterance's dependent tiers by name. pylangacq would drop repeats of a tier."""
    tiers: dict[str, list[str]] = {}
    for name, content in re.findall(r"(?m)^(%[^:\s]+):(.*(?:\n[ \t].*)*)", utterance):
        tiers.setdefault(name, []).append(" ".join(content.split()))
    return {name: "\n".join(lines) for name, lines in tiers.items()}


def read_transcript(path: str | Path) -> pd.DataFrame:
    """Read a CHAT file, as a table of each utterance's `line`, `speaker`, `utterance` and tiers.

    The utterance is what was audible, by pylangacq, without the transcribers' marks:

    - Repeats and retracings (`ball [/] ball`, `no [x 2]`) are heard in full.
    - Fillers, fragments and forms are heard as said: `&-um`, `(be)cause` and `goggy [: doggy]`
      become um, cause and goggy. Marks of length, pitch, voice and overlap are dropped.
    - `xxx`, `yyy`, `www`, omitted words, events, breaths and words that others put in are not
      heard.

    Args:
        path: A .cha file. Reading it needs the extra `childes`.
    """
    pylangacq = import_extra("pylangacq", "childes", "Reading CHAT files")
    path = Path(path)
    text = read_text(path, _MEMORY_PER_BYTE)
    lines = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("*")]
    if many := re.search(r"\[x\s*[0-9]{4}", text):
        line = text.count("\n", 0, many.start()) + 1
        raise file_error(path, line, "a word may be repeated up to 999 times: lower its [x ...]")
    # Strict reading refuses real transcripts for old notations that change no word.
    options = {"strict": False, "mor_tier": None, "gra_tier": None}
    chat = pylangacq.CHAT.from_strs([_INNER_MARKS.sub("", text)], **options)
    said = [one for one in chat.utterances() if one.participant is not None]
    if not said or len(said) != len(lines):
        cause = f"{len(said):,} utterances could be read, of {len(lines):,} lines that start with *"
        raise file_error(path, None, f"{cause}: each is written as '*MOT:', a tab and its words")
    rows = [
        {"speaker": one.participant, "utterance": _heard(one.audible or "")} | _tiers(written)
        for one, written in zip(said, re.split(r"(?m)^\*", text)[1:], strict=True)
    ]
    return pd.DataFrame(rows, pd.Index(lines, name="line")).fillna("").reset_index()


def spoken_by(codes: pd.Series, speakers: Speakers) -> pd.Series:
    """Return a mask of the rows with these speakers; by default, everyone but the child."""
    codes = codes.str.lower().str.strip("*:").str.replace(" ", "_")
    if speakers is None:
        return ~codes.isin(["chi", "child", "target_child"])
    listed = ",".join([speakers] if isinstance(speakers, str) else map(str, speakers))
    names = (name.strip("*: ") for name in listed.split(","))
    return codes.isin([spell("speaker", name, codes.unique()) for name in names])


def tier(path: Path, transcript: pd.DataFrame, heard: pd.Series, given: Given) -> pd.Series:
    """The lines of the tier of objects, for the utterances that are heard."""
    tiers = {c.lower(): transcript.loc[heard, c] for c in transcript if c.startswith("%")}
    filled = {code: int((lines != "").sum()) for code, lines in tiers.items()}
    name = "+".join(given.get("objects", ()))
    wanted = f"%{name.strip('%:').lower()}"
    if filled.get(wanted):
        lines = tiers[wanted]
        missing = choice(given, "missing", ("empty", "skip"))
        if (is_repeated := lines.str.contains("\n")).any():
            cause = f"this utterance has {wanted} twice: put its objects on one line"
            raise file_error(path, transcript["line"][is_repeated.idxmax()], cause)
        if 2 * filled[wanted] < len(lines) and not missing:
            raise file_error(
                path,
                None,
                f"it has {wanted} on only {filled[wanted]:,} of {len(lines):,} utterances heard",
                answer("if nothing was in view for the rest", missing="empty"),
                answer("to leave them out", missing="skip"),
            )
        return lines[lines != ""] if missing == "skip" else lines
    counts = ", ".join(f"{code} {n:,}" for code, n in transcript["speaker"].value_counts().items())
    present = ", ".join(f"{code} on {n:,}" for code, n in filled.items() if n) or "none"
    lack = f"have no tier {wanted} among those heard" if name else "do not say what was in view"
    raise file_error(
        path,
        None,
        f"its {len(transcript):,} utterances ({counts}) {lack}. CHILDES' usual tiers list no "
        f"objects, so add one and name it with `objects_tier` (those heard have {present}), or "
        "give a second file, `objects_file`, with a line of objects for each",
    )
