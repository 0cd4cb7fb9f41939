"""Reading corpora from files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from lexicon_abm._io.cells.lists import literal_list
from lexicon_abm._io.columns import (
    Columns,
    Given,
    Layout,
    checked_columns,
    choice,
    plain,
    refuse_other_keys,
)
from lexicon_abm._io.file_errors import Answer, answer, file_error, name_columns
from lexicon_abm._io.headers import find_header
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import (
    FileOrFrame,
    Source,
    open_source,
    parse_table,
    path_of,
)
from lexicon_abm._io.text_files import format_of, tell
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora import transcripts
from lexicon_abm.learning.corpora.corpus import Corpus, Tokens
from lexicon_abm.learning.corpora.text import (
    objects_in,
    split_objects,
    tokenise,
    unspaced_example,
)
from lexicon_abm.learning.corpora.transcripts import Speakers, spoken_by

_MEMORY_PER_BYTE = 20
_UTTERANCE_HEADINGS = ("utterance", "utterances", "gloss", "words", "sentence", "text", "speech")
OBJECT_HEADINGS = ("objects", "object", "referents", "referent")
# Of a corpus in two files, which hold one column each.
_UTTERANCE_FILE_HEADINGS = (*_UTTERANCE_HEADINGS, "transcript")
_OBJECT_FILE_HEADINGS = (*OBJECT_HEADINGS, "things", "scene", "context")
_CHILDES_HEADINGS = ("gloss", "speaker code", "speaker role")  # as childes-db has them
_CORPUS = Layout(
    {"utterance": _UTTERANCE_HEADINGS, "objects": OBJECT_HEADINGS},
    {"speaker": (*_CHILDES_HEADINGS[1:], "speaker")},
    ranked=["utterance", "utterances", "objects", "object", *_CHILDES_HEADINGS[1:]],
    several=["objects"],
    options=["unspaced"],
)
CORPUS_KEYS = (*_CORPUS.keys, "missing")

Situations = tuple[pd.Series, Iterable[list[str]], str]
"""The utterances, each one's objects, and how they were read."""


def opened(file: FileOrFrame) -> Source:
    path, text, _ = source = open_source(file, _MEMORY_PER_BYTE)
    if (escape := text.find("\x1b")) >= 0:
        cause = "terminal colour codes would be read as parts of words: remove them"
        raise file_error(path, text.count("\n", 0, escape) + 1, cause)
    return source


def _from_table(source: Source, given: Given, speakers: Speakers) -> Situations:
    refuse_other_keys(source.path, given, _CORPUS.keys)
    table = parse_table(source, _CORPUS, given).require()
    if table.is_text:
        _refuse_unclosed_quotes(table)
    if "speaker" in table:
        is_heard = spoken_by(table["speaker"], speakers)
        if speakers is None and not is_heard.all():
            adults = ",".join(table["speaker"][is_heard].unique())
            everyone = ",".join(table["speaker"].unique())
            raise table.ask(
                "some utterances are the child's own",
                Answer("speakers", adults, f'add `speakers` "{adults}" for what it heard'),
                Answer("speakers", everyone, f'add `speakers` "{everyone}" for all'),
            )
        table.cells = table.cells[is_heard]
    elif speakers is not None:
        raise table.ask("`speakers` needs a column of them", name_columns("", "speaker"))
    said = table["utterance"]
    if (is_list := said.str.endswith(("]", ")"))).any():
        said = said.mask(
            is_list, said[is_list].map(lambda cell: " ".join(literal_list(cell) or [cell]))
        )
    if {*map(plain, _CHILDES_HEADINGS)} & {*map(plain, table.headings)}:
        said = said.str.replace(transcripts.NOT_TRANSCRIBED, "", regex=True)
    return said, objects_in(table, "objects"), table.describe()


def _refuse_unclosed_quotes(table: Table) -> None:
    """A quotation that runs over several rows reads as one cell, with their objects inside it."""
    in_view = set(table["objects"].tolist()) - {""}
    for line, utterance in zip(table.cells.index, table["utterance"].tolist(), strict=True):
        if "\n" in utterance and table.separator in utterance:
            first, *middle, last = (part.split(table.separator) for part in utterance.split("\n"))
            cells = [*first[1:], *last[:-1], *(cell for row in middle for cell in row)]
            if table.separator == "\t" or in_view.intersection(map(str.strip, cells)):
                cause = "a quotation mark opened here takes in the rows below: close or remove it"
                raise file_error(table.path, line, cause)


def _lines(path: Path) -> pd.Series:
    lines = opened(path).text.removesuffix("\n").split("\n")
    return pd.Series(lines, range(1, len(lines) + 1), object).str.strip()


def _objects(path: Path, cells: pd.Series) -> Iterator[list[str]]:
    return split_objects(list(cells), lambda row, cause: file_error(path, cells.index[row], cause))


def _from_two_files(path: Path, objects_path: Path) -> Situations:
    said, seen = _lines(path), _lines(objects_path)
    if path.samefile(objects_path) and find_header("\n".join(said), _CORPUS, {}):
        raise file_error(path, None, "this table has its objects in it: give no second file")
    shared = min(len(said), len(seen))
    if any(said.iloc[shared:]) or any(seen.iloc[shared:]):
        raise LexiconError(
            f"{path} has {len(said):,} lines but {objects_path} has {len(seen):,}: give one line "
            "of objects for each utterance, with NA where there are none."
        )
    rows = pd.DataFrame({"said": said, "seen": seen}).dropna().query("said != '' or seen != ''")
    first = rows[:1].map(plain)
    if (
        first["said"].isin(_UTTERANCE_FILE_HEADINGS) & first["seen"].isin(_OBJECT_FILE_HEADINGS)
    ).any():
        rows = rows[1:]
    how = f"line for line with the objects in {objects_path}"
    return rows["said"], _objects(objects_path, rows["seen"]), how


def _from_chat(
    path: Path, objects_path: Path | None, given: Given, speakers: Speakers
) -> Situations:
    refuse_other_keys(
        path, given, ["unspaced"] if objects_path else ["objects", "missing", "unspaced"]
    )
    transcript = transcripts.read_transcript(path)
    is_heard = spoken_by(transcript["speaker"], speakers)
    heard = transcript[is_heard]
    how = f"speakers {', '.join(heard['speaker'].unique())}; objects from"
    if objects_path is None:
        seen = transcripts.tier(path, transcript, is_heard, given)
        heard = heard.loc[seen.index]
        return (
            heard["utterance"],
            _objects(path, seen.set_axis(heard["line"])),
            f"{how} {seen.name}",
        )
    seen = _lines(objects_path)
    # Empty lines at the end may or may not stand for utterances.
    fewest = seen.index[seen != ""].max()
    counts = {count for count in (len(heard), len(transcript)) if fewest <= count <= len(seen)}
    if len(counts) != 1:
        cause = (
            f"there are {len(seen):,} lines: give one for each of the {len(transcript):,} "
            f"utterances, or of the {len(heard):,} by the chosen speakers, with NA for no objects "
            "and no empty line at the end"
        )
        raise file_error(objects_path, None, cause)
    seen = seen.iloc[: len(heard)] if len(heard) in counts else seen.iloc[heard.index]
    return heard["utterance"], _objects(objects_path, seen), f"{how} {objects_path}"


def _spaced(path: Path, said: pd.Series, given: Given) -> list[str]:
    unspaced = choice(given, "unspaced", ("characters", "words"))
    if unspaced == "characters":
        said = said.str.replace(re.compile(r"([\u3040-\u30ff\u3400-\u9fff])"), r" \1 ", regex=True)
    utterances: list[str] = said.tolist()
    if unspaced != "words" and (example := unspaced_example(utterances)):
        raise file_error(
            path,
            None,
            f"utterances such as {example!r} have no spaces",
            Answer("columns", None, "put spaces between the words"),
            answer("to make a word of each Chinese or Japanese character", unspaced="characters"),
            answer("if each is one word", unspaced="words"),
        )
    return utterances


def read_corpus(
    path: FileOrFrame,
    objects_path: str | Path | None = None,
    *,
    columns: Columns = None,
    utterance_column: str | int | None = None,
    objects_column: str | int | None = None,
    speakers: Speakers = None,
    objects_tier: str | None = None,
) -> Corpus:
    """Read a corpus from a table, from two text files line for line, or from a CHAT transcript.

    A table has the columns `utterance` and `objects`; others are ignored. An empty row is not a
    situation. With numbered columns or two files, the first row is data unless it has obvious
    headings. One list of trials may be both files.

    Words: case and width are folded, and both Unicode forms of an accent are the same. Punctuation
    separates words, but an apostrophe, hyphen, `_` or `+` inside a word stays, as does the point in
    3.5. An emoji, `NA` and `null` are words. Remove HTML and transcription codes first. Chinese,
    Japanese or Thai needs spaces, `unspaced=characters`, or `unspaced=words` if each
    utterance is one word.

    Objects are separated by spaces, unless any cell of the file has a comma, semicolon, bar, tab or
    line break between names: then only those marks separate them. A file that appears to mix the
    two is refused; write `teddy bear;` for one name. Case and accents are treated as in words, and
    quotes, square brackets and full stops around a name are dropped. A cell that is empty, only
    punctuation, or a lone `NA`, `N/A`, `#N/A`, `<NA>` or `NaN` means no objects.

    A transcript is heard as `read_transcript` describes. A table with childes-db's columns loses
    `xxx`, `yyy` and `www` too.

    Args:
        path: A CSV, Parquet, text or .cha file, or a DataFrame.
        objects_path: A file with a line of objects for each line of `path`. For a transcript it has
            a line for each utterance, of all or of those heard, and `NA` for no objects.
        columns: Which column is which, by heading or number, as in "utterance=said, objects=2" or
            the same as a dict. The keys are `utterance`, `objects` (in a transcript, a tier),
            `speaker`, `unspaced`, `missing`, `ignore`, `header` and `title`.
        utterance_column: The same as `utterance=` in `columns`, which all readers share.
        objects_column: The same as `objects=` in `columns`.
        speakers: Those who are heard. In a transcript, all but `CHI` by default. A table whose
            speakers include the child (`CHI`, `child`, `Target_Child`) needs it.
        objects_tier: The transcript's tier of objects in view, such as "xobj". If under half of the
            utterances heard have it, `columns` needs `missing=empty` or `missing=skip`.
    """
    file, path, given = path, path_of(path), checked_columns(columns, CORPUS_KEYS)
    second = Path(objects_path) if objects_path else None
    aliases = (
        ("utterance", utterance_column),
        ("objects", objects_column),
        ("objects", objects_tier),
    )
    for key, name in aliases:
        if name is not None and str(name).strip():
            given.setdefault(key, []).append(str(name).strip())
    if format_of(path) == ".cha":
        said, seen, how = _from_chat(path, second, given, speakers)
    elif objects_tier is not None or (second and speakers is not None):
        raise LexiconError("`speakers` and `objects_tier` are for a .cha file.")
    elif second:
        if not isinstance(file, str | Path) or format_of(path) == ".parquet":
            raise file_error(path, None, "a table has its objects in a column: give no second file")
        refuse_other_keys(path, given, ["unspaced"])
        said, seen, how = _from_two_files(path, second)
    else:
        said, seen, how = _from_table(opened(file), given, speakers)
    objects, words = Tokens.of(seen), Tokens.of(map(tokenise, _spaced(path, said, given)))
    for where, tokens, kind in ((path, words, "words"), (second or path, objects, "objects")):
        if not len(tokens):
            raise file_error(where, None, f"the corpus is empty: it has no {kind}")
    tell(path, f"{len(said):,} utterances, {len(words):,} words, {len(objects):,} objects", how)
    return Corpus(words, objects)
