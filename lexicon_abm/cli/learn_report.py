"""What `lexicon-abm learn` reads, prints and writes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import typer

from lexicon_abm._io.csv_writer import write_csv
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.cli.options import say_written
from lexicon_abm.cli.printing import print_frame
from lexicon_abm.learning import tuning
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.corpora.corpus_files import read_corpus
from lexicon_abm.learning.corpora.generator import generate_corpus
from lexicon_abm.learning.corpora.gold_files import read_gold, share_columns
from lexicon_abm.learning.corpora.rollins import GOLDS, load_rollins
from lexicon_abm.learning.hybrids import Hybrid
from lexicon_abm.learning.learner import Learner
from lexicon_abm.learning.predication import Predication
from lexicon_abm.learning.scoring import Gold, check_gold, evaluate

_SHOWN_WITHOUT_A_CUT = 30


class Result(NamedTuple):
    lexicon: pd.DataFrame
    has_cut: bool
    scores: dict[str, Any]


def load(
    source: str, objects: Path | None, gold: Path | None, layout: dict[str, Any], seed: int
) -> tuple[Corpus, Gold | None]:
    pairs: Gold | None = None
    of_corpus, of_gold = share_columns(layout["columns"], has_gold=gold is not None)
    layout = layout | {"columns": of_corpus}
    if source.lower() not in ("rollins", "generated"):
        corpus = read_corpus(source, objects, **layout)
    elif objects or any(layout.values()):
        raise LexiconError(
            f"--objects-file and the flags for columns, speakers and tiers describe a file, which "
            f"{source} is not."
        )
    elif source.lower() == "generated":
        corpus, pairs = generate_corpus(seed=seed)
    elif gold and str(gold).lower() in GOLDS and not gold.is_file():
        corpus, pairs = load_rollins(str(gold))
        gold = None  # it was a name, and no file
    else:
        corpus, pairs = load_rollins()
    pairs = read_gold(gold, columns=of_gold, corpus=corpus) if gold else pairs
    if pairs is not None:
        check_gold(pairs, corpus.words.names, corpus.objects.names)
    return corpus, pairs


def _tuned(learner: Learner, corpus: Corpus, gold: Gold | None, seed: int) -> tuning.Tuned:
    first, second = (
        (learner.first, learner.second) if isinstance(learner, Hybrid) else (None, learner)
    )
    if gold is None:
        raise LexiconError("--tune chooses parameters on a gold lexicon: give --gold.")
    if isinstance(second, Predication) or getattr(learner, "weight", 1) != 1:
        raise LexiconError("--tune chooses the weight, n_neighbors and power: leave them out.")
    return tuning.tune(second, corpus, gold, first=first, seed=seed)


def run(learner: Learner, corpus: Corpus, gold: Gold | None, seed: int, tune: bool) -> Result:
    scores: dict[str, Any] = {}
    if tune:
        found = _tuned(learner, corpus, gold, seed)
        learned = found.learned
        scores = {
            "cv_matches": found.cv_matches,
            "cv_f_gold_words": found.cv_f_gold_words,
            "tuned": repr(found.learner),
        }
    else:
        learned = learner.learn(corpus, seed)
    if gold is not None:
        scores = evaluate(learned, gold, check=False)._asdict() | scores
    return Result(learned.table(), learned.threshold is not None, scores)


def _accepted_pairs(result: Result) -> pd.DataFrame:
    """The pairs that pass the learner's cut or, if it has none, the best ones."""
    pairs = result.lexicon[result.lexicon["chosen"] & result.lexicon["object"].notna()]
    pairs = pairs[["word", "object", "score"]]
    return pairs if result.has_cut else pairs.head(_SHOWN_WITHOUT_A_CUT)


def _sizes(corpus: Corpus) -> dict[str, int]:
    return {"situations": len(corpus), "words": len(corpus.words), "objects": len(corpus.objects)}


def print_json(corpus: Corpus, results: Mapping[str, Result]) -> None:
    each = [
        {"learner": name, **result.scores, "lexicon": _accepted_pairs(result).to_dict("records")}
        for name, result in results.items()
    ]
    typer.echo(json.dumps(_sizes(corpus) | (each[0] if len(each) == 1 else {"learners": each})))


def _print_pairs(name: str, result: Result) -> None:
    kept = "the pairs above its own cut" if result.has_cut else "its best pairs; it has no cut"
    pairs = _accepted_pairs(result)
    if pairs.empty:
        kept = "no pair passes its cut, which takes more evidence; these come nearest"
        pairs = result.lexicon.dropna(subset="object")[pairs.columns].head(_SHOWN_WITHOUT_A_CUT)
    typer.echo(f"\n{name}: {kept}")
    print_frame(pairs)


def print_tables(corpus: Corpus, results: Mapping[str, Result]) -> None:
    typer.echo(", ".join(f"{size:,} {what}" for what, size in _sizes(corpus).items()))
    scored = [
        {"learner": name, **result.scores} for name, result in results.items() if result.scores
    ]
    if len(results) == 1 or not scored:
        for name, result in results.items():
            _print_pairs(name, result)
    if scored:
        table = pd.DataFrame(scored).dropna(axis="columns", how="all")
        print_frame(table.drop(columns="tuned", errors="ignore").round(3))
        typer.echo("f_gold_words and f_all_words choose their cut on the gold.")
        if "f" in table:
            typer.echo("precision, recall and f are those of the learner's own cut.")
        for tuned in table.get("tuned", ()):
            typer.echo(f"Tuned on the gold, but for the cross-validated cv columns: {tuned}")


def write(results: Mapping[str, Result], path: Path) -> None:
    tables = {name: result.lexicon for name, result in results.items()}
    write_csv(pd.concat(tables, names=["learner"]).reset_index("learner"), path)
    say_written(path)
