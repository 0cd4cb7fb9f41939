"""Adjacency matrices: Matrix Market files, and square tables with names along both sides."""

import io
import re
from contextlib import suppress
from pathlib import Path

import pandas as pd
from scipy import io as scipy_io
from scipy import sparse

from lexicon_abm._io.cells.numbers import parse_numbers
from lexicon_abm._io.columns import Given
from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.rows import BLANKS, SEPARATORS, split_rows, top_lines
from lexicon_abm._io.table_files import Source
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.networks.formats.listing import Edge, Listing

MATRIX_ADVICE = "An adjacency matrix needs the same names along its top and its side"
MATRIX_MARKET = re.compile(r"\s*%%?MatrixMarket", re.IGNORECASE)
_NO_TIE = ("", "-", "NA", "N/A", "NaN", "nan")


def _with_edges(listing: Listing, weights: dict[tuple[str, str], float], line: int) -> Listing:
    """Edges go from row to column. If all entries are 1, there are no weights."""
    listing.notes.append("a matrix, from row to column")
    is_weighted = set(weights.values()) - {0, 1}
    listing.directed = any(w != weights.get(pair[::-1], 0) for pair, w in weights.items()) or None
    listing.edges = [
        Edge(line, *pair, {"weight": weight} if is_weighted else {})
        for pair, weight in weights.items()
        if weight
    ]
    return listing


def parse_matrix_market(path: Path, text: str) -> Listing:
    content = MATRIX_MARKET.sub("%%MatrixMarket", text, count=1).encode() + b"\n"
    try:
        rows, columns, entries, _, kind, _ = scipy_io.mminfo(io.BytesIO(content))
        if entries > len(content) or kind == "complex":
            raise ValueError("its numbers are complex, or fewer than it declares")
        matrix = sparse.coo_array(scipy_io.mmread(io.BytesIO(content), spmatrix=False))
    except (ValueError, OverflowError) as error:
        raise file_error(path, None, f"this is not whole, valid Matrix Market ({error})") from None
    if rows != columns:
        cause = f"a matrix of {rows:,} x {columns:,} is two-mode, and a network's is square"
        raise file_error(path, None, cause)
    listing = Listing(path, nodes_path=path)
    listing.add_isolated(1, rows)
    matrix.sum_duplicates()
    pairs = zip(*(map(str, ends + 1) for ends in matrix.coords), strict=True)
    return _with_edges(listing, dict(zip(pairs, matrix.data.tolist(), strict=True)), 0)


def _find_square(path: Path, text: str) -> tuple[int, str, list[str]] | None:
    """The header's line, the separator and the names, if the first column has them too."""
    top = "\n".join(top_lines(text))
    for separator in SEPARATORS + BLANKS:
        rows = []
        with suppress(LexiconError):
            rows = list(split_rows(path, top, 0, separator).items())
        for place, (line, header) in enumerate(rows[:5]):
            side = [cells[0] for _, cells in rows[place + 1 :]]
            names = list(filter(None, header[1 - len(rows[-1][1]) :]))
            is_wide = len(names) > 2 or not header[0] or len(header) < len(rows[-1][1])
            is_whole = len(side) == len(names) or len(top) < len(text.rstrip())
            if 1 < len(side) == len({*side} & {*names}) and is_wide and is_whole:
                return line, separator, names
    return None


def parse_square_table(source: Source, given: Given) -> Listing | None:
    path, text, rows = source
    if rows and len(rows) == len(rows.get(0, ())):
        text = pd.DataFrame(rows.values()).to_csv(header=False, index=False)
    if (found := _find_square(path, text)) is None:
        return None
    first, separator, names = found
    listing = Listing(path, nodes_path=path)
    cells: dict[tuple[str, str], str] = {}
    lines: list[int] = []
    for line, (name, *row) in split_rows(path, text, first, separator).items():
        if len(row) < len(names) or any(row[len(names) :]) or name not in names:
            raise file_error(path, line, f"this row does not fit the header. {MATRIX_ADVICE}")
        listing.add_node(line, name, {})
        filled = {
            (name, to): cell for to, cell in zip(names, row, strict=False) if cell not in _NO_TIE
        }
        cells |= filled
        lines += [line] * len(filled)
    if lacking := [name for name in names if name not in listing.nodes]:
        raise file_error(path, None, f"the matrix lacks the row of {lacking[0]!r}")
    weights = parse_numbers(
        path, "a cell", list(cells.values()), lines, given, trust_point=separator != ";"
    )
    return _with_edges(listing, dict(zip(cells, weights, strict=True)), first)
