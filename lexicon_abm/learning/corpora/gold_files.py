"""Reading gold lexicons from files."""

from collections.abc import Callable, Iterable
from pathlib import Path

from lexicon_abm._io.cells.lists import SEPARATOR
from lexicon_abm._io.columns import (
    Columns,
    Given,
    Layout,
    checked_columns,
    only,
)
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._io.rows import BLANKS, SEPARATORS, Rows, drop_told_title, split_cells
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import (
    FileOrFrame,
    Source,
    has_header,
    parse_table,
    table_of,
)
from lexicon_abm._io.text_files import tell
from lexicon_abm._utils.plurals import counted
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.corpora.corpus_files import CORPUS_KEYS, OBJECT_HEADINGS, opened
from lexicon_abm.learning.corpora.text import (
    NO_OBJECTS,
    object_name,
    tokenise,
)

_GOLD = Layout(
    {"word": ("word", "words", "token", "label"), "object": (*OBJECT_HEADINGS, "meaning")},
    ranked=["word", "words", "object", "objects"],
    several=["object"],
    is_list=True,
    header_key="gold_header",
)
_GOLD_KEYS = (*_GOLD.required, _GOLD.header_key, _GOLD.title_key)


def _gold_rows(path: Path, text: str) -> Rows:
    """Without a header, each line may have a separator of its own."""
    rows = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        separator = next((mark for mark in "\t;|," if mark in line), BLANKS)
        if line.strip(SEPARATORS + ' "') and not line.startswith("#"):
            rows[number] = tuple(filter(None, split_cells(line, separator)))
            if separator == BLANKS and len(rows[number]) != 2:
                cause = "expected a word and its object, with a comma before a name that has spaces"
                raise file_error(path, number, cause)
    return rows


def _gold_table(source: Source, given: Given) -> Table:
    if not source.text or given.keys() & _GOLD.required or has_header(source, _GOLD, given):
        table = parse_table(source, _GOLD, given)
    else:
        rows = _gold_rows(source.path, source.text)
        drop_told_title(rows, _GOLD, given)
        table = table_of(source, rows, BLANKS, _GOLD, given)
    if not (table.headings or table.roles) and table.cells.shape[1] == 2:
        table.roles = {"word": [0], "object": [1]}
    return table.require()


def _gold_pair(path: Path, line: int, word: str, obj: str) -> tuple[str, str]:
    if len(words := tokenise(word)) != 1:
        raise file_error(path, line, f"{word!r} is not one word: write one pair a line")
    if obj in NO_OBJECTS or not object_name(obj):
        raise file_error(path, line, f"{word!r} has no object: name one, or remove the line")
    if SEPARATOR.search(obj):
        raise file_error(path, line, f"{obj!r} is not one object: write one pair a line")
    return words[0], object_name(obj)


def _ask_about_header(table: Table, corpus: Corpus) -> None:
    """Ask if neither cell of the first row is in the corpus, though those of a later row are."""
    words, objects = set(corpus.words.names), set(corpus.objects.names)
    pairs = list(zip(table["word"], table["object"], strict=True))

    def in_corpus(word: str, obj: str) -> tuple[bool, bool]:
        return not words.isdisjoint(tokenise(word)), object_name(obj) in objects

    def fits(pair: tuple[str, str], test: Callable[[Iterable[bool]], bool]) -> bool:
        return test(in_corpus(*pair)) or test(in_corpus(*reversed(pair)))

    if not fits(pairs[0], any) and any(fits(pair, all) for pair in pairs[1:]):
        one, other = table.cells.iloc[0]
        raise table.ask(
            f"neither {one!r} nor {other!r} is in the corpus, so they may be headings",
            answer(f"if {one} heads the words", word=1, object=2, gold_header="yes"),
            answer(f"if {other} heads the words", word=2, object=1, gold_header="yes"),
            answer("if they are a pair", gold_header="no"),
            line=table.cells.index[0],
        )


def read_gold(
    path: FileOrFrame, *, columns: Columns = None, corpus: Corpus | None = None
) -> set[tuple[str, str]]:
    """Read a gold lexicon: (word, object) pairs, normalised as in a corpus.

    Each line has a word and its object, separated by spaces or, if the object's name has spaces, by
    a comma, semicolon or tab. Under the header `word`, `object`, the columns may come in any order.
    Without one, lines that start with `#` are skipped. A header of unknown words can be told from a
    pair only by `corpus` or `columns`.

    Args:
        path: The file, or a DataFrame.
        columns: What it does not say, as in "word=2, object=toy", or `gold_header=yes` or `no`.
        corpus: The one that it belongs to. A first row that has nothing of it is asked about.
    """
    given = checked_columns(columns, _GOLD_KEYS)
    table = _gold_table(opened(path), given)
    if corpus and table.is_text and not (table.headings or given):
        _ask_about_header(table, corpus)
    path = table.path
    rows = table.cells[table.roles["word"] + table.roles["object"]]
    gold = {
        _gold_pair(path, line, word, obj)
        for line, word, *objects in rows.itertuples()
        for obj in [*filter(None, objects)] or [""]
    }
    first = f"no header, so the first pair is {' - '.join(rows.iloc[0])}"
    how = table.describe() if table.headings or "word" in given else first
    tell(path, counted(len(gold), "gold pair"), how)
    return gold


def share_columns(columns: Columns, *, has_gold: bool) -> tuple[Given, Given]:
    """Split one `columns` argument into the entries for a corpus and those for its gold lexicon."""
    given = checked_columns(columns, (*CORPUS_KEYS, *_GOLD_KEYS) if has_gold else CORPUS_KEYS)
    return only(given, CORPUS_KEYS), only(given, _GOLD_KEYS)
