"""`Choices` from a table with a row for each trial or question."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from lexicon_abm._io.cells.names import MISSING, without_point
from lexicon_abm._io.file_errors import Answer, FileError, answer, file_error
from lexicon_abm._io.table import Table
from lexicon_abm.learning.choices.data import OF_A_SESSION, Choices, Session, Trial
from lexicon_abm.learning.corpora.text import NO_OBJECTS, object_name, objects_in
from lexicon_abm.learning.people import cells

_OF_A_FIT = ("predicted", "chance", "guessed", "fold")
_SHOWN = 200  # characters of a row


class _Row(NamedTuple):
    line: int
    number: float | None  # in the column `trial`
    trial: Trial
    has_phase: bool


def _error(table: Table, line: int, cause: str, *answers: Answer) -> FileError:
    row = " | ".join(table.cells.loc[line])[:_SHOWN]
    return file_error(table.path, line, f"{cause} (the row is {row})", *answers)


def _filled_down(column: pd.Series) -> pd.Series:
    """An empty cell repeats the one above, as a merged cell is saved."""
    return column.mask(column == "").ffill().fillna("")


def _conditions(table: Table) -> list[str]:
    """For each row. Names that differ only in case or spacing get their first spelling."""
    parts = [
        _filled_down(table.cells[at].map(without_point)) for at in table.roles.get("condition", ())
    ]
    joined = [
        " / ".join(filter(None, row[1:])) for row in zip(table.cells.index, *parts, strict=True)
    ]
    spellings: dict[str, str] = {"": table.path.stem}
    return [spellings.setdefault(object_name(name) or name, name) for name in joined]


def _labels(table: Table) -> list[dict[str, str]]:
    """Of each row's session."""
    columns: dict[str, Any] = {
        role: _conditions(table) if role == "condition" else _filled_down(*table.names(role))
        for role in OF_A_SESSION
        if role in table or role == "condition"
    }
    people = columns["participant"]
    for at in table.roles.get("condition", ()):
        own = table.cells[at]
        for line in own.index[(own == "") & (_filled_down(own) != "") & (people != people.shift())]:
            raise _error(table, line, "a participant's first row has no condition: fill it in")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _single_names(table: Table, role: str) -> list[str | None]:
    texts = table[role] if role in table else [""] * len(table.cells)
    return [None if text in NO_OBJECTS else object_name(text) or None for text in texts]


def _rows(table: Table) -> Iterator[tuple[Mapping[str, str], _Row]]:
    lines = table.cells.index.tolist()
    names = {role: [*objects_in(table, role)] for role in ("words", "objects", "foils")}
    single = {role: _single_names(table, role) for role in ("asked", "chosen", "answer")}
    numbers, accuracies = cells.numbers(table, "trial"), cells.accuracies(table)
    taken = {*table.layout.roles, *_OF_A_FIT} - ({"condition"} - table.roles.keys())
    kept = cells.kept_columns(table, taken).to_dict("index")
    unscored = {*table.cells.index[table.flags("scored").eq(False)]} if "scored" in table else ()
    phases = table["phase"].tolist() if "phase" in table else [""] * len(lines)
    are_tests = [cells.is_test(table.path, *pair) for pair in zip(lines, phases, strict=True)]
    if "chosen" not in table and "phase" not in table:
        are_tests = [
            line in accuracies or bool(one)
            for line, one in zip(lines, single["answer"], strict=True)
        ]
    # In an experiment's phase with choices, an empty one is "don't know", whatever its accuracy.
    sessions = _labels(table)
    parts = [
        (one.get("lab"), one.get("experiment"), is_test)
        for one, is_test in zip(sessions, are_tests, strict=True)
    ]
    with_choices = {part for part, one in zip(parts, single["chosen"], strict=True) if one}
    for place, (line, labels) in enumerate(zip(lines, sessions, strict=True)):
        own, is_test = {role: names[role][place] for role in names}, are_tests[place]
        asked, chosen, right = (column[place] for column in single.values())
        words, objects = own["words"] or ([asked] if asked else []), own["objects"]
        accuracy = accuracies.get(line)
        if not (any(own.values()) or asked or chosen or right or accuracy is not None):
            continue
        if asked is None and len({*words}) == 1 and (chosen or is_test or accuracy is not None):
            asked = words[0]
        if right is None and asked and (asked in objects or own["foils"]):
            right = asked
        if own["foils"] and right:
            objects = list(dict.fromkeys([*objects, right, *own["foils"]]))
        if accuracy not in (None, 0, 1):
            raise _error(table, line, "the accuracy of one person's choice is 1 or 0")
        is_right = None if accuracy is None or parts[place] in with_choices else accuracy == 1
        if is_right is None and accuracy is not None and right and accuracy != (chosen == right):
            raise _error(table, line, "the accuracy does not agree with the choice and the answer")
        outcome: dict[str, Any] = {
            "chosen": chosen,
            "is_right": is_right,
            "is_scored": line not in unscored,
        }
        trial = Trial(
            words, objects, asked, asked and right, is_test, kept.get(line, {}), **outcome
        )
        if labels["participant"] in MISSING:
            raise _error(table, line, "the participant is empty")
        yield labels, _Row(line, numbers.get(line), trial, bool(phases[place]))


def _in_trials(table: Table, rows: list[_Row]) -> list[list[_Row]]:
    """Rows with one number are one trial. With a new phase, the numbers may start again."""
    trials: list[list[_Row]] = []
    used: set[float] = set()
    last = None
    for _, in_phase in groupby(rows, lambda row: row.trial.is_test):
        for place, row in enumerate(in_phase):
            may_fall = place == 0 and row.number in used
            if row.number is not None and last is not None and row.number < last and not may_fall:
                cause = (
                    f"trial {row.number:g} follows trial {last:g}: put each person's rows in order"
                )
                raise _error(table, row.line, cause)
            if place and row.number is not None and row.number == last:
                trials[-1].append(row)
            elif place and row.number is None and last is not None:
                cause = "the trial has no number, unlike the one above: fill it in"
                raise _error(table, row.line, cause)
            else:
                trials.append([row])
            last = row.number
            used |= {last} - {None}  # type: ignore[arg-type]
    return trials


def _merged(table: Table, rows: list[_Row]) -> list[_Row]:
    """One row for a passive trial; otherwise one for each question, with all the trial's words."""
    words, objects = (
        [name for row in rows for name in getattr(row.trial, side)] for side in ("words", "objects")
    )
    first, words = rows[0].trial, list(dict.fromkeys(words))
    if not any(row.trial.asked or row.trial.has_outcome or row.trial.is_test for row in rows):
        whole = replace(first, words=words, objects=list(dict.fromkeys(objects)))
        return [rows[0]._replace(trial=whole)]
    questions: list[_Row] = []
    for place, row in enumerate(rows):
        trial = row.trial
        if {*trial.objects} != {*first.objects}:
            cause = "this row has the number of the one above, but other objects: renumber it"
            raise _error(table, row.line, cause)
        if place and not trial.is_test and trial.asked in [one.trial.asked for one in questions]:
            raise _error(table, row.line, "the word is asked twice in one trial: remove a row")
        asked = trial.asked or (trial.words[0] if len(trial.words) == 1 else None)
        if asked is None:
            raise _error(table, row.line, "it does not say which word was asked: fill in asked")
        questions.append(
            row._replace(trial=replace(trial, words=words, asked=asked, continues=place > 0))
        )
    return questions


def _check_tests(table: Table, rows: list[_Row], heard_elsewhere: set[str]) -> None:
    """A word that is first met at test may be new. Refuse what is likelier to be a slip."""
    heard: set[str] = set()
    trained = {word for row in rows if not row.trial.is_test for word in row.trial.words}
    seen: set[str | None] = {None}
    for (line, _, trial, has_phase), above in zip(rows, [rows[0], *rows], strict=False):
        if "phase" in table and above.trial.is_test and not has_phase:
            raise _error(table, line, "the phase is empty below a test: write train or test")
        if trial.is_test and "chosen" not in table and trial.answer not in seen:
            raise _error(table, line, f"the answer {trial.answer!r} was not shown above")
        if trial.is_test and trial.asked not in heard:
            if "chosen" not in table:
                cause = f"the word {trial.asked!r} is tested but was not trained above"
                raise _error(table, line, cause)
            if trial.asked in heard_elsewhere - trained:
                raise _changing_condition(table, line, "the word was trained in another condition")
        heard.update(trial.words)
        seen.update(trial.objects)


def _changing_condition(table: Table, line: int, cause: str) -> FileError:
    cause += ", and a learner's memory starts afresh in each"
    return _error(
        table, line, cause, answer("if it only labels trials", keep=table.names_of("condition"))
    )


def choices_in(table: Table) -> Choices:
    sessions: dict[Any, list[_Row]] = {}
    latest: dict[Any, Any] = {}
    trained: dict[Any, set[str]] = {}

    def person(key: Any) -> Any:
        return tuple(pair for pair in key if pair[0] != "condition")

    for labels, row in _rows(table):
        key = tuple(labels.items())
        if key in sessions and latest[person(key)] != key:
            raise _changing_condition(table, row.line, "the participant returns to a condition")
        latest[person(key)] = key
        sessions.setdefault(key, []).append(row)
        trained.setdefault(person(key), set()).update(() if row.trial.is_test else row.trial.words)
    found = []
    for key, rows in sessions.items():
        rows = [row for of_a_trial in _in_trials(table, rows) for row in _merged(table, of_a_trial)]
        for row in rows:
            if fault := row.trial.fault:
                raise _error(table, row.line, fault)
        _check_tests(table, rows, trained[person(key)])
        found.append(Session(dict(key), [row.trial for row in rows]))
    return Choices(found)
